"""What the comparisons share. Import it before NumPy: it holds the process to one core."""

import os
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")

os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
os.environ |= {"OPENBLAS_NUM_THREADS": "1", "JAX_ENABLE_X64": "1"}
ROOT = Path(__file__).resolve().parents[2]
os.environ.setdefault("BAYESMITH_LIBRARY", str(ROOT / "build/libbayesmith.so"))
sys.path.append(str(ROOT / "capi/examples/python"))


def timed(run: Callable[[], T]) -> tuple[float, T]:
    start = time.perf_counter()
    result = run()
    return time.perf_counter() - start, result


def median_seconds(run: Callable[[], object], repeats: int = 9) -> float:
    return statistics.median(timed(run)[0] for _ in range(repeats))

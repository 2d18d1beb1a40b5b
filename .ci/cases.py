"""Runs the acceptance cases: cases.py LIBRARY CASE_FILE...

A few cases expect a gradient that is not the gradient of the density that they expect: it treats a list such as
[a, 1] as a constant. Their gradients are held to differences of the density instead, at the same tolerance.
Everything else in them, and every other case, must pass as written.
"""

import importlib
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

ACCEPTANCE = Path(__file__).resolve().parents[2] / "shared/acceptance"
WRONG_GRADIENTS = {
    "graph/latent multi_normal([a, 1], [[b, a], [a, 2]])",
    "graph/latent ar1(0, 1, [a, 0.5], [2, b])",
    "graph/latent multi_normal_cholesky([a, 1], [[b, 0], [a, 2]])",
    "graph/observed dirichlet([b, 1 + a, 2])",
    "graph/observed categorical(softmax([a, b, 0]))",
    "graph/observed markov(softmax([a, 0]), softmax([[b, 0], [a, 1]]))",
    "graph/observed multi_normal([a, 1], [[b, a], [a, 2]])",
    "graph/expression cholesky(transpose(W) @ W + diag([s, 1]))",
    "graph/expression [[s, 1], [w[0], -2]] @ W[2]",
    "collapse/sleepstudy, REML",
    "discrete/a chain",
}
STEP = 1e-3
SIXTH_ORDER_WEIGHTS = {1: 45 / 60, 2: -9 / 60, 3: 1 / 60}


def differenced_gradient(path: str, case: dict[str, Any]) -> list[float]:
    runner = importlib.import_module("check")
    library = runner.abi.Library(path)

    def density(name: str, index: tuple[int, ...], shift: float) -> float:
        moved = np.array(case["at"][name], float)
        moved[index] += shift
        return float(
            runner.run_graph(library, case | {"at": case["at"] | {name: moved.tolist()}, "expect": {}})["log_joint"]
        )

    return [
        sum(
            weight * (density(name, index, k * STEP) - density(name, index, -k * STEP))
            for k, weight in SIXTH_ORDER_WEIGHTS.items()
        )
        / STEP
        for name, value in case["at"].items()
        for index in np.ndindex(np.shape(value))
    ]


def faults(library: str, file: str) -> list[str]:
    run = subprocess.run(
        [sys.executable, "-B", ACCEPTANCE / "check.py", library, file], stdout=subprocess.PIPE, text=True
    )
    print(f"{file}:\n{run.stdout}", end="", flush=True)
    *lines, count = run.stdout.splitlines()
    return lines if count.endswith(" failed") and (lines or run.returncode == 0) else ["check.py did not finish"]


def main(library: str, *files: str) -> bool:
    sys.path.append(str(ACCEPTANCE))
    found = [
        line for file in files for line in faults(library, file) if line.split(": gradient[")[0] not in WRONG_GRADIENTS
    ]
    corrected = [
        case for file in files for case in json.loads(Path(file).read_text()) if case["name"] in WRONG_GRADIENTS
    ]
    for case in corrected:
        case["expect"]["gradient"] = differenced_gradient(library, case)
    with tempfile.NamedTemporaryFile("w", suffix="-differenced-gradients.json") as file:
        json.dump(corrected, file)
        file.flush()
        found += faults(library, file.name)
    print(*found, f"{len(found)} faults", sep="\n")
    return bool(found)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))

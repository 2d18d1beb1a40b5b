"""The log density with its gradient, beside the fastest peer in models.py: densities.py [MODEL...]

JAX runs in a compiled loop. The library is called through ctypes, which adds about a microsecond to each call.
"""

import side_by_side as bench

# isort: split
import ctypes
import sys
from typing import Any

import jax
import models
import numpy as np
from bayesmith import NATURAL_SPACE, Library

SIZES = {
    "scaled": [(200, 8), (2000, 64), (4000, 512)],
    "reweighted": [(200, 8), (2000, 64), (20000, 64), (4000, 512)],
    "moving_basis": [(200, 8), (2000, 64)],
    "mixture": [(1000, 3), (100000, 8)],
    "hidden_markov": [(1000, 3), (100000, 4), (20000, 32)],
    "grouped": [(1000, 50), (200000, 10000)],
    "drifting": [(1000, 1), (100000, 1)],
}


def compare(case: models.Case) -> str:
    def density(point: models.Arrays, data: models.Arrays) -> Any:
        return case.by_hand(point, data) + sum(jax.scipy.stats.norm.logpdf(each, 0, 3).sum() for each in point.values())

    @jax.jit
    def repeat(point: models.Arrays, data: models.Arrays, count: int) -> Any:
        def step(_: int, state: Any) -> Any:
            value, gradient = jax.value_and_grad(density)(state[0], data)
            # Each call depends on the last, so that none can be hoisted.
            return jax.tree.map(lambda p, g: p + 1e-300 * (g + value), state[0], gradient), value, gradient

        return jax.lax.fori_loop(0, count, step, (point, 0.0, point))

    def theirs(count: int) -> Any:
        return jax.block_until_ready(repeat(point, data, count))

    def ours(count: int) -> None:
        for _ in range(count):
            library.dll.bsm_evaluator_log_density(*arguments)

    point, data = jax.device_put(({name: np.array(each) for name, each in case.point.items()}, case.data))
    library, theta = Library(), np.hstack([np.ravel(each) for each in case.point.values()])
    graph = library.make("graph_create", case.text, library.values(**case.data))
    reduced = library.make("reduce", graph, ", ".join(case.point), 0)
    evaluator = library.make("evaluator_create", reduced, NATURAL_SPACE, kind="evaluator")
    value, gradient = ctypes.c_double(), np.zeros_like(theta)
    arguments = [
        library.argument(each)
        for each in (library.context, evaluator, theta, theta.size, ctypes.byref(value), gradient)
    ]
    ours(1)
    _, wanted, slopes = theirs(1)
    np.testing.assert_allclose(value.value, wanted, rtol=1e-9)
    np.testing.assert_allclose(
        gradient, np.hstack([np.ravel(slopes[name]) for name in case.point]), atol=1e-6 * abs(gradient).max()
    )
    count = 1 + int(0.05 / bench.median_seconds(lambda: theirs(1), 3))
    own, peer = bench.median_seconds(lambda: ours(count)) / count, bench.median_seconds(lambda: theirs(count)) / count
    name = "JAX"
    if case.hmmlearn and (other := bench.median_seconds(case.hmmlearn)) < peer:
        name, peer = "hmmlearn", other
    return f"library {1e6 * own:,.1f} us, {name} {1e6 * peer:,.1f} us, ratio {peer / own:.1f}"


for name in sys.argv[1:] or SIZES:
    for n, k in SIZES[name]:
        print(f"{name} {n} x {k}: {compare(getattr(models, name)(np.random.default_rng(0), n, k))}", flush=True)

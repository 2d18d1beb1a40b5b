"""Every marginal of a random Bayesian network, given evidence, beside pyAgrum's junction trees."""

import side_by_side as bench

# isort: split
import numpy as np
import pyagrum
from bayesmith import Library

BUDGET = 1 << 24
library = Library()
pyagrum.setNumberOfThreads(1)


def compare(count: int, states: int, reach: int) -> None:
    """Each variable has up to three parents among the `reach` before it, and every fifth is observed."""
    random = np.random.default_rng(count)
    network, lines, data, evidence = pyagrum.BayesNet(), [], {}, {}
    for i in range(count):
        name = f"v{i}"
        parents = [f"v{j}" for j in random.choice(np.arange(max(0, i - reach), i), min(i, 3), replace=False)]
        data[f"p{i}"] = random.dirichlet(np.ones(states), (states,) * len(parents))
        network.add(name, states)
        for parent in reversed(parents):
            network.addArc(parent, name)
        network.cpt(name).fillWith(data[f"p{i}"].ravel().tolist())
        if i % 5 == 4:
            evidence[name] = int(random.integers(states))
        row = f"[{', '.join(parents)}]" if parents else ""
        lines.append(f"{'observe ' * (name in evidence)}{name} ~ categorical(p{i}{row})")
    hidden = sorted(network.names() - evidence.keys())
    values, none, out = library.values(**data, **evidence), library.values(), library.values()
    engine = pyagrum.LazyPropagation(network)

    def plan() -> object:
        return library.make("sum_discrete", library.make("graph_create", "\n".join(lines), values), BUDGET)

    def theirs(engine: pyagrum.LazyPropagation) -> list[pyagrum.Tensor]:
        engine.setEvidence(evidence)
        engine.makeInference()
        return [engine.posterior(name) for name in hidden]

    def ours(graph: object) -> None:
        library.call("posterior_marginals", graph, none, BUDGET, out)

    planned = plan()
    for what, own, peer in (
        ("from the start", lambda: ours(plan()), lambda: theirs(pyagrum.LazyPropagation(network))),
        ("planned", lambda: ours(planned), lambda: theirs(engine)),
    ):
        a, b = bench.median_seconds(own), bench.median_seconds(peer)
        print(
            f"{count} variables of {states} states, {what}:",
            f"library {1e3 * a:.2f} ms, pyAgrum {1e3 * b:.2f} ms, ratio {b / a:.1f}",
        )
    marginals = library.arrays(out)
    np.testing.assert_allclose(
        [marginals[name] for name in hidden], [each.toarray() for each in theirs(engine)], atol=1e-10
    )


for size in ((60, 3, 8), (200, 4, 8), (1000, 2, 12)):
    compare(*size)

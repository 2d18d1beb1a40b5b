"""The sleepstudy posterior from Python:  python3 sleepstudy.py [PICTURE.png]

The table needs NumPy alone. The picture also needs ArviZ 0.x.
"""

import re
import sys
from pathlib import Path

import numpy as np
from bayesmith import Handle, Library
from numpy.typing import NDArray

MODEL = """
sigma ~ half_normal(50); tau[2] ~ half_normal(50); beta[2] ~ normal(0, 500)
u[18, 2] ~ normal(0, tau)
observe reaction ~ normal(beta[0] + u[:, :1] + (beta[1] + u[:, 1:]) * days, sigma)
"""


def reaction_times() -> NDArray[np.float64]:
    numbers = (Path(__file__).parents[1] / "sleepstudy_data.h").read_text().partition("= {")[2]
    return np.array(re.findall(r"[\d.]+", numbers), float).reshape(18, 10)


def infer(library: Library) -> Handle:
    return library.make(
        "infer", MODEL, library.values(reaction=reaction_times(), days=np.arange(10)), 1, kind="posterior"
    )


def plot(library: Library, posterior: Handle, path: str) -> None:
    import arviz

    labels = {
        "beta": ["reaction on day 0 (ms)", "slowing (ms a day)"],
        "tau": ["spread on day 0 (ms)", "spread in slowing (ms a day)"],
    }
    draws = {label: library.draws(posterior, name)[..., i] for name in labels for i, label in enumerate(labels[name])}
    axes = arviz.plot_posterior(arviz.from_dict(draws), grid=(1, 4), figsize=(14, 3), textsize=11)
    axes.flat[0].figure.savefig(path, dpi=80, bbox_inches="tight")


def main() -> None:
    library = Library()
    posterior = infer(library)
    print(library.text("posterior_table", posterior, "beta, tau, sigma"))
    # The design is balanced, so least squares, through NumPy's own BLAS, finds the same line.
    slope, intercept = np.polyfit(np.arange(10), reaction_times().mean(axis=0), 1)
    np.testing.assert_allclose(library.draws(posterior, "beta").mean(axis=(0, 1)), [intercept, slope], rtol=0.02)
    if len(sys.argv) > 1:
        plot(library, posterior, sys.argv[1])


if __name__ == "__main__":
    main()

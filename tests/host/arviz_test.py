"""ArviZ opens the Stan CSV, and agrees with the summaries. Needs the packages of .ci/requirements.txt."""

import sys
import tempfile
import unittest
from pathlib import Path

import arviz
import numpy as np

sys.path.append(str(Path(__file__).resolve().parents[2] / "capi/examples/python"))

import sleepstudy  # noqa: E402
from bayesmith import ROW_MAJOR, Library  # noqa: E402


class Arviz(unittest.TestCase):
    def test_reads_the_same_draws_and_finds_the_same_statistics(self):
        library = Library()
        posterior = sleepstudy.infer(library)
        with tempfile.TemporaryDirectory() as folder:
            paths = [f"{folder}/chain{chain}.csv" for chain in range(4)]
            for chain, path in enumerate(paths):
                library.call("posterior_write_csv", posterior, chain, path)
            read = arviz.from_cmdstan(paths)
            sleepstudy.plot(library, posterior, f"{folder}/picture.png")
        np.testing.assert_allclose(read.sample_stats["lp"], library.draws(posterior, "lp__"), rtol=1e-14)
        draws = read.posterior
        wanted = {
            "mean": draws.mean(("chain", "draw")),
            "sd": draws.std(("chain", "draw"), ddof=1),
            "r_hat": arviz.rhat(draws),
        }
        wanted |= {f"ess_{method}": arviz.ess(draws, method=method) for method in ("bulk", "tail")}
        for name in ("tau", "u"):
            np.testing.assert_allclose(draws[name], library.draws(posterior, name), rtol=1e-11)
            found = np.empty(draws[name].shape[2:])
            for statistic, values in wanted.items():
                library.call("posterior_summary", posterior, name, statistic, found, found.size, ROW_MAJOR)
                np.testing.assert_allclose(found, values[name], rtol=1e-6, err_msg=statistic)
            library.call("posterior_quantile", posterior, name, 0.3, found, found.size, ROW_MAJOR)
            np.testing.assert_allclose(found, draws[name].quantile(0.3, ("chain", "draw")), rtol=1e-9)


if __name__ == "__main__":
    unittest.main()

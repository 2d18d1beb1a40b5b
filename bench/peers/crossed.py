"""InstEval's crossed effects, beside lme4 and TMB. Needs Debian's r-cran-lme4 and r-cran-tmb."""

import side_by_side as bench

# isort: split
import ctypes
import subprocess
from pathlib import Path

import numpy as np
from bayesmith import NATURAL_SPACE, Library

MODEL = """
sd[5] ~ half_flat(); beta[2] ~ flat()
a[students] ~ normal(0, sd[0]); b[lecturers] ~ normal(0, sd[1])
c[depts] ~ normal(0, sd[2]); slope[depts] ~ normal(0, sd[3])
observe y ~ normal(beta[0] + a[student] + b[lecturer] + c[dept] + (beta[1] + slope[dept]) * service, sd[4])
"""

folder = bench.ROOT / "build/insteval"
folder.mkdir(exist_ok=True)
subprocess.run(["Rscript", Path(__file__).with_name("insteval.R"), folder], check=True)
peers, table = (np.genfromtxt(folder / name, delimiter=",", names=True) for name in ("peers.csv", "insteval.csv"))
library = Library()
sizes = {f"{name}s": table[name].max() + 1 for name in ("student", "lecturer", "dept")}
data = library.values(**{name: table[name] for name in table.dtype.names or ()}, **sizes)
set_up, reduced = bench.timed(lambda: library.make("reduce", library.make("graph_create", MODEL, data), "beta", 0))

evaluator = library.make("evaluator_create", reduced, NATURAL_SPACE, kind="evaluator")
theta, gradient, value = np.array([0.32, 0.51, 0.05, 0.15, 1.18, 3.28, -0.05]), np.zeros(7), ctypes.c_double()


def seconds_for(out: object) -> float:
    return bench.median_seconds(
        lambda: library.call("evaluator_log_density", evaluator, theta, theta.size, ctypes.byref(value), out)
    )


both, alone = seconds_for(gradient), seconds_for(None)
np.testing.assert_allclose(value.value, peers["tmb_value"], rtol=1e-10)
fitting, fit = bench.timed(lambda: library.make("optimise", reduced, None, 0, kind="fit"))
converged, evaluations = ctypes.c_int32(), ctypes.c_int64()
library.call("fit_result", fit, ctypes.byref(value), ctypes.byref(converged), ctypes.byref(evaluations))
np.testing.assert_allclose(-2 * value.value, peers["lme4_deviance"], atol=0.01, rtol=0)
for what, ours, peer, theirs in (
    ("value", alone, "lme4", peers["lme4_value"]),
    ("value and gradient", both, "TMB", peers["tmb_gradient"]),
    (
        f"ML fit ({evaluations.value} gradients), with {set_up:.2f} s of set-up",
        set_up + fitting,
        "lme4",
        peers["lme4_fit"],
    ),
):
    print(f"{what}: library {ours:.3f} s, {peer} {theirs:.3f} s, ratio {theirs / ours:.2f}")

"""The smallest bulk effective sample size a second, over every latent, beside NumPyro's NUTS.

One chain of 1,000 draws after 1,000 of warm-up. NumPyro's compilation is not counted; the library's set-up is. The
hand-collapsed peer marginalises the block with sufficient statistics, and draws it exactly afterwards.
"""

import side_by_side as bench

# isort: split
import statistics
from collections.abc import Callable
from typing import Any

import arviz
import jax
import jax.numpy as jnp
import models
import numpy as np
import numpyro
from bayesmith import Library
from numpyro import distributions as dist
from numpyro.infer.hmc import hmc
from numpyro.infer.util import initialize_model
from sleepstudy import reaction_times

Draws = dict[str, Any]
Model = Callable[[], None]
Problem = tuple[str, Draws, Model, Model, Callable[[Any, Draws], Draws]]


def gaussian_block(precision: Any, shift: Any) -> Any:
    """The log of the integral of exp(shift x - x precision x / 2), up to a constant."""
    lower = jnp.linalg.cholesky(precision)
    whitened = jax.scipy.linalg.solve_triangular(lower, shift, lower=True)
    return whitened @ whitened / 2 - jnp.log(jnp.diag(lower)).sum()


def eight_schools() -> Problem:
    y, se = np.array([28.0, 8, -3, 7, -1, 1, 18, 12]), np.array([15.0, 10, 16, 11, 9, 11, 10, 18])

    def written() -> None:
        tau, mu = numpyro.sample("tau", dist.HalfCauchy(5)), numpyro.sample("mu", dist.Normal(0, 5))
        numpyro.sample("y", dist.Normal(numpyro.sample("theta", dist.Normal(mu, tau).expand([8])), se), obs=y)

    def mean_given(tau: Any) -> tuple[Any, Any, Any]:
        weight = 1 / (se**2 + tau**2)
        return weight, weight.sum() + 1 / 25, weight @ y

    def collapsed() -> None:
        weight, precision, shift = mean_given(numpyro.sample("tau", dist.HalfCauchy(5)))
        numpyro.factor("y", (jnp.log(weight).sum() - weight @ y**2 + shift**2 / precision - jnp.log(precision)) / 2)

    def recover(key: Any, at: Draws) -> Draws:
        noise, (_, precision, shift) = jax.random.normal(key, (9,)), mean_given(at["tau"])
        mu, variance = shift / precision + noise[8] / precision**0.5, 1 / (se**-2 + at["tau"] ** -2)
        return {"mu": mu, "theta": variance * (y / se**2 + mu / at["tau"] ** 2) + variance**0.5 * noise[:8]}

    text = "tau ~ half_cauchy(5); mu ~ normal(0, 5); theta[8] ~ normal(mu, tau); observe y ~ normal(theta, se)"
    return text, {"y": y, "se": se}, written, collapsed, recover


def sleepstudy() -> Problem:
    y = reaction_times()
    design = np.stack([np.ones(10), np.arange(10)], 1)
    gram, shifts, squares = design.T @ design, y @ design, (y**2).sum()

    def scales() -> Draws:
        return {
            "sigma": numpyro.sample("sigma", dist.HalfNormal(50)),
            "tau": numpyro.sample("tau", dist.HalfNormal(50).expand([2])),
        }

    def written() -> None:
        at, beta = scales(), numpyro.sample("beta", dist.Normal(0, 500).expand([2]))
        u = numpyro.sample("u", dist.Normal(0, at["tau"]).expand([18, 2]))
        numpyro.sample("y", dist.Normal((beta + u) @ design.T, at["sigma"]), obs=y)

    def eliminate(at: Draws) -> tuple[Any, ...]:
        own, each = gram / at["sigma"] ** 2, shifts / at["sigma"] ** 2
        inverse = jnp.linalg.inv(own + jnp.diag(at["tau"] ** -2))
        precision = jnp.eye(2) / 500**2 + 18 * (own - own @ inverse @ own)
        return own, each, inverse, precision, each.sum(0) - own @ inverse @ each.sum(0)

    def collapsed() -> None:
        at = scales()
        _, each, inverse, precision, shift = eliminate(at)
        subjects = (
            (each @ inverse * each).sum() / 2 + 9 * jnp.log(jnp.linalg.det(inverse)) - 18 * jnp.log(at["tau"]).sum()
        )
        numpyro.factor(
            "y",
            subjects + gaussian_block(precision, shift) - 180 * jnp.log(at["sigma"]) - squares / at["sigma"] ** 2 / 2,
        )

    def recover(key: Any, at: Draws) -> Draws:
        (own, each, inverse, precision, shift), (first, second) = eliminate(at), jax.random.split(key)
        beta = jax.random.multivariate_normal(first, jnp.linalg.solve(precision, shift), jnp.linalg.inv(precision))
        return {"beta": beta, "u": jax.random.multivariate_normal(second, (each - own @ beta) @ inverse, inverse)}

    text = """sigma ~ half_normal(50); tau[2] ~ half_normal(50); beta[2] ~ normal(0, 500); u[18, 2] ~ normal(0, tau)
              observe y ~ normal(beta[0] + u[:, :1] + (beta[1] + u[:, 1:]) * days, sigma)"""
    return text, {"y": y, "days": np.arange(10)}, written, collapsed, recover


def scaled(rows: int = 2000, width: int = 64) -> Problem:
    case = models.scaled(np.random.default_rng(0), rows, width)
    design, y, order = (case.data[name] for name in ("B", "d", "order"))
    gram, projected, squares = design.T @ design, design.T @ y, y @ y

    def scales() -> Draws:
        return {name: numpyro.sample(name, dist.Normal(0, 3)) for name in case.point}

    def written() -> None:
        at = scales()
        x = numpyro.sample("x", dist.Normal(0, order ** -at["slope"]))
        numpyro.sample("d", dist.Normal(at["th"] * (design @ x), jnp.exp(at["log_sigma"])), obs=y)

    def block(at: Draws) -> tuple[Any, Any]:
        weight = jnp.exp(-2 * at["log_sigma"])
        return at["th"] ** 2 * weight * gram + jnp.diag(order ** (2 * at["slope"])), at["th"] * weight * projected

    def collapsed() -> None:
        at = scales()
        rest = at["slope"] * np.log(order).sum() - rows * at["log_sigma"] - squares * jnp.exp(-2 * at["log_sigma"]) / 2
        numpyro.factor("d", gaussian_block(*block(at)) + rest)

    def recover(key: Any, at: Draws) -> Draws:
        precision, shift = block(at)
        lower = jnp.linalg.cholesky(precision)
        whitened = jax.scipy.linalg.solve_triangular(lower, shift, lower=True) + jax.random.normal(key, (width,))
        return {"x": jax.scipy.linalg.solve_triangular(lower.T, whitened)}

    return case.text, case.data, written, collapsed, recover


def numpyro_sampler(model: Model, recover: Callable[[Any, Draws], Draws]) -> Callable[[int], Draws]:
    """Warm-up, sampling and recovery as one compiled function, so that no Python is timed."""
    start, potential, constrain, _ = initialize_model(jax.random.key(0), model)
    initialise, step = hmc(potential, algo="NUTS")

    @jax.jit
    def run(seed: int) -> Draws:
        keys = jax.random.split(jax.random.key(seed), 1001)
        _, path = jax.lax.scan(
            lambda state, _: (step(state), state.z), initialise(start, 1000, rng_key=keys[0]), length=2000
        )
        draws = jax.vmap(constrain)(jax.tree.map(lambda each: each[1000:], path))
        return {**draws, **jax.vmap(recover)(keys[1:], draws)}

    run(0)
    return lambda seed: dict(jax.block_until_ready(run(seed)))


def library_sampler(text: str, data: Draws) -> Callable[[int], Draws]:
    library = Library()
    library.call("context_set_option", "chains", 1.0)

    def run(seed: int) -> Draws:
        posterior = library.make("infer", text, library.values(**data), seed, kind="posterior")
        return {
            name: library.draws(posterior, name)[0] for name in library.text("posterior_names", posterior).split(", ")
        }

    return run


def effective_rate(sampler: Callable[[int], Draws], seed: int) -> float:
    seconds, draws = bench.timed(lambda: sampler(seed))
    columns = np.hstack([np.reshape(each, (1000, -1)) for each in draws.values()])
    return float(min(arviz.ess(column[None], method="bulk") for column in columns.T)) / seconds


for problem in (eight_schools, sleepstudy, scaled):
    text, data, written, collapsed, recover = problem()
    samplers = (
        library_sampler(text, data),
        numpyro_sampler(written, lambda key, at: {}),
        numpyro_sampler(collapsed, recover),
    )
    ours, plain, by_hand = (statistics.median(effective_rate(each, seed) for seed in range(1, 10)) for each in samplers)
    print(
        f"{problem.__name__}: library {ours:,.0f}/s,",
        f"as written {plain:,.0f}/s ({ours / plain:.1f}), by hand {by_hand:,.0f}/s ({ours / by_hand:.1f})",
    )

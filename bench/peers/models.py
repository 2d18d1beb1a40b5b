"""The compared models, each with the JAX density that an expert would derive for it by hand.

A peer's density leaves out the normal(0, 3) priors of the latents that remain.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from hmmlearn.hmm import GaussianHMM
from jax.scipy.stats import norm
from numpy.random import Generator

Arrays = dict[str, Any]


@dataclass
class Case:
    body: str
    data: Arrays
    point: Arrays
    by_hand: Callable[[Arrays, Arrays], Any]
    hmmlearn: Callable[[], Any] | None = None  # forward-backward, which is the work of a gradient

    @property
    def text(self) -> str:
        heads = (f"{name}{list(np.shape(value)) or ''}" for name, value in self.point.items())
        return "".join(f"{head} ~ normal(0, 3)\n" for head in heads) + self.body


def from_gram(gram: Any, log_noise: Any, rows: int, prior: Any) -> Any:
    """`gram` is that of the whitened design with the data as a last column."""
    lower = jnp.linalg.cholesky(gram[:-1, :-1] + jnp.diag(prior**-2.0))
    explained = jax.scipy.linalg.solve_triangular(lower, gram[-1, :-1], lower=True)
    misfit = gram[-1, -1] - explained @ explained + rows * np.log(2 * np.pi)
    return -misfit / 2 - jnp.log(jnp.diag(lower) * prior).sum() - log_noise


def from_rows(design: Any, y: Any, noise: Any, prior: Any) -> Any:
    design, y = design / noise[:, None], y / noise
    cross = design.T @ y
    gram = jnp.block([[design.T @ design, cross[:, None]], [cross, y @ y]])
    return from_gram(gram, jnp.log(noise).sum(), len(y), jnp.full(len(cross), prior))


def scaled(random: Generator, n: int, k: int) -> Case:
    design, order = random.normal(size=(n, k)), np.arange(1.0, k + 1)
    d = design @ (1.3 * random.normal(size=k) / order**0.5) + random.normal(0, 0.4, n)
    gram = np.c_[design, d].T @ np.c_[design, d]

    def cached(p: Arrays, _: Arrays) -> Any:
        weights = jnp.append(jnp.full(k, p["th"]), 1) / jnp.exp(p["log_sigma"])
        return from_gram(gram * jnp.outer(weights, weights), n * p["log_sigma"], n, order ** -p["slope"])

    body = f"x[{k}] ~ normal(0, order ^ -slope); observe d ~ normal(th * (B @ x), exp(log_sigma))"
    return Case(body, {"B": design, "d": d, "order": order}, {"th": 1.2, "slope": 0.45, "log_sigma": -0.8}, cached)


def reweighted(random: Generator, n: int, k: int) -> Case:
    design, err = random.normal(size=(n, k)), random.uniform(0.2, 2, n)

    def cholesky(p: Arrays, data: Arrays) -> Any:
        noise = jnp.sqrt((jnp.exp(p["a"]) * data["err"]) ** 2 + jnp.exp(2 * p["b"]))
        return from_rows(data["B"], data["d"], noise, jnp.exp(p["c"]))

    body = f"x[{k}] ~ normal(0, exp(c)); observe d ~ normal(B @ x, sqrt((exp(a) * err) ^ 2 + exp(2 * b)))"
    data = {"B": design, "err": err, "d": random.normal(design @ random.normal(size=k), err)}
    return Case(body, data, {"a": 0.05, "b": -0.6, "c": 0.1}, cholesky)


def moving_basis(random: Generator, n: int, k: int) -> Case:
    def cholesky(p: Arrays, data: Arrays) -> Any:
        design = 1 / (1 + ((data["t"][:, None] - (data["centre"] + p["shift"])) / jnp.exp(p["a"])) ** 2)
        return from_rows(design, data["d"], jnp.full(n, jnp.exp(p["b"])), 2.0)

    body = f"""x[{k}] ~ normal(0, 2); profile = 1 / (1 + ((t[:, None] - (centre + shift)) / exp(a)) ^ 2)
               observe d ~ normal(profile @ x, exp(b))"""
    data = {"t": np.linspace(0, k, n), "centre": np.arange(k) + 0.5, "d": random.normal(size=n)}
    return Case(body, data, {"shift": random.normal(0, 0.02, k), "a": -0.95, "b": -0.2}, cholesky)


def states(random: Generator, n: int, k: int, logit: Any) -> tuple[Arrays, Arrays]:
    y = random.normal(3 / k * np.repeat(random.integers(k, size=n), 10)[:n], 0.3)
    return {"y": y, "start": np.full(k, 1 / k)}, {
        "logit": logit,
        "mu": 3 / k * np.arange(k),
        "a": random.normal(-1, 0.1, k),
    }


def mixture(random: Generator, n: int, k: int) -> Case:
    def summed(p: Arrays, data: Arrays) -> Any:
        each = norm.logpdf(data["y"], p["mu"][:, None], jnp.exp(p["a"])[:, None])
        return jax.nn.logsumexp(each + jax.nn.log_softmax(p["logit"])[:, None], 0).sum()

    body = f"z[{n}] ~ categorical(softmax(logit)); observe y ~ normal(mu[z], exp(a)[z])"
    return Case(body, *states(random, n, k, random.normal(0, 0.3, k)), summed)


def hidden_markov(random: Generator, n: int, k: int) -> Case:
    def forward(p: Arrays, data: Arrays) -> Any:
        each, transition = norm.logpdf(data["y"][:, None], p["mu"], jnp.exp(p["a"])), jax.nn.softmax(p["logit"])
        top = jax.lax.stop_gradient(each.max(1, keepdims=True))

        def step(belief: Any, likelihood: Any) -> Any:
            total = belief @ likelihood
            return belief * likelihood / total @ transition, total

        return jnp.log(jax.lax.scan(step, data["start"], jnp.exp(each - top))[1]).sum() + top.sum()

    body = f"z[{n}] ~ markov(start, softmax(logit)); observe y ~ normal(mu[z], exp(a)[z])"
    data, point = states(random, n, k, random.normal(3 * np.eye(k), 0.2))
    chain = GaussianHMM(k, implementation="scaling")
    chain.means_, chain.covars_ = point["mu"][:, None], np.exp(2 * point["a"])[:, None]
    chain.startprob_, chain.transmat_ = data["start"], np.array(jax.nn.softmax(point["logit"]))
    return Case(body, data, point, forward, lambda: chain.score_samples(data["y"][:, None]))


def grouped(random: Generator, n: int, k: int) -> Case:
    group = random.integers(k, size=n)
    sizes = np.bincount(group, minlength=k)

    def closed_form(p: Arrays, data: Arrays) -> Any:
        residual, ratio = (data["y"] - p["mean"]) / jnp.exp(p["b"]), jnp.exp(2 * (p["a"] - p["b"]))
        explained = ratio * jax.ops.segment_sum(residual, group, k) ** 2 / (1 + sizes * ratio)
        return ((explained - jnp.log1p(sizes * ratio)).sum() - residual @ residual - n * np.log(2 * np.pi)) / 2 - n * p[
            "b"
        ]

    body = f"u[{k}] ~ normal(0, exp(a)); observe y ~ normal(mean + u[group], exp(b))"
    data = {"group": group, "y": random.normal(random.normal(1, 0.8, k)[group], 0.5)}
    return Case(body, data, {"mean": 0.9, "a": -0.2, "b": -0.7}, closed_form)


def drifting(random: Generator, n: int, _: int) -> Case:
    def kalman(p: Arrays, data: Arrays) -> Any:
        drift, noise = jnp.exp(2 * p["a"]), jnp.exp(2 * p["b"])

        def step(state: Any, y: Any) -> Any:
            level, variance = state
            gain = variance / (variance + noise)
            return (level + gain * (y - level), gain * noise + drift), (level, variance + noise)

        level, variance = jax.lax.scan(step, (0.0, 100.0), data["y"])[1]
        return norm.logpdf(data["y"], level, jnp.sqrt(variance)).sum()

    body = f"level[{n}] ~ ar1(0, 10, 1, exp(a)); observe y ~ normal(level, exp(b))"
    return Case(body, {"y": random.normal(random.normal(0, 0.1, n).cumsum(), 0.5)}, {"a": -2.2, "b": -0.7}, kalman)

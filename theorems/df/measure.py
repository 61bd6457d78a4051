"""Choosing the best valid method for some expectations, and running it."""

from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np

from theorems.claims.estimate import Effort, Interval, Quantity
from theorems.claims.judge import ROUGH_DRAWS
from theorems.inputs import Array, InputError, floats, positive, whole
from theorems.noise.distributions import Discrete, Distribution, Transformed
from theorems.progress import progress
from theorems.shards import choose_seed, runner

from . import quadrature
from .integrand import Integrand, OfFit, Term
from .monte_carlo import FEWEST_DRAWS, Sampler
from .screening import screen

METHODS = ("closed form", "finite sum", "quadrature", "Stein", "covariance", "Monte Carlo")
USUAL_TOLERANCE = 0.02
"""In degrees of freedom; or in sds of one draw, for a function."""


@dataclass(frozen=True)
class Precision:
    tolerance: float | None = None
    alpha: float = 0.05
    max_draws: int | None = None
    seed: int | None = None
    method: str | None = None
    workers: int = 1
    executor: Executor | None = None

    @classmethod
    def asked(cls, tolerance: Any, confidence: Any, max_draws: Any, seed: Any, method: Any, *where: Any) -> "Precision":
        if not 0 < floats(confidence, "confidence", 0) < 1:
            raise InputError(f"confidence must be between 0 and 1, such as 0.95, but is {confidence}")
        if method is not None and method not in METHODS:
            raise InputError(f"method must be one of {', '.join(map(repr, METHODS))}, not {method!r}")
        return cls(
            None if tolerance is None else positive(tolerance, "tolerance"),
            1 - confidence,
            None if max_draws is None else whole(max_draws, "max_draws", FEWEST_DRAWS),
            None if seed is None else choose_seed(seed),
            method,
            *where,
        )


class Expectations(Quantity):
    """Terms on one distribution, each times a scale. The tolerance is for the first `watched` entries."""

    def __init__(
        self, y: Distribution, terms: Sequence[Term], scales: Array, precision: Precision, watched: int = 0
    ) -> None:
        for term in terms:
            if isinstance(term, OfFit) and term.fit.n not in (None, y.n):
                raise InputError(f"{term.fit} is for {term.fit.n} observations, but y has {y.n}")
        self.y, self.terms, self.precision = y, terms, precision
        self.size = sum(term.size for term in terms)
        self.scales, self.watched = np.broadcast_to(scales, self.size), watched or self.size
        self.group = y.key, precision.method
        if precision.method:
            _method(Integrand(y, terms, precision.method == "closed form"), precision.method)

    @cached_property
    def _interval(self) -> Interval:
        return _measure(self.y, self.terms, self.scales, self.precision, self.watched)

    @property
    def interval(self) -> Interval:
        return self._interval

    def jointly(self, quantities: Sequence["Expectations"], weights: Array, effort: Effort) -> Interval:
        terms = [term for quantity in quantities for term in quantity.terms]
        caps = [quantity.precision.max_draws or _usual_draws(quantity.terms) for quantity in quantities]
        own = self.precision
        seed = int(effort.rng.integers(2**62))
        precision = Precision(0.0, effort.alpha, min(effort.draws, *caps), seed, own.method, own.workers, own.executor)
        scales = np.concatenate([quantity.scales for quantity in quantities])
        return _measure(self.y, terms, weights * scales, precision, len(weights), rough=effort.draws <= ROUGH_DRAWS)


def _usual_draws(terms: Sequence[Term]) -> int:
    return min(term.fit.usual_draws if isinstance(term, OfFit) else 2_000_000 for term in terms)


def _method(integrand: Integrand, asked: str | None) -> str:
    """The first that is valid: they are listed from the most accurate."""
    y, fits = integrand.y, integrand.fits
    random = isinstance(y, Transformed) and y.dimension > 0
    valid = {
        "closed form": not fits and not integrand.functions,
        "finite sum": not random,
        "quadrature": isinstance(y, Transformed)
        and random
        and y.dimension <= quadrature.MOST_DIMENSIONS
        and y.variate.reach > 0,
        "Stein": random
        and integrand.stein_holds
        and not integrand.functions
        and (all if asked else any)([fit.has_divergence for fit in fits] or [False]),
        "covariance": random and bool(fits),
        "Monte Carlo": random,
    }
    if asked and not valid[asked]:
        needs = {
            "closed form": "a linear fit",
            "finite sum": "discrete noise",
            "quadrature": "noise with a density in one or two dimensions",
            "Stein": "independent normal noise of equal variances, and a continuous fit whose divergence is known",
        }
        raise InputError(f"the method {asked!r} needs {needs.get(asked, 'noise that is not discrete or constant')}")
    return asked or next(method for method in METHODS if valid[method])


def _mix(weights: Array, columns: Array) -> Array:
    """`weights` is a matrix, or its diagonal."""
    return weights @ columns if weights.ndim == 2 else columns * weights.reshape(-1, *[1] * (columns.ndim - 1))


def _statistics(integrand: Integrand, weights: Array, stein: bool, variates: Array) -> Array:
    assert isinstance(integrand.y, Transformed)
    values, controls, shared = integrand(integrand.y.errors(variates), stein)
    result = np.empty((len(weights), 3, len(variates)))
    result[:, 0], result[:, 1], result[:, 2] = (
        _mix(weights, values),
        0 if controls is None else _mix(weights, controls),
        shared,
    )
    return result


def _measure(
    y: Distribution, terms: Sequence[Term], weights: Array, precision: Precision, watched: int, rough: bool = False
) -> Interval:
    integrand = Integrand(y, terms, precision.method in (None, "closed form"))
    method, known, step = _method(integrand, precision.method), _mix(weights, integrand.known), integrand.rows_at_once
    y = integrand.y
    if method == "closed form":
        return Interval(known, np.zeros_like(known))
    if method == "finite sum":
        errors, chances = (
            (y.points - y.mean, y.weights) if isinstance(y, Discrete) else (np.zeros((1, y.n)), np.ones(1))
        )
        total = sum(integrand(errors[i : i + step])[0] @ chances[i : i + step] for i in range(0, len(errors), step))
        return Interval(known + _mix(weights, total), np.zeros_like(known), method, len(errors))

    assert isinstance(y, Transformed)
    statistics = partial(_statistics, integrand, weights, method == "Stein")
    # One degree of freedom, in the units of each output. It is 0 for a function.
    per_term = np.concatenate([np.full(term.size, isinstance(term, OfFit) * integrand.variance) for term in terms])
    unit = np.abs(weights * per_term).reshape(len(weights), -1).max(axis=1)
    most = precision.max_draws or _usual_draws(terms) * (1 if precision.tolerance is None else 25)
    ignored = np.where(np.arange(len(known)) < watched, 0, np.inf)

    def goal(usual: Array) -> Array:
        return ignored + (usual if precision.tolerance is None else precision.tolerance)

    def values(variates: Array) -> Array:
        return np.hstack([statistics(variates[i : i + step])[:, 0] for i in range(0, len(variates), step)])

    if rough:
        return screen(lambda z: values(z) + known[:, None], y, method, unit, np.random.default_rng(precision.seed))
    if method == "quadrature":
        share = (1e-10, 1e-4 if len(terms) == 1 else 1e-3)[y.dimension - 1]
        if precision.max_draws is None:
            most //= 8
        value, error, draws = quadrature.integrate(
            values, y.variate, y.dimension, lambda value: goal(share * np.maximum(np.abs(value), 1e-3 * unit)), most
        )
        wanted = goal(USUAL_TOLERANCE * np.where(unit > 0, unit, np.abs(value) + 1))
    else:
        counts = not integrand.functions and all(integrand.uses_stein(f, method == "Stein") for f in integrand.families)
        counts &= all(
            isinstance(term, OfFit) and term.kind == "covariance"
            for term in terms[: watched if weights.ndim == 1 else None]
        )
        # A fit that jumps by 3σ at 3σ adds 9 to one draw of the covariance; a count moves by 1.
        sampler = Sampler(statistics, y.variate, y.dimension, step, most, unit * (1 if counts else 9), not counts)
        wanted = ignored

        def usual(value: Array, sd: Array) -> Array:
            nonlocal wanted
            wanted = goal(
                np.where(
                    unit > 0,
                    np.maximum(USUAL_TOLERANCE * unit, 1e-3 * np.abs(value)),
                    USUAL_TOLERANCE * sd / 2 + 1e-4 * np.abs(value) + 1e-4 * (sd == 0),
                )
            )
            return wanted

        with runner(precision.workers, precision.executor) as pool, progress("averaging") as report:
            value, error, draws = sampler.average(usual, precision.alpha, choose_seed(precision.seed), pool, report)
        if method == "Stein" and not all(fit.has_divergence for fit in integrand.fits):
            method = "Stein, covariance"

    if not np.all(np.isfinite(value)):
        raise NotFinite("the expectation is not finite: the function gave NaN or infinity for some y")
    if integrand.families:  # noise far smaller than the mean is partly lost in the rounding of y
        error = error + unit * 1e-15 * np.linalg.norm(y.mean) * np.sqrt(y.n / (integrand.variance or 1))
    shortfall = ""
    if np.any(error > wanted):
        worst = np.argmax(error - wanted)
        shortfall = f"stopped at max_draws with the interval still ±{error[worst]:.2g}, not ±{wanted[worst]:.2g}"
    return Interval(known + value, error, method, draws, method != "quadrature", shortfall)


class NotFinite(InputError, FloatingPointError):
    """Bad input to a caller, and an undefined case to a claim."""

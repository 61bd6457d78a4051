"""What Example 4.1 says of the lasso in general."""

from functools import partial

import numpy as np

from theorems import fits, noise
from theorems.claims import Relation, eq, le
from theorems.df import degrees_of_freedom, expectation
from theorems.inputs import Array

from .common import (
    PENALTY,
    SD,
    SMALL,
    TALL,
    Decorator,
    coefficient_map,
    false,
    has_full_rank,
    in_expectation,
    of_fits,
    tame,
)

_for_data: Decorator = partial(of_fits, X=tame("n", "p"), y=tame("n"), source="Example 4.1")
_on_average: Decorator = partial(in_expectation, X=tame("n", "p"), mean=tame("n"), sd=SD, cases=64)


@_for_data(penalty=PENALTY)
def penalized_and_constrained_lasso_agree(X: Array, y: Array, penalty: float) -> Relation:
    """The lasso with penalty λ is the constrained lasso with the bound s = ‖β̂(λ)‖₁."""
    fit = fits.lasso(X, penalty)
    return eq(fit(y), fits.constrained_lasso(X, np.abs(fit.coefficients(y)).sum())(y))


@of_fits(X=tame("n", "p"), bound=SD, extra=SD, cases=160, source="Example 4.1")
def constrained_lasso_is_nested_strictly(X: Array, bound: float, extra: float) -> bool:
    """The constrained lasso with a smaller bound is nested in that with a larger, by Definition 1."""
    return fits.nested_strictly(fits.constrained_lasso(X, bound), fits.constrained_lasso(X, bound + extra))


@_for_data(penalty=PENALTY, extra=PENALTY)
def lasso_is_nested_widely(X: Array, y: Array, penalty: float, extra: float) -> Relation:
    """The lasso with a larger penalty is nested in that with a smaller, by Definition 2."""
    return fits.nested_widely(fits.lasso(X, penalty + extra), fits.lasso(X, penalty), y)


@false(
    X=tame(3, 3), y=tame(3), penalty=PENALTY, extra=PENALTY, premises={"full rank": has_full_rank}, source="Example 4.1"
)
def lasso_active_set_shrinks_with_penalty(X: Array, y: Array, penalty: float, extra: float) -> Relation:
    """For one data set, a larger penalty never makes more variables active."""
    more, less = (np.sum(np.abs(fits.lasso(X, lam).coefficients(y)) > 1e-6) for lam in (penalty + extra, penalty))
    return le(more, less)


@_on_average(penalty=SD, sizes=SMALL, source="Example 4.1, corrected")
def lasso_df_is_the_mean_active_rank(X: Array, mean: Array, sd: float, penalty: float) -> Relation:
    """For y ~ N(μ, σ²I), the lasso's df is the mean rank of its active columns, and so ω is 2σ²/n times that."""
    fit, y = fits.lasso(X, penalty), noise.normal(mean, sd=sd)

    def rank(rows: Array) -> Array:
        return np.linalg.matrix_rank(X * (fit.coefficients(rows) != 0)[:, None], tol=1e-9)

    return eq(degrees_of_freedom(fit, y), expectation(rank, y, vectorized=True))


@_on_average(bound=SD, sizes=TALL, premises={"full rank": has_full_rank}, source="Example 4.1, citing Kato")
def constrained_lasso_df_is_one_less_where_it_binds(X: Array, mean: Array, sd: float, bound: float) -> Relation:
    """The constrained lasso's df is the mean size of its active set, less one where the constraint binds."""
    fit, y = fits.constrained_lasso(X, bound), noise.normal(mean, sd=sd)

    def count(rows: Array) -> Array:
        binds = np.abs(rows @ coefficient_map(X, 0).T).sum(axis=1) > bound
        return np.count_nonzero(fit.coefficients(rows), axis=1) - binds

    return eq(degrees_of_freedom(fit, y), expectation(count, y, vectorized=True))

"""Testing a proposed estimate of degrees of freedom against the definition."""

from collections.abc import Callable
from typing import Any

from .claims import Relation, eq
from .declaration import claim
from .df import degrees_of_freedom, expectation
from .inputs import Array, InputError
from .noise import Distribution
from .results import Result
from .search import check


def check_df(
    fit: Callable[[Array], Any],
    formula: Callable[[Array], Any],
    y: Distribution,
    *,
    max_draws: int = 2**16,
    seed: int | None = None,
    vectorized: bool = False,
) -> Result:
    """Whether `formula(y)` is unbiased for the degrees of freedom of `fit`, under this distribution.

    It is compared with Σ cov(fitᵢ, yᵢ) / σ², never with Stein's formula, on shared draws. If it survives,
    `result.resolution` is the bias that would have been seen. With `vectorized`, `formula` takes rows.
    """
    mean = expectation(formula, y, max_draws=max_draws, vectorized=vectorized)
    if mean.shape:
        raise InputError(f"the formula must give one number for each y, but gives shape {mean.shape}")
    df = degrees_of_freedom(fit, y, max_draws=max_draws)

    def formula_is_unbiased() -> Relation:
        return eq(mean, df)

    formula_is_unbiased.__doc__ = f"The mean of the formula is the degrees of freedom of {fit}."
    return check(claim()(formula_is_unbiased), seed=seed)

"""A design matrix, factored once, so that a fit works in as many dimensions as it has rank."""

from collections.abc import Callable
from functools import cached_property, wraps
from typing import Any, TypeVar

import numpy as np

from theorems.inputs import Array, InputError, floats

from .base import lengths

T = TypeVar("T")


def column_space(X: Array, units: Array) -> tuple[Array, Array]:
    """Orthonormal Q, and R of full row rank, with X = QR. Rank is judged with the columns in these units."""
    units = np.where(units > 0, units, 1)
    left, values, right = np.linalg.svd(X / units, full_matrices=False)
    rounding = 8 * np.sqrt(X.shape[1]) + 2 * max(X.shape) * values.max(initial=0)  # of the entries, and of the SVD
    rank = int(np.sum(values > rounding * np.finfo(float).eps))
    return left[:, :rank], values[:rank, None] * right[:rank] * units


def remembering_last(factor: Callable[..., T]) -> Callable[..., T]:
    """A family of fits passes the same data once for each penalty. It is factored once, and shared."""
    last: list[tuple[Array, tuple[Any, ...], T]] = []

    @wraps(factor)
    def factor_once(data: Array, *options: Any) -> T:
        for known, known_options, result in last[:]:
            if options == known_options and np.array_equal(data, known):
                return result
        data = data.copy()
        last[:] = [entry := (data, options, factor(data, *options))]
        return entry[2]

    return factor_once


class Design:
    """X = basis @ R, after centring if there is an intercept, whose direction is then the last of `basis`."""

    def __init__(self, X: Array, intercept: bool) -> None:
        if not X.size:
            raise InputError(f"X has no entries: its shape is {X.shape}")
        self.X, self.intercept, (self.n, self.p) = X, intercept, X.shape
        self.means = X.mean(axis=0) if intercept else np.zeros(self.p)
        centred = X - self.means
        if intercept:
            centred -= centred.mean(axis=0)
        Q, self.R = column_space(centred * (np.ptp(X, axis=0) > 0 if intercept else 1), lengths(X.T))
        self.R[:, (np.ptp(X, axis=0) == 0) if intercept else ~X.any(axis=0)] = 0
        self.rank = len(self.R)
        self.basis = np.column_stack([Q, np.full(self.n, self.n**-0.5)]) if intercept else Q

    @cached_property
    def svd(self) -> tuple[Array, Array, Array]:
        """Of R."""
        left, values, right = np.linalg.svd(self.R, full_matrices=False)
        return left, values, right

    @cached_property
    def pseudoinverse(self) -> Array:
        """Takes rows of coordinates to least-squares coefficients, the shortest where there is a choice."""
        if self.rank == self.p:  # elimination does not mind columns in different units
            return np.linalg.inv(self.R).T
        left, values, right = self.svd
        return (left / values) @ right


_factored = remembering_last(Design)


def design(X: Any, intercept: bool = False) -> Design:
    X = floats(X, "X", 1, 2)
    return _factored(X[:, None] if X.ndim == 1 else X, bool(intercept))

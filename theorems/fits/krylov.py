"""Partial least squares: least squares over a Krylov space that depends on y."""

from typing import Any

import numpy as np

from theorems.convex.base import lengths
from theorems.convex.design import Design, design
from theorems.inputs import Array, whole

from .base import Regression


class _PartialLeastSquares(Regression):
    def __init__(self, data: Design, k: int) -> None:
        super().__init__("partial_least_squares", data, whole(k, "k", 0, data.p))
        self.k = min(int(k), data.rank)

    def solve(self, z: Array) -> Array:
        R, residual, scores = self.design.R, z.copy(), list[Array]()
        for _ in range(self.k):
            score = residual @ R @ R.T
            for earlier in scores * 2:  # twice is enough for orthogonality to rounding
                score -= earlier * np.sum(earlier * score, axis=1, keepdims=True)
            unfinished = lengths(residual) > 1e-14 * lengths(z)
            scores.append(score * (unfinished / (lengths(score) + 1e-300))[:, None])
            residual -= scores[-1] * np.sum(scores[-1] * residual, axis=1, keepdims=True)
        return (z - residual) @ self.design.pseudoinverse


def partial_least_squares(X: Any, k: int, *, intercept: bool = False) -> Regression:
    """With k components. The columns are not rescaled, and are centred only if there is an intercept."""
    return _PartialLeastSquares(design(X, intercept), k)

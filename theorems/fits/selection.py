"""Least squares on columns chosen by looking at y. These fits jump, so Stein's lemma does not apply."""

import itertools
import math
from functools import cached_property
from typing import Any

import numpy as np

from theorems.convex.base import lengths
from theorems.convex.design import Design, design
from theorems.inputs import Array, InputError, whole

from .base import Regression, refit

_MOST_SUBSETS = 200_000
_DEPENDENT = 1e-13  # the part of a unit column that must be new


class _Selection(Regression):
    def __init__(self, name: str, data: Design, k: int) -> None:
        super().__init__(name, data, whole(k, "k", 0, data.p))
        self.k = min(int(k), data.rank)
        self.norms = np.maximum(lengths(data.R.T), 1e-300)
        self.columns = (data.R / self.norms).T


class _BestSubset(_Selection):
    def __init__(self, data: Design, k: int) -> None:
        super().__init__("best_subset", data, k)
        count = math.comb(data.p, self.k)
        if count > _MOST_SUBSETS or count * self.k * data.rank > 250 * _MOST_SUBSETS:
            raise InputError(f"{count:,} subsets of {k} columns are too many to try; use forward_stepwise")

    @cached_property
    def _candidates(self) -> tuple[Array, Array, Array]:
        """The subsets of independent columns, and their QR factors."""
        subsets = np.array(list(itertools.combinations(range(self.design.p), self.k)))
        Q, R = np.linalg.qr(self.columns[subsets].swapaxes(1, 2))
        smallest = np.abs(np.einsum("sii->si", R)).min(axis=1)
        independent = smallest >= min(_DEPENDENT, smallest.max())
        return subsets[independent], np.ascontiguousarray(Q[independent].transpose(1, 2, 0)), R[independent]

    def solve(self, z: Array) -> Array:
        beta = np.zeros((len(z), self.design.p))
        if not self.k:
            return beta
        subsets, Q, R = self._candidates
        for rows in np.array_split(np.arange(len(z)), min(len(z), 1 + len(z) * subsets.size // 2**20)):
            parts = (z[rows] @ Q.reshape(len(Q), -1)).reshape(len(rows), self.k, -1)
            best = np.einsum("iks,iks->is", parts, parts).argmax(axis=1)
            chosen = parts[np.arange(len(rows)), :, best]
            beta[rows[:, None], subsets[best]] = np.linalg.solve(R[best], chosen[..., None])[..., 0]
        return beta / self.norms


class _ForwardStepwise(_Selection):
    def solve(self, z: Array) -> Array:
        rows, residual = np.arange(len(z)), z.copy()
        support, directions = np.zeros((len(z), self.design.p), bool), np.zeros((len(z), 0, z.shape[1]))
        unexplained = np.tile(lengths(self.columns) ** 2, (len(z), 1))

        def new_part(of_rows: Array, columns: Array) -> Array:
            part, earlier = self.columns[columns], directions[of_rows]
            for _ in range(2):  # twice is enough for orthogonality to rounding
                part = part - np.einsum("ikr,ik->ir", earlier, np.einsum("ikr,ir->ik", earlier, part))
            return part

        for _ in range(self.k):
            gains = np.where(support, -1, (residual @ self.columns.T) ** 2 / np.maximum(unexplained, 1e-8))
            i, j = np.nonzero(~support & (unexplained < 1e-8))  # too little is left of these to trust the running sum
            parts = new_part(i, j)
            sizes = np.maximum(lengths(parts), _DEPENDENT)
            gains[i, j] = np.where(sizes > _DEPENDENT, (np.sum(parts * residual[i], axis=1) / sizes) ** 2, -1)
            best = gains.argmax(axis=1)
            entering = gains[rows, best] >= 0
            support[rows, best] |= entering
            direction = new_part(rows, best)
            direction *= (entering / (lengths(direction) + 1e-300))[:, None]
            residual -= direction * np.sum(direction * residual, axis=1, keepdims=True)
            unexplained -= (direction @ self.columns.T) ** 2
            directions = np.concatenate([directions, direction[:, None]], axis=1)
        return refit(self.design, z, support)


def best_subset(X: Any, k: int, *, intercept: bool = False) -> Regression:
    """Least squares on the k columns that fit best, found by trying all. At most 200,000 subsets."""
    return _BestSubset(design(X, intercept), k)


def forward_stepwise(X: Any, k: int, *, intercept: bool = False) -> Regression:
    """Least squares on k columns, each in turn the one that most lowers the residual sum of squares."""
    return _ForwardStepwise("forward_stepwise", design(X, intercept), k)

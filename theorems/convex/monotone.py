"""Isotonic regression of a whole stack, in few calls to SciPy's pool-adjacent-violators."""

import numpy as np

from theorems.inputs import Array, whole

from .base import ClosedSet

_ROWS = 256  # in one call: a row's offset costs it about 2⁻⁴² of its range in deciding what to pool


def pool(rows: Array, weights: Array | None = None) -> tuple[Array, Array]:
    """The nondecreasing least-squares fit to each row, and its number of levels."""
    from scipy.optimize import isotonic_regression

    n = rows.shape[1]
    centred = rows - rows[:, :1]
    # Each row is lifted clear of the one before, so that no block can span two rows.
    stairs = (
        centred / (np.abs(centred).sum(axis=1, keepdims=True) + 1e-300) + 3.0 * (np.arange(len(rows)) % _ROWS)[:, None]
    )
    weight = np.broadcast_to(1.0 if weights is None else weights, rows.shape).ravel()
    flat, step = stairs.ravel(), _ROWS * n
    starts = np.concatenate(
        [
            i + isotonic_regression(flat[i : i + step], weights=weight[i : i + step]).blocks[:-1]
            for i in range(0, len(flat), step)
        ]
    )
    means = np.add.reduceat(rows.ravel() * weight, starts) / np.add.reduceat(weight, starts)
    return np.repeat(means, np.diff(starts, append=len(flat))).reshape(rows.shape), np.bincount(starts // n)


class MonotoneCone(ClosedSet):
    """x₁ ≤ x₂ ≤ ... ≤ xₙ."""

    def __init__(self, n: int) -> None:
        super().__init__(whole(n, "n"), n=n)

    def nearest(self, rows: Array) -> Array:
        return pool(rows)[0]

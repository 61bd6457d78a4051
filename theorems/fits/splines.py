"""Natural cubic smoothing splines."""

from typing import Any

import numpy as np

from theorems.convex.design import remembering_last
from theorems.inputs import Array, InputError, floats, nonnegative

from .base import Fit
from .linear import Smoother

_MOST_ENTRIES = 25_000_000  # observations times distinct positions


def roughness(gaps: Array) -> Array:
    """K such that fᵀKf = ∫f″², for the natural cubic spline with values f at knots this far apart."""
    p = len(gaps) + 1
    if p < 3:
        return np.zeros((p, p))
    second = np.diff(np.diff(np.eye(p), axis=0) / gaps[:, None], axis=0)
    overlap = np.eye(p - 2, k=1) * gaps[:-1] / 6
    K = second.T @ np.linalg.solve(np.eye(p - 2) * (gaps[:-1] + gaps[1:]) / 3 + overlap + overlap.T, second)
    return (K + K.T) / 2


@remembering_last
def _demmler_reinsch(x: Array) -> tuple[Array, Array]:
    """An orthonormal basis that diagonalises the roughness, and the reciprocal roughness of each column.

    It comes from the kernel |s − t|³ / 12 and not from K, which loses the smooth columns if knots are close.
    """
    knots, index, counts = np.unique(x, return_inverse=True, return_counts=True)
    if len(x) * len(knots) > _MOST_ENTRIES:
        raise InputError(f"observations times distinct values of x must be at most {_MOST_ENTRIES:,}; round x to bins")
    root = np.sqrt(counts)
    frame = np.linalg.qr(np.column_stack([root, root * (knots - knots.mean())]), mode="complete")[0]
    lines, rest = frame[:, :2], frame[:, 2:]
    kernel = np.abs(np.subtract.outer(knots, knots)) ** 3 / 12 * np.outer(root, root)
    values, vectors = np.linalg.eigh(rest.T @ kernel @ rest)
    basis = (np.hstack([lines, rest @ vectors]) / root[:, None])[index]
    return basis, np.concatenate([np.full(lines.shape[1], np.inf), np.maximum(values, 1e-300)])


def smoothing_spline(x: Any, penalty: float) -> Fit:
    """Minimise Σ (yᵢ − f(xᵢ))² + penalty · ∫f″². The x may be unsorted and tied."""
    x, penalty = floats(x, "x", 1), nonnegative(penalty, "penalty")
    if not len(x):
        raise InputError("x is empty")
    basis, smoothness = _demmler_reinsch(x)
    with np.errstate(over="ignore"):
        return Smoother(f"smoothing_spline({len(x)} points, {penalty:g})", basis, 1 / (1 + penalty / smoothness))

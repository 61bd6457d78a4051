"""Natural cubic smoothing splines."""

from typing import Any

import numpy as np

from theorems.convex.design import remembering_last
from theorems.inputs import Array, InputError, floats, nonnegative

from .base import Fit
from .linear import Smoother

_MOST_ENTRIES = 25_000_000  # observations times distinct positions
_TIED = 1e-10  # of the range of x: positions nearer than this count as one


def _bending(gaps: Array) -> tuple[Array, Array]:
    """D and M such that ∫f″² = (Df)ᵀM⁻¹(Df), for the natural cubic spline with values f at knots this far apart."""
    p = len(gaps) + 1
    overlap = np.eye(p - 2, k=1) * gaps[:-1] / 6
    second = np.diff(np.diff(np.eye(p), axis=0) / gaps[:, None], axis=0)
    return second, np.eye(p - 2) * (gaps[:-1] + gaps[1:]) / 3 + overlap + overlap.T


def roughness(gaps: Array) -> Array:
    """K such that fᵀKf = ∫f″²."""
    if len(gaps) < 2:
        return np.zeros((len(gaps) + 1,) * 2)
    second, mass = _bending(gaps)
    K = second.T @ np.linalg.solve(mass, second)
    return (K + K.T) / 2


@remembering_last
def _demmler_reinsch(x: Array) -> tuple[Array, Array]:
    """An orthonormal basis that diagonalises the roughness, and the roughness of each column.

    It comes from the singular values of a root of K: the eigenvalues of K itself span twice as many digits.
    """
    distinct, index = np.unique(x, return_inverse=True)
    starts = np.append(True, np.diff(distinct) > _TIED * np.ptp(x))
    knots, index = distinct[starts], (np.cumsum(starts) - 1)[index]
    if len(x) * len(knots) > _MOST_ENTRIES:
        raise InputError(f"observations times distinct values of x must be at most {_MOST_ENTRIES:,}; round x to bins")
    root = np.sqrt(np.bincount(index))
    frame = np.linalg.qr(np.column_stack([root, root * (knots - knots.mean())]), mode="complete")[0]
    values = np.zeros(len(knots))  # straight lines are not rough
    if len(knots) > 2:
        second, mass = _bending(np.diff(knots))
        _, singular, vectors = np.linalg.svd(np.linalg.solve(np.linalg.cholesky(mass), second / root) @ frame[:, 2:])
        frame[:, 2:], values[2:] = frame[:, 2:] @ vectors.T, singular**2
    return (frame / root[:, None])[index], values


def smoothing_spline(x: Any, penalty: float) -> Fit:
    """Minimise Σ (yᵢ − f(xᵢ))² + penalty · ∫f″². The x may be unsorted and tied."""
    x, penalty = floats(x, "x", 1), nonnegative(penalty, "penalty")
    if not len(x):
        raise InputError("x is empty")
    basis, values = _demmler_reinsch(x)
    return Smoother(f"smoothing_spline({len(x)} points, {penalty:g})", basis, 1 / (1 + penalty * values))

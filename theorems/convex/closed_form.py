"""Sets whose projection is a formula, a sort or one scalar equation."""

from typing import Any

import numpy as np

from theorems.inputs import Array, InputError, floats, nonnegative, whole

from .base import ClosedSet, lengths
from .design import column_space
from .secular import ridge_multiplier


class Subspace(ClosedSet):
    """The span of the columns of `basis`, which may be dependent. `.basis` is orthonormal."""

    def __init__(self, basis: Any) -> None:
        given = floats(basis, "basis", 1, 2)
        given = given[:, None] if given.ndim == 1 else given
        super().__init__(len(given), basis=given)
        self.basis = column_space(given, lengths(given.T))[0]

    def nearest(self, rows: Array) -> Array:
        return rows @ self.basis @ self.basis.T

    @property
    def is_subspace(self) -> bool:
        return True


class Ball(ClosedSet):
    def __init__(self, center: Any, radius: float) -> None:
        self.center, self.radius = floats(center, "center", 1), nonnegative(radius, "radius")
        super().__init__(len(self.center), center=self.center, radius=self.radius)

    def nearest(self, rows: Array) -> Array:
        offsets = rows - self.center
        distances = lengths(offsets)[:, None]
        outside = distances > self.radius
        return np.where(outside, self.center + offsets * (self.radius / np.where(outside, distances, 1)), rows)


class Box(ClosedSet):
    """low ≤ x ≤ high. A bound may be infinite."""

    def __init__(self, low: Any, high: Any) -> None:
        low, high = floats(low, "low", 0, 1, infinite=True), floats(high, "high", 0, 1, infinite=True)
        if low.ndim and high.ndim and low.shape != high.shape:
            raise InputError(f"low has {len(low)} entries and high has {len(high)}")
        self.low, self.high = np.broadcast_arrays(np.atleast_1d(low), high)
        if np.any((self.low > self.high) | (self.low == np.inf) | (self.high == -np.inf)):
            raise InputError("the box is empty: low must not be above high")
        super().__init__(len(self.low), low=self.low, high=self.high)

    def nearest(self, rows: Array) -> Array:
        return np.clip(rows, self.low, self.high)


class Orthant(ClosedSet):
    """x ≥ 0."""

    def __init__(self, n: int) -> None:
        super().__init__(whole(n, "n"), n=n)

    def nearest(self, rows: Array) -> Array:
        return np.maximum(rows, 0)


class HalfSpace(ClosedSet):
    """normal · x ≤ offset."""

    def __init__(self, normal: Any, offset: float) -> None:
        self.normal, self.offset = floats(normal, "normal", 1), float(floats(offset, "offset", 0))
        if not self.normal.any():
            raise InputError("the normal of a half-space must not be zero")
        super().__init__(len(self.normal), normal=self.normal, offset=self.offset)

    def nearest(self, rows: Array) -> Array:
        excess = np.maximum(rows @ self.normal - self.offset, 0)
        return rows - np.outer(excess / (self.normal @ self.normal), self.normal)


class SecondOrderCone(ClosedSet):
    """The last coordinate is at least the length of the rest."""

    def __init__(self, n: int) -> None:
        super().__init__(whole(n, "n"), n=n)

    def nearest(self, rows: Array) -> Array:
        radius, height = lengths(rows[:, :-1]), rows[:, -1]
        level = np.maximum(radius + height, 0) / 2
        result = rows * np.minimum(level / np.where(radius > 0, radius, 1), 1)[:, None]
        result[:, -1] = np.maximum(level, height)
        return result


class Ellipsoid(ClosedSet):
    """The filled ellipsoid with these semi-axes along the coordinates. A radius may be zero."""

    def __init__(self, radii: Any) -> None:
        self.radii = floats(radii, "radii", 1)
        if np.any(self.radii < 0):
            raise InputError("radii must not be negative")
        super().__init__(len(self.radii), radii=self.radii)

    def nearest(self, rows: Array) -> Array:
        thick = self.radii > 0
        multiplier = ridge_multiplier(self.radii[thick], rows[:, thick], 1.0)
        return rows * (self.radii**2 / (np.where(thick, self.radii**2, 1) + multiplier[:, None]))


class Simplex(ClosedSet):
    """x ≥ 0 with Σx = total."""

    def __init__(self, n: int, total: float = 1.0) -> None:
        self.total = nonnegative(total, "total")
        super().__init__(whole(n, "n"), n=n, total=self.total)

    def nearest(self, rows: Array) -> Array:
        return _onto_simplex(rows, self.total)


class L1Ball(ClosedSet):
    def __init__(self, n: int, radius: float = 1.0) -> None:
        self.radius = nonnegative(radius, "radius")
        super().__init__(whole(n, "n"), n=n, radius=self.radius)

    def nearest(self, rows: Array) -> Array:
        sizes = np.abs(rows)
        outside = sizes.sum(axis=1, keepdims=True) > self.radius
        return np.where(outside, np.sign(rows) * _onto_simplex(sizes, self.radius), rows)


def _onto_simplex(rows: Array, total: float) -> Array:
    ordered = np.sort(rows, axis=1)[:, ::-1]
    top = ordered[:, :1]  # taken off first, or a large common offset would swallow the total
    levels = (np.cumsum(ordered - top, axis=1) - total) / np.arange(1, rows.shape[1] + 1)
    return np.maximum(rows - top - levels.max(axis=1, keepdims=True), 0)

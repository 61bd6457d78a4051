"""What every set can do, given its projection."""

from abc import ABC, abstractmethod
from functools import cache
from typing import Any

import numpy as np

from theorems.claims.digits import show
from theorems.inputs import Array, InputError, floats, nonnegative, points

_SLACK = 1e-9


def lengths(rows: Array) -> Array:
    return np.sqrt(np.einsum("ij,ij->i", rows, rows))


@cache
def _probes(n: int) -> Array:
    """Fixed points in opposite pairs, near and far, on which properties of a set are spot-checked."""
    half = np.random.default_rng(n).standard_normal((24, n)) * np.geomspace(0.01, 100, 24)[:, None]
    return np.concatenate([half, -half])


class ClosedSet(ABC):
    """A nonempty closed set. To add one, call this constructor and write `nearest`."""

    accuracy = 0.0
    """How far the projection may be off, beyond rounding, relative to the size of the point."""

    def __init__(self, dimension: int, /, **arguments: Any) -> None:
        if dimension < 1:
            raise InputError(f"a {type(self).__name__} needs at least one coordinate")
        self.n = dimension
        self.arguments = arguments
        """What the constructor was given."""

    @abstractmethod
    def nearest(self, rows: Array) -> Array:
        """The projections of a stack of rows, which have been checked."""

    def project(self, y: Any) -> Array:
        """The nearest point of the set to y, or to each row of y."""
        y = points(y, "y", self.n)
        return self.nearest(np.atleast_2d(y)).reshape(y.shape) if y.size else y.copy()

    def contains(self, y: Any) -> Any:
        """Whether y, or each row of y, is in the set up to rounding."""
        y = points(y, "y", self.n)
        rows = np.atleast_2d(y)
        inside = lengths(self.project(rows) - rows) <= self._slack * (lengths(rows) + 1e-3 * self._size)
        return inside if y.ndim == 2 else bool(inside[0])

    def includes(self, other: "ClosedSet") -> bool:
        """Whether `other` is a subset, as far as a spot check of its boundary can tell."""
        if other.n != self.n:
            raise InputError(f"the sets lie in {other.n} and {self.n} dimensions")
        probes = other.probes()
        members = other.nearest(probes)
        slack = (self._slack + other._slack) * (lengths(probes) + lengths(members) + 1e-3 * self._size)
        return bool(np.all(lengths(self.nearest(members) - members) <= slack))

    @property
    def is_convex(self) -> bool:
        return True

    @property
    def is_subspace(self) -> bool:
        """Whether the projection is linear, as far as a spot check can tell."""
        probes = self.probes()
        others = np.roll(probes, 1, axis=0)
        a, b, mixed = np.split(self.nearest(np.concatenate([probes, others, 50 * (probes - 2 * others)])), 3)
        return bool(np.all(lengths(a - 2 * b - mixed / 50) <= self._slack * (lengths(probes) + lengths(others))))

    def probes(self) -> Array:
        return _probes(self.n) * (self._size or 1)

    def placed(self, basis: Any = None, shift: Any = None, scale: float = 1.0) -> "Placed":
        """The set of `shift + scale * basis @ x`, for x in this one. The columns of `basis` are orthonormal."""
        return Placed(self, basis, shift, scale)

    @property
    def _slack(self) -> float:
        return max(_SLACK, 10 * self.accuracy)

    @property
    def _size(self) -> float:
        """The largest of the numbers that define the set."""
        arrays = [np.abs(value) for value in self.arguments.values() if isinstance(value, np.ndarray | float)]
        return float(max((np.max(array, initial=0, where=np.isfinite(array)) for array in arrays), default=0))

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(f'{name}={show(value)}' for name, value in self.arguments.items())})"


class Placed(ClosedSet):
    """A set that is scaled, turned into a subspace and shifted."""

    def __init__(self, inner: ClosedSet, basis: Any = None, shift: Any = None, scale: float = 1.0) -> None:
        self.inner, self.scale, self.accuracy = inner, nonnegative(scale, "scale"), inner.accuracy
        self.basis = np.eye(inner.n) if basis is None else floats(basis, "basis", 2)
        if self.basis.shape[1] != inner.n or np.abs(self.basis.T @ self.basis - np.eye(inner.n)).max() > _SLACK:
            raise InputError(f"basis must have {inner.n} orthonormal columns")
        n = len(self.basis)
        self.shift = np.zeros(n) if shift is None else points(floats(shift, "shift", 1), "shift", n)
        arguments = {"basis": self.basis} if n != inner.n or np.any(self.basis != np.eye(n)) else {}
        arguments |= ({"shift": self.shift} if self.shift.any() else {}) | ({"scale": self.scale} if scale != 1 else {})
        super().__init__(n, inner=inner, **arguments)

    def nearest(self, rows: Array) -> Array:
        inner = self.inner.nearest((rows - self.shift) @ self.basis / (self.scale or 1))
        return self.shift + self.scale * inner @ self.basis.T

    @property
    def is_convex(self) -> bool:
        return self.inner.is_convex

    @property
    def _size(self) -> float:
        return self.scale * self.inner._size + float(np.abs(self.shift).max())

    def __repr__(self) -> str:
        return super().__repr__() if len(self.arguments) > 1 else repr(self.inner)

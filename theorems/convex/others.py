"""A user's own set, and the sets that are not convex, which show what convexity is needed for."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from theorems.inputs import Array, InputError, floats, nonnegative, positive, whole

from .base import ClosedSet, lengths


class FiniteSet(ClosedSet):
    """The rows of `points`. Of two equally near, the projection takes the first."""

    def __init__(self, points: Any) -> None:
        self.points = floats(points, "points", 2)
        if not self.points.size:
            raise InputError("a finite set needs at least one point")
        super().__init__(self.points.shape[1], points=self.points)

    def nearest(self, rows: Array) -> Array:
        offsets = self.points - self.points[0]
        return self.points[np.argmin(np.sum(offsets**2, axis=1) - 2 * (rows - self.points[0]) @ offsets.T, axis=1)]

    @property
    def is_convex(self) -> bool:
        return bool(np.all(self.points == self.points[0]))


class Sphere(ClosedSet):
    """The boundary of a ball. Its centre is projected along the first axis."""

    def __init__(self, center: Any, radius: float) -> None:
        self.center, self.radius = floats(center, "center", 1), positive(radius, "radius")
        super().__init__(len(self.center), center=self.center, radius=self.radius)

    def nearest(self, rows: Array) -> Array:
        offsets = rows - self.center
        offsets[~offsets.any(axis=1), 0] = 1
        return self.center + self.radius * offsets / lengths(offsets)[:, None]

    @property
    def is_convex(self) -> bool:
        return False


class _Custom(ClosedSet):
    def __init__(self, f: Callable[[Array], Any], n: int, accuracy: float) -> None:
        super().__init__(n)
        self.f, self.accuracy = f, accuracy

    def nearest(self, rows: Array) -> Array:
        images = floats([self.f(row.copy()) for row in rows], "the projection's result")
        if images.shape != rows.shape:
            raise InputError(f"the projection must return a vector of length {self.n}, not shape {images.shape[1:]}")
        return images

    @cached_property
    def _passes_spot_check(self) -> bool:
        """A projection on a convex set is idempotent, and makes an obtuse angle with every other member."""
        probes = self.probes()
        members = self.nearest(probes)
        reach = lengths(probes) + lengths(members) + 1
        angles = np.einsum("ik,ijk->ij", probes - members, members - members[:, None])
        idempotent = np.all(lengths(self.nearest(members) - members) <= self._slack * reach)
        return bool(idempotent and np.all(angles <= self._slack * np.add.outer(reach, reach) ** 2))

    @property
    def is_convex(self) -> bool:
        return self._passes_spot_check

    def __repr__(self) -> str:
        return f"from_projection({getattr(self.f, '__name__', self.f)}, {self.n})"


def from_projection(f: Callable[[Array], Any], n: int, accuracy: float = 0.0) -> ClosedSet:
    """The set onto which `f` projects a vector of length n.

    Give the `accuracy` of an iterative solver, so that its error refutes nothing. `.is_convex`, and so the
    premises of the catalogue's claims, spot-check that `f` behaves as a projection on a convex set.
    """
    return _Custom(f, whole(n, "n", 1), nonnegative(accuracy, "accuracy"))

"""Cones, hulls and polyhedra. Each projection is a nonnegative least-squares problem, solved exactly."""

from typing import Any

import numpy as np

from theorems.inputs import Array, InputError, floats

from . import homotopy
from .base import ClosedSet, lengths
from .homotopy import Problem


def _nonnegative(F: Array, z: Array, border: Array | None = None) -> Array:
    return homotopy.solve(Problem(F, z, border=border, positive=True), levels=np.zeros(1)).coefficients[:, 0]


def _units(rows: Array) -> Array:
    sizes = lengths(rows)[:, None]
    return np.where(sizes > 0, sizes, 1)


class Cone(ClosedSet):
    """The nonnegative combinations of the columns of `generators`."""

    def __init__(self, generators: Any) -> None:
        self.generators = floats(generators, "generators", 2)
        if not self.generators.size:
            raise InputError("a cone needs at least one generator")
        super().__init__(len(self.generators), generators=self.generators)
        self._rays = self.generators.T / _units(self.generators.T)

    def nearest(self, rows: Array) -> Array:
        return _nonnegative(self._rays.T, rows) @ self._rays


class Hull(ClosedSet):
    """The convex hull of the rows of `points`."""

    def __init__(self, points: Any) -> None:
        self.points = floats(points, "points", 2)
        if not self.points.size:
            raise InputError("a hull needs at least one point")
        super().__init__(self.points.shape[1], points=self.points)

    def nearest(self, rows: Array) -> Array:
        centre = self.points.mean(axis=0)
        radius = lengths(self.points - centre).max() or 1.0
        corners = (self.points - centre) / radius
        # One more coordinate changes nothing where the weights sum to 1, and makes the path get there.
        z = (rows - centre) / radius
        z = np.column_stack([z, 3 - (z @ corners.T).max(axis=1)])
        lifted = Problem(np.vstack([corners.T, np.ones(len(corners))]), z, positive=True)
        weights = homotopy.solve(lifted, bounds=np.ones(1)).coefficients
        return centre + radius * (weights[:, 0] @ corners)


class Polyhedron(ClosedSet):
    """A x ≤ b."""

    def __init__(self, A: Any, b: Any) -> None:
        self.A, self.b = floats(A, "A", 2), floats(b, "b", 1)
        if len(self.A) != len(self.b) or not len(self.b):
            raise InputError(f"A has {len(self.A)} rows and b has {len(self.b)} entries; each needs one per constraint")
        super().__init__(self.A.shape[1], A=self.A, b=self.b)
        units = _units(self.A)
        self._normals, self._offsets = self.A / units, self.b / units[:, 0]
        self._member = np.zeros(self.n)
        if np.any(self.b < 0):
            with np.errstate(all="ignore"):
                self._member = self._least_distance(self._member[None], np.abs(self._offsets).max(keepdims=True))[0]
                slack = 1e-7 * (np.abs(self._offsets).max() + 1e-3 * np.abs(self._member).max())
                if (
                    not np.all(self._normals @ self._member - self._offsets <= slack)
                    or not slack < 1e3 * np.abs(self._offsets).max()
                ):
                    raise InputError("the polyhedron is empty")

    def nearest(self, rows: Array) -> Array:
        return self._least_distance(rows, lengths(rows - self._member) + lengths(rows) / 8 + 1e-300)

    def _least_distance(self, rows: Array, reach: Array) -> Array:
        """Lawson and Hanson's reduction, which is accurate where the distance is not far beyond `reach`."""
        excess = (rows @ self._normals.T - self._offsets) / reach[:, None]
        excess = np.where(np.abs(excess) < 1e-15, 0, np.maximum(excess, -1e8))
        weights = _nonnegative(self._normals.T, np.zeros(rows.shape), excess)
        return rows - (weights @ self._normals) * (reach / (1 - np.einsum("ij,ij->i", excess, weights)))[:, None]

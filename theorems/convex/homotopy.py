"""The exact path of ½βᵀGβ − cᵀβ + t‖β‖₁ as t falls, followed for a whole stack of c in lock step.

This one method solves the lassos and elastic nets, and projects on cones, hulls and polyhedra. Between
knots the solution is `ends − t · slopes`. At a knot one variable enters or leaves, which sweeps the Gram
matrix on that pivot. The swept matrix is kept as a sum of rank-one terms, as a step needs only one column.
"""

from dataclasses import dataclass

import numpy as np

from theorems.inputs import Array

_NOISE = 1e-13
_CACHE = 2**20  # floats of rank-one terms in a chunk


@dataclass(frozen=True)
class Gram:
    """G is `shared`, plus for row i either `ridge[i]` times I or the outer square of `border[i]`."""

    shared: Array
    ridge: Array | None = None
    border: Array | None = None

    def part(self, rows: slice) -> "Gram":
        return Gram(self.shared, *(None if extra is None else extra[rows] for extra in (self.ridge, self.border)))

    def diagonal(self) -> Array:
        extra = self.ridge[:, None] if self.ridge is not None else 0 if self.border is None else self.border**2
        return np.diag(self.shared) + extra

    def columns(self, rows: Array, k: Array) -> Array:
        """Column k[i] for each row i, but for the ridge, which lies on the diagonal alone."""
        columns = self.shared[k]
        return columns if self.border is None else columns + self.border * self.border[rows, k][:, None]


@dataclass(frozen=True)
class Solutions:
    """For each row of c and each stop."""

    coefficients: Array
    active: Array
    """The size of the active set, whose columns are independent."""
    levels: Array
    """The value of t."""


def solve(
    gram: Gram, c: Array, *, levels: Array | None = None, bounds: Array | None = None, positive: bool = False
) -> Solutions:
    """Solve at each of some `levels` of t, or where ‖β‖₁ reaches each of some `bounds` or t reaches 0.

    `levels` may be a column, with one for each row of c. With `positive`, β ≥ 0 is required as well.
    """
    count, p = c.shape
    size = -(-count // -(-count // max(16, min(_CACHE // (p * (p + 8)), 4096))))  # equal chunks
    parts = []
    for start in range(0, count, size):
        rows = slice(start, start + size)
        stops = levels[rows] if levels is not None and levels.ndim == 2 else levels
        with np.errstate(divide="ignore", invalid="ignore"):
            parts.append(_Path(gram.part(rows), c[rows], positive).read(stops, bounds))
    return Solutions(*(np.concatenate(field) if len(parts) > 1 else field[0] for field in zip(*parts, strict=True)))


class _Path:
    """Variables are scaled to give G a unit diagonal, so each has its own weight in the penalty.

    For an active variable `ends − t · slopes` is its coefficient, and for another it is its correlation.
    """

    def __init__(self, gram: Gram, c: Array, positive: bool) -> None:
        count, p = c.shape
        diagonal = gram.diagonal()
        self.gram, self.positive, self.rows = gram, positive, np.arange(count)
        self.weights = np.broadcast_to(np.where(diagonal > 0, diagonal, 1) ** -0.5, c.shape).copy()
        self.ends, self.slopes = c * self.weights * (diagonal > 0), np.zeros(c.shape)
        self.signs, self.waiting = np.zeros(c.shape), self.weights.copy()
        self.noise = _NOISE * (self.ends if positive else np.abs(self.ends)).max(axis=1, initial=0)[:, None]
        self.t = np.full(count, np.inf)
        self.terms, self.pivots, self.sweeps = (
            np.empty((count, min(2 * p, 128) + 2, p)),
            np.empty((count, min(2 * p, 128) + 2)),
            0,
        )

    def next_knot(self) -> tuple[Array, Array]:
        """The variable that next reaches its bound, and the level at which it does."""
        ends = self.ends
        if self.positive:
            overshoot = ends * (1 - 2 * self.signs)
        else:
            overshoot = np.abs(ends)
            overshoot *= ends * self.signs <= 0
        overshoot *= overshoot > self.noise
        speed = np.copysign(self.waiting, ends)
        speed += self.slopes
        knots = overshoot / (np.abs(speed, out=speed) + 1e-300)
        # Ties go to the least index, which is Murty's rule: it cannot cycle.
        k = np.minimum(knots, self.t[:, None] * (1 - 1e-12)).argmax(axis=1)
        return k, np.minimum(knots[self.rows, k], self.t)

    def sweep(self, k: Array, moving: Array) -> None:
        rows, done = self.rows, self.sweeps
        at = rows * self.ends.shape[1] + k
        signs, ends, slopes = self.signs.ravel(), self.ends.ravel(), self.slopes.ravel()
        sign, end, weight = signs[at], ends[at], self.weights.ravel()[at]
        entering = sign == 0
        column = self.gram.columns(rows, k) * weight[:, None]
        column *= self.weights
        column.ravel()[at] = np.where(entering, 1, -1)
        if done:
            factors = self.terms[rows, :done, k] * self.pivots[:, :done]
            column -= (factors[:, None] @ self.terms[:, :done])[:, 0]
        pivot = column.ravel()[at]
        # A column that depends on the active ones only seemed to reach its bound, by rounding.
        dependent = entering & moving & (pivot < 1e-6)
        if dependent.any():
            dependent &= pivot < _NOISE * (1 + np.einsum("ij,ij->i", column, column))
            ends[at[dependent]], moving = 0, moving & ~dependent
        inverse = np.where(moving, 1 / pivot, 0)
        bound = np.where(entering, np.sign(end), sign) * weight
        end_step, slope_step = end * inverse, (slopes[at] + entering * bound) * inverse
        self.ends -= column * end_step[:, None]
        self.slopes -= column * slope_step[:, None]
        changed = at[moving]
        ends[changed] = np.where(entering, end_step, -end_step)[moving]
        slopes[changed] = np.where(entering, slope_step, -bound - slope_step)[moving]
        signs[changed] = (entering * np.sign(end))[moving]
        self.waiting.ravel()[changed] = (~entering * weight)[moving]

        if done == self.pivots.shape[1]:
            self.terms, self.pivots = (np.concatenate([a, np.empty_like(a)], axis=1) for a in (self.terms, self.pivots))
        column.ravel()[at] -= np.where(entering, 1, -1)
        self.terms[:, done], self.pivots[:, done], self.sweeps = column, inverse, done + 1

    def read(self, levels: Array | None, bounds: Array | None) -> tuple[Array, Array, Array]:
        """Follow the path, keeping only the segments on which a stop lies."""
        stops = np.asarray(bounds if levels is None else -levels)  # these grow along the path
        ordered, count = np.sort(stops), stops.shape[-1]
        passed, which, kept = np.zeros(len(self.rows), np.intp), np.zeros((len(self.rows), count), np.intp), 0
        segments = []
        for _ in range(100 * (self.ends.shape[1] + 10)):
            k, knot = self.next_knot()
            reach = -knot
            if levels is None:
                norms = np.einsum("ij,ij->i", self.signs * self.weights, self.ends - knot[:, None] * self.slopes)
                reach = np.where(knot > 0, norms, np.inf)
            now = np.searchsorted(ordered, reach, "right") if count > 1 else (ordered[..., 0] <= reach).astype(np.intp)
            if len(hit := np.flatnonzero(now > passed)):
                signs = self.signs.take(hit, axis=0)
                scale = self.weights.take(hit, axis=0) * (signs * signs)
                segments.append((self.ends.take(hit, axis=0) * scale, self.slopes.take(hit, axis=0) * scale, signs))
                which[hit, passed[hit]], passed[hit], kept = kept + np.arange(len(hit)), now[hit], kept + len(hit)
            if not (moving := passed < count).any():
                which = np.maximum.accumulate(which, axis=1)[:, np.argsort(np.argsort(stops))] if count > 1 else which
                ends, slopes, signs = map(np.concatenate, zip(*segments, strict=True))
                return _at_stops(ends, slopes, signs, which, levels, bounds)
            self.t = np.where(moving, knot, self.t)
            self.sweep(k, moving)
        raise np.linalg.LinAlgError("the columns are too nearly dependent for the solution path to be followed")


def _at_stops(
    ends: Array, slopes: Array, signs: Array, which: Array, levels: Array | None, bounds: Array | None
) -> tuple[Array, Array, Array]:
    """`which` gives the segment for each row and stop."""
    if levels is None:
        start, rate = (np.einsum("ij,ij->i", signs, field)[which] for field in (ends, slopes))
        levels = np.where(rate > 0, np.maximum((start - bounds) / rate, 0), 0)
    coefficients = slopes.take(which, axis=0)
    coefficients *= np.repeat(-levels, ends.shape[1], axis=-1).reshape(*levels.shape, -1)
    coefficients += ends.take(which, axis=0)
    return coefficients, np.einsum("ij,ij->i", signs, signs).take(which), np.broadcast_to(levels, which.shape)

"""Local descent on the margin: BFGS with finite differences, several climbs to a batch."""

from collections.abc import Callable, Iterator

import numpy as np

from theorems.claims.parameters import Layout
from theorems.inputs import Array

from .scoring import Scores

MOST_COORDINATES = 240
"""A larger case is climbed in a random subset of its parameters."""
STEPS = np.array([1, 0.3, 3, 0.03, 0.6, 1.7, 0.1, 0.003])
_DIFFERENCE = 1e-7


class Chart:
    """Smooth coordinates without bounds: squares for a half-line, sines for an interval, logs for positives."""

    def __init__(self, layout: Layout) -> None:
        self.layout, low, high = layout, layout.low[:, 0], layout.high[:, 0]
        roomy = (low < -50) & (high > 50)
        bounded = np.isfinite(low) & np.isfinite(high)
        self.logs = np.flatnonzero(layout.positive[:, 0])
        self.sines = np.flatnonzero(bounded & ~roomy & (low < high) & ~layout.whole[:, 0])
        self.squares = np.flatnonzero(~bounded & ~roomy & ~layout.positive[:, 0] & ~layout.whole[:, 0])
        self.ends = np.where(np.isfinite(low), low, high)[self.squares, None]
        self.sides = np.where(np.isfinite(low), 1.0, -1.0)[self.squares, None]
        self.lows, self.widths = low[self.sines, None], (high - low)[self.sines, None]
        self.movable = np.flatnonzero(~layout.whole[:, 0] & (low < high))

    def parameters(self, u: Array) -> Array:
        x = u.copy()
        x[self.logs] = np.exp(np.clip(u[self.logs], -60, 60))
        x[self.sines] = self.lows + self.widths * np.sin(u[self.sines]) ** 2
        x[self.squares] = self.ends + self.sides * u[self.squares] ** 2
        return np.clip(x, self.layout.low, self.layout.high, out=x)

    def coordinates(self, x: Array) -> Array:
        u = x.copy()
        u[self.logs] = np.log(x[self.logs])
        u[self.sines] = np.arcsin(np.sqrt((x[self.sines] - self.lows) / self.widths))
        u[self.squares] = np.sqrt(np.abs(x[self.squares] - self.ends))
        return u

    def units(self, u: Array) -> Array:
        """A natural step for each coordinate: its own size, but not far below its block's."""
        units = np.empty(u.shape)
        for block in self.layout.blocks:
            squares = u[block.where] ** 2
            typical = squares.mean(axis=0)
            units[block.where] = 1 if block.positive else np.sqrt(squares + np.where(typical > 0, typical, 1) / 8)
        return units


def cost(dimension: int, climbs: int) -> int:
    """Cases for each iteration."""
    return climbs * (min(dimension, MOST_COORDINATES) + 1 + (len(STEPS) if climbs > 2 else 4))


def climb(
    score: Callable[[Array], Scores],
    chart: Chart,
    starts: Array,
    climbs: int,
    rng: np.random.Generator,
    finished: Callable[[Array, Array], Array],
) -> Iterator[None]:
    """One iteration for each item taken. A climb that ends is replaced by the next of `starts`.

    `finished` is given each climb's objective and its progress of late, and says which to give up.
    """
    free = chart.movable
    free = free if len(free) <= MOST_COORDINATES else np.sort(rng.choice(free, MOST_COORDINATES, replace=False))
    d, steps = len(free), STEPS if climbs > 2 else STEPS[:4]
    origins = chart.coordinates(starts)
    all_units = chart.units(origins)[free].T
    u, units = np.empty((len(origins), climbs)), np.empty((climbs, d))
    inverse, last_gradient, last_step = np.empty((climbs, d, d)), np.zeros((climbs, d)), np.zeros((climbs, d))
    age, failures, recent = np.zeros(climbs, int), np.zeros(climbs, int), np.zeros(climbs)
    over, taken, each = np.ones(climbs, bool), 0, np.arange(climbs)
    while True:
        if over.any():
            chosen = (taken + np.arange(over.sum())) % starts.shape[1]
            taken += len(chosen)
            u[:, over], units[over] = origins[:, chosen], all_units[chosen]
            # Off any symmetry or boundary, where the gradient would vanish.
            u[np.ix_(free, over)] += (0.02 * units[over] * rng.standard_normal((len(chosen), d))).T
            age[over], failures[over], recent[over], last_step[over] = 0, 0, np.inf, 0

        moved = u.copy()
        moved[free] += _DIFFERENCE * units.T
        probes = np.repeat(chart.parameters(u)[:, :, None], d + 1, axis=2)
        probes[free, :, np.arange(1, d + 1)] = chart.parameters(moved)[free]
        values = score(probes.reshape(len(u), -1)).objective.reshape(climbs, d + 1)
        here = values[:, 0]
        gradient = (values[:, 1:] - here[:, None]) / _DIFFERENCE
        gradient[~np.isfinite(gradient)] = 0
        _update(inverse, gradient, gradient - last_gradient, last_step, age, failures)

        direction = np.nan_to_num(-(inverse @ gradient[..., None])[..., 0], posinf=0, neginf=0)
        direction /= np.maximum(1, np.abs(direction).max(axis=1, keepdims=True) / 2)
        trials = np.repeat(u[:, :, None], len(steps), axis=2)
        trials[free] += (direction * units).T[:, :, None] * steps
        values = score(chart.parameters(trials.reshape(len(u), -1))).objective.reshape(climbs, -1)
        best = values.argmin(axis=1)
        better = values[each, best] < here
        u = np.where(better, trials[:, each, best], u)
        now = np.where(better, values[each, best], here)
        last_gradient, last_step = gradient, direction * (steps[best] * better)[:, None]
        age, failures = (age + 1) * better, (failures + 1) * ~better
        recent = np.where(np.isfinite(recent), 0.6 * recent + 0.4 * (here - now), np.abs(now))
        over = (failures >= 3) | ~np.isfinite(now) | ~gradient.any(axis=1) | finished(now, recent)
        yield


def _update(inverse: Array, gradient: Array, change: Array, step: Array, age: Array, failures: Array) -> None:
    """The BFGS update of each inverse Hessian. A new or failed climb starts again from steepest descent."""
    curvature = np.einsum("ij,ij->i", step, change)
    usable = (curvature > 1e-10 * np.sqrt(np.sum(step * step, axis=1) * np.sum(change * change, axis=1))) & (age > 0)
    anew = (age == 0) | ((age == 1) & usable)
    if anew.any():
        length = 0.5 * 0.02**failures / (np.sqrt(np.sum(gradient * gradient, axis=1)) + 1e-300)
        scale = np.where(age == 0, length, curvature / np.sum(change * change, axis=1))
        inverse[anew] = np.eye(gradient.shape[1]) * scale[anew, None, None]
    rho = np.where(usable, 1 / curvature, 0)[:, None]
    image = (inverse @ change[..., None])[..., 0]
    other = rho * (step * (1 + rho * np.sum(change * image, axis=1, keepdims=True)) / 2 - image)
    inverse += np.stack([step, other], axis=2) @ np.stack([other, step], axis=1)
    inverse[~usable & (age > 0)] *= 2

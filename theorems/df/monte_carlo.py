"""Averages over independent draws, with intervals that allow for events too rare to have been seen.

A sample is one draw, or a mirrored pair of draws where the noise is symmetric. The half-width is
Bernstein's in form: t · sd / √N for what was seen, plus jump · log(2 / α) / N for what may not have been.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce
from statistics import NormalDist

import numpy as np

from theorems.inputs import Array
from theorems.noise.variates import Variate
from theorems.shards import Runner, generator

FEWEST_DRAWS = 64
_SCOUTS = 128
_MOST_SHARDS = 32  # in one round

Statistics = Callable[[Array], tuple[Array, Array]]  # rows of variates → statistics and controls, by output


@dataclass(frozen=True)
class Moments:
    """Of each output's statistic and of its control."""

    count: int
    means: Array  # by statistic or control, and output
    products: Array  # centred sums of statistic², statistic · control and control²

    @classmethod
    def of(cls, values: Array, controls: Array) -> "Moments":
        means = np.stack([values.mean(axis=1), controls.mean(axis=1)])
        v, c = values - means[0, :, None], controls - means[1, :, None]
        return cls(v.shape[1], means, np.stack([np.einsum("ij,ij->i", a, b) for a, b in ((v, v), (v, c), (c, c))]))

    def __add__(self, other: "Moments") -> "Moments":
        count, shift = self.count + other.count, other.means - self.means
        between = shift[[0, 0, 1]] * shift[[0, 1, 1]] * self.count * other.count / count
        return Moments(count, self.means + shift * other.count / count, self.products + other.products + between)

    @property
    def slope(self) -> Array:
        """Zero for a control that hardly varies, or whose mean is too far from zero for it to be trusted."""
        usable = self.products[2] > np.maximum(1e-20 * self.products[0], (self.count * self.means[1]) ** 2 / 25)
        return np.where(usable, self.products[1] / np.where(usable, self.products[2], 1), 0)

    @property
    def value(self) -> Array:
        return self.means[0] - self.slope * self.means[1]

    @property
    def sd(self) -> Array:
        return np.sqrt(np.maximum(self.products[0] - self.slope * self.products[1], 0) / (self.count - 2))


@dataclass(frozen=True)
class Sampler:
    statistics: Statistics
    variate: Variate
    dimension: int
    rows_at_once: int
    least_jump: Array
    """What one unseen event is taken to add to each output, at least."""
    scouting: bool
    """Whether larger jumps have to be looked for. They need not be for a count."""

    @property
    def draws_per_sample(self) -> int:
        return 2 if self.variate.symmetric else 1

    def _samples(self, variates: Array, weights: Array | None = None) -> tuple[Array, Array]:
        if not self.variate.symmetric:
            return self.statistics(variates)
        half, scale = len(variates), 0.5 if weights is None else weights / 2
        values, controls = self.statistics(np.concatenate([variates, -variates]))
        return (values[:, :half] + values[:, half:]) * scale, (controls[:, :half] + controls[:, half:]) * scale

    def _chunks(self, count: int) -> list[tuple[int, int]]:
        step = max(1, self.rows_at_once // self.draws_per_sample)
        return [(min(step, count - start), self.dimension) for start in range(0, count, step)]

    def moments(self, count: int, rng: np.random.Generator) -> Moments:
        parts = (Moments.of(*self._samples(*self.variate.weighted(rng, shape))) for shape in self._chunks(count))
        return reduce(Moments.__add__, parts)

    def _jump(self, moments: Moments, scouts: int, rng: np.random.Generator) -> Array:
        """The largest departure from the mean on draws from further out."""
        seen = np.zeros(len(moments.value))
        for shape in self._chunks(scouts):
            values, controls = self._samples(self.variate.extremes(rng, shape))
            departures = np.abs(values - moments.slope[:, None] * controls - moments.value[:, None])
            seen = np.maximum(seen, np.where(np.isfinite(departures), departures, 0).max(axis=1))
        jump = np.maximum(seen, self.least_jump / self.draws_per_sample)
        return np.where(jump > 1e-12 * np.abs(moments.value), jump, np.maximum(np.abs(moments.value), 1))

    def average(
        self,
        goal: Callable[[Array, Array], Array],
        alpha: float,
        most: int,
        seed: int,
        runner: Runner,
        report: Callable[[float, str], None],
    ) -> tuple[Array, Array, int]:
        """Values, half-widths and the number of draws. `goal` gives the half-width wanted, from values and sds."""
        budget = most // self.draws_per_sample
        scouts = min(_SCOUTS, budget // 8) if self.scouting else 0
        budget -= scouts
        normal, rare = -NormalDist().inv_cdf(alpha / 2), np.log(2 / alpha)
        total, jump, shards, target = None, None, 0, min(budget, 256)
        while True:
            missing = target - (total.count if total else 0)
            pieces = int(np.clip(missing * self.draws_per_sample // (2 * self.rows_at_once), 1, _MOST_SHARDS))
            counts = np.diff(np.linspace(0, missing, pieces + 1).astype(int))
            tasks = ((int(count), generator(seed, shards + i)) for i, count in enumerate(counts, 1))
            for moments in runner.map(self.moments, tasks):
                total = moments if total is None else total + moments
                report(total.count / target, f"{total.count * self.draws_per_sample:,} of {target * self.draws_per_sample:,} draws")
            assert total is not None
            shards += pieces
            if jump is None:
                jump = self._jump(total, scouts, generator(seed, 0))
            spread = normal * (1 + (normal**2 + 1) / (2 * total.count)) * total.sd  # Student's t, and a little
            error = spread / np.sqrt(total.count) + rare * jump / total.count
            wanted = goal(total.value, total.sd)
            if not np.any(error > wanted) or total.count >= budget:
                return total.value, error, (total.count + scouts) * self.draws_per_sample
            with np.errstate(all="ignore"):
                needed = ((spread + np.sqrt(spread**2 + 4 * wanted * rare * jump)) / (2 * wanted)) ** 2
            most_needed = np.max(needed, where=error > wanted, initial=0)
            # A first guess from few draws is rough, so it is approached from below.
            target = int(min(budget, max(total.count * 1.03 + 16, most_needed * (0.8 if most_needed > 8 * total.count else 1.02))))

"""Disturbing one case, to see how much of its result is rounding."""

import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from theorems.arithmetic.rounding import directed_modes, rounding
from theorems.inputs import Array
from theorems.shards import heartbeat

from .cases import Case, Nudge
from .relations import Relation
from .statement import Condition, Statement

_STEPS = (1e-12, 1e-9, 1e-6)


class Probe:
    """Evaluates something of a body's or a premise's relations on a case, and beside it."""

    def __init__(
        self,
        statement: Statement,
        condition: Condition,
        case: Case,
        read: Callable[[Relation], Any],
        estimated: bool = False,
    ) -> None:
        """It reads the relations between expectations if `estimated`, and the others if not."""
        self.domain, self.condition, self.case = statement.domain, condition, case
        self.read, self.estimated = read, estimated
        self.singular = False
        """Whether a solve has failed or warned beside the case, so that its result there is rounding."""
        self.base = self._flat(condition(case.plain(self.domain)))

    def _flat(self, relations: list[Relation]) -> Array:
        readings = [np.ravel(self.read(r)) for r in relations if r.is_estimated == self.estimated]
        return np.concatenate(readings or [np.zeros(0)])

    def at(self, nudge: Nudge = np.zeros_like, off_bounds: bool = False) -> Array:
        """NaN if it cannot be evaluated there."""
        heartbeat()
        with warnings.catch_warnings(record=True, action="always") as warned:
            try:
                values = self._flat(self.condition(self.case.nudged(self.domain, nudge, off_bounds).plain(self.domain)))
            except Exception as error:
                values, self.singular = None, self.singular or isinstance(error, np.linalg.LinAlgError)
        self.singular |= any(warning.category.__name__ == "LinAlgWarning" for warning in warned)  # SciPy's
        return values if values is not None and values.shape == self.base.shape else np.full(self.base.shape, np.nan)

    def directed(self) -> list[Array]:
        """The values when the processor rounds up, and down."""
        values = []
        for mode in directed_modes():
            with rounding(mode):
                values.append(self.at())
        return values

    def drift(self) -> Array:
        """How far that moves each."""
        return np.max(np.abs([self.base, *self.directed()] - self.base), axis=0)

    def noise(self, rng: np.random.Generator) -> Array:
        """A second difference cancels the slope and leaves the noise, at steps too long to be absorbed."""

        def along(step: float, phase: float, least: float = 1.0) -> Array:
            return self.at(partial(_keeping_structure, step=step, phase=phase, least=least))

        noise = [10 * np.abs(along(1e-15, phase, least=0) - self.base) for phase in rng.random(6)]
        noise += [
            np.abs(self.base - 2 * along(h, phase) + along(2 * h, phase)) for h in _STEPS for phase in rng.random(3)
        ]
        defined = np.isfinite(noise)
        return np.where(
            (defined.mean(axis=0) > 0.5) & (not self.singular), np.where(defined, noise, 0).max(axis=0), np.inf
        )

    def is_singular(self, rng: np.random.Generator) -> bool:
        """Look longer for a solve that fails: on a singular matrix, only some roundings give a pivot of zero."""
        for phase in rng.random(150):
            if self.singular:
                break
            self.at(partial(_keeping_structure, step=1e-15, phase=phase, least=0))
        return self.singular

    def shaken(self, rng: np.random.Generator, step: float) -> Array:
        """How far each value moves in a few steps that also break zeros and ties."""
        moved = [self.at(shaking(rng, step), off_bounds=True) for _ in range(8)]
        return np.fmax.reduce(np.abs(moved - self.base), axis=0, initial=0)


def shaking(rng: np.random.Generator, step: float) -> Nudge:
    return lambda values: step * np.maximum(np.abs(values), 1) * rng.uniform(-1, 1, np.shape(values))


def _keeping_structure(values: Array, step: float, phase: float, least: float) -> Array:
    """Away from zero, by an amount that depends only on the magnitude: zeros, ties and symmetry are kept.

    Near ties are not, or a nearly singular matrix would give the same wrong answer at every step.
    """
    magnitude = np.abs(values)
    share = 0.5 + (1e13 * (1 + phase) * np.log1p(magnitude) + phase) % 1
    return step * share * np.sign(values) * np.maximum(magnitude, least)

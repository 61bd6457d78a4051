"""Judging code that only takes floats: measure how much rounding moves this very case."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from theorems.arithmetic.rounding import directed_modes, rounding
from theorems.inputs import Array
from theorems.shards import heartbeat

from . import bytecode
from .cases import Case, Nudge
from .relations import Relation
from .ruling import Ruling
from .sampling import generic
from .statement import Condition, Rejected, Statement
from .values import each_leaf

SAFETY = 100
"""A violation must be this many times the largest disturbance seen."""
FLOOR = 1e-9
"""And this share of the larger of 1 and the sides, as rounded constants cannot be disturbed."""
_STEPS = (1e-12, 1e-9, 1e-6)
_SHAKE = 1e-3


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
        self.base = self._flat(condition(case.plain(self.domain)))

    def _flat(self, relations: list[Relation]) -> Array:
        readings = [np.ravel(self.read(r)) for r in relations if r.is_estimated == self.estimated]
        return np.concatenate(readings or [np.zeros(0)])

    def at(self, nudge: Nudge = np.zeros_like, off_bounds: bool = False) -> Array:
        """NaN if it cannot be evaluated there."""
        heartbeat()
        try:
            values = self._flat(self.condition(self.case.nudged(self.domain, nudge, off_bounds)))
        except Exception:
            values = None
        return values if values is not None and values.shape == self.base.shape else np.full(self.base.shape, np.nan)

    def drift(self) -> Array:
        """How far each value moves when the processor rounds up, or down."""
        drift = np.zeros(self.base.shape)
        for mode in directed_modes():
            with rounding(mode):
                drift = np.maximum(drift, np.abs(self.at() - self.base))
        return drift

    def _along(self, step: float, phase: float, least: float = 1.0) -> Array:
        return self.at(partial(_keeping_structure, step=step, phase=phase, least=least))

    def jitter(self, rng: np.random.Generator) -> list[Array]:
        """How far each value moves in a few changes of the inputs' last digits."""
        return [np.abs(self._along(1e-15, phase, least=0) - self.base) for phase in rng.random(6)]

    def noise(self, rng: np.random.Generator) -> Array:
        """A second difference cancels the slope and leaves the noise, at steps too long to be absorbed."""
        along, noise = self._along, [10 * moved for moved in self.jitter(rng)]
        noise += [
            np.abs(self.base - 2 * along(h, phase) + along(2 * h, phase)) for h in _STEPS for phase in rng.random(3)
        ]
        defined = np.isfinite(noise)
        return np.where(defined.mean(axis=0) > 0.5, np.where(defined, noise, 0).max(axis=0), np.inf)

    def shaken(self, rng: np.random.Generator) -> Array:
        """How far each value moves in a few longer steps, which also break zeros and ties."""
        moved = [
            self.at(lambda x: _SHAKE * np.maximum(np.abs(x), 1) * rng.uniform(-1, 1, np.shape(x)), True)
            for _ in range(8)
        ]
        return np.fmax.reduce(np.abs(moved - self.base), axis=0, initial=0)


def _keeping_structure(values: Array, step: float, phase: float, least: float) -> Array:
    """Away from zero, by an amount that depends only on the magnitude: zeros, ties and symmetry are kept."""
    magnitude = np.abs(values)
    share = 0.5 + (1e3 * (1 + phase) * np.log1p(magnitude) + phase) % 1
    return step * share * np.sign(values) * np.maximum(magnitude, least)


def _is_round(case: Case) -> bool:
    """Whether the inputs are so simple that floats compute with them exactly, or nearly."""
    return bool(np.all((case.reals() * 4 % 1 == 0) & (np.abs(case.reals()) <= 16)))


def examine(
    statement: Statement, case: Case, relations: list[Relation], rng: np.random.Generator, obstacle: str
) -> Ruling:
    holds, reals = Ruling("holds", tuple(relations)), np.abs(case.reals())
    owners = [relation for relation in relations if not relation.is_estimated for _ in np.ravel(relation.gap())]
    gaps = np.concatenate([np.ravel(relation.gap()) for relation in relations if not relation.is_estimated])
    scales = np.array([max(1, owner.scale()[0]) for owner in owners])
    accuracy = max((getattr(value, "accuracy", 0.0) for value in case.plain(statement.domain).values()), default=0)
    size = reals.max(initial=1)
    suspect = gaps < -np.maximum(FLOOR * scales, max(1e-14, SAFETY * accuracy) * size)
    tied = (gaps == 0) & [owner.is_strict for owner in owners] & _is_round(case)
    if not (suspect | tied).any() or _may_overflow(case):
        return holds
    probe = Probe(statement, statement.conclusion, case, Relation.signed_gap)
    if probe.base.shape != gaps.shape:
        return holds
    drift = probe.drift()
    suspect &= SAFETY * drift < -gaps
    steady = suspect & (SAFETY * probe.noise(rng) < -gaps) if suspect.any() else suspect

    # A truth value or a count has no margin to measure, so it must fail all around a well-scaled case.
    discrete = np.array([owner.is_bare for owner in owners]) | (gaps == np.rint(gaps))
    if (steady & discrete).any():
        well_scaled = reals.max(initial=0) <= 1e3 * reals.min(initial=np.inf, where=reals > 0)
        steady &= ~discrete | (well_scaled & (probe.shaken(rng) < -gaps / 2))
    if steady.any():
        relation = owners[steady.argmax()]
        if (
            relation.is_bare
            and (len(reals) or "float" in obstacle)
            and bytecode.tests_equality(statement.conclusion.function)
        ):
            return Ruling(
                "unclear", holds.relations, reason="the body compares floats with ==; return eq(a, b) instead"
            )
        return Ruling("violated", (relation,), "numerical")
    if _is_round(case) and directed_modes() and np.any((drift == 0) & (tied | (suspect & (gaps < -1e-3 * scales)))):
        reason = f"it fails in floats at one point but not beside it, and exact arithmetic stops at: {obstacle}"
        return Ruling("unclear", holds.relations, reason=reason)
    return holds


def _may_overflow(case: Case) -> bool:
    """NumPy's integers wrap around in silence."""
    large: list[bool] = []
    each_leaf(list(case.given.values()), lambda x: large.append(isinstance(x, int) and abs(x) > 2**20))
    return any(large) and case.parameters is not None


def require_firm_premises(statement: Statement, case: Case, proved: set[str], rng: np.random.Generator) -> None:
    """A case that the search found must meet each premise by more than rounding, or by construction."""
    if case.parameters is None:
        return
    for name, premise in statement.premises.items():
        if name not in proved and not (
            _is_round(case) or _has_room(statement, premise, case, rng) or _is_built_in(statement, premise, case)
        ):
            raise Rejected(name)


def _has_room(statement: Statement, premise: Condition, case: Case, rng: np.random.Generator) -> bool:
    probe = Probe(statement, premise, case, Relation.margins)
    return bool(
        np.all(probe.base > FLOOR) and np.all(SAFETY * np.maximum(probe.drift(), probe.noise(rng)) < probe.base)
    )


def _is_built_in(statement: Statement, premise: Condition, case: Case) -> bool:
    """Whether cases drawn at random meet it too."""
    layout = statement.domain.layout(case.sizes)
    others = generic(layout, np.random.default_rng(0), 12).T if layout.size else []
    try:
        relations = [r for other in others for r in premise(replace(case, parameters=other).plain(statement.domain))]
    except Exception:
        return False
    return bool(relations) and all(relation.is_estimated or relation.holds().all() for relation in relations)

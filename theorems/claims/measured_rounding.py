"""Judging code that only takes floats: measure how much rounding moves this very case."""

import dis
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from theorems.arithmetic.rounding import directed_modes, rounding
from theorems.inputs import Array

from .cases import Case
from .relations import Relation
from .statement import Statement

SAFETY = 100
"""A violation must be this many times the largest disturbance seen."""
FLOOR = 1e-9
"""And this share of the largest of 1, the inputs and the sides: rounded constants cannot be disturbed."""
_STEPS = (1e-12, 1e-9, 1e-6)


@dataclass(frozen=True)
class Finding:
    violated: Relation | None = None
    doubt: str = ""


def examine(statement: Statement, case: Case, relations: list[Relation], rng: np.random.Generator) -> Finding:
    reals = case.reals()
    accuracy = max((getattr(value, "accuracy", 0.0) for value in case.plain(statement.domain).values()), default=0)
    size = max(1.0, np.abs(reals).max(initial=0))
    floor = _flat(relations, lambda r: np.full(np.shape(r.gap()), 0 if r.is_bare else max(size, r.scale()[0])))
    gaps = _flat(relations, Relation.gap)
    suspect = gaps < -np.maximum(FLOOR, SAFETY * accuracy) * floor

    def again(step: float = 0.0, phase: float = 0.0, relative: bool = False) -> Array:
        try:
            nudged = case.nudged(statement.domain, partial(_nudge, step=step, phase=phase, relative=relative))
            other = _flat(statement.conclusion(nudged), Relation.gap)
        except Exception:
            return np.full(gaps.shape, np.nan)
        return other if other.shape == gaps.shape else np.full(gaps.shape, np.nan)

    drift = np.zeros_like(gaps)
    for mode in directed_modes() if suspect.any() else ():
        with rounding(mode):
            drift = np.maximum(drift, np.abs(again() - gaps))
    suspect &= SAFETY * drift < -gaps
    if not suspect.any():
        return Finding()

    # A second difference cancels the slope and leaves the noise, at steps too long to be absorbed.
    noise = [10 * np.abs(again(1e-15, phase, relative=True) - gaps) for phase in rng.random(6)]
    noise += [np.abs(gaps - 2 * again(h, phase) + again(2 * h, phase)) for h in _STEPS for phase in rng.random(3)]
    defined = np.isfinite(noise)
    steady = suspect & (SAFETY * np.where(defined, noise, 0).max(axis=0) < -gaps) & (defined.mean(axis=0) > 0.5)
    owners = np.repeat(range(len(relations)), [0 if r.is_estimated else np.size(r.gap()) for r in relations])
    if steady.any():
        relation = relations[owners[steady.argmax()]]
        if relation.is_bare and len(reals) and _tests_equality(statement):
            return Finding(doubt="the body compares floats with == and gives no margin; return eq(a, b) instead")
        return Finding(relation)
    exact_inputs = np.all(reals == np.rint(reals)) and size < 100
    if exact_inputs and directed_modes() and np.any(suspect & (drift == 0) & (gaps < -1e-3 * floor)):
        return Finding(doubt="it fails in floats at one point but not beside it, and exact arithmetic cannot run it")
    return Finding()


def _flat(relations: list[Relation], f: Any) -> Array:
    return np.concatenate([np.ravel(f(relation)) for relation in relations if not relation.is_estimated])


def _nudge(values: Array, step: float, phase: float, relative: bool) -> Array:
    """Away from zero, by an amount that depends only on the magnitude: zeros, ties and symmetry are kept."""
    magnitude = np.abs(values)
    share = 0.5 + (1e3 * (1 + phase) * np.log1p(magnitude) + phase) % 1
    return step * share * np.sign(values) * (magnitude if relative else np.maximum(magnitude, 1))


def _tests_equality(statement: Statement) -> bool:
    code = getattr(statement.conclusion.function, "__code__", None)
    return code is not None and any("==" in step.argrepr for step in dis.get_instructions(code))

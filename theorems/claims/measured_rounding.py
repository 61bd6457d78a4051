"""Judging code that only takes floats: measure how much rounding moves this very case."""

from dataclasses import replace

import numpy as np

from theorems.arithmetic.rounding import directed_modes

from . import bytecode
from .cases import Case
from .probe import Probe
from .relations import Relation
from .ruling import Ruling
from .sampling import generic
from .statement import Condition, Rejected, Statement
from .values import each_leaf

SAFETY = 100
"""A violation must be this many times the largest disturbance seen."""
FLOOR = 1e-9
"""And this share of the larger of 1 and the sides, as rounded constants cannot be disturbed."""


def _is_round(case: Case) -> bool:
    """Whether the inputs are so simple that floats compute with them exactly, or nearly."""
    return bool(np.all((case.reals() * 4 % 1 == 0) & (np.abs(case.reals()) <= 16)))


def examine(
    statement: Statement, case: Case, relations: list[Relation], rng: np.random.Generator, obstacle: str
) -> Ruling:
    holds, reals = Ruling("holds", tuple(relations)), np.abs(case.reals())
    parts = [(relation, np.ravel(relation.gap())) for relation in relations if not relation.is_estimated]
    owners, gaps = [relation for relation, part in parts for _ in part], np.concatenate([part for _, part in parts])
    scales = np.concatenate([np.full(len(part), max(1, relation.scale()[0])) for relation, part in parts])
    accuracy = max((getattr(value, "accuracy", 0.0) for value in case.plain(statement.domain).values()), default=0)
    size, is_round = reals.max(initial=1), _is_round(case)
    suspect = gaps < -np.maximum(FLOOR * scales, max(1e-14, SAFETY * accuracy) * size)
    tied = (gaps == 0) & [owner.is_strict for owner in owners] & is_round
    if not (suspect | tied).any() or _may_overflow(case) or _mixes_scales(case):
        return holds
    probe = Probe(statement, statement.conclusion, case, Relation.signed_gap)
    if probe.base.shape != gaps.shape:
        return holds
    drift = probe.drift()
    suspect &= SAFETY * drift < -gaps
    steady = suspect & (SAFETY * probe.noise(rng) < -gaps) if suspect.any() else suspect
    exactly_so = (drift == 0) & (tied | (suspect & (gaps < -1e-3 * scales)))
    at_a_round_point = is_round and bool(directed_modes()) and exactly_so.any()
    if probe.singular or not (steady.any() or at_a_round_point):
        return holds
    all_around = probe.shaken(rng, 1e-3) < -gaps / 2
    if not (steady & all_around).any():
        if probe.is_singular(rng):
            return holds
        # A large violation that reaches 1e-11 from a singular case, and not 1e-6, is a small term lost in a sum.
        cliff = (probe.shaken(rng, 1e-11) < -gaps / 100) & (probe.shaken(rng, 1e-6) > -gaps / 2)
        steady &= ~(cliff & (gaps < -1e-3 * scales))

    # A truth value or a count has no margin to measure, so it must fail all around a well-scaled case.
    discrete = np.array([owner.is_bare for owner in owners]) | (gaps == np.rint(gaps))
    well_scaled = reals.max(initial=0) <= 1e3 * reals.min(initial=np.inf, where=reals > 0)
    steady &= ~discrete | (well_scaled & all_around)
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
    if at_a_round_point:
        reason = f"it fails in floats at one point but not beside it, and exact arithmetic stops at: {obstacle}"
        return Ruling("unclear", holds.relations, reason=reason)
    return holds


def _mixes_scales(case: Case) -> bool:
    """Whether the search has put a value beside one so much larger that a solver may take it for zero.

    That is a threshold, which no disturbance shows, and a product with the larger value would magnify it.
    """
    reals = np.abs(case.reals())
    largest = reals.max(initial=1)
    return case.parameters is not None and bool(np.any((reals > FLOOR / largest) & (reals < 1e-11 * largest)))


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

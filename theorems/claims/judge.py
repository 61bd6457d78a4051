"""The judging of one case. It shares nothing with the search but the claim."""

from dataclasses import replace

import numpy as np

from theorems.arithmetic import Batch, IllFormed, Undefined
from theorems.arithmetic.rounding import directed_modes, rounding
from theorems.arithmetic.signals import Signal

from . import measured_noise, measured_rounding, proof
from .cases import Case
from .estimate import ROUGH_DRAWS, Effort
from .measured_rounding import FLOOR
from .probe import shaking
from .relations import Relation
from .ruling import Ruling
from .statement import Rejected, Statement, is_undefined, quietly

FALSE_ALARMS = 1e-9
_TOO_WIDE = (
    "it fails in floats, and its enclosure is too wide to tell; long iterations widen rounded constants, and a "
    "computed constant below 1e-9 may be a rounded zero, so write them as fractions"
)
_UNFAITHFUL = (
    "it fails on plain arrays, but not on the stand-ins that a proof needs; does the body test a value's type?"
)


def judge(
    statement: Statement, case: Case, rng: np.random.Generator, alpha: float = FALSE_ALARMS, patient: bool = True
) -> Ruling:
    """Rule on a case. A patient judge spends its whole budget on a close call between expectations."""
    with quietly():
        try:
            return _judge(statement, case, Effort(ROUGH_DRAWS, alpha, rng), patient)
        except Rejected as rejection:
            return Ruling("outside", reason=rejection.args[0])
        except IllFormed as error:
            truly = is_truly_ill_formed(statement, case)
            if truly or (truly is None and case.parameters is None):
                raise
            return Ruling("undefined", reason=f"after rounding, {error}")
        except (Undefined, Exception) as error:
            if isinstance(error, Undefined) or is_undefined(error):
                return Ruling("undefined", reason=str(error))
            raise


def is_truly_ill_formed(statement: Statement, case: Case) -> bool | None:
    """Whether a side is asymmetric or complex in exact arithmetic too; None if that cannot run."""
    try:
        return False if proof.attempt(statement, case).failing else None
    except IllFormed:
        return True
    except (Rejected, Undefined):
        return False


def _judge(statement: Statement, case: Case, effort: Effort, patient: bool) -> Ruling:
    values = case.plain(statement.domain)
    for name, premise in statement.premises.items():
        for relation in premise(values):
            met = measured_noise.supports(relation, effort) if relation.is_estimated else relation.holds().all()
            if not met:
                raise Rejected(name)
    relations = statement.conclusion.on_floats(values)
    plain = [relation for relation in relations if not relation.is_estimated]
    if not all(np.isfinite(relation.scale()).all() for relation in plain):
        raise Undefined("a side is not finite")

    ruling = Ruling("holds", tuple(relations))
    if not _plainly_hold(plain):
        ruling = _judge_floats(statement, case, relations, effort.rng)
    if ruling.status != "holds" or len(plain) == len(relations):
        return ruling
    ruling = measured_noise.sharpen(statement, case, [r for r in relations if r.is_estimated], effort, patient)
    if ruling.status == "violated":
        measured_rounding.require_firm_premises(statement, case, set(), effort.rng)
    return ruling


def _plainly_hold(relations: list[Relation]) -> bool:
    """A strict relation that floats meet very narrowly may be an exact tie."""
    return all(
        relation.holds(floor=0).all()
        and not (relation.is_strict and np.min(relation.gap()) <= 1e-14 * relation.scale()[0])
        for relation in relations
    )


def _judge_floats(statement: Statement, case: Case, relations: list[Relation], rng: np.random.Generator) -> Ruling:
    holds = Ruling("holds", tuple(relations))
    try:
        exact = proof.attempt(statement, case)
    except Undefined:
        if _plainly_fails(statement, case, relations, rng) and _is_undefined_nearby(statement, case, rng):
            return Ruling("unclear", holds.relations, reason=_TOO_WIDE)
        raise
    if exact.acquits:
        if not _plainly_fails(statement, case, relations, rng):
            return holds
        measured_rounding.require_firm_premises(statement, case, exact.proved, rng)
        if max(exact.depths) > max(-np.min(r.gap()) for r in relations if not r.is_estimated) / 2:
            return Ruling("unclear", holds.relations, reason=_TOO_WIDE)
        return Ruling("unclear", holds.relations, reason=_UNFAITHFUL) if _holds_in_a_batch(statement, case) else holds
    if exact.too_close and all(r.is_bare or r.is_estimated or r.holds().all() for r in relations):
        return holds
    if (failed := exact.convicts(relations)) is not None:
        return holds if _rests_on_rounded_constants(statement, case) else Ruling("violated", (failed,), "proof")
    ruling = _examine(statement, case, relations, rng, exact.obstacle)
    if ruling.status == "violated" and exact.unknown_rank:
        ruling = Ruling("unclear", holds.relations, reason=f"it fails in floats, but rests on {exact.obstacle}")
    if ruling.status != "holds":
        measured_rounding.require_firm_premises(statement, case, exact.proved, rng)
    return ruling if ruling.reason else replace(ruling, reason=exact.obstacle or "a result that floats do not share")


def _examine(
    statement: Statement, case: Case, relations: list[Relation], rng: np.random.Generator, obstacle: str
) -> Ruling:
    ruling = measured_rounding.examine(statement, case, relations, rng, obstacle)
    if ruling.status == "violated" and case.parameters is not None and len(case.parameters):
        # Tame parameters can build a wild matrix, so the values have to pass the same test.
        return measured_rounding.examine(statement, case.as_given(statement.domain), relations, rng, obstacle)
    return ruling


def _plainly_fails(statement: Statement, case: Case, relations: list[Relation], rng: np.random.Generator) -> bool:
    """Whether floats show a steady violation, on a tame case."""
    reals = np.abs(case.reals())
    return (
        bool(np.all((reals == 0) | ((reals > 0.01) & (reals < 100))))
        and any(not (r.is_bare or r.is_estimated) and np.min(r.gap()) < -1e-6 * max(1, r.scale()[0]) for r in relations)
        and _examine(statement, case, relations, rng, "").status == "violated"
    )


def _is_undefined_nearby(statement: Statement, case: Case, rng: np.random.Generator) -> bool:
    """A true singularity is left by a small step. A divisor whose ball is too wide is not."""
    try:
        proof.attempt(statement, case.nudged(statement.domain, shaking(rng, 1e-3), off_bounds=True))
    except (Undefined, Rejected, IllFormed) as error:
        return isinstance(error, Undefined)
    return False


def _holds_in_a_batch(statement: Statement, case: Case) -> bool:
    """A batch rounds as plain floats do. If it acquits too, the body treats duck arrays differently."""
    if case.parameters is None:
        return False
    try:
        relations = statement.conclusion(
            replace(case, parameters=Batch(case.parameters[:, None])).plain(statement.domain)
        )
        return all(relation.holds().all() for relation in relations)
    except (Signal, Exception):
        return False


def _rests_on_rounded_constants(statement: Statement, case: Case) -> bool:
    """Floats that a body computes by itself can round to something round, as 1 − 1/19! does to 1.

    That shows as a proof which fails when the floats are rounded another way.
    """
    for mode in directed_modes():
        with rounding(mode):
            try:
                relations = [r for r in statement.conclusion(case.plain(statement.domain)) if not r.is_estimated]
                in_doubt = all(r.holds(floor=0).all() or np.min(r.margins()) > -FLOOR for r in relations)
                if in_doubt and proof.attempt(statement, case).acquits:
                    return True
            except (Exception, Undefined):
                continue
    return False

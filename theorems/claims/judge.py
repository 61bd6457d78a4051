"""The judging of one case. It shares nothing with the search but the claim."""

from dataclasses import replace

import numpy as np

from theorems.arithmetic import IllFormed, Undefined
from theorems.arithmetic.rounding import directed_modes, rounding

from . import measured_noise, measured_rounding, proof
from .cases import Case
from .estimate import ROUGH_DRAWS, Effort
from .measured_rounding import FLOOR
from .relations import Relation
from .ruling import Ruling
from .statement import Rejected, Statement, is_undefined, quietly

FALSE_ALARMS = 1e-9
_DISPUTED = (
    "it plainly fails in floats, but not in exact arithmetic; look for an array of integers that overflows or "
    "truncates, or a computed constant below 1e-9, which a proof cannot tell from zero"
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
        if (ruling := _appeal(statement, case, relations, set(), rng)) is None:
            raise
        return ruling
    if exact.acquits:
        return _appeal(statement, case, relations, exact.proved, rng) or holds
    if exact.too_close and all(r.is_bare or r.is_estimated or r.holds().all() for r in relations):
        return holds
    if (failed := exact.convicts(relations)) is not None:
        return holds if _rests_on_rounded_constants(statement, case) else Ruling("violated", (failed,), "proof")
    ruling = _examine(statement, case, relations, rng, exact.obstacle)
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


def _appeal(
    statement: Statement, case: Case, relations: list[Relation], proved: set[str], rng: np.random.Generator
) -> Ruling | None:
    """Exact arithmetic saw no violation. It has the last word, unless floats show one that is steady."""
    depth = max(
        (-np.min(r.gap()) / max(1, r.scale()[0]) for r in relations if not (r.is_bare or r.is_estimated)), default=0
    )
    if depth <= FLOOR or (ruling := _examine(statement, case, relations, rng, "")).status != "violated":
        return None
    reals = np.abs(case.reals())
    if proof.fails_at_points(statement, case):
        ruling = replace(ruling, reason="enclosures that grow too wide")
    elif depth > 1e-3 and np.all((reals == 0) | ((reals > 0.01) & (reals < 100))):
        ruling = Ruling("unclear", tuple(relations), reason=_DISPUTED)
    else:
        return None
    measured_rounding.require_firm_premises(statement, case, proved, rng)
    return ruling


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

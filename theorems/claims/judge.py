"""The judging of one case. It shares nothing with the search but the claim."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from theorems.arithmetic import Exact, NotHermitian, TooClose, Undefined, Unsupported, rigorously

from . import measured_noise, measured_rounding
from .cases import Case
from .estimate import Effort
from .relations import NotReal, Relation
from .statement import Rejected, Statement, is_undefined, quietly

FALSE_ALARMS = 1e-9
ROUGH_DRAWS = 256


@dataclass(frozen=True)
class Ruling:
    status: Literal["violated", "holds", "outside", "undefined", "unclear"]
    relations: tuple[Relation, ...] = ()
    """In floats. For a violation, the one that fails."""
    evidence: Literal["proof", "numerical", "statistical"] | None = None
    reason: str = ""
    """The premise that failed, or why there is no proof, or why it is unclear."""
    resolution: float | None = None
    """For expectations, the smallest violation that would have been seen."""


def judge(
    statement: Statement, case: Case, rng: np.random.Generator, alpha: float = FALSE_ALARMS, patient: bool = True
) -> Ruling:
    """Rule on a case. A patient judge spends its whole budget on a close call between expectations."""
    with quietly():
        try:
            return _judge(statement, case, Effort(ROUGH_DRAWS, alpha, rng), patient)
        except Rejected as rejection:
            return Ruling("outside", reason=rejection.args[0])
        except Undefined as signal:
            return Ruling("undefined", reason=str(signal))
        except Exception as error:
            if is_undefined(error):
                return Ruling("undefined", reason=str(error))
            raise


def _judge(statement: Statement, case: Case, effort: Effort, patient: bool) -> Ruling:
    values = case.plain(statement.domain)
    for name, premise in statement.premises.items():
        for relation in premise(values):
            met = measured_noise.supports(relation, effort) if relation.is_estimated else relation.holds().all()
            if not met and (relation.is_estimated or not _is_tie_of_given_floats(statement, case, name)):
                raise Rejected(name)
    relations = statement.conclusion.on_floats(values)
    plain = [relation for relation in relations if not relation.is_estimated]
    if not all(np.isfinite(relation.scale()).all() for relation in plain):
        raise Undefined("a side is not finite")

    ruling = Ruling("holds", tuple(relations))
    if not all(relation.holds(floor=0).all() and not _is_slight(relation) for relation in plain):
        ruling = _judge_floats(statement, case, relations, effort.rng)
    if ruling.status != "holds" or len(plain) == len(relations):
        return ruling
    finding = measured_noise.sharpen([r for r in relations if r.is_estimated], effort, patient)
    return Ruling(finding.status, finding.sides, finding.evidence, finding.reason, finding.resolution)


def _is_slight(relation: Relation) -> bool:
    """A strict relation that floats meet so narrowly that it may be an exact tie."""
    return relation.is_strict and bool(np.min(relation.gap()) <= 1e-14 * relation.scale()[0])


def _is_tie_of_given_floats(statement: Statement, case: Case, name: str) -> bool:
    """A caller's floats may miss a premise by more than `holds` allows, where their rounding is amplified."""
    if case.parameters is not None:
        return False
    try:
        with rigorously():
            relations = statement.premises[name](case.exact(statement.domain))
            return all(
                relation.certainly() or (relation.certainly() is None and not relation.is_strict)
                for relation in relations
            )
    except (Exception, Unsupported):
        return False


def _judge_floats(statement: Statement, case: Case, relations: list[Relation], rng: np.random.Generator) -> Ruling:
    holds = Ruling("holds", tuple(relations))
    try:
        with rigorously():
            failing = _prove(statement, case)
        if failing is None:
            return holds
        if len(failing) == len(relations):
            return Ruling("violated", (relations[failing.index(True)],), "proof")
        obstacle = "exact arithmetic takes another branch"
    except TooClose as signal:
        if all(relation.is_bare or relation.holds().all() for relation in relations if not relation.is_estimated):
            return holds
        obstacle = str(signal)
    except Unsupported as signal:
        obstacle = str(signal)
    except (Rejected, NotHermitian, NotReal):
        raise
    except Exception as error:
        if is_undefined(error):
            raise
        obstacle = f"{type(error).__name__}: {error}"  # floats ran, so it is the exact arrays that it dislikes

    finding = measured_rounding.examine(statement, case, relations, rng)
    if finding.violated is not None:
        return Ruling("violated", (finding.violated,), "numerical", obstacle)
    return Ruling("unclear", tuple(relations), reason=finding.doubt) if finding.doubt else holds


def _prove(statement: Statement, case: Case) -> list[bool] | None:
    """Which relations certainly fail, on a case that certainly meets the premises; None if none does."""
    values = case.exact(statement.domain)
    undecided = None
    for name, premise in statement.premises.items():
        for relation in premise(values):
            met = relation.certainly()
            if met is False and relation.symbol != "=":
                raise Rejected(name)
            if not met and case.parameters is not None:
                undecided = name
    relations = statement.conclusion(values)
    failing = [not relation.is_estimated and relation.certainly() is False for relation in relations]
    if not any(failing):
        return None
    if undecided:
        raise Unsupported(f"the premise {undecided!r} holds only up to rounding")
    if not any(_is_exact(relation, values) for relation, fails in zip(relations, failing, strict=True) if fails):
        raise Unsupported("the sides are plain floats")
    return failing


def _is_exact(relation: Relation, values: dict[str, Any]) -> bool:
    if isinstance(relation.left, Exact) or isinstance(relation.right, Exact):
        return True
    sides = () if relation.is_bare else (relation.left, relation.right)
    return bool(values) and all(np.all(side == np.rint(side)) and np.all(np.abs(side) < 2**53) for side in sides)

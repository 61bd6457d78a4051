"""Judging a relation between expectations, on fresh draws at each look."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from theorems.claims import Relation
from theorems.claims.estimate import ROUGH_DRAWS, Effort, Interval
from theorems.domains import Case
from theorems.inputs import Array
from theorems.workers import heartbeat

from . import tolerances
from .disturbance import nudged
from .rounding import directed_modes, rounding
from .ruling import Ruling, Status
from .tolerances import LOOKS, SAFETY
from .trial import Trial


@dataclass(frozen=True)
class Look:
    sides: Relation
    gap: Interval
    excess: Array
    """By how much each entry fails."""
    error: Array
    """How much of that may be error."""


def _look(relation: Relation, effort: Effort) -> Look:
    entries = max(np.prod(relation.left.shape), np.prod(relation.right.shape))
    sides, gap = relation.measured(replace(effort, alpha=effort.alpha / entries))
    excess = np.abs(gap.value) if relation.symbol == "=" else -gap.value
    error, scale = gap.error * (1 if gap.statistical else tolerances.QUADRATURE_SAFETY), sides.scale()[0]
    if np.any(error):
        return Look(sides, gap, excess, error + tolerances.INNER_ERROR * max(scale, tolerances.LEAST_MEAN))
    return Look(sides, gap, excess, error + tolerances.ROOM * max(scale, 1))  # a finite sum has only its rounding


def judge(trial: Trial, relations: list[Relation]) -> Ruling:
    """Look harder while a violation is in doubt. An overlap that remains is a tie."""
    alpha, patient = trial.care.alpha / (len(LOOKS) * len(relations)), trial.care.patient
    seen, resolution = [], 0.0
    for index, relation in enumerate(relations):
        spent = -1
        for draws in LOOKS if patient else LOOKS[:-1]:
            look = _look(relation, Effort(draws, alpha, trial.rng))
            if not np.all(np.isfinite(look.excess)):
                return Ruling(Status.UNDEFINED, (look.sides,), reason="an expectation is not finite")
            if np.any(look.excess > look.error) and _outlasts_rounding(trial, index, look, draws):
                evidence = "statistical" if look.gap.statistical else "numerical"
                return Ruling(Status.FAILS, (look.sides,), evidence, look.gap.method)  # type: ignore[arg-type]
            if _is_settled(look, draws, patient) or look.gap.draws <= spent:
                break
            spent = look.gap.draws
        seen.append(look.sides)
        resolution = max(resolution, float(np.max(look.error)))
    return Ruling(Status.HOLDS, tuple(seen), resolution=resolution)


def _is_settled(look: Look, draws: int, patient: bool) -> bool:
    """Whether it holds beyond its error; or, without patience, shows too little of a violation for another look."""
    if patient or (not look.gap.statistical and draws < LOOKS[2]):  # quadrature's first looks are coarse
        share = -1.0
    else:
        share = tolerances.PROMISING_SHARE if look.gap.statistical else tolerances.PROMISING_QUADRATURE
    return not np.any(look.gap.error) or bool(np.all(look.excess < share * look.error))


def supports(premise: Relation, trial: Trial) -> bool:
    """Whether a premise about expectations holds beyond doubt; for an equation, within error."""
    look = _look(premise, Effort(LOOKS[3], trial.care.alpha, trial.rng))
    return bool(np.all(look.excess <= (look.error if premise.symbol == "=" else -look.error)))


def _outlasts_rounding(trial: Trial, index: int, look: Look, draws: int) -> bool:
    """Whether an entry that fails beyond its error bar is more than rounding, which no error bar holds."""
    room = look.excess - look.error
    base, directed, moved = _disturbed(trial, index, ROUGH_DRAWS)
    if np.any(room > SAFETY * np.max(np.abs([*directed, *moved] - base), axis=0, initial=0)):
        return True
    # A disturbance can also rotate the draws, which the error bar covers, or flip a tie: then it must still fail.
    base, directed, moved = _disturbed(trial, index, draws)
    persists = np.all(np.sign(look.gap.value) * np.array([base, *directed, *moved]) > look.error / 2, axis=0)
    beyond_error = np.max(np.abs([base, *moved] - base), axis=0) - 2 * look.error
    return bool(np.any(persists & (room > SAFETY * beyond_error)))


def _disturbed(trial: Trial, index: int, draws: int) -> tuple[Array, list[Array], list[Array]]:
    """A relation's gaps on one set of draws: as they are, with rounding directed, and on nudged cases."""
    domain, case = trial.statement.domain, trial.case

    def gaps(case: Case) -> Array:
        heartbeat()
        relations = [r for r in trial.statement.conclusion(case.plain(domain)) if r.is_estimated]
        return np.asarray(relations[index].measured(Effort(draws, 0.5, np.random.default_rng(0)))[1].value)

    def disturbed(case: Case, mode: int) -> list[Array]:
        """Nothing if a nudged value is refused, and NaN if a solve fails."""
        try:
            with rounding(mode):
                return [gaps(case).reshape(base.shape)]
        except np.linalg.LinAlgError:
            return [np.full(base.shape, np.nan)]
        except Exception:
            return []

    base, moved = gaps(case), []
    if case.given_floats() or np.size(case.parameters if case.parameters is not None else []):
        for step in np.geomspace(tolerances.INPUT.usual, tolerances.WORST_NUDGE, tolerances.DISTURBED_RUNS):
            moved += disturbed(case.nudged(domain, partial(nudged, step=step, phase=trial.rng.random())), 0)
    return base, [gap for mode in directed_modes() for gap in disturbed(case, mode)], moved

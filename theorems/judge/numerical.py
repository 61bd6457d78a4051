"""Judging a violation that rests on floats whose arithmetic we did not see."""

from dataclasses import replace
from functools import partial

import numpy as np

from theorems.arithmetic import OutOfTime, Source
from theorems.arithmetic.signals import Signal
from theorems.claims import Relation
from theorems.claims.statement import is_undefined
from theorems.inputs import Array

from .disturbance import Disturbance, Level, SingularityWatch, accuracy_of
from .readings import WHOLE_BODY, Reading, Relations, Truth
from .rounding import directed_modes
from .ruling import Ruling, Status
from .tolerances import DISTURBED_RUNS, FAR, NEGLIGIBLE, OURS, SAFETY, SLIGHT
from .trial import Trial

_WORDS = {
    "call": "as computed by {}",
    "unread": "as computed by {}, whose source cannot be read",
    "constant": "with {} as computed outside the body",
    "input": "with {} as given",
}


def rests_on(reading: Reading) -> str:
    sources = [source for source in reading.sources if source.kind != "input"]
    sources = [*sources, *(Source(name, "constant") for name in reading.ledger.recomputed)] or reading.sources
    kinds = dict.fromkeys(source.kind for source in sources)
    names = {kind: ", ".join(source.name for source in sources if source.kind == kind) for kind in kinds}
    return "; ".join(_WORDS[kind].format(names[kind]) for kind in kinds)


def clear(trial: Trial, reading: Reading) -> Ruling:
    """The reading holds. A strict relation must do so by more than the error of what it rests on."""
    is_strict = _each_entry(reading, "is_strict")
    if reading.has_unseen_floats and is_strict.any():
        has_room = is_strict & ~_is_within_absolute_tolerance(trial, reading, is_strict)
        has_room = steady_entries(trial, trial.statement.conclusion, reading, has_room, Level.USUAL)[0]
        if (is_strict & ~has_room & _is_slight(reading)).any():
            return _possible_tie(trial, reading)
    return Ruling(Status.HOLDS, tuple(reading.relations))


def _possible_tie(trial: Trial, reading: Reading) -> Ruling:
    reason = f"it is strict, and a tie cannot be excluded ({rests_on(reading)})"
    return Ruling(Status.UNKNOWN, tuple(reading.relations), reason=reason, is_suspect=trial.is_ordinary)


def judge(trial: Trial, reading: Reading) -> Ruling:
    """The reading fails. Is that more than the error of what it rests on?"""
    condition, relations, basis = trial.statement.conclusion, tuple(reading.relations), rests_on(reading)
    unknown = partial(Ruling, Status.UNKNOWN, relations)
    failing, is_strict = reading.truths == Truth.FAILS, _each_entry(reading, "is_strict")
    depths = np.abs(reading.gaps)

    suspect = failing & ((depths > 0) | is_strict) & ~_is_within_absolute_tolerance(trial, reading, failing)
    steady, changes = steady_entries(trial, condition, reading, suspect, Level.USUAL)
    if not steady.any():
        if (failing & is_strict & _is_slight(reading)).any():
            return _possible_tie(trial, reading)
        if _is_slight(reading)[failing].all():
            return Ruling(Status.HOLDS, relations, allowed=trial.statement.accuracy or 0)
        return unknown(reason=f"rounding moves it by as much as it fails ({basis}); is the formula ill-conditioned?")

    # A truth value or a count has no margin, so it is only as sure as the comparisons behind it.
    is_unseen = WHOLE_BODY in reading.sources
    is_stepwise = ((changes == 0) | is_unseen) & (depths == np.rint(depths))
    if (is_unseen or _had_a_close_call(trial, reading)) and not (steady & ~is_stepwise).any():
        reason = f"it compares rounded numbers ({basis}); return eq(a, b) or le(a, b), not a truth value or a count"
        return unknown(reason=reason, is_suspect=is_unseen and trial.is_ordinary)
    accuracies = [accuracy_of(source, trial.statement.accuracy) for source in reading.sources]
    if trial.extremity > min(accuracy.reach for accuracy in accuracies):
        return unknown(reason=f"it fails only at an extreme scale, where a solver is not to be believed ({basis})")

    if reading.has_unseen_floats:
        steady = steady_entries(trial, condition, reading, steady, Level.WORST)[0]
    if steady.any() and _hands_over_a_singular_matrix(trial, reading):
        reason = f"it fails {basis} on a singular matrix; if the formula has no value there, exclude it by a premise"
        return unknown(reason=reason, is_suspect=trial.is_ordinary)
    if steady.any():
        return Ruling(Status.FAILS, (reading.relation_of(steady),), "numerical", basis)
    remedy = "compute it in the body, or " * all(source.kind == "constant" for source in reading.sources)
    reason = f"it fails {basis}, but an error there could explain it; {remedy}vouch for its accuracy with accuracy="
    return unknown(reason=reason, is_suspect=trial.is_ordinary)


def steady_entries(
    trial: Trial, condition: Relations, base: Reading, among: Array, level: Level
) -> tuple[Array, Array]:
    """The entries whose gaps are well beyond what any disturbance changes them by, and the largest changes."""
    steady, changes, modes = among.copy(), np.zeros(len(among)), directed_modes() or (0,)
    depths = np.abs(base.gaps)
    for run in range(DISTURBED_RUNS):
        is_beyond_question = run >= len(modes) and np.all((changes > 0) & (depths > FAR * changes), where=steady)
        if not steady.any() or is_beyond_question:
            break
        mode = modes[run % len(modes)]
        disturbance = Disturbance(trial.rng, mode, level, trial.statement.accuracy, trial.declared_accuracy)
        changes = np.maximum(changes, np.abs(_disturbed_gaps(trial, condition, base, disturbance) - base.gaps))
        steady &= depths >= SAFETY * changes
    return steady, changes


def is_steady(trial: Trial, condition: Relations, reading: Reading, level: Level) -> bool:
    every = np.ones(len(reading.gaps), bool)
    return bool(steady_entries(trial, condition, reading, every, level)[0].all())


def _disturbed_gaps(trial: Trial, condition: Relations, base: Reading, disturbance: Disturbance) -> Array:
    """Infinite if the disturbance upsets the run. Code that refuses a nudged argument gets it as it was."""
    upset = np.full(len(base.gaps), np.inf)
    try:
        gaps = trial.again(condition, base, disturbance).gaps
    except OutOfTime:
        raise
    except (Signal, Exception) as error:
        refusal = error.__cause__ or error
        if disturbance.nudges and isinstance(refusal, ValueError) and not is_undefined(refusal):
            return _disturbed_gaps(trial, condition, base, replace(disturbance, nudges=False))
        return upset
    return gaps if gaps.shape == base.gaps.shape else upset


def _each_entry(reading: Reading, quality: str) -> Array:
    return np.array([getattr(relation, quality) for relation in reading.relations])[reading.owners]


def _is_slight(reading: Reading) -> Array:
    scales = np.array([relation.scale()[0] for relation in reading.relations])[reading.owners]
    return np.abs(reading.gaps) <= np.maximum(SLIGHT * scales, NEGLIGIBLE)


def _is_within_absolute_tolerance(trial: Trial, reading: Reading, among: Array) -> Array:
    """Against zero no relative error explains anything, and a solver stops at an absolute one."""
    if not any(accuracy_of(source, None).is_solver for source in reading.sources):
        return np.zeros(len(reading.gaps), bool)
    is_against_zero = np.array(list(map(_is_against_zero, reading.relations)))[reading.owners]
    small = among & is_against_zero & (reading.gaps != 0) & _is_slight(reading)
    return small & ~steady_entries(trial, trial.statement.conclusion, reading, small, Level.ABSOLUTE)[0]


def _is_against_zero(relation: Relation) -> bool:
    return not relation.is_bare and not (relation.left.any() and relation.right.any())


def _hands_over_a_singular_matrix(trial: Trial, reading: Reading) -> bool:
    """Our own sets and fits are made for them."""
    if all(source.kind != "call" or source.name.startswith(OURS) for source in reading.sources):
        return False
    trial.again(trial.statement.conclusion, reading, watch := SingularityWatch())
    return watch.has_seen_one


def _had_a_close_call(trial: Trial, reading: Reading) -> bool:
    errors = [SAFETY * accuracy_of(source, trial.statement.accuracy).worst for source in reading.sources]
    return reading.ledger.closest_call < max(errors)

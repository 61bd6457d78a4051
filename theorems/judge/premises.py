"""A counterexample must meet its premises, and floats meet them too easily."""

from dataclasses import replace

import numpy as np

from theorems.arithmetic import OverBudget, TooClose, Unsupported
from theorems.claims.statement import Condition, Rejected
from theorems.domains.sampling import generic

from .disturbance import Level
from .numerical import is_steady, rests_on
from .readings import Reading, Truth
from .tolerances import PRECISIONS
from .trial import Trial

_RANDOM_CASES = 12  # that must all meet a premise, for it to count as built into the spaces


def confirm(trial: Trial) -> str:
    """Raises `Rejected` unless each is met. Says what keeps that from being proved, or nothing if it is."""
    caveats = []
    for name, premise in trial.statement.premises.items():
        try:
            reading = trial.exactly(premise, patient=True)
        except (Unsupported, OverBudget, TooClose):
            reading = trial.in_floats(premise)
        if caveat := _caveat(trial, name, premise, reading):
            caveats.append(caveat)
    return "; ".join(caveats)


def _caveat(trial: Trial, name: str, premise: Condition, reading: Reading) -> str:
    is_exact = not reading.has_unseen_floats
    if is_exact and reading.truth is Truth.HOLDS and not reading.ledger.presumed:
        return rests_on(reading) if reading.ledger.recomputed else ""
    is_tie = is_exact and reading.truth <= Truth.TIE
    if is_tie and ((trial.is_ordinary and reading.ledger.bits == PRECISIONS[-1]) or _is_built_in(trial, premise)):
        return f"with the premise {name!r} holding to every digit tried"
    if reading.sources and (
        trial.case.is_callers or _has_room(trial, premise, reading) or _is_built_in(trial, premise)
    ):
        return f"with the premise {name!r} holding {rests_on(reading)}"
    raise Rejected(name)


def _has_room(trial: Trial, premise: Condition, reading: Reading) -> bool:
    return reading.truth is Truth.HOLDS and is_steady(trial, premise, reading, Level.WORST)


def _is_built_in(trial: Trial, premise: Condition) -> bool:
    """Whether cases drawn at random meet it too."""
    domain = trial.statement.domain
    layout = domain.layout(trial.case.sizes)
    others = generic(layout, np.random.default_rng(0), _RANDOM_CASES).T if layout.size else []
    try:
        relations = [r for other in others for r in premise(replace(trial.case, parameters=other).plain(domain))]
    except Exception:
        return False
    return bool(relations) and all(relation.is_estimated or relation.holds().all() for relation in relations)

"""Judging a relation between expectations, on fresh draws at each look."""

from dataclasses import replace

import numpy as np

from theorems.inputs import Array

from .cases import Case
from .estimate import ROUGH_DRAWS, Effort, Interval
from .measured_rounding import FLOOR, SAFETY
from .probe import Probe
from .relations import Relation
from .ruling import Ruling
from .statement import Statement

LOOKS = (2**10, 2**12, 2**14, 2**16, 2**18, 2**20)
"""The number of draws at each look. Together the looks spend the false-alarm rate they are given."""
_FLOOR = 1e-7  # relative: below this lie the thresholds and solver tolerances inside what is averaged
_PROMISING = 0.15  # of the half-width, so about one standard error


def _look(relation: Relation, effort: Effort) -> tuple[Relation, Interval, Array, Array]:
    """The sides, the interval, by how much the relation fails, and how much of that may be error."""
    entries = max(np.prod(relation.left.shape), np.prod(relation.right.shape))
    sides, gap = relation.measured(replace(effort, alpha=effort.alpha / entries))
    excess = np.abs(gap.value) if relation.symbol == "=" else -gap.value
    # Quadrature's error is an estimate and not a bound, so a violation must be well beyond it.
    error, scale = gap.error * (1 if gap.statistical else 2), sides.scale()[0]
    # An exact sum has no error bar to cover its rounding, so it gets the floor of any other float.
    return sides, gap, excess, error + (_FLOOR * max(scale, 1e-6) if np.any(error) else FLOOR * max(scale, 1))


def _outlasts_rounding(statement: Statement, case: Case, first: int, gap: Array, room: Array, draws: int) -> bool:
    """Whether an entry that fails by `room` beyond its error bar is not rounding, which no error bar holds.

    `first` is the place of this relation's entries among those of all that are estimated.
    """
    entries, sign, room = slice(first, first + gap.size), np.sign(gap.ravel()), room.ravel()
    error = np.abs(gap.ravel()) - room

    def disturb(draws: int) -> tuple[Array, Array, Array]:
        """On one set of draws: the gaps, the same with rounding directed, and their noise under nudges."""

        def read(relation: Relation) -> Array:
            return relation.measured(Effort(draws, 0.5, np.random.default_rng(0)))[1].value

        probe = Probe(statement, statement.conclusion, case, read, estimated=True)
        noise = probe.noise(np.random.default_rng(0)) if len(case.reals()) else 0 * probe.base
        return probe.base[entries], np.array([probe.base, *probe.directed()])[:, entries], noise[entries]

    base, directed, noise = disturb(ROUGH_DRAWS)
    if np.any(room > SAFETY * np.fmax(noise, np.fmax.reduce(np.abs(directed - base)))):
        return True
    # A disturbance can also rotate the draws, which the error bar covers, or flip a tie: then it must still fail.
    _, directed, noise = disturb(draws)
    persists = ~np.any(sign * directed <= error / 2, axis=0)
    return bool(np.any(persists & (room > SAFETY * np.maximum(noise - 10 * error, 0))))


def sharpen(statement: Statement, case: Case, relations: list[Relation], effort: Effort, patient: bool) -> Ruling:
    """Look harder while a violation is in doubt. An overlap that remains is a tie."""
    alpha = effort.alpha / (len(LOOKS) * len(relations))
    seen, resolution, entries = [], 0.0, 0
    for relation in relations:
        spent = -1
        for draws in LOOKS if patient else LOOKS[:-1]:
            sides, gap, excess, error = _look(relation, Effort(draws, alpha, effort.rng))
            if not np.all(np.isfinite(excess)):
                return Ruling("undefined", (sides,), reason="an expectation is not finite")
            if np.any(excess > error) and _outlasts_rounding(
                statement, case, entries, gap.value, excess - error, draws
            ):
                return Ruling("violated", (sides,), "statistical" if gap.statistical else "numerical", gap.method)
            # Quadrature is far better than its error estimate says, once it has a fair number of points.
            promising = _PROMISING if gap.statistical else 0.002 if draws >= LOOKS[2] else -1
            settled = np.all(excess < (-1 if patient else promising) * error)
            if settled or gap.draws <= spent or not np.any(gap.error):
                break
            spent = gap.draws
        seen.append(sides)
        entries += excess.size
        resolution = max(resolution, float(np.max(error)))
    return Ruling("holds", tuple(seen), resolution=resolution)


def supports(premise: Relation, effort: Effort) -> bool:
    """Whether a premise about expectations holds beyond doubt; for an equation, within error."""
    _, _, excess, error = _look(premise, replace(effort, draws=LOOKS[3]))
    return bool(np.all(excess <= (error if premise.symbol == "=" else -error)))

"""Scoring many cases of one size: in a batch if the body allows it, and in a loop if not."""

import math
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from theorems.arithmetic import Batch, Diverged, IllFormed, Undefined, Unsupported, unswallowed
from theorems.claims import Claim, Relation
from theorems.claims.cases import Case
from theorems.claims.estimate import ROUGH_DRAWS, Effort, Interval
from theorems.claims.judge import is_truly_ill_formed
from theorems.claims.relations import TIE, columns, show
from theorems.claims.ruling import Ruling
from theorems.claims.sampling import KINDS, sample
from theorems.claims.space import Sizes
from theorems.claims.statement import ASSUME, NONEMPTY, Rejected, is_undefined
from theorems.inputs import Array
from theorems.shards import heartbeat

VALID, UNDEFINED, SKIPPED = -1, -2, -3  # any other status is the index of the premise that failed
_PENALTY = 10
_SMALLEST_BATCH = 4
_WORKING_FLOATS = 2**18


@dataclass
class Scores:
    status: Array
    margin: Array
    """The least relative gap, where the case is valid."""
    objective: Array
    """What a climb minimises: the least gap that is not a tie, plus a penalty for broken premises."""

    @classmethod
    def blank(cls, count: int, status: int) -> "Scores":
        return cls(np.full(count, status), np.full(count, np.nan), np.full(count, np.inf))

    def __setitem__(self, where: Any, part: "Scores") -> None:
        self.status[where], self.margin[where], self.objective[where] = part.status, part.margin, part.objective


def premise_names(claim: Claim) -> list[str]:
    return [*claim.premises, ASSUME, NONEMPTY]


class Evaluator:
    def __init__(
        self,
        claim: Claim,
        sizes: Sizes,
        given: Mapping[str, Any] | None = None,
        obstacle: str = "",
        margins: Callable[[Relation], Array] = Relation.margins,
    ) -> None:
        """`obstacle` is a reason, already known, why the body cannot be batched."""
        self.claim, self.sizes, self.given, self.margins = claim, sizes, given or {}, margins
        self.layout = claim.domain.layout(sizes)
        self.deadline, self.draws_seed = math.inf, 0
        self.estimated = self.straight = False
        self._splits, self._strict = 0, False
        self.obstacle = obstacle or ("" if self.layout.size else "there is no space to sample")
        if not self.obstacle:
            self.obstacle = self._calibrate()

    def case(self, parameters: Array) -> Case:
        return Case(self.sizes, parameters.copy(), self.given)

    def __call__(self, parameters: Array, soft: bool = False) -> Scores:
        """With `soft`, cases that break a premise get an objective too, if the body is safe to run on them."""
        count = parameters.shape[1]
        if self.obstacle:
            return self._loop(parameters, soft)
        step = max(16, _WORKING_FLOATS // self.layout.size)
        if count <= step:
            return self._batch(parameters, soft)
        scores = Scores.blank(count, SKIPPED)
        for start in range(0, count, step):
            scores[start : start + step] = self._batch(parameters[:, start : start + step], soft)
            if time.monotonic() > self.deadline:
                break
        return scores

    def scores_of(self, ruling: Ruling) -> Scores:
        """Of a case that went straight to the judge."""
        if ruling.status in ("outside", "undefined"):
            return Scores.blank(
                1, UNDEFINED if ruling.status == "undefined" else premise_names(self.claim).index(ruling.reason)
            )
        margin = np.array([min(self._margins(relation)[0].min() for relation in ruling.relations)])
        return Scores(np.array([VALID]), margin, margin)

    def _calibrate(self) -> str:
        """Duck arrays can lie, so a batch is trusted only if it agrees with plain evaluation on tame cases."""
        count = int(np.clip(_WORKING_FLOATS // 16 // self.layout.size, _SMALLEST_BATCH, 64))
        parameters = sample(self.layout, np.random.default_rng(0), [count] + [0] * (len(KINDS) - 1))
        self._strict = True
        try:
            first = self._loop(parameters[:, :1], False)
            try:
                batched = self._batch(parameters, False)
            except Unsupported as signal:
                return str(signal)
            chosen = np.argsort(batched.status != VALID, kind="stable")[[0, 1, -1]]
            plain = Scores.blank(4, SKIPPED)
            plain[:1], plain[1:] = first, self._loop(parameters[:, chosen], False)
        finally:
            self._strict = False
        chosen = np.append(0, chosen)
        same = np.isclose(batched.margin[chosen], plain.margin, rtol=1e-5, atol=1e-7, equal_nan=True)
        differing = chosen[~same | (batched.status[chosen] != plain.status)]
        if len(differing) and self._is_reproducible(parameters[:, differing]):
            return "a batch gave other results than plain evaluation"
        self.straight = not self._splits
        return "the body branches too many ways" if self._splits > count / 3 else ""

    def _is_reproducible(self, parameters: Array) -> bool:
        """Whether plain evaluation of any of these cases is more than rounding noise."""
        runs = [self._loop(self.layout.confine(parameters * (1 + nudge)), False) for nudge in (0, 1e-13, -2e-13, 3e-13)]
        same = [np.isclose(run.margin, runs[0].margin, rtol=1e-6, atol=1e-8, equal_nan=True) for run in runs]
        return bool(np.all(same, axis=0).any())

    def _batch(self, parameters: Array, soft: bool) -> Scores:
        count = parameters.shape[1]
        heartbeat()
        if count < _SMALLEST_BATCH:
            return self._loop(parameters, soft)
        try:
            with unswallowed():
                return self._score(Batch(np.ascontiguousarray(parameters)), count, soft and self.straight)
        except Diverged as signal:
            labels = signal.labels
            self._splits += not isinstance(signal, _PremiseSplit)
        except Undefined:
            return Scores.blank(count, UNDEFINED)
        except (Unsupported, Exception) as error:  # the loop will raise it again if it is the user's
            if self._strict:
                raise Unsupported(
                    str(error) if isinstance(error, Unsupported) else f"{type(error).__name__}: {error}"
                ) from None
            return self._loop(parameters, soft)
        scores = Scores.blank(count, SKIPPED)
        for label in np.unique(labels):
            scores[labels == label] = self._batch(parameters[:, labels == label], soft)
        return scores

    def _loop(self, parameters: Array, soft: bool) -> Scores:
        scores = Scores.blank(parameters.shape[1], SKIPPED)
        for i, column in enumerate(parameters.T):
            heartbeat()
            try:
                scores[i : i + 1] = self._score(column, 1, False, barrier=soft)
            except Exception as error:
                if isinstance(error, IllFormed):  # rounding alone can cost a matrix its symmetry
                    fatal = self._strict and is_truly_ill_formed(self.claim, self.case(column)) is not False
                else:
                    fatal = not is_undefined(error)
                if fatal:
                    error.add_note(describe(self.claim, self.case(column)))
                    raise
                scores.status[i] = UNDEFINED
            if time.monotonic() > self.deadline:
                break
        return scores

    def _score(self, parameters: Any, count: int, soft: bool, barrier: bool = False) -> Scores:
        """`soft` runs the body outside the premises; `barrier` only measures how far outside a case is."""
        claim, scores, shortfall = self.claim, Scores.blank(count, VALID), np.zeros(count)
        values = Case(self.sizes, parameters, self.given).plain(claim.domain)
        try:
            for index, premise in enumerate(claim.premises.values()):
                for relation in premise(values):
                    relation = self._screen(relation)[0] if relation.is_estimated else relation
                    if (met := relation.holds()).all():
                        continue
                    scores.status[(scores.status == VALID) & ~met] = index
                    if soft or barrier:
                        shortfall += np.where(met, 0, np.maximum(-relation.margins().min(axis=0), 0) + 1e-5)
                valid = scores.status == VALID
                if not soft and not valid.any():
                    scores.objective[:] = np.nan_to_num(1e3 + shortfall, nan=np.inf) if barrier else np.inf
                    return scores
                if not soft and not valid.all() and (not self.straight or valid.mean() < 0.25):
                    raise _PremiseSplit(valid)
            conclude = claim.conclusion if count > 1 else claim.conclusion.on_floats
            parts = [self._margins(relation) for relation in conclude(values)]
        except Rejected as rejection:
            scores.status[scores.status == VALID] = premise_names(claim).index(rejection.args[0])
            return scores

        margins, slopes = (
            parts[0]
            if len(parts) == 1
            else (np.vstack([np.broadcast_to(p, (len(p), count)) for p in side]) for side in zip(*parts, strict=True))
        )
        margin, objective = np.broadcast_to(margins.min(axis=0), count), slopes[0]
        if len(slopes) > 1:  # an entry that is always a tie must not hide the slope of the others
            objective = np.where(np.abs(slopes) <= TIE, np.inf, slopes).min(axis=0)
            objective = np.where(objective == np.inf, margin, objective)
        scores.status[(scores.status == VALID) & np.isnan(margin)] = UNDEFINED
        valid = scores.status == VALID
        objective = objective + _PENALTY * shortfall
        scores.margin, scores.objective = (
            np.where(valid, margin, np.nan),
            np.where((valid | soft) & (objective == objective), objective, np.inf),
        )
        return scores

    def _screen(self, relation: Relation) -> tuple[Relation, Interval]:
        """Expectations are screened on the same few draws for every case, so that a climb sees no noise."""
        self.estimated = True
        return relation.measured(Effort(ROUGH_DRAWS, 0.5, np.random.default_rng(self.draws_seed)))

    def _margins(self, relation: Relation) -> tuple[Array, Array]:
        """A relation's margins, and what to climb on in their place."""
        if not relation.is_estimated:
            return (margins := self.margins(relation)), margins
        sides, gap = self._screen(relation)
        margins = self.margins(sides)
        if self.margins is not Relation.margins or not np.any(gap.error):
            return margins, margins
        # The share of the differences between draws that does not cancel. Unlike the margin it is 1 where the
        # sides agree on every draw, so it leads away from ties, and towards what the judge can confirm.
        signed = -np.abs(gap.value) if relation.symbol == "=" else gap.value
        clarity = columns((signed + gap.error) / (np.maximum(gap.spread, np.abs(signed)) + gap.error + 1e-300))
        return np.where(clarity < 0, margins, np.maximum(margins, 0)), clarity


class _PremiseSplit(Diverged):
    """The body must not see the cases that break a premise."""


def describe(claim: Claim, case: Case) -> str:
    try:
        values = case.plain(claim.domain)
    except Exception:
        return f"while building a case of {claim.title}"
    return f"on the case {claim.title}({', '.join(f'{name}={show(values[name])}' for name in claim.domain.variables)})"

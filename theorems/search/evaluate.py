"""Scoring many cases of one size: in a batch if the body allows it, and in a loop if not."""

import math
import time
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from theorems.arithmetic import Batch, Diverged, IllFormed, Undefined, Unsupported, unswallowed
from theorems.claims import Claim, Relation
from theorems.claims.cases import Case
from theorems.claims.judge import is_truly_ill_formed
from theorems.claims.relations import show
from theorems.claims.sampling import generic
from theorems.claims.space import Sizes
from theorems.claims.statement import is_undefined
from theorems.inputs import Array
from theorems.shards import heartbeat

from .scoring import SKIPPED, UNDEFINED, VALID, PremiseSplit, Scorer, Scores

_SMALLEST_BATCH = 4
_WORKING_FLOATS = 2**17


class Evaluator(Scorer):
    def __init__(
        self,
        claim: Claim,
        sizes: Sizes,
        given: Mapping[str, Any] | None = None,
        obstacle: str = "",
        margins: Callable[[Relation], Array] = Relation.margins,
    ) -> None:
        """`obstacle` is a reason, already known, why the body cannot be batched."""
        super().__init__(claim, sizes, given or {}, margins)
        self.layout = claim.domain.layout(sizes)
        self.deadline, self._splits, self._strict = math.inf, 0, False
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

    def _calibrate(self) -> str:
        """Duck arrays can lie, so a batch is trusted only if it agrees with plain evaluation on tame cases."""
        count = int(np.clip(_WORKING_FLOATS // 8 // self.layout.size, _SMALLEST_BATCH, 64))
        parameters = generic(self.layout, np.random.default_rng(0), count)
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
                return self.score(Batch(np.ascontiguousarray(parameters)), count, soft and self.straight)
        except Diverged as signal:
            labels = signal.labels
            self._splits += not isinstance(signal, PremiseSplit)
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
                scores[i : i + 1] = self.score(column, 1, False, barrier=soft)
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


def describe(claim: Claim, case: Case) -> str:
    try:
        values = case.plain(claim.domain)
    except Exception:
        return f"while building a case of {claim.title}"
    return f"on the case {claim.title}({', '.join(f'{name}={show(values[name])}' for name in claim.domain.variables)})"

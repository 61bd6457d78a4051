"""What a search has seen, in constant memory."""

import hashlib
import math
from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from theorems.claims.cases import Case
from theorems.claims.relations import TIE
from theorems.claims.ruling import Ruling
from theorems.claims.sizes import public
from theorems.inputs import Array

from .evaluate import Evaluator
from .scoring import SKIPPED, UNDEFINED, VALID, Scores, premise_names

FLOOR = 30
"""So many distinct cases must meet the premises, or a tenth of the distinct cases tried if that is fewer."""
DECADES = 13
"""Margins are counted as ties, then by decade from 1e-12 to 1."""


@dataclass(frozen=True)
class Finding:
    case: Case
    ruling: Ruling

    @property
    def is_proved(self) -> bool:
        return self.ruling.evidence == "proof"


@dataclass
class Tally:
    tried: int = 0
    undefined: int = 0
    rejected: Counter[str] = field(default_factory=Counter)
    sizes: Counter[tuple[tuple[str, int], ...]] = field(default_factory=Counter)
    margins: Array = field(default_factory=lambda: np.zeros(DECADES, int))
    margin: float = math.inf
    closest: Case | None = None
    generic: Counter[int] = field(default_factory=Counter)
    """The statuses of cases with no special structure: the rest are often singular on purpose."""
    distinct_tried: set[bytes] = field(default_factory=set)
    distinct_valid: set[bytes] = field(default_factory=set)
    typical: list[Case] = field(default_factory=list)
    """For expectations, a few cases on which to measure the resolution."""
    resolution: float = 0.0
    obstacle: str = ""
    doubt: Finding | None = None
    found: Finding | None = None

    @property
    def valid(self) -> int:
        return int(self.margins.sum())

    @property
    def enough(self) -> bool:
        return len(self.distinct_valid) >= max(1, min(FLOOR, len(self.distinct_tried) // 10))

    @property
    def mostly_undefined(self) -> bool:
        undefined, valid = self.generic[UNDEFINED], self.generic[VALID]
        if undefined + valid < 10:
            undefined, valid = self.undefined, self.valid
        return undefined > 1.5 * valid

    def record(self, evaluator: Evaluator, parameters: Array, scores: Scores) -> None:
        valid = scores.status == VALID
        self.obstacle = self.obstacle or evaluator.obstacle
        if valid.all():
            margins = scores.margin
            self.tried += len(margins)
        else:
            margins, counts = scores.margin[valid], np.bincount(scores.status - SKIPPED, minlength=-SKIPPED)
            self.tried += int(counts[1:].sum())
            self.undefined += int(counts[UNDEFINED - SKIPPED])
            self.rejected.update(
                {name: int(n) for name, n in zip(premise_names(evaluator.claim), counts[-SKIPPED:], strict=False) if n}
            )
        if len(self.distinct_valid) < FLOOR:
            _remember(self.distinct_valid, FLOOR, evaluator, parameters[:, valid])
            if len(self.distinct_valid) < FLOOR:
                _remember(self.distinct_tried, 10 * FLOOR, evaluator, parameters[:, scores.status != SKIPPED])
        if not len(margins):
            return
        self.sizes[tuple(public(evaluator.sizes).items())] += len(margins)
        margins = np.maximum(margins, 0)  # the judge has the last word on what is negative
        decades = np.ceil(np.log10(np.clip(margins, TIE, 1) / TIE) - 1e-9).astype(int)
        self.margins += np.bincount(decades, minlength=DECADES)
        if evaluator.estimated and not self.typical:
            self.typical.append(
                evaluator.case(parameters[:, np.flatnonzero(valid)[np.argsort(margins)[len(margins) * 3 // 4]]])
            )
        if margins.min() < self.margin:
            self.margin = float(margins.min())
            self.closest = evaluator.case(parameters[:, np.flatnonzero(valid)[margins.argmin()]])

    def absorb(self, other: "Tally") -> None:
        for name in ("tried", "undefined", "rejected", "sizes", "margins", "generic"):
            setattr(self, name, getattr(self, name) + getattr(other, name))
        for name in ("obstacle", "doubt", "found"):
            setattr(self, name, getattr(self, name) or getattr(other, name))
        for name in ("distinct_tried", "distinct_valid"):
            if len(getattr(self, name)) < 10 * FLOOR:
                getattr(self, name).update(getattr(other, name))
        self.typical = [*self.typical, *other.typical][-5:]
        self.resolution = max(self.resolution, other.resolution)
        if other.margin < self.margin:
            self.margin, self.closest = other.margin, other.closest


def _remember(seen: set[bytes], most: int, evaluator: Evaluator, parameters: Array) -> None:
    """Cases are distinct if they differ in the second decimal, as the probes of a climb do not."""
    if len(seen) < most:
        context = repr((evaluator.sizes, evaluator.given)).encode()
        for column in (parameters[:, :: 1 + parameters.shape[1] // (2 * most)].round(2) + 0.0).T:
            seen.add(hashlib.blake2b(context + column.tobytes(), digest_size=8).digest())

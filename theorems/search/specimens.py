"""A few of the cases that floats have scored, kept at random for the audit."""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import Enum, auto

import numpy as np

from theorems.domains import Case
from theorems.inputs import Array

_KEPT = 48  # of each sort
_FROM_A_SAMPLE = 8


class Sort(Enum):
    GENERIC = auto()
    """With no special structure, whatever floats made of it."""
    TIE = auto()
    UNTOLD = auto()
    """Floats show a violation, and the judge has not seen it."""


@dataclass(frozen=True)
class Specimen:
    sort: Sort
    case: Case
    margin: float
    priority: float


@dataclass
class Specimens:
    _kept: list[Specimen] = field(default_factory=list)

    def __bool__(self) -> bool:
        return bool(self._kept)

    def of(self, sort: Sort) -> list[Specimen]:
        return sorted((each for each in self._kept if each.sort is sort), key=lambda each: each.priority)[:_KEPT]

    def collect(
        self, sort: Sort, among: Array, margins: Array, case: Callable[[int], Case], rng: np.random.Generator
    ) -> None:
        """Keep some of the cases that `among` marks. Each sample's first comes before any other's second."""
        if among.any():
            chosen = rng.permutation(np.flatnonzero(among))[:_FROM_A_SAMPLE]
            priorities = np.arange(len(chosen)) + rng.random()
            self._kept += [Specimen(sort, case(i), margins[i], p) for i, p in zip(chosen, priorities, strict=True)]

    def absorb(self, other: "Specimens") -> None:
        self._kept += other._kept
        if len(self._kept) > 2 * len(Sort) * _KEPT:
            self._kept = [specimen for sort in Sort for specimen in self.of(sort)]

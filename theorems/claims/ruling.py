"""What the judge says of one case."""

from dataclasses import dataclass
from typing import Literal

from .relations import Relation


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

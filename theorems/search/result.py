"""What a check found."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import Any

from theorems.arithmetic import Exact, rigorously
from theorems.claims import Claim, Relation
from theorems.claims.cases import Case
from theorems.claims.predicate import unreadable_sizes
from theorems.claims.statement import quietly
from theorems.claims.values import each_leaf

from .tally import FLOOR, Finding, Tally


class Verdict(StrEnum):
    SURVIVED = "survived"
    REFUTED = "refuted"
    UNDECIDED = "undecided"
    VACUOUS = "vacuous"

    def __repr__(self) -> str:
        return repr(self.value)


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    claim: Claim
    verdict: Verdict
    seed: int
    cases: int = 0
    """How many met every premise and had a value."""
    reason: str = ""
    """Why it is undecided or vacuous, or why a refutation is not a proof."""

    evidence: str | None = None
    witness: dict[str, Any] | None = None
    exact_witness: dict[str, Any] | None = None
    """For a proof: the same values as `Fraction`s, of which `witness` is the rounding."""
    witness_sizes: Mapping[str, int] = field(default_factory=dict)
    violation: Relation | None = None
    """The relation that fails, with its `.left` and `.right`."""

    margin: float | None = None
    """The smallest relative gap seen."""
    closest: dict[str, Any] | None = None
    ties: float = 0.0
    """The share of cases whose sides were equal up to rounding."""
    resolution: float | None = None
    """For expectations, the smallest violation that would have been seen on a typical case."""

    tried: int = 0
    undefined: int = 0
    rejected: Mapping[str, int] = field(default_factory=dict)
    """How many cases each premise turned away."""
    sizes: Mapping[str, tuple[int, int]] = field(default_factory=dict)
    """The least and greatest of each size among the cases."""
    margin_counts: tuple[int, ...] = ()
    """Ties, then margins by decade from 1e-12 to 1."""
    fallback: str = ""
    """What forced the loop."""
    budget: Mapping[str, float] = field(default_factory=dict)
    """The `cases` and `seconds` that the caller asked for."""
    seconds: float = 0.0
    search_seconds: float = 0.0
    """Up to the first confirmed counterexample, before it was simplified."""
    saved: Path | None = None
    replayed: bool = False
    """Whether a saved witness refuted it, with no search."""
    note: str = ""

    @property
    def name(self) -> str:
        return self.claim.title

    @property
    def expected(self) -> str:
        return self.claim.expect

    @property
    def as_expected(self) -> bool:
        return self.verdict == self.expected

    @property
    def path(self) -> str:
        """Either "batched" or "loop"."""
        return "loop" if self.fallback else "batched"

    def __bool__(self) -> bool:
        """So that `assert check(claim)` fails unless the verdict is the expected one."""
        return self.as_expected

    def __repr__(self) -> str:
        from theorems.report.text import result_text

        return result_text(self)

    def _repr_html_(self) -> str:
        from theorems.report.html import result_fragment

        return result_fragment(self)


def values_of(claim: Claim, case: Case) -> dict[str, Any]:
    """What the claim has to be called with."""
    with quietly():
        values = case.plain(claim.domain)
    return {name: each_leaf(values[name], _tidy) for name in (*claim.domain.variables, *unreadable_sizes(claim))}


def _tidy(value: Any) -> Any:
    return value.item() if getattr(value, "shape", None) == () and hasattr(value, "item") else value


def refutation(claim: Claim, finding: Finding) -> dict[str, Any]:
    """The fields of a result that a counterexample fills."""
    exact = None
    if finding.ruling.evidence == "proof":
        with quietly(), rigorously():
            values = finding.case.exact(claim.domain)
            exact = {name: each_leaf(values[name], _fractions) for name in claim.domain.variables}
        exact |= {name: value for name, value in finding.case.given.items() if name in exact}
    return {
        "verdict": Verdict.REFUTED,
        "evidence": finding.ruling.evidence,
        "reason": finding.ruling.reason,
        "witness": values_of(claim, finding.case),
        "exact_witness": exact,
        "witness_sizes": finding.case.sizes,
        "violation": finding.ruling.relations[0],
    }


def _fractions(value: Any) -> Any:
    return value.fractions() if isinstance(value, Exact) else value


def summary(claim: Claim, tally: Tally) -> dict[str, Any]:
    """The fields of a result that the search fills."""
    sizes: dict[str, list[int]] = {}
    for name, size in (pair for frame in tally.sizes for pair in frame):
        sizes.setdefault(name, []).append(size)
    fields: dict[str, Any] = {
        "cases": tally.valid,
        "tried": tally.tried,
        "undefined": tally.undefined,
        "rejected": dict(tally.rejected),
        "sizes": {name: (min(values), max(values)) for name, values in sizes.items()},
        "margin_counts": tuple(tally.margins.tolist()),
        "ties": float(tally.margins[0] / max(tally.valid, 1)),
        "fallback": tally.obstacle,
    }
    if tally.found is not None:
        return fields | refutation(claim, tally.found)
    verdict, reason = _without_counterexample(tally)
    closest = tally.doubt.case if tally.doubt else tally.closest
    if closest is not None:
        fields |= {"margin": tally.margin, "closest": values_of(claim, closest), "resolution": tally.resolution or None}
    return fields | {"verdict": verdict, "reason": reason}


def _without_counterexample(tally: Tally) -> tuple[Verdict, str]:
    if tally.doubt is not None:
        return (
            Verdict.UNDECIDED,
            f"a violation could be neither confirmed nor put down to rounding: {tally.doubt.ruling.reason}",
        )
    if not tally.enough and tally.rejected.total() > tally.undefined:
        premise, count = tally.rejected.most_common(1)[0]
        return Verdict.VACUOUS, (
            f"only {len(tally.distinct_valid)} distinct cases met the premises, where up to {FLOOR} are needed; "
            f"the premise {premise!r} turned away {count:,} of {max(count, tally.tried):,}"
        )
    if tally.undefined and (tally.mostly_undefined or not tally.enough):
        return (
            Verdict.UNDECIDED,
            f"the body was undefined on most cases: {tally.undefined:,} in all, of {tally.tried:,} tried",
        )
    if not tally.valid:
        return Verdict.VACUOUS, "no case was tried"
    return Verdict.SURVIVED, ""

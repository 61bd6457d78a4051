"""Judging a case in exact and ball arithmetic."""

from dataclasses import dataclass, field

import numpy as np

from theorems.arithmetic import Exact, IllFormed, TooClose, Undefined, Unsupported, rigorously
from theorems.arithmetic.rebinding import with_helpers
from theorems.arithmetic.signals import UnknownRank

from . import bytecode
from .cases import Case
from .relations import TIE, Relation
from .statement import Rejected, Statement, is_undefined


@dataclass
class Attempt:
    """What exact arithmetic made of a case."""

    failing: list[bool] = field(default_factory=list)
    """For each relation of the conclusion, whether it certainly fails. Empty if it could not be run."""
    depths: list[float] = field(default_factory=list)
    """By how much each may fail, at most."""
    symbols: list[str] = field(default_factory=list)
    proved: set[str] = field(default_factory=set)
    """The premises that certainly hold."""
    obstacle: str = ""
    too_close: bool = False
    """The body branched on a tie."""
    unknown_rank: bool = False

    @property
    def acquits(self) -> bool:
        return bool(self.failing) and not any(self.failing)

    def convicts(self, in_floats: list[Relation]) -> Relation | None:
        """The relation that is proved to fail, if floats show at least half of its violation.

        Where they do not, exact arrays may have computed something else than NumPy does.
        """
        if self.obstacle or self.symbols != [relation.symbol for relation in in_floats]:
            return None
        for relation, fails, depth in zip(in_floats, self.failing, self.depths, strict=True):
            if fails and -np.min(relation.gap()) >= depth / 2 - TIE * relation.scale()[0]:
                return relation
        return None


def attempt(statement: Statement, case: Case) -> Attempt:
    """Raises `Rejected` if a premise certainly fails, and `Undefined` if the body has no value."""
    found = Attempt()
    try:
        with rigorously():
            _run(statement, case, found)
    except Unsupported as signal:
        found.failing, found.obstacle, found.too_close = [], str(signal), isinstance(signal, TooClose)
        found.unknown_rank = isinstance(signal, UnknownRank)
    except (Rejected, IllFormed):
        raise
    except Exception as error:
        if is_undefined(error):
            raise Undefined(str(error)) from None
        found.failing = []
        found.obstacle = f"{type(error).__name__}: {error}"  # floats ran, so it is the exact arrays that it dislikes
    return found


def _run(statement: Statement, case: Case, found: Attempt) -> None:
    if any(bytecode.tests_types(part.function) for part in (statement.conclusion, *statement.premises.values())):
        raise Unsupported("a test of a value's type")
    values = case.exact(statement.domain)
    for name, premise in statement.premises.items():
        answers = [None if relation.is_estimated else relation.exactly()[0] for relation in premise(values)]
        if False in answers:
            raise Rejected(name)
        if all(answers):
            found.proved.add(name)
        else:
            found.obstacle = f"the premise {name!r} holds only up to rounding"
    relations = statement.conclusion(values)
    helpers = with_helpers(statement.conclusion.function)
    if any(relation.is_bare for relation in relations) and any(map(bytecode.tests_types, helpers)):
        raise Unsupported("a test of a value's type")  # a truth value has no depth that would give it away
    found.symbols = [relation.symbol for relation in relations]
    for relation in relations:
        holds, depth = (None, 0.0) if relation.is_estimated else relation.exactly()
        found.failing.append(holds is False)
        found.depths.append(depth)
    if not any(
        fails and _is_exact(relation, bool(values)) for relation, fails in zip(relations, found.failing, strict=True)
    ):
        found.obstacle = "the sides are plain floats"


def _is_exact(relation: Relation, has_inputs: bool) -> bool:
    """Truth values and whole numbers count too, as Python's own are exact."""
    if isinstance(relation.left, Exact) or isinstance(relation.right, Exact):
        return True
    sides = () if relation.is_bare else (relation.left, relation.right)
    return has_inputs and all(np.all(side == np.rint(side)) and np.all(np.abs(side) < 2**53) for side in sides)

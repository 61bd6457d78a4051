"""Judging a case in exact and ball arithmetic."""

from dataclasses import dataclass, field

import numpy as np

from theorems.arithmetic import Exact, IllFormed, TooClose, Undefined, Unsupported, rigorously

from .cases import Case
from .relations import Relation
from .statement import Rejected, Statement, is_undefined


@dataclass
class Attempt:
    """It is a proof of a violation if something is `failing` and there is no `obstacle`."""

    failing: list[bool] = field(default_factory=list)
    """For each relation of the conclusion, whether it certainly fails. Empty if it could not be run."""
    symbols: list[str] = field(default_factory=list)
    """Of those relations. If floats give others, the two runs did not state the same thing."""
    proved: set[str] = field(default_factory=set)
    """The premises that certainly hold."""
    obstacle: str = ""
    too_close: bool = False
    """The body branched on a tie."""

    @property
    def acquits(self) -> bool:
        return bool(self.failing) and not any(self.failing)


def attempt(statement: Statement, case: Case) -> Attempt:
    """Raises `Rejected` if a premise certainly fails, and `Undefined` if the body has no value."""
    found = Attempt()
    try:
        with rigorously():
            _run(statement, case, found)
    except Unsupported as signal:
        found.failing, found.obstacle, found.too_close = [], str(signal), isinstance(signal, TooClose)
    except (Rejected, IllFormed):
        raise
    except Exception as error:
        if is_undefined(error):
            raise Undefined(str(error)) from None
        found.obstacle = f"{type(error).__name__}: {error}"  # floats ran, so it is the exact arrays that it dislikes
    return found


def _run(statement: Statement, case: Case, found: Attempt) -> None:
    if any(part.tests_types for part in (statement.conclusion, *statement.premises.values())):
        raise Unsupported("a test of a value's type")
    values = case.exact(statement.domain)
    for name, premise in statement.premises.items():
        answers = [None if relation.is_estimated else relation.certainly() for relation in premise(values)]
        if False in answers:
            raise Rejected(name)
        if all(answers):
            found.proved.add(name)
        else:
            found.obstacle = f"the premise {name!r} holds only up to rounding"
    relations = statement.conclusion(values)
    found.symbols = [relation.symbol for relation in relations]
    found.failing = [not relation.is_estimated and relation.certainly() is False for relation in relations]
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

"""Telling apart the claims that share a name: those from one factory or loop, and lambdas."""

import ast
import hashlib
import inspect
from fractions import Fraction
from functools import partial
from types import FunctionType
from typing import Any

import numpy as np

from theorems.arithmetic.reading import source
from theorems.arithmetic.values import each_leaf
from theorems.claims.statement import Condition
from theorems.declaration import Claim
from theorems.domains.driving import described
from theorems.portable import long_integers

_DEPTH = 2  # of functions and objects within one another


@long_integers()
def variant_of(claim: Claim) -> str:
    """A digest that is the same in every run. Empty for a function that its file and name alone identify."""
    body = claim.conclusion
    is_plain = getattr(body.function, "__qualname__", "").isidentifier() and not _captured(body.function)
    if (is_plain and not body.bound) or claim.module.startswith("theorems.catalog"):
        return ""
    spaces = {str(name): described(each) for name, each in claim.domain.sources.items()}
    sizes = {name: _told(values, 0) for name, values in claim.domain.given_sizes.items()}
    told = (_of(body), spaces if not claim.dropped else None, sizes)
    return hashlib.sha256(repr(told).encode(errors="replace")).hexdigest()[:8]


def _of(condition: Condition) -> Any:
    return _told(condition.function, _DEPTH), _told(dict(condition.bound), 1)


def _captured(function: Any) -> list[Any]:
    if not isinstance(function, FunctionType):
        return []
    closed = inspect.getclosurevars(function).nonlocals.values() if function.__closure__ else ()
    return [*closed, *(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values()]


def _told(value: Any, depth: int) -> Any:
    return each_leaf(value, partial(_leaf, depth=depth))


def _leaf(value: Any, depth: int) -> Any:
    """What stays the same from run to run, as an address or a temporary path would not."""
    if isinstance(value, int | float | complex | str | Fraction | range | np.generic | None):
        return repr(value)
    if isinstance(value, np.ndarray) and value.dtype != object:
        return value.shape, hashlib.sha256(value.tobytes()).hexdigest()
    if isinstance(value, FunctionType):
        found = source.find(value.__code__) if value.__name__ == "<lambda>" else None
        name = ast.unparse(found[1]) if found else value.__qualname__
        return name, _told(_captured(value), depth - 1) if depth else None
    if isinstance(value, partial):
        return _told([value.func, value.args, value.keywords], depth)
    return getattr(value, "__name__", type(value).__name__)

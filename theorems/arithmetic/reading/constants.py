"""A constant that the top of a file computes, worked out again exactly, so that its rounding needs no allowance."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from theorems.arithmetic.ledger import Ledger, ledger, rigorously
from theorems.arithmetic.readers import Reader
from theorems.arithmetic.signals import Signal
from theorems.arithmetic.values import each_leaf, own_copy
from theorems.inputs import Array

from . import source, syntax

_MOST_WORK = 1_000_000
Fingerprint = list[tuple[str, bytes]]


@dataclass(frozen=True)
class _Constant:
    exact: Any
    fingerprint: Fingerprint
    """Of what the same recipe gives in floats."""
    wraps: bool


def recomputed(value: Any, name: str, text: str, make_reader: Callable[[], Reader]) -> Any:
    """None unless the file with this text gives the name this very value, by code that can all be read exactly."""
    account = ledger()
    constant = _from_recipe(text, name, make_reader, account.bits, account.like_floats)
    if constant is None or constant.fingerprint != _fingerprint(value):
        return None
    if any(kind in "fc" for kind, _ in constant.fingerprint):
        account.recomputed[name] = None
    account.wraps |= constant.wraps
    return own_copy(constant.exact)


@lru_cache(64)
def _from_recipe(
    text: str, name: str, make_reader: Callable[[], Reader], bits: int, like_floats: bool
) -> _Constant | None:
    try:
        recipe = syntax.recipe(source.file_of(text), name)
        with rigorously(Ledger(bits, most_work=_MOST_WORK, like_floats=like_floats)) as account:
            with make_reader().reading():
                exact = recipe()
            if account.sources or account.presumed:
                return None
            with Reader().reading():
                return _Constant(exact, _fingerprint(recipe()), account.wraps)
    except (Signal, Exception):
        return None


def _fingerprint(value: Any) -> Fingerprint:
    """Equal for values that are the same to the bit."""
    leaves: list[Array] = []
    each_leaf(value, lambda leaf: leaves.append(np.asarray(leaf)))
    return [(leaf.dtype.kind, repr(leaf).encode() if leaf.dtype == object else leaf.tobytes()) for leaf in leaves]

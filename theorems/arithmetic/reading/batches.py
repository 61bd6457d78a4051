"""The reader for a batch of cases. What does not depend on the case is left to NumPy."""

from collections.abc import Iterator, Mapping, ValuesView
from types import FunctionType
from typing import Any

import numpy as np

from theorems.arithmetic.duck import Duck
from theorems.arithmetic.layout import gather, holds_duck
from theorems.arithmetic.library import StandInObject
from theorems.arithmetic.signals import Escaped, Unsupported
from theorems.arithmetic.values import each_leaf

from . import syntax
from .callees import name_of
from .calls import CallReader


class BatchReader(CallReader):
    rewriter = syntax.Calls

    def __init__(self, batch: Duck, writes: bool = False) -> None:
        super().__init__()
        self.batch, self.writes = batch, writes

    def needs_stand_in(self, args: tuple[Any, ...], kwargs: Mapping[str, Any]) -> bool:
        values = (*args, *kwargs.values())
        return holds_duck(values) or any(map(_may_yield_ducks, values))

    def array(self, value: Any) -> Any:
        return gather(value) if holds_duck(value) and not isinstance(value, Duck) else self.batch.like(value)

    def inside(self, value: Any) -> Any:
        """A new array of floats may be written into, and so must hold every case."""
        is_double = type(value) is np.ndarray and value.dtype in (float, complex)
        return self.batch.like(value) if self.writes and is_double else value

    def foreign(self, function: Any, /, *args: Any, **kwargs: Any) -> Any:
        args, kwargs = each_leaf((args, kwargs), _shared_by_all_cases)
        if any(isinstance(value, FunctionType) for value in (*args, *kwargs.values())):
            raise _foreign_call(function)  # compiled code that calls back may print a signal, or lose it
        try:
            return self.inside(function(*args, **kwargs))
        except Unsupported:
            raise _foreign_call(function) from None
        except Exception:
            if holds_duck((*args, *kwargs.values())):
                raise _foreign_call(function) from None
            raise

    def instead(self, function: Any, args: tuple[Any, ...], kwargs: Mapping[str, Any], refusal: Unsupported) -> Any:
        if isinstance(refusal, Escaped):
            raise refusal
        args, kwargs = each_leaf((args, dict(kwargs)), _shared_by_all_cases)
        if holds_duck((*args, *kwargs.values())):
            raise refusal
        refusal.dismiss()
        return self.inside(function(*args, **kwargs))


def _may_yield_ducks(value: Any) -> bool:
    return isinstance(value, Iterator | FunctionType | ValuesView | StandInObject)


def _foreign_call(function: Any) -> Unsupported:
    """It takes the place of any signal that the call has raised."""
    return Unsupported(name_of(function)).superseding()


def _shared_by_all_cases(value: Any) -> Any:
    """Whole numbers split the batch until they are the same throughout. Reals may be so by being constants."""
    if not isinstance(value, Duck) or (value.dtype.kind in "fc" and (value.data != value.data[..., :1]).any()):
        return value
    if not value.ndim:
        return value.concrete().item()
    shared = value.concrete().copy()
    shared.flags.writeable = False  # a write to this copy would be lost
    return shared

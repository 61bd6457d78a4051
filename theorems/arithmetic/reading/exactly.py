"""The reader for an exact run. No float gets into the body but as an exact number, and the ledger names its source."""

import math
import operator
from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import lru_cache, partial
from numbers import Rational
from types import FunctionType
from typing import Any

import numpy as np
from flint import arb

from theorems.arithmetic import numbers
from theorems.arithmetic.exact import Exact
from theorems.arithmetic.ledger import Source, ledger
from theorems.arithmetic.signals import Unsupported
from theorems.arithmetic.values import each_leaf, is_container
from theorems.inputs import Array

from . import syntax
from .boundary import Boundary
from .callees import Origin, name_of, origin
from .calls import CallReader
from .foreign import ForeignCall

_NAMED_CONSTANTS: dict[float, Callable[[], Any]] = {
    math.pi: arb.pi,
    math.tau: lambda: 2 * arb.pi(),
    math.e: arb.const_e,
    np.euler_gamma: arb.const_euler,
}
_DIVISIONS, _POWERS = (operator.truediv, operator.itruediv), (operator.pow, operator.ipow)
_UNNAMED = Source("a float", "constant")


class ExactReader(CallReader):
    """To be used within `rigorously`."""

    rewriter = syntax.Numbers
    is_exact = True

    def __init__(self, boundary: Boundary | None = None) -> None:
        super().__init__()
        self.boundary = boundary or Boundary()
        self.latest_call: Source | None = None
        """A float that turns up later, as `result.x` does, is put down to this."""
        self._adopted: dict[int, tuple[Any, Any]] = {}

    def needs_stand_in(self, args: tuple[Any, ...], kwargs: Mapping[str, Any]) -> bool:
        return True

    def literal(self, value: float | complex, text: str) -> Exact:
        number = numbers.scalar(_decimal(text.rstrip("jJ")))
        return Exact.of(numbers.Complex(numbers.ZERO, number) if isinstance(value, complex) else number)

    def inside(self, value: Any) -> Any:
        if not _is_plain_number(value):
            return value
        return self._adopt(value, self.latest_call or _UNNAMED, may_be_typed=self.latest_call is None)

    def outside(self, value: Any, name: str, is_computed: bool) -> Any:
        if not (_is_plain_number(value) or is_container(value)):
            return value
        return self._adopt(value, Source(name, "constant"), may_be_typed=not is_computed)

    def _adopt(self, value: Any, source: Source, may_be_typed: bool) -> Any:
        """Once in a run, so that an array stays one array. The original gets no write."""
        if id(value) not in self._adopted:
            self._adopted[id(value)] = value, self.exact(value, source, may_be_typed)
        return self._adopted[id(value)][1]

    def exact(self, value: Any, source: Source, may_be_typed: bool = False) -> Any:
        """A plain value with its numbers made exact. Floats go on the ledger, unless they were typed."""

        def leaf(value: Any) -> Any:
            if not _is_plain_number(value):
                return value
            array = np.asarray(value)
            if array.dtype.kind not in "fc":
                return Exact(Exact.lift(array))
            if may_be_typed and isinstance(value, float) and value in _NAMED_CONSTANTS:
                return Exact.of(_NAMED_CONSTANTS[value]())
            return Exact.of(array if may_be_typed and _is_typed(array) else self._on_record(array, source))

        return each_leaf(value, leaf)

    def _on_record(self, floats: Array, source: Source) -> Array:
        ledger().sources[source] = None
        return self.boundary.incoming(floats, source)

    def stray(self, floats: Array) -> Array:
        return floats if _is_typed(floats) else self._on_record(floats, self.latest_call or _UNNAMED)

    def array(self, value: Any) -> Exact:
        return value if isinstance(value, Exact) else Exact(Exact.lift(self.inside(value)))

    def operate(self, operation: Callable[[Any, Any], Any], left: Any, right: Any) -> Any:
        ledger().charge(1)
        if isinstance(left, int | Fraction) and isinstance(right, int | Fraction):
            stays_rational = isinstance(left, Fraction) and (operation in _DIVISIONS or right.denominator == 1)
            return operation(left, right if stays_rational else self.operand(operation, right))
        if isinstance(left, Exact) != isinstance(right, Exact):
            other = right if isinstance(left, Exact) else left
            if isinstance(other, Rational):
                return operation(self.array(left), self.array(right))
            if origin(type(other)) is Origin.FOREIGN:
                return self.cross(operation, name_of(type(other)), (left, right), {})
        return operation(left, right)

    def operand(self, operation: Callable[[Any, Any], Any], right: Any) -> Any:
        """Python would make a float of a quotient of whole numbers, and of a negative or fractional power."""
        is_quotient = operation in _DIVISIONS and isinstance(right, int)
        is_root = operation in _POWERS and isinstance(right, int | Fraction) and (right < 0 or right.denominator != 1)
        return Exact.of(numbers.scalar(right)) if is_quotient or is_root else right

    def unread(self, function: FunctionType) -> None:
        self.latest_call = Source(function.__name__, "unread")
        ledger().sources[self.latest_call] = None

    def foreign(self, function: Any, /, *args: Any, **kwargs: Any) -> Any:
        return self.cross(function, name_of(function), args, kwargs)

    def instead(self, function: Any, args: tuple[Any, ...], kwargs: Mapping[str, Any], refusal: Unsupported) -> Any:
        refusal.dismiss()
        return self.foreign(function, *args, **kwargs)

    def cross(self, function: Any, name: str, args: tuple[Any, ...], kwargs: Mapping[str, Any]) -> Any:
        """Call foreign code, which goes on the ledger under this name if it takes floats or gives them."""
        source = Source(name, "call")
        call = ForeignCall(self.boundary, partial(self.exact, source=source))
        result = call.make(function, args, kwargs)
        if call.took_floats or source.is_random:
            ledger().sources[source] = None
        if not (isinstance(result, int | Exact) or is_container(result)) or call.took_floats:
            self.latest_call = source
        return result


def _is_plain_number(value: Any) -> bool:
    """Python's integers and fractions are exact as they are."""
    if type(value) is np.ndarray:
        return value.dtype.kind in "biufc"
    return isinstance(value, float | complex | np.number)


def _is_typed(floats: Array) -> bool:
    values = (
        np.unique(np.concatenate([floats.real.ravel(), floats.imag.ravel()]))
        if floats.ndim
        else [floats.real, floats.imag]
    )
    return all(numbers.is_typed(float(value)) for value in values)


@lru_cache(1024)
def _decimal(text: str) -> Fraction:
    return Fraction(text.replace("_", ""))

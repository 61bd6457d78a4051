"""An array of rationals and balls, on which a body's result is a proof."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from functools import cmp_to_key, partial
from typing import Any, ClassVar, Self

import numpy as np
from flint import arb, ctx, fmpq

from theorems.inputs import Array

from . import exact_linalg, factorisations, numbers, spectra
from .duck import Duck, duck_among
from .numbers import Complex
from .signals import Unsupported, unswallowed

PRECISION = 192  # bits
_precision_lock = threading.RLock()  # FLINT's precision is shared by all threads
_RING = {np.add, np.subtract, np.multiply, np.negative}
_LOGICAL = {
    *(np.logical_and, np.logical_or, np.logical_not, np.logical_xor),
    *(np.bitwise_and, np.bitwise_or, np.bitwise_xor, np.invert),
}
_constants = np.frompyfunc(numbers.constant, 2, 1)
_complexes = np.frompyfunc(lambda x: Complex(x, numbers.ZERO) if isinstance(x, fmpq | arb) else x, 1, 1)


@contextmanager
def rigorously() -> Iterator[None]:
    """The setting for any computation on `Exact` arrays."""
    with _precision_lock, ctx.workprec(PRECISION), np.errstate(all="ignore"), unswallowed():
        yield


class Exact(Duck):
    """One case. The data are exact scalars, or NumPy's own for truth values and indices."""

    __slots__ = ()
    primitives: ClassVar[dict[Any, Callable[..., Any]]] = {}

    def __init__(self, data: Array) -> None:
        """As in NumPy, one complex entry makes all of them complex."""
        kinds = set(map(type, data.flat)) if data.dtype == object else set()
        super().__init__(_complexes(data) if Complex in kinds and not kinds.isdisjoint((fmpq, arb)) else data)

    @classmethod
    def of(cls, entries: Any) -> Self:
        """Wrap exact scalars, or constants."""
        return cls(_constants(np.asarray(entries, dtype=object)[..., None], 1.0))

    @classmethod
    def around(cls, values: Any) -> Self:
        """Enclose floats that may have been rounded, relative to the largest of them."""
        array = np.asarray(values)
        return cls(
            np.frompyfunc(numbers.datum, 2, 1)(array.astype(object)[..., None], float(np.abs(array).max(initial=0)))
        )

    @property
    def entries(self) -> Array:
        return self.lift(self)[..., 0]

    def floats(self) -> Array:
        return spectra.floats(self.entries)[()]

    def fractions(self) -> Any:
        """Plain Python values: a `Fraction`, a pair of them if complex, or an irrational's enclosure as text."""

        def plain(x: Any) -> Any:
            if isinstance(x, Complex):
                return plain(x.real), plain(x.imag)
            return numbers.to_fraction(x) if isinstance(x, fmpq) else x.str(30)

        return np.frompyfunc(plain, 1, 1)(self.entries)

    @classmethod
    def lift(cls, value: Any) -> Array:
        if isinstance(value, Exact):
            return value.data if value.data.dtype == object else _constants(value.data, 1.0)
        if isinstance(value, list | tuple) and value:
            return np.stack([cls.lift(item) for item in value])
        if isinstance(value, np.ndarray) and value.size > 64 and value.dtype.kind in "bif":
            distinct, where = np.unique(value, return_inverse=True)  # a large constant has few values, as a rule
            return cls.of(distinct).data[where.reshape(value.shape)]
        return cls.of(value).data

    def like(self, value: Any) -> Self:
        if isinstance(value, np.ndarray) and value.dtype == bool:
            return type(self)(value[..., None])
        return super().like(value)

    @classmethod
    def apply(cls, ufunc: np.ufunc, *operands: Any) -> Array:
        if ufunc in _LOGICAL or (ufunc in _RING and all(map(_is_boolean, operands))):
            if not all(map(_is_boolean, operands)):
                raise Unsupported(f"{ufunc.__name__} of numbers")
            return ufunc(*(x.data if isinstance(x, Exact) else np.asarray(x)[..., None] for x in operands))
        result = _scalar_ufunc(ufunc)(*map(cls.lift, operands))
        return result.astype(bool) if ufunc in numbers.PREDICATES else result

    @classmethod
    def fold(cls, ufunc: np.ufunc, method: str, data: Array, **options: Any) -> Array:
        if ufunc in _LOGICAL:
            return getattr(ufunc, method)(cls(data).truth().data, **options)
        data, function = cls.lift(cls(data)), _scalar_ufunc(ufunc)
        if method == "accumulate":
            return function.accumulate(data, **options)
        for axis in options["axis"]:
            data = function.reduce(data, axis=axis, keepdims=True)
        return _constants(data if options.get("keepdims") else data.squeeze(options["axis"]), 1.0)

    def order(self, name: str, axis: int) -> Array:
        """`sort`, `argsort`, `argmax` or `argmin`."""
        data = self.lift(self)
        if name == "sort" and exact_linalg.is_rational(data):
            return np.sort(data, axis)
        if name == "sort":  # by exchanges, which are sound for balls that overlap
            lanes = np.moveaxis(data, axis, -1).copy()
            for sweep in range(lanes.shape[-1]):
                low, high = lanes[..., sweep % 2 : -1 : 2], lanes[..., sweep % 2 + 1 :: 2]
                low[...], high[...] = _scalar_ufunc(np.minimum)(low, high), _scalar_ufunc(np.maximum)(low, high)
            return np.moveaxis(lanes, -1, axis)
        key = cmp_to_key(lambda a, b: numbers.less(b, a) - numbers.less(a, b))
        keys: Array = np.frompyfunc(key, 1, 1)(data)
        return np.argsort(keys, axis, kind="stable") if name == "argsort" else getattr(np, name)(keys, axis)

    @property
    def is_complex(self) -> bool:
        return exact_linalg.is_complex(self.data)

    @property
    def real(self) -> Self:
        return self._part(numbers.real) if self.is_complex else self

    @property
    def imag(self) -> Self:
        return self._part(numbers.imag)

    def _part(self, take: Callable[[Any], Any]) -> Self:
        data: Array = np.frompyfunc(take, 1, 1)(self.lift(self))
        data.flags.writeable = False  # NumPy's is a view, and a write to this one would be lost
        return type(self)(data)

    def __setitem__(self, index: Any, value: Any) -> None:
        value = self.like(value) if self.data.dtype == object else value
        if self.data.dtype == object and value.is_complex and not self.is_complex:
            raise Unsupported("writing a complex number into a real array")
        super().__setitem__(index, value.astype(complex) if self.is_complex else value)

    def integers(self) -> Array:
        if self.data.dtype != object:
            return self.data
        if not all(isinstance(x, fmpq) and x.q == 1 for x in self.data.flat):
            raise Unsupported("an index that is not a whole number")
        return np.array([int(x.p) for x in self.data.flat]).reshape(self.data.shape)

    def concrete(self) -> Array:
        return self.integers()[..., 0]

    def astype(self, dtype: Any, copy: bool = True) -> Any:
        if np.dtype(dtype).kind == "b":
            return self.truth()
        if np.dtype(dtype) not in (int, float, complex):
            raise Unsupported(f"conversion to {np.dtype(dtype)}")
        if np.dtype(dtype).kind == "c":
            return type(self)(_complexes(self.lift(self)))
        return np.trunc(self.real) if np.dtype(dtype).kind == "i" else np.positive(self.real)

    def __hash__(self) -> int:
        if self.ndim or not isinstance(self.entries[()], fmpq):
            return super().__hash__()
        return hash(Fraction(self.fractions()))


def in_balls(f: Callable[..., Any], *arguments: Any) -> Any:
    """Call a function of python-flint's balls. The result is exact if an argument is, and a float if none is."""
    with _precision_lock, ctx.workprec(PRECISION):
        result = Exact.of(f(*(arb(Exact.lift(x)[0]) for x in arguments)))
    return result if any(isinstance(x, Exact) for x in arguments) else result.floats()


def _is_boolean(value: Any) -> bool:
    return isinstance(value, bool) or getattr(value, "dtype", None) == np.bool_


def _scalar_ufunc(ufunc: np.ufunc) -> Any:
    if ufunc in _RING:
        return ufunc
    function = numbers.UFUNCS.get(ufunc) or numbers.PREDICATES.get(ufunc)
    if function is None:
        raise Unsupported(ufunc.__name__)
    return np.frompyfunc(function, ufunc.nin, 1)


def _on_matrix(function: Callable[..., Any], matrix: Any, *others: Any, **options: Any) -> Any:
    duck = duck_among(matrix, *others)
    if np.ndim(matrix) > 2 and not others:
        parts = [_on_matrix(function, part, **options) for part in matrix]
        is_tuple = isinstance(parts[0], tuple)
        return type(parts[0])(*map(np.stack, zip(*parts, strict=True))) if is_tuple else np.stack(parts)
    if np.ndim(matrix) != 2 or any(np.ndim(other) not in (1, 2) for other in others):
        raise Unsupported(f"this use of {function.__name__}")
    result = function(*(duck.lift(operand)[..., 0] for operand in (matrix, *others)), **options)
    return type(result)(*map(Exact.of, result)) if isinstance(result, tuple) else Exact.of(result)


Exact.primitives.update(
    {
        np.linalg.solve: partial(_on_matrix, exact_linalg.solve),
        np.linalg.det: partial(_on_matrix, exact_linalg.det),
        np.linalg.matrix_rank: partial(_on_matrix, exact_linalg.rank),
        np.linalg.pinv: partial(_on_matrix, exact_linalg.pinv),
        np.linalg.cholesky: partial(_on_matrix, exact_linalg.cholesky),
        np.linalg.eigvalsh: partial(_on_matrix, spectra.eigvalsh),
        np.linalg.eigh: partial(_on_matrix, factorisations.eigh),
        np.linalg.eigvals: partial(_on_matrix, spectra.eigvals),
        np.linalg.svd: partial(_on_matrix, factorisations.svd),
        np.linalg.eig: partial(_on_matrix, factorisations.eig),
        np.linalg.qr: lambda a, mode="reduced": _on_matrix(factorisations.qr, a, mode=mode),
    }
)

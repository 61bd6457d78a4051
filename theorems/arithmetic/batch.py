"""An array that hides a batch of cases, so that a body written for one case runs on thousands."""

from collections.abc import Callable
from fractions import Fraction
from functools import partial
from typing import Any, ClassVar, Self

import numpy as np

from theorems.inputs import Array

from .duck import COMPARISONS, Duck, ducks, in_place_of_view, plain_array
from .readers import reader
from .signals import Diverged, Undefined, Unsupported
from .small_spectra import of_order_three, of_order_two, singular_of_order_two

_SMALL_PRODUCT = 400  # multiplications per case below which einsum beats a BLAS call for each case
_LARGEST_WHOLE = 2.0**62
_PYTHON_NUMBERS = (int, float)
_GROWING = {np.add, np.subtract, np.multiply, np.power, np.square}
_CLOSED_FORMS: dict[tuple[int, ...], Callable[[Array], Array]] = {(2, 2): of_order_two, (3, 3): of_order_three}


class Batch(Duck):
    __slots__ = ()
    primitives: ClassVar[dict[Any, Callable[..., Any]]] = {}

    @classmethod
    def lift(cls, value: Any) -> Array:
        if isinstance(value, Batch):
            return value.data
        if isinstance(value, list | tuple) and any(isinstance(item, Duck | list | tuple) for item in value):
            parts = [cls.lift(item) for item in value]
            if len({part.shape[:-1] for part in parts}) > 1:
                raise Unsupported("a ragged list")
            return np.stack(np.broadcast_arrays(*parts))
        array = plain_array(float(value) if isinstance(value, Fraction) else value)
        if array.dtype.kind not in "biufc":
            raise Unsupported(f"arithmetic with a {type(value).__name__}")
        return array[..., None]

    @classmethod
    def apply(cls, ufunc: np.ufunc, *operands: Any) -> Array:
        data = [x.data if type(x) is cls else x if isinstance(x, _PYTHON_NUMBERS) else cls.lift(x) for x in operands]
        if ufunc in COMPARISONS:
            _stop_at_nan(data)
        elif ufunc is np.power and isinstance(data[1], int) and data[1] == 2 and _dtype(data[0]).kind != "b":
            ufunc, data = np.square, data[:1]
        result = ufunc(*data)
        if result.dtype.kind == "i" and ufunc in _GROWING:
            _stop_at_overflow(ufunc(*(np.asarray(x, float) for x in data)))
        elif ufunc is np.left_shift:
            _stop_at_overflow(data[0] * np.exp2(data[1]))
        return result

    @classmethod
    def fold(cls, ufunc: np.ufunc, method: str, data: Array, **options: Any) -> Array:
        return getattr(ufunc, method)(data, **options)

    def order(self, name: str, axis: int, **options: Any) -> Array:
        return getattr(np, name)(self.data, axis=axis, **options)

    def _as(self, dtype: Any, copy: bool) -> Self:
        if dtype.kind not in "biufc":
            raise Unsupported(f"conversion to {dtype}")
        data = self.data.real if dtype.kind in "iuf" else self.data
        if dtype.kind in "iu" and data.dtype.kind == "f":
            _stop_at_overflow(data)
        return type(self)(data.astype(dtype, copy=copy or self.is_complex != (dtype.kind == "c")))

    @classmethod
    def product(cls, left: Array, right: Array) -> Array:
        if left.shape[-3] * left.shape[-2] * right.shape[-2] <= _SMALL_PRODUCT:
            return np.einsum("...ijz,...jkz->...ikz", left, right)
        left, right = (np.ascontiguousarray(np.moveaxis(side, -1, -3)) for side in (left, right))
        return np.moveaxis(left @ right, -3, -1)

    @classmethod
    def contraction(cls, subscripts: str, *data: Array) -> Array:
        return np.einsum(subscripts, *data)

    def storable(self, value: Any) -> Array:
        data = self.lift(value)
        if data.dtype.kind == "c" and not self.is_complex:
            raise Unsupported("writing a complex number into a real array")
        if data.dtype.kind == "f" and self.dtype.kind in "iu":
            _stop_at_overflow(data)
        return data

    def _at(self, index: tuple[Any, ...]) -> Self:
        varying = [part for part in index if isinstance(part, Duck) and part.dtype != bool]
        is_view = len(index) < self.ndim or any(isinstance(part, slice) for part in index)
        if not varying or (reader().writes and is_view and not any(part.ndim for part in varying)):
            return self._at_plain(index)
        return self._gather(index)

    def _gather(self, index: tuple[Any, ...]) -> Self:
        """Index with integers that differ from case to case."""
        arrays = [i for i, part in enumerate(index) if not isinstance(part, slice)]
        if arrays != list(range(arrays[0], arrays[-1] + 1)) or any(
            index[i] is None or index[i] is Ellipsis or _dtype(index[i]).kind == "b" for i in arrays
        ):
            return self._at_plain(index)
        first, count = arrays[0], len(arrays)
        sliced = self.data[tuple(slice(None) if i in arrays else part for i, part in enumerate(index))]
        front = np.moveaxis(sliced, [*arrays, -1], range(count + 1))
        chosen = [
            index[i].integers() if isinstance(index[i], Duck) else np.asarray(index[i])[..., None] for i in arrays
        ]
        picked = front[(*chosen, np.arange(self.cases))]
        rank = max(part.ndim for part in chosen) - 1
        data = np.moveaxis(picked, range(rank + 1), [*range(first, first + rank), -1])
        return type(self)(in_place_of_view(data, self.data) if data.ndim > 1 and not rank else data)


def _dtype(value: Any) -> Any:
    return value.dtype if isinstance(value, Duck) else np.asarray(value).dtype


def _stop_at_nan(operands: list[Any]) -> None:
    """A comparison would turn NaN into an ordinary False, so such cases are split off as undefined."""
    for data in operands:
        missing = np.isnan(data)
        if missing.any():
            cases = np.atleast_1d(missing).reshape(-1, np.shape(data)[-1] if np.ndim(data) else 1).any(axis=0)
            raise Undefined("a comparison with NaN") if cases.all() else Diverged(cases)


def _stop_at_overflow(values: Array) -> None:
    if not np.abs(values).max(initial=0) <= _LARGEST_WHOLE:
        raise Unsupported("integers beyond 64 bits")


def _stacked(function: Callable[..., Any], matrix: Any, *args: Any, **kwargs: Any) -> Any:
    """Run a LAPACK function on the stack. A case it cannot take gets NaN and spoils no other."""
    stack = np.moveaxis(matrix.data, -1, 0)
    if stack.ndim < 3:
        raise Unsupported(f"{function.__name__} of a vector")
    bad = ~np.isfinite(matrix.data).reshape(-1, matrix.cases).all(axis=0)

    def run() -> Any:
        safe = np.where(bad.reshape(-1, *[1] * matrix.ndim), np.eye(*stack.shape[-2:]), stack) if bad.any() else stack
        return function(safe, *args, **kwargs)

    def unstack(result: Array) -> Any:
        data = np.ascontiguousarray(np.moveaxis(result, 0, -1))
        return type(matrix)(np.where(bad, np.nan, data) if bad.any() else data)

    try:
        result = run()
    except np.linalg.LinAlgError:
        with np.errstate(all="ignore"):
            if function is np.linalg.cholesky:
                bad |= ~is_positive_definite(matrix.data, 1e-15 * np.abs(matrix.data).max(axis=(0, 1)))
            else:
                bad |= (np.linalg.slogdet(stack).sign == 0).reshape(matrix.cases, -1).any(axis=1)
        result = run()
    return type(result)(*map(unstack, result)) if isinstance(result, tuple) else unstack(result)


def _solve(a: Any, b: Any) -> Any:
    a, b = ducks(a, b)
    if b.ndim == 1:
        return _solve(a, b[:, None])[..., 0]
    b = b.reshape((1,) * (a.ndim - b.ndim) + b.shape)
    a = a.reshape((1,) * (b.ndim - a.ndim) + a.shape)
    return _stacked(np.linalg.solve, a, np.moveaxis(b.data, -1, 0))


def _eigvalsh(a: Batch, UPLO: str = "L") -> Any:
    if a.shape in _CLOSED_FORMS and a.dtype == float and UPLO == "L" and a.cases >= 128:
        return type(a)(_CLOSED_FORMS[a.shape](a.data))
    return _stacked(np.linalg.eigvalsh, a, UPLO)


def _svd(a: Batch, full_matrices: bool = True, compute_uv: bool = True, hermitian: bool = False) -> Any:
    if a.shape == (2, 2) and a.dtype == float and not (compute_uv or hermitian):
        return type(a)(singular_of_order_two(a.data))
    return _stacked(np.linalg.svd, a, full_matrices, compute_uv, hermitian)


def _with_tolerance(function: Callable[..., Any], a: Batch, /, *args: Any, **kwargs: Any) -> Any:
    """NumPy takes a tolerance for each matrix of a stack, and so for each case."""

    def stacked(option: Any) -> Any:
        if np.ndim(option) or (isinstance(option, Batch) and a.ndim != 2):
            raise Unsupported("a tolerance for each matrix of a stack")
        return option.data if isinstance(option, Batch) else option

    return _stacked(function, a, *map(stacked, args), **{name: stacked(option) for name, option in kwargs.items()})


def is_positive_definite(data: Array, shift: Array) -> Array:
    """For each case, whether a Hermitian matrix less `shift` times I has a Cholesky factor."""
    rest = data - np.eye(len(data))[..., None] * shift
    definite = np.ones(data.shape[-1], bool)
    while len(rest):
        pivot = rest[0, 0].real
        definite &= pivot > 0
        rest = rest[1:, 1:] - rest[1:, :1] * (rest[:1, 1:] / pivot)
    return definite


Batch.primitives.update({np.linalg.solve: _solve, np.linalg.eigvalsh: _eigvalsh, np.linalg.svd: _svd})
for _runner, _names in (
    (_stacked, ("cholesky", "det", "eig", "eigh", "eigvals", "qr", "slogdet")),
    (_with_tolerance, ("matrix_rank", "pinv")),
):
    Batch.primitives.update({getattr(np.linalg, name): partial(_runner, getattr(np.linalg, name)) for name in _names})

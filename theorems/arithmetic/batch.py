"""An array that hides a batch of cases, so that a body written for one case runs on thousands."""

from collections.abc import Callable
from functools import partial
from typing import Any, ClassVar

import numpy as np

from theorems.inputs import Array

from .duck import COMPARISONS, Duck, duck_among
from .signals import Diverged, Undefined, Unsupported
from .small_spectra import of_order_three, of_order_two, singular_of_order_two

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
            return np.stack(np.broadcast_arrays(*map(cls.lift, value)))
        array = np.asarray(value)
        if array.dtype.kind not in "biufc":
            raise Unsupported(f"arithmetic with a {type(value).__name__}")
        return array[..., None]

    @classmethod
    def apply(cls, ufunc: np.ufunc, *operands: Any) -> Array:
        data = [x if isinstance(x, int | float) else cls.lift(x) for x in operands]
        if ufunc in COMPARISONS:
            _stop_at_nan(data)
        elif ufunc is np.power and isinstance(data[1], int) and data[1] == 2:
            ufunc, data = np.square, data[:1]
        result = ufunc(*data)
        if result.dtype.kind == "i" and ufunc in _GROWING:
            _stop_at_overflow(ufunc(*(np.asarray(x, float) for x in data)))
        return result

    @classmethod
    def fold(cls, ufunc: np.ufunc, method: str, data: Array, **options: Any) -> Array:
        return getattr(ufunc, method)(data, **options)

    def order(self, name: str, axis: int) -> Array:
        """`sort`, `argsort`, `argmax` or `argmin`."""
        return getattr(np, name)(self.data, axis)

    @property
    def is_complex(self) -> bool:
        return bool(self.data.dtype.kind == "c")


def _stop_at_nan(operands: list[Any]) -> None:
    """A comparison would turn NaN into an ordinary False, so such cases are split off as undefined."""
    for data in operands:
        missing = np.isnan(data)
        if missing.any():
            cases = np.atleast_1d(missing).reshape(-1, np.shape(data)[-1] if np.ndim(data) else 1).any(axis=0)
            raise Undefined("a comparison with NaN") if cases.all() else Diverged(cases)


def _stop_at_overflow(values: Array) -> None:
    if np.abs(values).max(initial=0) > 2.0**62:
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

    def unstack(result: Array) -> Batch:
        data = np.ascontiguousarray(np.moveaxis(result, 0, -1))
        return Batch(np.where(bad, np.nan, data) if bad.any() else data)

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
    duck = duck_among(a, b)
    a, b = duck.like(a), duck.like(b)
    if b.ndim == 1:
        return _solve(a, b[:, None])[..., 0]
    b = b.reshape((1,) * (a.ndim - b.ndim) + b.shape)
    a = a.reshape((1,) * (b.ndim - a.ndim) + a.shape)
    return _stacked(np.linalg.solve, a, np.moveaxis(b.data, -1, 0))


def _eigvalsh(a: Batch, UPLO: str = "L") -> Any:
    if a.shape in _CLOSED_FORMS and a.dtype == float and UPLO == "L" and a.cases >= 128:
        return Batch(_CLOSED_FORMS[a.shape](a.data))
    return _stacked(np.linalg.eigvalsh, a, UPLO)


def _svd(a: Batch, full_matrices: bool = True, compute_uv: bool = True, hermitian: bool = False) -> Any:
    if a.shape == (2, 2) and a.dtype == float and not (compute_uv or hermitian):
        return Batch(singular_of_order_two(a.data))
    return _stacked(np.linalg.svd, a, full_matrices, compute_uv, hermitian)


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
for _name in ("cholesky", "det", "eig", "eigh", "eigvals", "matrix_rank", "pinv", "qr", "slogdet"):
    Batch.primitives[getattr(np.linalg, _name)] = partial(_stacked, getattr(np.linalg, _name))

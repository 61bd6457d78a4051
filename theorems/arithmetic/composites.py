"""NumPy's reductions, differences and functions of single entries, written once from the primitives of a duck.

Here and in the other composites, parameters have NumPy's names and order, and any that is left out is refused.
"""

import operator
from functools import partial
from typing import Any

import numpy as np

from .duck import FUNCTIONS, duck_among, ducks, implements
from .signals import Unsupported

_ROUNDING_COPIES = np.round(_wholes := np.arange(1)) is not _wholes  # only in later versions of NumPy


def inexact(a: Any) -> Any:
    """With truth values and whole numbers made real."""
    return a if a.dtype.kind in "fc" else a.astype(float)


def _reduce(ufunc: np.ufunc, a: Any, axis: Any, keepdims: bool, initial: Any = None, where: Any = True) -> Any:
    initial = None if initial is None else a.like(initial).astype(a.dtype)
    if where is not True:
        a = np.where(where, a, a.like(ufunc.identity).astype(a.dtype) if ufunc.identity is not None else initial)
    if initial is not None and not a.size:
        return np.full_like(np.sum(a, axis, keepdims=keepdims), initial, a.dtype)
    result = type(a)(a.fold(ufunc, "reduce", a.data, axis=a.axes(axis), keepdims=bool(keepdims)))
    return result if initial is None else ufunc(result, initial)


def _total(
    ufunc: np.ufunc, a: Any, axis: Any = None, dtype: Any = None, *, keepdims: bool = False, where: Any = True
) -> Any:
    if dtype is None:
        return _reduce(ufunc, a, axis, keepdims, where=where)
    return _reduce(ufunc, a.astype(dtype), axis, keepdims, where=where).astype(dtype)


def _extreme(
    ufunc: np.ufunc, a: Any, axis: Any = None, *, keepdims: bool = False, initial: Any = None, where: Any = True
) -> Any:
    return _reduce(ufunc, a, axis, keepdims, initial, where)


def _truth(ufunc: np.ufunc, a: Any, axis: Any = None, *, keepdims: bool = False, where: Any = True) -> Any:
    return _reduce(ufunc, a, axis, keepdims, where=where)


def _accumulate(ufunc: np.ufunc, a: Any, axis: int | None = None, dtype: Any = None) -> Any:
    if dtype is not None:
        return _accumulate(ufunc, a.astype(dtype), axis).astype(dtype)
    return ufunc.accumulate(a.ravel() if axis is None else a, axis=axis or 0)


def _skipping_nan(ufunc: np.ufunc, a: Any, axis: Any = None, *, keepdims: bool = False) -> Any:
    return _reduce(ufunc, a, axis, keepdims)


FUNCTIONS.update(
    {
        np.sum: partial(_total, np.add),
        np.prod: partial(_total, np.multiply),
        np.max: partial(_extreme, np.maximum),
        np.amax: partial(_extreme, np.maximum),
        np.min: partial(_extreme, np.minimum),
        np.amin: partial(_extreme, np.minimum),
        np.all: partial(_truth, np.logical_and),
        np.any: partial(_truth, np.logical_or),
        np.cumsum: partial(_accumulate, np.add),
        np.cumprod: partial(_accumulate, np.multiply),
        np.nanmax: partial(_skipping_nan, np.fmax),
        np.nanmin: partial(_skipping_nan, np.fmin),
        np.nansum: lambda a, axis=None, *, keepdims=False: np.sum(a, axis, keepdims=keepdims, where=~np.isnan(a)),
        np.ptp: lambda a, axis=None, *, keepdims=False: (
            np.max(a, axis, keepdims=keepdims) - np.min(a, axis, keepdims=keepdims)
        ),
        np.count_nonzero: lambda a, axis=None, *, keepdims=False: np.sum(a.truth(), axis, keepdims=keepdims),
        np.allclose: lambda a, b, rtol=1e-5, atol=1e-8: np.all(np.isclose(a, b, rtol, atol)),
        np.array_equal: lambda a1, a2: (
            np.all(np.equal(a1, a2)) if operator.eq(*map(np.shape, ducks(a1, a2))) else False
        ),
        np.divmod: lambda a, b: (np.floor_divide(a, b), np.remainder(a, b)),
        np.isreal: lambda x: x.imag == 0,
        np.iscomplex: lambda x: x.imag != 0,
        np.emath.sqrt: lambda x: np.sqrt(x.astype(complex) if not x.is_complex and np.any(x < 0) else x),
    }
)


@implements(np.angle)
def angle(z: Any, deg: bool = False) -> Any:
    radians = np.arctan2(z.imag, z.real)
    return np.degrees(radians) if deg else radians


@implements(np.round, np.around)
def rounded(a: Any, decimals: int = 0) -> Any:
    decimals = operator.index(decimals)
    if a.dtype == bool:
        raise Unsupported("rounding truth values")
    if a.dtype.kind in "iu" and decimals >= 0:
        return a.copy() if _ROUNDING_COPIES else a
    scale = 10 ** abs(decimals)
    return (np.rint(a * scale) / scale if decimals >= 0 else np.rint(a / scale) * scale).astype(a.dtype, copy=False)


@implements(np.clip)
def clip(a: Any, a_min: Any = None, a_max: Any = None, *, min: Any = None, max: Any = None) -> Any:
    low, high = a_min if min is None else min, a_max if max is None else max
    if low is None and high is None:
        raise Unsupported("numpy.clip with no bound")
    a = duck_among(a, low, high).like(a)
    raised = a if low is None else np.maximum(a, low)
    return raised if high is None else np.minimum(raised, high)


@implements(np.isclose)
def isclose(a: Any, b: Any, rtol: Any = 1e-5, atol: Any = 1e-8) -> Any:
    a, b = ducks(a, b)
    finite = np.isfinite(a) & np.isfinite(b)
    if not np.all(finite):
        return np.where(finite, isclose(np.where(finite, a, 0), np.where(finite, b, 0), rtol, atol), a == b)
    b = inexact(b)
    return np.abs(a - b) <= atol + rtol * np.abs(b)


@implements(np.nan_to_num)
def nan_to_num(x: Any, *, nan: Any = 0, posinf: Any = None, neginf: Any = None) -> Any:
    if x.is_complex:
        raise Unsupported("numpy.nan_to_num of complex numbers")
    if x.dtype.kind != "f":
        return x.copy()
    largest = np.finfo(x.dtype).max
    x = np.where(np.isnan(x), nan, x)
    infinite = np.isinf(x)
    if not np.any(infinite):
        return x
    high = largest if posinf is None else posinf
    low = -largest if neginf is None else neginf
    return np.where(infinite, np.where(x > 0, x.like(high), low), x)


@implements(np.sinc)
def sinc(x: Any) -> Any:
    at_zero = x == 0
    turn = np.where(at_zero, 1, x) * np.arccos(x.like(-1))
    return np.where(at_zero, 1, np.sin(turn) / turn)


@implements(np.real_if_close)
def real_if_close(a: Any, tol: Any = 100) -> Any:
    if not a.is_complex:
        return a
    limit = a.like(tol) / 2**52 if tol > 1 else tol  # above 1, it counts machine epsilons
    return a.real if np.all(np.abs(a.imag) < limit) else a


@implements(np.diff)
def diff(a: Any, n: int = 1, axis: int = -1, prepend: Any = None, append: Any = None) -> Any:
    a, prepend, append = ducks(a, prepend, append)
    axis = a.axis(axis)
    if n < 0:
        raise Unsupported("a difference of negative order")
    if n and not (prepend is None and append is None):
        edge = (*a.shape[:axis], 1, *a.shape[axis + 1 :])
        parts = [part for part in (prepend, a, append) if part is not None]
        a = np.concatenate([part if part.ndim else np.broadcast_to(part, edge) for part in parts], axis)
    before, subtract = (slice(None),) * axis, np.not_equal if a.dtype == bool else np.subtract
    for _ in range(n):
        a = subtract(a[(*before, slice(1, None))], a[(*before, slice(-1))])
    return a


@implements(np.ediff1d)
def ediff1d(ary: Any, to_end: Any = None, to_begin: Any = None) -> Any:
    ary, to_end, to_begin = ducks(ary, to_end, to_begin)
    parts = to_begin, ary.ravel()[1:] - ary.ravel()[:-1], to_end
    return np.concatenate([part.ravel().astype(ary.dtype) for part in parts if part is not None])


@implements(np.gradient)
def gradient(f: Any, *varargs: Any, axis: Any = None) -> Any:
    f, *spacings = ducks(f, *varargs)
    axes = f.axes(axis)
    if len(spacings) <= 1 and not any(spacing.ndim for spacing in spacings):
        spacings = (spacings or [f.like(1)]) * len(axes)
    slopes = tuple(
        np.moveaxis(_slopes(np.moveaxis(inexact(f), along, -1), spacing), -1, along)
        for along, spacing in zip(axes, spacings, strict=True)
    )
    return slopes[0] if len(slopes) == 1 else slopes


def _slopes(f: Any, spacing: Any) -> Any:
    """One-sided at the ends. Between them, each side's slope is weighted by the other side's step."""
    if f.shape[-1] < 2 or spacing.shape not in ((), f.shape[-1:]):
        raise Unsupported("a gradient with too few points")
    steps = np.diff(spacing) if spacing.ndim else np.broadcast_to(spacing, f.shape[-1] - 1)
    sides = np.diff(f) / steps
    inner = (sides[..., :-1] * steps[1:] + sides[..., 1:] * steps[:-1]) / (steps[:-1] + steps[1:])
    return np.concatenate([sides[..., :1], inner, sides[..., -1:]], -1)


@implements(np.trapezoid)
def trapezoid(y: Any, x: Any = None, dx: Any = 1, axis: int = -1) -> Any:
    y, x = ducks(y, x)
    if x is not None:
        dx = np.diff(x) if x.ndim == 1 else np.moveaxis(np.diff(x, axis=axis), axis, -1)
    if y.ndim > 1 and (np.ndim(dx) if x is None else x.ndim not in (1, y.ndim)):
        raise Unsupported("steps that are broadcast")
    y = np.moveaxis(y, axis, -1)
    return np.sum(dx * (y[..., 1:] + y[..., :-1]), axis=-1) / 2


@implements(np.linspace)
def linspace(start: Any, stop: Any, num: int = 50, endpoint: bool = True, retstep: bool = False) -> Any:
    start, stop = map(inexact, ducks(start, stop))
    count = operator.index(num)
    intervals = count - bool(endpoint)
    if count < 0 or (retstep and intervals < 1):
        raise Unsupported("a grid with no step")
    step = (stop - start) / max(1, intervals)
    points = np.multiply.outer(np.arange(count), step) + start
    if endpoint and count > 1:
        points[-1] = stop
    return (points, step) if retstep else points

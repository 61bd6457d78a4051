"""NumPy's reductions, statistics and products, written once from the primitives of a duck."""

import math
from functools import partial, reduce
from typing import Any

import numpy as np

from .duck import FUNCTIONS, Duck, duck_among, implements
from .signals import Unsupported

_SMALL_PRODUCT = 400  # multiplications per case below which einsum beats a BLAS call for each case


def _reduce(ufunc: np.ufunc, a: Duck, axis: Any = None, dtype: Any = None, *, keepdims: bool = False) -> Any:
    a = a if dtype is None else a.astype(dtype)
    return type(a)(a.fold(ufunc, "reduce", a.data, axis=a.axes(axis), keepdims=keepdims))


def _accumulate(ufunc: np.ufunc, a: Any, axis: int | None = None) -> Any:
    return ufunc.accumulate(a.ravel() if axis is None else a, axis=axis or 0)


def _along(name: str, a: Any, axis: int | None = None) -> Any:
    a = a.ravel() if axis is None else a
    return type(a)(a.order(name, a.axis(axis or 0)))


FUNCTIONS.update(
    {
        np.sum: partial(_reduce, np.add),
        np.prod: partial(_reduce, np.multiply),
        np.max: partial(_reduce, np.maximum),
        np.amax: partial(_reduce, np.maximum),
        np.min: partial(_reduce, np.minimum),
        np.amin: partial(_reduce, np.minimum),
        np.all: partial(_reduce, np.logical_and),
        np.any: partial(_reduce, np.logical_or),
        np.cumsum: partial(_accumulate, np.add),
        np.cumprod: partial(_accumulate, np.multiply),
        np.argmax: partial(_along, "argmax"),
        np.argmin: partial(_along, "argmin"),
        np.sort: lambda a, axis=-1: _along("sort", a, axis),
        np.argsort: lambda a, axis=-1, kind=None: _along("argsort", a, axis),
        np.nansum: lambda a, axis=None: np.sum(np.where(np.isnan(a), 0, a), axis),
        np.angle: lambda z: np.arctan2(z.imag, z.real),
        np.ptp: lambda a, axis=None: np.max(a, axis) - np.min(a, axis),
        np.count_nonzero: lambda a, axis=None: np.sum(a != 0, axis),
        np.std: lambda *args, **kwargs: np.sqrt(np.var(*args, **kwargs)),
        np.median: lambda a, axis=None: np.quantile(a, 0.5, axis),
        np.percentile: lambda a, q, axis=None: np.quantile(a, np.divide(q, 100), axis),
        np.round: lambda a, decimals=0: np.rint(a * 10**decimals) / 10**decimals,
        np.allclose: lambda *args, **kwargs: np.all(np.isclose(*args, **kwargs)),
        np.array_equal: lambda a, b: np.shape(a) == np.shape(b) and np.all(np.equal(a, b)),
        np.trace: lambda a, offset=0: np.sum(np.diagonal(a, offset), axis=-1),
        np.outer: lambda a, b: np.ravel(a)[:, None] * np.ravel(b),
        np.linalg.outer: np.outer,
        np.linalg.trace: lambda a: np.sum(np.diagonal(a, 0, -2, -1), axis=-1),
        np.vdot: lambda a, b: np.sum(np.conj(np.ravel(a)) * np.ravel(b)),
        np.vecdot: lambda a, b: np.sum(np.conj(a) * b, axis=-1),
        np.inner: lambda a, b: np.tensordot(a, b, (-1, -1)) if np.ndim(a) and np.ndim(b) else a * b,
    }
)


@implements(np.mean)
def mean(a: Duck, axis: Any = None, *, keepdims: bool = False) -> Any:
    return _reduce(np.add, a, axis, keepdims=keepdims) / math.prod(a.shape[i] for i in a.axes(axis))


@implements(np.var)
def var(a: Any, axis: Any = None, *, ddof: int = 0, keepdims: bool = False) -> Any:
    deviation = a - mean(a, axis, keepdims=True)
    squares = np.sum((deviation * np.conj(deviation)).real, axis, keepdims=keepdims)
    return squares / (math.prod(a.shape[i] for i in a.axes(axis)) - ddof)


@implements(np.average)
def average(a: Any, axis: int | None = None, weights: Any = None) -> Any:
    if weights is None:
        return mean(a, axis)
    if np.shape(weights) != np.shape(a):
        return np.tensordot(a, weights, (axis or 0, 0)) / np.sum(weights)
    return np.sum(a * weights, axis) / np.sum(weights, axis)


@implements(np.quantile)
def quantile(a: Any, q: Any, axis: int | None = None) -> Any:
    if np.ndim(q):
        return np.stack([quantile(a, one, axis) for one in q])
    ordered = np.sort(a, axis=None) if axis is None else np.moveaxis(np.sort(a, axis), axis, 0)
    below, share = divmod(float(q) * (len(ordered) - 1), 1)
    low = ordered[int(below)]
    return low + share * (ordered[int(below) + 1] - low) if share else low


@implements(np.cov)
def cov(m: Any, y: Any = None, rowvar: bool = True, bias: bool = False, ddof: int | None = None) -> Any:
    rows = np.vstack([part if rowvar else np.transpose(part) for part in ([m] if y is None else [m, y])])
    centred = rows - np.mean(rows, axis=1, keepdims=True)
    return np.squeeze(centred @ np.conj(centred).T / (rows.shape[1] - (int(not bias) if ddof is None else ddof)))


@implements(np.corrcoef)
def corrcoef(x: Any, y: Any = None, rowvar: bool = True) -> Any:
    covariance = cov(x, y, rowvar)
    if not covariance.ndim:
        return covariance / covariance
    return covariance / np.sqrt(np.outer(np.diag(covariance), np.diag(covariance)))


@implements(np.diff)
def diff(a: Any, n: int = 1, axis: int = -1) -> Any:
    before = (slice(None),) * a.axis(axis)
    for _ in range(n):
        a = a[(*before, slice(1, None))] - a[(*before, slice(-1))]
    return a


@implements(np.linspace)
def linspace(start: Any, stop: Any, num: int = 50, endpoint: bool = True) -> Any:
    return start + np.multiply.outer(np.arange(int(num)), stop - start) / max(1, int(num) - endpoint)


@implements(np.trapezoid)
def trapezoid(y: Any, x: Any = None, dx: Any = 1) -> Any:
    return np.sum((dx if x is None else np.diff(x)) * (y[..., 1:] + y[..., :-1]), axis=-1) / 2


@implements(np.clip)
def clip(a: Any, a_min: Any = None, a_max: Any = None, **bounds: Any) -> Any:
    a_min, a_max = bounds.get("min", a_min), bounds.get("max", a_max)
    a = a if a_min is None else np.maximum(a, a_min)
    return a if a_max is None else np.minimum(a, a_max)


@implements(np.isclose)
def isclose(a: Any, b: Any, rtol: float = 1e-5, atol: float = 1e-8) -> Any:
    return np.abs(a - b) <= atol + rtol * np.abs(b)


@implements(np.matmul, np.linalg.matmul)
def matmul(a: Any, b: Any) -> Any:
    duck = duck_among(a, b)
    left, right = duck.lift(a), duck.lift(b)
    row, column = left.ndim == 2, right.ndim == 2
    left, right = left[None] if row else left, right[:, None] if column else right
    if left.shape[-2] != right.shape[-3]:
        raise ValueError(f"matmul: shapes {np.shape(a)} and {np.shape(b)} do not match")
    if duck.data.dtype != object and left.shape[-3] * left.shape[-2] * right.shape[-2] <= _SMALL_PRODUCT:
        product = np.einsum("...ijz,...jkz->...ikz", left, right)
    else:
        left, right = (np.ascontiguousarray(np.moveaxis(side, -1, -3)) for side in (left, right))
        product = np.moveaxis(left @ right, -3, -1)
    if column:
        return type(duck)(product[..., 0, 0, :] if row else product[..., 0, :])
    return type(duck)(product[..., 0, :, :] if row else product)


@implements(np.dot)
def dot(a: Any, b: Any) -> Any:
    if not np.ndim(a) or not np.ndim(b):
        return a * b
    return matmul(a, b) if np.ndim(b) <= 2 else np.tensordot(a, b, (-1, -2))


@implements(np.tensordot)
def tensordot(a: Any, b: Any, axes: Any = 2) -> Any:
    summed = (range(-axes, 0), range(axes)) if isinstance(axes, int) else [np.ravel(side) for side in axes]
    count = len(summed[0])
    a = np.moveaxis(a, list(summed[0]), range(-count, 0))
    b = np.moveaxis(b, list(summed[1]), range(count))
    inner = math.prod(b.shape[:count])
    return (a.reshape(-1, inner) @ b.reshape(inner, -1)).reshape(a.shape[: a.ndim - count] + b.shape[count:])


@implements(np.einsum)
def einsum(subscripts: str, *operands: Any, optimize: Any = False) -> Any:
    if "." in subscripts:
        raise Unsupported("numpy.einsum with an ellipsis")
    inputs, arrow, output = subscripts.replace(" ", "").partition("->")
    if not arrow:
        output = "".join(sorted(letter for letter in inputs if letter != "," and inputs.count(letter) == 1))
    duck = duck_among(*operands)
    return type(duck)(np.einsum(f"{inputs.replace(',', '...,')}...->{output}...", *map(duck.lift, operands)))


@implements(np.kron)
def kron(a: Any, b: Any) -> Any:
    entries = np.ones(np.shape(a), int), np.ones(np.shape(b), int)
    first = np.kron(np.arange(np.size(a)).reshape(np.shape(a)), entries[1])
    second = np.kron(entries[0], np.arange(np.size(b)).reshape(np.shape(b)))
    return np.ravel(a)[first] * np.ravel(b)[second]


@implements(np.cross, np.linalg.cross)
def cross(a: Any, b: Any) -> Any:
    if np.shape(a) != (3,) or np.shape(b) != (3,):
        raise Unsupported("numpy.cross, other than of two 3-vectors")
    return np.roll(a, -1) * np.roll(b, -2) - np.roll(a, -2) * np.roll(b, -1)


@implements(np.convolve, np.polymul)
def convolve(a: Any, v: Any) -> Any:
    return sum(np.pad(np.multiply(a[i], v), (i, len(a) - 1 - i)) for i in range(len(a)))


@implements(np.poly)
def poly(a: Any) -> Any:
    """From the roots, or for a matrix by the Faddeev–LeVerrier recurrence."""
    if a.ndim == 1:
        return reduce(convolve, (np.stack([1, -root]) for root in a))
    coefficients, product = [1], 0 * a
    for k in range(1, len(a) + 1):
        product = a @ (product + np.eye(len(a)) * coefficients[-1])
        coefficients.append(-np.trace(product) / k)
    return np.stack(coefficients)


@implements(np.roots)
def roots(p: Any) -> Any:
    """The eigenvalues of the companion matrix, once NumPy's zeros are stripped from both ends."""
    kept = np.flatnonzero(p)
    if len(kept) < 2:
        return np.zeros(len(p) - 1 - kept[0] if len(kept) else 0)
    first, last = kept[[0, -1]]
    companion = np.vstack([-p[first + 1 : last + 1] / p[first], np.eye(last - first)[:-1]])
    return np.pad(np.linalg.eigvals(companion), (0, len(p) - 1 - last))


@implements(np.polyval)
def polyval(p: Any, x: Any) -> Any:
    value = 0 * x
    for coefficient in p:
        value = value * x + coefficient
    return value


@implements(np.polyder)
def polyder(p: Any) -> Any:
    return p[:-1] * np.arange(len(p) - 1, 0, -1)


@implements(np.vander)
def vander(x: Any, N: int | None = None, increasing: bool = False) -> Any:
    return x[:, None] ** np.arange(len(x) if N is None else N)[:: 1 if increasing else -1]

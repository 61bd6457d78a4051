"""The constructors of `scipy.linalg`. Those that only place entries run SciPy's own function on their positions."""

import operator
from typing import Any

import numpy as np
from scipy import linalg

from theorems.arithmetic.ledger import ledger
from theorems.arithmetic.readers import reader
from theorems.arithmetic.signals import Unsupported

from .table import duck, real_duck, stands_in_for


def _of_rank(ndim: int, value: Any) -> Any:
    array = duck(value)
    if array.ndim != ndim or not array.size:
        raise Unsupported("an array of this shape")
    return array


def _placed(function: Any, *arrays: Any) -> Any:
    """Position 0 stands for the zeros that the function fills in."""
    starts = np.cumsum([1, *(array.size for array in arrays)])
    positions = [start + np.arange(a.size).reshape(a.shape) for start, a in zip(starts, arrays, strict=False)]
    pool = np.concatenate([np.zeros(1, bool), *(array.ravel() for array in arrays)])
    return pool[function(*positions)]


@stands_in_for("scipy.linalg.toeplitz")
def toeplitz(c: Any, r: Any = None) -> Any:
    c = _of_rank(1, c)
    mirrored = np.conj(c) if c.is_complex else c
    return _placed(linalg.toeplitz, c, mirrored if r is None else _of_rank(1, r))


@stands_in_for("scipy.linalg.hankel")
def hankel(c: Any, r: Any = None) -> Any:
    return _placed(linalg.hankel, *(_of_rank(1, part) for part in (c, r) if part is not None))


@stands_in_for("scipy.linalg.circulant")
def circulant(c: Any) -> Any:
    return _placed(linalg.circulant, _of_rank(1, c))


@stands_in_for("scipy.linalg.block_diag")
def block_diag(first: Any, /, *others: Any) -> Any:
    return _placed(linalg.block_diag, *(_of_rank(2, np.atleast_2d(duck(block))) for block in (first, *others)))


@stands_in_for("scipy.linalg.khatri_rao")
def khatri_rao(a: Any, b: Any) -> Any:
    a, b = _of_rank(2, a), _of_rank(2, b)
    if a.shape[1] != b.shape[1]:
        raise Unsupported("matrices with different numbers of columns")
    return (a[:, None] * b).reshape(-1, a.shape[1])


def _order(n: Any) -> int:
    order = operator.index(n)
    if reader().is_exact:
        ledger().charge(order * order, order * order)
    return order


@stands_in_for("scipy.linalg.hilbert")
def hilbert(n: Any) -> Any:
    places = np.arange(_order(n))
    return 1 / real_duck(1 + places[:, None] + places)


@stands_in_for("scipy.linalg.invhilbert")
def invhilbert(n: Any, exact: bool = False) -> Any:
    whole = duck(linalg.invhilbert(_order(n), exact=True))
    return whole if exact else real_duck(whole)


@stands_in_for("scipy.linalg.pascal")
def pascal(n: Any, kind: str = "symmetric", exact: bool = True) -> Any:
    whole = duck(linalg.pascal(_order(n), kind))
    return whole if exact else real_duck(whole)


@stands_in_for("scipy.linalg.hadamard")
def hadamard(n: Any, dtype: Any = int) -> Any:
    return duck(linalg.hadamard(_order(n))).astype(dtype)

"""The parts of `numpy.linalg` that follow from solves, determinants and spectra."""

from collections import namedtuple
from functools import partial, reduce
from typing import Any

import numpy as np

from .duck import FUNCTIONS, implements

Slogdet = namedtuple("Slogdet", "sign logabsdet")


@implements(np.linalg.norm)
def norm(x: Any, ord: Any = None, axis: Any = None, keepdims: bool = False) -> Any:
    axes = x.axes(axis)
    if ord is None or ord == ("fro" if len(axes) == 2 else 2):
        squares = (x * np.conj(x)).real if x.is_complex else x * x
        return np.sqrt(np.sum(squares, axes, keepdims=keepdims))
    if len(axes) == 2:
        value = _matrix_norm(np.moveaxis(x, axes, (-2, -1)), ord)
        return np.expand_dims(value, axes) if keepdims else value
    if len(axes) != 1:
        raise ValueError("Improper number of dimensions to norm.")
    if isinstance(ord, int | float) and ord in (0, np.inf, -np.inf):
        total: Any = np.sum if ord == 0 else np.max if ord > 0 else np.min
        return total(x != 0 if ord == 0 else np.abs(x), axes, keepdims=keepdims)
    return np.sum(np.abs(x) ** ord, axes, keepdims=keepdims) ** (1 / x.like(ord))


@implements(np.linalg.vector_norm)
def vector_norm(x: Any, ord: Any = 2) -> Any:
    return norm(x.ravel(), ord)


def _matrix_norm(x: Any, ord: Any) -> Any:
    if ord == "nuc":
        return np.sum(np.linalg.svdvals(x), axis=-1)
    if ord == 2:  # squaring costs the largest singular value no accuracy, and is quicker
        x = x if x.shape[-2] >= x.shape[-1] else x.mT
        return np.sqrt(np.linalg.eigvalsh((np.conj(x) if x.is_complex else x).mT @ x)[..., -1])
    if ord == -2:
        return np.linalg.svdvals(x)[..., -1]
    sums = np.sum(np.abs(x), axis={1: -2, np.inf: -1}[abs(ord)])
    return np.max(sums, axis=-1) if ord > 0 else np.min(sums, axis=-1)


@implements(np.linalg.cond)
def cond(x: Any, p: Any = None) -> Any:
    if p in (None, 2):
        values = np.linalg.svdvals(x)
        return values[..., 0] / values[..., -1]
    return norm(x, p, (-2, -1)) * norm(np.linalg.inv(x), p, (-2, -1))


@implements(np.linalg.slogdet)
def slogdet(a: Any) -> Slogdet:
    determinant = np.linalg.det(a)
    return Slogdet(np.sign(determinant), np.log(np.abs(determinant)))


@implements(np.linalg.matrix_power)
def matrix_power(a: Any, n: int) -> Any:
    n = int(n)
    if n < 0:
        return matrix_power(np.linalg.inv(a), -n)
    if n <= 1:
        return a if n else np.zeros_like(a) + np.eye(a.shape[-1])
    half = matrix_power(a @ a, n // 2)
    return half @ a if n % 2 else half


@implements(np.linalg.lstsq)
def lstsq(a: Any, b: Any, rcond: None = None) -> tuple[Any, Any, Any, Any]:
    solution = np.linalg.pinv(a) @ b
    rank = np.linalg.matrix_rank(a)
    residuals = np.zeros(0)
    if a.shape[0] > a.shape[1] and rank == a.shape[1]:
        residuals = np.atleast_1d(np.sum(np.abs(b - a @ solution) ** 2, axis=0))
    return solution, residuals, rank, np.linalg.svdvals(a)


FUNCTIONS.update(
    {
        np.linalg.inv: lambda a: np.linalg.solve(a, np.eye(a.shape[-1], dtype=int)),
        np.linalg.multi_dot: lambda arrays: reduce(np.matmul, arrays),
        np.linalg.svdvals: lambda a: np.linalg.svd(a, compute_uv=False),
        np.linalg.matrix_norm: partial(norm, axis=(-2, -1)),
    }
)

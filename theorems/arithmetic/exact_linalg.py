"""Solves, determinants and ranks of matrices of exact scalars, by FLINT."""

from typing import Any

import numpy as np
from flint import arb, arb_mat, fmpq, fmpq_mat

from theorems.inputs import Array

from . import numbers
from .numbers import ONE, ZERO, Complex
from .signals import Undefined, UnknownRank

real, imag, conjugate = (np.frompyfunc(f, 1, 1) for f in (numbers.real, numbers.imag, numbers.conjugate))
sqrt = np.frompyfunc(numbers.sqrt, 1, 1)
_complex = np.frompyfunc(Complex, 2, 1)


def is_complex(*matrices: Array) -> bool:
    return any(isinstance(x, Complex) for matrix in matrices for x in matrix.flat)


def is_rational(*matrices: Array) -> bool:
    return all(isinstance(x, fmpq) for matrix in matrices for x in matrix.flat)


def identity(n: int) -> Array:
    return np.where(np.eye(n, dtype=bool), np.array(ONE, object), np.array(ZERO, object))


def embed(a: Array) -> Array:
    """The real matrix of twice the size that acts as a complex one does."""
    return np.block([[real(a), -imag(a)], [imag(a), real(a)]])


def unembed(a: Array) -> Array:
    rows, columns = a.shape[0] // 2, a.shape[1] // 2
    return _complex(a[:rows, :columns], a[rows:, :columns])


def to_flint(a: Array, rational: bool) -> Any:
    if not all(map(numbers.is_finite, a.flat)):
        raise Undefined("a matrix with an undefined entry")
    return (fmpq_mat if rational else arb_mat)(*a.shape, list(a.flat))


def from_flint(matrix: Any) -> Array:
    return np.array(matrix.entries(), dtype=object).reshape(matrix.nrows(), matrix.ncols())


def solve(a: Array, b: Array) -> Array:
    if b.ndim == 1:
        return solve(a, b[:, None])[:, 0]
    if is_complex(a, b):
        return unembed(solve(embed(a), embed(b)))
    rational = is_rational(a, b)
    try:
        return from_flint(to_flint(a, rational).solve(to_flint(b, rational)))
    except ZeroDivisionError:
        raise np.linalg.LinAlgError("Singular matrix") from None


def characteristic(a: Array) -> list[Any]:
    """The coefficients of det(tI − A), highest first, by the Faddeev–LeVerrier recurrence."""
    coefficients, product = [ONE], a * ZERO
    for k in range(1, len(a) + 1):
        product = a @ (product + identity(len(a)) * coefficients[-1])
        coefficients.append(np.trace(product) * fmpq(-1, k))
    return coefficients


def det(a: Array) -> Any:
    return characteristic(-a)[-1] if is_complex(a) else to_flint(a, is_rational(a)).det()


def rank(a: Array, hermitian: bool = False) -> int:
    if is_complex(a):
        return rank(embed(a)) // 2
    if is_rational(a):
        return int(to_flint(a, True).rank())
    rows, columns = a.shape
    if not abs(det(a if rows == columns else a @ a.T if rows < columns else a.T @ a)) > 0:
        raise UnknownRank("the rank of an irrational matrix that may be deficient")
    return int(min(a.shape))


def pinv(a: Array, hermitian: bool = False) -> Array:
    if is_complex(a):
        return unembed(pinv(embed(a)))
    if not is_rational(a):
        rank(a)
        return solve(a.T @ a, a.T) if a.shape[0] >= a.shape[1] else pinv(a.T).T
    reduced, count = to_flint(a, True).rref()
    if not count:
        return a.T
    rows = from_flint(reduced)[:count]
    columns = a[:, [next(j for j, x in enumerate(row) if x != 0) for row in rows]]  # a = columns @ rows
    return rows.T @ solve(columns.T @ a @ rows.T, columns.T)


def cholesky(a: Array) -> Array:
    factor = identity(len(a))
    for j in range(len(a)):
        column = a[j:, j] - factor[j:, :j] @ conjugate(factor[j, :j])
        pivot = numbers.real(column[0])
        if not arb(pivot) > 0:
            raise np.linalg.LinAlgError("Matrix is not positive definite")
        factor[j:, j] = column * (1 / numbers.sqrt(pivot))
    return factor

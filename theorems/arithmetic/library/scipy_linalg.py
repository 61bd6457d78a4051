"""The solves and factorisations of `scipy.linalg`, from those of NumPy.

`check_finite` is accepted and has no effect: an entry that is not finite leaves the result undefined.
"""

from typing import Any

import numpy as np
from scipy import linalg

from theorems.arithmetic.exact import Exact
from theorems.arithmetic.matrices import adjoint
from theorems.arithmetic.numbers import NotUnique
from theorems.arithmetic.signals import Unsupported

from .table import duck, real_duck, stands_in_for

_MOST_UNKNOWNS = 256  # in a matrix equation, which is solved as one linear system


def matrix(a: Any) -> Any:
    """SciPy's versions differ on stacks and on empty matrices."""
    a = real_duck(a)
    if a.ndim != 2 or not a.size:
        raise Unsupported("something other than one matrix")
    return a


def square(a: Any) -> Any:
    a = matrix(a)
    if a.shape[0] != a.shape[1]:
        raise Unsupported("a matrix that is not square")
    return a


def _right_side(b: Any, a: Any) -> Any:
    b = real_duck(b)
    if b.ndim not in (1, 2) or len(b) != len(a):
        raise Unsupported("a right side of this shape")
    return b


def _triangle(a: Any, lower: bool) -> Any:
    return np.tril(a) if lower else np.triu(a)


def _in_lower(a: Any, lower: bool) -> Any:
    """NumPy reads the lower triangle of a Hermitian matrix. LAPACK takes its diagonal to be real."""
    a = square(a) if lower else adjoint(square(a))
    return np.where(np.eye(len(a), dtype=bool), a.real, a) if a.is_complex else a


def _hermitian(a: Any, lower: bool) -> Any:
    a = _in_lower(a, lower)
    return np.tril(a) + adjoint(np.tril(a, -1))


def _transposed(a: Any, trans: Any) -> Any:
    if trans not in (0, 1, 2, "N", "T", "C"):
        raise Unsupported(f"trans={trans!r}")
    return a if trans in (0, "N") else a.T if trans in (1, "T") else adjoint(a)


@stands_in_for("scipy.linalg.solve")
def solve(a: Any, b: Any, lower: bool = False, *, check_finite: bool = True, assume_a: str | None = None) -> Any:
    a = square(a)
    if assume_a in ("pos", "positive definite"):
        return cho_solve((cholesky(a, lower), lower), b)
    if assume_a in ("her", "hermitian") or (assume_a in ("sym", "symmetric") and not a.is_complex):
        a = _hermitian(a, lower)
    elif assume_a not in (None, "gen", "general"):
        raise Unsupported(f"assume_a={assume_a!r}")
    return np.linalg.solve(a, _right_side(b, a))


@stands_in_for("scipy.linalg.solve_triangular")
def solve_triangular(
    a: Any, b: Any, trans: Any = 0, lower: bool = False, unit_diagonal: bool = False, *, check_finite: bool = True
) -> Any:
    a = _triangle(square(a), lower)
    if unit_diagonal:
        a = np.where(np.eye(len(a), dtype=bool), 1, a)
    a, b = _transposed(a, trans), _right_side(b, a)
    if lower == (trans in (0, "N")):  # reversed, it is upper triangular
        return _back_substitution(a[::-1, ::-1], b[::-1])[::-1]
    return _back_substitution(a, b)


def _back_substitution(upper: Any, b: Any) -> Any:
    if isinstance(upper, Exact):
        return np.linalg.solve(upper, b)
    x = b.astype(np.result_type(upper.dtype, b.dtype))
    for k in reversed(range(len(x))):
        x[k] = (x[k] - upper[k, k + 1 :] @ x[k + 1 :]) / upper[k, k]
    return x


@stands_in_for("scipy.linalg.inv")
def inv(a: Any, *, check_finite: bool = True) -> Any:
    return np.linalg.inv(square(a))


@stands_in_for("scipy.linalg.det")
def det(a: Any, *, check_finite: bool = True) -> Any:
    return np.linalg.det(square(a))


@stands_in_for("scipy.linalg.norm")
def norm(a: Any, ord: Any = None, axis: Any = None, keepdims: bool = False, check_finite: bool = True) -> Any:
    return np.linalg.norm(real_duck(a), ord, axis, keepdims)


@stands_in_for("scipy.linalg.pinv")
def pinv(a: Any, *, return_rank: bool = False, check_finite: bool = True) -> Any:
    a = matrix(a)
    return (np.linalg.pinv(a), np.linalg.matrix_rank(a).item()) if return_rank else np.linalg.pinv(a)


@stands_in_for("scipy.linalg.lstsq")
def lstsq(a: Any, b: Any, *, check_finite: bool = True) -> Any:
    a = matrix(a)
    b = _right_side(b, a)
    solution, residuals, rank, values = np.linalg.lstsq(a, b)
    return solution, residuals[0] if b.ndim == 1 and len(residuals) else residuals, rank, values


@stands_in_for("scipy.linalg.cholesky")
def cholesky(a: Any, lower: bool = False, *, check_finite: bool = True) -> Any:
    factor = np.linalg.cholesky(_in_lower(a, lower))
    return factor if lower else adjoint(factor)


@stands_in_for("scipy.linalg.cho_factor")
def cho_factor(a: Any, lower: bool = False, *, check_finite: bool = True) -> Any:
    """LAPACK leaves the other triangle as it was."""
    a = square(a)
    return np.where(_triangle(np.ones(a.shape, bool), lower), cholesky(a, lower), a), lower


@stands_in_for("scipy.linalg.cho_solve")
def cho_solve(c_and_lower: Any, b: Any, *, check_finite: bool = True) -> Any:
    factor, lower = c_and_lower
    factor = square(factor) if lower else adjoint(square(factor))
    return solve_triangular(factor, solve_triangular(factor, b, lower=True), "C", lower=True)


def _exchanged(rows: Any, k: int, other: Any) -> Any:
    places = np.arange(len(rows))
    return rows[np.where(places == k, other, np.where(other == places, k, places))]


@stands_in_for("scipy.linalg.lu_factor")
def lu_factor(a: Any, *, check_finite: bool = True) -> Any:
    """Elimination with LAPACK's choice of pivots."""
    a, pivots = square(a), []
    places = np.arange(len(a))
    for k in range(len(a)):
        pivots.append(k + np.argmax(np.abs(a[k:, k].real) + np.abs(a[k:, k].imag)))
        a = _exchanged(a, k, pivots[-1])
        multipliers = np.where(places > k, a[:, k] / np.where(a[k, k] == 0, 1, a[k, k]), 0)
        a = a - np.outer(multipliers, np.where(places > k, a[k], 0))
        a = np.where(np.outer(places > k, places == k), multipliers[:, None], a)
    return a, np.stack(pivots)


@stands_in_for("scipy.linalg.lu_solve")
def lu_solve(lu_and_piv: Any, b: Any, *, check_finite: bool = True) -> Any:
    lu, pivots = lu_and_piv
    b = _right_side(b, lu)
    for k, pivot in enumerate(duck(pivots)):
        b = _exchanged(b, k, pivot)
    return solve_triangular(lu, solve_triangular(lu, b, lower=True, unit_diagonal=True))


def _standard_form(a: Any, b: Any, lower: bool) -> tuple[Any, Any]:
    """With b = LLᴴ, the matrix L⁻¹aL⁻ᴴ, which has the eigenvalues of the pair, and L."""
    if b is None:
        return _in_lower(a, lower), None
    factor = np.linalg.cholesky(_in_lower(b, lower))
    half = solve_triangular(factor, _hermitian(a, lower), lower=True)
    return solve_triangular(factor, adjoint(half), lower=True), factor


def _subset(by_index: Any, count: int) -> slice:
    first, last = (0, count - 1) if by_index is None else map(int, by_index)
    if not 0 <= first <= last < count:
        raise Unsupported("this subset of eigenvalues")
    return slice(first, last + 1)


@stands_in_for("scipy.linalg.eigvalsh")
def eigvalsh(
    a: Any, b: Any = None, *, lower: bool = True, check_finite: bool = True, subset_by_index: Any = None
) -> Any:
    return np.linalg.eigvalsh(_standard_form(a, b, lower)[0])[_subset(subset_by_index, len(a))]


@stands_in_for("scipy.linalg.eigh")
def eigh(
    a: Any,
    b: Any = None,
    *,
    lower: bool = True,
    eigvals_only: bool = False,
    check_finite: bool = True,
    subset_by_index: Any = None,
) -> Any:
    """An eigenvector's sign is arbitrary. A batch has NumPy's, and an exact run has SciPy's, as a plain run does."""
    if eigvals_only:
        return eigvalsh(a, b, lower=lower, subset_by_index=subset_by_index)
    standard, factor = _standard_form(a, b, lower)
    values, vectors = np.linalg.eigh(standard)
    subset = _subset(subset_by_index, len(values))
    if isinstance(vectors, Exact) and any(isinstance(x, NotUnique) for x in vectors.data.flat):
        return values[subset], vectors[:, subset]
    vectors = (vectors if b is None else solve_triangular(factor, vectors, "C", lower=True))[:, subset]
    if isinstance(vectors, Exact):
        pair = [square(part).floats() for part in (a, b) if part is not None]
        indices = None if subset_by_index is None else (subset.start, subset.stop - 1)
        reference = Exact.of(linalg.eigh(*pair, lower=lower, subset_by_index=indices)[1])
        vectors = vectors * np.sign(np.sum(np.conj(vectors) * reference, axis=0))
    return values[subset], vectors


@stands_in_for("scipy.linalg.eigvals")
def eigvals(a: Any, *, check_finite: bool = True) -> Any:
    return np.linalg.eigvals(square(a)).astype(complex)


@stands_in_for("scipy.linalg.eig")
def eig(a: Any, *, right: bool = True, check_finite: bool = True) -> Any:
    if not right:
        return eigvals(a)
    values, vectors = np.linalg.eig(square(a))
    return values.astype(complex), vectors


@stands_in_for("scipy.linalg.svdvals")
def svdvals(a: Any, *, check_finite: bool = True) -> Any:
    return np.linalg.svdvals(matrix(a))


@stands_in_for("scipy.linalg.svd")
def svd(a: Any, full_matrices: bool = True, compute_uv: bool = True, *, check_finite: bool = True) -> Any:
    return tuple(np.linalg.svd(matrix(a), full_matrices)) if compute_uv else svdvals(a)


@stands_in_for("scipy.linalg.qr")
def qr(a: Any, *, mode: str = "full", check_finite: bool = True) -> Any:
    a = matrix(a)
    if mode == "r":
        r = np.linalg.qr(a, "r")
        return (np.pad(r, ((0, len(a) - len(r)), (0, 0))),)
    if mode not in ("full", "economic"):
        raise Unsupported(f"mode={mode!r}")
    return tuple(np.linalg.qr(a, "complete" if mode == "full" else "reduced"))


def _identity(n: int) -> Any:
    return np.eye(n, dtype=int)


def _equation_side(a: Any, b: Any, q: Any) -> Any:
    """The right side of an equation in aX and Xb."""
    q = matrix(q)
    if q.shape != (len(a), len(b)) or q.size > _MOST_UNKNOWNS:
        raise Unsupported("a matrix equation of this shape")
    return q


@stands_in_for("scipy.linalg.solve_sylvester")
def solve_sylvester(a: Any, b: Any, q: Any) -> Any:
    a, b = square(a), square(b)
    q = _equation_side(a, b, q)
    system = np.kron(a, _identity(len(b))) + np.kron(_identity(len(a)), b.T)
    return np.linalg.solve(system, q.ravel()).reshape(q.shape)


@stands_in_for("scipy.linalg.solve_continuous_lyapunov")
def solve_continuous_lyapunov(a: Any, q: Any) -> Any:
    return solve_sylvester(a, adjoint(square(a)), q)


@stands_in_for("scipy.linalg.solve_discrete_lyapunov")
def solve_discrete_lyapunov(a: Any, q: Any) -> Any:
    a = square(a)
    q = _equation_side(a, a, q)
    return np.linalg.solve(_identity(q.size) - np.kron(a, np.conj(a)), q.ravel()).reshape(q.shape)

"""Enclosures of eigenvalues, singular values and matrix functions.

A rational matrix gets the roots of its characteristic polynomial, so that ties are exact. Any other is
diagonalised approximately, and Weyl's inequality turns the residual into a bound.
"""

import itertools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from flint import acb_mat, arb, ctx

from theorems.inputs import Array

from . import numbers
from .exact_linalg import (
    conjugate,
    embed,
    from_flint,
    identity,
    is_complex,
    is_rational,
    is_short,
    real,
    sqrt,
    to_flint,
    unembed,
)
from .ledger import ledger
from .numbers import Complex
from .signals import Undefined, Unsupported

_middle = np.frompyfunc(lambda x: arb(x).mid(), 1, 1)
_LARGEST_POLYNOMIAL = 16  # beyond this degree the residual bound is much quicker
_OPERATIONS_IN_A_ROTATION = 12  # for each row of the matrix
_MOST_SWEEPS = 30


def floats(a: Array) -> Array:
    return np.array([numbers.to_float(x) for x in a.flat]).reshape(a.shape)


def hermitian_from_lower(a: Array) -> Array:
    """The matrix that LAPACK would read."""
    matrix = np.where(np.tri(len(a), dtype=bool), a, conjugate(a.T))
    np.fill_diagonal(matrix, real(np.diag(a)))
    return matrix


def _symmetric(a: Array) -> Array:
    return embed(hermitian_from_lower(a)) if is_complex(a) else hermitian_from_lower(a)


def _roots(a: Array) -> list[Any]:
    roots = []
    for factor, multiplicity in to_flint(a, True).charpoly().factor()[1]:
        if factor.degree() == 1:
            roots += [-factor[0] / factor[1]] * multiplicity
        else:
            roots += [
                z.real if z.imag == 0 else Complex(z.real, z.imag) for z, _ in factor.complex_roots()
            ] * multiplicity
    return roots


def _norm_bound(matrix: Any) -> Any:
    return sum((x.abs_upper() ** 2 for x in matrix.entries()), arb(0)).abs_upper().sqrt().abs_upper()


def _nearly_diagonalising(a: Array) -> Any:
    """LAPACK's eigenvectors, made orthogonal to full precision by Newton–Schulz steps. Two sweeps then do for ten."""
    rounded = floats(a)
    vectors = np.linalg.eigh(rounded)[1] if np.isfinite(rounded).all() else np.eye(len(a))
    q = to_flint(_middle(vectors), False)
    for _ in range((ctx.prec // 40).bit_length()):  # each doubles the digits
        q = ((3 * q - q * q.transpose() * q) / 2).mid()
    return q


def _approximate_eigenpairs(a: Array) -> tuple[Array, Any]:
    """Approximate eigenvalues, ascending, and their vectors. No enclosure relies on how good they are."""
    n, matrix, start = len(a), to_flint(a, False), _nearly_diagonalising(a)
    work, q = _middle(from_flint(start.transpose() * matrix.mid() * start)), from_flint(start)
    entries = [arb(x) for x in a.flat]
    noise = max(max(x.abs_upper() for x in entries) * arb(2) ** (12 - ctx.prec), max(x.rad() for x in entries)).mid()
    for _ in range(_MOST_SWEEPS):  # Jacobi sweeps, on midpoints
        pairs = [(i, j) for i, j in itertools.combinations(range(n), 2) if abs(work[i, j]) > noise]
        if not pairs:
            break
        ledger().charge(len(pairs) * n * _OPERATIONS_IN_A_ROTATION)
        for i, j in pairs:
            if work[i, j] != 0:
                gap = (work[j, j] - work[i, i]).mid()
                angle = (2 * work[i, j] / gap).atan() / 2 if gap != 0 else arb.pi() / 4
                sine, cosine = angle.mid().sin_cos()
                for side in (work, work.T, q.T):
                    side[i], side[j] = _middle([side[i] * cosine - side[j] * sine, side[i] * sine + side[j] * cosine])
    order = sorted(range(n), key=lambda i: work[i, i])
    return work[order, order], to_flint(q[:, order], False)


def _diagonalise(a: Array) -> tuple[Array, Any, Any]:
    """Exact Λ, an enclosure of an orthogonal Q, and a bound on ‖A − QΛQᵀ‖ in the Frobenius norm."""
    matrix = to_flint(a, False)
    values, vectors = _approximate_eigenpairs(a)
    # The polar factor of the vectors is orthogonal, and no further from them than this.
    slack = _norm_bound(vectors.transpose() * vectors - to_flint(identity(len(a)), False))
    vectors = to_flint(from_flint(vectors) + arb(0, slack), False)
    return values, vectors, _norm_bound(matrix - _compose(vectors, values))


def _compose(vectors: Any, values: Array) -> Any:
    return to_flint(from_flint(vectors) * values, False) * vectors.transpose()


def _symmetric_eigenvalues(a: Array) -> Array:
    if len(a) <= _LARGEST_POLYNOMIAL and is_short(a):
        return np.array(sorted(_roots(a), key=numbers.to_fraction), dtype=object)
    values, _, residual = _diagonalise(a)
    return values + arb(0, residual)


def eigvalsh(a: Array) -> Array:
    return _symmetric_eigenvalues(_symmetric(a))[:: 2 if is_complex(a) else 1]


def singular_values(a: Array) -> Array:
    gram = conjugate(a.T) @ a if a.shape[0] >= a.shape[1] else a @ conjugate(a.T)
    return sqrt(eigvalsh(gram)[::-1])


def eigvals(a: Array) -> Array:
    """In the order in which NumPy gives them, and complex if they are there."""
    roots = _roots(a) if is_short(a) else list(map(numbers.from_acb, separate(a, multiple=True)))
    reference = np.linalg.eigvals(floats(a))
    if np.iscomplexobj(reference):
        roots = list(map(numbers.to_complex, roots))
    else:
        roots = [_as_real(root, roots) for root in roots]
    return np.array(roots, dtype=object)[nearest(roots, reference)]


def _as_real(root: Any, roots: list[Any]) -> Any:
    """An eigenvalue of a real matrix is real if its conjugate can be no other one."""
    if not isinstance(root, Complex):
        return root
    mirrored = numbers.to_acb(numbers.conjugate(root))
    if any(other is not root and mirrored.overlaps(numbers.to_acb(other)) for other in roots):
        raise Unsupported("eigenvalues that are real in floats, but may not be")
    return root.real


def separate(a: Array, **options: bool) -> Any:
    """FLINT's certified eigensolver."""
    ledger().charge(3 * len(a) ** 3)
    try:
        return acb_mat(*a.shape, list(map(numbers.to_acb, a.flat))).eig(**options)
    except ValueError:
        raise Unsupported("eigenvalues that are too close to separate") from None


def nearest(values: Sequence[Any], targets: Array) -> list[int]:
    """For each target in turn, the index of the nearest value not yet taken."""
    left, order = dict(enumerate(map(numbers.to_float, values))), []
    for target in targets:
        order.append(min(left, key=lambda i: abs(left[i] - target)))
        del left[order[-1]]
    return order


def funm(a: Array, f: Callable[[Array], Array]) -> Array:
    """Enclose f(A), given only a way to enclose f on a vector.

    With M = QΛQᵀ, ‖f(A) − f(M)‖² = Σ wᵢⱼ (f(aᵢ) − f(λⱼ))² and ‖A − M‖² = Σ wᵢⱼ (aᵢ − λⱼ)², where w is doubly
    stochastic. So pairs that are near add their largest difference, and the rest their steepest slope.
    """
    symmetric = _symmetric(a)
    exact = _symmetric_eigenvalues(symmetric)
    images = f(exact)
    if is_complex(images):
        raise Unsupported("funm of a function with complex values")
    if not all(map(numbers.is_finite, images)):
        raise Undefined("funm of a function that is undefined at an eigenvalue")
    if is_rational(symmetric, exact, images):
        result = _interpolate(symmetric, dict(zip(exact, images, strict=True)))
    else:
        values, vectors, residual = _diagonalise(symmetric)
        middles = _middle(images)  # M is given these values, whatever f takes at Λ itself
        near = steep = arb(0)
        for (x, fx), (y, fy) in itertools.product(zip(exact, images, strict=True), zip(values, middles, strict=True)):
            rise, run = (fx - fy).abs_upper(), (x - y).abs_lower()
            if run > 1024 * residual:
                steep = steep.max((rise / run).abs_upper())
            else:
                near = near.max(rise)
        result = from_flint(_compose(vectors, middles)) + arb(0, (len(exact) * near + steep * residual).abs_upper())
    return unembed(result) if is_complex(a) else result


def _interpolate(a: Array, images: dict[Any, Any]) -> Array:
    one = identity(len(a))
    total = one * 0
    for x, image in images.items():
        projector = one
        for y in images.keys() - {x}:
            projector = projector @ (a - one * y) / (x - y)
        total = total + projector * image
    return total

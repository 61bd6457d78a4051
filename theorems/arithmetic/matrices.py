"""Matrix helpers that work alike in all three arithmetics."""

from collections.abc import Callable
from typing import Any

import numpy as np
from flint import fmpq

from theorems.inputs import Array, InputError

from . import numbers, spectra
from .duck import Duck
from .exact import Exact
from .signals import Undefined

_ASYMMETRY = 1e-6  # relative: more than rounding leaves in a product or an inverse of fair condition


class IllFormed(InputError):
    """A value that has to be symmetric, or real, is not."""


def adjoint(A: Array) -> Array:
    return np.conj(A).T if np.iscomplexobj(A) else A.T


def hermitian_part(A: Array) -> Array:
    return (A + adjoint(A)) / 2


def require_hermitian(A: Array, name: str) -> None:
    """Raise unless A is symmetric up to rounding."""
    if A.ndim != 2 or A.shape[0] != A.shape[1]:
        raise InputError(f"{name} must be a square matrix, but has shape {A.shape}")
    if isinstance(A, Exact):
        skew = Exact.lift(A - adjoint(A)).ravel()
        if not all(map(numbers.is_finite, skew)):
            raise Undefined(f"{name} has an undefined entry")
        asymmetric = any(numbers.absolute(x) > 0 for x in skew)
    else:
        data = A.data if isinstance(A, Duck) else A[..., None]
        mirrored = data.swapaxes(0, 1).conj()
        if (data == mirrored).all():
            return
        skew = np.abs(data - mirrored).max(axis=(0, 1))
        wrong = skew > _ASYMMETRY * np.maximum(1e-6, np.abs(data).max(axis=(0, 1)))
        asymmetric = bool(wrong.all())
        if not asymmetric and wrong.any() and isinstance(A, Duck):
            type(A)(wrong).concrete()
    if asymmetric:
        raise IllFormed(f"{name} is not {'Hermitian' if np.iscomplexobj(A) else 'symmetric'}")


def funm(A: Array, f: Callable[[Any], Any]) -> Array:
    """Apply `f` to the eigenvalues of a symmetric or Hermitian matrix. `f` is given a vector of them."""
    A = A if isinstance(A, Duck) else np.asarray(A)
    require_hermitian(A, "the matrix given to funm")
    if isinstance(A, Exact):
        return Exact.of(spectra.funm(A.entries, lambda values: A.like(_each(f, Exact.of(values))).entries))
    values, vectors = np.linalg.eigh(A)
    # Rounding can push a zero eigenvalue below zero, and out of the domain of a root.
    rounding = 8 * len(A) * np.finfo(float).eps * np.max(np.abs(values))
    images = _each(f, np.maximum(values, np.where(np.signbit(values + rounding), values, 0)))
    result = (vectors * images) @ adjoint(vectors)
    return result if np.iscomplexobj(images) else hermitian_part(result)


def _each(f: Callable[[Any], Any], values: Array) -> Array:
    try:
        return f(values)
    except (TypeError, ValueError):  # a function of one number, such as math.exp, or one with an `if`
        return np.stack([f(value) for value in values])


def at_least(x: Array) -> Array:
    """x itself, or in exact arithmetic a rational just above it: a builder stays rational by this."""
    if isinstance(x, Exact) and not isinstance(ball := x.data.item(), fmpq):
        return Exact.of(numbers.to_fraction(ball.upper()))
    return x

"""Users' data as arrays, and the errors that say what is wrong with it."""

from numbers import Integral
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any] | Any
"""A NumPy array, or a duck array that stands in for one."""


class InputError(ValueError):
    """Something a user gave cannot be used. The message names the cause."""


class PremiseError(InputError):
    """A case breaks a premise, or lies outside the space of a variable."""

    def __init__(self, name: str, message: str) -> None:
        super().__init__(name, message)
        self.name = name

    def __str__(self) -> str:
        return str(self.args[1])


def floats(data: Any, name: str, *ndims: int, infinite: bool = False) -> Array:
    """A list, array or data frame as finite floats, with one of the given numbers of axes."""
    try:
        array = np.asarray(data)
    except ValueError:
        raise InputError(f"{name} has rows of different lengths") from None
    if array.dtype.kind not in "biuf":
        array = _from_objects(data, array, name)
    array = array.astype(float, copy=False)
    if ndims and array.ndim not in ndims:
        wanted = " or ".join(("a number", "a vector", "a matrix")[ndim] for ndim in ndims)
        raise InputError(f"{name} must be {wanted}, but has shape {array.shape}")
    bad = np.isnan(array) if infinite else ~np.isfinite(array)
    if np.ma.is_masked(data):
        bad = bad | np.ma.getmaskarray(data)
    if bad.any():
        index = tuple(np.argwhere(bad)[0])
        what = "an infinite value" if np.isinf(array[index]) else "a missing value (NaN)"
        raise InputError(f"{name} has {what}{_place(data, index)}")
    return array


def _from_objects(data: Any, array: Array, name: str) -> Array:
    if array.dtype.kind in "cmM":
        raise InputError(f"{name} must hold real numbers, not {array.dtype}")
    numbers = np.empty(array.shape)
    for index, item in np.ndenumerate(np.asarray(data, dtype=object)):
        if isinstance(item, str | bytes):
            raise InputError(f"{name} has text ({item!r}){_place(data, index)}; encode it as numbers")
        try:
            numbers[index] = float(item)
        except TypeError:
            raise InputError(f"{name} has a missing or non-numeric value ({item!r}){_place(data, index)}") from None
    return numbers


def _place(data: Any, index: tuple[int, ...]) -> str:
    if len(index) == 2:
        column = repr(data.columns[index[1]]) if hasattr(data, "columns") else index[1]
        return f" in row {index[0]}, column {column}"
    return f" at index {', '.join(map(str, index))}" if index else ""


def nonnegative(value: Any, name: str) -> float:
    number = float(floats(value, name, 0))
    if number < 0:
        raise InputError(f"{name} must not be negative, but is {number:g}")
    return number


def positive(value: Any, name: str) -> float:
    number = float(floats(value, name, 0))
    if number <= 0:
        raise InputError(f"{name} must be positive, but is {number:g}")
    return number


def whole(value: Any, name: str, least: int = 0, most: int | None = None) -> int:
    if not (isinstance(value, Integral) or (isinstance(value, float) and value.is_integer())):
        raise InputError(f"{name} must be a whole number, not {value!r}")
    number = int(value)
    if number < least or (most is not None and number > most):
        span = f"at least {least}" if most is None else f"from {least} to {most}"
        raise InputError(f"{name} must be {span}, but is {value}")
    return number


def points(data: Any, name: str, n: int | None) -> Array:
    """One vector or a stack of rows, of length n if that is given."""
    array = floats(data, name, 1, 2)
    if hasattr(data, "columns") and array.shape[1] == 1 and n != 1:  # a data frame of one column
        array = array[:, 0]
    if n is not None and array.shape[-1] != n:
        raise InputError(f"{name} must have length {n} (or be rows of that length), but has shape {array.shape}")
    return array


def semidefinite(data: Any, name: str, n: int) -> tuple[Array, Array]:
    """The eigenvalues and eigenvectors of a matrix that is n × n and PSD up to rounding."""
    matrix = floats(data, name, 2)
    if matrix.shape != (n, n):
        raise InputError(f"{name} must be {n} × {n}, but has shape {matrix.shape}")
    size = np.abs(matrix).max(initial=0)
    if np.abs(matrix - matrix.T).max(initial=0) > 1e-10 * size:
        raise InputError(f"{name} must be symmetric")
    values, vectors = np.linalg.eigh(matrix)
    if values[0] < -1e-10 * size:
        raise InputError(f"{name} must be positive semidefinite, but has the eigenvalue {values[0]:.3g}")
    return np.where(values > 4 * n * np.finfo(float).eps * values[-1], values, 0), vectors

"""The NumPy that its protocols cannot reach: `np.array([a, b])`, `np.sum([a, b])`, writing into `np.zeros(n)`.

A function that uses these is run again as a copy, in which the names for NumPy are bound to stand-ins.
The function itself, its module and NumPy are left as they are.
"""

from collections.abc import Callable, Iterator
from types import CellType, CodeType, FunctionType
from typing import Any

import numpy as np

from .duck import Duck
from .layout import first_duck, gather, holds_duck
from .signals import Escaped, unswallowed

_CONSTRUCTORS: set[Any] = {
    *(np.array, np.asarray, np.copy, np.diag, np.empty, np.eye, np.full, np.identity, np.ones, np.zeros),
    *(np.empty_like, np.full_like, np.ones_like, np.zeros_like),
}
_OF_SEQUENCES = {np.block, np.column_stack, np.concatenate, np.hstack, np.linalg.multi_dot, np.stack, np.vstack}
_NUMPY_FUNCTIONS = (np.ufunc, type(np.sum))


def run_on_ducks(function: Callable[..., Any], call: Callable[[Callable[..., Any]], Any], values: Any) -> Any:
    """`call(function)`; or if one of the ducks among `values` escapes from it, the same with its copy."""
    duck = first_duck(values)
    if duck is None:
        return call(function)
    try:
        with unswallowed():
            return call(function)
    except Escaped:
        if not isinstance(function, FunctionType):
            raise
    with unswallowed():
        return call(_Rebinder(duck).copy(function))


def with_helpers(function: Callable[..., Any]) -> list[FunctionType]:
    """A function, and the user's other functions that it can reach by name."""
    found = [function] if isinstance(function, FunctionType) else []
    for caller in found:
        for value in (*_globals_used(caller).values(), *map(_contents, caller.__closure__ or ())):
            if _is_users(value) and value not in found:
                found.append(value)
    return found


def nested_code(code: CodeType) -> Iterator[CodeType]:
    yield code
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from nested_code(inner)


def _globals_used(function: FunctionType) -> dict[str, Any]:
    names = (name for code in nested_code(function.__code__) for name in code.co_names)
    return {name: function.__globals__[name] for name in names if name in function.__globals__}


def _contents(cell: CellType) -> Any:
    return None if cell == CellType() else cell.cell_contents


def _is_users(value: Any) -> bool:
    return (
        isinstance(value, FunctionType)
        and "-packages" not in value.__code__.co_filename
        and str(value.__module__).partition(".")[0] != "theorems"
    )


class _Rebinder:
    def __init__(self, duck: Duck) -> None:
        self.duck, self.copies = duck, dict[FunctionType, FunctionType]()

    def __call__(self, value: Any) -> Any:
        """What takes the place of a value that a function names."""
        if value is np.r_:
            return _Joiner(value, np.hstack)
        if value is np.c_:
            return _Joiner(value, np.column_stack)
        is_constructor = any(value is constructor for constructor in _CONSTRUCTORS)
        if value is np or value is np.linalg or is_constructor or isinstance(value, _NUMPY_FUNCTIONS):
            return _StandIn(value, self)
        return self.copy(value) if _is_users(value) else value

    def copy(self, function: FunctionType) -> FunctionType:
        if function not in self.copies:
            names, cells = dict(function.__globals__), function.__closure__ or ()
            copied = tuple(CellType() for _ in cells)
            copy = self.copies[function] = FunctionType(function.__code__, names, None, function.__defaults__, copied)
            copy.__kwdefaults__ = function.__kwdefaults__
            names.update({name: self(value) for name, value in _globals_used(function).items()})
            for cell, original in zip(copied, cells, strict=True):
                cell.cell_contents = self(_contents(original))
        return self.copies[function]


class _StandIn:
    """For NumPy or a function of it. Lists of ducks become ducks, and so do new arrays of floats."""

    def __init__(self, original: Any, rebind: _Rebinder) -> None:
        self._original, self._rebind = original, rebind

    def __getattr__(self, name: str) -> Any:
        return self._rebind(getattr(self._original, name))

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        function = self._original
        if function not in _OF_SEQUENCES:
            args = tuple(gather(arg) if isinstance(arg, list | tuple) and holds_duck(arg) else arg for arg in args)
        if function not in _CONSTRUCTORS:
            return function(*args, **kwargs)
        made = _ON_DUCKS.get(function, function)(*args, **kwargs)
        is_double = isinstance(made, np.ndarray) and made.dtype in (float, complex)
        return self._rebind.duck.like(made) if is_double else made


class _Joiner:
    """For `np.r_` and `np.c_`."""

    def __init__(self, original: Any, join: Callable[..., Any]) -> None:
        self.original, self.join = original, join

    def __getitem__(self, key: Any) -> Any:
        parts = key if isinstance(key, tuple) else (key,)
        if not holds_duck(parts) or any(isinstance(part, str | slice) for part in parts):
            return self.original[key]
        parts = tuple(gather(part) if holds_duck(part) else part for part in parts)
        return np.vstack(parts) if self.original is np.r_ and np.ndim(parts[0]) == 2 else self.join(parts)


def _asarray(a: Any, dtype: Any = None) -> Any:
    if not isinstance(a, Duck):
        return np.asarray(a, dtype)
    return a if dtype is None or a.dtype == dtype else a.astype(dtype)


_ON_DUCKS: dict[Any, Callable[..., Any]] = {
    np.asarray: _asarray,
    np.array: lambda a, dtype=None: _asarray(a, dtype).copy(),
    np.full: lambda shape, fill_value, dtype=None: _asarray(np.broadcast_to(fill_value, shape), dtype).copy(),
    np.empty: np.zeros,
    np.empty_like: np.zeros_like,
}

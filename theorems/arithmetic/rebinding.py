"""The NumPy that its protocols cannot reach: `np.array([a, b])`, `np.sum([a, b])`, writing into `np.zeros(n)`.

A function that uses these is run again as a copy, in which the names for NumPy are bound to stand-ins.
The function itself, its module and NumPy are left as they are.
"""

import sys
from collections.abc import Callable
from types import BuiltinFunctionType, CellType, CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from .duck import Duck
from .layout import first_duck, gather, holds_duck
from .signals import Escaped, unswallowed

_CONSTRUCTORS: set[Any] = {
    *(np.array, np.asarray, np.copy, np.diag, np.empty, np.eye, np.full, np.identity, np.ones, np.zeros),
    *(np.empty_like, np.full_like, np.ones_like, np.zeros_like, np.arange, np.linspace, np.tri),
}
_OF_SEQUENCES = {np.column_stack, np.concatenate, np.hstack, np.linalg.multi_dot, np.stack, np.vstack}
_LIBRARIES = {*sys.stdlib_module_names, "numpy", "scipy", "theorems"}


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
            if isinstance(value, FunctionType) and _is_users(value) and value not in found:
                found.append(value)
    return found


def nested_code(function: Callable[..., Any]) -> list[CodeType]:
    found = [function.__code__] if hasattr(function, "__code__") else []
    for code in found:
        found += [inner for inner in code.co_consts if isinstance(inner, CodeType)]
    return found


def _globals_used(function: FunctionType) -> dict[str, Any]:
    names = (name for code in nested_code(function) for name in code.co_names)
    return {name: function.__globals__[name] for name in names if name in function.__globals__}


def _contents(cell: CellType) -> Any:
    return None if cell == CellType() else cell.cell_contents


def _is_users(value: Any) -> bool:
    """Whether a function or a module is the user's own, and not a library's."""
    if isinstance(value, FunctionType):
        module, file = str(value.__module__), value.__code__.co_filename
    elif isinstance(value, ModuleType):
        module, file = value.__name__, vars(value).get("__file__") or ""
    else:
        return False
    return "-packages" not in file and module.partition(".")[0] not in _LIBRARIES


def _is_numpy(value: Any) -> bool:
    if isinstance(value, BuiltinFunctionType | FunctionType):
        return value in _CONSTRUCTORS or isinstance(getattr(value, "__self__", None), np.ufunc)
    return value is np or value is np.linalg or isinstance(value, np.ufunc | type(np.sum))


class _Rebinder:
    def __init__(self, duck: Duck) -> None:
        self.duck, self.copies = duck, dict[FunctionType, FunctionType]()

    def __call__(self, value: Any) -> Any:
        """What takes the place of a value that a function names."""
        if value is np.r_:
            return _Joiner(value, np.hstack)
        if value is np.c_:
            return _Joiner(value, np.column_stack)
        if isinstance(value, FunctionType) and _is_users(value):
            return self.copy(value)
        return _StandIn(value, self) if _is_numpy(value) or _is_users(value) else value

    def copy(self, function: FunctionType) -> FunctionType:
        if function not in self.copies:
            names, cells = dict(function.__globals__), function.__closure__ or ()
            copied = tuple(CellType() for _ in cells)
            copy = self.copies[function] = FunctionType(function.__code__, names, closure=copied)
            copy.__defaults__ = tuple(map(self, function.__defaults__ or ()))
            copy.__kwdefaults__, copy.__dict__ = function.__kwdefaults__, function.__dict__
            names.update({name: self(value) for name, value in _globals_used(function).items()})
            for cell, original in zip(copied, cells, strict=True):
                cell.cell_contents = self(_contents(original))
        return self.copies[function]


class _StandIn:
    """For a module, or a function of NumPy. Lists of ducks become ducks, and so do new arrays of floats."""

    def __init__(self, original: Any, rebind: _Rebinder) -> None:
        self._original, self._rebind = original, rebind

    def __getattr__(self, name: str) -> Any:
        return self._rebind(getattr(self._original, name))

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        function = self._original
        if function in _OF_SEQUENCES and isinstance(args[0], list | tuple):
            args = (_gathered(args[0]), *args[1:])
        elif function is not np.block:
            args = _gathered(args)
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
        parts = _gathered(parts)
        return np.vstack(parts) if self.original is np.r_ and np.ndim(parts[0]) == 2 else self.join(parts)


def _gathered(values: Any) -> tuple[Any, ...]:
    return tuple(gather(value) if isinstance(value, list | tuple) and holds_duck(value) else value for value in values)


def _array(a: Any, dtype: Any = None, *, copy: bool | None = True, ndmin: int = 0) -> Any:
    a = _asarray(a, dtype)
    return (a.copy() if copy else a).reshape((1,) * (ndmin - a.ndim) + a.shape)


def _arange(*ends: Any, dtype: Any = None) -> Any:
    plain: list[Any] = [end.concrete() if isinstance(end, Duck) else end for end in ends]
    return np.arange(*plain, dtype=dtype)


def _asarray(a: Any, dtype: Any = None) -> Any:
    if not isinstance(a, Duck):
        return np.asarray(a, dtype)
    return a if dtype is None or a.dtype == dtype else a.astype(dtype)


_ON_DUCKS: dict[Any, Callable[..., Any]] = {
    np.asarray: _asarray,
    np.array: _array,
    np.arange: _arange,
    np.full: lambda shape, fill_value, dtype=None: _asarray(np.broadcast_to(fill_value, shape), dtype).copy(),
    np.empty: np.zeros,
    np.empty_like: np.zeros_like,
}

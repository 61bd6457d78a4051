"""For a function with no source. Its operators and literals go unseen, but what it calls by name need not."""

from types import FunctionType, ModuleType
from typing import Any

from theorems.arithmetic.readers import reader

from .source import nested


def with_routed_names(function: FunctionType) -> FunctionType:
    """A copy, in which the names of modules and functions lead to the reader."""
    names = function.__globals__
    used = {name for code in nested(function.__code__) for name in code.co_names} & names.keys()
    routed = names | {name: _routed(names[name]) for name in used}
    copy = FunctionType(function.__code__, routed, function.__name__, function.__defaults__, function.__closure__)
    copy.__kwdefaults__ = function.__kwdefaults__
    return copy


def _routed(value: Any) -> Any:
    is_function = callable(value) and hasattr(value, "__name__") and not isinstance(value, type)
    return _Routed(value) if is_function or isinstance(value, ModuleType) else value


class _Routed:
    def __init__(self, target: Any) -> None:
        self._target = target

    def __getattr__(self, name: str) -> Any:
        return _routed(getattr(self._target, name))

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return reader().callee(self._target)(*args, **kwargs)

"""The value of a variable may be lists, tuples and dicts of arrays."""

from collections.abc import Callable
from typing import Any

import numpy as np

from theorems.arithmetic import Duck


def each_leaf(value: Any, f: Callable[[Any], Any]) -> Any:
    if type(value) in (list, tuple):
        return type(value)(each_leaf(item, f) for item in value)
    if type(value) is dict:
        return {key: each_leaf(item, f) for key, item in value.items()}
    return f(value)


def own_copy(value: Any) -> Any:
    """For a function that may write to its argument."""
    return each_leaf(value, lambda leaf: leaf.copy() if isinstance(leaf, Duck | np.ndarray | set | bytearray) else leaf)

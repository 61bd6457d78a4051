"""NumPy functions that only move entries about, for every kind of duck.

Each runs NumPy's own function on the entries' positions and gathers the result, so it cannot disagree.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import as_strided

from theorems.inputs import Array

from .duck import FUNCTIONS, Duck, duck_among, implements


def _rearrange(function: Callable[..., Array], arrays: Any, *args: Any, **kwargs: Any) -> Any:
    leaves: list[Any] = []
    taken = 1  # position 0 stands for the zeros that `diag`, `tril` and `pad` fill in

    def positions(node: Any) -> Any:
        nonlocal taken
        if isinstance(node, list | tuple):
            return [positions(child) for child in node]
        leaves.append(node)
        taken += np.size(node)
        return np.arange(taken - np.size(node), taken).reshape(np.shape(node))

    args = tuple(arg.concrete() if isinstance(arg, Duck) else arg for arg in args)
    where = function(positions(arrays), *args, **kwargs)
    duck = duck_among(*leaves)
    if len(leaves) == 1 and not isinstance(where, list) and where.all():
        return type(duck)(duck.ravel().data[where - 1])
    parts = [duck.like(leaf).ravel().data for leaf in leaves]
    if any(part.dtype == object for part in parts):
        parts = [duck.apply(np.positive, type(duck)(part)) for part in parts]
    zero = duck.like(np.zeros(1, float if parts[0].dtype == object else parts[0].dtype))
    pool = np.concatenate([zero.data, *parts])
    return [type(duck)(pool[part]) for part in where] if isinstance(where, list) else type(duck)(pool[where])


def _view(function: Callable[..., Any], a: Any, *args: Any, **kwargs: Any) -> Any:
    """Where NumPy gives views, a write must go through here too: the first case's view is extended to all."""
    if isinstance(a, Duck) and not holds_duck(args):
        first = function(a.data[..., 0], *args, **kwargs)
        parts = first if isinstance(first, list) else [first]
        if all(np.may_share_memory(part, a.data) or not np.size(part) for part in parts):
            views = [type(a)(as_strided(p, (*p.shape, a.cases), (*p.strides, a.data.strides[-1]))) for p in parts]
            return views if isinstance(first, list) else views[0]
    return _rearrange(function, a, *args, **kwargs)


def first_duck(value: Any) -> Duck | None:
    """The value if it is a duck, or else the first one in its nested lists."""
    if isinstance(value, list | tuple):
        return next((duck for duck in map(first_duck, value) if duck is not None), None)
    return value if isinstance(value, Duck) else None


def holds_duck(value: Any) -> bool:
    return first_duck(value) is not None


def gather(nested: Any) -> Any:
    """`np.array`, of lists that hold a duck."""
    return _rearrange(np.array, nested)


_function: Any
for _function in (
    *(np.block, np.column_stack, np.concatenate, np.diagflat, np.hstack, np.repeat, np.roll, np.stack, np.tile),
    *(np.tril, np.triu, np.vstack),
):
    FUNCTIONS[_function] = partial(_rearrange, _function)

for _function in (
    *(np.array_split, np.atleast_1d, np.atleast_2d, np.broadcast_to, np.diag, np.diagonal, np.expand_dims, np.flip),
    *(np.fliplr, np.flipud, np.moveaxis, np.rot90, np.split, np.squeeze, np.swapaxes),
):
    FUNCTIONS[_function] = partial(_view, _function)

for _name in ("shape", "ndim", "real", "imag"):
    FUNCTIONS[getattr(np, _name)] = partial(lambda name, a: getattr(a, name), _name)

for _name in ("copy", "ravel", "reshape", "transpose"):
    FUNCTIONS[getattr(np, _name)] = partial(lambda name, a, *args, **kwargs: getattr(a, name)(*args, **kwargs), _name)

FUNCTIONS[np.size] = lambda a, axis=None: a.size if axis is None else a.shape[axis]
FUNCTIONS[np.iscomplexobj] = lambda a: a.is_complex
FUNCTIONS[np.matrix_transpose] = lambda a: a.mT
FUNCTIONS[np.append] = lambda a, b, axis=None: np.concatenate([a, b], axis=axis)
FUNCTIONS[np.meshgrid] = lambda *vectors, indexing="xy": tuple(
    _rearrange(lambda places: list(np.meshgrid(*places, indexing=indexing)), vectors)
)
FUNCTIONS[np.insert] = lambda a, obj, values, axis=None: _rearrange(
    lambda places: np.insert(places[0], obj, places[1], axis), [a, values]
)
FUNCTIONS[np.pad] = lambda a, pad_width: _rearrange(np.pad, a, pad_width)
FUNCTIONS[np.full_like] = lambda a, fill_value: a.like(np.zeros(a.shape, a.dtype)) + fill_value
FUNCTIONS[np.zeros_like] = FUNCTIONS[np.empty_like] = lambda a, dtype=None: a.like(np.zeros(a.shape, dtype or a.dtype))
FUNCTIONS[np.ones_like] = lambda a, dtype=None: a.like(np.ones(a.shape, dtype or a.dtype))
FUNCTIONS[np.nonzero] = lambda a: np.nonzero(a.truth().concrete())
FUNCTIONS[np.flatnonzero] = lambda a: np.flatnonzero(a.truth().concrete())
FUNCTIONS[np.ix_] = lambda *vectors: tuple(
    np.reshape(vector, [-1 if j == i else 1 for j in range(len(vectors))]) for i, vector in enumerate(vectors)
)


@implements(np.take)
def take(a: Any, indices: Any, axis: int | None = None) -> Any:
    a = duck_among(a, indices).like(a)
    return a.ravel()[indices] if axis is None else a[(slice(None),) * a.axis(axis) + (indices,)]


@implements(np.take_along_axis)
def take_along_axis(a: Any, indices: Any, axis: int) -> Any:
    duck = duck_among(a, indices)
    return type(duck)(np.take_along_axis(duck.like(a).data, duck.like(indices).integers(), duck.like(a).axis(axis)))


@implements(np.delete)
def delete(a: Any, index: Any, axis: int | None = None) -> Any:
    if not isinstance(index, Duck) or index.ndim:
        return _rearrange(np.delete, a, index, axis=axis)
    length = np.size(a, axis)
    kept = np.arange(length - 1)[:, None]
    return take(a, type(index)(kept + (kept >= index.integers() % length)), axis)


@implements(np.unravel_index)
def unravel_index(index: Duck, shape: tuple[int, ...]) -> tuple[Duck, ...]:
    return tuple(type(index)(part) for part in np.unravel_index(index.integers(), shape))


@implements(np.fill_diagonal)
def fill_diagonal(a: Duck, value: Any) -> None:
    a[np.diag_indices(min(a.shape))] = value


@implements(np.where)
def where(condition: Any, *choices: Any) -> Any:
    if not choices:
        return np.nonzero(condition)
    duck = duck_among(condition, *choices)
    mask = condition.truth().data if isinstance(condition, Duck) else np.asarray(condition)[..., None]
    return type(duck)(np.where(mask, *map(duck.lift, choices)))


@implements(np.select)
def select(conditions: Any, choices: Any, default: Any = 0) -> Any:
    for condition, choice in zip(conditions[::-1], choices[::-1], strict=True):
        default = np.where(condition, choice, default)
    return default

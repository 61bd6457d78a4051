"""Named sizes, their ranges, and the combinations of them that a claim covers."""

import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from numbers import Integral
from typing import Any, TypeAlias

from theorems.inputs import InputError, whole

from .driving import examples, is_strategy

Size: TypeAlias = int | str
Sizes: TypeAlias = Mapping[str, int]
DEFAULT_RANGE = range(1, 7)
LARGEST_SIZE = 100_000
MOST_COMBINATIONS = 200_000


def resolve(size: Size, sizes: Sizes) -> int:
    return sizes[size] if isinstance(size, str) else size


def arguments(function: Callable[..., Any], available: Iterable[str]) -> tuple[str, ...]:
    """The names among `available` that a function takes."""
    parameters, available = inspect.signature(function).parameters, tuple(available)
    if any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters.values()):
        return available
    return tuple(name for name in parameters if name in available)


def lacking(function: Callable[..., Any], available: Iterable[str]) -> tuple[str, ...]:
    """What else it needs."""
    return tuple(
        name
        for name, parameter in inspect.signature(function).parameters.items()
        if name not in available
        and parameter.default is parameter.empty
        and parameter.kind not in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD)
    )


def unknown_argument(who: str, name: str, available: Iterable[str]) -> InputError:
    known = ", ".join(name for name in available if not name.startswith("_")) or "none"
    return InputError(f"{who} takes {name!r}, which has no space and is not a size (known here: {known})")


def choices(name: str, values: Any, earlier: Sizes) -> Sequence[int]:
    """What a size may be, given the sizes before it."""
    if is_strategy(values):
        values = examples(values)
    elif callable(values):
        if lacks := lacking(values, earlier):
            raise unknown_argument(f"the range of {name}", lacks[0], earlier)
        values = values(**{key: earlier[key] for key in arguments(values, earlier)})
    if values is None:
        return DEFAULT_RANGE
    if isinstance(values, Integral):
        values = [values]
    if not isinstance(values, Iterable) or isinstance(values, str):
        raise InputError(f"the size {name} must be a number, a range or a function of earlier sizes, not {values!r}")
    if isinstance(values, range) and values:
        whole(max(values[0], values[-1]), f"the size {name}", 0, LARGEST_SIZE)
    return sorted({whole(value, f"the size {name}", 0, LARGEST_SIZE) for value in values})


def combinations(ranges: Mapping[str, Any]) -> list[dict[str, int]]:
    """Every combination of sizes, the smallest first."""
    frames: list[dict[str, int]] = [{}]
    for name, values in ranges.items():
        fixed = None if callable(values) else choices(name, values, {})
        extended: list[dict[str, int]] = []
        for frame in frames:
            extended += ({**frame, name: n} for n in (choices(name, values, frame) if fixed is None else fixed))
            if len(extended) > MOST_COMBINATIONS:
                raise InputError(f"the sizes have more than {MOST_COMBINATIONS:,} combinations; narrow their ranges")
        if not extended:
            raise InputError(f"the range of the size {name} is empty")
        frames = extended
    return sorted(frames, key=extent)


def public(sizes: Sizes) -> dict[str, int]:
    return {name: n for name, n in sizes.items() if not name.startswith("_")}


def extent(sizes: Sizes) -> int:
    return sum(public(sizes).values())

"""The flat vector of reals from which a case is built."""

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, lru_cache

import numpy as np

from theorems.arithmetic.numbers import simple_fraction
from theorems.inputs import Array, InputError

MOST_PARAMETERS = 200_000


@dataclass(frozen=True)
class Block:
    """The parameters that a builder takes in one draw."""

    where: slice
    shape: tuple[int, ...]
    low: float
    high: float
    whole: bool
    positive: bool

    @property
    def plainest(self) -> float:
        return 1.0 if self.positive else min(max(0.0, self.low), self.high)


class Draw:
    """Hands a builder its parameters, in whichever arithmetic they are.

    Without parameters it is a dry run, which hands out the plainest values and records the blocks.
    """

    def __init__(self, parameters: Array | None = None) -> None:
        self.parameters = parameters
        self.blocks: list[Block] = []
        self._taken = 0

    def __call__(
        self, *shape: int, low: float = -np.inf, high: float = np.inf, whole: bool = False, positive: bool = False
    ) -> Array:
        where = slice(self._taken, self._taken + math.prod(shape))
        self._taken = where.stop
        if self.parameters is not None:
            values = self.parameters[where].reshape(shape).copy()
        elif self._taken > MOST_PARAMETERS:
            raise InputError(f"a case may have at most {MOST_PARAMETERS:,} parameters, and these sizes need more")
        else:
            self.blocks.append(Block(where, shape, 0.0 if positive else low, high, whole, positive))
            values = np.full(shape, self.blocks[-1].plainest)
        if whole:
            values = values.astype(int)
        if isinstance(values, np.ndarray) and not shape:
            return int(values) if whole else values[()]
        return values


@dataclass(frozen=True)
class Layout:
    """The blocks of a parameter vector, and its bounds as columns: one row for each parameter."""

    blocks: tuple[Block, ...]

    @property
    def size(self) -> int:
        return self.blocks[-1].where.stop if self.blocks else 0

    def _column(self, field: str, dtype: type = float) -> Array:
        values: Array = np.array([getattr(block, field) for block in self.blocks], dtype)
        return np.repeat(values, [math.prod(block.shape) for block in self.blocks])[:, None]

    low = cached_property(lambda self: self._column("low"))
    high = cached_property(lambda self: self._column("high"))
    plainest = cached_property(lambda self: self._column("plainest"))
    whole = cached_property(lambda self: self._column("whole", bool))
    positive = cached_property(lambda self: self._column("positive", bool))

    def confine(self, parameters: Array) -> Array:
        """Move each column to a nearby valid parameter vector."""
        inside = np.clip(np.where(self.whole, np.rint(parameters), parameters), self.low, self.high)
        return np.where((self.positive & (inside <= 0)) | ~np.isfinite(inside), self.plainest, inside) + 0.0


@lru_cache(4096)
def rational(parameter: float) -> Fraction:
    """The exact meaning of a parameter: the simple fraction that rounds to it, or else its own value."""
    return simple_fraction(parameter, 10**6) or Fraction(parameter)

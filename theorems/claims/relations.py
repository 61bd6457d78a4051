"""Relations that keep both sides, so that there is a margin to search on and a witness to show."""

from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

import numpy as np
from flint import arb

from theorems.arithmetic import Batch, Duck, Exact, IllFormed, Undefined, hermitian_part, numbers, require_hermitian
from theorems.arithmetic.batch import is_positive_definite
from theorems.arithmetic.layout import gather, holds_duck
from theorems.inputs import Array, InputError

from .estimate import Effort, Estimate, Interval, with_error

TIE = 1e-12
"""A relative gap that floats cannot tell from equality."""
STRICT_TIE = -1e-300
"""The margin of `lt` or `gt` where the sides are equal: a violation, but the least one."""


@dataclass(frozen=True, eq=False, repr=False)
class Relation:
    left: Any
    symbol: str
    right: Any = None
    note: str = ""
    errors: Any = None
    """Where the sides were expectations: the half-widths of their intervals."""

    @property
    def is_bare(self) -> bool:
        """A plain truth value, kept in `left`."""
        return not self.symbol

    @property
    def is_strict(self) -> bool:
        return self.symbol in ("<", ">")

    @property
    def is_estimated(self) -> bool:
        return isinstance(self.left, Estimate)

    @property
    def ordered(self) -> tuple[Any, Any]:
        """The side that should be the smaller, then the other."""
        return (self.right, self.left) if self.symbol in ("≥", ">") else (self.left, self.right)

    def gap(self) -> Any:
        """What must not be negative, entry by entry, in the arithmetic of the sides."""
        if self.is_bare:
            return np.where(self.left, 1.0, -1.0)
        small, large = self.ordered
        difference = large - small
        if self.symbol == "≼":
            if isinstance(difference, np.ndarray) and not np.isfinite(difference).all():
                return np.full(len(difference), np.nan)
            return np.linalg.eigvalsh(difference)
        return -np.abs(difference) if self.symbol == "=" else difference

    def signed_gap(self) -> Any:
        """The same, but for an equation the difference of the sides, whichever way it goes."""
        return self.right - self.left if self.symbol == "=" else self.gap()

    def _magnitudes(self) -> tuple[Array, Array]:
        return np.abs(columns(self.left)).max(axis=0), np.abs(columns(self.right)).max(axis=0)

    def scale(self) -> Array:
        """For each case, the size of the larger side."""
        return np.ones(1) if self.is_bare else np.maximum(*self._magnitudes())

    def margins(self) -> Array:
        """Relative gaps, with a row for each entry and a column for each case. NaN where undefined."""
        gaps = columns(self.gap())
        if self.is_bare:
            return gaps
        left, right = self._magnitudes()
        scale = np.maximum(left, right)
        margins = gaps / scale
        # Against zero the relative gap is ±1, with no slope: the gap itself has to do.
        if (zero := scale == 0 if self.symbol == "≼" and len(gaps) > 1 else np.minimum(left, right) == 0).any():
            margins = np.where(zero, np.arcsinh(gaps), margins)
        if self.is_strict:
            margins = np.where(gaps == 0, STRICT_TIE, margins)
        return margins if np.isfinite(scale).all() else np.where(np.isfinite(scale), margins, np.nan)

    def holds(self, floor: float = 1e-4) -> Array:
        """For each case, whether it holds up to rounding, taking the sides to be at least `floor` in size."""
        if self.symbol == "=" and isinstance(self.left, Batch) and not (gaps := columns(self.signed_gap())).any():
            return np.ones(gaps.shape[1], bool)  # as for a premise that is built in
        scale = self.scale()
        slack = np.where(np.isfinite(scale), TIE * np.maximum(scale, floor), np.nan)
        if self.symbol == "≼" and isinstance(difference := self.right - self.left, Batch):
            return is_positive_definite(difference.data, -slack)  # far cheaper than the eigenvalues
        gaps = columns(self.gap())
        return (gaps > 0 * slack if self.is_strict else gaps >= -slack).all(axis=0)

    def exactly(self) -> tuple[bool | None, float]:
        """In exact arithmetic: whether it holds (None for a tie that balls cannot break), and how far it may fail."""
        if self.is_bare:
            return bool(np.all(self.left)), 1.0
        gaps = list(Exact.lift(replace(self, left=Exact(Exact.lift(self.left))).gap()).flat)
        if not all(map(numbers.is_finite, gaps)):
            raise Undefined("a side is undefined")
        if any(gap <= 0 if self.is_strict else gap < 0 for gap in gaps):
            return False, max(-float(arb(gap)) for gap in gaps if gap <= 0)
        if all(gap > 0 if self.is_strict else gap >= 0 for gap in gaps):
            return True, 0.0
        return None, max(-float(arb(gap).lower()) for gap in gaps)

    def measured(self, effort: Effort) -> tuple["Relation", Interval]:
        """For expectations: this relation between values, and the larger side less the smaller."""
        small, large = self.ordered
        difference = large - small
        both = Estimate.stack([self.left + 0 * difference, self.right + 0 * difference, difference]).sharpen(effort)
        sides = Relation(both.value[0], self.symbol, both.value[1], errors=both.error[:2])
        return sides, replace(both, value=both.value[2], error=both.error[2], spread=both.spread[2])

    def __bool__(self) -> bool:
        """True unless it fails by more than rounding or noise explains."""
        if isinstance(self.left, Exact) or isinstance(self.right, Exact):
            return self.exactly()[0] is not False
        if self.is_estimated:
            difference = self.ordered[1] - self.ordered[0]
            excess = np.abs(difference.value) if self.symbol == "=" else -difference.value
            scale = np.maximum(np.abs(self.left.value), np.abs(self.right.value))
            return bool(np.all(excess <= difference.high - difference.value + TIE * scale))
        if np.isnan(self.scale()).any():
            raise FloatingPointError(f"a side of {self.symbol} is NaN")
        against_zero = not self.is_bare and not np.minimum(*self._magnitudes()).any()
        return bool(Batch(self.holds(floor=1.0 if against_zero else 1e-300)))

    def __repr__(self) -> str:
        if self.is_bare:
            return self.note or str(bool(np.all(self.left)))
        if self.errors is not None:
            return f" {self.symbol} ".join(map(with_error, (self.left, self.right), self.errors))
        return f"{show(self.left)} {self.symbol} {show(self.right)}"


def columns(value: Any) -> Array:
    """Entries down, cases across."""
    return value.data.reshape(-1, value.cases) if isinstance(value, Batch) else np.reshape(value, (-1, 1))


def show(value: Any) -> str:
    """A value on one line, with enough digits to see a small violation."""
    if isinstance(value, float | np.ndarray | np.number) and np.asarray(value).dtype.kind in "fc":
        text = np.array2string(np.asarray(value) + 0.0, separator=", ", formatter={"all": "{:.10g}".format})
        return " ".join(text.split())
    return repr(value.tolist() if isinstance(value, np.ndarray | np.generic) else value)


def _side(value: Any) -> Any:
    if isinstance(value, Duck):
        return value.astype(float) if value.dtype.kind in "biu" else value.copy()
    if holds_duck(value):
        return _side(gather(value))
    array = np.asarray(value)
    if array.dtype.kind == "O" and all(hasattr(item, "__float__") for item in array.flat):
        return array.astype(float)
    if array.dtype.kind not in "biufc":
        raise InputError(f"a side of a relation must be a number or an array, not {value!r}")
    return array.astype(complex if array.dtype.kind == "c" else float)


def _floats_would_lose(left: Any, right: Any) -> bool:
    """Whether two of Python's exact numbers are too near or too large for floats. Their order is kept instead."""
    if not (isinstance(left, int | Fraction) and isinstance(right, int | Fraction)):
        return False
    size = abs(Fraction(left)) + abs(Fraction(right))
    return size > 10**300 or 0 < abs(Fraction(left - right)) * 10**10 < size


def _sides(left: Any, right: Any, name: str) -> tuple[Any, Any]:
    if isinstance(left, Estimate) or isinstance(right, Estimate):
        left, right = Estimate.of(left), Estimate.of(right)
    elif _floats_would_lose(left, right):
        left, right = _side((left > right) - (left < right)), _side(0)
    else:
        left, right = _side(left), _side(right)
    if left.shape != right.shape:
        try:
            shape = np.broadcast_shapes(left.shape, right.shape)
        except ValueError:
            shape = None
        if shape not in (left.shape, right.shape):  # a row against a column would compare every pair
            raise InputError(f"the sides of {name} have shapes {left.shape} and {right.shape}, which do not match")
    return left, right


def _real(side: Any, name: str) -> Any:
    if isinstance(side, Estimate) or not np.iscomplexobj(side):
        return side
    if isinstance(side, Exact):
        imaginary = any(abs(part) > 0 for part in side.imag.entries.flat)
    else:
        imaginary = bool(np.any(np.abs(side.imag) > 1e-8 * np.maximum(1e-4, np.max(np.abs(side)))))
    if imaginary:
        raise IllFormed(f"a side of {name} is not real; compare its real part or its modulus")
    return side.real


def _order(left: Any, symbol: str, right: Any, name: str) -> Relation:
    left, right = _sides(left, right, name)
    return Relation(_real(left, name), symbol, _real(right, name))


def le(left: Any, right: Any) -> Relation:
    """left ≤ right, entry by entry."""
    return _order(left, "≤", right, "le")


def lt(left: Any, right: Any) -> Relation:
    """left < right, entry by entry. A tie refutes it only when it is exact."""
    return _order(left, "<", right, "lt")


def ge(left: Any, right: Any) -> Relation:
    """left ≥ right, entry by entry."""
    return _order(left, "≥", right, "ge")


def gt(left: Any, right: Any) -> Relation:
    """left > right, entry by entry. A tie refutes it only when it is exact."""
    return _order(left, ">", right, "gt")


def eq(left: Any, right: Any) -> Relation:
    """left = right, entry by entry."""
    left, right = _sides(left, right, "eq")
    return Relation(left, "=", right)


def loewner_le(left: Any, right: Any) -> Relation:
    """right − left is positive semidefinite. The sides are symmetric or Hermitian; either may be 0."""
    sides = list(_sides(left, right, "loewner_le"))
    for i, name in enumerate(("left", "right")):
        if isinstance(sides[i], Estimate):
            raise InputError("loewner_le cannot compare estimates")
        if isinstance(sides[i], np.ndarray) and not sides[i].ndim and sides[i] == 0:
            sides[i] = np.zeros(sides[1 - i].shape)
        require_hermitian(sides[i], f"the {name} side of loewner_le")
    if sides[0].shape != sides[1].shape:
        raise InputError(f"the sides of loewner_le have shapes {sides[0].shape} and {sides[1].shape}")
    return Relation(hermitian_part(sides[0]), "≼", hermitian_part(sides[1]))

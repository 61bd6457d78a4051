"""One case in three forms: in floats, exactly, and nudged to measure its rounding."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

import numpy as np

from theorems.arithmetic import Exact, Unsupported
from theorems.inputs import Array

from .domain import Domain
from .parameters import rational
from .space import Sizes
from .values import each_leaf

Nudge = Callable[[Array], Array]
"""Gives the signed step for each of some values."""


@dataclass(frozen=True, eq=False)
class Case:
    sizes: Sizes
    parameters: Array | None
    """From these the domain's spaces build their values, which are then exact members of the spaces."""
    given: Mapping[str, Any] = field(default_factory=dict)
    """Values that come as they are, from Hypothesis or from a caller. Their floats may have been rounded."""

    def _values(self, domain: Domain, parameters: Any, given: Mapping[str, Any]) -> dict[str, Any]:
        built = {} if parameters is None else domain.build(parameters, self.sizes)
        return {**self.sizes, **built, **given}

    def plain(self, domain: Domain) -> dict[str, Any]:
        return self._values(domain, self.parameters, self.given)

    def as_given(self, domain: Domain) -> "Case":
        """The case of a caller who passes this one's floats."""
        values = self.plain(domain)
        return Case(self.sizes, None, {name: values[name] for name in domain.variables})

    def exact(self, domain: Domain) -> dict[str, Any]:
        parameters = None if self.parameters is None else Exact.of([rational(x) for x in self.parameters])
        values = self._values(domain, parameters, self.given)
        return {**values, **{name: each_leaf(values[name], _exactly) for name in domain.variables}}

    def nudged(self, domain: Domain, nudge: Nudge, off_bounds: bool = False) -> "Case":
        """Parameters that lie on a bound stay there, unless `off_bounds`."""

        def move(value: Any) -> Any:
            if not _is_float(value):
                return value
            return value + nudge(np.real(value)) + (1j * nudge(np.imag(value)) if np.iscomplexobj(value) else 0)

        parameters = self.parameters
        if parameters is not None:
            layout = domain.layout(self.sizes)
            low, high = layout.low[:, 0], layout.high[:, 0]
            free = ~layout.whole[:, 0] & (off_bounds | ((low < parameters) & (parameters < high)))
            parameters = np.clip(parameters + free * nudge(parameters) * np.minimum(1, high - low), low, high)
        return Case(self.sizes, parameters, {name: each_leaf(value, move) for name, value in self.given.items()})

    def reals(self) -> Array:
        """All the floats that go into the case."""
        found = [np.zeros(0) if self.parameters is None else self.parameters]
        each_leaf(list(self.given.values()), lambda x: found.append(np.abs(np.ravel(x))) if _is_float(x) else None)
        return np.concatenate(found)


def _is_float(value: Any) -> bool:
    return isinstance(value, float | complex) or (
        isinstance(value, np.ndarray | np.generic) and value.dtype.kind in "fc"
    )


def _exactly(value: Any) -> Any:
    if value is None or isinstance(value, Exact | bool | str | bytes):
        return value
    if _is_float(value):
        return Exact.around(value)
    if isinstance(value, int | Fraction | np.integer) or (isinstance(value, np.ndarray) and value.dtype.kind in "iu"):
        return Exact.of(value)
    if isinstance(value, set | frozenset) and all(isinstance(item, int | str) for item in value):
        return value
    raise Unsupported(f"a value of type {type(value).__name__}")

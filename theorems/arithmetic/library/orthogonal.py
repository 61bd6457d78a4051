"""Families of polynomials, by recurrences in whole numbers, which keep a rational argument rational."""

from collections.abc import Callable, Iterator
from typing import Any

Recurrence = Callable[[int], tuple[int, int, int, int]]
"""For each k, the numbers a, b, c and d in d·Pₖ₊₁ = (a·x + b)·Pₖ − c·Pₖ₋₁, where P₀ = 1 and P₋₁ = 0."""

FAMILIES: dict[str, Recurrence] = {
    "power": lambda k: (1, 0, 0, 1),
    "chebyt": lambda k: (2 if k else 1, 0, 1, 1),
    "chebyu": lambda k: (2, 0, 1, 1),
    "legendre": lambda k: (2 * k + 1, 0, k, k + 1),
    "hermite": lambda k: (2, 0, 2 * k, 1),
    "hermitenorm": lambda k: (1, 0, k, 1),
    "laguerre": lambda k: (-1, 2 * k + 1, k, k + 1),
}


def members(family: str, x: Any, degree: int) -> Iterator[Any]:
    """P₀(x) and so on, up to this degree."""
    previous, current = 0 * x, 0 * x + 1
    yield current
    for k in range(degree):
        a, b, c, d = FAMILIES[family](k)
        previous, current = current, ((a * x + b) * current - c * previous) / d
        yield current

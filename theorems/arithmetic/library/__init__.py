"""Stand-ins for functions that NumPy's protocols do not reach. A new one is an entry in a table, under its name."""

from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import Any

from . import creation, python  # noqa: F401  (they fill the table)
from .creation import Joiner
from .python import StandInObject
from .table import STAND_INS, is_numeric, listed

__all__ = ["Joiner", "StandInObject", "find", "is_numeric", "listed"]

LOADED_ON_USE: dict[str, tuple[str, ...]] = {
    "math": ("python_math",),
    "cmath": ("python_math",),
    "statistics": ("python_statistics",),
    "numpy.poly1d": ("polynomial_classes",),
    "numpy.polynomial": ("polynomials", "polynomial_classes"),
    "scipy.linalg": ("scipy_linalg", "matrix_functions", "special_matrices"),
    "scipy.spatial.distance": ("distances",),
    "scipy.special": ("scipy_special",),
    "scipy.stats": ("scipy_stats", "distributions"),
}
"""The modules of ours that have the stand-ins for a package. Users who call none of it need not wait for it."""


@cache
def find(name: str) -> Callable[..., Any] | None:
    for package, modules in LOADED_ON_USE.items():
        if f"{name}.".startswith(f"{package}."):
            for module in modules:
                import_module(f"{__name__}.{module}")
    return STAND_INS.get(name)

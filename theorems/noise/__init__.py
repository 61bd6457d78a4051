"""Distributions of the response y. A coordinate may be constant."""

from .distributions import Discrete, Distribution
from .families import discrete, from_data, laplace, normal, resampled, student_t, uniform

__all__ = [
    "Discrete",
    "Distribution",
    "discrete",
    "from_data",
    "laplace",
    "normal",
    "resampled",
    "student_t",
    "uniform",
]

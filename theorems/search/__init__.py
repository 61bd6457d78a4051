"""Sample, climb, judge, simplify. The search knows no statistics."""

from .checking import Interrupted, check, check_premises
from .ratios import Tightest, tightest

__all__ = ["Interrupted", "Tightest", "check", "check_premises", "tightest"]

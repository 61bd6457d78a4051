"""Sample, climb, judge, simplify. The search knows no statistics."""

from .checking import Interrupted, check, check_premises
from .ratios import Tightest, tightest
from .result import Result, Verdict
from .witnesses import recheck

__all__ = ["Interrupted", "Result", "Tightest", "Verdict", "check", "check_premises", "recheck", "tightest"]

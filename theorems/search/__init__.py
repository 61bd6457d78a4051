"""Sample, climb, judge, simplify. The search knows no statistics."""

from .check import Interrupted, check, check_premises
from .result import Result, Verdict
from .tightest import Tightest, tightest
from .witnesses import recheck

__all__ = ["Interrupted", "Result", "Tightest", "Verdict", "check", "check_premises", "recheck", "tightest"]

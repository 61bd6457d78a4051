"""What a check found, and the witnesses that it saves."""

from .result import Result, Verdict
from .witnesses import recheck

__all__ = ["Result", "Verdict", "recheck"]

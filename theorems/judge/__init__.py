"""The judging of one case: exactly, numerically or statistically. It shares nothing with the search but the claim."""

from .judging import is_truly_ill_formed, judge
from .predicate import Answer, decide
from .ruling import Care, Finding, Ruling, Status

__all__ = ["Answer", "Care", "Finding", "Ruling", "Status", "decide", "is_truly_ill_formed", "judge"]

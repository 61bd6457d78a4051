"""What a claim ranges over: spaces, their parameters and sizes, and the bridge to Hypothesis."""

from .cases import Case
from .domain import Domain
from .space import Space

__all__ = ["Case", "Domain", "Space"]

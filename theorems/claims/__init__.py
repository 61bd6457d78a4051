"""What a claim states: relations, estimates, and the functions that return them."""

from .estimate import Estimate
from .relations import Relation, eq, ge, gt, le, loewner_le, lt

__all__ = ["Estimate", "Relation", "eq", "ge", "gt", "le", "loewner_le", "lt"]

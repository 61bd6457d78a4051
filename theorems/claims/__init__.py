"""What a claim is, and how one case of it is judged. Nothing here searches or prints."""

from .declaration import Claim, claim
from .estimate import Estimate
from .predicate import Answer
from .relations import Relation, eq, ge, gt, le, loewner_le, lt
from .space import Space

__all__ = ["Answer", "Claim", "Estimate", "Relation", "Space", "claim", "eq", "ge", "gt", "le", "loewner_le", "lt"]

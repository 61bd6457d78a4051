"""One body, three arithmetics: plain floats, a hidden batch axis, and rationals with balls."""

from . import composites, composites_linalg, layout  # noqa: F401  (they fill Duck's table of functions)
from .batch import Batch
from .duck import Duck
from .exact import Exact, in_balls, rigorously
from .matrices import IllFormed, adjoint, at_least, funm, hermitian_part, require_hermitian
from .rebinding import run_on_ducks
from .signals import Diverged, TooClose, Undefined, Unsupported, unswallowed

__all__ = [
    "Batch",
    "Diverged",
    "Duck",
    "Exact",
    "IllFormed",
    "TooClose",
    "Undefined",
    "Unsupported",
    "adjoint",
    "at_least",
    "funm",
    "hermitian_part",
    "in_balls",
    "require_hermitian",
    "rigorously",
    "run_on_ducks",
    "unswallowed",
]

"""Running a user's function on stand-ins, with every call and number in it accounted for.

NumPy's protocols see only what touches a stand-in: not `1 / 3`, `math.sqrt(2)` or `np.array([a, b])`. So a function
is run as a twin, compiled from its source with a question to the reader at each of these. Nothing shared is patched.
"""

from .batches import BatchReader
from .boundary import Boundary
from .exactly import ExactReader

__all__ = ["BatchReader", "Boundary", "ExactReader"]

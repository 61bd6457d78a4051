"""Where exact numbers meet floats. The judge disturbs them here, to see how much a result owes to their error."""

from collections.abc import Callable
from typing import Any

from theorems.arithmetic.ledger import Source
from theorems.inputs import Array


class Boundary:
    """This one disturbs nothing."""

    def outgoing(self, floats: Array) -> Array:
        """Arguments on their way into foreign code."""
        return floats

    def call(self, function: Callable[[], Any]) -> Any:
        return function()

    def incoming(self, floats: Array, source: Source) -> Array:
        """Results on their way back, and constants."""
        return floats

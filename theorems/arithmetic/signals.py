"""How a duck array stops a body. These are not `Exception`s, so that `except Exception` lets them by."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from theorems.inputs import Array

_raised: ContextVar[list["Signal"]] = ContextVar("raised")


class Signal(BaseException):
    def __init__(self, reason: str) -> None:
        super().__init__(reason)
        _raised.get([]).append(self)


class Unsupported(Signal):
    """The body needs something that this arithmetic cannot give."""


class Escaped(Unsupported):
    """A value was wanted as a float, or in a plain array."""


class TooClose(Unsupported):
    """The body branches on a comparison of balls that overlap."""


class UnknownRank(Unsupported):
    """Balls cannot tell a deficient matrix from an ill-conditioned one. Nor can floats."""


class Undefined(Signal):
    """The body compared a value that is not a number."""


class Diverged(Signal):
    """The cases of a batch take different branches. Those with the same label go the same way."""

    def __init__(self, labels: Array) -> None:
        super().__init__("a branch on the values")
        self.labels = labels


@contextmanager
def unswallowed() -> Iterator[None]:
    """Raise the block's first signal, even if a bare `except` or foreign code has caught it."""
    signals: list[Signal] = []
    token = _raised.set(signals)
    try:
        yield
    except Exception:
        if not signals:
            raise
    finally:
        _raised.reset(token)
    if signals:
        raise signals[0]

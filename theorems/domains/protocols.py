"""All that the engine knows of the sets and fits that variables may hold."""

from typing import Any, Protocol, runtime_checkable

KIND = "_kind"
"""A private size that picks among the kinds of value in a space, which are listed from the plainest."""


@runtime_checkable
class Region(Protocol):
    """A set in ℝⁿ. Its dimension stands for its shape."""

    n: int

    def project(self, y: Any) -> Any: ...


@runtime_checkable
class Approximate(Protocol):
    """A value that computes by an iterative solver."""

    accuracy: float
    """How far its results may be off, relative to the size of its arguments."""

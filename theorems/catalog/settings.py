"""The fits and distributions of the known counterexamples."""

from dataclasses import dataclass

import numpy as np

from theorems import convex, fits, noise
from theorems.fits import Fit
from theorems.inputs import Array
from theorems.noise import Distribution


@dataclass(frozen=True)
class Example:
    S: Fit
    L: Fit
    y: Distribution


def tile_in_ball(n: int) -> Example:
    """Example 2.2, and in more dimensions our reconstruction of it: the largest flat tile in the unit ball."""
    corner = np.append(np.full(n - 1, (n - 1) ** -0.5), 0)
    y = noise.uniform([*[-1] * (n - 1), 2], [*[1] * (n - 1), 2])
    return Example(fits.projection(convex.Box(-corner, corner)), fits.projection(convex.Ball(np.zeros(n), 1)), y)


def lasso_design() -> Array:
    """Example 4.1: 1,001 rows and three columns of unit length."""
    odd = np.arange(1, 1001) % 2
    rows = np.column_stack([np.ones(1000), 2 * odd - 1, np.sqrt(1.5) * odd]) / np.sqrt(1000)
    return np.vstack([rows, [0, 0, 0.5]])


def lasso_response(*, sd: float | None = None, variance: float | None = None) -> Distribution:
    """The paper's N(0, 0.02) can be read either way."""
    return noise.normal(lasso_design() @ [1, 1, -0.1], sd=sd, variance=variance)


def ellipse(r: float, n: int = 2) -> Fit:
    """Example 4.2: constrained ridge on X = diag(1, ..., 1, 0.1) projects on semi-axes r, ..., r, r/10."""
    return fits.constrained_ridge(np.diag([*[1] * (n - 1), 0.1]), r * r)


def ellipse_response(reading: str) -> Distribution:
    """Figure 2, with 0.1 and 3 read as "sd" or as "variance"."""
    return noise.normal([3, 10], **{reading: [0.1, 3]})


SEGMENT_IN_DISK = tile_in_ball(2)
POINTS_IN_LINE = Example(
    fits.projection(convex.FiniteSet([[0, -1], [0, 1]])),
    fits.projection(convex.Subspace([[0], [1]])),
    noise.normal([1, 0], sd=0.1),
)
ELLIPSES = Example(ellipse(1), ellipse(10), noise.uniform([1, 3], [1, 5]))

"""Expectations over one or two variates, by adaptive Clenshaw–Curtis cells.

The rule is closed, so it sees a jump at a cell's edge. A cell's error is taken to be twice its three
highest Chebyshev coefficients, which do not all vanish by chance at a kink or a jump.
"""

import itertools
from collections.abc import Callable

import numpy as np
from numpy.polynomial import chebyshev

from theorems.inputs import Array
from theorems.noise.variates import Variate

MOST_DIMENSIONS = 2
_NODES = -np.cos(np.arange(9) * np.pi / 8)
_TO_COEFFICIENTS = np.linalg.inv(chebyshev.chebvander(_NODES, 8))
_WEIGHTS = np.array([0 if k % 2 else 2 / (1 - k * k) for k in range(9)]) @ _TO_COEFFICIENTS

Statistics = Callable[[Array], Array]  # rows of variates → a row for each output


def stretch(u: Array, variate: Variate) -> tuple[Array, Array]:
    """From the cube [−1, 1]ᵈ to variates, with most room near zero; and the density on the cube."""
    span = np.arcsinh(variate.reach)
    z = np.sinh(span * u * (1 - 2**-50))
    return z, np.prod(variate.density(z) * span * np.cosh(span * u), axis=-1)


def _roughness(f: Array) -> Array:
    """The error of the rule along the last axis."""
    return 2 * np.abs(f @ _TO_COEFFICIENTS[-3:].T).sum(axis=-1)


def integrate(
    statistics: Statistics, variate: Variate, dimension: int, goal: Callable[[Array], Array], most: int, cells: int
) -> tuple[Array, Array, int]:
    """Values, errors and the number of points.

    `goal` gives the error wanted of some values, and `cells` the first number along an axis."""
    nodes = np.array(list(itertools.product(_NODES, repeat=dimension)))
    corners = np.array(list(itertools.product((-0.5, 0.5), repeat=dimension)))

    def rule(centres: Array, radii: Array) -> tuple[Array, Array]:
        z, density = stretch((centres[:, None] + radii[:, None, None] * nodes).reshape(-1, dimension), variate)
        f = (statistics(z) * density).reshape(-1, len(centres), *[len(_NODES)] * dimension)
        if dimension == 1:
            value, error = f @ _WEIGHTS, _roughness(f)
        else:
            value, error = f @ _WEIGHTS @ _WEIGHTS, (_roughness(f) + _roughness(f.swapaxes(2, 3))) @ _WEIGHTS
        return value * radii**dimension, (error + 1e-15 * np.abs(value)) * radii**dimension

    side = int(np.clip((most / len(nodes)) ** (1 / dimension) // 2 * 2, 2, cells))
    centres = np.array(list(itertools.product((2 * np.arange(side) + 1) / side - 1, repeat=dimension)))
    radii = np.full(len(centres), 1 / side)
    values, errors = rule(centres, radii)
    spent = len(centres) * len(nodes)
    while True:
        value, error = values.sum(axis=1), errors.sum(axis=1) + 1e-300
        wanted = np.maximum(goal(value), 1e-13 * np.abs(values).sum(axis=1) + 1e-300)
        blame = (errors / wanted[:, None]).max(axis=0) * (radii > 1e-14)
        affordable = (most - spent) // (len(corners) * len(nodes))
        if not np.any(error > wanted) or affordable < 1 or not blame.any():
            return value, error, spent
        worst = np.argsort(-blame)[: min(affordable, np.sum(blame >= blame.max() / 8))]
        children = (centres[worst, None] + radii[worst, None, None] * corners).reshape(-1, dimension)
        halves = np.repeat(radii[worst] / 2, len(corners))
        new_values, new_errors = rule(children, halves)
        centres, radii = np.vstack([np.delete(centres, worst, 0), children]), np.append(np.delete(radii, worst), halves)
        values = np.hstack([np.delete(values, worst, 1), new_values])
        errors = np.hstack([np.delete(errors, worst, 1), new_errors])
        spent += len(children) * len(nodes)

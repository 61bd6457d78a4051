"""What a user's function does further out than any draw or node goes."""

from collections.abc import Callable

import numpy as np

from theorems.inputs import Array
from theorems.noise.distributions import Transformed
from theorems.noise.variates import Normal

_MOST_AXES = 4


def beyond_reach(values: Callable[[Array], Array], y: Transformed, error: Array) -> Array:
    """What to add to the error: infinity if the function outgrows the density along an axis or the diagonal."""
    if y.variate.reach < Normal.reach:  # bounded noise has no tails
        return np.zeros(len(error))
    axes = np.vstack([np.eye(min(y.dimension, _MOST_AXES), y.dimension), np.full(y.dimension, y.dimension**-0.5)])
    shares = []
    for radius in 9.0, 18.0, 36.0:
        with np.errstate(all="ignore"):
            try:
                sizes = np.abs(values(radius * np.vstack([axes, -axes])))
            except OverflowError:
                return np.full(len(error), np.inf)
            except (ValueError, ArithmeticError):  # the function need not be defined where y never goes
                break
            shares.append(np.fmax.reduce(sizes, axis=1, initial=0) * y.variate.density(np.array(radius)) * radius)
    if len(shares) < 2:
        return np.zeros(len(error))
    rises = np.diff(shares, axis=0) > 0
    growing = (
        np.any(rises & (shares[1:] > error), axis=0) | (rises.all(axis=0) & (shares[0] > 0)) | np.isinf(shares[-1])
    )
    unreached = [share for share, radius in zip(shares, (9, 18, 36), strict=False) if radius >= y.variate.reach]
    return np.where(growing, np.inf, sum(unreached))

"""The scalar equation behind ellipsoids and constrained ridge regression."""

import numpy as np

from theorems.inputs import Array


def ridge_multiplier(d: Array, z: Array, radius: float) -> Array:
    """For each row of z, the least ν ≥ 0 with ‖d z / (d² + ν)‖ ≤ radius. All of d and the radius are positive.

    The reciprocal of that norm is concave in ν, so Newton's method rises to the root from below.
    """
    target, squares = np.ascontiguousarray((z * (d / radius)).T), (d * d)[:, None]
    multiplier = (np.abs(target) - squares).max(axis=0, initial=0)
    for _ in range(100):
        inverse = 1 / (squares + multiplier)
        terms = np.square(target * inverse)
        norm_squared = terms.sum(axis=0)
        excess = np.sqrt(norm_squared) - 1
        outside = excess > 4e-16 * (2 + len(d) ** 0.5)
        if not outside.any():
            break
        slope = np.einsum("ij,ij->j", terms, inverse)
        multiplier += np.divide(excess * norm_squared, slope, out=np.zeros_like(slope), where=outside)
    return multiplier

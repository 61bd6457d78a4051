"""A lasso df profile of 50 penalties to ±0.02, against a loop over scikit-learn's `lars_path_gram`.

Both stop when the widest 95% interval is ±0.02. The peer draws only the sufficient statistic. Pass
--quick to time 1,000 of its draws and extrapolate, where the full run would take over a minute.
"""

import sys
import time
import warnings
from functools import partial

from common import header, median_time, row, timed
import numpy as np
from sklearn.datasets import load_diabetes
from sklearn.linear_model import lars_path_gram

from theorems import df_profile, fits, noise
from theorems.catalog import settings

TOLERANCE = 0.02


def problems():
    yield "Example 4.1", settings.lasso_design(), settings.lasso_response(sd=0.02), np.geomspace(2.5, 0.02, 50)
    X, response = load_diabetes(return_X_y=True)
    response = response - response.mean()
    products = [X[:, i] * X[:, j] for i in range(10) for j in range(i, 10) if (i, j) != (1, 1)]  # sex is binary
    quadratic = np.column_stack([X, *products])
    quadratic -= quadratic.mean(axis=0)
    for name, design in ("diabetes", X), ("diabetes, quadratic", quadratic / np.linalg.norm(quadratic, axis=0)):
        yield name, design, noise.from_data(design, response), fits.penalty_grid(design, response)


def peer(X, y, penalties, quick):
    """Seconds, draws and the profile."""
    start, rng = time.perf_counter(), np.random.default_rng(0)
    gram, centre = X.T @ X, X.T @ y.mean
    root = np.linalg.cholesky(gram) * np.sqrt(y.variances[0])
    levels, total, squares, draws = penalties / 2, 0, 0, 0
    while True:
        statistic = centre + root @ rng.standard_normal(len(gram))
        knots, _, path = lars_path_gram(statistic, gram, n_samples=1, method="lasso", alpha_min=levels.min())
        after = np.clip(np.searchsorted(-knots, -levels), 0, len(knots) - 1)
        counts = np.count_nonzero((np.abs(path[:, after]) + np.abs(path[:, np.maximum(after - 1, 0)])) > 1e-10, axis=0)
        total, squares, draws = total + counts, squares + counts**2, draws + 1
        if draws % 100 == 0:
            needed = (1.96 / TOLERANCE) ** 2 * np.max(squares / draws - (total / draws) ** 2)
            elapsed = time.perf_counter() - start
            if draws >= needed:
                return elapsed, draws, total / draws
            if quick and draws >= 1000 and elapsed * needed / draws > 60:
                return elapsed * needed / draws, f"{needed:.0f} (extrapolated)", total / draws


def ours(X, y, penalties):
    return df_profile(partial(fits.lasso, X), penalties, y, tolerance=TOLERANCE)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    header("Problem", "p", "Peer", "Its draws", "theorems", "Our draws", "Ratio", "Largest difference")
    for name, X, y, penalties in problems():
        slow, draws, theirs = peer(X, y, penalties, "--quick" in sys.argv)
        fast, profile = timed(partial(ours, X, y, penalties))
        fast = fast if fast > 1 else median_time(partial(ours, X, y, penalties), 9)
        assert np.max(profile.df.high - profile.df.value) <= TOLERANCE
        difference = np.abs(profile.df.value - theirs).max()
        row(
            name,
            X.shape[1],
            f"{slow:.3g} s",
            draws,
            f"{fast:.3g} s",
            profile.df.draws,
            f"{slow / fast:.0f}×",
            f"{difference:.3f}",
        )

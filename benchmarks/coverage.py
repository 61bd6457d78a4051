"""How often 95% intervals hold the true value, over 1,000 seeds. A case under 93.5% is rerun on 10,000 more.

Closed forms and finite sums have no interval to miss. Quadrature is not random, so there the seed draws the
problem.
"""

from functools import partial

from common import header, row
import numpy as np
from scipy.stats import norm

from theorems import degrees_of_freedom, df_profile, expectation, fits, noise
from theorems.catalog import settings

SOFT, HARD, df = fits.soft_threshold, fits.hard_threshold, degrees_of_freedom


def threshold_df(mean, t, jumps):
    return np.sum(norm.sf(t - mean) + norm.sf(t + mean) + jumps * t * (norm.pdf(t - mean) + norm.pdf(t + mean)))


def thresholding(make, mean, t, **options):
    mean = np.array(mean, float)
    return lambda seed: (
        df(make(t), noise.normal(mean, sd=1), seed=seed, **options),
        threshold_df(mean, t, make is HARD),
    )


def at_random(dimension):
    def case(seed):
        rng = np.random.default_rng(seed)
        return thresholding(HARD, rng.uniform(-3, 3, dimension), rng.uniform(0, 5), tolerance=0.01)(seed)

    return case


def known(estimate, truth):
    return lambda seed: (estimate(seed=seed), truth)


def mean_of(f, y, truth, **options):
    return known(partial(expectation, f, y, vectorized=True, **options), truth)


def positive_part(y):
    return np.maximum(y, 0)


def training_error(seed):
    return df_profile(SOFT, [3], ZEROS, seed=seed).training_error[0], 1 - 2 * (3 * norm.pdf(3) - 8 * norm.sf(3))


X, Y, ZEROS = settings.lasso_design(), settings.lasso_response(sd=0.02), noise.normal(np.zeros(3), sd=1)
CASES = {
    "Hard threshold in one dimension": at_random(1),
    "Hard threshold in two dimensions": at_random(2),
    "Example 4.1, λ = 0.3": known(partial(df, fits.lasso(X, 0.3), Y), 2.8081701694),
    "Example 4.1, λ = 0.5: a nearly constant count": known(partial(df, fits.lasso(X, 0.5), Y), 2.9990915048),
    "Soft threshold, 30 coordinates": thresholding(SOFT, np.linspace(0, 3, 30), 1),
    "Soft threshold at 3σ: a rare event": thresholding(SOFT, [0, 0, 0], 3),
    "The same fit's training error": training_error,
    "Hard threshold, 10 coordinates": thresholding(HARD, np.linspace(0, 3, 10), 1.5, tolerance=0.05),
    "Hard threshold at 3.5σ: a rare jump": thresholding(HARD, [0, 0, 0], 3.5),
    "A rare jump of 100σ": thresholding(HARD, [103.5, 0, 0], 100, max_draws=5000),
    "Student's t(3) noise": known(partial(df, positive_part, noise.student_t(np.zeros(4), 3, sd=1), max_draws=1000), 2),
    "Skewed residuals": known(
        partial(df, positive_part, noise.resampled(np.zeros(4), [-1] * 19 + [19]), max_draws=1000), 3.8
    ),
    "Uniform noise": known(partial(df, SOFT(1), noise.uniform([-2] * 3, [2] * 3)), 15 / 16),
    "A probability of 0.001": mean_of(lambda y: y[:, 0] > norm.isf(0.001), ZEROS, 0.001, max_draws=2000),
    "A log-normal mean": mean_of(lambda y: np.exp(y[:, 0]), ZEROS, np.exp(0.5)),
    "E 1/‖y‖², of infinite variance": mean_of(lambda y: 1 / np.sum(y * y, axis=1), ZEROS, 1, max_draws=5000),
}


def coverage(case, seeds):
    runs = [case(seed) for seed in seeds]
    return np.mean([estimate.low <= truth <= estimate.high for estimate, truth in runs]), runs[0][0].method


if __name__ == "__main__":
    header("Case", "Method", "Coverage")
    for name, case in CASES.items():
        share, method = coverage(case, range(1000))
        rerun = f", then {coverage(case, range(1000, 11_000))[0]:.1%}" if share < 0.935 else ""
        row(name, method, f"{share:.1%}{rerun}")

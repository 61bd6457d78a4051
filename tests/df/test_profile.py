from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pytest
from matplotlib import pyplot
from sklearn.datasets import load_diabetes

from theorems import df_profile, fits, noise

X, RESPONSE = load_diabetes(return_X_y=True)
MEAN = X @ np.linalg.lstsq(X, RESPONSE - RESPONSE.mean(), rcond=None)[0]
LASSO = partial(fits.lasso, X)


def test_the_diabetes_data_have_no_reversal_at_their_real_noise(seed):
    profile = df_profile(LASSO, fits.penalty_grid(X, MEAN), noise.normal(MEAN, sd=54.15), seed=seed)
    assert profile.reversals == [] and "No reversal" in repr(profile)


def test_and_have_one_at_a_tenth_of_it(seed):
    profile = df_profile(LASSO, [6.1, 500, 3.5], noise.normal(MEAN, sd=5.415), seed=seed)
    assert profile.df.value[[0, 2]] == pytest.approx([9.75, 9.12], abs=0.05)
    assert profile.reversals == [(3.5, 6.1)] and profile.useless_ranges == [(6.1, 6.1)]
    assert "of no use" in repr(profile).splitlines()[1] and "useless" in profile._repr_html_()
    figure = profile.plot()
    assert [len(axes.patches) for axes in figure.axes] == [1, 1]
    assert figure.axes[0].lines[0].get_ydata() == pytest.approx(profile.df.value[[2, 0, 1]])
    pyplot.close(figure)


def test_a_flat_profile_has_no_reversal_by_chance():
    y = noise.normal(np.zeros(4), sd=1)
    for seed in range(5):  # every one of these fits has df 2, and more training error than the one before
        assert (
            df_profile(
                lambda c: lambda y: np.maximum(y, 0) + c * np.abs(y), range(1, 13), y, max_draws=400, seed=seed
            ).reversals
            == []
        )


@pytest.mark.parametrize(
    "family", [partial(fits.ridge, X[:9]), partial(fits.elastic_net, X[:9], 0)], ids=["exact", "sampled"]
)
def test_the_errors_are_those_of_the_bias_variance_formulas(family, seed):
    mean, penalties = RESPONSE[:9] / 100, [0.001, 0.1]
    profile = df_profile(family, penalties, noise.normal(mean, sd=2), confidence=1 - 1e-6, seed=seed)
    for i, penalty in enumerate(penalties):
        S = X[:9] @ np.linalg.solve(X[:9].T @ X[:9] + penalty * np.eye(10), X[:9].T)
        bias = np.sum((S @ mean - mean) ** 2)
        expected = np.trace(S), (bias + 4 * np.sum((np.eye(9) - S) ** 2)) / 9, (bias + 4 * np.sum(S**2)) / 9 + 4
        for estimate, value in zip(
            (profile.df, profile.training_error, profile.prediction_error), expected, strict=True
        ):
            assert estimate.low[i] - 1e-9 <= value <= estimate.high[i] + 1e-9


def test_a_profile_can_be_read_after_its_executor_is_shut_down(seed):
    with ThreadPoolExecutor(2) as threads:
        profile = df_profile(LASSO, [6.1, 3.5], noise.normal(MEAN, sd=5.415), seed=seed, executor=threads)
    assert profile.reversals == [(3.5, 6.1)]


def test_an_infinite_value_has_its_place_in_the_plot():
    profile = df_profile(lambda c: lambda y: np.clip(y, -c, c), [1, np.inf], noise.discrete([-2, 2]))
    figure = profile.plot()
    assert figure.axes[0].lines[0].get_xydata().tolist() == [[0, 0.5], [1, 1]]
    pyplot.close(figure)

import numpy as np
import pytest
from scipy import stats
from sklearn.datasets import load_diabetes

from theorems import InputError, noise


@pytest.mark.parametrize(
    ("y", "law"),
    [
        (noise.normal([1, 5], variance=[4, 0]), stats.norm(1, 2)),
        (noise.normal([1, 5], cov=[[4, 0], [0, 0]]), stats.norm(1, 2)),
        (noise.uniform([-1, 5], [3, 5]), stats.uniform(-1, 4)),
        (noise.laplace([1, 5], sd=[2, 0]), stats.laplace(1, np.sqrt(2))),
        (noise.student_t([1, 5], 4, sd=[2, 0]), stats.t(4, 1, np.sqrt(2))),
    ],
    ids=["normal", "cov", "uniform", "laplace", "t"],
)
def test_draws_follow_the_law_and_a_coordinate_may_be_constant(y, law):
    draws = y.sample(20_000, seed=0)
    assert stats.kstest(draws[:, 0], law.cdf).pvalue > 1e-3 and np.all(draws[:, 1] == 5)
    assert y.variances == pytest.approx([law.var(), 0])


def test_correlated_draws_have_the_covariance():
    cov = np.outer([1, -2], [1, -2])
    np.testing.assert_allclose(np.cov(noise.normal(0, cov=cov).sample(50_000, seed=0).T), cov, rtol=0.03)


def test_variances_in_very_different_units_are_kept():
    assert noise.normal([0, 0], cov=[[1e12, 0.5], [0.5, 1e-6]]).variances == pytest.approx([1e12, 1e-6])


def test_resampled_residuals_are_centred():
    assert set(noise.resampled([10], [1, 1, 4]).sample(50, seed=0).round(9).ravel()) == {9, 12}


def test_from_data_says_what_it_assumed():
    X, response = load_diabetes(return_X_y=True, as_frame=True)
    y = noise.from_data(X, response, intercept=True)
    assert np.sqrt(y.variances[0]) == pytest.approx(54.15, abs=0.005)
    assert "sd 54.15" in repr(y) and "least-squares" in repr(y) and "431 degrees" in repr(y)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: noise.normal([0]), "exactly one of sd=, variance=, cov="),
        (lambda: noise.normal([0], sd=1, cov=[[1]]), "exactly one"),
        (lambda: noise.normal([0, 0], sd=[1, 1, 1]), "mean has 2 entries but sd has 3"),
        (lambda: noise.normal([0], sd=-1), "sd must not be negative"),
        (lambda: noise.normal([0, 0], cov=[[1, 2], [2, 1]]), "positive semidefinite"),
        (lambda: noise.student_t([0], 2, sd=1), "at least 2.5"),
        (lambda: noise.discrete([[0], [1]], [1]), "2 points but 1 weights"),
        (lambda: noise.from_data([1, 2, 3], [2, 4, 6]), "give sd="),
        (lambda: noise.from_data(np.eye(3), [1, 2, 3]), "pilot fit"),
        (lambda: noise.from_data(np.eye(3), [1, 2, 3], sd=1), "pilot fit"),
        (lambda: noise.from_data(np.eye(3, 5), [1, 2, 3], sd=1), "pilot fit"),
        (lambda: noise.from_data(np.eye(3, 2), [1, 2, 3], sd=1, intercept=True), "pilot fit"),
        (lambda: noise.from_data(np.ones((3, 1)), [1, 2]), "3 rows"),
        (lambda: noise.from_data(np.ones((3, 1)), [1, 2, None]), "y has a missing"),
    ],
)
def test_bad_input_is_named(make, message):
    with pytest.raises(InputError, match=message):
        make()


@pytest.mark.parametrize("order", [[0, 1, 2], [2, 0, 1]])
def test_from_data_on_columns_of_very_different_scales(order):
    plain = np.column_stack([[1, 0, 2, -1, 3, 1], [0, 1, 1, 2, -2, 0], np.arange(6)])
    response = np.array([3, 1, 4, 1, 5, 9])
    with_ones = np.column_stack([plain, np.ones(6)])  # the same span, and well conditioned
    coefficients, (squares,), *_ = np.linalg.lstsq(with_ones, response)
    X = plain * [1e-9, 1, 2.592e15] + [0, 1e9, 1.6e18]
    y = noise.from_data(X[:, order], response + 1e9, intercept=True)
    assert y.mean - 1e9 == pytest.approx(with_ones @ coefficients, abs=1e-6)
    assert y.variances == pytest.approx(np.full(6, squares / 2), rel=1e-6)


def test_a_correlation_of_one_does_not_share_draws_with_none():
    root = noise.normal([0, 0], cov=[[1, 1], [1, 1]])
    assert root.key != noise.normal([0, 0], sd=np.abs(root.spread[:, 0])).key

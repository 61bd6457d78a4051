"""No write by a user's function, or by the user afterwards, changes an estimate."""

import numpy as np
import pytest

from theorems import check_df, convex, degrees_of_freedom, df_profile, expectation, fits, noise, optimism
from theorems.claims.estimate import ROUGH_DRAWS, Effort

SURE = {"confidence": 1 - 1e-6, "max_draws": 4000, "seed": 0}
NOISES = {
    "covariance": lambda: noise.normal(np.ones(5), sd=1),
    "quadrature": lambda: noise.normal([1], sd=1),
    "finite sum": lambda: noise.discrete([[0, 0], [0, 2], [2, 0], [2, 2]]),
}  # each coordinate has mean 1 and variance 1


def halve_into_one_buffer():
    buffers = {}
    return lambda y: np.divide(y, 2, out=buffers.setdefault(y.shape, np.empty(y.shape)))


def halve_into_one_list():
    buffer = []

    def halve(y):
        buffer[:] = y / 2
        return buffer

    return halve


def halve_in_place():
    return lambda y: np.divide(y, 2, out=y)


@pytest.fixture(params=[halve_into_one_buffer, halve_into_one_list, halve_in_place])
def halve(request):
    return request.param()


def assert_covers(estimate, truth):
    assert np.all(estimate.low - 1e-9 <= truth) and np.all(truth <= estimate.high + 1e-9)
    assert estimate.value == pytest.approx(truth, abs=0.05)


@pytest.mark.parametrize("method", NOISES)
def test_a_fit(halve, method):
    y = NOISES[method]()
    df = degrees_of_freedom(halve, y, **SURE)
    assert df.method == method
    assert_covers(df, y.n / 2)
    assert_covers(optimism(halve, y, **SURE), 1)


@pytest.mark.parametrize("vectorized", [False, True])
@pytest.mark.parametrize("method", NOISES)
def test_an_expectation(halve, method, vectorized):
    y = NOISES[method]()
    assert_covers(expectation(halve, y, vectorized=vectorized, **SURE), np.full(y.n, 0.5))


@pytest.mark.parametrize("method", NOISES)
def test_screening_a_function_and_a_fit_on_shared_draws(halve, method):
    y = NOISES[method]()
    total = expectation(halve, y)[0] + optimism(halve, y)
    assert total.sharpen(Effort(ROUGH_DRAWS, 0.05, np.random.default_rng(0))).value == pytest.approx(1.5, abs=0.2)


def test_a_profile(halve):
    profile = df_profile(lambda value: halve if value else np.positive, [1, 0, 2], NOISES["covariance"](), **SURE)
    assert_covers(profile.df, [2.5, 5, 2.5])
    assert_covers(profile.training_error, [0.5, 0, 0.5])


def test_a_formula_for_df(halve):
    def formula(y):
        y[:] = 2.5
        return y[0]

    assert check_df(halve, formula, NOISES["covariance"](), max_draws=2000, seed=0).verdict == "survived"


def test_nesting(halve):
    y = np.array([[2.0, 0], [0, 4]])
    relation = fits.nested_widely(np.zeros_like, halve, y)
    assert relation.left.tolist() == [1, 4] and relation.right.tolist() == [2, 8]
    assert y.tolist() == [[2, 0], [0, 4]]


@pytest.mark.parametrize(
    "make",
    [
        lambda A: (fits.ridge(A, 1, A), noise.normal(A[0], cov=A)),
        lambda A: (fits.smoother(A), noise.normal(A[0], sd=A[1])),
        lambda A: (fits.lasso(A, 1), noise.discrete(A, A[0])),
        lambda A: (fits.isotonic(A[0]), noise.resampled(A[0], A[1])),
        lambda A: (fits.smoothing_spline(A[0], 1), noise.uniform(-A[0], A[1])),
        lambda A: (fits.projection(convex.Ball(A[0], 1)), noise.from_data(A[:, :1], A[1])),
    ],
)
def test_a_later_write_into_what_was_passed(make):
    A = np.array([[4.0, 1, 2], [1, 5, 3], [2, 3, 6]])
    untouched = optimism(*make(A.copy()), max_draws=200, seed=0).value
    lazy = optimism(*make(A), max_draws=200, seed=0)
    A[:] = np.nan
    assert lazy.value == untouched


@pytest.mark.parametrize(
    ("method", "name"), [("covariance", "mean"), ("covariance", "variances"), ("finite sum", "points")]
)
def test_a_distribution_cannot_be_written_into(method, name):
    with pytest.raises(ValueError, match="read-only"):
        getattr(NOISES[method](), name)[0] = 7

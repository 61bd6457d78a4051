"""scikit-learn's models as fits, against the same models fitted directly."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn import clone, config_context
from sklearn.compose import make_column_transformer
from sklearn.cross_decomposition import PLSRegression
from sklearn.dummy import DummyRegressor
from sklearn.ensemble import HistGradientBoostingRegressor, StackingRegressor
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import Lasso, LinearRegression, MultiTaskLasso, Ridge
from sklearn.model_selection import GridSearchCV, KFold, ShuffleSplit
from sklearn.multioutput import RegressorChain
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler
from sklearn.tree import ExtraTreeRegressor

from theorems import InputError, degrees_of_freedom, df_profile, fits, noise

RNG = np.random.default_rng(0)
X, Y = 3 + RNG.standard_normal((12, 3)), RNG.standard_normal(12)
NOISE = noise.normal(Y, sd=1)
TEXTS = ["red fox", "red hen", "old fox"] * 4
FRAME = pd.DataFrame({"dose": X[:, 0], "site": pd.Categorical([1, 2] * 6), "note": TEXTS})
BY_NAME = make_pipeline(
    make_column_transformer((StandardScaler(), ["dose"]), (OneHotEncoder(), ["site"]), (CountVectorizer(), "note")),
    Ridge(),
)


@pytest.mark.parametrize(
    ("model", "design"),
    [
        (Lasso(0.01), sparse.csr_matrix(X)),
        (Ridge(), sparse.coo_array(X)),
        (StackingRegressor([("ridge", Ridge())], cv=2), X),
        (BY_NAME, FRAME),
        (GridSearchCV(BY_NAME, {"ridge__alpha": [0.1, 10]}, cv=2), FRAME),
        (make_pipeline(CountVectorizer(), Ridge()), TEXTS),
        (make_pipeline(CountVectorizer(), Ridge()), FRAME["note"]),
        (HistGradientBoostingRegressor(max_iter=2, min_samples_leaf=2), FRAME[["dose", "site"]]),
        (HistGradientBoostingRegressor(max_iter=2, min_samples_leaf=2), np.where(X > 4, np.nan, X)),
    ],
)
def test_a_model_gets_the_design_in_its_own_form(model, design):
    assert fits.estimator(model, design)(Y) == pytest.approx(clone(model).fit(design, Y).predict(design))


def test_a_vector_is_one_column():
    fit = fits.estimator(make_pipeline(StandardScaler(), LinearRegression()), FRAME["dose"])
    assert fit(Y) == pytest.approx(np.polyval(np.polyfit(X[:, 0], Y, 1), X[:, 0]))


@pytest.mark.parametrize("model", [MultiTaskLasso(0.05, tol=1e-10), RegressorChain(Lasso(0.05, tol=1e-10))])
def test_a_multi_task_model_has_one_task(model):
    fit = fits.estimator(make_pipeline(model), X)
    assert fit(Y) == pytest.approx(Lasso(0.05, tol=1e-10).fit(X, Y).predict(X))


def test_an_estimator_that_writes_into_its_data():
    design = X.copy()
    careless, careful = (
        degrees_of_freedom(fits.estimator(PLSRegression(1, copy=copy), design), NOISE, max_draws=64, seed=0).value
        for copy in (False, True)
    )
    assert careless == pytest.approx(careful) and 1 < careful < 5
    assert np.array_equal(design, X)


@pytest.mark.parametrize("hold", [np.array, pd.DataFrame, sparse.csr_matrix])
def test_later_changes_to_the_model_or_the_design_are_not_seen(hold):
    model, design = make_pipeline(Ridge(tol=1e-10)), hold(X.copy())
    fit = fits.estimator(model, design)
    model.set_params(ridge__alpha=1e6)
    design *= 0
    assert fit(Y) == pytest.approx(Ridge().fit(X, Y).predict(X))


def test_the_settings_of_scikit_learn_are_those_at_the_start():
    model = make_pipeline(StandardScaler(), make_column_transformer(("passthrough", ["dose"])), LinearRegression())
    with config_context(transform_output="pandas"):
        fit = fits.estimator(model, FRAME[["dose"]])
    assert fit(Y) == pytest.approx(np.polyval(np.polyfit(X[:, 0], Y, 1), X[:, 0]))


TREE = ExtraTreeRegressor(max_depth=2)
RANDOM_MODELS = [
    TREE,
    GridSearchCV(Ridge(), {"alpha": np.geomspace(0.1, 100, 4)}, cv=ShuffleSplit(1, test_size=4)),
    GridSearchCV(Pipeline([("last", DummyRegressor())]), {"last": [TREE]}, cv=KFold(2)),
    make_pipeline(FunctionTransformer(lambda X: X + np.random.standard_normal(X.shape)), Ridge()),
]


@pytest.mark.parametrize("model", RANDOM_MODELS, ids=["tree", "splitter", "grid", "function"])
def test_a_random_model_repeats_and_leaves_the_global_generator_alone(model):
    responses, runs = NOISE.sample(6, seed=0), []
    for state in 1, 2:
        np.random.seed(state)
        runs.append(fits.estimator(model, X)(responses))
        assert np.random.random() == np.random.RandomState(state).random()
    assert np.array_equal(*runs) and TREE.random_state is None


def test_a_seed_repeats_a_profile_on_threads():
    def df(**where):
        return df_profile(lambda _: fits.estimator(TREE, X), [0], NOISE, max_draws=100, seed=3, **where).df.value

    with ThreadPoolExecutor(2) as threads:
        assert df() == df(executor=threads)


class CoinToss:
    """Fits y or 0, with equal chances."""

    def __init__(self, random_state=None):
        self.random_state = random_state

    def fit(self, X, y):
        self.fitted = y * np.random.default_rng(self.random_state).integers(2)

    def predict(self, X):
        return self.fitted


@pytest.mark.parametrize(("state", "df"), [(None, 6), (0, 12 * np.random.default_rng(0).integers(2))])
def test_an_estimate_averages_over_a_random_state_unless_it_is_given(state, df):
    estimate = degrees_of_freedom(fits.estimator(CoinToss(state), X), NOISE, max_draws=1000, seed=0)
    assert estimate.value == pytest.approx(df, abs=1)


def test_a_frozen_model_is_left_as_it_was():
    tree = ExtraTreeRegressor().fit(X, Y)
    assert fits.estimator(FrozenEstimator(tree), X)(-Y) == pytest.approx(Y)
    assert tree.random_state is None


def test_errors_say_what_to_change():
    with pytest.raises(ValueError, match="categories in column 'site'"):
        fits.estimator(Ridge(), FRAME)(Y)
    with pytest.raises(InputError, match="make it a list"):
        fits.estimator(GridSearchCV(Ridge(), {}, cv=KFold(2).split(X)), X)


def test_a_users_own_fit_may_write_into_its_argument():
    class Halving(fits.Fit):
        def apply(self, z):
            z /= 2
            return z

    df = degrees_of_freedom(Halving("half"), noise.normal([0] * 5, sd=1), seed=0)
    assert df.low <= 2.5 <= df.high < 2.6

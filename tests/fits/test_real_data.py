"""Fits on data as people hold it, against high-precision arithmetic."""

import runpy
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from theorems import InputError, degrees_of_freedom, fits, noise

PRECISE = runpy.run_path(str(Path(__file__).with_name("precise_fits.py")))
TOLERANCE = 1e-7
SPARSE = (fits.lasso, fits.constrained_lasso, fits.relaxed_lasso, fits.best_subset, fits.forward_stepwise)


def columns_of_some_kind(rng, n):
    """Dependences are exact in floats, so that the reference sees them too."""
    counts, unit = rng.integers(-999, 1000, (2, n)).astype(float), 2.0 ** rng.integers(-40, 21)
    levels = rng.permutation(n) % 3
    kinds = [
        [rng.standard_normal(n) * 10.0 ** rng.integers(-9, 10)],
        [rng.standard_normal(n) * 10.0 ** rng.choice([-9, 9])],
        [rng.standard_normal(n) + 10.0 ** rng.integers(2, 6)],
        [1.6e18 + 8.64e13 * rng.permutation(1000)[:n]],  # days, in nanoseconds
        [1.0 * (levels == level) for level in range(3)],
        [counts[0] * unit, counts[0] * unit * 60],  # one quantity in two units
        [counts[0] * unit * 1024, counts[1] * unit, (counts[0] * 1024 + counts[1]) * unit],  # start, duration, end
    ]
    return kinds[rng.integers(len(kinds))]


def problem(seed):
    rng = np.random.default_rng(seed)
    n, columns, intercept = rng.choice([5, 9, 14]), [], bool(seed % 2)
    while len(columns) < 4:
        columns += columns_of_some_kind(rng, n)
    X, y = np.column_stack(columns), rng.standard_normal(n) + 1e3 * intercept
    return X, y, intercept, PRECISE["Regressions"](X, y, intercept)


def cases(seed, X, exact):
    """The name of a fit, its arguments, and its coefficients and divergence."""
    rng, p = np.random.default_rng([seed, 1]), X.shape[1]
    spread = float(rng.choice(np.diag(exact.gram))) ** 0.5
    l1, l2, k = spread * rng.uniform(0.05, 1), spread**2 * rng.uniform(0.05, 1), min(rng.integers(1, 4), exact.rank)
    differences = np.diff(np.eye(p), axis=0)
    for name, *arguments in [
        ("least_squares",),
        ("ridge", l2),
        ("ridge", l2, differences.T @ differences),
        ("ridge", 0.5, np.diag(np.var(X, axis=0) * (np.arange(p) > 0))),
        ("best_subset", min(k, 2)),
        ("forward_stepwise", k),
        ("lasso", l1),
        ("relaxed_lasso", l1),
        ("elastic_net", l1, l2),
    ]:
        yield name, arguments, getattr(exact, name)(*arguments)
    if np.all(exact.values[1:] < 0.999 * exact.values[:-1]):  # in a tie of components, rounding decides
        yield "principal_components", [k], exact.principal_components(k)
        yield "partial_least_squares", [k], exact.partial_least_squares(k)
    beta, divergence = exact.constrained_ridge(l2)
    binds = float(beta @ beta) < 0.999 * float(np.sum(exact.least_squares()[0] ** 2))  # beyond doubt
    yield "constrained_ridge", [float(beta @ beta)], (beta, divergence if binds else None)
    beta, _ = exact.lasso(l1)
    yield "constrained_lasso", [float(np.abs(beta).sum())], (beta, None)
    beta, _ = exact.elastic_net(l1, l2)
    bound = float((l1 * np.abs(beta).sum() + l2 * beta @ beta) / (l1 + l2))
    yield "constrained_elastic_net", [bound, l1 / (l1 + l2)], (beta, None)


@pytest.mark.parametrize("seed", [*range(30), 45, 112, 116, 119, 124, 146, 247])
def test_every_regression_with_its_columns_shuffled(seed):
    X, y, intercept, exact = problem(seed)
    order = np.random.default_rng(seed).permutation(X.shape[1])
    spreads = np.diag(exact.gram).astype(float)[order] ** 0.5
    for name, arguments, (beta, divergence) in cases(seed, X, exact):
        arguments = [value[np.ix_(order, order)] if np.ndim(value) else value for value in arguments]
        make = getattr(fits, name)
        fit = make(X[:, order], *arguments, intercept=intercept)
        assert np.abs(fit(y) - exact.fitted(beta)).max() <= TOLERANCE, fit
        if divergence is not None and fit.has_divergence:
            assert abs(fit.divergence(y) - intercept - float(divergence)) <= TOLERANCE, fit
        if make in SPARSE and exact.rank < exact.p:
            continue  # the coefficients are not unique
        found, beta = fit.coefficients(y), beta.astype(float)[order]
        for units in 1, spreads:
            assert np.abs((found - beta) * units).max() <= TOLERANCE * np.abs(beta * units).max(), fit
        if make in SPARSE and make is not fits.constrained_lasso:  # whose bound may be within rounding of a knot
            assert np.array_equal(found == 0, beta == 0), fit


@pytest.mark.parametrize("seed", range(20))
def test_a_spline_on_crowded_knots(seed):
    rng = np.random.default_rng(seed)
    gaps = 10.0 ** rng.choice([-12, -9, -5, 0, 0, 3], 9)
    x = rng.permutation(np.cumsum([*gaps, 0]) - gaps[:4].sum())
    penalty = rng.choice(gaps) ** 3
    found = fits.smoothing_spline(x, penalty)(np.eye(10))
    np.testing.assert_allclose(found, PRECISE["spline_matrix"](x, penalty), atol=1e-10)


def df(fit):
    return degrees_of_freedom(fit, noise.normal(np.zeros(fit.n), sd=1)).value


@pytest.mark.parametrize("shift", range(3))
def test_ridge_with_a_date_in_nanoseconds(shift):
    X = np.column_stack([[1, 0, 2, -1, 3, 1], [0, 1, 1, 2, -2, 0], 1.6e18 + 2.592e15 * np.arange(6)])
    assert df(fits.ridge(np.roll(X, shift, axis=1), 10, intercept=True)) == pytest.approx(2.7588873644, abs=1e-10)


def test_a_far_knot_does_not_merge_the_others():
    assert df(fits.smoothing_spline([0, 1, 2, 3, 1e12], 1)) == pytest.approx(3.3417366947, abs=1e-10)


@pytest.mark.parametrize("container", [list, np.array, pd.Series])
def test_integers_that_floats_would_merge_stay_distinct(container):
    steps, y = [3, 0, 1, 7], [2, 0, 1, 3]
    x = container([1_700_000_000_000_000_000 + step for step in steps])
    assert fits.isotonic(x)(y).tolist() == y
    np.testing.assert_allclose(fits.smoothing_spline(x, 2)(y), PRECISE["spline_matrix"](steps, 2) @ y)


def test_a_temperature_in_two_units_is_one_variable():
    celsius, other = np.random.default_rng(0).normal(20, 0.01, (2, 30))
    X = np.column_stack([celsius, celsius + 273.15, other])
    assert df(fits.least_squares(X, intercept=True)) == pytest.approx(3)


def test_many_rows_of_dependent_dummies():
    levels = np.random.default_rng(0).integers(0, 4, 200_000)
    assert df(fits.least_squares(np.eye(4)[np.sort(levels)], intercept=True)) == pytest.approx(4)


def test_a_bound_that_only_a_tiny_column_can_spend():
    beta = fits.constrained_lasso(np.diag([1, 1e-18]), 3).coefficients([1, 1])
    np.testing.assert_allclose(beta, [1, 2])


YEARS = np.arange(1990.0, 2020)
POWERS = np.vander(YEARS, 8)


def test_enough_ridge_makes_blurred_directions_harmless():
    X = np.vander(np.linspace(0, 1, 30), 22)
    exact = PRECISE["Regressions"](X, np.sin(YEARS), False)
    np.testing.assert_allclose(fits.ridge(X, 1e-3)(np.sin(YEARS)), exact.fitted(exact.ridge(1e-3)[0]), atol=1e-10)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: fits.isotonic()([[3], [1], [2]]), "y is a column"),
        (lambda: fits.least_squares(POWERS), "too nearly dependent"),
        (lambda: fits.least_squares(POWERS[:, 1:], intercept=True), "too nearly dependent"),
        (lambda: fits.ridge(17 * 10**17 + 100 * np.arange(6), 1, intercept=True), "subtract its offset"),
        (lambda: fits.ridge(np.array([[1, np.nan]]), 1), "missing value.* row 0, column 1"),
        (lambda: fits.ridge(POWERS, 1e-30), "too nearly dependent"),
        (lambda: fits.lasso(POWERS, 0), "too nearly dependent"),
        (lambda: fits.constrained_ridge(POWERS, 1e60)(np.sin(YEARS / 2)), "too nearly dependent"),
        (lambda: fits.ridge([[1, 1e-170], [2, 0]], 1), "column 1 of X .* rescale"),
        (lambda: fits.lasso([[1e170], [0]], 1), "column 0 of X .* rescale"),
        (lambda: fits.smoothing_spline([0, 1e-200, 1, 2], 1), "beyond floating point"),
    ],
)
def test_what_cannot_be_fitted_is_refused(make, message):
    with pytest.raises(InputError, match=message):
        make()

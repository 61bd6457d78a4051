"""Data as people hold it: read as floats, or refused by the name of the column."""

import datetime

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from theorems import InputError, degrees_of_freedom, fits, noise
from theorems.inputs import floats

X = np.array([[1.0, 0], [0, 1], [2, 1], [-1, 0]])
RIDGE_DF = np.trace(X @ np.linalg.solve(X.T @ X + np.eye(2), X.T))
DAYS = pd.date_range("2020-01-01", periods=4)
FRAME = pd.DataFrame(X, columns=["dose", "treated"])


@pytest.mark.parametrize(
    "design",
    [
        FRAME.astype({"dose": "Int64", "treated": "boolean"}),
        FRAME.astype({"dose": "Float32", "treated": bool}),
        FRAME.astype(int),
        FRAME.astype(object),
        FRAME.astype(pd.SparseDtype(float, 0)),
        sparse.csr_matrix(X),
        sparse.coo_array(X),
        sparse.dok_array(X),
        np.ma.array(X),
    ],
)
def test_numbers_are_read_however_they_are_held(design):
    y = noise.from_data(design, [1, 2, 3, 5], sd=1)
    assert y.mean == pytest.approx(X @ np.linalg.solve(X.T @ X, X.T @ [1, 2, 3, 5]))
    assert degrees_of_freedom(fits.ridge(design, 1), y).value == pytest.approx(RIDGE_DF)


@pytest.mark.parametrize(
    ("column", "message"),
    [
        (pd.Categorical([1, 2, 3, 1]), "categories"),
        (pd.Categorical(list("abca")), "categories"),
        (DAYS, "dates or times"),
        (DAYS.tz_localize("UTC"), "dates or times"),
        (DAYS - DAYS[0], "dates or times"),
        (DAYS.to_period("D"), "dates or times"),
        ([datetime.date(2020, 1, day) for day in (1, 2, 3, 4)], "a date or time"),
        (pd.array([1, None, 3, 4], "Int64"), "missing"),
        (pd.array([True, None, True, False], "boolean"), "missing"),
        (pd.array(list("1234"), "string"), "text"),
    ],
)
def test_a_column_that_is_not_numbers_is_named(column, message):
    design = FRAME.assign(site=column)
    for refused in design, design[["site"]]:
        with pytest.raises(InputError, match=f"{message}.* column 'site'"):
            fits.ridge(refused, 1)
    with pytest.raises(InputError, match=message):
        fits.smoothing_spline(design["site"], 1)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (pd.Categorical([1, 2, 3]), "categories"),
        (DAYS.to_numpy(), "unit of your choice"),
        ([[1.5, np.timedelta64(5, "ns")]], "a date or time.*column 1"),
        ([1, 10**400], "too large for a float at index 1"),
        (np.ma.array([1, 2], mask=[False, True]), "missing value.* at index 1"),
        (sparse.coo_array((10**6, 10**6)), "too large to make dense"),
    ],
)
def test_what_would_pass_for_a_number_is_refused(data, message):
    with pytest.raises(InputError, match=message):
        floats(data, "X")


def test_the_result_is_a_copy():
    assert not np.shares_memory(floats(X, "X"), X)
    assert not np.shares_memory(floats(FRAME, "X"), FRAME.to_numpy())

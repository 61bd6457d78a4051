CLAIMS = """
import pytest
from theorems import catalog, claim, le, spaces
from theorems.catalog import theorem_2  # imported, so not a test

test_imported = catalog.ridge_df_is_below_p

@claim(x=spaces.real(), cases=500)
def true(x):
    return le(0, x * x)

@claim(x=spaces.real(), expect="refuted")
def known_to_be_false(x):
    return le(x, 1)

@claim(x=spaces.real())
def false(x):
    "Nothing exceeds 1."
    return le(x, 1)

@claim(x=spaces.real())
def buggy(x):
    return le(x, undefined_name)

@pytest.mark.skip(reason="later")
@claim(x=spaces.real())
def marked(x):
    return le(x, 1)
"""


def test_claims_are_collected_beside_a_strategies_file_of_the_users_own(pytester):
    pytester.makepyfile(test_mine=CLAIMS, strategies="raise ImportError('this one is not ours')")
    result = pytester.runpytest_subprocess("-n", "2", "--theorems-seed", "7")
    result.assert_outcomes(passed=3, failed=2, skipped=1)
    for expected in (
        "*Nothing exceeds 1.*",
        "*x = 2*",
        "*test_mine.py::false --seed 7*",
        "*NameError*",
        "*on the case buggy(x=*",
    ):
        result.stdout.fnmatch_lines([expected])
    result.stdout.no_fnmatch_line("*evaluate.py*")


def test_the_seconds_option_replaces_the_budget(pytester):
    pytester.makepyfile(test_mine=CLAIMS)
    result = pytester.runpytest_subprocess("test_mine.py::false", "--theorems-seconds", "0.5")
    result.stdout.fnmatch_lines(["*--seconds 0.5*"])

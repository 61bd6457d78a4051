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


HABITS = """
import unittest
import pytest
from theorems import claim, le, spaces

UNIT, SLOW, settings = spaces.real(low=0, high=1), True, {"limit": 0}

@pytest.fixture
def two():
    return 2

@pytest.fixture
def raised_limit():
    settings["limit"] = 5

@claim(x=UNIT, cases=200)
@pytest.mark.parametrize("limit", [0.5, 2])
def test_below(x, limit=9):
    return le(x, limit)

@pytest.mark.parametrize("least", [0, pytest.param(-1, marks=pytest.mark.xfail(strict=True))])
@claim(x=spaces.real(), premises={"p": lambda x, least: le(least, x)}, cases=200)
def with_a_fixture(x, two):
    return le(x, two * x)

@pytest.mark.usefixtures("raised_limit")
@claim(x=UNIT, cases=200)
def using_a_fixture(x):
    return le(x, settings["limit"])

@pytest.mark.skipif("SLOW")
@claim(x=UNIT)
def skipped(x):
    return le(x, 0)

class TestClass:
    def setup_method(self):
        self.limit = 1

    @claim(x=UNIT, cases=200)
    def test_method(self, x, two):
        return le(x, self.limit * two)

    @staticmethod
    @claim(x=UNIT)
    def test_static(x):
        return le(x, 0.5)

class Cases(unittest.TestCase):
    def setUp(self):
        self.limit = 1

    @claim(x=UNIT, cases=200)
    def test_true(self, x):
        return le(x, self.limit)

    @claim(x=UNIT)
    def test_false(self, x):
        return le(x, self.limit / 2)
"""


def test_claims_have_pytests_habits(pytester):
    pytester.makepyfile(test_habits=HABITS)
    result = pytester.runpytest_inprocess("-rf")
    result.assert_outcomes(passed=5, failed=3, skipped=1, xfailed=1)
    for name in "test_below[[]0.5]", "TestClass::test_static", "Cases::test_false":
        result.stdout.fnmatch_lines([f"FAILED test_habits.py::{name}*"])


def test_the_timeout_option_ends_a_body_that_hangs(pytester):
    pytester.makepyfile(test_mine=CLAIMS + "@claim(x=spaces.real())\ndef hung(x):\n    while True: pass")
    result = pytester.runpytest_subprocess("test_mine.py::hung", "--theorems-timeout", "1")
    result.stdout.fnmatch_lines(["*the body hung*"])

"""A body means its mathematics, wherever its code is held; and what was not read gives no proof."""

import functools
import importlib
import math
import pickle
import subprocess
import sys
from dataclasses import dataclass

import numpy as np
import pytest

from theorems import check, claim, eq, le, lt, spaces

X = spaces.real(low=1, high=2)
TYPED, TABLE = 0.7, np.array([0.1, 0.2])
ALMOST_ONE = 1 - 1e-20
LISTED = [ALMOST_ONE]
ROOT = np.sqrt(2)
UNPICKLED = pickle.loads(pickle.dumps(math.sqrt(2)))
CHANGED = np.ones(2) / 3
CHANGED.put(0, 0.5 - 1e-7)
MEMO = {}


def third():
    return 1 / 3


@functools.cache
def harmonic(n):
    return harmonic(n - 1) + 1 / n if n else 0


class Scale:
    def __init__(self, parts):
        self.__share = 1 / parts

    def __call__(self, x):
        return self.apply(x)

    def apply(self, x):
        return self.__share * x


@dataclass
class Pair:
    first: float
    second: float = 0.1


def halving(f):
    @functools.wraps(f)
    def wrapper(*args):
        return f(*args) * 0.5

    return wrapper


def scaled(x, share=0.1):
    return x * share


def nearly(x, share=1 - 1e-20):
    return x * share


def inverse(n):
    if n not in MEMO:
        MEMO[n] = 1 / n
    return MEMO[n]


def guarded(n):
    try:
        return le(0, 1 / n)
    except ZeroDivisionError:
        return eq(n, 0)


def accumulated(x):
    shares = [1]
    shares[0] /= 3
    power = 3
    power **= -1
    return (shares[0] + power) * x


TIES = [  # each pair is equal, and floats miss it
    lambda x: (x * third() * 3, x),
    lambda x: (x * (1 - TYPED) * 10, 3 * x),
    lambda x: (x * TABLE.sum(), 0.3 * x),
    lambda x: (x * harmonic(3), x * 11 / 6),
    lambda x: (Scale(3)(x) * 3, x),
    lambda x: (Pair(x, 0.1).first * Pair(x, 0.1).second * 10, x),
    lambda x: (scaled(x) * 10, x),
    lambda x: (halving(third)() * 6 * x, x),
    lambda x: (functools.partial(pow, 3)(-1) * 3 * x, x),
    lambda x: (sum(map(lambda k: k / 10, [1, 2])) * x, 0.3 * x),  # noqa: C417
    lambda x: (accumulated(x) * 3, 2 * x),
    lambda x: (x + 1e-400, x + 10**-400),
    lambda x: (x * 8 ** (1 / 3), 2 * x),
    lambda x: (np.prod(np.arange(1, 26)) * x, math.factorial(25) * x),
]


@pytest.mark.parametrize("sides", TIES)
def test_numbers_are_exact_in_the_body_and_its_helpers(sides, seed):
    """Only an exact tie refutes a strict claim with proof."""
    assert check(claim(x=X)(lambda x: lt(*sides(x))), cases=200, seed=seed).evidence == "proof"
    assert check(claim(x=X)(lambda x: eq(*sides(x))), cases=200, seed=seed).verdict == "survived"


def test_pi_and_e_are_themselves(seed):
    assert check(claim(x=X)(lambda x: le(np.pi * x, 3.141592653589793 * x)), seed=seed).evidence == "proof"
    assert check(claim(x=X)(lambda x: eq(np.log(math.e) * x, x)), cases=200, seed=seed).verdict == "survived"


def test_lambdas_on_one_line_are_told_apart(seed):
    true, false = (lambda x: le(x, x + 1e-30)), (lambda x: le(x + 1e-30, x))
    assert check(claim(x=X)(true), cases=200, seed=seed).verdict == "survived"
    assert check(claim(x=X)(false), cases=200, seed=seed).evidence == "proof"


@pytest.mark.parametrize(
    ("body", "name"),
    [
        (lambda x: le(x, ROOT), "ROOT"),
        (lambda x: le(x, UNPICKLED), "UNPICKLED"),
        (lambda x: le(x, 3 * CHANGED[0]), "CHANGED"),
    ],
)
def test_a_float_computed_outside_the_body_is_named(body, name, seed):
    result = check(claim(x=X)(body), seed=seed)
    assert (result.evidence, result.reason) == ("numerical", f"with {name} as computed outside the body")


@pytest.mark.parametrize(
    "body", [lambda x: lt(x * ALMOST_ONE, x), lambda x: eq(ROOT**2 * x, 2 * x), lambda x: eq(UNPICKLED**2 * x, 2 * x)]
)
def test_its_rounding_refutes_nothing(body, seed):
    assert check(claim(x=X)(body), cases=500, seed=seed).verdict == "survived"


def test_with_no_source_there_is_no_proof(seed):
    result = check(claim(x=X)(eval("lambda x: le(x, 1.5)")), seed=seed)
    assert result.evidence == "numerical" and "source cannot be read" in result.reason
    assert check(claim(x=X)(eval("lambda x: eq(x * 0.1 * 3, x * (1 - 0.7))")), cases=500, seed=seed)
    assert check(claim(n=spaces.integers(1, 30))(eval("lambda n: le(1, np.prod(np.arange(1, n + 1)))")), seed=seed)


def test_the_program_of_python_c_is_read():
    program = "from theorems import *\nprint(check(claim(x=spaces.real())(lambda x: le(x + 1e-30, x))).evidence)"
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout == "proof\n"


def test_a_helper_that_was_edited_after_its_import_is_not_read(write, seed, monkeypatch):
    monkeypatch.syspath_prepend(".")
    write("def bound(): return 1.5", "edited_helper.py")
    helper = importlib.import_module("edited_helper")
    write("def bound(): return 100.5", "edited_helper.py")
    result = check(claim(x=X)(lambda x: le(x, helper.bound())), seed=seed)
    assert result.evidence == "numerical" and result.violation.right == 1.5


def test_the_users_own_state_gets_no_stand_ins(seed):
    check(claim(n=spaces.integers(1, 9))(lambda n: le(inverse(n) * harmonic(n), 2)), cases=500, seed=seed)
    assert type(harmonic(2)) is float and {type(value) for value in MEMO.values()} == {float}


def test_pythons_own_integers_keep_their_habits(seed):
    assert check(claim(n=spaces.integers(0, 5))(guarded), cases=500, seed=seed).verdict == "survived"
    result = check(claim(n=spaces.integers(1, 5))(lambda n: le(2**-n, 0.25)), seed=seed)
    assert (result.witness, result.path) == ({"n": 1}, "batched")


@pytest.mark.parametrize(
    "true",
    [
        claim(x=X)(lambda x: lt(nearly(x), x)),
        claim(x=X)(lambda x: lt(x * LISTED[0], x)),
        claim(x=X, c=spaces.just(math.tanh(20)))(lambda x, c: lt(x * c, x)),
    ],
)
def test_a_float_that_has_rounded_to_a_short_decimal_refutes_nothing(true, seed):
    assert check(true, cases=500, seed=seed).verdict != "refuted"


def test_workers_read_the_source_too(seed):
    assert check(claim(x=X)(lambda x: lt(x * third() * 3, x * TYPED / 0.7)), seed=seed, workers=2).evidence == "proof"

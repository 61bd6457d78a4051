"""Any Hypothesis strategy works, or is refused with the reason."""

import itertools
import math
from collections import deque

import numpy as np
import pytest
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from theorems import InputError, check, claim, le, recheck


@pytest.mark.parametrize("strategy", [st.randoms(), st.data(), st.functions(), st.tuples(st.randoms())])
def test_what_is_drawn_as_the_body_runs_is_refused(strategy):
    with pytest.raises(InputError, match="repeatable"):
        claim(r=strategy)


def test_even_inside_a_composite():
    @st.composite
    def generators(draw):
        return draw(st.randoms())

    with pytest.raises(InputError, match="repeatable"):
        check(claim(r=generators())(lambda r: le(r.random(), 0.9)))


@pytest.mark.parametrize(
    "false",
    [
        claim(xs=st.iterables(st.integers(0, 9), min_size=1))(lambda xs: le(sum(xs), 5)),
        claim(xs=st.builds(deque, st.lists(st.integers(0, 9), min_size=1, max_size=1)))(lambda xs: le(xs.pop(), 5)),
    ],
)
def test_a_value_that_the_body_uses_up_is_whole_on_each_run(false, seed):
    assert check(false, seed=seed).verdict == "refuted"


def test_an_error_that_comes_only_once_comes_through(seed):
    calls = itertools.count()

    def body(n):
        if next(calls) == 20:
            raise KeyError("rare")
        return le(n, n)

    with pytest.raises(KeyError, match="rare"):
        check(claim(n=st.integers())(body), seed=seed)


@pytest.mark.parametrize(
    "body", [lambda x: le(x, abs(x)), lambda x: le(math.log1p(x), abs(x)), lambda x: le(0, math.acosh(x))]
)
def test_floats_of_any_size_are_taken(body, seed):
    result = check(claim(x=st.floats(allow_nan=False, allow_infinity=False))(body), cases=300, seed=seed)
    assert result.verdict != "refuted" and result.cases > 30


def test_the_witness_of_an_empty_array_opens_again():
    empty = claim(A=arrays(float, (0, 3)))(lambda A: le(A.shape[1], 2))
    again = recheck(empty, check(empty).saved)
    assert again.verdict == "refuted" and np.shape(again.witness["A"]) == (0, 3) and check(empty).replayed

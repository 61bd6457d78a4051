"""Declaring a claim, and calling it on one case."""

import numpy as np
import pytest
from hypothesis import strategies as st

from theorems import InputError, PremiseError, check, claim, eq, le, spaces


@claim(A=spaces.psd("n"), x=spaces.real("n"), premises={"short": lambda x: le(x @ x, 4)})
def quadratic_form_is_below_the_trace(A, x):
    return le(x @ A @ x, np.trace(A))


quadratic_form_is_below_the_trace.expect = "refuted"  # it is collected as a test, like any claim in a test file
below_trace = quadratic_form_is_below_the_trace.__call__


def test_the_answer_has_a_truth_value_and_both_sides():
    assert below_trace([[1, 0], [0, 1]], [1, 0])
    answer = below_trace(x=[2, 0], A=np.eye(2))
    assert not answer and "4 ≤ 2" in repr(answer)


def test_only_more_than_rounding_makes_it_false():
    v = np.array([0.6, 0.8])
    assert below_trace(np.outer(v, v), v * (1 + 1e-15))
    assert not below_trace(np.outer(v, v), v * (1 + 1e-9))
    assert not below_trace(1e-30 * np.outer(v, v), 1.1 * v)


@pytest.mark.parametrize(
    ("A", "x", "name"),
    [
        (np.eye(2), [3, 0], "short"),
        ([[1, 2], [2, 1]], [1, 0], "A"),
        ([[1, 1], [0, 1]], [1, 0], "A"),
        (np.eye(2), [1, 0, 0], "x"),
        (np.eye(2), [np.nan, 0], "x"),
    ],
)
def test_a_case_outside_the_claim_raises_with_the_name(A, x, name):
    with pytest.raises(PremiseError, match=name) as error:
        below_trace(A, x)
    assert error.value.name == name


def test_an_undefined_case_cannot_pass():
    with pytest.raises(PremiseError, match="undefined"):
        claim(x=spaces.real())(lambda x: le(0, 1 / x**2))(0)


def test_a_body_cannot_change_the_callers_array():
    def body(x):
        x += 1
        return le(0, x)

    x = np.zeros(2)
    assert claim(x=spaces.real(2))(body)(x) and not x.any()


def test_without_drops_one_premise():
    assert not quadratic_form_is_below_the_trace.without("short")(np.eye(2), [3, 0])
    with pytest.raises(InputError, match=r"no premise 'long' \(short\)"):
        quadratic_form_is_below_the_trace.without("long")


def forgetful(x):
    assert x == x
    le(x, x + 1)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: claim(x=spaces.real())(lambda x, y: True), "'y', which has no space"),
        (lambda: claim(x=spaces.real(), y=spaces.real())(lambda x: True), "space for 'y', but does not take it"),
        (lambda: claim(x=range(3)), "space or a Hypothesis strategy"),
        (lambda: claim(spaces.real()), "not a joint space"),
        (lambda: claim(forgetful), "with brackets"),
        (lambda: claim(expect="proved"), "'survived' or 'refuted'"),
        (lambda: claim(n=spaces.real("n")), "defined twice"),
        (lambda: claim(x=spaces.real("n"), sizes={"m": [2]})(lambda x: True), "size 'm'"),
        (lambda: claim(x=spaces.real(), premises={"p": lambda z: True})(lambda x: True), "premise 'p'.* takes 'z'"),
        (lambda: check(claim(x=spaces.real())(lambda x: None)), "returned nothing"),
        (lambda: check(claim(x=spaces.real())(forgetful)), "returned nothing"),
        (lambda: check(claim(x=st.integers())(lambda x: x)), "returned a int"),
        (
            lambda: check(claim(x=spaces.real("n"), sizes={"n": range(0)})(lambda x: True)),
            "range of the size n is empty",
        ),
        (lambda: check(claim(x=spaces.real("n"), sizes={"n": range(10**12)})(lambda x: True)), "size n must be"),
        (lambda: check(claim(x=spaces.psd(50_000))(lambda x: True)), "at most 200,000 parameters"),
        (lambda: check(forgetful), "not a claim"),
        (lambda: check(quadratic_form_is_below_the_trace, cases=0), "cases must be at least 1"),
    ],
)
def test_mistakes_are_named(make, message):
    with pytest.raises(InputError, match=message):
        make()


def test_sizes_may_depend_on_earlier_ones():
    seen = set()

    @claim(X=spaces.real("n", "p"), sizes={"n": lambda p: range(p + 1, 5), "p": range(1, 4)})
    def shapes(X, n, p):
        seen.add((n, p))
        return eq(X.shape, (n, p))

    assert check(shapes, cases=600).verdict == "survived"
    assert seen == {(2, 1), (3, 1), (4, 1), (3, 2), (4, 2), (4, 3)}

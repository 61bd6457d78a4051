"""Theorem 1 and the claims beside it, on Hypothesis's cases up to n = 20."""

import numpy as np
import pytest
from hypothesis import find, given, settings
from hypothesis import strategies as st

import strategies
from theorems import PremiseError, catalog, claim, ge, spaces
from theorems.catalog import theorem_1

SIZES = st.integers(1, 20)


def vectors(n):
    return spaces.real(n).strategy()


@given(strategies.nested_smoothers(n=SIZES))
def test_the_smaller_smoother_has_the_smaller_trace(pair):
    assert theorem_1(*pair)


@given(strategies.nested_smoothers(n=SIZES), st.data())
def test_and_so_less_optimism(pair, data):
    assert catalog.theorem_1_optimism(*pair, data.draw(vectors(len(pair[0]))), data.draw(st.floats(0.125, 2)))


@settings(max_examples=50)
@given(strategies.nested_smoothers(n=SIZES), st.data())
def test_for_any_covariance(pair, data):
    assert catalog.theorem_1_for_any_covariance(*pair, data.draw(strategies.psd_matrices(n=len(pair[0]))))


@given(strategies.symmetric_smoothers(n=SIZES), st.data())
def test_smoothers_are_non_expansive(S, data):
    assert catalog.smoothers_are_non_expansive(S, data.draw(vectors(len(S))), data.draw(vectors(len(S))))


@given(strategies.ridge_problems(n=SIZES, p=st.integers(1, 8)), st.floats(0.01, 100), st.floats(0, 100))
def test_generalized_ridge_df_falls_with_penalty(problem, penalty, extra):
    assert catalog.generalized_ridge_df_falls_with_penalty(*problem, penalty, extra)


@settings(max_examples=50)
@given(st.integers(1, 6), st.integers(0, 14), st.floats(0.01, 100), st.data())
def test_proposition_1(p, spare, penalty, data):
    n = p + spare
    V, U = data.draw(spaces.orthonormal(n, p).strategy()), data.draw(strategies.orthogonal_matrices(n=p))
    d, variances = data.draw(spaces.real(p, low=0, high=10).strategy()), data.draw(spaces.positive(n).strategy())
    assert catalog.proposition_1(V, d, U, variances, penalty)


WITHOUT = {  # from the sources' table of what each premise is for
    "symmetric": (np.array([[1, 1], [-1, 1]]) / 2, np.eye(2) / 3),
    "convex": ([[2]], [[1]]),
    "nested": ([[1]], [[0]]),
}


@pytest.mark.parametrize("premise", WITHOUT)
def test_a_case_that_breaks_a_premise_is_refused_and_refutes_the_rest(premise):
    with pytest.raises(PremiseError, match=premise):
        theorem_1(*WITHOUT[premise])
    assert not theorem_1.without(premise)(*WITHOUT[premise])


def test_the_same_strategy_refutes_the_reversed_inequality():
    @claim(spaces.nested_smoothers("n"), premises=catalog.smoothers.PREMISES)
    def reversed_twin(S, L):
        return ge(np.trace(S), np.trace(L))

    S, L = find(strategies.nested_smoothers(n=SIZES), lambda pair: not reversed_twin(*pair), settings=settings())
    assert np.trace(S) < np.trace(L)


def test_hypothesis_refutes_it_without_nesting():
    twin, smoothers = theorem_1.without("nested"), strategies.symmetric_smoothers(n=3)
    S, L = find(st.tuples(smoothers, smoothers), lambda pair: not twin(*pair), settings=settings())
    assert np.trace(S) > np.trace(L)


@pytest.mark.parametrize(
    ("converse", "S", "L"),
    [
        (catalog.r_implies_p, np.diag([0, 1 / 3]), np.array([[2, 1], [1, 2]]) / 3),
        (catalog.o_implies_r, np.diag([0, 1 / 3]), np.array([[1, 1], [1, 2]]) / 3),
        (catalog.t_implies_o, np.diag([0, 1]), np.diag([1, 0])),
    ],
)
def test_each_converse_in_the_chain_fails_on_its_known_pair(converse, S, L):
    assert not converse(S, L)

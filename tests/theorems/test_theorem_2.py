"""Theorem 2 and the claims beside it, on Hypothesis's cases up to n = 20."""

import numpy as np
import pytest
from hypothesis import Phase, find, given, settings
from hypothesis import strategies as st

import strategies
from theorems import PremiseError, catalog, check, claim, convex, ge, le, spaces
from theorems.catalog import theorem_2

SIZES = st.integers(1, 20)


@st.composite
def cases(draw, sets=strategies.convex_sets_in_subspaces, sizes=SIZES):
    S, L = draw(sets(n=sizes))
    return S, L, draw(spaces.real(S.n).strategy()), draw(spaces.real(S.n).strategy())


@settings(max_examples=200)
@given(cases())
def test_the_convex_set_moves_no_more_than_its_subspace(case):
    assert theorem_2(*case)


@given(cases())
def test_projection_is_firmly_non_expansive(case):
    S, _, a, b = case
    assert catalog.projection_is_non_expansive(S, a, b)
    assert catalog.projection_is_firmly_non_expansive(S, a, b)


@settings(max_examples=50)
@given(cases(), st.floats(0.125, 2))
def test_the_steps_to_the_divergence(case, step):
    S, L, y, _ = case
    assert catalog.projection_goes_through_the_subspace(S, L, y)
    assert catalog.each_jacobian_entry_is_at_most_the_subspaces(S, L, y, step)
    assert catalog.divergence_is_at_most_the_dimension(S, L, y, step)


@given(cases(), st.data())
def test_and_so_less_optimism_for_any_noise(case, data):
    S, L, *_ = case
    points, weights = data.draw(spaces.real(5, S.n).strategy()), data.draw(spaces.probabilities(5).strategy())
    assert catalog.theorem_2_for_any_noise(S, L, points, weights)


PLANE = convex.Subspace(np.eye(2))
WITHOUT = [  # from the sources' table of what each premise is for
    ("convex", convex.FiniteSet([[0, -1], [0, 1]]), convex.Subspace([0, 1]), [1, 0.1], [1, -0.1]),
    ("convex", convex.Sphere([0, 0], 1), PLANE, [0.1, 0], [-0.1, 0]),
    ("convex", convex.from_projection(lambda y: y / np.linalg.norm(y), 2), PLANE, [0.1, 0], [-0.1, 0]),
    ("flat", convex.Box([-1, 0], [1, 0]), convex.Ball([0, 0], 1), [1, 2], [-1, 2]),
    ("flat", convex.Cone([[1, 1], [1, 0], [0, 1]]), convex.Orthant(3), [10, -5, -5], [10, -4, -6]),
    ("nested", PLANE, convex.Subspace([1, 0]), [0, 1], [0, 0]),
]


@pytest.mark.parametrize(("premise", "S", "L", "a", "b"), WITHOUT)
def test_a_case_that_breaks_a_premise_is_refused_and_refutes_the_rest(premise, S, L, a, b):
    with pytest.raises(PremiseError, match=premise):
        theorem_2(S, L, a, b)
    assert not theorem_2.without(premise)(S, L, a, b)


def twin(relation, project):
    @claim(spaces.convex_set_in_subspace("n"), a=spaces.real("n"), b=spaces.real("n"), cases=theorem_2.cases)
    def wrong(S, L, a, b):
        return relation(np.linalg.norm(project(S, a) - project(S, b)), np.linalg.norm(L.project(a) - L.project(b)))

    return wrong


TWINS = {
    "reversed": twin(ge, lambda S, y: S.project(y)),
    "overshooting": twin(le, lambda S, y: y + 1.05 * (S.project(y) - y)),
}


@pytest.mark.parametrize("name", TWINS)
def test_wrong_twins_are_refuted_by_the_same_strategy_and_budget(name, seed):
    assert not TWINS[name](
        *find(
            cases(), lambda case: not TWINS[name](*case), settings=settings(max_examples=200, phases=[Phase.generate])
        )
    )
    assert check(TWINS[name], seed=seed).verdict == "refuted"

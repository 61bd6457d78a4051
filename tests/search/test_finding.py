"""False claims are refuted, with evidence of the right kind and a small witness."""

import math
import runpy
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
import scipy.linalg
from hypothesis import strategies as st

import strategies
from theorems import Claim, InputError, catalog, check, check_premises, claim, eq, le, loewner_le, lt, spaces, tightest

ROOT = Path(__file__).parents[2]


def claims_in(path):
    return {name: value for name, value in runpy.run_path(str(ROOT / path)).items() if isinstance(value, Claim)}


FALSE, REDISCOVERED = claims_in("examples/false_claims.py"), claims_in("examples/rediscover_the_paper.py")
X = spaces.real()


@pytest.mark.parametrize("name", FALSE)
def test_the_false_examples_are_refuted_with_proof(name, seed):
    result = check(FALSE[name], seed=seed)
    assert (result.verdict, result.evidence, result.path) == ("refuted", "proof", "batched")
    assert not FALSE[name](**result.witness)
    for variable, value in result.witness.items():
        np.testing.assert_allclose(np.asarray(result.exact_witness[variable], float), value, rtol=1e-12, atol=1e-15)


def test_a_proof_can_be_checked_in_plain_fractions(seed):
    x = list(check(FALSE["shapiro_cyclic_20"], seed=seed).exact_witness["x"])
    assert all(isinstance(entry, Fraction) and entry >= 0 for entry in x)
    assert sum(x[i - 2] / (x[i - 1] + x[i]) for i in range(20)) < 10


@pytest.mark.parametrize(("name", "n"), [("square_is_operator_monotone", 2), ("entrywise_abs_keeps_psd", 4)])
def test_witnesses_have_the_least_size_and_small_whole_entries(name, n, seed):
    for value in check(FALSE[name], seed=seed).witness.values():
        assert value.shape == (n, n) and np.all(value == np.rint(value)) and np.abs(value).max() < 10


def test_the_least_size_is_found_in_a_long_range(seed):
    result = check(
        claim(x=spaces.real("n", low=0, high=1), sizes={"n": range(1, 200)})(lambda x: le(x.sum(), 36.5)), seed=seed
    )
    assert len(result.witness["x"]) == 37


def branching(x):
    return le(x[0], 5) if max(x) > 3 and x[1] < 0 else le(0, 1)


def asserting(x):
    assert x < 7, "too large"


@pytest.mark.parametrize(
    "false",
    [
        claim(x=spaces.real(3))(branching),
        claim(x=X)(asserting),
        claim(x=X, sizes={"n": range(1, 4)})(lambda x, n: le(x, n)),
        claim(p=spaces.probabilities(3))(lambda p: lt(1, 3 * p @ p)),
        claim(x=spaces.real(low=5.3, high=5.4))(lambda x: le(np.exp(-x * x), 1e-13)),
        claim(k=st.integers(0, 100))(lambda k: eq(2**k + (k > 70), 2**k)),
        claim(a=st.sets(st.integers(0, 5), min_size=1))(lambda a: a.pop() is not None and le(len(a), 0)),
        claim(x=X)(lambda x: lt(0, (x - 2) ** 2)),
        claim(x=X)(lambda x: le(x, 5000)),
        claim(x=X)(lambda x: (le(x, x), le(np.exp(x), 1 + x + x * x))),
        claim(k=spaces.integers(0, 60))(
            lambda k: all((k * k + k + 41) % d != 0 for d in range(2, 42) if d * d <= k * k + k + 41)
        ),
        claim(x=spaces.real("n"), order=spaces.permutation("n"))(lambda x, order: le(0, x @ x[order])),
        claim(A=spaces.symmetric("n", complex=True))(lambda A: loewner_le(A.real, A)),
        claim(P=spaces.doubly_stochastic("n"))(lambda P: le(0, np.linalg.det(P))),
        claim(A=spaces.of_rank(3, 3, 2))(lambda A: eq(np.linalg.matrix_rank(A @ A), 2)),
        claim(x=spaces.real(2), premises={"sum": lambda x: eq(x.sum(), 1)})(lambda x: le(0, x.prod())),
        claim(A=strategies.psd_matrices(n=st.integers(2, 3)))(lambda A: le(0, A)),
        claim(x=spaces.positive())(lambda x: le(1e-15 * x, 0)),
        claim(x=X)(lambda x: le(x, 1e12)),
        claim(x=spaces.builds(lambda a, b: a * b, a=X, b=spaces.positive()).map(np.abs))(lambda x: le(x, 9)),
    ],
)
def test_many_kinds_of_body_and_space_get_a_proof(false, seed):
    result = check(false, seed=seed)
    assert result.evidence == "proof", result
    assert not false(**result.witness)


@pytest.mark.parametrize(
    "false",
    [
        claim(x=spaces.positive())(lambda x: le(math.sqrt(x), x)),
        claim(x=spaces.real(low=1e11, high=1e12))(lambda x: le(math.log(x), 1)),
        claim(A=spaces.real(2, 2), B=spaces.real(2, 2))(
            lambda A, B: eq(scipy.linalg.pinv(A @ B), scipy.linalg.pinv(B) @ scipy.linalg.pinv(A))
        ),
        claim(x=spaces.real(2))(lambda x: math.fsum(x) >= 0),
        claim(A=spaces.real(2, 2), B=spaces.real(2, 2))(
            lambda A, B: eq(scipy.linalg.expm(A + B), scipy.linalg.expm(A) @ scipy.linalg.expm(B))
        ),
    ],
)
def test_math_and_scipy_are_batched_and_proved(false, seed):
    result = check(false, seed=seed)
    assert (result.evidence, result.path) == ("proof", "batched") and not false(**result.witness)


def tridiagonal(diagonal, beside):
    T = np.zeros((len(diagonal), len(diagonal)))
    for i, entry in enumerate(diagonal):
        T[i, i] = entry
        if i:
            T[i, i - 1] = T[i - 1, i] = beside
    return T


@pytest.mark.parametrize(
    "false",
    [
        claim(a=X, b=X)(lambda a, b: le(0, np.linalg.det(np.array([[a, b], [b, a]])))),
        claim(d=spaces.real(4, low=1.6))(lambda d: loewner_le(0, tridiagonal(d, 1))),
        claim(T=spaces.builds(tridiagonal, diagonal=spaces.positive(2), beside=X))(lambda T: loewner_le(0, T)),
        claim(x=spaces.real(3), premises={"p": lambda x: le(0, np.mean([v**3 for v in x]))})(lambda x: le(0, sum(x))),
        claim(A=spaces.real(3, 3))(lambda A: le(np.trace(np.linalg.svd(A)[0] @ np.linalg.svd(A)[2]), 2.5)),
    ],
)
def test_arrays_built_entry_by_entry_are_batched_and_proved(false, seed):
    result = check(false, seed=seed)
    assert (result.evidence, result.fallback) == ("proof", ""), result
    assert not false(**result.witness)
    assert tridiagonal.__globals__["np"] is np and type(tridiagonal([1], 0)) is np.ndarray


def test_singular_vectors_that_are_not_unique_give_no_proof(seed):
    false = claim(A=spaces.real(3, 2))(lambda A: le(np.linalg.svd(A).U.T @ np.linalg.svd(A).U, 0.5))
    assert check(false, seed=seed).evidence == "numerical"


CHEBYSHEV = np.vander(np.cos(np.pi * np.arange(7) / 6), increasing=True)


def area(P):
    return np.sum(P[:, 0] * np.roll(P[:, 1], -1) - P[:, 1] * np.roll(P[:, 0], -1)) / 2


@pytest.mark.parametrize(
    "false",
    [
        claim(c=spaces.real(7))(lambda c: le(np.arange(7) @ c, 35.9 * np.max(np.abs(CHEBYSHEV @ c)))),
        claim(P=spaces.real(4, 2), premises={"small": lambda P: le(np.sum((P[:, None] - P) ** 2, axis=2), 1)})(
            lambda P: le(area(P), 0.4995)
        ),
        claim(P=spaces.real(50, 2))(
            lambda P: le(area(P), 0.079 * np.linalg.norm(P - np.roll(P, 1, 0), axis=1).sum() ** 2)
        ),
    ],
    ids=["Markov's constant is 36", "a square of diameter 1 has area 1/2", "a regular 50-gon has 0.0795"],
)
def test_optima_on_kinks_and_in_long_sequences_are_reached(false, seed):
    assert check(false, seed=seed).verdict == "refuted"


def test_a_batch_that_lies_is_not_trusted(seed):
    result = check(claim(x=spaces.real(2))(lambda x: le(x[0] if x.__class__ is np.ndarray else 0 * x[0], 1)), seed=seed)
    assert result.path == "loop" and "other results" in result.fallback


def test_hypothesis_draws_and_shrinks_its_own_strategies(seed):
    result = check(claim(xs=st.lists(st.integers()))(lambda xs: xs == xs[::-1]), seed=seed)
    assert result.witness in ({"xs": [0, 1]}, {"xs": [1, 0]}) and result.evidence == "proof"
    assert check(claim(n=st.integers(0, 10**6))(lambda n: le(n * n, 1000)), seed=seed).witness == {"n": 32}


def test_spaces_and_strategies_mix(seed):
    @claim(A=spaces.psd(2), D=spaces.psd(2), k=st.integers(1, 5))
    def powers_keep_order(A, D, k):
        return loewner_le(np.linalg.matrix_power(A, k), np.linalg.matrix_power(A + D, k))

    result = check(powers_keep_order, seed=seed)
    assert result.witness["k"] == 2 and result.evidence == "proof"


@pytest.mark.parametrize("name", REDISCOVERED)
def test_the_papers_counterexamples_are_found_from_the_bare_statements(name):
    result = check(REDISCOVERED[name], seed=3)
    assert result.verdict == "refuted" and min(result.witness["X"].shape) >= 2
    assert not REDISCOVERED[name](**result.witness)


@pytest.mark.parametrize("theorem", [catalog.theorem_1, catalog.theorem_2])
def test_every_premise_of_both_theorems_is_needed(theorem, seed):
    results = check_premises(theorem, seed=seed)
    assert len(results) == 3
    for premise, result in results.items():
        assert result.verdict == "refuted" and not theorem.without(premise)(**result.witness)


def test_tightest_finds_the_commutator_constant(seed):
    norm = np.linalg.norm
    best = tightest(
        claim(A=spaces.real(3, 3), B=spaces.real(3, 3))(lambda A, B: le(norm(A @ B - B @ A), norm(A) * norm(B))),
        seed=seed,
    )
    A, B = best.case.values()
    assert best.ratio == pytest.approx(math.sqrt(2), abs=1e-7) == norm(A @ B - B @ A) / norm(A) / norm(B)


def test_tightest_is_not_fooled_by_rounding(seed):
    cancelling = claim(x=spaces.real(2))(lambda x: le((x[0] - x[1]) ** 2, x[0] ** 2 - 2 * x[0] * x[1] + x[1] ** 2))
    assert tightest(cancelling, cases=50_000, seed=seed).ratio == pytest.approx(1, abs=1e-8)
    foreign = claim(x=spaces.positive())(lambda x: le(1 - math.cos(x), x * x / 2))
    assert tightest(foreign, cases=3000, seed=seed).ratio == pytest.approx(1, abs=1e-5)
    with pytest.raises(InputError, match="inequality"):
        tightest(claim(x=X)(lambda x: eq(x, x)))

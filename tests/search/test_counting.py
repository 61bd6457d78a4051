"""What a result counts, and what the audit adds to the search."""

import tracemalloc

import numpy as np
import pytest

from theorems import check, claim, eq, ge, gt, le, lt, spaces

UNIT = spaces.real(low=1, high=2)


@pytest.mark.parametrize(
    "false",
    [
        claim(n=spaces.integers(21, 22))(lambda n: le(np.prod(np.arange(1, n + 1)), 1e19)),
        claim(x=UNIT)(lambda x: le(int((1 - 0.9) * 10) * x, 0.5)),
        claim(x=UNIT)(lambda x: eq(x + 1e-30, x)),
        claim(x=UNIT)(lambda x: ge(x, x * (1 + np.exp(-500)))),
    ],
)
def test_what_floats_pass_on_every_case_is_still_refuted(false, seed):
    result = check(false, cases=2000, seed=seed)
    assert result.evidence == "proof" and not false(**result.witness)


@pytest.mark.parametrize(
    ("strict", "verdict"),
    [
        (claim(x=UNIT)(lambda x: lt(np.sin(x), 1)), "undecided"),
        (claim(x=UNIT)(lambda x: gt((x * x - 2) ** 2, 0)), "undecided"),
        (claim(x=spaces.real(low=0, high=np.pi))(lambda x: lt(x, np.pi)), "undecided"),
        (claim(x=spaces.real(low=0, high=30))(lambda x: lt(np.tanh(x), 1)), "survived"),
        (claim(x=spaces.positive())(lambda x: lt(np.sin(x), x)), "survived"),
    ],
)
def test_a_strict_claim_whose_margin_touches_zero_does_not_survive(strict, verdict, seed):
    assert check(strict, seed=seed).verdict == verdict


def test_a_rounded_bound_is_not_taken_for_a_member(seed):
    assert check(claim(x=spaces.real(low=1e-7, high=np.sqrt(2)))(lambda x: (le(1e-7, x), le(x * x, 2))), seed=seed)


def test_cases_that_fail_in_floats_count_only_once_they_are_cleared(seed):
    result = check(claim(x=UNIT)(lambda x: eq((x + 1e17) - 1e17, x)), cases=5000, seed=seed)
    assert result.verdict == "survived" and result.cases < 500 and result.cases + result.unknown == 5000


@pytest.mark.parametrize(
    ("body", "margin", "closest"),
    [
        (lambda x: le(0, x + 5), 6, 1),
        (lambda x: le([1, x * 1e-20], [1e9, 4e-20]), 0.5, 2),
        (lambda x: ge(8, x), 0.75, 2),
    ],
)
def test_the_margin_is_relative_entry_by_entry_and_absolute_against_zero(body, margin, closest, seed):
    result = check(claim(x=UNIT)(body), cases=5000, seed=seed)
    assert (result.margin, result.closest["x"], result.ties) == pytest.approx((margin, closest, 0))


def test_batches_are_sized_by_the_memory_that_the_body_takes(seed):
    grid = claim(a=UNIT)(lambda a: le(np.max(a * np.linspace(0, 1, 100_000) ** 2), 3))
    tracemalloc.start()
    try:
        result = check(grid, cases=1500, seed=seed)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert (result.verdict, result.path) == ("survived", "batched") and peak < 150e6

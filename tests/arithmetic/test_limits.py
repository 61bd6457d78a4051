"""An exact run keeps to its work, its memory and its deadline."""

import time
from fractions import Fraction

import numpy as np
import pytest
from flint import arb, fmpq
from numpy import linalg as la

from theorems.arithmetic import Exact, Ledger, OutOfTime, OverBudget, rigorously
from theorems.arithmetic.ledger import MOST_WORK

SECONDS_FOR_EACH_OPERATION = 5e-6  # some ten times what it takes
FREE_SECONDS = 1


@pytest.mark.parametrize("step", [np.exp, np.sum, np.sort, la.det, la.eigvalsh, np.fft.fft, lambda a: a @ a])
def test_work_and_time_run_out(step):
    a = Exact.of(np.ones((20, 20)))
    with pytest.raises(OverBudget, match="operations"), rigorously(Ledger(work=MOST_WORK - 100)):
        step(a)
    with pytest.raises(OutOfTime), rigorously(Ledger(deadline=time.monotonic() - 1)):
        step(a)


def test_work_counts_for_more_at_higher_precision():
    a, work = Exact.of(np.ones(100)), []
    for bits in 256, 1024:
        with rigorously(Ledger(bits=bits)) as ledger:
            np.exp(a)
        work.append(ledger.work)
    assert work[1] == 4 * work[0] > 0


@pytest.mark.parametrize(
    "text",
    [
        "np.zeros((10**6, 10**6))", "np.ones(10**12)", "np.eye(10**6)", "np.full(10**12, 0.5)", "np.arange(10**12)",
        "np.linspace(0, 1, 10**12)", "np.outer(x, x)", "x[:, None] @ x[None]", "np.einsum('i,j', x, x)",
        "np.sum(x > 0) ** 10**10", "np.sum(x > 0) << 10**10",
    ],
)  # fmt: skip
def test_too_large_an_array_is_refused_before_it_is_made(text, expression):
    with pytest.raises(OverBudget):
        expression(text, {"np": np}).exact({"x": np.ones(5000)})


def test_a_rational_that_grows_becomes_a_ball_around_it():
    with rigorously() as ledger:
        x, truth = Exact.of(Fraction(2, 7)), fmpq(2, 7)
        for _ in range(14):
            x, truth = 3 * x * (1 - x), 3 * truth * (1 - truth)
            assert isinstance(x.entries[()], arb) == (truth.height_bits() > ledger.longest_rational)
        assert x.entries[()].contains(truth) and x.entries[()].rad() < 1e-60


@pytest.mark.parametrize("function", [la.eigvalsh, la.eigvals, la.inv, la.det, la.pinv, la.matrix_rank])
@pytest.mark.parametrize("has_one_denominator", [True, False])
def test_large_matrices_of_long_rationals_are_quick_or_charged_for(function, has_one_denominator):
    numerators, denominators = np.random.default_rng(0).integers(1, 2**53, (2, 40, 40))
    with rigorously() as ledger:
        a = Exact.of(numerators) / (2**53 if has_one_denominator else denominators)
        start = time.process_time()
        function(a)
        assert time.process_time() - start < FREE_SECONDS + SECONDS_FOR_EACH_OPERATION * ledger.work

"""Balls must contain the true value, and ties that are rational must be exact."""

import operator
from fractions import Fraction

import numpy as np
import pytest
from flint import arb, fmpq

from theorems import funm, le
from theorems.arithmetic import Exact, TooClose, Unsupported, rigorously
from theorems.arithmetic.numbers import Complex, NotUnique, real
from theorems.arithmetic.rounding import directed_modes, rounding


def test_rational_results_stay_rational():
    with rigorously():
        A = Exact.of([[5, 4], [4, 5]])
        assert np.linalg.eigvalsh(A).fractions().tolist() == [1, 9]
        assert funm(A, np.sqrt).fractions().tolist() == [[2, 1], [1, 2]]
        assert np.linalg.inv(A).fractions()[0, 0] == Fraction(5, 9)
        assert np.linalg.norm(Exact.of([3, 4])).fractions() == 5


def test_a_rounded_constant_is_widened_to_hold_what_was_meant():
    with rigorously():
        for constant, meant in (
            (1 / 3, arb(1) / 3),
            (0.1 + 0.2 - 0.3, 0),
            (np.cos(np.pi / 2), 0),
            ((1e6 + 0.1) - 1e6, arb(1) / 10),
            ((1e8 + 1 / 3) - 1e8, arb(1) / 3),
            (np.exp(40), arb(40).exp()),
        ):
            assert Exact.of(constant).entries[()].contains(meant)
        assert Exact.of(0.375).fractions() == Fraction(3, 8)
        assert Exact.of(1 + 2**-30) > 1 and Exact.of(3 * 2**-30) > 2.99 * 2**-30


def test_overlapping_balls_are_not_compared():
    with pytest.raises(TooClose), rigorously():
        bool(np.sqrt(Exact.of(2)) ** 2 > 2)


@pytest.mark.parametrize("spectrum", [(0, 0, 4), (1, 1, 1), (1e-9, 1, 1e6), (2, 2 + 2**-40, 3)])
def test_spectral_enclosures_hold_for_every_matrix_in_the_ball(spectrum):
    with rigorously():
        mirror = Exact.of(np.eye(3)) - np.outer([1, 2, 2], [1, 2, 2]) * Exact.of(Fraction(2, 9))
        values = Exact.of([Fraction(value) for value in spectrum])
        A = mirror * values @ mirror
        blurred = Exact.of(A.entries + np.full((3, 3), arb(2.0**-62, 2.0**-60)))  # its midpoint is not A
        pairs = (np.linalg.eigvalsh(blurred), values), (funm(blurred, np.sqrt), mirror * np.sqrt(values) @ mirror)
        for enclosure, truth in pairs:
            for ball, value in zip(enclosure.entries.flat, truth.entries.flat, strict=True):
                assert ball.contains(value) and ball.rad() < 1e-6


@pytest.mark.parametrize("entries", [[[2, 1, 0], [-3, 1, 4], [1, 1, 7]], [[2, 1j, 0], [-3, 1, 4], [1, 1 - 2j, 7]]])
def test_factors_multiply_back_to_enclose_the_matrix(entries):
    with rigorously():
        A = Exact.of(entries)
        H = A + A.conj().T
        (U, s, Vh), (Q, R), (w, V), (h, W) = np.linalg.svd(A), np.linalg.qr(A), np.linalg.eig(A), np.linalg.eigh(H)
        residuals = [U * s @ Vh - A, Q @ R - A, A @ V - V * w, W * h @ W.conj().T - H]
        residuals += [M.conj().T @ M - np.eye(3) for M in (U, Vh, Q, W)]
        for size in map(arb, np.abs(np.stack(residuals)).entries.flat):
            assert size.contains(0) and size.rad() < 1e-20


@pytest.mark.parametrize("factorise", [np.linalg.svd, np.linalg.qr, np.linalg.eig, np.linalg.eigh])
def test_factors_that_are_not_unique_are_not_enclosed(factorise):
    with pytest.raises(Unsupported), rigorously():
        le(factorise(Exact.of(np.ones((3, 3))))[-1], 2).exactly()


@pytest.mark.parametrize("entry", [fmpq(1, 3), arb(2).sqrt(), Complex(fmpq(1), arb(2))])
def test_arithmetic_on_an_open_entry_never_raises(entry):
    for operation in (operator.add, operator.sub, operator.mul):
        for result in operation(entry, NotUnique()), operation(NotUnique(), entry):
            assert isinstance(real(result), NotUnique)


def test_directed_rounding_is_found_and_undone():
    one, tiny, sums = 1.0, 2.0**-80, set()
    for mode in directed_modes():
        with rounding(mode):
            sums |= {one + tiny, one - tiny}
    assert sums == {1 - 2**-53, 1, 1 + 2**-52}
    assert one + tiny == one - tiny

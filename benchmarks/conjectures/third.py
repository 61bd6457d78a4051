"""False conjectures that are held out: do not tune the sampler or the climber on these.

A model wrote them without reading or running the search, and checked each on a counterexample from the theory.
"""

from itertools import combinations, product
from math import comb

import numpy as np

from theorems import claim, funm, le, loewner_le, spaces

norm = np.linalg.norm


def entropy(p):
    return -np.sum(p * np.log(p))


def convolve(a, b):
    c = np.zeros(len(a) + len(b) - 1)
    for i in range(len(a)):
        c[i : i + len(b)] += a[i] * b
    return c


# Probability and statistics


@claim(expect="refuted", p=spaces.real(12, low=0, high=1))
def mode_of_a_sum_of_coins(p):
    """A sum S of 12 independent coins has sd(S) P(S = k) ≤ 0.45.

    Twelve coins reach 0.45056, and the bound for any number of coins is 0.46882.
    """
    law = np.zeros(13)
    law[0] = 1
    for chance in p:
        law = (1 - chance) * law + chance * np.roll(law, 1)
    return le(np.sqrt(np.sum(p * (1 - p))) * np.max(law), 0.45)


@claim(expect="refuted", p=spaces.probabilities(8), x=spaces.real(8))
def centring_raises_the_third_moment_little(p, x):
    """E|X − EX|³ ≤ 1.315 E|X|³; the constant is (17 + 7√7)/27 = 1.31557."""
    return le(p @ np.abs(x - p @ x) ** 3, 1.315 * (p @ np.abs(x) ** 3))


@claim(expect="refuted", x=spaces.real(250))
def gini_mean_difference_against_sd(x):
    """Two draws from 250 points differ on average by at most 1.1545 sds; even spacing gives 1.15469. 250 parameters."""
    ranks = np.arange(1, 251)
    return le(2 * ((2 * ranks - 251) @ np.sort(x)) / 250**2, 1.1545 * np.std(x))


_AR1 = 0.6 ** np.abs(np.arange(30)[:, None] - np.arange(30))
_AR1_INVERSE = np.linalg.inv(_AR1)
_AR1_VALUES = np.linalg.eigvalsh(_AR1)
_WORST_EFFICIENCY = np.prod(
    [4 * a * b / (a + b) ** 2 for a, b in zip(_AR1_VALUES[:4], _AR1_VALUES[:-5:-1], strict=True)]
)


@claim(expect="refuted", X=spaces.real(30, 4))
def least_squares_efficiency_under_ar1_noise(X):
    """With AR(1) noise, OLS has a determinant efficiency of at least 1.01 times the Bloomfield-Watson bound.

    The factor is 1. 120 parameters.
    """
    det = np.linalg.det
    efficiency = det(X.T @ X) ** 2 / (det(X.T @ _AR1 @ X) * det(X.T @ _AR1_INVERSE @ X))
    return le(1.01 * _WORST_EFFICIENCY, efficiency)


# Information theory

_FLIP = (1 - 0.59) / 2
_HAMMING = np.array([[bin(i ^ j).count("1") for j in range(128)] for i in range(128)])
_NOISE = _FLIP**_HAMMING * (1 - _FLIP) ** (7 - _HAMMING)


@claim(expect="refuted", f=spaces.real(128))
def hypercontractivity_past_the_threshold(f):
    """On the 7-cube, noise of correlation 0.59 gives ‖Tf‖₄ ≤ ‖f‖₂; the threshold is 1/√3 = 0.57735. 128 parameters."""
    return le(np.mean((_NOISE @ f) ** 4), np.mean(f**2) ** 2)


@claim(
    expect="refuted",
    p=spaces.probabilities(24),
    premises={"at least two bits": lambda p: le(2 * np.log(2), entropy(p))},
)
def two_bits_take_more_than_two_guesses(p):
    """Guessing a symbol with at least two bits of entropy takes 2.01 tries on average or more; Massey's bound is 2."""
    return le(2.01, np.sort(p)[::-1] @ np.arange(1, 25))


@claim(expect="refuted", p=spaces.probabilities(15))
def differences_have_more_entropy_than_sums(p):
    """For X, Y i.i.d. on 0, …, 14, H(X + Y) ≤ H(X − Y). It fails on Conway's set with more sums than differences."""
    return le(entropy(convolve(p, p)), entropy(convolve(p, p[::-1])))


# Polynomial and sequence inequalities


@claim(expect="refuted", x=spaces.real(140))
def opial_with_a_smaller_constant(x):
    """From x₀ = 0, Σ |xₖ Δxₖ| ≤ 70.2 Σ (Δxₖ)² over 140 steps; the constant is 141/2. 140 parameters."""
    steps = np.diff(np.concatenate([np.zeros(1), x]))
    return le(np.sum(np.abs(x * steps)), 70.2 * np.sum(steps**2))


_COSINES = np.cos(np.outer(np.linspace(0, np.pi, 201), np.arange(1, 9)))


@claim(expect="refuted", a=spaces.real(8), premises={"nonnegative on the grid": lambda a: le(0, 1 + _COSINES @ a)})
def first_coefficient_of_a_nonnegative_cosine_polynomial(a):
    """If 1 + Σ aₖ cos kt has degree 8 and is ≥ 0 on a grid, a₁ ≤ 1.895; Fejér's bound is 2 cos(π/10) = 1.90211."""
    return le(a[0], 1.895)


_BINOMIALS = {n: np.array([comb(n, k) for k in range(n + 1)], float) for n in (5, 10)}


@claim(expect="refuted", a=spaces.real(6), b=spaces.real(6))
def bombieri_product_bound_rounded_up(a, b):
    """Two quintics have [PQ] ≥ 0.0635 [P] [Q] in Bombieri's norm; the constant is 1/√252 = 0.06299."""

    def bombieri(c):
        return np.sqrt(np.sum(c**2 / _BINOMIALS[len(c) - 1]))

    return le(0.0635 * bombieri(a) * bombieri(b), bombieri(convolve(a, b)))


# Matrix analysis


@claim(expect="refuted", A=spaces.symmetric(4), B=spaces.real(4, 4))
def eigenvalues_of_a_perturbed_symmetric_matrix(A, B):
    """For symmetric A and any B, eigenvalues ordered by real part have Σ |αᵢ − βᵢ|² ≤ 1.96 ‖A − B‖²; Kahan's is 2."""
    alpha, beta = np.linalg.eigvalsh(A), np.linalg.eigvals(B)
    distance = np.sum((alpha - np.sort(np.real(beta))) ** 2) + np.sum(np.imag(beta) ** 2)
    return le(distance, 1.96 * norm(A - B) ** 2)


def spectra_are_between_1_and_9(A, B):
    return le(np.abs(np.concatenate([np.linalg.eigvalsh(A), np.linalg.eigvalsh(B)]) - 5), 4)


@claim(
    expect="refuted",
    A=spaces.positive_definite(4),
    B=spaces.positive_definite(4),
    premises={"spectra in [1, 9]": spectra_are_between_1_and_9},
)
def arithmetic_mean_is_near_the_geometric_mean(A, B):
    """With both spectra in [1, 9], (A + B)/2 ≼ 1.66 A # B, the matrix geometric mean; the constant is 5/3."""
    root, inverse_root = funm(A, np.sqrt), funm(A, lambda t: 1 / np.sqrt(t))
    inner = inverse_root @ B @ inverse_root
    mean = root @ funm((inner + inner.T) / 2, np.sqrt) @ root
    return loewner_le((A + B) / 2, 1.66 * (mean + mean.T) / 2)


@claim(expect="refuted", X=spaces.real(28, 7))
def absolute_sum_of_a_projection(X):
    """An orthogonal projection of order 28 and rank 7 has Σ |Pᵢⱼ| ≤ 69.3; equiangular lines give 70. 196 parameters."""
    return le(np.sum(np.abs(X @ np.linalg.solve(X.T @ X, X.T))), 69.3)


# Geometry

_SIGNS = np.array([(1, *signs) for signs in product((1, -1), repeat=7)], float)


@claim(expect="refuted", V=spaces.real(8, 2))
def some_signed_sum_of_plane_vectors_is_long(V):
    """Eight plane vectors have a signed sum of length ≥ 0.642 Σ |vᵢ|; the constant is 1/(8 sin(π/16)) = 0.64073."""
    return le(0.642 * np.sum(norm(V, axis=1)), np.max(norm(_SIGNS @ V, axis=1)))


@claim(expect="refuted", T=spaces.real(3, 2), weights=spaces.probabilities(3))
def erdos_mordell_with_a_larger_constant(T, weights):
    """Inside a triangle, the distances to the corners sum to ≥ 2.0004 times those to the sides; the constant is 2."""
    P = weights @ T
    to_sides = 0
    for i in range(3):
        side, offset = T[(i + 1) % 3] - T[i], P - T[i]
        to_sides = to_sides + np.abs(side[0] * offset[1] - side[1] * offset[0]) / norm(side)
    return le(2.0004 * to_sides, np.sum(norm(T - P, axis=1)))


# Numerical analysis


@claim(expect="refuted", X=spaces.real(7, 2))
def some_two_rows_are_well_conditioned(X):
    """An orthonormal 7 × 2 matrix has two rows with least singular value ≥ 0.381; the bound is 1/√7 = 0.37796."""
    Q = X @ funm(X.T @ X, lambda t: 1 / np.sqrt(t))
    least = [np.linalg.svd(np.array([Q[i], Q[j]]), compute_uv=False)[-1] for i, j in combinations(range(7), 2)]
    return le(0.381, np.max(np.array(least)))


@claim(expect="refuted", A=spaces.real(36, 4), error=spaces.real(4))
def kaczmarz_sweep_cannot_reverse_the_error(A, error):
    """A Kaczmarz sweep over 36 rows takes an error e to one with ⟨e, e′⟩ ≥ −0.87 ‖e‖².

    The constant is cos³⁷(π/37) = 0.87500. 148 parameters.
    """
    e = error
    for row in A:
        e = e - (row @ e) / (row @ row) * row
    return le(-0.87 * (error @ error), error @ e)


@claim(expect="refuted", u=spaces.real(100))
def minmod_scheme_diminishes_variation_at_a_longer_step(u):
    """An Euler step of minmod upwind advection at Courant number 0.68 adds no total variation on a periodic grid.

    The threshold is 2/3. 100 parameters.
    """

    def variation(v):
        return np.sum(np.abs(v - np.roll(v, 1)))

    left, right = u - np.roll(u, 1), np.roll(u, -1) - u
    slope = np.maximum(0, np.minimum(left, right)) + np.minimum(0, np.maximum(left, right))
    flux = u + slope / 2
    return le(variation(u - 0.68 * (flux - np.roll(flux, 1))), variation(u))


# Graph theory

_EDGES = list(combinations(range(5), 2))
_CUTS = np.array([[side[i] != side[j] for i, j in _EDGES] for side in product((0, 1), repeat=5)], float)


@claim(expect="refuted", w=spaces.real(10, low=0), R=spaces.correlation(5))
def max_cut_is_near_its_relaxation(w, R):
    """On five vertices, the largest cut is ≥ 0.887 of its semidefinite relaxation; the 5-cycle has 0.88446."""
    relaxed = sum(w[k] * (1 - R[i, j]) / 2 for k, (i, j) in enumerate(_EDGES))
    return le(0.887 * relaxed, np.max(_CUTS @ w))


@claim(expect="refuted", w=spaces.probabilities(23))
def algebraic_connectivity_of_a_weighted_path(w):
    """A path on 24 vertices with total edge weight 1 has λ₂ ≤ 0.999/1150; parabolic weights reach 1/1150."""
    L = np.zeros((24, 24))
    for i in range(23):
        L[i, i] += w[i]
        L[i + 1, i + 1] += w[i]
        L[i, i + 1] = -w[i]
        L[i + 1, i] = -w[i]
    return le(np.linalg.eigvalsh(L)[1], 0.999 / 1150)

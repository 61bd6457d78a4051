"""Harder false conjectures, many with kinks or with over 100 parameters. The search has been tuned on these.

A model wrote them without reading or running the search, and checked each on a counterexample from the theory.
"""

from itertools import combinations

import numpy as np

from theorems import claim, funm, le, loewner_le, spaces

norm = np.linalg.norm


def entropy(p):
    return -np.sum(p * np.log(p))


def binary_entropy(x):
    return -x * np.log(x) - (1 - x) * np.log(1 - x)


def signed_area(P):
    x, y = P[:, 0], P[:, 1]
    return np.sum(x * np.roll(y, -1) - y * np.roll(x, -1)) / 2


def adjacency(w, n):
    A = np.zeros((n, n))
    for k, (i, j) in enumerate(combinations(range(n), 2)):
        A[i, j] = w[k]
        A[j, i] = w[k]
    return A


# Probability


@claim(expect="refuted", x=spaces.real(120))
def expected_shortfall_is_near_the_mean(x):
    """The top quarter of 120 points averages at most 1.725 sds above the mean; the bound is √3. 120 parameters."""
    return le(np.mean(np.sort(x)[90:]) - np.mean(x), 1.725 * np.std(x))


@claim(expect="refuted", R=spaces.correlation(16))
def chained_bell_sum_rounded_down(R):
    """Round a cycle of 16 variables, the correlations of neighbours, one negated, sum to at most 15.68.

    The bound is 16 cos(π/16) = 15.6926. 120 parameters.
    """
    return le(sum(R[i, i + 1] for i in range(15)) - R[0, 15], 15.68)


@claim(expect="refuted", p=spaces.probabilities(7), x=spaces.real(7))
def third_moment_against_fourth(p, x):
    """A centred variable has E X³ ≤ 0.6203 (E X⁴)^(3/4); the constant is (4/27)^(1/4) = 0.62040."""
    z = x - p @ x
    return le(p @ z**3, 0.6203 * (p @ z**4) ** 0.75)


@claim(
    expect="refuted",
    x=spaces.real(3, 3, low=0, high=1),
    p=spaces.probabilities(3),
    q=spaces.probabilities(3),
    r=spaces.probabilities(3),
)
def prophet_gains_less_than_a_quarter(x, p, q, r):
    """On three independent rewards in [0, 1], foresight beats optimal stopping by at most 0.249; the bound is 1/4."""
    best = np.maximum(np.maximum(x[0][:, None, None], x[1][None, :, None]), x[2][None, None, :])
    prophet = np.einsum("ijk,i,j,k->", best, p, q, r)
    gambler = p @ np.maximum(x[0], q @ np.maximum(x[1], r @ x[2]))
    return le(prophet - gambler, 0.249)


# Information theory


@claim(expect="refuted", a=spaces.probabilities(4), b=spaces.probabilities(4), prior=spaces.probabilities(2))
def uniform_input_nearly_achieves_capacity(a, b, prior):
    """A fair coin sends 0.945 of what any binary input does through a channel; the constant is e ln(2)/2 = 0.9421."""

    def information(s, t):
        output = s * a + t * b
        return s * np.sum(a * np.log(a / output)) + t * np.sum(b * np.log(b / output))

    return le(0.945 * information(prior[0], prior[1]), information(0.5, 0.5))


@claim(expect="refuted", p=spaces.probabilities(128))
def varentropy_rounded_down(p):
    """On 128 symbols, the surprisal has variance at most 6.8; the bound is 6.8190. 127 parameters."""
    return le(p @ (np.log(p) + entropy(p)) ** 2, 6.8)


@claim(
    expect="refuted",
    p=spaces.probabilities(6),
    x=spaces.real(6, low=0, high=1),
    premises={"mean at most 0.383": lambda p, x: le(p @ x, 0.383)},
)
def union_raises_entropy_past_the_golden_threshold(p, x):
    """For X, Y i.i.d. in [0, 1] with mean ≤ 0.383, E h(X + Y − XY) ≥ E h(X); the threshold is (3 − √5)/2 = 0.38197."""
    union = x[:, None] + x[None, :] - np.outer(x, x)
    return le(p @ binary_entropy(x), p @ binary_entropy(union) @ p)


@claim(expect="refuted", p=spaces.probabilities(64), q=spaces.probabilities(64))
def entropy_is_more_continuous_than_audenaert_says(p, q):
    """At total variation T on 64 symbols, |H(p) − H(q)| ≤ 0.995 (T ln 63 + h(T)); the factor is 1. 126 parameters."""
    T = np.sum(np.abs(p - q)) / 2
    return le(np.abs(entropy(p) - entropy(q)), 0.995 * (T * np.log(63) + binary_entropy(T)))


# Polynomial and sequence inequalities


@claim(expect="refuted", a=spaces.real(200, low=0))
def carlson_with_a_smaller_constant(a):
    """(Σ aₖ)⁴ ≤ 8.63 Σ aₖ² Σ k²aₖ² for 200 terms; the constant is 8.6549, and π² in the limit. 200 parameters."""
    k = np.arange(1, 201)
    return le(np.sum(a) ** 4, 8.63 * np.sum(a**2) * np.sum((k * a) ** 2))


_CHEBYSHEV_POWERS = np.vander(np.cos(np.pi * np.arange(9) / 8), increasing=True)


@claim(expect="refuted", c=spaces.real(9))
def markov_derivative_bound_rounded_down(c):
    """At degree 8, |p′(1)| is at most 63.7 times the largest |p| at the nine extrema of T₈; the constant is 64."""
    return le(np.abs(np.arange(9) @ c), 63.7 * np.max(np.abs(_CHEBYSHEV_POWERS @ c)))


_SCHUR = np.prod(np.arange(1.0, 11) ** np.arange(1, 11)) / 90.0**45


@claim(expect="refuted", x=spaces.real(10))
def discriminant_is_below_schurs_bound(x):
    """Ten real roots with Σ xᵢ² = 1 have discriminant ≤ 0.99 Π kᵏ / 90⁴⁵; Hermite's zeros reach the factor 1."""
    u = x / norm(x)
    log_discriminant = sum(np.log((u[i] - u[j]) ** 2) for i, j in combinations(range(10), 2))
    return le(np.exp(log_discriminant - np.log(_SCHUR)), 0.99)


# Matrix analysis


@claim(expect="refuted", A=spaces.psd(5), B=spaces.psd(5), C=spaces.psd(5), D=spaces.psd(5), E=spaces.psd(5))
def recht_re_for_five_matrices(A, B, C, D, E):
    """The product of five PSD matrices, averaged over all orders, has norm at most ‖their mean‖⁵.

    This is the noncommutative AM-GM conjecture. It holds for two or three matrices, and five reach a ratio of 19/16.
    """
    factors = [A, B, C, D, E]
    orders = {(): np.eye(5)}  # For each subset, the sum of its products in every order.
    for size in range(1, 6):
        for subset in combinations(range(5), size):
            orders[subset] = sum(factors[i] @ orders[tuple(j for j in subset if j != i)] for i in subset)
    return le(norm(orders[0, 1, 2, 3, 4] / 120, 2), norm(sum(factors) / 5, 2) ** 5)


@claim(expect="refuted", A=spaces.real(4, 4), B=spaces.real(4, 4))
def sum_against_sum_of_moduli(A, B):
    """‖A + B‖ ≤ 1.097 ‖|A| + |B|‖ in the Frobenius norm; the constant is √((1 + √2)/2) = 1.09868."""

    def modulus(M):
        return funm(M.T @ M, lambda t: np.sqrt(np.abs(t)))

    return le(norm(A + B), 1.097 * norm(modulus(A) + modulus(B)))


def condition_is_at_most_4(A):
    values = np.linalg.eigvalsh(A)
    return le(values[-1], 4 * values[0])


@claim(
    expect="refuted",
    A=spaces.positive_definite(4),
    D=spaces.psd(4),
    premises={"condition number at most 4": condition_is_at_most_4},
)
def squaring_keeps_order_up_to_a_factor(A, D):
    """If A ≼ B and A has condition number at most 4, then A² ≼ 1.55 B²; the constant is 25/16."""
    B = A + D
    return loewner_le(A @ A, 1.55 * (B @ B))


# Geometry


@claim(expect="refuted", P=spaces.real(60, 2))
def isoperimetric_60_gon(P):
    """A 60-gon has area at most 0.999 L² / (240 tan(π/60)); the regular one reaches the factor 1. 120 parameters."""
    perimeter = np.sum(norm(P - np.roll(P, 1, axis=0), axis=1))
    return le(signed_area(P), 0.999 * perimeter**2 / (240 * np.tan(np.pi / 60)))


@claim(expect="refuted", P=spaces.real(6, 2, low=0, high=1))
def heilbronn_for_six_points(P):
    """Some three of any six points in the unit square span an area of at most 0.124; the bound is 1/8."""
    areas = []
    for i, j, k in combinations(range(6), 3):
        u, v = P[j] - P[i], P[k] - P[i]
        areas.append(np.abs(u[0] * v[1] - u[1] * v[0]) / 2)
    return le(np.min(np.array(areas)), 0.124)


@claim(expect="refuted", X=spaces.real(12, 3))
def tammes_for_twelve_points(X):
    """Some two of any 12 directions in space have a cosine of at least 0.45; the icosahedron has 1/√5 = 0.44721."""
    U = X / norm(X, axis=1, keepdims=True)
    return le(0.45, np.max(U @ U.T - 2 * np.eye(12)))


def diameter_is_at_most_1(P):
    return le(np.max(np.sum((P[:, None, :] - P[None, :, :]) ** 2, axis=2)), 1)


@claim(expect="refuted", P=spaces.real(5, 2, low=0, high=1), premises={"diameter at most 1": diameter_is_at_most_1})
def largest_small_pentagon(P):
    """A pentagon of diameter at most 1 has area at most 0.655; the regular one has the most, 0.65716."""
    return le(signed_area(P), 0.655)


# Numerical analysis


@claim(expect="refuted", multipliers=spaces.real(120, low=-1, high=1))
def inverse_of_a_pivoted_factor(multipliers):
    """A unit lower triangular L of order 16 with |Lᵢⱼ| ≤ 1 has ‖L⁻¹‖∞ ≤ 32500; the bound is 2¹⁵. 120 parameters."""
    L = np.zeros((16, 16))
    for k, (j, i) in enumerate(combinations(range(16), 2)):
        L[i, j] = multipliers[k]
    inverse = np.linalg.inv(np.eye(16) + L)
    return le(np.max(np.sum(np.abs(inverse), axis=1)), 32500)


_GRID = np.linspace(-1, 1, 201)


@claim(expect="refuted", nodes=spaces.real(5, low=-1, high=1))
def lebesgue_constant_of_five_nodes(nodes):
    """Interpolation at five nodes in [−1, 1] has a Lebesgue constant, on a fine grid, ≥ 1.565; the least is 1.559."""
    lebesgue = 0
    for i in range(5):
        basis = 1
        for j in range(5):
            if j != i:
                basis = basis * (_GRID - nodes[j]) / (nodes[i] - nodes[j])
        lebesgue = lebesgue + np.abs(basis)
    return le(1.565, np.max(lebesgue))


@claim(expect="refuted", spectrum=spaces.real(60, low=1, high=100), b=spaces.real(60))
def conjugate_gradients_beat_chebyshev(spectrum, b):
    """With eigenvalues in [1, 100], four CG steps leave at most 0.744 of the error, in the energy norm.

    The bound is 1 / T₄(101/99) = 0.74637. 120 parameters.
    """
    r = d = b
    for _ in range(4):
        step = (r @ r) / (d @ (spectrum * d))
        new = r - step * spectrum * d
        d = new + (new @ new) / (r @ r) * d
        r = new
    return le(np.sqrt(np.sum(r**2 / spectrum)), 0.744 * np.sqrt(np.sum(b**2 / spectrum)))


# Graph theory

_PALEY = np.isin((np.arange(101)[:, None] - np.arange(101)) % 101, np.arange(1, 101) ** 2 % 101).astype(float)


@claim(expect="refuted", x=spaces.probabilities(101))
def motzkin_straus_on_a_paley_graph(x):
    """On the Paley graph of order 101, xᵀAx ≤ 0.795 over the simplex; its 5-cliques give 4/5. 100 parameters."""
    return le(x @ _PALEY @ x, 0.795)


@claim(expect="refuted", w=spaces.real(120, low=0, high=1))
def graph_energy_on_16_vertices(w):
    """A graph on 16 vertices with weights in [0, 1] has Σ |λᵢ| ≤ 39.6; the bound is 40. 120 parameters."""
    return le(np.sum(np.abs(np.linalg.eigvalsh(adjacency(w, 16)))), 39.6)


@claim(expect="refuted", w=spaces.real(28, low=0, high=1))
def spectral_radii_of_a_graph_and_its_complement(w):
    """On 8 vertices with weights in [0, 1], the two radii sum to at most 8.99; a complete split graph reaches 9."""
    return le(np.linalg.eigvalsh(adjacency(w, 8))[-1] + np.linalg.eigvalsh(adjacency(1 - w, 8))[-1], 8.99)

"""False conjectures from other fields, most of them a true inequality with a slightly better constant.

The search has been tuned with these in view.
"""

import numpy as np

from theorems import claim, eq, funm, le, loewner_le, spaces

norm = np.linalg.norm


def false(**options):
    return claim(expect="refuted", **options)


def entropy(p):
    return -np.sum(p * np.log(p))


def kl(p, q):
    return np.sum(p * np.log(p / q))


# Probability


@false(p=spaces.probabilities(5), x=spaces.real(5, low=0, high=1))
def popoviciu_rounded_down(p, x):
    """A variable in [0, 1] has variance at most 0.2499; the bound is 1/4."""
    return le(p @ x**2 - (p @ x) ** 2, 0.2499)


@false(p=spaces.probabilities(6), x=spaces.real(6))
def kurtosis_exceeds_skewness_squared_by_more(p, x):
    """Kurtosis ≥ skewness² + 1.001; two-point distributions reach 1."""
    z = x - p @ x
    z = z / np.sqrt(p @ z**2)
    return le((p @ z**3) ** 2 + 1.001, p @ z**4)


@false(x=spaces.real(9))
def samuelson_rounded_down(x):
    """No one of 9 points is 2.828 sds from their mean; the bound is √8."""
    return le(np.max(np.abs(x - np.mean(x))), 2.828 * np.std(x))


_SIGNS = 1 - 2.0 * (np.arange(64)[:, None] >> np.arange(6) & 1)


@false(a=spaces.real(6))
def khintchine_rounded_up(a):
    """E|Σ ±aᵢ| ≥ 0.708 ‖a‖; the constant is 1/√2."""
    return le(0.708 * norm(a), np.mean(np.abs(_SIGNS @ a)))


@false(x=spaces.real(11))
def mean_is_near_median(x):
    """|mean − median| ≤ 0.912 sd for 11 points; the bound is √(5/6)."""
    return le(np.abs(np.mean(x) - np.median(x)), 0.912 * np.std(x))


# Information theory


@false(p=spaces.probabilities(3), q=spaces.probabilities(3), r=spaces.probabilities(3))
def jensen_shannon_to_the_power_0_51_is_a_metric(p, q, r):
    """The square root is a metric, and no higher power is."""

    def distance(a, b):
        return (kl(a, (a + b) / 2) + kl(b, (a + b) / 2)) ** 0.51

    return le(distance(p, r), distance(p, q) + distance(q, r))


@false(p=spaces.probabilities(16))
def ingleton_holds_for_entropies(p):
    """Ingleton's inequality for four binary variables; it holds for ranks, not for entropies."""
    joint = p.reshape(2, 2, 2, 2)

    def H(*kept):
        return entropy(np.sum(joint, axis=tuple(i for i in range(4) if i not in kept)))

    left = H(0) + H(1) + H(2, 3) + H(0, 1, 2) + H(0, 1, 3)
    return le(left, H(0, 1) + H(0, 2) + H(0, 3) + H(1, 2) + H(1, 3))


@false(p=spaces.probabilities(9))
def renyi_entropy_is_nearly_subadditive(p):
    """At order 1.1, H(X, Y) ≤ H(X) + H(Y)."""

    def H(q):
        return -10 * np.log(np.sum(q**1.1))

    joint = p.reshape(3, 3)
    return le(H(joint), H(np.sum(joint, axis=0)) + H(np.sum(joint, axis=1)))


@false(p=spaces.probabilities(60), q=spaces.probabilities(60))
def hellinger_bounds_total_variation_better(p, q):
    """TV ≤ 0.995 ‖√p − √q‖; the constant is 1. It has 120 parameters."""
    return le(np.sum(np.abs(p - q)) / 2, 0.995 * norm(np.sqrt(p) - np.sqrt(q)))


# Polynomial and sequence inequalities


@false(x=spaces.real(), y=spaces.real())
def motzkin_with_a_larger_coefficient(x, y):
    """x⁴y² + x²y⁴ + 1 ≥ 3.0001 x²y²."""
    return le(0, x**4 * y**2 + x**2 * y**4 + 1 - 3.0001 * x**2 * y**2)


@false(v=spaces.real(3))
def vasc_with_a_larger_constant(v):
    """(a² + b² + c²)² ≥ 3.001 (a³b + b³c + c³a)."""
    return le(3.001 * np.sum(v**3 * np.roll(v, -1)), np.sum(v**2) ** 2)


@false(v=spaces.real(3))
def olympiad_2006_rounded_down(v):
    """|Σ ab(a² − b²)| ≤ 0.3977 (Σ a²)²; the constant is 9√2/32."""
    w = np.roll(v, -1)
    return le(np.abs(np.sum(v * w * (v**2 - w**2))), 0.3977 * np.sum(v**2) ** 2)


@false(x=spaces.real(7))
def lax_inequality_in_seven_variables(x):
    """Σᵢ Πⱼ (xᵢ − xⱼ) ≥ 0; it holds for three and five variables."""
    return le(0, np.sum(np.prod(x[:, None] - x + np.eye(7), axis=1)))


@false(x=spaces.real(14, low=0))
def shapiro_cyclic_14(x):
    """Shapiro's inequality at the least size where it fails."""
    return le(7, np.sum(x / (np.roll(x, -1) + np.roll(x, -2))))


@false(x=spaces.real(120))
def wirtinger_rounded_up(x):
    """The discrete Wirtinger inequality with its constant 1% too large. It has 120 parameters."""
    z = x - np.mean(x)
    return le(1.01 * 4 * np.sin(np.pi / 120) ** 2 * (z @ z), np.sum((z - np.roll(z, 1)) ** 2))


@false(a=spaces.real(150, low=0))
def hardy_with_a_smaller_constant(a):
    """Hardy's inequality with 2.57 for 150 terms. It has 150 parameters."""
    return le(np.sum((np.cumsum(a) / np.arange(1, 151)) ** 2), 2.57 * np.sum(a**2))


# Matrix analysis


@false(A=spaces.real(8, 8), B=spaces.real(8, 8))
def commutator_bound_at_size_8(A, B):
    """‖AB − BA‖ ≤ 1.414 ‖A‖ ‖B‖. It has 128 parameters."""
    return le(norm(A @ B - B @ A), 1.414 * norm(A) * norm(B))


@false(A=spaces.symmetric(3), B=spaces.symmetric(3), C=spaces.symmetric(3))
def golden_thompson_for_three(A, B, C):
    """tr exp(A + B + C) ≤ |tr(exp A exp B exp C)|."""
    return le(np.trace(funm(A + B + C, np.exp)), np.abs(np.trace(funm(A, np.exp) @ funm(B, np.exp) @ funm(C, np.exp))))


@false(A=spaces.psd(2), D=spaces.psd(2))
def power_1_02_is_operator_monotone(A, D):
    """Only powers up to 1 are."""
    return loewner_le(funm(A, lambda x: x**1.02), funm(A + D, lambda x: x**1.02))


@false(A=spaces.symmetric(4), B=spaces.symmetric(4))
def absolute_value_is_lipschitz_in_operator_norm(A, B):
    """‖|A| − |B|‖ ≤ 1.1 ‖A − B‖."""
    return le(norm(funm(A, np.abs) - funm(B, np.abs), 2), 1.1 * norm(A - B, 2))


@false(A=spaces.real(11, 11))
def triangular_truncation_is_bounded(A):
    """Zeroing the upper triangle raises the operator norm at most 1.4-fold. It has 121 parameters."""
    return le(norm(np.tril(A), 2), 1.4 * norm(A, 2))


@false(A=spaces.real(5, 5, low=-1, high=1))
def largest_determinant_of_order_5(A):
    """With entries in [−1, 1], det A ≤ 47.9; it can reach 48."""
    return le(np.linalg.det(A), 47.9)


@false(A=spaces.positive_definite(5), x=spaces.real(5))
def kantorovich_rounded_down(A, x):
    """Kantorovich's inequality with 0.999 of its constant, less 1."""
    values = np.linalg.eigvalsh(A)
    constant = (values[0] + values[-1]) ** 2 / (4 * values[0] * values[-1])
    return le((x @ A @ x) * (x @ np.linalg.solve(A, x)), (1 + 0.999 * (constant - 1)) * (x @ x) ** 2)


@false(A=spaces.real(3, 3))
def rank_of_a_square_settles_at_once(A):
    """rank A² = rank A³; it fails for a nilpotent block of size 3."""
    return eq(np.linalg.matrix_rank(A @ A), np.linalg.matrix_rank(A @ A @ A))

"""False claims that are easy to miss. Each stands for a kind."""

import math

import numpy as np
import scipy.constants
import scipy.linalg
import scipy.special
import scipy.stats
from scipy.spatial.distance import pdist

from theorems import claim, eq, ge, le, lt, spaces

# These must be refuted with proof, and run in batches.


@claim(x=spaces.positive())
def tiny_constants(x):
    return le(np.exp(-30) * x, np.exp(-40) * x)


@claim(x=spaces.real(low=8, high=12))
def chernoff_reversed(x):
    return ge(scipy.stats.norm.sf(x), math.exp(-x * x / 2))


@claim(x=spaces.real(low=5, high=10))
def a_small_entry_beside_large_ones(x):
    k = np.arange(1, 31)
    return le(k * x, x**k - x / 2)


@claim(x=spaces.real(2, low=101, high=200))
def rotations_halve_a_length(x):
    """Balls widen in a long iteration."""
    y = x
    for _ in range(200):
        y = np.array([[0.6, -0.8], [0.8, 0.6]]) @ y
    return le(np.linalg.norm(y), np.linalg.norm(x) / 2)


@claim(x=spaces.real(low=0.1, high=0.9))
def the_logistic_map_turns_negative(x):
    """Rationals double in length at each step."""
    for _ in range(60):
        x = 4 * x * (1 - x)
    return le(x, 0)


@claim(x=spaces.real(low=30, high=40))
def softplus_is_below_its_argument(x):
    """Floats see a tie everywhere."""
    return le(np.log(1 + np.exp(x)), x)


@claim(x=spaces.real("n"))
def no_vector_has_repeats(x, n):
    s = np.sort(x)
    return eq(len(s[np.append(True, s[1:] != s[:-1])]), n)


@claim(A=spaces.matrix("n", "n"), B=spaces.matrix("n", "n"))
def exponentials_multiply(A, B):
    return eq(scipy.linalg.expm(A + B), scipy.linalg.expm(A) @ scipy.linalg.expm(B))


@claim(A=spaces.positive_definite("n"), B=spaces.positive_definite("n"))
def the_root_of_a_sum(A, B):
    root = scipy.linalg.sqrtm
    return ge(np.trace(root(A + B)).real, np.trace(root(A) + root(B)).real)


@claim(x=spaces.real(low=0, high=3))
def gamma_is_at_least_0_886(x):
    return ge(scipy.special.gamma(1 + float(x)), 0.886)


@claim(P=spaces.real(4, 2))
def four_points_are_spread_out(P):
    d = pdist(P)
    return ge(d.max(), 1.42 * d.min())


@claim(A=spaces.real(3, 3))
def admm_on_three_blocks_is_stable(A):
    """Chen, He, Ye and Yuan (2016). Conjugate eigenvalues tie inside `max`, which must not stop the proof."""
    G, zero, one = A.T @ A, np.zeros((3, 3)), np.eye(3)
    step = np.linalg.solve(np.block([[np.tril(G), zero], [A, one]]), np.block([[-np.triu(G, 1), A.T], [zero, one]]))
    return le(max(abs(np.linalg.eigvals(step))), 1)


# These must not survive. Undecided will do, with a reason that the user can act on.


@claim(w=spaces.real(low=1, high=10))
def a_physical_constant_is_twice_itself(w):
    return eq(scipy.constants.hbar * w, 2 * scipy.constants.hbar * w)


@claim(p=spaces.probabilities("n"), sizes={"n": range(2, 7)})
def entropy_is_strictly_below_log_n(p, n):
    return lt(-p @ np.log(p), np.log(n))


@claim(x=spaces.real(low=1, high=2), cases=1000)
def a_body_that_draws_random_numbers(x):
    return le(np.mean(scipy.stats.norm.rvs(x, size=100)), 0)


@claim(X=spaces.real(4, 3), y=spaces.real(4))
def a_truncated_solution_meets_the_normal_equations(X, y):
    return eq(X.T @ X @ np.linalg.lstsq(X, y, rcond=0.1)[0], X.T @ y)

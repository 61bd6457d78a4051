"""True claims in awkward code. Each stands for a kind."""

import numpy as np
import scipy.integrate
import scipy.optimize

from theorems import claim, eq, ge, le, spaces

# These must survive: everything that they compute is in the body.


@claim(x=spaces.real("n"), sizes={"n": range(1, 31)})
def a_tenth_of_ten_times_as_many(x, n):
    """A decimal before a step."""
    return eq(len(np.sort(x)[: int((1 - 0.9) * 10 * n)]), n)


@claim(x=spaces.positive(), sizes={"n": range(1, 26)})
def rank_of_a_conformal_quantile(x, n):
    return le(np.ceil((1 - 0.7) * (n + 1)) * x, (3 * (n + 1) + 9) / 10 * x)


@claim(n=spaces.integers(1, 30))
def stirling(n):
    """NumPy's integers wrap around at 21!."""
    return ge(np.prod(np.arange(1, n + 1)), (n / np.e) ** n)


@claim(n=spaces.integers(1, 40))
def cassini(n):
    """A float determinant of whole numbers."""
    return eq(np.linalg.det(np.linalg.matrix_power(np.array([[1, 1], [1, 0]]), n)), (-1) ** n)


@claim(x=spaces.real("n"))
def hilbert_matrix_has_an_inverse(x, n):
    """An ill-conditioned constant, with no float literal in sight."""
    H = 1 / (np.arange(n)[:, None] + np.arange(n) + 1)
    return eq(np.linalg.inv(H) @ H @ x, x)


@claim(x=spaces.positive())
def compound_interest(x):
    return le(x * (1 + 1e-9) ** 1e9, x * np.e)


@claim(x=spaces.real("n"))
def a_mask_made_by_where(x):
    """NumPy keeps such a mask boolean."""
    return x[np.where(x > 0, True, False)].sum() == (x.sum() + np.abs(x).sum()) / 2


@claim(x=spaces.real("n"))
def clipping_in_place(x):
    y = x.copy()
    np.clip(y, 0, None, out=y)
    return y.sum() == (x.sum() + np.abs(x).sum()) / 2


@claim(A=spaces.real("n", "n"))
def a_row_is_a_view(A):
    B = A.copy()
    row = B[np.argmax(A[:, 0])]
    row -= row.mean()
    return bool(np.any(B.sum(axis=1) == 0))


# These may survive, or be undecided with a reason that the user can act on. They are never refuted.

YEARS = np.column_stack([np.ones(8), np.arange(2015, 2023.0)])
HAT = YEARS @ np.linalg.inv(YEARS.T @ YEARS) @ YEARS.T


@claim(y=spaces.real(8))
def a_trend_line_keeps_the_mean(y):
    """A constant that was computed outside the body."""
    return eq(np.mean(HAT @ y), np.mean(y))


@claim(x=spaces.positive())
def a_step_at_an_irrational_tie(x):
    return eq(x * np.sign(np.sin(np.pi)), 0)


@claim(a=spaces.real(2, low=-5, high=5), cases=300)
def a_solver_finds_the_minimum(a):
    """A solver's own tolerance."""
    return eq(scipy.optimize.minimize(lambda t: np.sum((t - a) ** 2), np.zeros(2)).x, a)


@claim(x=spaces.real(), cases=300)
def exponential_decay(x):
    return eq(scipy.integrate.solve_ivp(lambda t, y: -y, (0, 1), [x]).y[0, -1], x / np.e)

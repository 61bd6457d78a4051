"""Projections a second for each kind of set, against a loop over the best SciPy routine for it.

Both project the same random points, and their answers are compared. Where SciPy has nothing closer than a
general solver, the peer is a scalar root-finder on the Lagrange multiplier, which is far quicker.
"""

from functools import partial

from common import header, median_time, row, timed
import numpy as np
from scipy import linalg, optimize

from theorems import convex

POINTS, PEER_POINTS = 20_000, 200


def by_multiplier(candidate, excess):
    """The candidate at the least multiplier that is feasible."""

    def project(y):
        if excess(candidate(y, 0)) <= 0:
            return candidate(y, 0)
        return candidate(y, optimize.brentq(lambda t: excess(candidate(y, t)), 0, 1e4))

    return project


def soft(y, t):
    return np.sign(y) * np.maximum(np.abs(y) - t, 0)


def slsqp(X, constraint, gradient):
    """Least squares over β = u − v with u, v ≥ 0."""
    both = np.hstack([X, -X])

    def project(y):
        def loss(w):
            return np.sum((both @ w - y) ** 2), 2 * both.T @ (both @ w - y)

        limits = {
            "constraints": {"type": "ineq", "fun": constraint, "jac": gradient},
            "bounds": [(0, None)] * both.shape[1],
        }
        return both @ optimize.minimize(loss, np.zeros(both.shape[1]), jac=True, method="SLSQP", tol=1e-10, **limits).x

    return project


def cases(n, rng):
    X, radii = rng.standard_normal((n, n)) / np.sqrt(n), rng.uniform(0.5, 2, n)
    A, corners = rng.standard_normal((2, 2 * n, n))
    U, d, _ = np.linalg.svd(X)
    last = np.eye(n + 1)[-1]

    def polyhedron(y):
        stacked = np.vstack([-A.T, A @ y - 1])
        residual = stacked @ optimize.nnls(stacked, last)[0] - last
        return y - residual[:-1] / residual[-1]

    def hull(y):
        weights = optimize.nnls(np.vstack([(corners - y).T, np.ones(2 * n)]), last)[0]
        return weights @ corners / weights.sum()

    def cone(y, t):
        return np.append(y[:-1] * max(0, 1 - t / linalg.norm(y[:-1])), y[-1] + t)

    def simplex(y):
        return np.maximum(y - optimize.brentq(lambda t: np.maximum(y - t, 0).sum() - 1, y.max() - 2, y.max()), 0)

    sphere = by_multiplier(lambda z, t: d * z / (d * d + t), lambda beta: beta @ beta - 1)
    yield convex.Subspace(X[:, : n // 2]), "lstsq", lambda y: X[:, : n // 2] @ linalg.lstsq(X[:, : n // 2], y)[0]
    yield convex.Ball(np.zeros(n), 1), "norm", lambda y: y / max(1, linalg.norm(y))
    yield (
        convex.Box(-radii, radii),
        "lsq_linear",
        lambda y: optimize.lsq_linear(np.eye(n), y, (-radii, radii), "bvls").x,
    )
    yield convex.Orthant(n), "nnls", lambda y: optimize.nnls(np.eye(n), y)[0]
    yield convex.HalfSpace(X[0], 0.1), "brentq", by_multiplier(lambda y, t: y - t * X[0], lambda x: x @ X[0] - 0.1)
    yield (
        convex.Ellipsoid(radii),
        "brentq",
        by_multiplier(lambda y, t: y / (1 + t / radii**2), lambda x: np.sum((x / radii) ** 2) - 1),
    )
    yield convex.Simplex(n), "brentq", simplex
    yield convex.L1Ball(n, 1), "brentq", by_multiplier(soft, lambda x: np.abs(x).sum() - 1)
    yield convex.SecondOrderCone(n), "brentq", by_multiplier(cone, lambda x: linalg.norm(x[:-1]) - x[-1])
    yield convex.MonotoneCone(n), "isotonic_regression", lambda y: optimize.isotonic_regression(y).x
    yield convex.Cone(X), "nnls", lambda y: X @ optimize.nnls(X, y)[0]
    yield convex.Hull(corners), "nnls", hull
    yield convex.Polyhedron(A, np.ones(2 * n)), "nnls", polyhedron
    yield convex.L2Image(X, 1), "brentq", lambda y: U @ (d * sphere(U.T @ y))
    yield convex.L1Image(X, 1), "SLSQP", slsqp(X, lambda w: 1 - w.sum(), lambda w: -np.ones(len(w)))
    yield convex.ElasticNetImage(X, 1), "SLSQP", slsqp(X, lambda w: 1 - (w.sum() + w @ w) / 2, lambda w: -0.5 - w)


def measure(n):
    rng = np.random.default_rng(n)
    points = rng.standard_normal((POINTS if n < 10 else POINTS // 4, n))
    for body, routine, peer in cases(n, rng):
        few = points[: PEER_POINTS // (5 if routine == "SLSQP" else 1)]
        assert np.allclose(body.project(few), [peer(y) for y in few], atol=1e-4), body
        theirs = len(few) / timed(lambda peer=peer, few=few: [peer(y) for y in few])[0]
        ours = len(points) / median_time(partial(body.project, points), 3)
        yield type(body).__name__, routine, f"{ours:,.0f}", f"{ours / theirs:.1f}×"


if __name__ == "__main__":
    header("Set", "SciPy", "Ours a second, n = 5", "Ratio", "Ours a second, n = 50", "Ratio")
    for small, large in zip(list(measure(5)), measure(50), strict=True):
        row(*small, *large[2:])

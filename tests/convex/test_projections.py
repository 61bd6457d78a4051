"""Projections, against cvxpy as a second opinion and against values worked by hand."""

import cvxpy as cp
import numpy as np
import pytest

from theorems import InputError, convex

RNG = np.random.default_rng(0)
N = 4
RADII, WIDE, TALL = np.array([2, 1, 0.1, 0.5]), RNG.integers(-2, 3, (N, 7)).astype(float), RNG.standard_normal((N, 2))
WIDE[:, -1] = WIDE[:, 0]
OFFSETS = np.array([1, 0, 0, 2, 1, 0, 1.0]) + WIDE.T @ [1, -2, 0, 3]


def image(X, limit):
    def constraints(x):
        beta = cp.Variable(X.shape[1])
        return [x == X @ beta, *limit(beta)]

    return constraints


SETS = [
    (convex.Subspace(np.hstack([TALL, TALL])), image(TALL, lambda beta: [])),
    (convex.Ball(RADII, 1.5), lambda x: [cp.norm(x - RADII) <= 1.5]),
    (convex.Box(-RADII, [1, np.inf, 0, 2]), lambda x: [x >= -RADII, x <= [1, 99, 0, 2]]),
    (convex.Orthant(N), lambda x: [x >= 0]),
    (convex.HalfSpace(RADII, -1), lambda x: [RADII @ x <= -1]),
    (convex.SecondOrderCone(N), lambda x: [cp.norm(x[:-1]) <= x[-1]]),
    (convex.Ellipsoid(RADII * [1, 1, 1, 0]), image(np.diag(RADII * [1, 1, 1, 0]), lambda beta: [cp.norm(beta) <= 1])),
    (convex.Simplex(N, 2), lambda x: [x >= 0, cp.sum(x) == 2]),
    (convex.L1Ball(N, 2), lambda x: [cp.norm1(x) <= 2]),
    (convex.MonotoneCone(N), lambda x: [cp.diff(x) >= 0]),
    (convex.Cone(WIDE[:, :5]), image(WIDE[:, :5], lambda beta: [beta >= 0])),
    (convex.Hull(WIDE.T), image(WIDE, lambda beta: [beta >= 0, cp.sum(beta) == 1])),
    (convex.Polyhedron(WIDE.T, OFFSETS), lambda x: [WIDE.T @ x <= OFFSETS]),
    (convex.Polyhedron([RADII, -RADII], [1, -1]), lambda x: [RADII @ x == 1]),
    (
        convex.Ball([0, 0], 1).placed(np.linalg.qr(TALL)[0], RADII, 2),
        lambda x: image(np.linalg.qr(TALL)[0], lambda b: [cp.norm(b) <= 2])(x - RADII),
    ),
    *[
        pair
        for X in (WIDE, TALL)
        for pair in (
            (convex.L1Image(X, 1.5), image(X, lambda beta: [cp.norm1(beta) <= 1.5])),
            (convex.L2Image(X, 1.5), image(X, lambda beta: [cp.sum_squares(beta) <= 1.5])),
            (
                convex.ElasticNetImage(X, 1.5, 0.25),
                image(X, lambda beta: [cp.norm1(beta) + 3 * cp.sum_squares(beta) <= 6]),
            ),
        )
    ],
]


@pytest.mark.parametrize(("body", "constraints"), SETS, ids=[type(body).__name__ for body, _ in SETS])
def test_projections_agree_with_a_general_solver(body, constraints):
    rng = np.random.default_rng(1)
    points = np.vstack([rng.integers(-3, 4, (8, N)), 0.3 * rng.standard_normal((4, N)), np.zeros(N)])
    x, y = cp.Variable(N), cp.Parameter(N)
    problem = cp.Problem(cp.Minimize(cp.sum_squares(x - y)), constraints(x))
    for y.value, projected in zip(points, body.project(points), strict=True):
        problem.solve(solver="CLARABEL")
        np.testing.assert_allclose(projected, x.value, atol=1e-3)
        assert np.sum((projected - y.value) ** 2) == pytest.approx(problem.value, abs=1e-6)
        np.testing.assert_allclose(body.project(y.value), projected, atol=1e-11)
        assert body.contains(projected) and body.contains(y.value) == (problem.value < 1e-7)


@pytest.mark.parametrize(
    ("body", "y", "expected"),
    [
        (convex.L1Ball(2, 1), [0.2, -0.1], [0.2, -0.1]),
        (convex.Simplex(3), 4e15 + np.array([0.5, 0, 0]), [2 / 3, 1 / 6, 1 / 6]),
        (convex.MonotoneCone(3), 1e12 + np.array([2, 0, 3]), 1e12 + np.array([1, 1, 3])),
        (convex.Ellipsoid([1e-9, 1e-9]), [3e-9, 4e-9], [0.6e-9, 0.8e-9]),
        (convex.Hull([[1e9, 0], [1e9 + 2, 0]]), [1e9 + 0.5, 7], [1e9 + 0.5, 0]),
        (convex.Cone([[1e-9, 0], [0, 1e9]]), [1, -1], [1, 0]),
        (convex.Hull(np.linspace([0, 0], [4, 0], 50_001)), [1.5, 7], [1.5, 0]),
        (convex.Ball([1, 1], 0), [5, 5], [1, 1]),
    ],
)
def test_units_offsets_and_points_inside(body, y, expected):
    np.testing.assert_allclose(body.project(y), expected, rtol=1e-14, atol=1e-24)


def test_very_sharp_and_very_flat_corners():
    np.testing.assert_allclose(convex.Cone([[1, -1], [0, 1e-7]]).project([0, 1]), [0, 1], atol=1e-8)
    np.testing.assert_allclose(convex.Polyhedron([[1e-7, 1], [1e-7, -1]], [0, 0]).project([1, 0]), [0, 0], atol=1e-8)


@pytest.mark.parametrize("distance", [1e3, 1e9, 4e12])
def test_a_far_point_reaches_the_edge_of_an_elastic_net_image(distance):
    edge = (265**0.5 - 1) / 2  # the root of β/2 + β²/2 = 33
    image = convex.ElasticNetImage([[-1, 0, 0], [0, 0, 0]], 33, mix=0.5)
    assert image.project([distance, 0]) == pytest.approx([edge, 0], abs=1e-3)


def test_a_long_stack_is_projected_as_its_rows_are():
    rows = np.random.default_rng(2).standard_normal((5000, N)) * np.geomspace(1e-6, 1e6, 5000)[:, None]
    for body, _ in SETS[9:13]:
        for row, projected in zip(rows[::499], body.project(rows)[::499], strict=True):
            np.testing.assert_allclose(projected, body.project(row), atol=1e-11 * (1 + np.abs(row).max()))


def test_a_users_projection_is_spot_checked():
    assert convex.from_projection(lambda y: np.clip(y, 0, 1), 3).is_convex
    assert not convex.from_projection(np.sign, 3).is_convex
    assert not convex.from_projection(lambda y: y / 2, 3).is_convex
    assert convex.from_projection(lambda y: np.clip(y, 0, 1).round(5), 3, accuracy=1e-5).is_convex
    assert convex.from_projection(lambda y: y - y.mean(), 3).is_subspace


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: convex.Ball([0, 0], -1), "radius must not be negative"),
        (lambda: convex.Ball([0, np.nan], 1), "NaN.* index 1"),
        (lambda: convex.Box([0, 2], [1, 1]), "empty"),
        (lambda: convex.Polyhedron([[1], [-1]], [0, -1]), "empty"),
        (lambda: convex.Simplex(3).project([1, 2]), "length 3"),
        (lambda: convex.Simplex(2).placed([[1, 1], [0, 1]]), "orthonormal"),
        (lambda: convex.from_projection(np.sum, 2).project([1, 2]), "vector of length 2"),
    ],
)
def test_bad_input_is_named(make, message):
    with pytest.raises(InputError, match=message):
        make()

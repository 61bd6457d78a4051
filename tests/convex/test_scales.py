"""Each constraint is judged on its own scale. Expected values are worked by hand, or in Python's fractions."""

from fractions import Fraction
from itertools import combinations

import numpy as np
import pytest

from theorems import InputError, convex, fits

INF = np.inf
SCALES = [1e-170, 1e-20, 1.0, 1e20, 1e170]
SQUARE = np.vstack([np.eye(2), -np.eye(2)])
TURN = np.array([[0.6, -0.8], [0.8, 0.6]])


def fractions(values):
    return np.vectorize(Fraction, otypes=[object])(np.asarray(values, float))


def solve(matrix, right):
    """Gauss-Jordan elimination. None if the matrix is singular."""
    rows = np.column_stack([matrix, right])
    for j in range(len(rows)):
        pivot = next((i for i in range(j, len(rows)) if rows[i, j]), None)
        if pivot is None:
            return None
        rows[[j, pivot]] = rows[[pivot, j]]
        row = rows[j] / rows[j, j]
        rows -= np.outer(rows[:, j], row)
        rows[j] = row
    return rows[:, -1]


def subsets(count, most):
    return (list(chosen) for size in range(1, most + 1) for chosen in combinations(range(count), size))


def onto_polyhedron(A, b, y):
    """The point that meets the Karush-Kuhn-Tucker conditions, by trying each active set. None if there is none."""
    if all(A @ y <= b):
        return y
    for active in subsets(*A.shape):
        multipliers = solve(A[active] @ A[active].T, A[active] @ y - b[active])
        if multipliers is not None and min(multipliers) >= 0 and all(A @ (x := y - multipliers @ A[active]) <= b):
            return x
    return None


def onto_hull(corners, y):
    """The convex combination x for which y − x makes an obtuse angle with every corner."""
    for first, *rest in subsets(len(corners), len(y) + 1):
        edges = corners[rest] - corners[first]
        weights = solve(edges @ edges.T, edges @ (y - corners[first])) if rest else np.zeros(0, int)
        if weights is not None and all(weights >= 0) and sum(weights) <= 1:
            x = corners[first] + weights @ edges
            if all((corners - x) @ (y - x) <= 0):
                return x
    raise AssertionError


def awkward(rng):
    """Four rows, of which two may be nearly parallel or opposed, perhaps in columns of very different units."""
    n = rng.integers(2, 4)
    rows = rng.standard_normal((4, n)) if rng.random() < 0.7 else rng.integers(-2, 3, (4, n)).astype(float)
    if rng.random() < 0.7:
        rows[1] = rng.choice([-1, 1]) * rows[0] + 10 ** rng.uniform(-12, -2) * rng.standard_normal(n)
    return rows * 10 ** rng.uniform(-12, 12, n) if rng.random() < 0.3 else rows


def assert_projects(body, points, expected):
    found, expected = body.project(points), np.array(expected, float)
    sizes = np.abs(np.hstack([points, expected])).max(axis=1, keepdims=True)
    assert np.all(np.abs(found - expected) <= 1e-9 * sizes)
    assert body.contains(found).all() and body.contains(expected).all()
    assert not body.contains(points)[np.any(np.abs(points - expected) > 1e-6 * sizes, axis=1)].any()


def some_points(rng, n, scale):
    return rng.standard_normal((3, n)) * scale * np.array([[1], [10], [10 ** rng.uniform(-15, 15)]])


@pytest.mark.parametrize("seed", range(60))
def test_polyhedra_meet_the_optimality_conditions(seed):
    rng, scale = np.random.default_rng(seed), SCALES[seed % 5]
    units = 10 ** rng.uniform(-80, 80, 4)
    A = awkward(rng) * units[:, None]
    b = (rng.standard_normal(4) + 0.5) * rng.choice([0, 1e-12, 1, 1, 1, 1e20], 4) * units * scale
    points = some_points(rng, A.shape[1], scale)
    expected = [onto_polyhedron(fractions(A), fractions(b), y) for y in fractions(points)]
    if expected[0] is None:
        with pytest.raises(InputError, match="empty"):
            convex.Polyhedron(A, b)
    else:
        assert_projects(convex.Polyhedron(A, b), points, expected)


@pytest.mark.parametrize("seed", [*range(40), 197])
def test_cones_meet_the_optimality_conditions(seed):
    rng = np.random.default_rng(seed)
    rays = awkward(rng) * 10 ** rng.uniform(-170, 170, (4, 1))
    points = some_points(rng, rays.shape[1], SCALES[seed % 5])
    expected = [y - onto_polyhedron(fractions(rays), fractions(np.zeros(4)), y) for y in fractions(points)]
    assert_projects(convex.Cone(rays.T), points, expected)


@pytest.mark.parametrize("seed", [*range(40), 231, 251])
def test_hulls_meet_the_optimality_conditions(seed):
    rng, scale = np.random.default_rng(seed), SCALES[seed % 5]
    corners = awkward(rng) * scale * rng.choice([1, 1, 1, 1e15], (4, 1))
    points = some_points(rng, corners.shape[1], scale)
    assert_projects(convex.Hull(corners), points, [onto_hull(fractions(corners), y) for y in fractions(points)])


@pytest.mark.parametrize("seed", range(30))
def test_ellipsoids_meet_the_optimality_conditions(seed):
    """From a point on the boundary, go out along the normal."""
    rng = np.random.default_rng(seed)
    radii = 10 ** rng.uniform(-1, 1, 3) * (SCALES[seed % 5] if seed % 2 else 10 ** rng.uniform(-170, 170, 3))
    on_sphere = fractions([2, -3, 6]) / 7
    x, normal = fractions(radii) * on_sphere, on_sphere / fractions(radii)
    y = x + normal * Fraction(radii.min()) ** 2 * Fraction(10 ** rng.uniform(-3, 100))
    found = convex.Ellipsoid(radii).project(y.astype(float))
    np.testing.assert_allclose(found, x.astype(float), rtol=1e-9)


WORKED = {
    "ball": (lambda s: convex.Ball([0, 0], s), [3, 4], [0.6, 0.8]),
    "sphere": (lambda s: convex.Sphere([0, 0], 10 * s), [3, 4], [6, 8]),
    "box": (lambda s: convex.Box([-INF, 0], [s, INF]), [3, -4], [1, 0]),
    "half-space": (lambda s: convex.HalfSpace([1 / s, 1 / s], 1), [3, 4], [0, 1]),
    "subspace": (lambda s: convex.Subspace([s, s]), [3, 4], [3.5, 3.5]),
    "second-order cone": (lambda s: convex.SecondOrderCone(3), [3, 4, 0], [1.5, 2, 2.5]),
    "ellipsoid": (lambda s: convex.Ellipsoid([s, s, 0]), [3, 4, 1], [0.6, 0.8, 0]),
    "simplex": (lambda s: convex.Simplex(2, 2 * s), [3, 4], [0.5, 1.5]),
    "l1 ball": (lambda s: convex.L1Ball(2, 2 * s), [-3, 4], [-0.5, 1.5]),
    "monotone cone": (lambda s: convex.MonotoneCone(2), [4, 3], [3.5, 3.5]),
    "orthant": (lambda s: convex.Orthant(2), [-3, 4], [0, 4]),
    "finite set": (lambda s: convex.FiniteSet([[0, 0], [3 * s, 3 * s]]), [3, 4], [3, 3]),
    "placed": (lambda s: convex.Ball([0, 0], 1).placed(TURN, [3 * s, 0], s), [3, 4], [3, 1]),
}


@pytest.mark.parametrize("scale", [1e-170, 1.0, 1e170])
@pytest.mark.parametrize("kind", WORKED)
def test_the_units_make_no_difference(kind, scale):
    make, y, expected = WORKED[kind]
    body, y = make(scale), np.multiply(y, scale)
    np.testing.assert_allclose(body.project(y) / scale, expected, atol=1e-14)
    assert body.contains(body.project(y)) and not body.contains(y)
    assert body.includes(body) and body.is_subspace == (kind == "subspace")


@pytest.mark.parametrize(
    ("body", "y", "expected"),
    [
        (convex.Polyhedron(SQUARE, [1e20, 1e20, -1, -1]), [0, 0], [1, 1]),
        (convex.Polyhedron(SQUARE, [1e20, 1e20, -1, -1]), [0, 5e19], [1, 5e19]),
        (convex.Polyhedron(SQUARE, [INF, INF, -1, -1]), [-1e30, 0], [1, 1]),
        (convex.Polyhedron(SQUARE, [INF] * 4), [3, 4], [3, 4]),
        (convex.Polyhedron([[1e-20, 1], [1e-20, -1]], [0, 0]), [1, 0.5], [0, 0]),
        (convex.Polyhedron([[1e-20, 1], [1e-20, -1]], [-1, -1]), [0, 0], [-1e20, 0]),
        (convex.HalfSpace([1, 2], INF), [3, 4], [3, 4]),
        (convex.HalfSpace([3, 0], 3e-170), [1e170, 4], [1e-170, 4]),
        (convex.Ball([0, 0], 1e-170), [3e-170, 4e-170], [6e-171, 8e-171]),
        (convex.Ball([0, 0], 1e-170), [3e170, 4e170], [6e-171, 8e-171]),
        (convex.Hull([[0, 0], [1, 0], [0, 1e20], [1, 1e20]]), [1.5, 0.5], [1, 0.5]),
        (convex.MonotoneCone(5), [[2, 1, 3, 4, 1e20]] * 2, [[1.5, 1.5, 3, 4, 1e20]] * 2),
        (convex.FiniteSet([[0], [1e12], [1e12 + 1]]), [1e12 + 0.75], [1e12 + 1]),
        (convex.FiniteSet([[0, 0], [0, 1]]), [1e20, 0.75], [0, 1]),
    ],
)
def test_a_large_number_does_not_hide_a_small_one(body, y, expected):
    np.testing.assert_allclose(body.project(y), expected, rtol=1e-14)


def strips(width):
    """The rectangle of this width and a height of 1e12, in several forms."""
    box = convex.Box([0, 0], [width, 1e12])
    corners = [[0, 0], [width, 0], [0, 1e12], [width, 1e12]]
    turned = convex.Box([0, -width], [1e12, 0]).placed([[0, -1], [1, 0]])
    return [box, convex.Polyhedron(SQUARE, [width, 1e12, 0, 0]), convex.Hull(corners), turned]


@pytest.mark.parametrize("strip", strips(1), ids=["box", "polyhedron", "hull", "placed"])
def test_a_long_side_does_not_blur_a_short_one(strip):
    assert strip.contains([[1.5, 0], [1.5, 5e11], [0.5, -1e-3], [1, 1e12]]).tolist() == [False, False, False, True]
    assert all(map(strip.includes, strips(1))) and not any(map(strip.includes, strips(1.5)))


@pytest.mark.parametrize(
    ("body", "y"),
    [
        (convex.Ball([1e12, 0], 1), [1e12 + 1.5, 0]),
        (convex.Ellipsoid([1, 1e12]), [1, 5e11]),
        (convex.Subspace([1, 0]), [1e20, 0.5]),
        (convex.Cone(np.eye(2)), [1e20, -0.5]),
        (convex.Simplex(2, 1e20), [1e20, -0.5]),
        (convex.MonotoneCone(3), [2, 1, 1e20]),
        (convex.HalfSpace([1e12, 0], 1e12), [1.5, 1e20]),
        (convex.Orthant(1).placed([[1], [0]]), [1e20, 0.5]),
    ],
)
def test_a_small_breach_beside_a_large_entry_is_seen(body, y):
    assert not body.contains(y)


@pytest.mark.parametrize(
    ("A", "b"),
    [
        (SQUARE, [0, 1e20, -1, 0]),
        (SQUARE, [1e-170, 1e170, -2e-170, 0]),
        (SQUARE, [1, -INF, 0, 0]),
        ([[0, 0], [1, 0]], [-1e-30, 1]),
        ([[0.1, 0.7], [-0.3, -2.1]], [1, -6]),
    ],
)
def test_emptiness_is_seen_on_any_scale(A, b):
    with pytest.raises(InputError, match="empty"):
        convex.Polyhedron(A, b)


def test_constraints_that_meet_up_to_rounding_are_taken_to_meet():
    corner = convex.Polyhedron([[1, 1], [-1, 0], [0, -1]], [0.3, -0.1, -0.2])
    np.testing.assert_allclose(corner.project([[5, 5], [-1e20, 3]]), [[0.1, 0.2]] * 2)
    line = convex.Polyhedron([[0.1, 0.7], [-0.3, -2.1]], [1, -3])  # x + 7y = 10
    np.testing.assert_allclose(line.project([[11, 7], [-3, 9], [-12, -4]]), [[10, 0], [-4, 2], [-11, 3]], atol=1e-13)


def test_spot_checks_look_at_every_scale():
    assert not convex.Box([-1, -1], [1, 1]).includes(convex.HalfSpace([1, 0], 1e-170))
    assert not convex.Ball([0, 0], 1e12).includes(convex.Orthant(2))
    assert not convex.Box([-INF, 0], [INF, 1e-20]).is_subspace and convex.Box([-INF, 0], [INF, 0]).is_subspace
    line = convex.Subspace([1, 0])
    assert line.placed(shift=[1e12, 0]).is_subspace and not line.placed(shift=[1e12, 1e3]).is_subspace
    assert not convex.from_projection(convex.Sphere([0, 0], 1e-170).project, 2).is_convex
    assert convex.from_projection(convex.Ball([0, 0], 1e-170).project, 2).is_convex


@pytest.mark.parametrize(
    "attempt",
    [
        lambda: convex.HalfSpace([1e-170], -1e170),
        lambda: convex.Polyhedron([[1e-170, 1], [1e-170, -1]], [-1e170, -1e170]),
        lambda: convex.Orthant(1).placed(scale=1e-170).project([1e170]),
        lambda: convex.Orthant(1).placed(scale=1e170).project([1e-170]),
    ],
)
def test_what_floats_cannot_hold_is_refused(attempt):
    with pytest.raises(InputError, match="beyond the range of floats"):
        attempt()


def test_a_users_projection_may_reuse_a_buffer_or_write_into_its_input():
    buffer, rows = np.empty(2), np.array([[2.0, -1], [0.5, 3]])
    for f in (lambda y: np.clip(y, 0, 1, out=buffer), lambda y: np.clip(y, 0, 1, out=y)):
        square = convex.from_projection(f, 2)
        assert square.project(rows).tolist() == [[1, 0], [0.5, 1]] and rows.tolist() == [[2, -1], [0.5, 3]]
        assert square.is_convex and not square.contains(rows).any()


@pytest.mark.parametrize("scale", [1e-170, 1e170])
def test_images_at_extreme_scales(scale):
    """The nearest point to (3, 1) of the diamond with corners (±1, 0) and (0, ±2) is (1, 0)."""
    X, y = np.diag([1.0, 2]), scale * np.array([3, 1])
    for diamond in convex.L1Image(scale * X, 1), convex.L1Image(X, scale):
        np.testing.assert_allclose(diamond.project(y) / scale, [1, 0], atol=1e-12)
    for ellipse in convex.L2Image(scale * X, 1), convex.ElasticNetImage(scale * X, 1, mix=0):
        np.testing.assert_allclose(ellipse.project(scale * np.array([0, 5])) / scale, [0, 2], atol=1e-12)


def test_a_span_includes_its_first_column_whatever_noise_its_basis_has():
    X = np.column_stack([-4 * np.eye(5)[:, [0, 0, 0]], [0.25, 0.25, 0, 0.5, -0.75]])
    assert fits.least_squares(X).model_set.includes(fits.least_squares(X[:, :3]).model_set)

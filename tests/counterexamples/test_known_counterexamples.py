"""More regularization, more optimism. The expected values were computed apart from this package.

They come from closed forms and high-precision quadrature of the paper's settings. Intervals are asked for at
a confidence of 1 − 1e-7, so that these tests pass on any seed.
"""

from functools import partial

import numpy as np
import pytest

from theorems import PremiseError, catalog, check, convex, degrees_of_freedom, fits, noise, optimism
from theorems.catalog import enclosures, settings
from theorems.catalog.counterexamples import EXAMPLES

SURE = 1 - 1e-7


def assert_reversal(measure, S, L, y, expected, seed, **options):
    small, large = (measure(fit, y, confidence=SURE, seed=seed, **options) for fit in (S, L))
    assert small.low > large.high
    for estimate, value in zip((small, large), expected, strict=True):
        assert estimate.low - 1e-10 * max(1, value) <= value <= estimate.high + 1e-10 * max(1, value)


@pytest.mark.parametrize(
    ("y", "expected"),
    [
        (noise.uniform([-1, 2], [1, 2]), (1 / 3, 0.155610338630688)),
        (noise.normal([0, 2], variance=[1 / 3, 0]), (0.305578494445483, 0.150361654847261)),
    ],
    ids=["uniform", "normal"],
)
def test_example_2_2(y, expected, seed):
    segment, disk = convex.Box([-1, 0], [1, 0]), convex.Ball([0, 0], 1)
    assert disk.includes(segment) and not segment.includes(disk)
    assert_reversal(optimism, fits.projection(segment), fits.projection(disk), y, expected, seed)


def test_example_2_2_in_three_dimensions(seed):
    example = settings.tile_in_ball(3)
    assert fits.nested_strictly(example.S, example.L)
    assert_reversal(optimism, example.S, example.L, example.y, (0.3928371007, 0.2005856622), seed)


@pytest.mark.parametrize(("n", "is_reversed"), [(10, True), (35, True), (36, False)])
def test_example_2_2_lasts_up_to_35_dimensions(n, is_reversed, seed):
    example = settings.tile_in_ball(n)
    assert fits.nested_strictly(example.S, example.L)
    small, large = (
        optimism(fit, example.y, confidence=SURE, tolerance=4e-5 * (1 if n > 10 else 50), seed=seed)
        for fit in (example.S, example.L)
    )
    half_width = (n - 1) ** -0.5
    assert small.low <= 2 * (n - 1) / n * (half_width / 2 - half_width**3 / 6) <= small.high
    assert small.low > large.high if is_reversed else small.high < large.low


def test_example_3_2(seed):
    points, line = convex.FiniteSet([[0, -1], [0, 1]]), convex.Subspace([0, 1])
    assert line.includes(points) and not points.is_convex
    y = noise.normal([1, 0], sd=0.1)
    assert_reversal(optimism, fits.projection(points), fits.projection(line), y, (0.0797884560802865, 0.01), seed)


X = settings.lasso_design()
PENALIZED = {
    "sd": {0.05: 2.0274030286, 0.1: 2.0843681554, 0.3: 2.8081701694, 0.5: 2.9990915048, 1.5: 1.0100123793},
    "variance": {0.05: 2.7244930801, 0.1: 2.5341152953, 0.3: 2.5484481889, 0.5: 2.6645239971, 1.5: 1.7557576420},
}
CONSTRAINED = {"sd": {1: 2, 1.8: 1.0921224138}, "variance": {1: 1.8107784084, 1.5: 1.6520829570}}


@pytest.mark.parametrize("reading", PENALIZED)
def test_example_4_1_penalized(reading, seed):
    y, df = settings.lasso_response(**{reading: 0.02}), PENALIZED[reading]
    S, L = fits.lasso(X, 0.5), fits.lasso(X, 0.1)
    assert fits.nested_widely(S, L, y.sample(200, seed)) and not fits.nested_widely(L, S, y.sample(200, seed))
    assert_reversal(degrees_of_freedom, S, L, y, (df[0.5], df[0.1]), seed)
    for penalty, value in df.items():
        estimate = degrees_of_freedom(fits.lasso(X, penalty), y, confidence=SURE, tolerance=0.01, seed=seed)
        assert estimate.low <= value <= estimate.high


@pytest.mark.parametrize("reading", CONSTRAINED)
def test_example_4_1_constrained(reading, seed):
    S, L = map(partial(fits.constrained_lasso, X), CONSTRAINED[reading])
    assert fits.nested_strictly(S, L)
    assert_reversal(
        degrees_of_freedom, S, L, settings.lasso_response(**{reading: 0.02}), CONSTRAINED[reading].values(), seed
    )


def ellipse(r):
    return fits.constrained_ridge(np.diag([1, 0.1]), r * r)


def test_example_4_2_uniform(seed):
    assert fits.nested_strictly(ellipse(1), ellipse(10))
    y = noise.uniform([1, 3], [1, 5])
    assert_reversal(optimism, ellipse(1), ellipse(10), y, (1.336673169631e-3, 3.077005853423e-5), seed)


def test_example_4_2_normal(seed):
    assert fits.nested_strictly(ellipse(2.4), ellipse(10))
    y = noise.normal([3, 10], sd=[0.1, 3])
    assert_reversal(optimism, ellipse(2.4), ellipse(10), y, (0.0600645378, 0.0261330499), seed)
    assert_reversal(optimism, ellipse(1), ellipse(9.1927), y, (0.0301941657, 0.0259752893), seed)


@pytest.mark.parametrize(("r", "value"), [(1, 0.0173342651), (2.4, 0.0559431918), (10, 0.0929737563)])
def test_example_4_2_has_no_peak_if_the_numbers_are_variances(r, value):
    estimate = optimism(ellipse(r), noise.normal([3, 10], variance=[0.1, 3]))
    assert estimate.low - 1e-10 <= value <= estimate.high + 1e-10 < value + 1e-4


def test_isotonic_recursive_partitioning(seed):
    S, L, y = fits.isotonic_partition(1), fits.isotonic(), noise.normal([0, 10, 20], sd=1)
    assert fits.nested_widely(S, L, y.sample(200, seed), convex=False)
    assert_reversal(degrees_of_freedom, S, L, y, (2 + 5 * np.sqrt(3 / np.pi), 3), seed, tolerance=0.1)


def test_theorem_2_in_expectation_without_each_premise(seed):
    circle, cone = EXAMPLES["circle_in_plane"], EXAMPLES["cone_in_orthant"]
    assert_reversal(degrees_of_freedom, circle.S, circle.L, circle.y, (10 * np.sqrt(np.pi / 2), 2), seed)
    assert_reversal(degrees_of_freedom, cone.S, cone.L, cone.y, (1.9588, 1.0), seed)


@pytest.mark.parametrize("name", EXAMPLES)
def test_each_is_a_refuted_claim_whose_premise_is_nesting(name, seed):
    claim, example = catalog.CLAIMS[name], EXAMPLES[name]
    assert check(claim, seed=seed).verdict == claim.expect == "refuted"
    with pytest.raises(PremiseError, match="nested"):
        claim(example.L, example.S)


@pytest.mark.parametrize(
    ("claim", "sides"),
    [
        (enclosures.example_2_2_enclosed, (1 / 3, 0.155610338630688)),
        (enclosures.example_3_2_enclosed, (0.0797884560802865, 0.01)),
        (enclosures.example_4_2_enclosed, (1.336673169631e-3, 3.077005853423e-5)),
    ],
)
def test_the_one_dimensional_examples_are_proved(claim, sides, seed):
    result = check(claim, seed=seed)
    assert result.evidence == "proof"
    assert (result.violation.left, result.violation.right) == pytest.approx(sides, rel=1e-12)

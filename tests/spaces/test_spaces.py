"""Each builder gives members of its space, and gives the same in all three arithmetics."""

import numpy as np
import pytest

from theorems import InputError, spaces
from theorems.arithmetic import Batch, Exact, rigorously
from theorems.domains.parameters import Draw, dry_run, rational
from theorems.domains.sampling import KINDS, sample


def lowest(A):
    assert np.array_equal(A, A.conj().T)
    return np.linalg.eigvalsh(A)[0] / (np.abs(A).max() or 1)


def is_unitary(Q):
    return np.allclose(Q.conj().T @ Q, np.eye(Q.shape[1]))


MEMBERS = [
    (spaces.real("n", 2, low=-1, high=7), lambda x: x.min() >= -1 and x.max() <= 7),
    (spaces.real("n", high=-2), lambda x: x.max() <= -2),
    (spaces.positive("n"), lambda x: x.min() > 0),
    (spaces.probabilities("n"), lambda p: p.min() > 0 and np.isclose(p.sum(), 1)),
    (spaces.simplex("n"), lambda p: p.min() >= 0 and np.isclose(p.sum(), 1)),
    (spaces.integers(-1, "n"), lambda k: k in range(-1, 4)),
    (spaces.permutation("n"), lambda order: sorted(order) == list(range(len(order)))),
    (spaces.doubly_stochastic("n"), lambda P: P.min() >= 0 and np.allclose([P.sum(axis=0), P.sum(axis=1)], 1)),
    (
        spaces.smoother("n"),
        lambda S: lowest(S + np.eye(len(S))) > 0 and np.linalg.norm(2 * S - np.eye(len(S)), 2) < 1 + 1e-12,
    ),
    *[
        pair
        for c in (False, True)
        for pair in (
            (spaces.matrix("n", 2, complex=c), lambda A, c=c: np.iscomplexobj(A) == c),
            (spaces.symmetric("n", complex=c), lambda A: np.array_equal(A, A.conj().T)),
            (spaces.psd("n", complex=c), lambda A: lowest(A) > -1e-14),
            (spaces.positive_definite("n", complex=c), lambda A: lowest(A) > -1e-14 and np.diag(A).real.min() > 0),
            (spaces.orthogonal("n", complex=c), is_unitary),
            (spaces.orthonormal(4, "n", complex=c), is_unitary),
            (spaces.correlation("n", complex=c), lambda R: lowest(R) > -1e-14 and np.all(np.diag(R) == 1)),
            (spaces.contraction("n", complex=c), lambda M: np.linalg.norm(M, 2) < 1 + 1e-12),
            (spaces.of_rank(4, 5, "n", complex=c), lambda A: 1 <= np.linalg.matrix_rank(A) <= 3),
        )
    ],
]


@pytest.mark.parametrize("n", [1, 3])
@pytest.mark.parametrize(("space", "is_member"), MEMBERS, ids=[repr(space) for space, _ in MEMBERS])
def test_builders_agree_and_stay_inside(space, is_member, n):
    sizes = {"n": n}
    parameters = sample(dry_run([space.build], sizes), np.random.default_rng(0), [2] * len(KINDS))
    batch = space.build(Draw(Batch(parameters)), sizes)
    for i, column in enumerate(parameters.T):
        value = space.build(Draw(column), sizes)
        assert is_member(value) and space.contains(value, sizes)
        with rigorously():
            exact = Exact(Exact.lift(space.build(Draw(Exact.of([rational(x) for x in column])), sizes)))
            assert "+/-" not in str(exact.fractions())
            np.testing.assert_allclose(
                [exact.floats(), batch.data[..., i]], [value, value], atol=1e-9 * np.abs(value).max()
            )


@pytest.mark.parametrize(
    ("space", "outsider"),
    [
        (spaces.real(low=0), -1e-30),
        (spaces.probabilities(2), [0, 1]),
        (spaces.simplex(2), [0.5, 0.6]),
        (spaces.permutation(2), [1, 1]),
        (spaces.psd(2), [[1, 0], [0, -1e-6]]),
        (spaces.psd(1), [[1j]]),
        (spaces.positive_definite(2), [[1, 1], [1, 1]]),
        (spaces.orthogonal(1), [[2]]),
        (spaces.correlation(1), [[2]]),
        (spaces.of_rank(2, 2, 1), np.eye(2)),
        (spaces.doubly_stochastic(2), [[1, 0], [1, 0]]),
    ],
    ids=repr,
)
def test_outsiders_are_told(space, outsider):
    assert not space.contains(np.asarray(outsider), {})


def test_bounds_are_reached():
    layout = dry_run([spaces.real(low=0.1, high=0.7).build, spaces.integers(3, 9).build], {})
    reals, whole = sample(layout, np.random.default_rng(0), [50] * len(KINDS))
    assert (reals.min(), reals.max(), set(whole)) == (0.1, 0.7, set(range(3, 10)))


@pytest.mark.parametrize(
    "make",
    [
        lambda: spaces.real(low=1, high=0),
        lambda: spaces.real(-1),
        lambda: spaces.psd(2.5),
        lambda: spaces.integers(3, 2),
    ],
)
def test_empty_spaces_are_refused(make):
    with pytest.raises(InputError):
        make()


def test_a_named_rank_is_checked_when_it_is_known():
    space = spaces.of_rank(2, 2, "r")
    assert [space.contains(np.ones((2, 2)), sizes) for sizes in ({"r": 1}, {"r": 0}, {})] == [True, False, True]

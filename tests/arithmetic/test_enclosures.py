"""Balls must contain mpmath's value for every input in them, and ties that are rational must be exact."""

import itertools
import operator
from fractions import Fraction

import mpmath as mp
import numpy as np
import pytest
from flint import arb, fmpq
from numpy import linalg as la

from theorems.arithmetic import Exact, Ledger, TooClose, Unsupported, funm, rigorously, spectra
from theorems.arithmetic.elementary import UFUNCS
from theorems.arithmetic.numbers import Complex, NotUnique, imag, real, scalar, to_fraction

SPARE_BITS = 200  # that mpmath has beyond the balls
WIDTH = Fraction(1, 2**24)


@pytest.fixture(params=[256, 1024])
def bits(request):
    with rigorously(Ledger(bits=request.param)), mp.workprec(request.param + SPARE_BITS):
        yield request.param


def to_mp(x):
    if isinstance(x, Complex):
        return mp.mpc(to_mp(x.real), to_mp(x.imag))
    x = to_fraction(scalar(x))
    return mp.mpf(x.numerator) / x.denominator


def matrix(entries):
    return mp.matrix(np.frompyfunc(to_mp, 1, 1)(entries).tolist())


def assert_encloses(found, reference, widest):
    """Up to mpmath's own rounding, which is far below any ball's."""
    reference = list(reference) if isinstance(reference, mp.matrix | list) else [reference]
    for entry, value in zip(found.entries.flat, reference, strict=True):
        for ball, part in (real(entry), mp.re(value)), (imag(entry), mp.im(value)):
            radius = to_mp(ball.rad()) if isinstance(ball, arb) else 0
            assert abs(to_mp(ball) - part) <= radius + mp.ldexp(1 + abs(part), SPARE_BITS // 2 - mp.mp.prec)
            assert radius <= widest * (1 + abs(part))


def blurred(entries, signs=1, width=WIDTH):
    """Balls that have these entries near one end."""

    def ball(x, sign):
        if isinstance(x, Complex):
            return Complex(ball(x.real, sign), ball(x.imag, sign))
        return arb(scalar(x) + scalar(width * Fraction(99, 100) * int(sign))) + arb(0, float(width))

    return Exact.of(np.frompyfunc(ball, 2, 1)(entries, signs))


def truncated(x):
    return mp.sign(x) * mp.floor(abs(x))


REFERENCES = {
    **{name: getattr(mp, name) for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh", "exp", "expm1", "sqrt")},
    **{name: getattr(mp, name) for name in ("log", "log1p", "log10", "hypot", "sign", "floor", "ceil", "power")},
    **{name: getattr(mp, name) for name in ("fabs", "radians", "degrees", "isfinite", "isnan", "isinf")},
    **{f"arc{name}": getattr(mp, f"a{name}") for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh", "tan2")},
    "add": operator.add, "subtract": operator.sub, "multiply": operator.mul, "divide": operator.truediv,
    "negative": operator.neg, "positive": operator.pos, "absolute": abs, "conjugate": mp.conj, "float_power": mp.power,
    "less": operator.lt, "less_equal": operator.le, "greater": operator.gt, "greater_equal": operator.ge,
    "equal": operator.eq, "not_equal": operator.ne, "maximum": max, "fmax": max, "minimum": min, "fmin": min,
    "deg2rad": mp.radians, "rad2deg": mp.degrees, "trunc": truncated, "rint": mp.nint,
    "reciprocal": lambda x: 1 / x,
    "square": lambda x: x * x,
    "cbrt": lambda x: mp.sign(x) * mp.cbrt(abs(x)),
    "signbit": lambda x: x < 0,
    "copysign": lambda x, y: abs(x) * mp.sign(y),
    "heaviside": lambda x, at_zero: x > 0,
    "floor_divide": lambda x, y: mp.floor(x / y),
    "remainder": operator.mod,
    "fmod": lambda x, y: x - y * truncated(x / y),
    "exp2": lambda x: 2**x,
    "log2": lambda x: mp.log(x, 2),
    "logaddexp": lambda x, y: mp.log(mp.exp(x) + mp.exp(y)),
    "logaddexp2": lambda x, y: mp.log(2**x + 2**y, 2),
}  # fmt: skip
REALS = [fmpq(3, 7), fmpq(-5, 13), fmpq(29, 11), fmpq(-58, 17)]
COMPLEXES = [Complex(fmpq(3, 7), fmpq(-9, 5)), Complex(fmpq(-11, 3), fmpq(2, 9))]


@pytest.mark.parametrize("name", [name for name in UFUNCS if isinstance(getattr(np, name, None), np.ufunc)])
def test_each_ufunc_encloses_its_value(name, bits):
    ufunc, checked = getattr(np, name), 0
    takes_complex = "D" * ufunc.nin in {types.partition("->")[0] for types in ufunc.types}
    is_order = name.startswith(("less", "greater")) or name.endswith(("mum", "max", "min"))
    for points in [REALS, COMPLEXES] if takes_complex and not is_order else [REALS]:
        for point in itertools.permutations(points, ufunc.nin):
            reference = REFERENCES[name](*map(to_mp, point))
            exact = ufunc(*map(Exact.of, point))
            if points is REALS and mp.im(reference):
                assert np.isnan(exact)
                continue
            assert_encloses(exact, reference, mp.ldexp(1, 16 - bits))
            for signs in itertools.product((-1, 1), repeat=ufunc.nin):
                assert_encloses(ufunc(*map(blurred, point, signs)), reference, 1e-4)
            checked += 1
    assert checked


@pytest.mark.parametrize("function", [np.maximum, np.minimum, np.fmax, np.fmin])
def test_the_extreme_of_overlapping_balls_encloses_either(function, bits):
    balls = Exact.of(arb(0, 1)), Exact.of(arb(0.5, 1))
    for point in itertools.product((-1, 0.25, 1), (-0.5, 1.5)):
        for found in function(*balls), function(*balls[::-1]), function.reduce(np.stack(balls)):
            assert_encloses(found, mp.mpf(function(*point)), 2)


def test_sorting_overlapping_balls_encloses_every_order(bits):
    middles, radii = (1, 0, 0.5, 9), (0.25, 2, 1, 1)
    found = np.sort(Exact.of(list(map(arb, middles, radii))))
    for signs in itertools.product((-1, 1), repeat=4):
        assert_encloses(found, sorted(map(mp.mpf, np.add(middles, np.multiply(signs, radii)))), 3)
    assert_encloses(np.sort(Exact.of(REALS)), sorted(map(to_mp, REALS)), 0)


def rational_matrix(rows, columns, is_complex=False):
    rng = np.random.default_rng(rows)
    real_part, imaginary_part = (Exact.of(rng.integers(-9, 10, (rows, columns))) / 7 for _ in range(2))
    return real_part + 1j * imaginary_part if is_complex else real_part


def definite(is_complex):
    root = rational_matrix(3, 3, is_complex)
    return root @ root.conj().T + np.eye(3)


def projectors(vectors):
    """Of the columns: what is left of each once its phase is taken away."""
    if isinstance(vectors, Exact):
        return np.einsum("ik,jk->kij", vectors, vectors.conj())
    columns = [vectors[:, k] / mp.norm(vectors[:, k]) for k in range(vectors.cols)]
    return [entry for column in columns for entry in column * column.H]


def eigenpairs(a):
    """In NumPy's order."""
    values, vectors = mp.eig(a)
    floats = np.array(a.tolist(), complex)
    targets = la.eigvals(floats if floats.imag.any() else floats.real)
    order = [min(range(a.rows), key=lambda i, target=target: abs(values[i] - target)) for target in targets]
    return [values[i] for i in order], mp.matrix([list(vectors[:, i]) for i in order]).T


SHAPES = {
    "square": lambda c: rational_matrix(3, 3, c),
    "tall": lambda c: rational_matrix(4, 3, c),
    "definite": definite,
}
OF_MATRICES = {
    "solve": ("square", lambda a: la.solve(a, [1, 2, 3]), lambda a: mp.lu_solve(a, [1, 2, 3])),
    "inv": ("square", la.inv, mp.inverse),
    "det": ("square", la.det, mp.det),
    "product": ("square", lambda a: np.tile(a, 3) @ np.tile(a, (3, 1)), lambda a: 3 * a * a),
    "rank": ("tall", la.matrix_rank, lambda a: 3),
    "cholesky": ("definite", la.cholesky, mp.cholesky),
    "pinv": ("tall", la.pinv, lambda a: mp.inverse(a.H * a) * a.H),
    "eigvalsh": ("definite", la.eigvalsh, lambda a: mp.eigh(a)[0]),
    "eigh": ("definite", lambda a: projectors(la.eigh(a)[1]), lambda a: projectors(mp.eigh(a)[1])),
    "eigvals": ("square", la.eigvals, lambda a: eigenpairs(a)[0]),
    "eig": ("square", lambda a: projectors(la.eig(a)[1]), lambda a: projectors(eigenpairs(a)[1])),
    "svdvals": ("tall", la.svdvals, lambda a: mp.svd(a)[1]),
    "svd, left": ("tall", lambda a: projectors(la.svd(a, False)[0]), lambda a: projectors(mp.svd(a)[0])),
    "svd, right": ("tall", lambda a: projectors(la.svd(a)[2].T), lambda a: projectors(mp.svd(a)[2].T)),
    "qr, left": ("tall", lambda a: projectors(la.qr(a)[0]), lambda a: projectors(mp.qr(a, mode="skinny")[0])),
    "qr, right": ("tall", lambda a: abs(la.qr(a)[1]), lambda a: mp.qr(a, mode="skinny")[1].apply(abs)),
    "funm, exp": ("definite", lambda a: funm(a, np.exp), mp.expm),
    "funm, sqrt": ("definite", lambda a: funm(a, np.sqrt), mp.sqrtm),
    "fft": (
        "square",
        np.fft.fft,
        lambda a: a * mp.matrix([[mp.root(1, 3, -j * k) for j in range(3)] for k in range(3)]),
    ),
}


@pytest.mark.parametrize("is_complex", [False, True])
@pytest.mark.parametrize("name", OF_MATRICES)
def test_each_function_of_matrices_encloses_its_value(name, is_complex, bits):
    shape, function, of_mpmath = OF_MATRICES[name]
    a = SHAPES[shape](is_complex)
    reference = of_mpmath(matrix(a.entries))
    assert_encloses(function(a), reference, mp.ldexp(1, 64 - bits))
    for sign in (-1, 1):
        assert_encloses(function(blurred(a.entries, sign)), reference, 0.05)


def with_spectrum(spectrum):
    mirror = np.eye(3, dtype=int) - np.outer([1, 2, 2], [1, 2, 2]) * Exact.of(Fraction(2, 9))
    return mirror * Exact.of([Fraction(value) for value in spectrum]) @ mirror


def reference_funm(a, f):
    values, vectors = mp.eigh(matrix(a.entries))
    return vectors * mp.diag([f(value) for value in values]) * vectors.T


@pytest.mark.parametrize("spectrum", [(0, 0, 4), (1, 1, 1), (1e-9, 1, 1e6), (2, 2 + 2**-40, 3)])
def test_spectral_enclosures_hold_for_repeated_and_close_eigenvalues(spectrum, bits):
    a = with_spectrum(spectrum)
    balls = blurred(a.entries, width=Fraction(1, 2**60))
    assert_encloses(la.eigvalsh(balls), list(map(mp.mpf, spectrum)), 1e-15)
    assert_encloses(funm(balls, np.abs), matrix(a.entries), 1e-6)


def test_funm_allows_for_eigenvectors_that_turn(bits):
    """A step is flat at each eigenvalue, so all of its error comes from the slope between them."""
    a = with_spectrum((-(2**-8), 2**-8, 1))
    signs = np.array([[1, -1, 1], [-1, -1, 1], [1, 1, -1]])
    assert_encloses(funm(blurred(a.entries, signs), np.sign), reference_funm(a, mp.sign), 0.01)


def test_funm_allows_for_eigenvalues_that_move(bits):
    """They are all near each other, so all of the error comes from the rise between them."""
    a = with_spectrum((1, 1, 1))
    assert_encloses(funm(blurred(a.entries), np.exp), reference_funm(a, mp.exp), 1e-4)


@pytest.mark.parametrize("stretch", [fmpq(1025, 1024), fmpq(1023, 1024)])
def test_spectra_are_enclosed_even_from_vectors_that_are_not_orthogonal(stretch, bits, monkeypatch):
    """The vectors diagonalise exactly, with no residual, so only their distance from orthogonality shows the error."""
    values, vectors = np.array([arb(1), arb(2)]), np.array([[arb(stretch), arb(0)], [arb(0), arb(1)]])
    a = vectors * values @ vectors.T
    monkeypatch.setattr(spectra, "_approximate_eigenpairs", lambda a: (values, spectra.to_flint(vectors, False)))
    assert_encloses(la.eigvalsh(Exact.of(a)), mp.eigh(matrix(a))[0], 0.1)


def test_spectra_keep_their_digits_at_high_precision():
    with rigorously(Ledger(bits=4096)), mp.workprec(4096 + SPARE_BITS):
        a = definite(is_complex=False)
        balls, widest = Exact.of(a.entries * arb(1)), mp.ldexp(1, -4000)
        for each in a, balls:
            assert_encloses(la.eigvalsh(each), mp.eigh(matrix(a.entries))[0], widest)
            assert_encloses(funm(each, np.log), reference_funm(a, mp.log), widest)


def test_a_large_rational_spectrum_is_enclosed():
    with rigorously(), mp.workprec(256 + SPARE_BITS):
        path = Exact.of(np.eye(20, k=1) + np.eye(20, k=-1)) / 3
        assert_encloses(la.eigvalsh(path), [2 * mp.cospi(mp.mpf(k) / 21) / 3 for k in range(20, 0, -1)], 1e-60)


def test_rational_results_stay_rational():
    with rigorously():
        A = Exact.of([[5, 4], [4, 5]])
        assert la.eigvalsh(A).fractions().tolist() == [1, 9]
        assert funm(A, np.sqrt).fractions().tolist() == [[2, 1], [1, 2]]
        assert la.inv(A).fractions()[0, 0] == Fraction(5, 9)
        assert la.norm(Exact.of([3, 4])).fractions() == 5


def test_overlapping_balls_are_equal_only_on_the_record_and_only_if_narrow():
    with rigorously() as ledger:
        assert not np.sqrt(Exact.of(2)) ** 2 > 2
        assert ledger.presumed
    with pytest.raises(TooClose), rigorously():
        bool(blurred(fmpq(2)) > 2)


@pytest.mark.parametrize("entries", [[[2, 1, 0], [-3, 1, 4], [1, 1, 7]], [[2, 1j, 0], [-3, 1, 4], [1, 1 - 2j, 7]]])
def test_factors_multiply_back_to_enclose_the_matrix(entries):
    with rigorously():
        A = Exact.of(entries)
        H = A + A.conj().T
        (U, s, Vh), (Q, R), (w, V), (h, W) = la.svd(A), la.qr(A), la.eig(A), la.eigh(H)
        residuals = [U * s @ Vh - A, Q @ R - A, A @ V - V * w, W * h @ W.conj().T - H]
        residuals += [M.conj().T @ M - np.eye(3) for M in (U, Vh, Q, W)]
        for size in map(arb, np.abs(np.stack(residuals)).entries.flat):
            assert size.contains(0) and size.rad() < 1e-20


@pytest.mark.parametrize("factorise", [la.svd, la.qr, la.eig, la.eigh])
def test_factors_that_are_not_unique_are_not_enclosed(factorise):
    with pytest.raises(Unsupported), rigorously():
        np.all(factorise(Exact.of(np.ones((3, 3))))[-1] <= 2)


@pytest.mark.parametrize("entry", [fmpq(1, 3), arb(2).sqrt(), Complex(fmpq(1), arb(2))])
def test_arithmetic_on_an_open_entry_never_raises(entry):
    for operation in (operator.add, operator.sub, operator.mul):
        for result in operation(entry, NotUnique()), operation(NotUnique(), entry):
            assert isinstance(real(result), NotUnique)

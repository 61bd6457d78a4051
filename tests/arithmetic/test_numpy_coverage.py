"""Each expression must give, on both kinds of duck array, what NumPy gives on plain arrays."""

import math

import numpy as np
import pytest
from numpy import linalg as la

from theorems import funm
from theorems.arithmetic import Batch, Diverged, Exact, Unsupported, rigorously, run_on_ducks, unswallowed

# A and B are 3 × 3, P is positive definite, X is 3 × 2, Z is complex, H is Hermitian, and x and y are 3-vectors.
EVERYWHERE = """
A + B - 2 * x; A / (1 + B**2); -x; abs(A); x % 2; x // 1.5; 2**x; np.abs(x) ** 2.8; np.abs(x) ** np.abs(y); A @ B
A @ x; x @ A; x @ y; np.eye(3) @ X; np.stack([A, B]) @ X; np.dot(A, x); x.dot(y); np.dot(2, x); np.inner(A, B)
np.outer(x, y); np.kron(X, A); np.kron(np.eye(2), x); np.cross(x, y); np.vdot(Z, H); np.tensordot(A, B)
np.tensordot(A, X, 1); np.einsum("ij,jk", A, X); np.einsum("ii", A); np.einsum("i,ij,j->", x, A, y)
la.multi_dot([A, B, X]); np.add.outer(x, y); A.T; A.reshape(9); X.reshape(2, -1); A.ravel(); A.T.flatten()
np.transpose(np.stack([A, B]), (2, 0, 1)); A.mT; A[1]; A[:, -1]; A[1:, ::2]; x[None, :]; A[..., 0]; A[[0, 2], [1, 1]]
A[np.ix_([0, 2], [1, 2])]; A[np.triu_indices(3)]; x[np.argsort(y)]; A[np.argmax(x)]; A[:, np.argmin(x)]
A[np.argsort(x)][:, np.argsort(x)]; A[np.ix_(np.argsort(x), np.argsort(y))]; np.delete(A, np.argmax(x), axis=1)
np.delete(x, 1); np.take(A, [2, 0], axis=1); A[np.unravel_index(np.argmax(A), A.shape)]; np.diag(x); np.diag(A, 1)
np.tril(A); np.triu(A, 1); np.roll(x, -1); np.flip(A, 0); np.tile(x, 2); np.repeat(x, 2); np.pad(x, 1)
np.concatenate([x, [1.5], y]); np.hstack([A, X]); np.vstack([A, x]); np.column_stack([x, np.ones(3)]); np.append(x, 2)
np.block([[A, X], [X.T, np.eye(2)]]); np.split(A, 3)[1]; np.zeros_like(x) + 1; np.ones_like(A); np.full_like(x, 2.5)
A.sum(); A.sum(0); A.sum(axis=-1, keepdims=True); x.prod(); np.trace(A); A.max(); A.min(axis=1); np.ptp(x)
np.cumsum(A); np.cumprod(A, 1); x.mean(); A.var(axis=0); np.std(x, ddof=1); np.average(x, weights=y**2); np.median(A)
np.median(X, axis=1); np.quantile(x, 0.25); np.cov(X.T); np.cov(x, y); np.cov(X, rowvar=False, bias=True)
np.corrcoef(x, y); np.diff(A, 2); np.sort(A, axis=0); np.maximum.accumulate(x); np.where(x > y, x, 0)
np.clip(x, -1, 0.5); np.maximum(x, y); np.sign(A); np.sum(x > 0); np.mean(A > B); np.count_nonzero(A > 0)
(x > 0) & (y > 0); np.all(A > -9); np.any(x > y); np.allclose(x, x + 1e-12); np.array_equal(x, y); (x > 0) * y
np.floor(x); np.round(x / 3, 1); np.exp(x); np.log(P[0, 0]); np.sqrt(np.diag(P)); np.sin(x) + np.cos(y); np.tanh(x)
np.arctan(x); np.log1p(x**2); np.log2(1 + x**2); np.hypot(x, y); np.logaddexp(x, y); np.arctan2(x, y); np.cbrt(x)
np.polyval(x, y); np.polyder(x); np.convolve(x, y); np.vander(x); la.norm(A); la.norm(x, 1); la.norm(x, np.inf)
la.norm(x, 3); la.norm(A, axis=0); la.norm(X, 2); la.norm(A, "nuc"); la.norm(A, 1); la.norm(Z); la.det(A); la.inv(P)
la.solve(P, x); la.solve(P, X); la.solve(np.eye(3), x); la.slogdet(P)[1]; la.matrix_power(A, 5)
la.matrix_power(P, -2); la.matrix_rank(X @ X.T); la.pinv(X); la.pinv(np.outer(x, y)); la.lstsq(X, x, rcond=None)[0]
la.cholesky(P); la.cond(P); la.det(np.stack([A, B])); la.eigvalsh(P); la.eigvalsh(np.sqrt(P**2 + 1))
la.eigh(P).eigenvectors; la.eigvals(A); la.svd(X, compute_uv=False); la.svdvals(Z); funm(P, np.sqrt)
funm(A + A.T, np.exp); funm(funm(P, np.log), np.abs); funm(np.outer(x, x), np.sqrt) / 1e3; funm(H, np.exp)
Z @ Z.conj().T; Z / (2 + H**2); Z.real + Z.imag; np.abs(Z); la.det(Z); la.inv(Z); la.eigvalsh(H); la.matrix_rank(Z)
np.exp(1j * x); sum(x); max(x[0], y[0]); sum(a * b for a, b in zip(x, y)); np.sum(x[x > 0])
x[0] if y[0] > 0 else -x[1]; sorted(x)[1]
X.flatten("F"); X.reshape(2, 3, order="F"); x.clip(min=0); np.quantile(x, [0.25, 1]); np.poly(x); np.poly(A)
np.take_along_axis(A, np.argsort(B), 1); la.trace(A); la.outer(x, y); sum(x.tolist()); np.isnan(x)
la.eigh(H)[1]; la.eig(A)[0]; la.eig(A)[1]; la.eig(P).eigenvectors; la.eig(Z)[1]; la.svd(A).U; la.svd(Z).Vh; la.svd(A)[1]
la.svd(X, full_matrices=False)[0]; la.svd(X.T, full_matrices=False)[2]; la.qr(X).R; la.qr(A)[0]; la.qr(Z)[0]
la.qr(X.T)[1]; la.eigh(np.stack([P, A + A.T]))[1]; np.roots(x); np.roots(np.pad(x, 1)); np.meshgrid(x, y[:2])[1]
np.insert(x, 1, y[0]); np.insert(A, 1, x, axis=1); np.select([x > 0, y > 0], [x, y], 7); np.linspace(x[0], 2, 4)
np.linspace(x, y, 3, endpoint=False); np.trapezoid(A, y); np.nansum(np.log(x)); np.angle(Z); np.sqrt(x.astype(complex))
la.norm(Z, 2); la.norm(X.T, 2); la.norm(A, -2); np.eye(9) @ A.ravel()
la.svdvals(A[:2, :2]); np.sort(np.exp(x)); np.heaviside(x, 0.5); np.deg2rad(x); round(x[0]); round(x[0] / 3, 2)
"""
BEYOND_THE_PROTOCOLS = """
np.array([[x[0], 1], [2.5, y[0]]]); np.array([x, y], dtype=complex); np.array(A); np.asarray(x, float); np.sum([x, y])
np.mean([v * v for v in x]); np.max((x[0], y[1])); la.det([[x[0], 1], [2, y[0]]]); np.diag([x[0], 2]); np.exp([x[0], 1])
np.full((2, 3), x[0]); np.r_[1, x, y[0]]; np.r_[A, B]; np.c_[np.ones(3), x, X]; np.dot([1, x[0]], [y[0], 2])
np.array([x[0] > 0, True]); np.array([x[0], 2], dtype=int); filled(np.zeros(3), x); filled(np.eye(3), A)
filled(np.empty(3), x)[1]; filled(np.array([1.0, 2, 3]), x); filled(np.zeros_like(np.eye(3)), A)
np.concatenate([np.array([x[0]]), y]); np.add.outer(np.array([x[0], 1]), y); np.vstack([[x[0], 1], [2, y[0]]])
np.maximum.reduce([x[0], y[0]]); np.array(x, ndmin=2); np.arange(np.sum(x > 0) + 1) * y[0]; x[[0, np.argmax(y)]]
np.log(x, where=x > 0, out=np.zeros(3)); np.sum(x > 0, dtype=float); np.sqrt(np.array([x[0], 1j])[0])
np.log(filled(np.zeros(3, complex), x)); filled(np.linspace(0, 1, 3), x); la.qr(X, "r"); la.svd(X)[0][:, :2]
la.eigh(np.outer(x, x))[0]; la.svd(np.outer(x, y))[1]
"""
ONLY_IN_BATCHES = "la.svd(X)[0]; np.sinc(0) * np.spacing(x)"


def expressions(text):
    return [expression.strip() for line in text.splitlines() if line.strip() for expression in line.split(";")]


def case(seed):
    rng = np.random.default_rng(seed)
    A, B, C = rng.permutation(np.arange(-40, 41, 3))[:27].reshape(3, 3, 3) / 16
    Z = A + 1j * C
    return {
        "A": A,
        "B": B,
        "P": C @ C.T + np.eye(3),
        "X": B[:, :2].copy(),
        "x": C[0],
        "y": C[1],
        "Z": Z,
        "H": Z + Z.conj().T,
    }


CASES = [case(seed) for seed in range(5)]


def filled(array, values):
    array[1] = values[0]
    array += values
    return array


def evaluate(expression, values):
    body = eval(f"lambda {', '.join(values)}: {expression}", {"np": np, "la": la, "funm": funm, "filled": filled})
    with np.errstate(invalid="ignore"):
        return run_on_ducks(body, lambda f: f(**values), list(values.values()))


def in_a_batch(expression, chosen):
    try:
        result = evaluate(
            expression, {name: Batch(np.stack([CASES[i][name] for i in chosen], axis=-1)) for name in CASES[0]}
        )
    except Diverged as split:
        return {
            i: value
            for label in set(split.labels)
            for i, value in in_a_batch(expression, chosen[split.labels == label]).items()
        }
    return {i: result.data[..., k] for k, i in enumerate(chosen)}


@pytest.mark.parametrize("expression", expressions(EVERYWHERE + BEYOND_THE_PROTOCOLS + ONLY_IN_BATCHES))
def test_a_batch_agrees_with_numpy(expression):
    for i, result in in_a_batch(expression, np.arange(len(CASES))).items():
        np.testing.assert_allclose(result + 0, np.asarray(evaluate(expression, CASES[i]) + 0), rtol=1e-9, atol=1e-9)
        assert result.shape == np.shape(evaluate(expression, CASES[i]))


@pytest.mark.parametrize("expression", expressions(EVERYWHERE + BEYOND_THE_PROTOCOLS))
def test_exact_arithmetic_agrees_with_numpy(expression):
    for values in CASES[:2]:
        with rigorously():
            result = evaluate(expression, {name: Exact.of(value) for name, value in values.items()}).floats()
        expected = evaluate(expression, values)
        np.testing.assert_allclose(result, np.asarray(expected + 0), rtol=1e-9, atol=1e-9)
        assert np.shape(result) == np.shape(expected)


@pytest.mark.parametrize("n", [2, 3])
@pytest.mark.parametrize("scale", [1e-200, 1, 1e200])
def test_small_spectra_in_large_batches_are_as_accurate_as_lapacks(n, scale):
    rng = np.random.default_rng(0)
    spectra = rng.integers(-2, 3, (6000, n)) + rng.normal(size=(6000, n)) * 10.0 ** rng.integers(-20, 1, (6000, 1))
    spectra[:1000] = np.rint(spectra[:1000])
    Q = la.qr(rng.normal(size=(6000, n, n))).Q
    Q[::3] = np.eye(n)
    stack = scale * np.tril(Q * spectra[:, None] @ Q.mT)
    found = la.eigvalsh(Batch(np.moveaxis(stack, 0, -1))).data.T / scale
    assert np.all(np.abs(found - np.sort(spectra)) <= 4e-15 * np.abs(spectra).max(axis=1, keepdims=True) + 1e-99)


def test_writing_follows_numpy():
    def body(A, x):
        row, corner = A[0], A[1, 1]
        A += 1
        A[:, 1] = x
        A[A < 0] = 0
        corner += 5
        np.fill_diagonal(A, 7)
        return A + row + corner

    expected = body(CASES[0]["A"].copy(), CASES[0]["x"])
    with rigorously():
        assert np.array_equal(body(Exact.of(CASES[0]["A"]), Exact.of(CASES[0]["x"])).floats(), expected)
    assert np.array_equal(
        body(Batch(CASES[0]["A"][..., None].copy()), Batch(CASES[0]["x"][..., None])).data[..., 0], expected
    )


@pytest.mark.parametrize(
    "view",
    expressions("""
    np.array_split(A, 2)[1]; np.split(A, 3, axis=1)[2]; np.swapaxes(A, 0, 1); np.fliplr(A); np.rot90(A); A.real
    np.atleast_2d(A[1]); np.expand_dims(A, 1); np.squeeze(A[:1]); np.moveaxis(A, 0, 1); np.flip(A.T); A.ravel()
    """),
)
def test_a_view_shares_its_entries_as_in_numpy(view):
    def body(A):
        part, diagonal = eval(view), np.diag(A)
        part[0] += 5
        return A + diagonal

    matrices = [CASES[0]["A"], CASES[1]["A"]]
    expected = np.stack([body(A.copy()) for A in matrices], axis=-1)
    assert np.array_equal(body(Batch(np.stack(matrices, axis=-1))).data, expected)
    with rigorously():
        assert np.array_equal(body(Exact.of(matrices[0])).floats(), expected[..., 0])


def swallowing(x):
    try:
        return math.sqrt(x)
    except:  # noqa: E722
        return 0


@pytest.mark.parametrize(
    "leak",
    [math.sqrt, np.asarray, lambda x: np.array([[x, x]]), lambda x: np.zeros(2).__setitem__(0, x), str, swallowing],
)
@pytest.mark.parametrize("duck", [Batch(np.array([4.0, 9.0])), Exact.of(4)], ids=["batch", "exact"])
def test_no_value_escapes_into_a_float(leak, duck):
    with pytest.raises(Unsupported), unswallowed():
        leak(duck)


@pytest.mark.parametrize("function", [la.inv, la.cholesky])
def test_one_singular_matrix_spoils_no_other(function):
    result = function(Batch(np.stack([np.eye(2), np.ones((2, 2)), np.full((2, 2), np.nan)], axis=-1))).data
    assert np.array_equal(result[..., 0], np.eye(2)) and np.isnan(result[..., 1:]).all()

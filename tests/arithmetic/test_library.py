"""Each stand-in for Python, SciPy and `np.polynomial` against the library itself, in a batch and exactly."""

import ast
import cmath
import math
import operator
import statistics
from contextlib import contextmanager
from fractions import Fraction

import numpy as np
import pytest
import scipy.integrate
import scipy.linalg
import scipy.spatial.distance
import scipy.special
import scipy.stats

from theorems.arithmetic import Unsupported, funm, library
from theorems.arithmetic.library import distances, distributions, polynomials, special_values
from theorems.arithmetic.reading import calls

NAMES = {
    **{module.__name__: module for module in (cmath, math, operator, statistics)},
    **{name: getattr(np.polynomial, name) for name in polynomials.BASES},
    "np": np,
    "la": scipy.linalg,
    "sp": scipy.special,
    "st": scipy.stats,
    "di": scipy.spatial.distance,
    "poly": np.polynomial.polynomial,
    "quad": scipy.integrate.quad,
    "Fraction": Fraction,
    "funm": funm,
    "NORMAL": scipy.stats.norm(1, scale=2),
    "COINS": scipy.stats.binom(5, 0.25),
    "CUBIC": np.polynomial.Polynomial([1, 2, 0.5, 3]),
    "OLD_CUBIC": np.poly1d([1, 2, 0.5, 3]),
    **{f"FIXED_{name}": getattr(np.polynomial, name)([1, 2, 3]) for name in polynomials.BASES},
}


def draw(rng):
    """x, y: real. a, b: positive. p: in (0, 1). k, n: whole. S, T: positive definite. H: the same, but complex."""
    A, B, C = rng.normal(size=(3, 3, 3))
    Z = A + 1j * C
    return {
        **dict(zip("xy", rng.normal(size=2), strict=True)),
        **dict(zip("ab", rng.uniform(0.3, 4, 2), strict=True)),
        **dict(zip("uv", rng.normal(size=(2, 3)), strict=True)),
        "p": np.float64(rng.uniform(0.05, 0.95)),
        "k": rng.integers(0, 5),
        "n": rng.integers(3, 7),
        "z": np.complex128(complex(*rng.normal(size=2))),
        "w": rng.uniform(0.2, 2, 3),
        "ties": rng.integers(0, 3, 20),
        "X": rng.normal(size=(4, 3)),
        "A": A,
        "B": B,
        "Z": Z,
        "S": gram(A),
        "T": gram(B),
        "H": gram(Z),
    }


def gram(A):
    product = A @ A.conj().T + np.eye(3)
    return (product + product.conj().T) / 2


def each(template, words):
    return [template.replace("@@", word) for word in (words.split() if isinstance(words, str) else words)]


def lines(text):
    return [part.strip() for line in text.strip().split("\n") for part in line.split(";")]


PYTHON = [
    *each("@@(x, y, a), @@(u), @@(t * t for t in u), @@([x], default=0), @@([], default=x), @@(k, 2)", "min max"),
    *each("@@(u, key=abs), @@(range(3), key=lambda i: u[i]), @@(A, key=sum), @@(zip(u, v))", "min max sorted"),
    *each("@@(range(20), key=lambda i: ties[i]), @@({1: x, 2: y}.values())", "min max sorted"),
    *each("@@(10**30 + 1, 10**30) - 10**30, @@(Fraction(1, 3), Fraction(1, 4)) * 12 == 3", "min max"),
    *lines("""
        sorted(u), sorted(u, reverse=True), sorted(range(20), key=lambda i: ties[i], reverse=True)
        round(10 * x), round(x, 2), round(100 * x, -1), round(17 * n, -1), round(Fraction(7, 2)), round(k / 2)
        abs(x), abs(z), sum(u), sum(t > 0 for t in u), sum([Fraction(1, 3), x]), divmod(x, a), divmod(-n, 2)
        pow(a, x), pow(2, -1), pow(int(n), 20, 7), pow(3, 10**30, 11), operator.truediv(k, 3), operator.pow(a, 2)
        float(x), float(k), float("0.5"), float(Fraction(1, 3)), int(5 * x), int("11", base=2), int(x > 0)
        complex(x, y), complex(z), complex(z, z), Fraction(int(k), 3) * 3 == k
        isinstance(x, float), isinstance(u, np.ndarray), type(u) is np.ndarray, hasattr(x, "__len__"), np.isscalar(x)
    """),
]
CIRCULAR = "sin cos tan sinh cosh tanh asin acos atan asinh atanh"
MATH = [
    *each("math.@@(p)", f"{CIRCULAR} sqrt log log2 log10 log1p"),
    *each("math.@@(3 * x)", "cbrt exp exp2 expm1 fabs degrees radians erf erfc gamma lgamma modf floor ceil trunc"),
    *each("math.@@(x, y)", "atan2 fmod copysign hypot isclose"),
    *each("math.@@(x), math.@@(x * math.inf), cmath.@@(z)", "isfinite isinf isnan"),
    *each("math.@@(n, k), math.@@(40 * n, 30) % 1009", "comb perm gcd lcm"),
    *each("cmath.@@(z)", f"{CIRCULAR} acosh sqrt exp log log10 phase polar"),
    *(["math.sumprod(u, (t for t in v))"] if hasattr(math, "sumprod") else []),
    *lines("""
        math.acosh(1 + a), math.log(a, 1 + b), math.pow(a, x), math.pow(n, -2), math.hypot(*u), math.dist(u, v)
        math.fsum(t for t in u), math.fsum([1e20, x, -1e20]), math.prod(t for t in u), math.prod(range(1, 4), start=x)
        math.isclose(x, y, rel_tol=0.9), math.isclose(x, y, abs_tol=1), math.isclose(x, math.inf)
        math.factorial(n), math.factorial(10 * n) % 1009, math.perm(n), math.isqrt(n), math.gcd(n, 12, 18)
        math.isqrt(10**60 + 1) - 10**30, math.floor(Fraction(10**40 + 1, 1)) % 10, math.log(10**400), math.gamma(n)
        math.floor(2**60 + int(n)) % 8, math.prod([10**20, 10**20 + 1]) % 7, math.ceil(math.log2(8))
        cmath.sqrt(-a), cmath.log(-a), cmath.log(z, 2), cmath.rect(a, x), cmath.isclose(z, z + 1, abs_tol=a)
        funm(S, math.log), funm(S, math.erf)
    """),
    *each("statistics.@@(w), statistics.@@(t * t for t in u)", "mean fmean median geometric_mean harmonic_mean"),
    *each("statistics.@@(u), statistics.@@([1, 2, 4]), statistics.@@([x, 1])", "variance pvariance stdev pstdev"),
    *each("statistics.@@([Fraction(1, 3), Fraction(1, 7)]).denominator", "mean median variance harmonic_mean"),
    *lines("""
        statistics.fmean(u, weights=w), statistics.harmonic_mean(w, weights=[1, a, 2]), statistics.median([x, y, a, b])
        statistics.variance(u, xbar=x), statistics.pvariance(u, mu=x), statistics.stdev(u, x), statistics.pstdev(u, x)
    """),
]
SPECIAL = [
    *each("sp.@@(3 * u)", "gamma rgamma digamma gammaln erf erfc erfi erfcx dawsn ndtr log_ndtr expit log_expit"),
    *each("sp.@@(3 * u)", "exprel exp10 expi j0 j1 i0 i1 i0e i1e entr expm1 cbrt softmax log_softmax logsumexp"),
    *each("sp.@@(w), sp.@@(n)", "gamma loggamma exp1 spence y0 y1 k0 k1 k0e k1e factorial log1p"),
    *each("sp.@@(p)", "erfinv erfcinv ndtri logit ellipk ellipe"),
    *each("sp.@@(z)", "gamma rgamma digamma erf erfc"),
    *each("sp.@@(a, w), sp.@@(n, k + 1)", "beta betaln gammainc gammaincc poch binom comb perm jv yv iv kv ive kve"),
    *each("sp.@@(a, x), sp.@@(n, 0)", "huber pseudo_huber stdtr hyp0f1 poch binom comb perm"),
    *each("sp.@@(x, a), sp.@@(0, a), sp.@@(0, 0 * a)", "xlogy xlog1py rel_entr kl_div"),
    *each("sp.@@(a, 0), sp.@@(a, b)", "xlogy rel_entr kl_div boxcox"),
    *each("sp.@@(-n, x), sp.@@(k, 0)", "jv iv"),
    *each("sp.eval_@@(n, u), sp.eval_@@(k, x)", "legendre chebyt chebyu hermite hermitenorm laguerre"),
    *each("sp.@@(A, axis=0), sp.@@(1000 * u), sp.@@([x, y])", "softmax log_softmax logsumexp"),
    *each("sp.@@(x * np.inf)", "erf erfc ndtr expit"),
    *(["sp.softplus(u)"] if hasattr(scipy.special, "softplus") else []),
    *lines("""
        sp.betainc(a, b, p), sp.betainc(n, 2, p), sp.expn(k, a), sp.hyp1f1(x, a, y), sp.hyp2f1(x, y, a, p - 0.5)
        sp.logsumexp(A, 1, w, True), sp.logsumexp(u, b=[1, 0, 2]), sp.logsumexp([x / 3, -np.inf])
        sp.softmax([x / 3, -np.inf]), sp.log_softmax([x / 3, y, -np.inf])
        sp.polygamma(k, a), sp.zeta(3 * x), sp.zeta(1 + a, b), sp.lambertw(x), sp.lambertw(-p / 3, k=-1)
        sp.lambertw(x, 1), 1.0 * sp.factorial(k - 2), sp.comb(n, k, repetition=True), sp.comb(k - 2, np.arange(-1, 4))
        sp.comb(n, k, exact=True), sp.perm(n, k, exact=True), sp.factorial(10 * n, exact=True) % 1009
    """),
]
PARAMETERS = {"gamma": "a,", "chi2": "n,", "beta": "a, b,", "t": "a,", "poisson": "a,", "binom": "n, p,"}


def of_distribution(name, law, method):
    shapes = PARAMETERS.get(name, "")
    if law.is_discrete:
        points, place = "np.array([-1, 0, 1, 2.5, 3, 9]) + k", "loc=1"
    else:
        points, place = "p" if method in ("ppf", "isf") else "np.array([-4.5, x, p, 2 * a])", "loc=y, scale=b"
    return f"st.{name}.{method}({points}, {shapes}), st.{name}({shapes} {place}).{method}({points})"


STATS = [
    *(of_distribution(name, law, method) for name, law in distributions.LAWS.items() for method in law.formulas),
    *each("NORMAL.@@(p)", distributions.LAWS["norm"].formulas),
    *each("COINS.@@(k)", distributions.LAWS["binom"].formulas),
    *each("st.@@(w), st.@@(A * A, axis=1), st.@@(A * A, axis=None)", "entropy gmean hmean zscore"),
    *lines("""
        st.norm.sf(10 + a), st.norm.cdf(x, y, a), st.norm.pdf(x, scale=-1), st.norm.cdf(x * np.inf), st.t.sf(x, df=n)
        st.entropy(w, u * u), st.entropy([p, 1 - p, 0], base=2), st.entropy(A * A, qk=w), st.zscore(A, ddof=1)
        st.entropy(w, [1, 0, 1], 2), st.norm.cdf(np.inf, x / 3, a), st.poisson.pmf(k, 0), st.binom.logpmf(k + 1, n, 0)
        st.gmean(w, weights=u * u), st.hmean(w, weights=u * u)
    """),
]
METRICS = distances.METRICS.keys() - {"mahalanobis"}
DISTANCES = [
    *each("di.@@(u, v), di.pdist(X, '@@'), di.cdist(X, A, metric='@@')", sorted(METRICS)),
    *lines("""
        di.minkowski(u, v, 3), di.minkowski(u, v, p=np.inf), di.pdist(X, "minkowski", p=1 + a), di.pdist(X[:1])
        di.mahalanobis(u, v, S), di.cdist(X, A, "mahalanobis", VI=S), di.pdist(X, lambda s, t: s @ t)
        di.squareform(di.pdist(X)), di.squareform(A, checks=False), di.squareform(abs(u[:, None] - u))
    """),
]
LINALG = [
    *each("la.@@(A), la.@@(Z, check_finite=False)", "inv det norm pinv svdvals svd qr lu_factor eigvals"),
    *each("la.@@(S), la.@@(H)", "cholesky eigvalsh sqrtm logm expm polar"),
    *each("la.solve(S + np.tril(A, -1), u, assume_a='@@'), la.solve(H, B, True, assume_a='her')", "gen sym her pos"),
    *each("la.solve_triangular(Z, u, @@), la.solve_triangular(Z, B, @@, True, True)", "0 1 2 'T'"),
    *each("la.@@(u), la.@@(Z[0]), la.@@([1, k, 2])", "toeplitz hankel circulant"),
    *each("la.@@(n)", "hilbert invhilbert pascal"),
    *each("la.@@(A / 4, S), la.@@(Z / 4, H)", "solve_continuous_lyapunov solve_discrete_lyapunov"),
    *lines("""
        la.solve(A, u), la.solve(Z, B), la.norm(A, 2), la.norm(X, 1, 0, True), la.pinv(X, return_rank=True)
        la.lstsq(X, X[:, 0] ** 2), la.lstsq(X, X**2), la.lstsq(X.T, u)
        la.cholesky(H + np.triu(A, 1), lower=True), la.cholesky(H + np.tril(A, -1)), np.triu(la.cho_factor(S)[0])
        la.cho_solve(la.cho_factor(H), u), la.cho_solve(la.cho_factor(H, lower=True), B)
        la.lu_solve(la.lu_factor(A), u), la.lu_solve(la.lu_factor(Z), B)
        la.eigvalsh(A), la.eigvalsh(Z, lower=False), la.eigvalsh(A, T), la.eigvalsh(S, subset_by_index=[1, 2])
        la.eigh(S)[0], abs(la.eigh(H)[1]), la.eigh(S, eigvals_only=True), abs(la.eigh(Z, H, lower=False)[1])
        abs(la.eigh(S, T, subset_by_index=(0, 1))[1]), la.eigh(a * np.eye(2))[0]
        la.eig(A)[0], abs(la.eig(A)[1]), la.eig(Z, right=False), la.svd(X, False), la.svd(X, compute_uv=False)
        la.qr(X, mode="economic"), la.qr(X, mode="r"), la.qr(X.T)
        la.expm(A), la.expm(10**x * Z), la.expm(0 * A), la.expm(A[:1, :1]), la.sqrtm(la.sqrtm(S) @ T @ la.sqrtm(S))
        la.fractional_matrix_power(S, x), la.fractional_matrix_power(A, -2), la.fractional_matrix_power(H, 1 / 3)
        la.polar(X), la.polar(X.T), la.polar(X, side="left"), la.polar(Z, "left")
        la.solve_sylvester(A, B[1:, 1:], X[1:, 1:])
        la.toeplitz(u, X[:, 0]), la.hankel(u, X[:, 0]), la.block_diag(A, x, u, [[1, 2]]), la.khatri_rao(X, A)
        la.invhilbert(n, exact=True), la.pascal(n, "lower", False), la.hadamard(2**k), la.hadamard(2**k, dtype=float)
    """),
]
FUNCTIONS_OF_BASES = [f"np.polynomial.{basis.module}.{basis.prefix}" for basis in polynomials.BASES.values()]
POLYNOMIALS = [
    *each("@@val(x, u), @@val(A, [1, 2]), @@vander(u, 3), @@der(X[:, 0]), @@der(u, m=4)", FUNCTIONS_OF_BASES),
    *each("@@add(u, v[:2]), @@sub(u, [1, 2, u[2]])", FUNCTIONS_OF_BASES),
    *each("@@(u)(v), @@.basis(n)(x), (2 * @@(u) - @@(v) / a).deriv(2).coef, FIXED_@@.deriv(k)(x)", polynomials.BASES),
    *each(
        "(@@(u) * @@(v) + x - v[0] * @@(v) ** 2).coef, (1 - @@(u)).integ(2, k=y).coef,"
        "@@(u)(@@(v)).coef, @@(u) == @@(v)",
        "Polynomial np.poly1d",
    ),
    *each("@@(x), @@.deriv(k)(x), @@.integ(k)(x)", "CUBIC OLD_CUBIC"),
    *lines("""
        poly.polymul(u, v), poly.polymul(u, [0]), poly.polypow(u, 3), poly.polyint(u), poly.polyint(u, 2, [x, y], a)
        poly.polyfromroots(u), poly.polyroots(poly.polyfromroots(u)), poly.polyroots([x, y, 0]), poly.polyint([0 * x])
        np.sort(poly.polyroots(X[:, 0]).imag), np.sort(abs(Polynomial(u).roots())), np.sort(abs(CUBIC.roots()))
        Polynomial.fromroots(u).coef, Polynomial(u).integ(lbnd=x)(y), Polynomial(u).degree(), list(Polynomial(u))
        (Polynomial(u) * CUBIC).coef, isinstance(Polynomial(u), Polynomial), len(Polynomial(u))
        np.poly1d([0, x, y]).c, np.poly1d(u).order, len(np.poly1d(u)), np.poly1d(u)[0], np.poly1d(u)[5]
        np.sort(abs(np.poly1d(u).r)), np.poly1d(u, r=True).coeffs, np.polyval(np.poly1d(u), x), np.poly1d([k, 2])(n)
        np.polyder(np.poly1d(u))(x), np.polyint(np.poly1d(u))(x), (np.poly1d(u) / a)(x)
    """),
]


def split(text):
    """At its outermost commas."""
    return [ast.unparse(part) for part in ast.parse(f"[{text}]", mode="eval").body.elts]


GROUPS = (*PYTHON, *MATH, *SPECIAL, *STATS, *DISTANCES, *LINALG, *POLYNOMIALS)


def cases_for(text, count, seed):
    used = {"x", *(node.id for node in ast.walk(ast.parse(text)) if isinstance(node, ast.Name))}
    rng = np.random.default_rng([seed, *text.encode()])
    return [{name: value for name, value in draw(rng).items() if name in used} for _ in range(count)]


def assert_same(ours, theirs):
    if isinstance(theirs, list | tuple):
        assert isinstance(ours, list | tuple)
        for own, their in zip(ours, theirs, strict=True):
            assert_same(own, their)
        return
    ours, theirs = np.asarray(ours), np.asarray(theirs)
    assert ours.shape == theirs.shape
    assert ours.dtype.kind.replace("u", "i") == theirs.dtype.kind.replace("u", "i")
    scale = np.abs(theirs[np.isfinite(theirs)]).max(initial=0) if theirs.ndim else 0
    np.testing.assert_allclose(ours, theirs, rtol=1e-8, atol=1e-12 * scale)


@contextmanager
def noting(text):
    try:
        yield
    except BaseException as error:
        error.add_note(f"in {text}")
        raise


@pytest.mark.parametrize("group", GROUPS)
def test_a_batch_and_an_exact_run_agree_with_the_library(expression, seed, group):
    for text in split(group):
        body, cases = expression(text, NAMES), cases_for(text, 5, seed)
        expected = list(map(body.plain, cases))
        with noting(f"a batch of {text}"):
            assert_same(body.batched(cases), expected)
        with noting(f"an exact run of {text}"):
            for case, theirs in zip(cases[:2], expected, strict=False):
                ours, ledger = body.exact_in_floats(case)
                assert not ledger.sources
                assert_same(ours, theirs)


def test_every_entry_is_tested(expression, seed, monkeypatch):
    for package in library.LOADED_ON_USE:
        library.find(package)
    find, called = library.find, set()
    calls._route_of.cache_clear()
    monkeypatch.setattr(library, "find", lambda name: called.add(name) or find(name))
    for group in GROUPS:
        expression(f"[{group}]", NAMES).batched(cases_for(group, 1, seed))
    entries = {*library.STAND_INS, *(f"scipy.special.{name}" for name in special_values.FUNCTIONS)}
    tested_elsewhere = {name for name in entries if name.startswith("numpy.") and not name.startswith("numpy.poly")}
    newer = {"math.sumprod": math, "scipy.special.softplus": scipy.special}
    missing = {name for name, module in newer.items() if not hasattr(module, name.rpartition(".")[2])}
    assert entries - tested_elsewhere - missing - called == set()


@pytest.mark.parametrize(
    "text",
    lines("""
        la.sqrtm(A); la.sqrtm(-S); la.logm(S - 100 * np.eye(3)); la.eigvals(S, T); la.lstsq(X, X[:, 0], cond=0.5)[0]
        di.pdist(X, "seuclidean"); di.euclidean(u, v, w); st.norm(x, a).entropy(); st.norm(x, a).stats()
        (Polynomial(u) // Polynomial(v[:2])).coef; Polynomial(u, domain=[0, 1])(x); Chebyshev(u).integ()(x)
        (Legendre(u) * Legendre(v)).coef; Polynomial(u).convert(kind=Chebyshev).coef
        np.polymul(np.poly1d(u), [1, 2])(x)
        quad(st.norm(x, a).pdf, 0, 1)[0]; quad(Polynomial(u), 0, 1)[0]; statistics.harmonic_mean(t for t in [a, 0])
        max((st.cauchy.cdf(t) for t in u), default=0); math.fsum(st.cauchy.cdf(t) for t in u)
    """),
)
def test_what_is_refused_is_left_to_the_library_on_the_record(expression, seed, text):
    body, cases = expression(text, NAMES), cases_for(text, 3, seed)
    with pytest.raises(Unsupported):
        body.batched(cases)
    result, ledger = body.exact_in_floats(cases[0])
    assert ledger.sources
    np.testing.assert_allclose(result, body.plain(cases[0]), rtol=1e-8)


@pytest.mark.parametrize(
    "text", lines("math.sqrt(-a); math.log(0 * a); math.asin(1 + a); math.pow(-a, 0.5); math.gamma(0 * a); min(u[:0])")
)
def test_an_error_of_the_library_is_raised(expression, seed, text):
    body, cases = expression(text, NAMES), cases_for(text, 3, seed)
    for run in (lambda: body.plain(cases[0]), lambda: body.exact(cases[0]), lambda: body.batched(cases)):
        with pytest.raises(ValueError):
            run()


@pytest.mark.parametrize("text", ["la.eigh(S)[1]", "la.eigh(H, T, lower=False)[1]"])
def test_exact_eigenvectors_have_scipys_signs(expression, seed, text):
    body = expression(text, NAMES)
    for case in cases_for(text, 4, seed):
        assert_same(body.exact_in_floats(case)[0], body.plain(case))


def test_a_tie_inside_max_presumes_nothing(expression):
    _, ledger = expression("max(abs(la.eigvals(A)))", NAMES).exact({"A": np.array([[1.0, -3], [1, 2]])})
    assert not ledger.presumed


def test_a_frozen_distribution_draws_through_scipy(expression):
    _, ledger = expression("st.norm(x, 2).rvs(3, random_state=0)", NAMES).exact({"x": np.float64(1)})
    assert [source.name for source in ledger.sources] == ["scipy.stats.norm.rvs"]

"""The ball of each exact primitive of the library contains mpmath's value, and is narrow."""

from fractions import Fraction

import mpmath as mp
import numpy as np
import pytest
import scipy.linalg
from flint import arb, ctx, fmpq

from theorems.arithmetic import Unsupported, numbers, rigorously
from theorems.arithmetic.library import special_values

DIGITS = 130  # far more than the balls have
OURS = special_values.FUNCTIONS | {
    name: getattr(special_values, name) for name in ("polygamma", "riemann_zeta", "hurwitz_zeta", "lambertw")
}
REAL, POSITIVE, UNIT = "-7/3; 1/1000; 2; 61/7", "1/1000; 3; 61/7", "1/1000; 1/2; 6/7"
PAIRS, DEGREES = "1/3 5/7; 4 3; 31/2 11", "0 1/3; 1 -2; 7 5/7"


def student(df, t):
    return 0.5 + t * mp.hyp2f1(0.5, (df + 1) / 2, 1.5, -t * t / df) / mp.sqrt(df) / mp.beta(df / 2, 0.5)


def bessel(letter, order=None, scaling=0):
    def scaled(v, x):
        return getattr(mp, f"bessel{letter}")(v, x) * mp.exp(scaling * abs(x))

    if order is None:
        return scaled, PAIRS
    return lambda x: scaled(order, x), REAL if letter in "ji" else "1/1000; 3"


REFERENCES = {
    **{name: (getattr(mp, name), REAL) for name in ("gamma", "rgamma", "erf", "erfc", "erfi")},
    "psi": (mp.digamma, REAL),
    "gammaln": (lambda x: mp.log(abs(mp.gamma(x))), REAL),
    "loggamma": (mp.loggamma, POSITIVE),
    "poch": (mp.rf, f"{PAIRS}; -5/2 3; -1/3 -1/2"),
    "binom": (mp.binomial, f"{PAIRS}; 3 5; -1/2 4; 3 -1"),
    "beta": (mp.beta, PAIRS),
    "betaln": (lambda a, b: mp.log(mp.beta(a, b)), PAIRS),
    "betainc": (lambda a, b, x: mp.betainc(a, b, 0, x, regularized=True), "1/3 5/2 2/7; 3 4 1/3; 1/2 1/2 1"),
    "gammainc": (lambda a, x: mp.gammainc(a, 0, x, regularized=True), PAIRS),
    "gammaincc": (lambda a, x: mp.gammainc(a, x, regularized=True), PAIRS),
    "erfcx": (lambda x: mp.exp(x * x) * mp.erfc(x), REAL),
    "dawsn": (lambda x: x * mp.hyp1f1(1, 1.5, -x * x), REAL),
    "erfinv": (mp.erfinv, UNIT),
    "erfcinv": (lambda y: mp.erfinv(1 - y), UNIT),
    "ndtr": (mp.ncdf, f"{REAL}; -40"),
    "log_ndtr": (lambda x: mp.log(mp.ncdf(x)), REAL),
    "ndtri": (lambda p: mp.sqrt(2) * mp.erfinv(2 * p - 1), UNIT),
    "stdtr": (student, f"{PAIRS}; 5 -2; 3 0"),
    "expit": (mp.sigmoid, REAL),
    "log_expit": (lambda x: mp.log(mp.sigmoid(x)), REAL),
    "logit": (lambda p: 2 * mp.atanh(2 * p - 1), UNIT),
    "exprel": (lambda x: mp.hyp1f1(1, 2, x), f"{REAL}; 0"),
    "exp10": (lambda x: 10**x, REAL),
    "xlogy": (lambda x, y: x * mp.log(y), PAIRS),
    "xlog1py": (lambda x, y: x * mp.log1p(y), PAIRS),
    "entr": (lambda x: -x * mp.log(x), POSITIVE),
    "rel_entr": (lambda x, y: x * mp.log(x / y), PAIRS),
    "kl_div": (lambda x, y: x * mp.log(x / y) - x + y, PAIRS),
    "huber": (lambda d, r: r * r / 2 if abs(r) <= d else d * (abs(r) - d / 2), PAIRS),
    "pseudo_huber": (lambda d, r: d * d * (mp.sqrt(1 + (r / d) ** 2) - 1), PAIRS),
    "boxcox": (lambda x, power: mp.powm1(x, power) / power, PAIRS),
    "exp1": (mp.e1, POSITIVE),
    "expn": (mp.expint, "0 1/3; 3 5/2"),
    "expi": (mp.ei, REAL),
    "spence": (lambda x: mp.polylog(2, 1 - x).real, f"{POSITIVE}; 0"),
    **{f"{letter}{name}": bessel(letter, order) for letter in "jyik" for name, order in ((0, 0), (1, 1), ("v", None))},
    **{f"i{name}e": bessel("i", order, -1) for name, order in ((0, 0), (1, 1), ("v", None))},
    **{f"k{name}e": bessel("k", order, 1) for name, order in ((0, 0), (1, 1), ("v", None))},
    "ellipk": (mp.ellipk, f"{UNIT}; -3"),
    "ellipe": (mp.ellipe, f"{UNIT}; -3; 1"),
    "hyp0f1": (mp.hyp0f1, PAIRS),
    "hyp1f1": (mp.hyp1f1, "1/3 5/2 -2/7; -3 4 9"),
    "hyp2f1": (mp.hyp2f1, "1/3 5/2 7/3 2/7; 1 1 2 -5; -2 1/2 3 9/10"),
    **{f"eval_{name}": (getattr(mp, name), DEGREES) for name in ("legendre", "chebyt", "chebyu", "hermite")},
    "eval_hermitenorm": (lambda n, x: mp.hermite(n, x / mp.sqrt(2)) / mp.sqrt(2) ** n, DEGREES),
    "eval_laguerre": (lambda n, x: mp.laguerre(n, 0, x), DEGREES),
    "polygamma": (mp.polygamma, "0 1/3; 1 5/2; 4 3"),
    "riemann_zeta": (mp.zeta, REAL),
    "hurwitz_zeta": (mp.zeta, "3/2 1/3; 4 3"),
    "lambertw": (lambda x, k: mp.lambertw(x, int(k)), "3 0; -1/4 0; -1/4 -1; -2 0; 2 -1; -1/4 1"),
}


def assert_encloses(value, reference):
    with ctx.workprec(4 * DIGITS):
        for ours, theirs in ((numbers.real(value), mp.re(reference)), (numbers.imag(value), mp.im(reference))):
            truth = arb(mp.nstr(theirs, DIGITS))
            assert arb(ours).overlaps(truth * arb(1, 10.0 ** (20 - DIGITS)))
            assert arb(ours).rad() <= 1e-50 * (abs(truth) if theirs else 1)


def test_every_primitive_has_a_reference():
    assert OURS.keys() == REFERENCES.keys()


@pytest.mark.parametrize("name", REFERENCES)
def test_a_special_function_encloses_its_value(name):
    reference, points = REFERENCES[name]
    for point in points.split(";"):
        parts = [Fraction(part).as_integer_ratio() for part in point.split()]
        with rigorously():
            value = OURS[name](*(fmpq(*part) for part in parts))
        with mp.workdps(DIGITS):
            assert_encloses(value, reference(*(mp.mpf(p) / q for p, q in parts)))


@pytest.mark.parametrize("name", ["gamma", "rgamma", "psi", "erf", "erfc"])
def test_a_function_of_a_complex_number_encloses_its_value(name):
    with rigorously():
        value = OURS[name](numbers.Complex(fmpq(-3, 2), fmpq(1, 4)))
    with mp.workdps(DIGITS):
        assert_encloses(value, REFERENCES[name][0](mp.mpc(-1.5, 0.25)))


@pytest.mark.parametrize(
    ("name", "point"), [("gamma", [-2]), ("ndtri", [1]), ("ellipk", [2]), ("kv", [1, -1]), ("binom", [-2, 1])]
)
def test_a_point_outside_the_domain_is_refused(name, point):
    with pytest.raises(Unsupported), rigorously():
        OURS[name](*map(fmpq, point))


@pytest.mark.parametrize("A", [[[1.5, -2], [7, 0.25]], [[1j, 2], [0.5, -3]]])
def test_the_matrix_exponential_encloses_its_value(expression, A):
    result, _ = expression("expm(A)", {"expm": scipy.linalg.expm}).exact({"A": np.array(A)})
    with mp.workdps(DIGITS):
        reference = mp.expm(mp.matrix(A))
        for (i, j), value in np.ndenumerate(result.entries):
            assert_encloses(value, reference[i, j])

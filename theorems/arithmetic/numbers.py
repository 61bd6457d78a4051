"""Exact scalars: a rational where the value is rational, a ball that encloses it where it is not.

An undefined value is a NaN ball, so that `np.where` can discard it as it would a NaN float.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NoReturn

import numpy as np
from flint import acb, arb, fmpq

from .signals import TooClose, Undefined, Unsupported

Real = Any  # fmpq or arb
ZERO, ONE = fmpq(0), fmpq(1)
_LARGEST_EXACT_POWER = 1 << 20  # bits


@dataclass(frozen=True, slots=True)
class Complex:
    real: Real
    imag: Real

    def __add__(self, other: Any) -> "Complex":
        return Complex(self.real + real(other), self.imag + imag(other))

    def __neg__(self) -> "Complex":
        return Complex(-self.real, -self.imag)

    def __sub__(self, other: Any) -> "Complex":
        return self.__add__(-other)

    def __rsub__(self, other: Any) -> "Complex":
        return (-self).__add__(other)

    def __mul__(self, other: Any) -> "Complex":
        c, d = real(other), imag(other)
        return Complex(self.real * c - self.imag * d, self.real * d + self.imag * c)

    __radd__ = __add__
    __rmul__ = __mul__


class NotUnique:
    """An entry that the mathematics leaves open, as in a basis of a null space. It spreads, and cannot be read.

    Sums and products must not raise: NumPy's `matmul` of objects corrupts memory if they do.
    """

    def _spread(self, *others: Any) -> "NotUnique":
        return self

    def _refuse(self, *others: Any) -> NoReturn:
        raise Unsupported("an eigenvector or singular vector that is not unique")

    __add__ = __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = __neg__ = __abs__ = _spread
    __truediv__ = __rtruediv__ = __lt__ = __le__ = __gt__ = __ge__ = __eq__ = __ne__ = is_finite = _refuse


def real(x: Any) -> Real:
    return x.real if isinstance(x, Complex) else x


def imag(x: Any) -> Real:
    return x.imag if isinstance(x, Complex) else ZERO


def conjugate(x: Any) -> Any:
    return Complex(x.real, -x.imag) if isinstance(x, Complex) else x


def constant(value: Any, scale: float = 1.0) -> Any:
    """A number from a body. A float may be a rounded 1/3 or cos(π/2), so it is widened unless it is round."""
    if isinstance(value, fmpq | arb | Complex | NotUnique):
        return value
    if isinstance(value, int | np.integer | np.bool_):
        return fmpq(int(value))
    if isinstance(value, Fraction):
        return fmpq(value.numerator, value.denominator)
    if isinstance(value, complex | np.complexfloating):
        return Complex(constant(value.real, scale), constant(value.imag, scale))
    if not isinstance(value, float | np.floating):
        raise Unsupported(f"arithmetic with a {type(value).__name__}")
    number = float(value)
    if not math.isfinite(number):
        return arb(number)
    if abs(number) <= 2**32 and (number * 2**20).is_integer():
        return exactly(number)
    # One such as 6.6e-34 was written, not left by cancellation. Directed rounding may read it a last digit off.
    is_residue = abs(float(f"{number:.8e}") - number) > 2 * math.ulp(number)
    return arb(number, max(2.0**-40 * max(scale * is_residue, abs(number)), is_residue * _cancelled(number)))


def _cancelled(number: float) -> float:
    """Half the last bit in use. Cancellation, as in (1e6 + 0.1) − 1e6, leaves zeros below the bit it rounded at."""
    numerator, denominator = number.as_integer_ratio()
    last_bit = numerator & -numerator
    return last_bit / (2 * denominator) if abs(numerator) > 256 * last_bit else 0.0  # 3 · 2⁻³⁰ was written


def exactly(value: float | complex) -> Any:
    """A float as the very number that it is."""
    if isinstance(value, complex):
        return Complex(exactly(value.real), exactly(value.imag))
    return fmpq(*value.as_integer_ratio())


def datum(value: Any, scale: float) -> Any:
    """A float from a caller: the simple fraction that rounds to it, or else a constant of this scale."""
    if isinstance(value, complex):
        return Complex(datum(value.real, scale), datum(value.imag, scale))
    simple = simple_fraction(value, 10**4) if isinstance(value, float) and abs(value) < 1e4 else None
    return constant(value if simple is None else simple, scale)


def simple_fraction(value: float, largest_denominator: int) -> Fraction | None:
    """The simple fraction whose nearest float this is, if there is one."""
    exact = Fraction(value)
    simple = exact.limit_denominator(largest_denominator)
    return simple if simple == exact or 2 * abs(simple - exact) <= math.ulp(value) else None


def to_float(x: Any) -> float | complex:
    return complex(float(arb(x.real)), float(arb(x.imag))) if isinstance(x, Complex) else float(arb(x))


def to_fraction(x: Real) -> Fraction:
    """A rational, or the midpoint of a ball."""
    if isinstance(x, fmpq):
        return Fraction(int(x.p), int(x.q))
    mantissa, exponent = x.mid().man_exp()
    return int(mantissa) * Fraction(2) ** int(exponent)


def is_finite(x: Any) -> bool:
    return all(isinstance(part, fmpq) or part.is_finite() for part in (real(x), imag(x)))


def compare(decide: Callable[[Real, Real], bool], refute: Callable[[Real, Real], bool]) -> Callable[..., bool]:
    """A comparison with three values: a ball's operators are true only when they are certain."""

    def comparison(a: Any, b: Any) -> bool:
        if isinstance(a, Complex) or isinstance(b, Complex):
            raise Unsupported("a comparison of complex numbers")
        if type(a) is not type(b):
            a, b = arb(a), arb(b)
        if decide(a, b):
            return True
        if refute(a, b):
            return False
        if arb(a).is_nan() or arb(b).is_nan():
            raise Undefined("a comparison with an undefined value")
        raise TooClose("a comparison that is too close to call")

    return comparison


less = compare(lambda a, b: a < b, lambda a, b: a >= b)
_same = compare(lambda a, b: a == b, lambda a, b: a != b)


def equal(a: Any, b: Any) -> bool:
    return _same(real(a), real(b)) and _same(imag(a), imag(b))


def maximum(a: Real, b: Real) -> Real:
    x, y = (a, b) if type(a) is type(b) else (arb(a), arb(b))
    return a if x >= y else b if y >= x else x.max(y)


def minimum(a: Real, b: Real) -> Real:
    return -maximum(-a, -b)


def divide(a: Any, b: Any) -> Any:
    if isinstance(b, Complex):
        return divide(a * conjugate(b), b.real * b.real + b.imag * b.imag)
    if isinstance(a, Complex):
        return Complex(divide(a.real, b), divide(a.imag, b))
    return arb.nan() if b == 0 else a / b


def absolute(x: Any) -> Real:
    return sqrt(x.real * x.real + x.imag * x.imag) if isinstance(x, Complex) else abs(x)


def sign(x: Any) -> Any:
    return ZERO if equal(x, ZERO) else divide(x, absolute(x)) if isinstance(x, Complex) else fmpq(1 - 2 * less(x, ZERO))


def sqrt(x: Any) -> Any:
    return power(x, fmpq(1, 2))


def power(x: Any, p: Any) -> Any:
    if isinstance(p, fmpq) and p.q == 1:
        return _whole_power(x, int(p.p))
    if isinstance(x, Complex) or isinstance(p, Complex):
        return from_acb(to_acb(x) ** to_acb(p))
    if x < 0 or not is_finite(x):
        return arb.nan()
    if isinstance(x, fmpq) and isinstance(p, fmpq) and p.q <= 64:
        root = fmpq(x.p.root(int(p.q)), x.q.root(int(p.q)))
        if root ** int(p.q) == x:
            return _whole_power(root, int(p.p))
    if x > 0:
        return ONE if x == 1 else arb(x) ** arb(p)
    if not p > 0:
        return arb.nan()
    return ZERO if x == 0 else arb(0).union(x.abs_upper() ** arb(p))  # a ball around zero


def _whole_power(x: Any, n: int) -> Any:
    if n < 0:
        return divide(ONE, _whole_power(x, -n))
    if isinstance(x, fmpq):
        return x**n if x.height_bits() * n <= _LARGEST_EXACT_POWER else arb(x) ** n
    if n <= 1:
        return x if n else ONE
    half = _whole_power(x * x, n // 2)
    return half * x if n % 2 else half


def floor(x: Real) -> Real:
    if not is_finite(x):
        return x
    result = x.floor() if isinstance(x, fmpq) else x.floor().unique_fmpz()
    if result is None:
        raise TooClose("rounding that is too close to call")
    return fmpq(result)


def rint(x: Real) -> Real:
    nearest = floor(x + fmpq(1, 2))
    return nearest - 1 if nearest - x == fmpq(1, 2) and nearest.p % 2 else nearest


def elementary(name: str) -> Callable[[Any], Any]:
    """One of arb's functions. Values such as exp(0) and log(1) come back as rationals."""

    def function(x: Any) -> Any:
        if isinstance(x, Complex):
            return from_acb(getattr(to_acb(x), name)())
        value = getattr(arb(x), name)()
        return fmpq(value.unique_fmpz()) if value.is_integer() and abs(value) < 2 else value

    return function


def to_acb(x: Any) -> Any:
    return acb(arb(real(x)), arb(imag(x)))


def from_acb(z: Any) -> Complex:
    return Complex(z.real, z.imag)


exp, log = elementary("exp"), elementary("log")
_ARB_NAMES = {
    **{name: name for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh", "expm1", "log1p")},
    **{f"arc{name}": f"a{name}" for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh")},
}

UFUNCS: dict[np.ufunc, Callable[..., Any]] = {
    **{getattr(np, ours): elementary(theirs) for ours, theirs in _ARB_NAMES.items()},
    np.positive: lambda x: x,
    np.divide: divide,
    np.reciprocal: lambda x: divide(ONE, x),
    np.power: power,
    np.float_power: power,
    np.square: lambda x: x * x,
    np.sqrt: sqrt,
    np.cbrt: lambda x: sign(x) * power(abs(x), fmpq(1, 3)),
    np.hypot: lambda x, y: sqrt(x * x + y * y),
    np.absolute: absolute,
    np.fabs: absolute,
    np.sign: sign,
    np.conjugate: conjugate,
    np.maximum: maximum,
    np.minimum: minimum,
    np.heaviside: lambda x, at_zero: at_zero if equal(x, ZERO) else fmpq(int(less(ZERO, x))),
    np.deg2rad: lambda x: x * arb.pi() / 180,
    np.rad2deg: lambda x: x * 180 / arb.pi(),
    np.floor: floor,
    np.ceil: lambda x: -floor(-x),
    np.trunc: lambda x: sign(x) * floor(abs(x)),
    np.rint: rint,
    np.floor_divide: lambda x, y: floor(divide(x, y)),
    np.remainder: lambda x, y: x - y * floor(divide(x, y)),
    np.exp: exp,
    np.exp2: lambda x: power(fmpq(2), x),
    np.log: log,
    np.log2: lambda x: divide(log(x), log(fmpq(2))),
    np.log10: lambda x: divide(log(x), log(fmpq(10))),
    np.logaddexp: lambda x, y: log(exp(x) + exp(y)),
    np.arctan2: lambda y, x: arb.atan2(arb(y), arb(x)),
}
PREDICATES: dict[np.ufunc, Callable[..., bool]] = {
    np.less: less,
    np.greater: lambda a, b: less(b, a),
    np.less_equal: lambda a, b: not less(b, a),
    np.greater_equal: lambda a, b: not less(a, b),
    np.equal: equal,
    np.not_equal: lambda a, b: not equal(a, b),
    np.isfinite: is_finite,
    np.isnan: lambda x: arb(real(x)).is_nan(),
}

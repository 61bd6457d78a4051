"""Numbers as text, with enough digits to show a violation."""

import re
from typing import Any

import numpy as np
from flint import arb

from theorems.arithmetic.numbers import Complex, scalar
from theorems.portable import long_integers

USUAL_DIGITS = 10
_MOST_DIGITS = 60


@long_integers()
def show(value: Any) -> str:
    """A value on one line."""
    if isinstance(value, float | np.ndarray | np.number) and np.asarray(value).dtype.kind in "fc":
        digits = f"{{:.{USUAL_DIGITS}g}}".format
        return " ".join(np.array2string(np.asarray(value) + 0.0, separator=", ", formatter={"all": digits}).split())
    return repr(value.tolist() if isinstance(value, np.ndarray | np.generic) else value)


def decimal(x: Any, digits: int = USUAL_DIGITS) -> str:
    """An exact scalar, which may be beyond the range of floats."""
    if isinstance(x, Complex):
        return f"{decimal(x.real, digits)}+{decimal(x.imag, digits)}j".replace("+-", "-")
    ball = arb(x)
    text = "0" if ball.contains(0) else str(ball.mid().str(digits, radius=False))
    return re.sub(r"(\.\d*?)0*(?=e|$)", lambda found: found[1].rstrip("."), text)


def apart(left: Any, symbol: str, right: Any) -> str:
    """Two numbers that are related, with as many digits as it takes to tell them apart."""
    left, right = scalar(left), scalar(right)
    difference = decimal(left - right, 3)
    for digits in range(USUAL_DIGITS, _MOST_DIGITS):
        if difference == "0" or decimal(left, digits) != decimal(right, digits):
            digits += 2 * (digits > USUAL_DIGITS)  # so that the difference has a few of its own
            return f"{decimal(left, digits)} {symbol} {decimal(right, digits)}"
    return f"{decimal(left)} {symbol} {decimal(right)}, where left − right is {difference}"

"""Users' own fits, which take one response at a time."""

from collections.abc import Callable
from typing import Any

import numpy as np

from theorems.inputs import Array, InputError, floats

from .base import Fit


class Function(Fit):
    rows_at_once = 64
    usual_draws = 200_000

    def __init__(self, function: Callable[[Array], Any], description: str) -> None:
        super().__init__(description)
        self.function = function

    def apply(self, z: Array) -> Array:
        fitted = [np.ravel(self.function(row)) for row in z.copy()]
        if wrong := [len(values) for values in fitted if len(values) != z.shape[1]]:
            raise InputError(f"the fit {self} must return {z.shape[1]} fitted values, but gave {wrong[0]}")
        return floats(fitted, f"the result of the fit {self}")


def as_fit(fit: Any) -> Fit:
    if isinstance(fit, Fit):
        return fit
    if hasattr(fit, "fit") and hasattr(fit, "predict"):
        raise InputError("an estimator needs its design: pass fits.estimator(model, X)")
    if not callable(fit):
        raise InputError(f"a fit must be a function from y to fitted values, not {fit!r}")
    return Function(fit, getattr(fit, "__name__", repr(fit)))


def estimator(model: Any, X: Any) -> Fit:
    """Fit a fresh clone of a scikit-learn estimator to X and y, and predict at X."""
    from sklearn.base import clone

    if isinstance(model, type) or not (hasattr(model, "fit") and hasattr(model, "predict")):
        raise InputError(f"estimator takes a model with fit and predict, such as Ridge(), not {model!r}")
    template = clone(model, safe=False)
    if not hasattr(model, "steps"):  # a pipeline may impute, encode text, and pick columns by name
        X = floats(X, "X", 1, 2).reshape(len(X), -1).copy()
    fit = Function(lambda y: clone(template, safe=False).fit(X, y).predict(X), f"estimator({model!r})")
    fit.n, fit.rows_at_once, fit.usual_draws = len(X), 16, 20_000
    return fit

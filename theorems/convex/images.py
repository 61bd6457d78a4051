"""The images under X of the ℓ₁, ℓ₂ and elastic-net balls: the model sets of the constrained regressions."""

from abc import abstractmethod
from typing import Any

import numpy as np

from theorems.inputs import Array, InputError, nonnegative

from . import homotopy
from .base import ClosedSet
from .design import Design, design
from .homotopy import Gram
from .secular import ridge_multiplier


class Image(ClosedSet):
    """{Xβ : the penalty of β is at most `bound`}."""

    def __init__(self, X: Any, bound: float, **more: Any) -> None:
        self.design = X if isinstance(X, Design) else design(X)
        self.bound = nonnegative(bound, "bound")
        super().__init__(self.design.n, X=self.design.X, bound=self.bound, **more)

    def solve(self, z: Array) -> Array:
        """The coefficients, for rows of coordinates in the design's basis."""
        return self._solve(z) if self.bound and self.design.rank else np.zeros((len(z), self.design.p))

    @abstractmethod
    def _solve(self, z: Array) -> Array: ...

    def nearest(self, rows: Array) -> Array:
        return self.solve(rows @ self.design.basis) @ self.design.X.T


class L1Image(Image):
    """{Xβ : ‖β‖₁ ≤ bound}."""

    def _solve(self, z: Array) -> Array:
        return homotopy.solve(Gram(self.design.gram), z @ self.design.R, bounds=np.array([self.bound])).coefficients[
            :, 0
        ]


class L2Image(Image):
    """{Xβ : ‖β‖² ≤ bound}."""

    def _solve(self, z: Array) -> Array:
        left, d, right = self.design.svd
        z = z @ left
        return (z * d / (d * d + ridge_multiplier(d, z, self.bound**0.5)[:, None])) @ right


class ElasticNetImage(Image):
    """{Xβ : mix ‖β‖₁ + (1 − mix) ‖β‖² ≤ bound}."""

    def __init__(self, X: Any, bound: float, mix: float = 0.5) -> None:
        self.mix = nonnegative(mix, "mix")
        if self.mix > 1:
            raise InputError(f"mix must be from 0 to 1, but is {mix}")
        super().__init__(X, bound, mix=self.mix)

    def _penalty(self, beta: Array) -> Array:
        return self.mix * np.abs(beta).sum(axis=1) + (1 - self.mix) * (beta * beta).sum(axis=1)

    def _solve(self, z: Array) -> Array:
        if self.mix in (0, 1):
            return (L1Image if self.mix else L2Image)(self.design, self.bound).solve(z)
        beta = z @ self.design.pseudoinverse
        outside = self._penalty(beta) > self.bound
        if outside.any():
            beta[outside] = self._on_boundary(z[outside])
        return beta

    def _on_boundary(self, z: Array) -> Array:
        """Find each row's Lagrange multiplier by Newton's method, within a bracket, on exact elastic nets."""
        data, mix = self.design, self.mix
        c, beta = z @ data.R, np.zeros((len(z), data.p))
        high = 2 * np.abs(c).max(axis=1) / mix
        # With dependent columns the multiplier may be 0 although the shortest solution is outside.
        low = np.minimum(1e-3 * high, (1e-10 if data.rank < data.p else 1e-17) * data.svd[1][-1] ** 2 / (1 - mix))
        multiplier, rows = high / 4, np.arange(len(z))
        for _ in range(200):
            nu = multiplier[rows]
            ridge = nu * (1 - mix)
            found = homotopy.solve(Gram(data.gram, ridge), c[rows], levels=nu[:, None] * mix / 2).coefficients[:, 0]
            beta[rows], size, active = found, self._penalty(found), found != 0
            low[rows], high[rows] = (
                np.where(size > self.bound, nu, low[rows]),
                np.where(size > self.bound, high[rows], nu),
            )
            half_gradient = (1 - mix) * found + mix / 2 * np.sign(found)
            system = data.gram * (active[:, None] & active[..., None]) + np.eye(data.p) * ridge[:, None, None]
            velocity = np.linalg.solve(system, half_gradient[..., None])[..., 0]
            step = (size - self.bound) / (2 * np.sum(half_gradient * velocity, axis=1) + 1e-300)
            close = np.abs(step) <= 1e-9 * nu
            beta[rows[close]] -= (step[:, None] * velocity)[close]
            newton = nu + step * np.maximum(1, size / self.bound) ** 0.25
            inside = (low[rows] < newton) & (newton < high[rows])
            multiplier[rows] = np.where(inside, newton, np.maximum(np.sqrt(low[rows] * high[rows]), high[rows] / 30))
            rows = rows[~close & (high[rows] > low[rows] * (1 + 1e-3 * (size <= self.bound) * (step < -nu) + 1e-15))]
            if not len(rows):
                break
        slack = self._penalty(beta) < self.bound * (1 - 1e-6)
        beta[slack] += (z - beta @ data.R.T)[slack] @ data.pseudoinverse
        return beta

"""Generalized ridge as ordinary ridge, by a change of variables that keeps small columns from being swamped."""

import numpy as np

from theorems.convex.design import Design, remembering_last
from theorems.convex.graded import EPSILON, Graded, column_lengths
from theorems.inputs import Array


def _dependences(data: Design, roots: Array) -> tuple[list[int], Array]:
    """Pivots and multiples with R = R[:, pivots] @ multiples. The pivots are long for the roots of their penalties."""
    if data.rank == data.p:
        return list(range(data.p)), np.eye(data.p)
    spreads = np.where(data.spreads > 0, data.spreads, 1)
    costs = roots / spreads
    scales = spreads * np.maximum(costs, EPSILON * costs.min(initial=1, where=costs > 0))
    _, _, pivots, multiples = Graded(data.R / scales, data.units / scales).echelon
    return pivots, multiples * scales / scales[pivots, None]


class _Elimination:
    """Cholesky's elimination of K. Each of `directions` is a vector β, and the same column of `images` is Rβ."""

    def __init__(self, K: Array, data: Design) -> None:
        self.roots, self.penalized = np.sqrt(np.abs(np.diag(K))), np.zeros(data.p, bool)
        pivots, multiples = _dependences(data, self.roots)
        self.seen = np.isin(np.arange(data.p), pivots)
        """Whether a direction moves the fit. The rest are a basis of the null space of X."""
        self.directions, self.images = np.eye(data.p), data.R * self.seen
        self.directions[pivots] -= multiples * ~self.seen
        self.remaining = self.directions.T @ ((K + K.T) / 2) @ self.directions

        self._eliminate(~self.seen, np.ones(data.p))
        self._eliminate(self.seen, np.where(self.seen, data.spreads, 1))

    def _eliminate(self, among: Array, spreads: Array) -> None:
        """Give each direction a penalty of 1 or 0, and no cross terms. The most penalized for its spread goes first."""
        while (among & ~self.penalized).any():
            penalties = np.diag(self.remaining)
            noise = 4 * len(among) * EPSILON * column_lengths(self.directions * self.roots[:, None]) ** 2
            live = among & ~self.penalized & (penalties > noise)
            if not live.any():
                return
            pivot = np.argmax(np.sqrt(penalties * live) / spreads)
            self.penalized[pivot] = True
            root = np.sqrt(penalties[pivot])
            row = self.remaining[pivot] / root * (~self.penalized & (among | self.seen))
            for columns in self.directions, self.images:
                columns[:, pivot] /= root
                columns -= np.outer(columns[:, pivot], row)
            self.remaining -= np.outer(row, row)


class StandardForm:
    """The fit is least squares on the span of `free`, plus ordinary ridge on the design `left · d` beside it."""

    def __init__(self, K: Array, data: Design) -> None:
        found = _Elimination(K, data)
        directions, images = found.directions, found.images
        free, shrunk = found.seen & ~found.penalized, found.seen & found.penalized
        idle = directions[:, ~found.seen & ~found.penalized]  # these change nothing, so take the shortest solution
        directions = directions - idle @ np.linalg.solve(idle.T @ idle, idle.T @ directions)

        Q, R = np.linalg.qr(images[:, free], mode="complete")
        self.free, beside = np.hsplit(Q, [free.sum()])
        self.free_operator = (directions[:, free] @ np.linalg.solve(R[: free.sum()], self.free.T)).T
        """Takes rows of coordinates to the coefficients of the unpenalized part."""

        columns = images[:, shrunk]
        left, self.d, right = Graded(beside.T @ columns, column_lengths(columns)).svd
        self.left = beside @ left
        self.right = right @ (directions[:, shrunk].T - columns.T @ self.free_operator)
        """The coefficients that give each column of `left · d`."""


standard_form = remembering_last(StandardForm)

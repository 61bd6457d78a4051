"""The paper's figures, computed afresh, and drawings of its small examples."""

from functools import partial
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from theorems import fits
from theorems.catalog import settings
from theorems.catalog.settings import Example
from theorems.claims import Estimate
from theorems.convex import FiniteSet
from theorems.df import df_profile, optimism

from .plots import BLUE, ORANGE, RED, band


def figure_1() -> Figure:
    figure = Figure((9, 3.4), layout="constrained")
    X, y = settings.lasso_design(), settings.lasso_response(sd=0.02)
    panels = [
        (fits.lasso, np.linspace(0.02, 2.4, 120), "penalty λ"),
        (fits.constrained_lasso, np.linspace(0.02, 2.3, 115), "bound on ‖β‖₁"),
    ]
    for axes, (fit, values, label) in zip(figure.subplots(1, 2, sharey=True), panels, strict=True):
        profile = partial(df_profile, partial(fit, X), values, y, seed=0)
        stein = profile(method="Stein")
        band(axes, values, stein.df, label="Stein's formula")
        band(axes, values, profile(method="covariance", max_draws=5000).df, ORANGE, linestyle="--", label="covariance")
        axes.fill_between(values, 0, 3.2, where=stein.is_useless, color=RED, alpha=0.1, linewidth=0, label="of no use")
        axes.set(xlabel=label, ylim=(0, 3.2))
    figure.axes[0].set_ylabel("degrees of freedom")
    figure.axes[0].legend(frameon=False, loc="lower left")
    return figure


def figure_2() -> Figure:
    figure = Figure((6.5, 3.4), layout="constrained")
    axes, radii = figure.subplots(), np.linspace(1, 10, 46)
    for reading, color, label in (("sd", BLUE, "standard deviations"), ("variance", ORANGE, "variances")):
        y = settings.ellipse_response(reading)
        curve = Estimate.stack([optimism(settings.ellipse(r), y, tolerance=2e-4) for r in radii])
        band(axes, radii, curve, color, label=f"0.1 and 3 read as {label}")
    axes.set(xlabel="radius r", ylabel="optimism ω", ylim=0)
    axes.legend(frameon=False)
    return figure


def _draw(axes: Any, example: Example, title: str, window: tuple[float, float, float, float]) -> None:
    """Some responses, and where each of the two fits takes them."""
    responses = example.y.sample(14, seed=3)
    grid = np.stack(np.meshgrid(np.linspace(*window[:2], 300), np.linspace(*window[2:], 300)), axis=-1)
    for name, fit, color in (("L", example.L, ORANGE), ("S", example.S, BLUE)):
        assert fit.model_set is not None
        if not isinstance(fit.model_set, FiniteSet):
            distance = np.linalg.norm(fit(grid.reshape(-1, 2)).reshape(grid.shape) - grid, axis=-1)
            axes.contourf(
                *grid.T.swapaxes(1, 2), distance, [-1, (window[1] - window[0]) / 250], colors=color, alpha=0.3
            )
        fitted = fit(responses)
        axes.plot(*np.stack([responses, fitted]).transpose(2, 0, 1), color=color, linewidth=0.5, alpha=0.6)
        axes.plot(*fitted.T, ".", color=color, label=f"{name}: ω = {optimism(fit, example.y).value:.3g}")
    axes.plot(*responses.T, ".", color="0.2", label="y")
    axes.axis(window)
    axes.set(title=title, aspect="equal")
    axes.legend(
        frameon=False,
        fontsize=8,
        loc="upper center",
        bbox_to_anchor=(0.5, -0.08),
        ncols=3,
        handletextpad=0,
        columnspacing=0.5,
    )


def drawings() -> Figure:
    figure = Figure((10, 4), layout="constrained")
    first, second, third = figure.subplots(1, 3)
    _draw(first, settings.SEGMENT_IN_DISK, "Example 2.2", (-1.7, 1.7, -1.15, 2.25))
    _draw(second, settings.POINTS_IN_LINE, "Example 3.2", (-0.8, 1.7, -1.25, 1.25))
    _draw(third, settings.ELLIPSES, "Example 4.2", (-2.7, 3.7, -1.2, 5.2))
    return figure


def all_figures() -> list[tuple[str, Figure]]:
    return [
        ("Figure 1. The lasso of Example 4.1 with sd 0.02, penalized and constrained, with 95% bands.", figure_1()),
        (
            "Figure 2. Constrained ridge in Example 4.2. The bands, quadrature's error, are thinner than the lines.",
            figure_2(),
        ),
        ("In each example the fit on the smaller set S follows y more than the fit on L does.", drawings()),
    ]

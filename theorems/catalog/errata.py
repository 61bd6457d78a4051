"""Statements that fail as printed, each paired with the corrected claim. Both theorems stand."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from theorems import fits, noise, spaces
from theorems.claims import Relation, eq, le, lt
from theorems.convex import ClosedSet
from theorems.declaration import Claim
from theorems.df import expectation, optimism
from theorems.inputs import Array

from . import definitions, lasso, notes, projections, ridge, smoothers
from .common import SD, SMALL, TALL, coefficient_map, false, has_full_rank, hat, tame

_SQUARE = {"V": spaces.orthogonal("n"), "d": spaces.positive("n"), "U": spaces.orthogonal("n")}
_GENERALIZED = {
    "X": spaces.real("n", "p"),
    "K": spaces.positive_definite("p"),
    "y": spaces.real("n"),
    "sizes": SMALL,
    "source": "Example 3.1",
}
_TWO_RADII = spaces.real(2, low=2.5, high=10)


@false(**_SQUARE, variances=spaces.positive("n"), penalty=spaces.positive(), source="Proposition 1")
def proposition_1_as_printed(V: Array, d: Array, U: Array, variances: Array, penalty: float, n: int) -> Relation:
    """With X = VDUᵀ, ω = (2/n) Σᵢ σᵢ² Σⱼ uᵢⱼ² dⱼ² / (dⱼ² + λ)."""
    omega = 2 / n * np.trace(hat(V * d @ U.T, penalty) @ np.diag(variances))
    return eq(omega, 2 / n * variances @ U**2 @ (d**2 / (d**2 + penalty)))


@false(**_GENERALIZED, **ridge.TWO_PENALTIES)
def example_3_1_roughness_as_printed(X: Array, K: Array, y: Array, penalty: float, extra: float) -> Relation:
    """μ̂ᵀXKXᵀμ̂ falls as λ grows."""
    more, less = X.T @ hat(X, penalty + extra, K) @ y, X.T @ hat(X, penalty, K) @ y
    return le(more @ K @ more, less @ K @ less)


@false(**_GENERALIZED, penalty=spaces.positive(), premises={"full rank": lambda X: has_full_rank(X.T)})
def example_3_1_sets_as_printed(X: Array, K: Array, y: Array, penalty: float) -> Relation:
    """The fit is the projection of y on {μ : μᵀXKXᵀμ ≤ s}, so the residual is along that set's normal."""
    fit = hat(X, penalty, K) @ y
    normal = X @ K @ X.T @ fit
    return eq(np.outer(y - fit, normal), np.outer(normal, y - fit))


@false(X=spaces.real("n", "p"), K=spaces.symmetric("p"), **ridge.TWO_PENALTIES, sizes=SMALL, source="Example 3.1")
def example_3_1_for_any_symmetric_k(X: Array, K: Array, penalty: float, extra: float) -> Relation:
    """For any symmetric K, the df of generalized ridge does not rise with λ."""
    return le(np.trace(hat(X, penalty + extra, K)), np.trace(hat(X, penalty, K)))


@false(radii=_TWO_RADII, source="Example 4.2")
def figure_2_peaks_with_variances(radii: Array) -> Relation:
    """If 0.1 and 3 are variances, ω peaks at r ≈ 2.4 and falls after it."""
    return ridge.falls_between(radii[0], radii[1], "variance")


@false(radii=_TWO_RADII, source="Example 4.2")
def figure_2_falls_to_the_end(radii: Array) -> Relation:
    """ω falls from the peak all the way to r = 10."""
    return ridge.falls_between(radii[0], radii[1])


@false(P=projections.PROJECTORS, sizes=projections.RANKS, source="Proof of Theorem 2")
def a_projectors_column_has_its_diagonal(P: Array) -> Relation:
    """√(eᵢᵀPᵀPeᵢ) = Pᵢᵢ."""
    return eq(np.sqrt(np.diag(P.T @ P)), np.diag(P))


@false(
    projections.PAIRS,
    y=spaces.real("n"),
    step=spaces.real(),
    premises=projections.PREMISES,
    source="Proof of Theorem 2",
)
def jacobian_bound_for_every_real_step(S: ClosedSet, L: ClosedSet, y: Array, step: float) -> Relation:
    """For every real ε, moving yᵢ from yᵢ − ε to yᵢ + ε moves μ̂ᵢ no more on S than on L."""
    return le(projections.differences(S, y, step), projections.differences(L, y, step))


_THREE_POINTS = np.array([-1.0, 0.0, 1.0])


@false(s=spaces.real(3), premises={"uncorrelated": lambda s: eq(s @ _THREE_POINTS, 0)}, source="Section 2.2")
def df_of_an_uncorrelated_smoother_is_its_mean_trace(s: Array) -> Relation:
    """If S is random but uncorrelated with y, then df = E tr S.

    Here y is uniform on −1, 0 and 1, and s lists the value of S at each.
    """
    return eq(np.sum(s * _THREE_POINTS**2) / 2, np.mean(s))


@false(X=spaces.real("n", "p"), **ridge.TWO_PENALTIES, sizes=SMALL, source="Section 5")
def ridge_optimism_rises_with_penalty(X: Array, penalty: float, extra: float) -> Relation:
    """The optimism of penalized ridge is nondecreasing in λ."""
    return le(np.trace(hat(X, penalty)), np.trace(hat(X, penalty + extra)))


@false(smoothers.PAIRS, premises=smoothers.PREMISES, source="Theorem 1")
def theorem_1_read_strictly(S: Array, L: Array) -> Relation:
    """L has "more" optimism than S: tr S < tr L."""
    return lt(np.trace(S), np.trace(L))


@false(X=spaces.real("n", "p"), sizes=TALL, source="Section 2.2")
def least_squares_df_is_p_for_any_design(X: Array, p: int) -> Relation:
    """For least squares on any p columns, ω = 2σ²p / n."""
    return eq(np.trace(X @ np.linalg.pinv(X)), p)


@false(X=tame("n", "p"), mean=tame("n"), sd=SD, penalty=SD, sizes=SMALL, source="Example 4.1")
def lasso_optimism_is_the_mean_active_count(X: Array, mean: Array, sd: float, penalty: float) -> Relation:
    """The size of the active set is an unbiased estimate of the lasso's optimism ω."""
    fit, y = fits.lasso(X, penalty), noise.normal(mean, sd=sd)
    return eq(
        optimism(fit, y), expectation(lambda rows: np.count_nonzero(fit.coefficients(rows), axis=1), y, vectorized=True)
    )


@notes.orthonormal(penalty=notes.PENALTY, expect="refuted")
def orthonormal_ridge_has_lambdas_on_its_diagonal(X: Array, penalty: float, p: int) -> Relation:
    """For orthonormal columns, XᵀX + λI is "a diagonal matrix of lambdas"."""
    return eq(X.T @ X + penalty * np.eye(p), penalty * np.eye(p))


@notes.orthonormal(y=notes.Y, penalty=notes.PENALTY, expect="refuted")
def orthonormal_ridge_multiplies_the_fit(X: Array, y: Array, penalty: float) -> Relation:
    """For orthonormal columns, ŷ is scaled by 1 + λ."""
    return eq(hat(X, penalty) @ y, X @ (X.T @ y) * (1 + penalty))


@false(f=spaces.real(), sd=spaces.positive(), penalty=notes.PENALTY, source="Notes, ridge")
def orthonormal_ridge_mse_as_printed(f: float, sd: float, penalty: float) -> Relation:
    """MSE = σ² / (1 + λ) + λ²f² / (1 + λ)², as the proof's last line has it."""
    return eq(notes.shrunken_mse(f, sd, penalty), sd**2 / (1 + penalty) + (penalty * f / (1 + penalty)) ** 2)


@false(**_SQUARE, source="Notes, principal components")
def gram_matrix_as_printed(U: Array, d: Array, V: Array) -> Relation:
    """With X = UDVᵀ, XᵀX = UDVᵀ."""
    X = U * d @ V.T
    return eq(X.T @ X, X)


@notes.factored(beta=spaces.real("p"), expect="refuted")
def component_coefficients_as_printed(U: Array, d: Array, V: Array, beta: Array) -> Relation:
    """Xβ = Fα for α = Vβ."""
    return eq((U * d @ V.T) @ beta, U * d @ (V @ beta))


@false(X=spaces.real("n", "p"), y=notes.Y, sizes=SMALL, source="Notes, partial least squares")
def pls_deflation_as_printed(X: Array, y: Array) -> Relation:
    """With each xⱼ replaced by xⱼ − z₁xⱼ, the second direction is orthogonal to z₁."""
    z = notes.first_direction(X, y)
    return eq(z @ notes.first_direction(X - z[:, None] * X, y), 0)


@false(X=spaces.real("p", "p"), penalty=notes.PENALTY, source="Notes, degrees of freedom")
def ridge_smoother_as_printed(X: Array, penalty: float, p: int) -> Relation:
    """S_λ = (XᵀX + λI)⁻¹Xᵀ has trace below p."""
    return lt(np.trace(coefficient_map(X, penalty)), p)


@dataclass(frozen=True)
class Erratum:
    kind: Literal["slip", "ambiguity", "oversight"]
    printed: Claim
    corrected: Claim


ERRATA = (
    Erratum(
        "oversight",
        df_of_an_uncorrelated_smoother_is_its_mean_trace,
        definitions.df_of_an_independent_smoother_is_its_mean_trace,
    ),
    Erratum("ambiguity", least_squares_df_is_p_for_any_design, definitions.least_squares_optimism_counts_columns),
    Erratum("ambiguity", theorem_1_read_strictly, smoothers.theorem_1),
    Erratum("slip", example_3_1_roughness_as_printed, ridge.generalized_ridge_roughness_falls_with_penalty),
    Erratum("slip", example_3_1_sets_as_printed, ridge.generalized_ridge_projects_on_its_ellipsoid),
    Erratum("oversight", example_3_1_for_any_symmetric_k, ridge.generalized_ridge_df_falls_with_penalty),
    Erratum("slip", lasso_optimism_is_the_mean_active_count, lasso.lasso_df_is_the_mean_active_rank),
    Erratum("slip", proposition_1_as_printed, ridge.proposition_1),
    Erratum("ambiguity", figure_2_peaks_with_variances, ridge.figure_2_peaks),
    Erratum("oversight", figure_2_falls_to_the_end, ridge.figure_2_falls_to_its_trough),
    Erratum("slip", ridge_optimism_rises_with_penalty, ridge.ridge_optimism_falls_for_any_covariance),
    Erratum("slip", a_projectors_column_has_its_diagonal, projections.a_projectors_column_has_the_root_of_its_diagonal),
    Erratum("slip", jacobian_bound_for_every_real_step, projections.each_jacobian_entry_is_at_most_the_subspaces),
    Erratum("slip", orthonormal_ridge_has_lambdas_on_its_diagonal, notes.orthonormal_ridge_has_a_constant_diagonal),
    Erratum("ambiguity", orthonormal_ridge_multiplies_the_fit, notes.orthonormal_ridge_divides_the_fit),
    Erratum("slip", orthonormal_ridge_mse_as_printed, notes.orthonormal_ridge_mse),
    Erratum("slip", gram_matrix_as_printed, notes.gram_matrix_from_singular_values),
    Erratum("slip", component_coefficients_as_printed, notes.component_coefficients_are_rotated),
    Erratum("slip", pls_deflation_as_printed, notes.pls_directions_are_orthogonal),
    Erratum("slip", ridge_smoother_as_printed, notes.ridge_df_is_below_p),
)

"""The paper's three counterexamples, found again from the bare statements.

Nothing here hints at where they lie: each claim ranges over all small designs, means, noise and penalties.
Run: theorems check examples/rediscover_the_paper.py
"""

from theorems import claim, degrees_of_freedom, fits, le, noise, optimism, spaces

SIZES = {"n": range(1, 4), "p": range(1, 4)}
X, MEAN = spaces.real("n", "p"), spaces.real("n")


@claim(X=X, mean=MEAN, sd=spaces.positive(), penalties=spaces.positive(2), sizes=SIZES, expect="refuted")
def lasso_df_falls_with_penalty(X, mean, sd, penalties):
    """The lasso's df falls as its penalty grows."""
    y = noise.normal(mean, sd=sd)
    more, less = fits.lasso(X, max(penalties)), fits.lasso(X, min(penalties))
    return le(degrees_of_freedom(more, y), degrees_of_freedom(less, y))


@claim(X=X, mean=MEAN, sd=spaces.positive(), bounds=spaces.positive(2), sizes=SIZES, expect="refuted")
def constrained_lasso_df_grows_with_bound(X, mean, sd, bounds):
    """The constrained lasso's df grows with its bound."""
    y = noise.normal(mean, sd=sd)
    more, less = fits.constrained_lasso(X, min(bounds)), fits.constrained_lasso(X, max(bounds))
    return le(degrees_of_freedom(more, y), degrees_of_freedom(less, y))


@claim(X=X, mean=MEAN, sds=spaces.positive("n"), bounds=spaces.positive(2), sizes=SIZES, expect="refuted")
def constrained_ridge_optimism_grows_with_bound(X, mean, sds, bounds):
    """With unequal variances, the optimism of constrained ridge grows with its bound."""
    y = noise.normal(mean, sd=sds)
    more, less = fits.constrained_ridge(X, min(bounds)), fits.constrained_ridge(X, max(bounds))
    return le(optimism(more, y), optimism(less, y))

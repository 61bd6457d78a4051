"""Cases a second on Theorem 1 against Hypothesis, and peak memory as the number of cases grows."""

import resource
from dataclasses import replace

from common import header, row, timed
import numpy as np
from hypothesis import given, settings

import strategies
from theorems import catalog, check
from theorems.domains.domain import Domain


def at_size(n):
    return replace(catalog.theorem_1, domain=Domain(catalog.theorem_1.domain.sources, {"n": [n]}))


def by_hypothesis(n, holds, count=1000):
    seen = []

    @settings(max_examples=count, database=None, deadline=None)
    @given(strategies.nested_smoothers(n=n))
    def test(pair):
        seen.append(None)
        assert holds(*pair)

    return timed(test)[0] ** -1 * len(seen)


if __name__ == "__main__":
    header("Cases at n = 3", "Peak memory of the process so far")
    for cases in 10**5, 10**7:
        check(at_size(3), cases=cases, seed=0)
        row(f"{cases:,}", f"{resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB")
    header("n", "`check`", "`@given`, with the claim", "Ratio", "`@given`, with a bare trace test", "Ratio")
    for n, cases in (3, 2_000_000), (30, 20_000):
        seconds, result = timed(lambda n=n, cases=cases: check(at_size(n), cases=cases, seed=0))
        ours = result.cases / seconds
        full, bare = by_hypothesis(n, catalog.theorem_1), by_hypothesis(n, lambda S, L: np.trace(S - L) <= 1e-9)
        row(n, f"{ours:,.0f}", f"{full:,.0f}", f"{ours / full:.0f}×", f"{bare:,.0f}", f"{ours / bare:.0f}×")

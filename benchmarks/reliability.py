"""Whether claims get their expected verdicts on many seeds, with the default budget, and how long they take.

Usage: reliability.py GROUP SEEDS [FIRST], where GROUP is catalog, catalog_true, false_claims, true_claims,
rediscover_the_paper, or a module such as conjectures.third.
"""

import importlib
import sys
from collections import Counter

from common import claims_of, timed

from theorems import catalog, check

if __name__ == "__main__":
    group, count, first = sys.argv[1], int(sys.argv[2]), int(sys.argv[3]) if sys.argv[3:] else 0
    if group.startswith("catalog"):
        claims = [claim for claim in catalog.CLAIMS.values() if group == "catalog" or claim.expect == "survived"]
    else:
        claims = claims_of(importlib.import_module(group))
    outcomes, slowest_claim, slowest_seed = Counter(), 0, 0
    for seed in range(first, first + count):
        runs = [timed(lambda claim=claim, seed=seed: check(claim, seed=seed)) for claim in claims]
        for _, result in runs:
            outcomes[(result.evidence or str(result.verdict)) if result else "unexpected"] += 1
            if not result:
                print(result, flush=True)
        slowest_claim = max(slowest_claim, *(seconds for seconds, _ in runs))
        slowest_seed = max(slowest_seed, sum(seconds for seconds, _ in runs))
        print(
            f"to seed {seed}: {dict(outcomes)}; slowest claim {slowest_claim:.2f} s, seed {slowest_seed:.1f} s",
            flush=True,
        )

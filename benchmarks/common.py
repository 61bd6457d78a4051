"""What every benchmark shares: one core, a scratch folder for witnesses, and tables."""

import os
import sys
import tempfile
import time
from pathlib import Path

for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
    os.environ[variable] = "1"
_scratch = tempfile.TemporaryDirectory()
os.environ["THEOREMS_WITNESSES"] = _scratch.name
EXAMPLES = Path(__file__).parent.parent / "examples"
sys.path.append(str(EXAMPLES))


def claims_of(module):
    from theorems import Claim

    return [value for value in vars(module).values() if isinstance(value, Claim)]


def timed(work):
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


def median_time(work, repeats=5):
    return sorted(timed(work)[0] for _ in range(repeats))[repeats // 2]


def header(*cells):
    print()
    row(*cells)
    row(*["---"] * len(cells))


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)

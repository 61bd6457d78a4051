"""Running claims in processes of their own, so that one that hangs or crashes stops no other."""

import tempfile
import threading
import time
from collections.abc import Generator, Sequence
from concurrent.futures import BrokenExecutor, ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from theorems.declaration import Claim
from theorems.results import Result, Verdict
from theorems.search.checking import check_on
from theorems.shards import Runner, Stalled, choose_seed, process_pool
from theorems.tracebacks import users_account


@dataclass(frozen=True)
class Outcome:
    result: Result
    is_error: bool = False
    """The claim could not be run at all: its body raised, or returned the wrong thing."""


class Supervisor:
    """Several claims get a process each. A lone claim has its shards spread over all of them."""

    def __init__(
        self, workers: int, timeout: float, cases: int | None, seconds: float | None, seed: int | None
    ) -> None:
        self.workers, self.timeout, self.cases, self.seconds, self.seed = workers, timeout, cases, seconds, seed
        self._pools: dict[int, Any] = {}  # by thread
        self._scratch = tempfile.TemporaryDirectory(prefix="theorems-")
        self._folder = Path(self._scratch.name)

    def check(self, claims: Sequence[Claim]) -> Generator[Outcome, None, None]:
        try:
            if self.workers == 1 or len(claims) < 2 * self.workers:
                yield from (self._check(claim, self.workers) for claim in claims)
            else:
                lanes = ThreadPoolExecutor(self.workers)
                try:
                    yield from lanes.map(lambda claim: self._check(claim, 1), claims)
                finally:
                    lanes.shutdown(wait=False, cancel_futures=True)
        finally:
            for pool in list(self._pools.values()):
                pool.shutdown(kill_workers=True)
            self._pools.clear()
            self._scratch.cleanup()

    def _check(self, claim: Claim, width: int) -> Outcome:
        lane = threading.get_ident()
        pulse = self._folder / str(lane)
        pulse.touch()
        if lane not in self._pools:
            self._pools[lane] = process_pool(width, str(pulse))
        pool = Runner(self._pools[lane], width, lambda: time.time() < pulse.stat().st_mtime + self.timeout)
        try:
            return Outcome(check_on(pool, claim, self.cases, self.seconds, self.seed))
        except (Stalled, BrokenExecutor, SystemExit) as error:
            if (broken := self._pools.pop(lane, None)) is not None:
                broken.shutdown(kill_workers=True)
            hung = f"the body hung: no case ended in {self.timeout:g} s (see --timeout)"
            reason = hung if isinstance(error, Stalled) else "the body crashed its process"
            return Outcome(self._undecided(claim, reason))
        except Exception as error:
            return Outcome(self._undecided(claim, f"error: {users_account(error)}"), is_error=True)

    def _undecided(self, claim: Claim, reason: str) -> Result:
        budget = {name: value for name, value in (("cases", self.cases), ("seconds", self.seconds)) if value}
        return Result(claim, Verdict.UNDECIDED, choose_seed(self.seed), reason=reason, budget=budget)

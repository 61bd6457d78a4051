"""How a budget is cut into shards. A shard depends on nothing but the plan and its own index."""

import itertools
import math
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from theorems.claims import Claim
from theorems.claims.judge import FALSE_ALARMS
from theorems.claims.space import Sizes
from theorems.claims.statement import quietly
from theorems.shards import generator

from . import climb
from .evaluate import Evaluator
from .explore import Explorer, climbs_at_once, hear
from .tally import Tally

_GROUPS = 8
_FRAMES_IN_A_SHARD = 16
# For each pass over the sizes: the climbs' iterations, and their breadth. The last pass is repeated.
_PASSES = ((0, 1), (16, 1), (64, 1), (128, 3), (192, 10))
_MOST_WORK = 2**25  # cases times parameters in one shard, so that no shard takes long
_EXAMPLES_IN_A_SHARD = 250


@dataclass(frozen=True)
class Plan:
    """The sizes are cut into groups, smallest first, and the shards pass over the groups again and again."""

    claim: Claim
    seed: int
    cases: int | None
    """The budget, or None if only time limits the search."""
    obstacle: str
    first_pass: int
    """Cases in each shard of the first pass, which only samples."""
    dimensions: tuple[int, ...]
    """The most parameters that a case has, in each group."""
    _evaluators: dict[Any, Evaluator] = field(default_factory=dict, compare=False)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_evaluators": {}}

    @property
    def is_driven(self) -> bool:
        """Whether Hypothesis draws some of the variables."""
        return bool(self.claim.domain.strategies)

    def _pass(self, turn: int) -> tuple[int, int]:
        iterations, breadth = _PASSES[min(turn, len(_PASSES) - 1)]
        return max(iterations // 2, 16 * bool(turn)) if self.obstacle else iterations, breadth

    def quotas(self) -> Iterator[int]:
        left = math.inf if self.cases is None else self.cases
        for index in itertools.count():
            turn, group = divmod(index, len(self.dimensions))
            iterations, breadth = self._pass(turn)
            d = self.dimensions[group]
            if turn > 2 and not self.obstacle:  # BFGS needs about as many iterations as there are coordinates
                iterations = max(iterations, 2 * min(d, climb.MOST_COORDINATES))
            climbing = iterations * climb.cost(d, climbs_at_once(d, bool(self.obstacle), breadth)) * 3 // 2
            quota = int(min(left, self.first_pass + (d and min(climbing, max(_MOST_WORK // d, 12_000)))))
            if quota <= 0:
                return
            left -= quota
            yield quota

    def evaluator(self, sizes: Sizes) -> Evaluator:
        key = tuple(sizes.values())
        if key not in self._evaluators:
            if len(self._evaluators) > 256:
                self._evaluators.clear()
            self._evaluators[key] = Evaluator(self.claim, sizes, obstacle=self.obstacle)
        return self._evaluators[key]

    def shard(self, index: int, quota: int, seconds: float) -> Tally:
        deadline, rng = time.monotonic() + seconds, generator(self.seed, 0, index)
        alpha = FALSE_ALARMS / ((index + 1) * (index + 2))  # these sum to the whole
        with quietly():
            if self.is_driven:
                from .driven import drive

                return drive(self.claim, quota, rng, alpha, deadline)
            turn, group = divmod(index, len(self.dimensions))
            frames = size_groups(self.claim)[group]
            most = min(_FRAMES_IN_A_SHARD, quota) * (4 if self.obstacle else 1)
            if not any(self.dimensions):
                return _each_once([self.evaluator(frame) for frame in frames[:quota]], rng, alpha)
            chosen = (
                range(len(frames)) if len(frames) <= most else np.sort(rng.choice(len(frames), most, replace=False))
            )
            frames = [frames[i] for i in chosen]
            if turn and self.obstacle:  # climbs are dear, so they may go to a size that promises more
                frames += [self.claim.domain.frames[i] for i in rng.integers(len(self.claim.domain.frames), size=2)]
            return Explorer(rng, alpha, deadline).explore(
                [self.evaluator(frame) for frame in frames], quota, bool(turn) * self._pass(turn)[1]
            )


def size_groups(claim: Claim) -> list[list[dict[str, int]]]:
    frames = claim.domain.frames
    count = min(_GROUPS, len(frames))
    return [frames[i * len(frames) // count : (i + 1) * len(frames) // count] for i in range(count)]


def _each_once(evaluators: list[Evaluator], rng: np.random.Generator, alpha: float) -> Tally:
    """Where there is nothing to sample, each size is one case, and it gets the judge's full patience."""
    tally, nothing = Tally(), np.zeros((0, 1))
    for evaluator in evaluators:
        finding = hear(evaluator, nothing[:, 0], rng, alpha / len(evaluators), patient=True)
        tally.record(evaluator, nothing, evaluator.scores_of(finding.ruling))
        tally.resolution = max(tally.resolution, finding.ruling.resolution or 0)
        if finding.ruling.status == "violated":
            tally.found = finding
            break
        if finding.ruling.status == "unclear":
            tally.doubt = finding
    return tally


def make_plan(claim: Claim, seed: int, cases: int | None, timed: bool) -> Plan:
    cases = cases or (None if timed else claim.cases)
    groups = size_groups(claim)
    dimensions = [claim.domain.layout(group[-1]).size for group in groups]  # refuses what is too large
    if claim.domain.strategies:
        inner = 1 if not claim.domain.spaces else 100
        return Plan(claim, seed, cases or (None if timed else 1000 * inner), "", _EXAMPLES_IN_A_SHARD * inner, (0,))
    if not any(dimensions):  # one pass, which takes every size once
        each = max(map(len, groups))
        return Plan(claim, seed, min(cases or 2**62, each * len(groups)), "", each, (0,) * len(groups))
    with quietly():
        probe = Evaluator(claim, groups[min(1, len(groups) - 1)][-1])
    if probe.obstacle:
        usual, first_pass = 10_000, 64
    else:
        usual = int(np.clip(20_000 * dimensions[-1], 50_000, 400_000) / max(1, dimensions[-1] / 100))
        first_pass = int(np.clip(2**16 // max(dimensions), 16, 1024))
    cases = cases or (None if timed else usual)
    first_pass = min(first_pass, max(1, (cases or 2**62) // (2 * len(groups))))
    plan = Plan(claim, seed, cases, probe.obstacle if probe.layout.size else "", first_pass, tuple(dimensions))
    plan._evaluators[tuple(probe.sizes.values())] = probe
    return plan

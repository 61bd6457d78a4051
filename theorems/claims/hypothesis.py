"""Spaces as Hypothesis strategies."""

from collections.abc import Callable
from typing import Any

import numpy as np
from hypothesis import HealthCheck, Phase, Verbosity, given, seed, settings
from hypothesis import strategies as st

from theorems.inputs import Array

from .domain import dry_run
from .parameters import Draw, Layout
from .sampling import KINDS, sample
from .sizes import choices
from .space import Space, is_strategy

_MOST_DRAWN_SINGLY = 64
_NUMERATORS = st.integers(-12, 12)
_DENOMINATORS = st.sampled_from([1, 2, 4, 3, 10])
_SEEDS = st.integers(0, 2**32 - 1)


def strategy(space: Space) -> st.SearchStrategy[Any]:
    layouts: dict[tuple[int, ...], Layout] = {}

    @st.composite
    def values(draw: st.DrawFn) -> Any:
        sizes: dict[str, int] = {}
        for name, allowed in space.sizes.items():
            source = allowed if is_strategy(allowed) else st.sampled_from(choices(name, allowed, sizes))
            (sizes[name],) = choices(name, draw(source), sizes)
        key = tuple(sizes.values())
        if key not in layouts:
            layouts[key] = dry_run([space], sizes)
        return space.build(Draw(_parameters(draw, layouts[key])[:, 0]), sizes)

    return values()


def _parameters(draw: st.DrawFn, layout: Layout) -> Array:
    """Small cases shrink entry by entry. Large ones cost a few draws, and shrink to few, round entries."""
    if layout.size <= _MOST_DRAWN_SINGLY and draw(st.integers(0, 2)) == 0:
        steps = np.array([draw(_NUMERATORS) for _ in range(layout.size)], float)[:, None]
        return layout.confine(layout.plainest + steps / draw(_DENOMINATORS))
    kind = draw(st.sampled_from(KINDS))
    parameters = sample(layout, np.random.default_rng(draw(_SEEDS)), [int(other is kind) for other in KINDS])
    if draw(st.integers(0, 7)) == 0:
        kept = draw(st.integers(0, layout.size))
        parameters[kept:] = layout.plainest[kept:]
        parameters = layout.confine(parameters.round(draw(st.integers(0, 3))))
    return parameters


def run(test: Callable[[Any], None], values: st.SearchStrategy[Any], cases: int, random_seed: int) -> None:
    """Let Hypothesis drive a test and shrink its failure, whatever profile is active."""
    options = settings(
        max_examples=cases,
        database=None,
        deadline=None,
        derandomize=False,
        phases=(Phase.generate, Phase.target, Phase.shrink),
        print_blob=False,
        report_multiple_bugs=False,
        suppress_health_check=list(HealthCheck),
        verbosity=Verbosity.quiet,
    )

    def case(value: Any) -> None:
        test(value)

    seed(random_seed)(options(given(values)(case)))()


def examples(values: st.SearchStrategy[Any]) -> list[Any]:
    """What a strategy for a size can give."""
    seen: list[Any] = []
    run(seen.append, values, 200, 0)
    return seen

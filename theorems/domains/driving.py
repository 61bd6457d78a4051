"""Running a Hypothesis strategy. Hypothesis is slow to import, so it is loaded only by those who hold one."""

import sys
from collections.abc import Callable
from typing import Any

from theorems.portable import long_integers

_EXAMPLES_OF_A_SIZE = 200


def is_strategy(value: Any) -> bool:
    module = sys.modules.get("hypothesis.strategies")
    return module is not None and isinstance(value, module.SearchStrategy)


@long_integers()
def described(strategy: Any) -> str:
    return repr(strategy)


@long_integers()  # Hypothesis formats its choices as it shrinks
def run(test: Callable[[Any], None], values: Any, cases: int, random_seed: int) -> None:
    """Let Hypothesis drive a test and shrink its failure, whatever profile is active."""
    from hypothesis import HealthCheck, Phase, Verbosity, given, seed, settings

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

    seed(random_seed)(options(given(values)(case)))()  # type: ignore[no-untyped-call]


def examples(values: Any) -> list[Any]:
    """What a strategy for a size can give."""
    seen: list[Any] = []
    run(seen.append, values, _EXAMPLES_OF_A_SIZE, 0)
    return seen

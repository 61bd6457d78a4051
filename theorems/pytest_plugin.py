"""Collects claims as tests. Until a test file defines one, this loads nothing else of the package."""

import sys
from typing import Any

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("theorems")
    group.addoption("--theorems-seed", type=int, help="seed for every claim; saved witnesses are then not used")
    group.addoption("--theorems-seconds", type=float, help="search each claim for this long, not for its cases")


@pytest.hookimpl(tryfirst=True)
def pytest_pycollect_makeitem(
    collector: pytest.Module | pytest.Class, name: str, obj: Any
) -> list[pytest.Function] | None:
    claims = sys.modules.get("theorems.declaration")
    if claims is None or not isinstance(obj, claims.Claim):
        return None
    if obj.module != collector.module.__name__ and not name.startswith("test_"):
        return []

    def test() -> None:
        from .search import check

        option = collector.config.getoption
        result = check(obj, seed=option("theorems_seed"), seconds=option("theorems_seconds"))
        if not result.as_expected:
            pytest.fail(f"expected {result.expected}, but {result}", pytrace=False)

    item = _ClaimTest.from_parent(collector, name=name, callobj=test)
    item.line = obj.location[1] - 1 if obj.module == collector.module.__name__ else 0
    for mark in (*getattr(obj.body, "pytestmark", ()), *getattr(obj, "pytestmark", ())):
        item.add_marker(getattr(pytest.mark, mark.name).with_args(*mark.args, **mark.kwargs))
    return [item]


class _ClaimTest(pytest.Function):
    line = 0

    def reportinfo(self) -> tuple[Any, int, str]:
        return self.path, self.line, self.name

    def repr_failure(self, excinfo: Any, style: Any = None) -> Any:
        """Show the user's own frames, and none of the search's."""
        if isinstance(excinfo.value, pytest.fail.Exception) or self.config.getoption("fulltrace"):
            return super().repr_failure(excinfo)
        from .tracebacks import users_account

        return users_account(excinfo.value)

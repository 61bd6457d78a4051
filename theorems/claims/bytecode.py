"""The few things about a body that running it cannot show."""

import dis
from collections.abc import Callable
from typing import Any

from theorems.arithmetic.rebinding import nested_code

_RELATIONS = ("le", "lt", "ge", "gt", "eq", "loewner_le")
_TYPE_TESTS = ("isinstance", "type", "isscalar", "hasattr")


def _steps(function: Callable[..., Any]) -> list[dis.Instruction]:
    return [step for code in nested_code(function) for step in dis.get_instructions(code)]


def only_asserts(function: Callable[..., Any]) -> bool:
    """Whether it may return nothing: it asserts, and it has no relation that lacks its `return`."""
    steps = _steps(function)
    starts = [step.positions and (step.positions.lineno, step.positions.col_offset) for step in steps]
    dropped = {start for step, start in zip(steps, starts, strict=True) if step.opname == "POP_TOP"}
    if any(step.argval in _RELATIONS and start in dropped for step, start in zip(steps, starts, strict=True)):
        return False
    return any("assert" in f"{step.opname} {step.argrepr}".lower() for step in steps)


def tests_equality(function: Callable[..., Any]) -> bool:
    """Whether it uses ==, other than to branch on a whole number as in `if n == 1`."""
    steps = _steps(function)
    return any(
        "==" in step.argrepr and not (isinstance(before.argval, int) and "JUMP" in after.opname)
        for before, step, after in zip(steps, steps[1:], steps[2:], strict=False)
    )


def tests_types(function: Callable[..., Any]) -> bool:
    """Whether it can tell a duck array from a plain one."""
    return any(name in _TYPE_TESTS for code in nested_code(function) for name in code.co_names)

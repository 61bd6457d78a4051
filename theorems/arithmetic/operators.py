"""Python's operators on ducks, each of which is a ufunc."""

from numbers import Number
from typing import Any, NoReturn

import numpy as np

from .duck import Duck, write_out
from .exact import Exact
from .signals import Unsupported

_NUMBERS = (Duck, float, int, np.ndarray, np.generic)


def _operate(duck: Duck, ufunc: np.ufunc, *operands: Any) -> Any:
    other = operands[operands[0] is duck] if len(operands) == 2 else duck
    if not isinstance(other, _NUMBERS):
        if isinstance(other, list | tuple | str) and ufunc is np.multiply and not duck.ndim and duck.dtype.kind == "i":
            return other * duck.__index__()
        if not isinstance(other, Number | list | tuple | range):
            return NotImplemented  # the other operand may know what to do
    return duck.__array_ufunc__(ufunc, "__call__", *operands)


def _define_operators() -> None:
    def forward(ufunc: np.ufunc) -> Any:
        return lambda self, *other: _operate(self, ufunc, self, *other)

    def reflected(ufunc: np.ufunc) -> Any:
        return lambda self, other: _operate(self, ufunc, other, self)

    def in_place(ufunc: np.ufunc) -> Any:
        def update(self: Duck, other: Any) -> Any:
            result = ufunc(self, other)
            return write_out(self, result) if self.ndim else result  # NumPy's scalars are immutable

        return update

    binary: dict[str, np.ufunc] = {
        "add": np.add, "sub": np.subtract, "mul": np.multiply, "truediv": np.divide, "pow": np.power,
        "matmul": np.matmul, "floordiv": np.floor_divide, "mod": np.remainder,
        "and": np.bitwise_and, "or": np.bitwise_or, "xor": np.bitwise_xor,
        "lshift": np.left_shift, "rshift": np.right_shift, "divmod": np.divmod,
    }  # fmt: skip
    others: dict[str, np.ufunc] = {
        "lt": np.less, "le": np.less_equal, "gt": np.greater, "ge": np.greater_equal, "eq": np.equal,
        "ne": np.not_equal, "neg": np.negative, "pos": np.positive, "abs": np.absolute, "invert": np.invert,
    }  # fmt: skip
    for name, ufunc in (binary | others).items():
        setattr(Duck, f"__{name}__", forward(ufunc))
    for name, ufunc in binary.items():
        setattr(Duck, f"__r{name}__", reflected(ufunc))
        setattr(Duck, f"__i{name}__", in_place(ufunc))


def _refuse_assignment(duck: Duck, value: Any) -> NoReturn:
    raise Unsupported("an assignment to an attribute of an array")


_define_operators()
for _kind in (Duck, Exact):
    for _name in {"shape", "real", "imag", "flat"} & vars(_kind).keys():
        setattr(_kind, _name, vars(_kind)[_name].setter(_refuse_assignment))

"""What the batched and the exact array share: NumPy's protocols over a hidden last axis of cases."""

import math
import operator
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, ClassVar, Self, TypeVar

import numpy as np
from numpy.lib.array_utils import normalize_axis_index, normalize_axis_tuple

from theorems.inputs import Array

from .signals import Diverged, Escaped, Unsupported

F = TypeVar("F", bound=Callable[..., Any])
FUNCTIONS: dict[Any, Callable[..., Any]] = {}
COMPARISONS = {np.less, np.less_equal, np.greater, np.greater_equal, np.equal, np.not_equal}


def implements(*functions: Any) -> Callable[[F], F]:
    """Use the decorated function in place of these NumPy functions, for every kind of duck."""

    def register(implementation: F) -> F:
        FUNCTIONS.update(dict.fromkeys(functions, implementation))
        return implementation

    return register


def duck_among(*values: Any) -> "Duck":
    return next(value for value in values if isinstance(value, Duck))


class Duck:
    """Acts as one array of shape `data.shape[:-1]`, and computes for every case along the last axis.

    With the cases last, broadcasting and indexing need no change, and small matrices vectorise well.
    """

    __slots__ = ("data",)
    primitives: ClassVar[dict[Any, Callable[..., Any]]] = {}
    """The NumPy functions that each arithmetic has to compute in its own way."""

    def __init__(self, data: Array) -> None:
        self.data = data

    @classmethod
    def lift(cls, value: Any) -> Array:
        """The data of a duck, or of a constant with a case axis of length one."""
        raise NotImplementedError

    @classmethod
    def apply(cls, ufunc: np.ufunc, *operands: Any) -> Array:
        raise NotImplementedError

    @classmethod
    def fold(cls, ufunc: np.ufunc, method: str, data: Array, **options: Any) -> Array:
        """`ufunc.reduce` or `ufunc.accumulate`."""
        raise NotImplementedError

    @property
    def is_complex(self) -> bool:
        raise NotImplementedError

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(self.data.shape[:-1])

    @property
    def ndim(self) -> int:
        return int(self.data.ndim) - 1

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def cases(self) -> int:
        return int(self.data.shape[-1])

    @property
    def dtype(self) -> Any:
        return self.data.dtype if self.data.dtype != object else np.dtype(complex if self.is_complex else float)

    def like(self, value: Any) -> Self:
        """A constant as a duck of this kind, repeated for each case."""
        if isinstance(value, type(self)):
            return value
        data = self.lift(value)
        return type(self)(np.repeat(data, self.cases // data.shape[-1], axis=-1))

    def axes(self, axis: Any) -> tuple[int, ...]:
        return tuple(range(self.ndim)) if axis is None else normalize_axis_tuple(axis, self.ndim)

    def axis(self, axis: int) -> int:
        return normalize_axis_index(axis, self.ndim)

    def truth(self) -> Self:
        """Which entries are not zero."""
        return self if self.dtype == bool else type(self)(self.apply(np.not_equal, self, 0))

    def concrete(self) -> Array:
        """The plain value that all cases share, for a branch or an index."""
        if (self.data != self.data[..., :1]).any():
            flat = self.data.reshape(-1, self.cases)
            labels = flat[0] if len(flat) == 1 else np.unique(flat, axis=1, return_inverse=True)[1].ravel()
            raise Diverged(labels)
        return self.data[..., 0]

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        if "out" in options:
            out, where = options.pop("out")[0], options.pop("where", True)
            if not isinstance(out, Duck):
                raise Escaped("writing into a plain array")
            out[...] = np.where(where, getattr(ufunc, method)(*inputs, **options), out)
            return out
        if method == "__call__" and not options:
            if ufunc.signature is None and ufunc.nout == 1:
                return type(self)(self.apply(ufunc, *inputs))
            if ufunc in FUNCTIONS:
                return FUNCTIONS[ufunc](*inputs)
        elif method == "outer" and not options:
            left, right = map(self.like, inputs)
            return ufunc(left.reshape(left.shape + (1,) * right.ndim), right)
        elif method in ("reduce", "accumulate") and options.keys() <= {"axis", "keepdims"}:
            axis = options.pop("axis", 0)
            axis = self.axes(axis) if method == "reduce" else self.axis(axis)
            return type(self)(self.fold(ufunc, method, self.data, axis=axis, **options))
        raise Unsupported(f"this use of {ufunc.__name__}")

    def __array_function__(self, function: Any, types: Any, args: Any, kwargs: Any) -> Any:
        implementation = self.primitives.get(function) or FUNCTIONS.get(function)
        if implementation is None:
            raise Unsupported(f"{function.__module__}.{function.__name__}")
        try:
            return implementation(*args, **kwargs)
        except TypeError as error:
            if "unexpected keyword" not in str(error):
                raise
            raise Unsupported(f"{function.__module__}.{function.__name__} with {str(error).split()[-1]}") from None

    def __array__(self, *args: Any, **kwargs: Any) -> Any:
        raise Escaped("conversion to a plain array (foreign code, or writing into an array made outside the body)")

    def __float__(self) -> float:
        raise Escaped("conversion to a float (the math module, or writing into an array made outside the body)")

    def __bool__(self) -> bool:
        return bool(self.truth().concrete())

    def __index__(self) -> int:
        return operator.index(self.concrete()[()])

    def __int__(self) -> int:
        return int(self.astype(int).concrete())

    def __round__(self, digits: int | None = None) -> Any:
        return np.rint(self).astype(int) if digits is None else np.round(self, digits)

    def __hash__(self) -> int:
        raise Unsupported("use as a key")

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.data[..., 0]})"

    def __str__(self) -> str:
        raise Unsupported("conversion to text")

    def __len__(self) -> int:
        if not self.ndim:
            raise TypeError("len() of unsized object")
        return len(self.data)

    def __iter__(self) -> Iterator[Self]:
        return iter([self[i] for i in range(len(self))])

    def __getitem__(self, index: Any) -> Self:
        index = _parts(index)
        if any(isinstance(part, Duck) and part.dtype != bool for part in index):
            return self._gather(index)
        data = self.data[_plain(index)]
        return type(self)(data if data.ndim > 1 else data.copy())

    def _gather(self, index: tuple[Any, ...]) -> Self:
        """Index with integers that differ from case to case."""
        arrays = [i for i, part in enumerate(index) if not isinstance(part, slice)]
        if arrays != list(range(arrays[0], arrays[-1] + 1)) or any(
            index[i] is None or index[i] is Ellipsis or _dtype(index[i]).kind == "b" for i in arrays
        ):
            return self[_plain(index)[:-1]]
        first, count = arrays[0], len(arrays)
        sliced = self.data[tuple(slice(None) if i in arrays else part for i, part in enumerate(index))]
        front = np.moveaxis(sliced, [*arrays, -1], range(count + 1))
        chosen = [
            index[i].integers() if isinstance(index[i], Duck) else np.asarray(index[i])[..., None] for i in arrays
        ]
        picked = front[(*chosen, np.arange(self.cases))]
        rank = max(part.ndim for part in chosen) - 1
        return type(self)(np.moveaxis(picked, range(rank + 1), [*range(first, first + rank), -1]))

    def integers(self) -> Array:
        """The data, for use as indices."""
        return self.data

    def __setitem__(self, index: Any, value: Any) -> None:
        if isinstance(index, Duck) and index.dtype == bool and index.shape == self.shape and not np.ndim(value):
            index, value = ..., np.where(index, value, self)
        data = self.lift(value)
        if not np.can_cast(data.dtype, self.data.dtype, "same_kind"):
            raise Unsupported("an assignment that changes the type of a value")
        self.data[_plain(_parts(index))] = data

    def reshape(self, *shape: Any, order: str = "C") -> Self:
        shape = tuple(shape[0]) if len(shape) == 1 and isinstance(shape[0], tuple | list) else shape
        if order != "C":
            return self.T.reshape(shape[::-1]).T
        return type(self)(self.data.reshape(*shape, self.cases))

    def transpose(self, *axes: Any) -> Self:
        order = axes[0] if len(axes) == 1 else axes or None
        order = range(self.ndim)[::-1] if order is None else self.axes(order)
        return type(self)(self.data.transpose(*order, self.ndim))

    def ravel(self, order: str = "C") -> Self:
        return self.reshape(self.size, order=order)

    def copy(self) -> Self:
        return type(self)(self.data.copy())

    def flatten(self, order: str = "C") -> Self:
        return self.ravel(order).copy()

    def tolist(self) -> Any:
        return [part.tolist() for part in self] if self.ndim else self

    def astype(self, dtype: Any, copy: bool = True) -> Self:
        return type(self)(self.data.astype(dtype, copy=copy))

    def item(self) -> Self:
        return self.reshape(())

    def fill(self, value: Any) -> None:
        self[...] = value

    def sort(self, axis: int = -1) -> None:
        self[...] = np.sort(self, axis)

    @property
    def T(self) -> Self:
        return self.transpose()

    @property
    def mT(self) -> Self:
        return type(self)(self.data.swapaxes(-2, -3))

    @property
    def real(self) -> Self:
        return type(self)(self.data.real)

    @property
    def imag(self) -> Self:
        return type(self)(self.data.imag)

    def __getattr__(self, name: str) -> Any:
        if name not in _METHODS:
            raise AttributeError(name)
        return partial(FUNCTIONS.get(getattr(np, name), getattr(np, name)), self)


_METHODS = {
    *("all", "any", "argmax", "argmin", "argsort", "clip", "conj", "conjugate", "cumprod", "cumsum"),
    *("diagonal", "dot", "max", "mean", "min", "nonzero", "prod", "repeat", "round", "squeeze", "std"),
    *("sum", "swapaxes", "take", "trace", "var"),
}


def _dtype(value: Any) -> Any:
    return value.dtype if isinstance(value, Duck) else np.asarray(value).dtype


def _parts(index: Any) -> tuple[Any, ...]:
    """One index for each axis. A list such as [k, pivot] becomes a duck if it holds one."""
    return tuple(
        np.stack(part) if isinstance(part, list) and any(isinstance(item, Duck) for item in part) else part
        for part in (index if isinstance(index, tuple) else (index,))
    )


def _plain(index: tuple[Any, ...]) -> tuple[Any, ...]:
    return (*(part.concrete() if isinstance(part, Duck) else part for part in index), slice(None))


def _define_operators() -> None:
    def forward(ufunc: np.ufunc) -> Any:
        return lambda self, *other: self.__array_ufunc__(ufunc, "__call__", self, *other)

    def reflected(ufunc: np.ufunc) -> Any:
        return lambda self, other: self.__array_ufunc__(ufunc, "__call__", other, self)

    def in_place(ufunc: np.ufunc) -> Any:
        def update(self: Duck, other: Any) -> Any:
            if not self.ndim:  # NumPy's scalars are immutable
                return ufunc(self, other)
            self[...] = ufunc(self, other)
            return self

        return update

    binary: dict[str, np.ufunc] = {
        "add": np.add, "sub": np.subtract, "mul": np.multiply, "truediv": np.divide, "pow": np.power,
        "matmul": np.matmul, "floordiv": np.floor_divide, "mod": np.remainder,
        "and": np.bitwise_and, "or": np.bitwise_or, "xor": np.bitwise_xor,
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


_define_operators()

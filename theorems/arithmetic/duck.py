"""What the batched and the exact array share: NumPy's protocols over a hidden last axis of cases."""

import math
import weakref
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, ClassVar, Self, TypeVar

import numpy as np
from numpy.lib.array_utils import normalize_axis_index, normalize_axis_tuple

from theorems.inputs import Array

from .flat import Flat
from .readers import reader, standing_in
from .refusals import REFUSALS, WRITING, arguments_up_to_out, or_escaping, refuse_any
from .signals import Diverged, Escaped, Unsupported

F = TypeVar("F", bound=Callable[..., Any])
FUNCTIONS: dict[Any, Callable[..., Any]] = {}
_FLATTENING = {np.ravel, np.reshape}
COMPARISONS = {np.less, np.less_equal, np.greater, np.greater_equal, np.equal, np.not_equal}
_COPIED_FOR_VIEWS: dict[int, Array] = {}
"""Data of which a living copy stands in for a view. A write to it would not reach that copy."""


def implements(*functions: Any) -> Callable[[F], F]:
    """Use the decorated function in place of these NumPy functions, for every kind of duck."""

    def register(implementation: F) -> F:
        FUNCTIONS.update(dict.fromkeys(functions, implementation))
        return implementation

    return register


def _missing(function: Any, /, *args: Any, **kwargs: Any) -> Any:
    raise Unsupported(f"{function.__module__}.{function.__name__}")


def _with_out(implementation: Callable[..., Any], /, *args: Any, out: Any = None, **kwargs: Any) -> Any:
    result = implementation(*args, **kwargs)
    if out is not None and np.shape(result) != np.shape(out):
        raise Unsupported("an output of another shape")
    return result if out is None else write_out(out, result)


def duck_among(*values: Any) -> "Duck":
    for value in values:
        if isinstance(value, Duck):
            return value
    raise Unsupported("a stand-in as an option of a call on plain arrays")


def ducks(*values: Any) -> list[Any]:
    """Each as a duck, so that no step is left to plain floats. At least one must be a duck already, and None stays."""
    duck = duck_among(*values)
    return [None if value is None else duck.like(value) for value in values]


def plain_array(value: Any) -> Array:
    """Refuses a masked array, a `np.matrix`, a data frame and the like, whose arithmetic is their own."""
    if type(value) is not np.ndarray and hasattr(value, "__array__") and not isinstance(value, np.generic):
        raise Unsupported(f"arithmetic with a {type(value).__name__}")
    return np.asarray(value)


def in_place_of_view(copy: Array, source: Array) -> Array:
    """Mark a copy where NumPy gives a view, so that a write to either is refused while it lives."""
    owner = copy if copy.base is None else copy.base
    _COPIED_FOR_VIEWS[id(owner)] = source
    weakref.finalize(owner, _COPIED_FOR_VIEWS.pop, id(owner), None)
    copy.flags.writeable = False
    return copy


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
    def common(cls, *values: Any) -> list[Array]:
        """The data of each, in types that NumPy can join."""
        return [cls.lift(value) for value in values]

    @classmethod
    def apply(cls, ufunc: np.ufunc, *operands: Any) -> Array:
        raise NotImplementedError

    @classmethod
    def fold(cls, ufunc: np.ufunc, method: str, data: Array, **options: Any) -> Array:
        """`ufunc.reduce` or `ufunc.accumulate`."""
        raise NotImplementedError

    @classmethod
    def product(cls, left: Array, right: Array) -> Array:
        """Of matrices, or stacks of them."""
        raise NotImplementedError

    @classmethod
    def contraction(cls, subscripts: str, *data: Array) -> Array:
        """`einsum`, where each term ends in an ellipsis for the cases."""
        raise NotImplementedError

    def storable(self, value: Any) -> Array:
        """The data to write into this array."""
        raise NotImplementedError

    def order(self, name: str, axis: int, **options: Any) -> Array:
        """`sort`, `partition`, their `arg` forms, `argmax` or `argmin`."""
        raise NotImplementedError

    @classmethod
    def taken(cls, data: Array, source: Array) -> Self:
        """Wrap entries that were picked from this source."""
        return cls(data)

    def _at(self, index: tuple[Any, ...]) -> Self:
        return self._at_plain(index)

    @property
    def is_complex(self) -> bool:
        return bool(self.dtype.kind == "c")

    @property
    def shape(self) -> tuple[int, ...]:
        return self.data.shape[:-1]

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
        return self.data.dtype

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
        if self.cases > 1 and (self.data != self.data[..., :1]).any():
            flat = self.data.reshape(-1, self.cases)
            labels = flat[0] if len(flat) == 1 else np.unique(flat, axis=1, return_inverse=True)[1].ravel()
            raise Diverged(labels)
        return self.data[..., 0]

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        if method == "__call__" and not options and ufunc.signature is None and ufunc.nout == 1:
            try:  # nearly every call, so it is spared the layers below
                return type(self)(self.apply(ufunc, *inputs))
            except Unsupported as refusal:
                return reader().instead(ufunc, inputs, options, refusal)
            except REFUSALS as error:
                return reader().instead(ufunc, inputs, options, Unsupported(f"this use of {ufunc.__name__} ({error})"))
        function = ufunc if method == "__call__" else getattr(ufunc, method)
        own = partial(self._ufunc, ufunc, method)
        is_writing = "out" in options or method == "at"
        return standing_in(partial(or_escaping, own) if is_writing else own, function, inputs, options)

    def _ufunc(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        if "out" in options and ufunc.nout == 1 and (method == "__call__" or "where" not in options):
            (out,), where = options.pop("out"), options.pop("where", True)
            result = getattr(ufunc, method)(*inputs, **options)
            return write_out(out, result if where is True else np.where(where, result, out))
        if method == "__call__" and not options and ufunc in FUNCTIONS:
            return FUNCTIONS[ufunc](*inputs)
        if method == "outer" and not options:
            left, right = map(self.like, inputs)
            return ufunc(left.reshape(left.shape + (1,) * right.ndim), right)
        if method in ("reduce", "accumulate") and options.keys() <= {"axis", "keepdims"}:
            axis = options.pop("axis", 0)
            axis = self.axes(axis) if method == "reduce" else self.axis(axis)
            return type(self)(self.fold(ufunc, method, self.data, axis=axis, **options))
        raise Unsupported(f"this use of {ufunc.__name__}")

    def __array_function__(self, function: Any, types: Any, args: Any, kwargs: Any) -> Any:
        own = self.primitives.get(function) or FUNCTIONS.get(function)
        if own is None:
            own = partial(_missing, function)
        if len(args) > 2 and len(args) == arguments_up_to_out(function):
            args, kwargs = args[:-1], {**kwargs, "out": args[-1]}
        if function in _FLATTENING and {"A", "K"} & {x for x in (*args, *kwargs.values()) if type(x) is str}:
            raise Unsupported("an order that depends on the layout in memory")  # which a plain copy has lost too
        if "out" in kwargs or function in WRITING:
            own = partial(or_escaping, _with_out, own)
        return standing_in(own, function, args, kwargs)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        if self.dtype.kind not in "biu":
            raise Escaped("conversion to a plain array")
        return np.array(self.concrete(), dtype)

    def __float__(self) -> float:
        raise Escaped("conversion to a float")

    def __bool__(self) -> bool:
        return bool(self.truth().concrete())

    def __index__(self) -> int:
        if self.ndim or self.dtype.kind not in "biu":
            raise TypeError("only a whole number can be an index")
        return int(self.concrete()[()])

    def __int__(self) -> int:
        return int(self.astype(int).concrete())

    def __round__(self, digits: int | None = None) -> Any:
        return np.rint(self).astype(int).item() if digits is None else np.round(self, digits)

    def __hash__(self) -> int:
        if self.dtype.kind not in "biu":
            raise Unsupported("a real number as a key")
        return hash(self.__index__())

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.data[..., 0]})"

    def __str__(self) -> str:
        raise Unsupported("conversion to text")

    def __format__(self, spec: str) -> str:
        return str(self)

    def __contains__(self, value: Any) -> bool:
        return bool(np.any(np.equal(self, value)))

    def __len__(self) -> int:
        if not self.ndim:
            raise TypeError("len() of unsized object")
        return len(self.data)

    def __iter__(self) -> Iterator[Self]:
        return iter([self[i] for i in range(len(self))])

    def __getitem__(self, index: Any) -> Self:
        return self._at(_parts(index))

    def _at_plain(self, index: tuple[Any, ...]) -> Self:
        """Index all cases alike. A single entry is a copy, as in NumPy."""
        data = self.data[_plain(index)]
        return self.taken(data if data.ndim > 1 else data.copy(), self.data)

    def integers(self) -> Array:
        """The data, for use as indices."""
        return self.data

    def __setitem__(self, index: Any, value: Any) -> None:
        if isinstance(index, Duck) and index.dtype == bool and index.shape == self.shape and not np.ndim(value):
            index, value = ..., np.where(index, value, self)
        copied = list(_COPIED_FOR_VIEWS.values())
        if not self.data.flags.writeable or any(np.may_share_memory(self.data, source) for source in copied):
            raise Escaped("writing into an array that a copy stands in for a view of")
        self.data[_plain(_parts(index))] = self.storable(value)

    def reshape(self, *shape: Any, order: str = "C", **options: Any) -> Self:
        refuse_any(options)
        shape = tuple(shape[0]) if len(shape) == 1 and np.iterable(shape[0]) else shape
        if order == "F":
            return self.T.reshape(shape[::-1]).T
        if order != "C":
            raise Unsupported(f"order={order!r}, which depends on the layout in memory")
        data = self.data if self.ndim else self.data.copy()  # a scalar has no views
        return type(self)(data.reshape(*shape, self.cases))

    def transpose(self, *axes: Any) -> Self:
        order = axes[0] if len(axes) == 1 else axes or None
        order = range(self.ndim)[::-1] if order is None else self.axes(order)
        return type(self)(self.data.transpose(*order, self.ndim))

    def ravel(self, order: str = "C") -> Self:
        flat = self.reshape(self.size, order=order)
        is_contiguous = flat.data.flags.c_contiguous or flat.data[..., 0].flags.c_contiguous
        return flat if is_contiguous else flat.copy()  # as NumPy's is always contiguous

    def copy(self, order: str = "C") -> Self:
        if order != "C":
            raise Unsupported(f"a copy with order={order!r}")
        return type(self)(self.data.copy())

    def flatten(self, order: str = "C") -> Self:
        return self.ravel(order).copy()

    def tolist(self) -> Any:
        return [part.tolist() for part in self] if self.ndim else self.item()

    def astype(self, dtype: Any, *, copy: bool = True, **options: Any) -> Self:
        refuse_any(options)
        return self._as(np.dtype(dtype), copy)

    def _as(self, dtype: Any, copy: bool) -> Self:
        raise NotImplementedError

    def item(self, *index: Any) -> Any:
        if not index:
            return self.reshape(()).copy()
        where = index[0] if len(index) == 1 else index
        return (self[where] if isinstance(where, tuple) else self.ravel()[where]).reshape(())

    def fill(self, value: Any) -> None:
        self[...] = self.like(value).reshape(())

    def sort(self, axis: int = -1, *args: Any, **options: Any) -> None:
        self[...] = np.sort(self, axis, *args, **options)

    def clip(self, min: Any = None, max: Any = None, *args: Any, **options: Any) -> Any:
        return np.clip(self, min, max, *args, **options)

    def conj(self) -> Any:
        return np.conj(self) if self.is_complex else self

    conjugate = conj

    def is_integer(self) -> Any:
        if self.ndim or self.is_complex:
            raise AttributeError("is_integer")
        return np.isfinite(self) & (np.floor(self) == self)

    @property
    def flat(self) -> Flat:
        return Flat(self)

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
        if name in METHODS:
            return partial(getattr(np, name), self)
        if not name.startswith("_") and (hasattr(np.ndarray, name) or (not self.ndim and hasattr(int, name))):
            raise Unsupported(f"the attribute {name}")
        raise AttributeError(name)


METHODS = {
    *("all", "any", "argmax", "argmin", "argpartition", "argsort", "clip", "conj", "conjugate", "cumprod", "cumsum"),
    *("diagonal", "dot", "max", "mean", "min", "nonzero", "prod", "repeat", "round", "searchsorted", "squeeze"),
    *("std", "sum", "swapaxes", "take", "trace", "var"),
}


def write_out(out: Any, result: Any) -> Any:
    """For `out=` and `+=`, which unlike an assignment may not lose a fraction or an imaginary part."""
    if not isinstance(out, Duck):
        raise Escaped("writing into a plain array")
    if not np.can_cast(out.like(result).dtype, out.dtype, "same_kind"):
        raise Unsupported(f"an output of {out.dtype} for a result of {out.like(result).dtype}")
    out[...] = result
    return out


def _parts(index: Any) -> tuple[Any, ...]:
    """One index for each axis. A list such as [k, pivot] becomes a duck if it holds one."""
    return tuple(
        np.stack(part) if isinstance(part, list) and any(isinstance(item, Duck) for item in part) else part
        for part in (index if isinstance(index, tuple) else (index,))
    )


def _plain(index: tuple[Any, ...]) -> tuple[Any, ...]:
    return (*(part.concrete()[()] if isinstance(part, Duck) else part for part in index), slice(None))

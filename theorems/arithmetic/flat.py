"""The flat iterator of a duck."""

from collections.abc import Iterator
from typing import Any, NoReturn

import numpy as np

from .signals import Unsupported


class Flat:
    """`array.flat`, to be indexed or iterated over."""

    def __init__(self, array: Any) -> None:
        self.array = array

    def __len__(self) -> int:
        return int(self.array.size)

    def __iter__(self) -> Iterator[Any]:
        yield from self.array.ravel()

    def __getitem__(self, index: Any) -> Any:
        return self.array.ravel()[index].copy()

    def __setitem__(self, index: Any, value: Any) -> None:
        places = self.array.like(np.arange(len(self)))[index].concrete().ravel()
        values = self.array.like(value).ravel()
        repeated = values[np.arange(len(places)) % len(values)]
        self.array[np.unravel_index(places, self.array.shape)] = repeated

    def _refuse(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise Unsupported("this use of flat")

    __array__ = __getattr__ = __next__ = __eq__ = __ne__ = __lt__ = __le__ = __gt__ = __ge__ = _refuse

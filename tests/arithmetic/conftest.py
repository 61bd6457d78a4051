"""Running an expression as a claim's body would be: in plain NumPy, in a batch, and exactly."""

import linecache

import numpy as np
import pytest

from theorems.arithmetic import Batch, BatchReader, Diverged, Escaped, Exact, ExactReader, rigorously, unswallowed
from theorems.arithmetic.values import each_leaf, own_copy


class Expression:
    """`Expression("A @ x", names)`, where `names` are its globals. Each method takes cases as dicts of arrays."""

    def __init__(self, text, names):
        self.text, self.names = text, names
        self._compiled = {}

    def _function(self, case):
        source = f"lambda {', '.join(case)}: {self.text}\n"
        linecache.cache[source] = (len(source), None, [source], source)
        if source not in self._compiled:
            self._compiled[source] = eval(compile(source, source, "eval"), self.names)
        return self._compiled[source]

    def plain(self, case):
        with np.errstate(all="ignore"):
            return self._function(case)(**own_copy(case))

    def exact(self, case):
        """The result, with its stand-ins, and the ledger of the run."""
        reader = ExactReader()
        with rigorously() as ledger, reader.reading():
            values = {name: Exact.of(value) for name, value in case.items()}
            return reader.body(self._function(case))(**values), ledger

    def exact_in_floats(self, case):
        result, ledger = self.exact(case)
        with rigorously():
            return each_leaf(result, lambda x: x.plain() if isinstance(x, Exact) else x), ledger

    def batched(self, cases, writes=False):
        """The plain result for each case. Raises `Unsupported` where the search would fall back to its loop."""
        values = {name: Batch(np.stack([case[name] for case in cases], axis=-1)) for name in cases[0]}
        reader = BatchReader(Batch(np.zeros(len(cases))), writes)
        try:
            with np.errstate(all="ignore"), unswallowed(), reader.reading():
                result = reader.body(self._function(cases[0]))(**values)
        except Escaped:
            if writes:
                raise
            return self.batched(cases, writes=True)
        except Diverged as split:
            groups = [np.flatnonzero(split.labels == label) for label in np.unique(split.labels)]
            found = {}
            for group in groups:
                found.update(zip(group, self.batched([cases[i] for i in group], writes), strict=True))
            return [found[i] for i in range(len(cases))]
        return [
            each_leaf(result, lambda x, i=i: x.data[..., i] if isinstance(x, Batch) else x) for i in range(len(cases))
        ]


@pytest.fixture(scope="session")
def expression():
    return Expression

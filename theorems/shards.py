"""Seeded pieces of work, run in order here or on any `concurrent.futures` executor."""

import io
import itertools
import os
import pickle
import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Executor, Future, wait
from contextlib import contextmanager
from dataclasses import dataclass
from types import CodeType
from typing import Any, TypeVar

import numpy as np

from .arithmetic.reading import source
from .inputs import InputError, whole
from .tracebacks import users_frames

T = TypeVar("T")
_worker = threading.local()  # in a worker: its pulse, and the work that it last unpacked
_ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)


class Stalled(Exception):
    """The workers show no sign of life."""


def choose_seed(seed: int | None) -> int:
    return int(np.random.default_rng().integers(10**9)) if seed is None else whole(seed, "seed")


def generator(seed: int, *index: int) -> np.random.Generator:
    """The random numbers of one shard: they depend on nothing but the seed and its index."""
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=index))


@dataclass(frozen=True)
class Runner:
    """Gives results in the order of the arguments, wherever they ran."""

    executor: Executor | None = None
    width: int = 1
    is_alive: Callable[[], bool] | None = None
    """Asked each second while a result is awaited."""

    def run(self, work: Callable[[], T]) -> T:
        (result,) = self.map(work, [()])
        return result

    def map(self, work: Callable[..., T], arguments: Iterable[tuple[Any, ...]]) -> Generator[T, None, None]:
        """Lazy: an endless stream of arguments is fine, and closing the result cancels what is queued."""
        if self.executor is None:
            yield from itertools.starmap(work, arguments)
            return
        pending: deque[Future[bytes]] = deque()
        stream, packed = iter(arguments), _dumps(work)
        try:
            while True:
                for item in itertools.islice(stream, 2 * self.width - 1 - len(pending)):
                    pending.append(self.executor.submit(_perform, packed, item))
                if not pending:
                    return
                while self.is_alive is not None and not wait([pending[0]], 1).done:
                    if not self.is_alive():
                        raise Stalled
                result, error = pickle.loads(pending.popleft().result())
                if error is not None:
                    raise error
                yield result
        finally:
            for future in pending:
                future.cancel()


@contextmanager
def runner(workers: int = 1, executor: Executor | None = None) -> Iterator[Runner]:
    """With an executor, `workers` says how many shards it can run at once."""
    workers = whole(workers, "workers", 1, 4096)
    if executor is not None:
        yield Runner(executor, workers if workers > 1 else 8)
    elif workers == 1:
        yield Runner()
    else:
        from loky import get_reusable_executor

        yield Runner(
            get_reusable_executor(workers, timeout=60, env=_ONE_THREAD, initializer=_ignore_interrupts), workers
        )


def process_pool(workers: int, pulse: str) -> Any:
    """Processes of our own, which may be killed when they stop touching the file `pulse`."""
    from loky import ProcessPoolExecutor

    return ProcessPoolExecutor(workers, timeout=30, env=_ONE_THREAD, initializer=_supervised, initargs=(pulse,))


def _supervised(pulse: str) -> None:
    _ignore_interrupts()
    os.dup2(2, 1)  # what a body prints must not get into JSON on standard output
    _worker.pulse, _worker.last_beat = pulse, 0.0


def heartbeat() -> None:
    """Tell a supervisor, if there is one, that this process is slow and not hung."""
    if hasattr(_worker, "pulse") and time.monotonic() > _worker.last_beat + 0.5:
        _worker.last_beat = time.monotonic()
        try:
            os.utime(_worker.pulse)
        except FileNotFoundError:  # the supervisor has gone
            os._exit(1)


def _ignore_interrupts() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle


def send_by_value(module_name: str) -> None:
    """Let workers do without importing a user's module, which may exist only on this machine."""
    if module_name in sys.modules and module_name.partition(".")[0] not in ("theorems", "__main__"):
        import cloudpickle

        cloudpickle.register_pickle_by_value(sys.modules[module_name])


def _dumps(value: Any) -> bytes:
    import cloudpickle

    class WithSources(cloudpickle.Pickler):  # type: ignore[misc]
        def reducer_override(self, value: Any) -> Any:
            return source.packed(value) if isinstance(value, CodeType) else super().reducer_override(value)

    try:
        WithSources(stream := io.BytesIO()).dump(value)
        return stream.getvalue()
    except (TypeError, pickle.PicklingError) as error:
        raise InputError(f"this work cannot be sent to another process: {error}") from None


def _perform(packed: bytes, arguments: tuple[Any, ...]) -> bytes:
    try:
        if getattr(_worker, "packed", None) != packed:
            _worker.work, _worker.packed = pickle.loads(packed), packed
        return _dumps((_worker.work(*arguments), None))
    except Exception as error:
        if not isinstance(error, InputError):  # a traceback does not survive pickling
            error.add_note(users_frames(error))
        return _dumps((None, error))

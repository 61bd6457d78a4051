"""Seeded pieces of work, run in order here or on any `concurrent.futures` executor."""

import itertools
import pickle
import sys
import traceback
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Executor, Future, wait
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from .inputs import InputError, whole

T = TypeVar("T")
Task = Callable[[], T]
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1")


class Stalled(Exception):
    """A shard gave no answer in the time allowed."""


def choose_seed(seed: int | None) -> int:
    return int(np.random.default_rng().integers(10**9)) if seed is None else whole(seed, "seed")


def generator(seed: int, *index: int) -> np.random.Generator:
    """The random numbers of one shard: they depend on nothing but the seed and its index."""
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=index))


@dataclass(frozen=True)
class Runner:
    """Runs tasks and gives their results in the order of the tasks, wherever they ran."""

    executor: Executor | None = None
    width: int = 1
    timeout: float | None = None

    def run(self, task: Task[T]) -> T:
        (result,) = self.map([task])
        return result

    def map(self, tasks: Iterable[Task[T]]) -> Generator[T, None, None]:
        """Lazy: an endless stream of tasks is fine, and closing the result cancels what is queued."""
        if self.executor is None:
            yield from (task() for task in tasks)
            return
        pending: deque[Future[bytes]] = deque()
        stream = iter(tasks)
        try:
            while True:
                for task in itertools.islice(stream, 2 * self.width - 1 - len(pending)):
                    pending.append(self.executor.submit(_perform, _dumps(task)))
                if not pending:
                    return
                if not wait([pending[0]], self.timeout).done:
                    raise Stalled(f"no answer in {self.timeout:g} s")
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

        yield Runner(get_reusable_executor(workers, timeout=60, env=_ONE_THREAD, initializer=_ignore_interrupts), workers)


def process_pool(workers: int) -> Any:
    """Processes of our own, which may be killed when one of them hangs."""
    from loky import ProcessPoolExecutor

    return ProcessPoolExecutor(workers, env=_ONE_THREAD, initializer=_ignore_interrupts)


def _ignore_interrupts() -> None:
    import signal

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle


def send_by_value(module_name: str) -> None:
    """Let workers do without importing a user's module, which may exist only on this machine."""
    if module_name in sys.modules and module_name.partition(".")[0] not in ("theorems", "__main__"):
        import cloudpickle

        cloudpickle.register_pickle_by_value(sys.modules[module_name])


def _dumps(value: Any) -> bytes:
    import cloudpickle

    try:
        return bytes(cloudpickle.dumps(value))
    except (TypeError, pickle.PicklingError) as error:
        raise InputError(f"this work cannot be sent to another process: {error}") from None


def _perform(task: bytes) -> bytes:
    try:
        return _dumps((pickle.loads(task)(), None))
    except Exception as error:
        if not isinstance(error, InputError):  # a traceback does not survive pickling
            error.add_note(users_frames(error))
        return _dumps((None, error))


def users_frames(error: BaseException) -> str:
    """The part of a traceback that lies outside this package."""
    ours = (__file__.removesuffix("shards.py"), "<frozen", np.__path__[0])
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if not frame.filename.startswith(ours)]
    return "".join(traceback.format_list(frames)).rstrip()

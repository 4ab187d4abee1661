"""Work on several threads, and take the results in order."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from threading import Lock
from typing import TypeVar

from hydrobeam.features.arrays import Floats
from hydrobeam.features.track import Frames

T = TypeVar("T")
R = TypeVar("R")


def map_ahead(pool: Executor, work: Callable[[T], R], items: Iterable[T], count: int) -> Iterator[tuple[T, Future[R]]]:
    """As `pool.map`, but only `count` items ahead of the reader, so that memory does not grow with the input."""
    pending: deque[tuple[T, Future[R]]] = deque()
    for item in items:
        pending.append((item, pool.submit(work, item)))
        if len(pending) > count:
            yield pending.popleft()
    yield from pending


@contextmanager
def thread_pool(workers: int) -> Iterator[Executor]:
    pool = ThreadPoolExecutor(workers)
    try:
        yield pool
    finally:
        pool.shutdown(cancel_futures=True)


class InTurns:
    """A source that threads may share."""

    def __init__(self, source: Frames) -> None:
        self.sample_rate, self.channels, self.frames = source.sample_rate, source.channels, source.frames
        self._source, self._turn = source, Lock()

    def read(self, start: int, stop: int) -> Floats:
        with self._turn:
            return self._source.read(start, stop)

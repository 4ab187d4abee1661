"""The workers of a local build. Large builds get processes, since threads would queue for the GIL.

Beam's own process mode opens a port, imports Beam in every worker, and hangs if one is killed. `multiprocessing`
runs the user's main script again. These processes read tasks from a pipe, and so end when the driver does.
"""

import logging
import operator
import os
import pickle
import pkgutil
import signal
import subprocess
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, Future
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from importlib import import_module
from queue import SimpleQueue
from typing import Any, BinaryIO, TypeVar, cast

import numpy as np

from beam_pipeline import tasks
from beam_pipeline.failures import as_failure
from hydrobeam.cli import configure_logging
from hydrobeam.errors import HydrobeamError
from hydrobeam.features.arrays import peak_of
from hydrobeam.garbage import rarely_collected

STOP_SECONDS = 3
_READY = b"hydrobeam's replies follow\n"

Result = TypeVar("Result")
Worker = Callable[..., Any]  # takes a function and its arguments

_thread = threading.local()


class Pool:
    def __init__(self, size: int) -> None:
        self.size = size
        self.failure: Exception | None = None  # the first, which ends all other tasks too
        self._calls: SimpleQueue[tuple[Future[Any], tuple[object, ...]] | None] = SimpleQueue()
        self._threads: list[threading.Thread] = []

    def submit(self, task: Callable[..., Result], *arguments: object) -> Future[Result]:
        future: Future[Result] = Future()
        self._calls.put((future, (task, *arguments)))
        return future

    def add(self, worker: Worker, *first_calls: tuple[object, ...]) -> None:
        # A daemon, so that a read that never returns cannot keep the command from ending.
        self._threads.append(threading.Thread(target=self._serve, args=[worker, first_calls], daemon=True))
        self._threads[-1].start()

    def _serve(self, worker: Worker, first_calls: Iterable[tuple[object, ...]]) -> None:
        _thread.pool = self
        with suppress(Exception):  # its first task will tell what is wrong
            for first_call in first_calls:
                worker(*first_call)
        for future, call in iter(self._calls.get, None):
            try:
                stop_if_ended()
                future.set_result(worker(*call))
            except Exception as error:
                self.failure = self.failure or error
                future.set_exception(self.failure)

    def end(self) -> None:
        """Waits a little for threads that are still at work, so that none writes to a folder being removed."""
        self.failure, deadline = self.failure or CancelledError(), time.monotonic() + STOP_SECONDS
        for _ in self._threads:
            self._calls.put(None)
        for thread in self._threads:
            thread.join(max(deadline - time.monotonic(), 0))


current: Pool | None = None


def stop_if_ended() -> None:
    """For long tasks in the driver's threads, which cannot be killed."""
    if hasattr(_thread, "pool") and _thread.pool.failure:
        raise _thread.pool.failure


@contextmanager
def started(workers: int, processes: int) -> Iterator[None]:
    """So many of the workers are processes, which join in as they become ready. The rest are threads."""
    global current
    pool, verbose = Pool(workers), logging.getLogger().isEnabledFor(logging.INFO)
    try:
        with ExitStack() as stack:
            for _ in range(processes):
                pool.add(stack.enter_context(_process()), (_warm_up, verbose))
            for _ in range(workers - processes):
                pool.add(operator.call)
            current = pool
            yield
    finally:
        current = None
        pool.end()


def _warm_up(verbose: bool) -> None:
    configure_logging(verbose)
    for module in pkgutil.iter_modules(tasks.__path__, f"{tasks.__name__}."):
        import_module(module.name)
    peak_of(np.zeros(1, np.float32))  # Numba takes a third of a second over its first kernel


@contextmanager
def _process() -> Iterator[Worker]:
    child = subprocess.Popen(
        [sys.executable, "-P", "-c", f"from {__name__} import _serve; _serve()"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "OPENBLAS_NUM_THREADS": "1"},
        start_new_session=True,  # Ctrl-C is the driver's to handle
    )
    calls, replies = cast(BinaryIO, child.stdin), cast(BinaryIO, child.stdout)

    # Whatever Python printed as it started is passed over.
    wait_until_ready = cache(lambda: any(line.endswith(_READY) for line in replies))

    def worker(*call: object) -> Any:
        try:
            wait_until_ready()
            calls.write(pickle.dumps(call))
            calls.flush()
            result, error = pickle.load(replies)
        except (EOFError, OSError, pickle.UnpicklingError):
            raise HydrobeamError(
                f"a worker process died (status {child.wait()}). If memory ran out, lower --workers. "
                "The same command carries on from here"
            ) from None
        if error:
            raise error
        return result

    try:
        yield worker
    finally:
        child.kill()
        child.wait()
        with suppress(BrokenPipeError), replies:
            calls.close()


@rarely_collected()
def _serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Windows has no sessions
    with suppress(EOFError, BrokenPipeError, pickle.UnpicklingError), open(os.dup(1), "wb") as replies:
        os.dup2(2, 1)  # whatever a library prints must not get among the replies
        replies.write(_READY)
        replies.flush()
        while True:
            task, *arguments = pickle.load(sys.stdin.buffer)
            try:
                reply: tuple[object, Exception | None] = task(*arguments), None
            except Exception as error:
                logging.getLogger().info("%s", traceback.format_exc())
                # Not every library's errors can be pickled.
                reply = (
                    None,
                    error if isinstance(error, HydrobeamError) else as_failure(type(error).__name__, str(error)),
                )
            replies.write(pickle.dumps(reply))
            replies.flush()

"""Processes to which a local build's threads hand their tasks, since threads alone would queue for the GIL.

Beam's own process mode opens a port, imports Beam in every worker, and hangs if one is killed. `multiprocessing`
runs the user's main script again. These workers read tasks from a pipe, and so end when the driver does.
"""

import logging
import os
import pickle
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from queue import SimpleQueue
from typing import Any, BinaryIO, TypeVar, cast

from hydrobeam.cli import configure_logging
from hydrobeam.errors import HydrobeamError
from hydrobeam.garbage import rarely_collected

Result = TypeVar("Result")
Worker = Callable[..., Any]  # takes a function and its arguments

_free: SimpleQueue[Worker] | None = None


def _in_this_process(task: Callable[..., Result], *arguments: object) -> Result:
    return task(*arguments)


def run(task: Callable[..., Result], *arguments: object) -> Result:
    """On the first worker that is free, or here if none were started. The task's module should not import Beam."""
    if (free := _free) is None:
        return task(*arguments)
    worker = free.get()
    try:
        return cast(Result, worker(task, *arguments))
    finally:
        free.put(worker)


@contextmanager
def started(processes: int, warm_up: Callable[[], None]) -> Iterator[None]:
    """This process works too. The others join in as they become ready, so that nothing waits for them."""
    global _free
    free: SimpleQueue[Worker] = SimpleQueue()
    free.put(_in_this_process)

    def join_in(worker: Worker) -> None:
        with suppress(Exception):  # its first task will tell what is wrong
            worker(configure_logging, logging.getLogger().isEnabledFor(logging.INFO))
            worker(warm_up)
        free.put(worker)

    with ExitStack() as stack:
        for _ in range(processes):
            threading.Thread(target=join_in, args=[stack.enter_context(_process())], daemon=True).start()
        _free = free if processes else None
        try:
            yield
        finally:
            _free = None


@contextmanager
def _process() -> Iterator[Worker]:
    child = subprocess.Popen(
        [sys.executable, "-P", "-m", __name__],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "OPENBLAS_NUM_THREADS": "1"},
        start_new_session=True,  # Ctrl-C is the driver's to handle
    )
    tasks, replies = cast(BinaryIO, child.stdin), cast(BinaryIO, child.stdout)

    def worker(*call: object) -> Any:
        try:
            tasks.write(pickle.dumps(call))
            tasks.flush()
            result, error = pickle.load(replies)
        except (EOFError, OSError, pickle.UnpicklingError):
            raise HydrobeamError(
                f"a worker process died (status {child.wait()}). If memory ran out, lower --workers. "
                "The same command carries on from here"
            ) from None
        if error:
            raise error
        return result

    with suppress(BrokenPipeError), child:
        try:
            yield worker
        finally:
            child.kill()


@rarely_collected()
def _serve() -> None:
    with suppress(EOFError, BrokenPipeError, pickle.UnpicklingError), open(os.dup(1), "wb") as replies:
        os.dup2(2, 1)  # whatever a library prints must not get among the replies
        while True:
            task, *arguments = pickle.load(sys.stdin.buffer)
            try:
                reply = task(*arguments), None
            except Exception as error:
                logging.getLogger().info("%s", traceback.format_exc())
                reply = None, error
            replies.write(pickle.dumps(reply))
            replies.flush()


if __name__ == "__main__":
    _serve()

"""Progress bars and early stopping for workers in the driver's own process. Elsewhere, the runner does both."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from threading import Condition, local
from typing import Literal, NoReturn

from tqdm import tqdm

Stage = Literal["scan", "render"]
_UNITS: dict[Stage, str] = {"scan": "B", "render": " examples"}
STOP_SECONDS = 3


@dataclass
class _Run:
    bars: "dict[Stage, tqdm[NoReturn]]" = field(default_factory=dict)
    working: int = 0
    failure: Exception | None = None


_changed = Condition()
_current: _Run | None = None
_thread = local()  # `run` is the one that this thread works for, which may have ended


@contextmanager
def shown() -> Iterator[None]:
    """On leaving, threads that are still at work are stopped, so that none writes to a folder being removed."""
    global _current
    run = _current = _Run()
    try:
        yield
    finally:
        with _changed:
            run.failure = run.failure or RuntimeError("the build has ended")
            _changed.wait_for(lambda: not run.working, STOP_SECONDS)
            _current = None
            for bar in run.bars.values():
                bar.close()


@contextmanager
def stopping_the_others() -> Iterator[None]:
    """A failure in the block ends the other threads' work too. Beam would let them finish the stage first."""
    with _changed:
        run = _thread.run = _current or _Run()
        run.working += 1
    try:
        yield
    except Exception as error:
        run.failure = run.failure or error
        raise
    finally:
        with _changed:
            run.working -= 1
            _changed.notify_all()
    if run.failure:
        raise run.failure


def start(stage: Stage, total: int) -> None:
    with _changed:
        if _current:
            for bar in _current.bars.values():
                bar.close()
            # In a log file, a line now and then is enough.
            interval = 0.1 if sys.stderr.isatty() else 30
            bar = tqdm(desc=stage, total=total, unit=_UNITS[stage], unit_scale=True, mininterval=interval)
            _current.bars[stage] = bar


def stop_if_failed() -> None:
    """It does nothing in a worker process, which the driver stops."""
    if (run := getattr(_thread, "run", None)) and run.failure:
        raise run.failure


def advance(stage: Stage, amount: int) -> None:
    """Call it inside stopping_the_others."""
    stop_if_failed()
    run: _Run = _thread.run
    with _changed:
        if stage in run.bars:
            run.bars[stage].update(amount)

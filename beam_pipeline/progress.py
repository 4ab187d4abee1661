"""Progress bars for workers in the driver's own process. Elsewhere, the runner shows the progress."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Lock
from typing import Literal, NoReturn

from tqdm import tqdm

Stage = Literal["scan", "render"]
_UNITS: dict[Stage, str] = {"scan": "B", "render": " examples"}

_lock = Lock()
_bars: "dict[Stage, tqdm[NoReturn]] | None" = None
_failure: Exception | None = None


@contextmanager
def shown() -> Iterator[None]:
    global _bars, _failure
    bars = _bars = {}
    try:
        yield
    finally:
        with _lock:
            _bars = _failure = None
            for bar in bars.values():
                bar.close()


@contextmanager
def stopping_the_others() -> Iterator[None]:
    """A failure in the block ends the other threads' work too. Beam would let them finish the stage first."""
    global _failure
    try:
        yield
    except Exception as error:
        with _lock:
            if _bars is not None:
                _failure = _failure or error
        raise


def start(stage: Stage, total: int) -> None:
    with _lock:
        if _bars is not None:
            for bar in _bars.values():
                bar.close()
            # In a log file, a line now and then is enough.
            interval = 0.1 if sys.stderr.isatty() else 30
            _bars[stage] = tqdm(desc=stage, total=total, unit=_UNITS[stage], unit_scale=True, mininterval=interval)


def advance(stage: Stage, amount: int) -> None:
    with _lock:
        if _failure:
            raise _failure
        if _bars and stage in _bars:
            _bars[stage].update(amount)

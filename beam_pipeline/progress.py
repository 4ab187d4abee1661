"""Progress bars for a local build. Elsewhere, the runner shows progress."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal, NoReturn

from tqdm import tqdm

Stage = Literal["scan", "render"]
_UNITS: dict[Stage, str] = {"scan": "B", "render": " examples"}

_bars: "dict[Stage, tqdm[NoReturn]] | None" = None


@contextmanager
def shown() -> Iterator[None]:
    global _bars
    _bars = {}
    try:
        yield
    finally:
        _close()
        _bars = None


def _close() -> None:
    for bar in (_bars or {}).values():
        bar.close()


def start(stage: Stage, total: int) -> None:
    if _bars is not None:
        _close()
        # In a log file, a line now and then is enough.
        interval = 0.1 if sys.stderr.isatty() else 30
        _bars[stage] = tqdm(desc=stage, total=total, unit=_UNITS[stage], unit_scale=True, mininterval=interval)


def advance(stage: Stage, amount: int) -> None:
    if _bars and stage in _bars:
        _bars[stage].update(amount)

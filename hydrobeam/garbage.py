"""Python's search for reference cycles takes a third of the time of code that makes many small tuples."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

OBJECTS_BETWEEN_SEARCHES = 500_000


@contextmanager
def rarely_collected() -> Iterator[None]:
    thresholds = gc.get_threshold()
    gc.set_threshold(OBJECTS_BETWEEN_SEARCHES)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)

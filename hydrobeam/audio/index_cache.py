"""Indexes that take a pass over the file, kept so that a process makes each of them once."""

import threading
from collections.abc import Callable
from typing import Protocol, TypeVar, cast

from cachetools import LRUCache, cached

from hydrobeam.audio.stored_file import StoredFile

_CACHE_BYTES = 1 << 27


class Index(Protocol):
    @property
    def size_bytes(self) -> int: ...


T = TypeVar("T", bound=Index)


def _weight(index: Index) -> int:
    """Bounded so that the cache holds at most 128 indexes, and at least 4 however long their files are."""
    return min(max(index.size_bytes, _CACHE_BYTES // 128), _CACHE_BYTES // 4)


# With a condition, threads that want the same index wait for the first to make it.
@cached(
    LRUCache(_CACHE_BYTES, getsizeof=_weight),
    key=lambda file, build: (file.identity(), build),
    condition=threading.Condition(),
)
def _cached(file: StoredFile, build: Callable[[StoredFile], Index]) -> Index:
    return build(file)


def cached_index(file: StoredFile, build: Callable[[StoredFile], T]) -> T:
    return cast(T, _cached(file, build))

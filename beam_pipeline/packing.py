"""Python values as compressed bytes, for use within one build."""

import pickle
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any, Generic, TypeVar

import zstandard

Item = TypeVar("Item")


def pack(value: object) -> bytes:
    return zstandard.compress(pickle.dumps(value, pickle.HIGHEST_PROTOCOL), level=1)


def unpack(packed: bytes) -> Any:
    return pickle.loads(zstandard.decompress(packed))


class Batch(Generic[Item]):
    """Items that are packed when a runner first stores or sends them, and unpacked only if a step reads them."""

    def __init__(self, items: Iterable[Item] = (), packed: Iterable[bytes] = ()) -> None:
        self._loose, self._packed = list(items), list(packed)

    @cached_property
    def items(self) -> list[Item]:
        return self._loose + [item for packed in self._packed for item in unpack(packed)]

    @cached_property
    def packed(self) -> list[bytes]:
        return self._packed + ([pack(self._loose)] if self._loose else [])

    def __iter__(self) -> Iterator[Item]:
        return iter(self.items)

    def __reduce__(self) -> tuple[Any, ...]:
        return Batch, ((), self.packed)

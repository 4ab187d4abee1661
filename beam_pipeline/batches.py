"""Metadata travels in compressed batches. One by one, it costs Beam several times the time and memory."""

import pickle
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, wraps
from typing import Any, Generic, ParamSpec, TypeVar

import zstandard

Item = TypeVar("Item")
Address = TypeVar("Address", int, str)
Arguments = ParamSpec("Arguments")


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


def addressing(
    step: Callable[Arguments, Iterable[tuple[Address, Item]]],
) -> Callable[Arguments, list[tuple[Address, Batch[Item]]]]:
    """Make a step that gives items with their addresses give one batch for each address."""

    @wraps(step)
    def batched(*arguments: Arguments.args, **options: Arguments.kwargs) -> list[tuple[Address, Batch[Item]]]:
        by_address = defaultdict(list)
        for address, item in step(*arguments, **options):
            by_address[address].append(item)
        return [(address, Batch(items)) for address, items in by_address.items()]

    return batched

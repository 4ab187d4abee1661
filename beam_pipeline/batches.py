"""Metadata travels in compressed batches. One by one, it costs Beam ten times the time and memory."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, wraps
from typing import Any, Generic, ParamSpec, TypeVar

import apache_beam as beam

from beam_pipeline.composite import composite
from beam_pipeline.packing import pack, unpack

Item = TypeVar("Item")
Address = TypeVar("Address", int, str)
Arguments = ParamSpec("Arguments")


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


def _joined(batches: Iterable[Batch[Item]]) -> Batch[Item]:
    return Batch(packed=(packed for batch in batches for packed in batch.packed))


def _opened(address: Address, batches: Iterable[Batch[Item]]) -> tuple[Address, Batch[Item]]:
    return address, _joined(batches)


def _opened_side_by_side(address: Address, senders: Sequence[Iterable[Batch[Any]]]) -> tuple[Any, ...]:
    return address, *map(_joined, senders)


@composite
def deliver(sent: beam.PCollection) -> beam.PCollection:
    """Each address, with all that was sent to it, in no fixed order."""
    return sent | beam.GroupByKey() | beam.MapTuple(_opened)


@composite
def deliver_together(sent: tuple[beam.PCollection, ...]) -> beam.PCollection:
    """Each address, with a batch from each of the senders."""
    return sent | beam.CoGroupByKey() | beam.MapTuple(_opened_side_by_side)

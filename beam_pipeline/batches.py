"""Metadata travels in compressed batches. One by one, it costs Beam ten times the time and memory."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import wraps
from typing import Any, ParamSpec, TypeVar

import apache_beam as beam

from beam_pipeline.composite import composite
from beam_pipeline.packing import Batch

Item = TypeVar("Item")
Address = TypeVar("Address", int, str)
Arguments = ParamSpec("Arguments")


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

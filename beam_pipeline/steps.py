"""Building blocks of the graph."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from typing import Any, cast

import apache_beam as beam

from beam_pipeline import local_workers
from beam_pipeline.batches import Address, Batch, Item


def composite(expand: Callable[..., Any]) -> Callable[..., Any]:
    """The function takes the input first; calling the result with the other arguments gives a transform."""
    return cast(Callable[..., Any], beam.ptransform_fn(expand))


@composite
def once(pipeline: beam.Pipeline, step: Callable[..., Any], job: object, *arguments: object) -> beam.PCollection:
    """One call of `step`, after all the side inputs among its arguments are complete.

    What serves as a side input must never be a main input too. Beam's local engine may then take the reader for the
    producer, and hand out an empty side input.
    """
    return pipeline | beam.Create([job]) | beam.Map(step, *arguments)


class _SideBySide(beam.DoFn):  # type: ignore[misc]
    def __init__(self, task: Callable[..., Iterable[Any]]) -> None:
        self._task = task

    def start_bundle(self) -> None:
        self._running: set[Future[Iterable[Any]]] = set()

    def process(self, element: object, *arguments: object) -> Iterable[Any]:
        if not (pool := local_workers.current):
            return self._task(element, *arguments)
        self._running.add(pool.submit(self._task, element, *arguments))
        return self._results(until=2 * pool.size)

    def finish_bundle(self) -> Iterator[Any]:
        return map(beam.window.GlobalWindows.windowed_value, self._results(until=0))

    def _results(self, until: int) -> Iterator[Any]:
        while len(self._running) > until:
            done, self._running = wait(self._running, return_when=FIRST_COMPLETED)
            for future in done:
                yield from future.result()


def each(task: Callable[..., Iterable[Any]], *arguments: object) -> Any:
    """Like FlatMap. In a local build the calls go to whichever worker is free, which Beam's own dealing cannot do."""
    return task.__name__ >> beam.ParDo(_SideBySide(task), *arguments)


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

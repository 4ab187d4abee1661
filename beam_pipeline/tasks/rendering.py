"""Make one shard, unless an earlier build or attempt has made it."""

import threading
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from cachetools import LRUCache, cached

from beam_pipeline import local_workers, write_behind
from beam_pipeline.earlier import Reusable
from beam_pipeline.job import Job
from beam_pipeline.receipts import write_receipt
from hydrobeam import storage
from hydrobeam.dataset.info import ShardInfo
from hydrobeam.dataset.record import Record
from hydrobeam.dataset.shard import is_intact, write_shard
from hydrobeam.planning.selection import Run
from hydrobeam.planning.sharding import ShardId
from hydrobeam.rendering import Renderer


class Order(NamedTuple):
    shard: ShardId
    runs: list[Run]
    noise: list[Run]
    classes: list[str]
    recipe: str
    old: Reusable | None


def fulfil(order: Order, job: Job) -> list[ShardInfo]:
    shard, old = order.shard, order.old
    if old and is_intact(old.location, old.info):
        (storage.link if old.doomed else storage.copy)(old.location, storage.join(job.folder, shard.file))
        info = old.info.model_copy(update={"file": shard.file, "split": shard.split})
    else:
        records = _records(_renderer(job, order.classes, order.noise), order.runs)
        info = write_shard(job.folder, shard.file, shard.split, records, job.settings.seed, order.recipe)
        write_behind.let_go(storage.join(job.folder, shard.file), info.size_bytes)
    write_receipt(job.folder, info)
    return [info]


@cached(LRUCache(1), key=lambda job, *_: job.folder, condition=threading.Condition())
def _renderer(job: Job, classes: Sequence[str], noise: Sequence[Run]) -> Renderer:
    """One noise bank serves all threads of a worker."""
    return Renderer(job.settings, classes, noise)


def _records(renderer: Renderer, runs: Iterable[Run]) -> Iterator[Record]:
    for run in runs:
        local_workers.stop_if_ended()
        yield from renderer.records(run)

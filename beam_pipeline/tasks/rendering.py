"""Make one shard, unless an earlier build or attempt has made it."""

import threading
from collections.abc import Iterable, Iterator, Sequence

from cachetools import LRUCache, cached

from beam_pipeline import progress
from beam_pipeline.earlier import Reusable
from beam_pipeline.job import Job
from hydrobeam import storage
from hydrobeam.dataset.info import ShardInfo
from hydrobeam.dataset.record import Record
from hydrobeam.dataset.shard import is_intact, write_shard
from hydrobeam.planning.selection import Run
from hydrobeam.planning.sharding import ShardId
from hydrobeam.rendering import Renderer


def reuse(old: Reusable, shard: ShardId, job: Job) -> ShardInfo | None:
    if not is_intact(old.location, old.info):
        return None
    (storage.link if old.doomed else storage.copy)(old.location, storage.join(job.folder, shard.file))
    return old.info.model_copy(update={"file": shard.file, "split": shard.split})


@cached(LRUCache(1), key=lambda job, *_: job.folder, condition=threading.Condition())
def _renderer(job: Job, classes: Sequence[str], noise: Sequence[Run]) -> Renderer:
    """One noise bank serves all threads of a worker."""
    return Renderer(job.settings, classes, noise)


def make_shard(
    shard: ShardId, runs: Iterable[Run], noise: Sequence[Run], classes: Sequence[str], recipe: str, job: Job
) -> ShardInfo:
    renderer = _renderer(job, classes, noise)

    def records() -> Iterator[Record]:
        for run in runs:
            progress.stop_if_failed()
            yield from renderer.records(run)

    return write_shard(job.folder, shard.file, shard.split, records(), job.settings.seed, recipe)

"""Decode the selected spans, and write each shard whole inside one call."""

from collections.abc import Iterable, Iterator
from typing import Any

import apache_beam as beam
from apache_beam.utils.shared import Shared

from beam_pipeline import progress
from beam_pipeline.composite import composite
from beam_pipeline.job import Job
from hydrobeam import draws
from hydrobeam.dataset.record import Record
from hydrobeam.dataset.shard import WrittenShard, write_shard
from hydrobeam.planning.plan import Plan
from hydrobeam.planning.selection import Run
from hydrobeam.planning.sharding import ShardId
from hydrobeam.rendering import Renderer

BACKGROUND_SPLICES = 48


def _training_background(placed: tuple[ShardId, Run], job: Job) -> Iterator[tuple[int, Run]]:
    shard, run = placed
    for cut in run.cuts:
        if shard.split == "train" and cut.labels == (job.settings.background.label,):
            rank = draws.draw(job.settings.seed, "background", run.source.name, run.source.channel, cut.span[0])
            yield rank, run._replace(cuts=[cut._replace(variants=())])


def _by_file(shard: ShardId, run: Run) -> tuple[str, tuple[ShardId, Run]]:
    return shard.file, (shard, run)


def _write(
    contents: Iterable[Any], plan: Plan, job: Job, shared: Shared, backgrounds: Iterable[tuple[int, Run]]
) -> WrittenShard:
    shards, runs = zip(*contents, strict=True)
    # One noise bank serves all threads of a worker.
    renderer = shared.acquire(lambda: Renderer(job.settings, plan.classes, [run for _, run in sorted(backgrounds)]))

    def records() -> Iterator[Record]:
        for run in sorted(runs):
            yield from renderer.records(run)
            progress.advance("render", run.examples)

    written = write_shard(job.folder, shards[0].file, shards[0].split, records(), job.settings.seed)
    beam.metrics.Metrics.counter("hydrobeam", "examples").inc(written.info.examples)
    return written


@composite
def render(runs: beam.PCollection, plan: beam.PCollection, job: Job) -> beam.PCollection:
    backgrounds: Any = []
    if "background" in job.settings.augment.colours:
        candidates = runs | beam.FlatMap(_training_background, job)
        backgrounds = beam.pvalue.AsSingleton(candidates | beam.combiners.Top.Smallest(BACKGROUND_SPLICES))
    by_shard = runs | beam.MapTuple(_by_file) | beam.GroupByKey()
    return by_shard | beam.Values() | beam.Map(_write, beam.pvalue.AsSingleton(plan), job, Shared(), backgrounds)

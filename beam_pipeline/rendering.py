"""Decode the selected spans, and write each shard whole inside one call."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import apache_beam as beam
from apache_beam.utils.shared import Shared

from beam_pipeline import progress
from beam_pipeline.batches import Batch, addressing, deliver
from beam_pipeline.composite import composite
from beam_pipeline.earlier import Reusable
from beam_pipeline.job import Job
from beam_pipeline.receipts import write_receipt
from hydrobeam import draws, storage
from hydrobeam.dataset.info import ShardInfo
from hydrobeam.dataset.recipe import recipe
from hydrobeam.dataset.record import Record
from hydrobeam.dataset.shard import is_intact, write_shard
from hydrobeam.planning.plan import Plan
from hydrobeam.planning.selection import Run, Selection
from hydrobeam.planning.sharding import ShardId
from hydrobeam.rendering import Renderer

BACKGROUND_SPLICES = 48


def _training_background(selection: Selection, job: Job) -> Iterator[tuple[int, Run]]:
    for shard, run in selection.runs:
        for cut in run.cuts:
            if shard.split == "train" and cut.labels == (job.settings.background.label,):
                rank = draws.draw(job.settings.seed, "background", run.source.name, run.source.channel, cut.span[0])
                yield rank, run._replace(cuts=[cut._replace(variants=())])


@addressing
def _to_shards(selection: Selection) -> Iterator[tuple[str, tuple[ShardId, Run]]]:
    return ((shard.file, (shard, run)) for shard, run in selection.runs)


@progress.stopping_the_others()
def _write(
    contents: Batch[tuple[ShardId, Run]],
    plan: Plan,
    backgrounds: Iterable[tuple[int, Run]],
    reusable: Mapping[str, Reusable],
    shared: Shared,
    job: Job,
) -> ShardInfo:
    placed = sorted(contents)
    shard, runs, noise = placed[0][0], [run for _, run in placed], [run for _, run in sorted(backgrounds)]
    needed = recipe(runs, noise, plan.census.classes, job.settings)
    if (old := reusable.get(needed)) and is_intact(old.location, old.info):
        (storage.link if old.doomed else storage.copy)(old.location, storage.join(job.folder, shard.file))
        info = old.info.model_copy(update={"file": shard.file, "split": shard.split})
        write_receipt(job.folder, info)
        progress.advance("render", info.examples)
        return info

    # One noise bank serves all threads of a worker.
    renderer = shared.acquire(lambda: Renderer(job.settings, plan.census.classes, noise))

    def records() -> Iterator[Record]:
        for run in runs:
            yield from renderer.records(run)
            progress.advance("render", run.examples)

    info = write_shard(job.folder, shard.file, shard.split, records(), job.settings.seed, needed)
    write_receipt(job.folder, info)
    beam.metrics.Metrics.counter("hydrobeam", "examples").inc(info.examples)
    return info


@composite
def render(
    selections: beam.PCollection, plan: beam.PCollection, reusable: Mapping[str, Reusable], job: Job
) -> beam.PCollection:
    backgrounds: Any = []
    if "background" in job.settings.augment.colours:
        candidates = selections | beam.FlatMap(_training_background, job)
        backgrounds = beam.pvalue.AsSingleton(candidates | beam.combiners.Top.Smallest(BACKGROUND_SPLICES))
    by_shard = selections | beam.FlatMap(_to_shards) | deliver()
    return (
        by_shard | beam.Values() | beam.Map(_write, beam.pvalue.AsSingleton(plan), backgrounds, reusable, Shared(), job)
    )

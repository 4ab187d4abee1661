"""Decode the selected spans, and write each shard whole inside one call."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import apache_beam as beam

from beam_pipeline import local_workers, progress
from beam_pipeline.batches import addressing, deliver
from beam_pipeline.composite import composite
from beam_pipeline.earlier import Reusable
from beam_pipeline.job import Job
from beam_pipeline.packing import Batch
from beam_pipeline.receipts import write_receipt
from beam_pipeline.tasks.rendering import make_shard, reuse
from hydrobeam import draws
from hydrobeam.dataset.info import ShardInfo
from hydrobeam.dataset.recipe import recipe
from hydrobeam.planning.plan import Plan
from hydrobeam.planning.selection import Run, Selection
from hydrobeam.planning.sharding import ShardId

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
    job: Job,
) -> ShardInfo:
    placed, classes = sorted(contents), plan.census.classes
    shard, runs, noise = placed[0][0], [run for _, run in placed], [run for _, run in sorted(backgrounds)]
    needed = recipe(runs, noise, classes, job.settings)
    if needed not in reusable or not (info := reuse(reusable[needed], shard, job)):
        info = local_workers.run(make_shard, shard, runs, noise, classes, needed, job)
        beam.metrics.Metrics.counter("hydrobeam", "examples").inc(info.examples)
    write_receipt(job.folder, info)
    progress.advance("render", info.examples)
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
    return by_shard | beam.Values() | beam.Map(_write, beam.pvalue.AsSingleton(plan), backgrounds, reusable, job)

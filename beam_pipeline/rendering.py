"""Decode the selected spans, and write each shard whole inside one call."""

from collections.abc import Iterable, Mapping
from typing import Any

import apache_beam as beam
from apache_beam.pvalue import AsSingleton

from beam_pipeline import progress
from beam_pipeline.batches import Batch
from beam_pipeline.earlier import Reusable
from beam_pipeline.job import Job
from beam_pipeline.steps import composite, deliver, each
from beam_pipeline.tasks.rendering import Order, fulfil
from beam_pipeline.tasks.selecting import BACKGROUND_SPLICES
from hydrobeam.dataset.info import ShardInfo
from hydrobeam.dataset.recipe import recipe
from hydrobeam.planning.plan import Plan
from hydrobeam.planning.selection import Run
from hydrobeam.planning.sharding import ShardId


def _order(
    contents: tuple[str, Batch[tuple[ShardId, Run]]],
    plan: Plan,
    backgrounds: Iterable[tuple[int, Run]],
    reusable: Mapping[str, Reusable],
    job: Job,
) -> Order:
    placed, classes = sorted(contents[1]), plan.census.classes
    runs, noise = [run for _, run in placed], [run for _, run in sorted(backgrounds)]
    needed = recipe(runs, noise, classes, job.settings)
    return Order(placed[0][0], runs, noise, classes, needed, reusable.get(needed))


def _counted(shard: ShardInfo) -> ShardInfo:
    progress.advance("render", shard.examples)
    beam.metrics.Metrics.counter("hydrobeam", "examples").inc(shard.examples)
    return shard


@composite
def render(
    settled: beam.PCollection, plan: beam.PCollection, reusable: Mapping[str, Reusable], job: Job
) -> beam.PCollection:
    backgrounds: Any = []
    if "background" in job.settings.augment.colours:
        candidates = settled | "Backgrounds" >> beam.FlatMap(lambda page: page.backgrounds)
        backgrounds = AsSingleton(candidates | beam.combiners.Top.Smallest(BACKGROUND_SPLICES))
    by_shard = settled | "Runs" >> beam.FlatMap(lambda page: page.runs) | deliver()
    orders = by_shard | beam.Map(_order, AsSingleton(plan), backgrounds, reusable, job)
    return orders | each(fulfil, job) | beam.Map(_counted)

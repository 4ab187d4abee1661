"""Read every recording once, and drop the copies."""

from collections.abc import Sequence

import apache_beam as beam

from beam_pipeline import progress
from beam_pipeline.job import Job
from beam_pipeline.paging import Entry
from beam_pipeline.stash import Stashed
from beam_pipeline.steps import composite, deliver, each
from beam_pipeline.tasks.scanning import Scanned, deduplicate, join_shares, scan_parts, to_tasks


def _shares(scanned: Scanned) -> object:
    progress.advance("scan", scanned.size_bytes)
    return scanned.shares


@composite
def scan(pipeline: beam.Pipeline, pages: Sequence[Stashed[list[Entry]]], job: Job) -> tuple[beam.PCollection, ...]:
    """Batches of surveys, and the lines of the cache for each page."""
    read = pipeline | beam.Create(pages) | each(to_tasks, job) | "To tasks" >> deliver() | each(scan_parts, job)
    shares = read | beam.FlatMap(_shares) | beam.GroupByKey() | "List" >> beam.MapTuple(lambda n, own: (n, list(own)))
    scanned = (read, shares | each(join_shares, job)) | beam.Flatten()
    surveys = scanned | "Surveys" >> beam.FlatMap(lambda one: one.surveys) | "By audio" >> deliver()
    return surveys | each(deduplicate, job), scanned | "Lines" >> beam.FlatMap(lambda one: one.cache_lines)

"""Read every recording once, and drop the copies."""

from collections.abc import Iterator, Sequence

import apache_beam as beam

from beam_pipeline import local_workers, progress
from beam_pipeline.batches import addressing, deliver
from beam_pipeline.composite import composite
from beam_pipeline.job import Job
from beam_pipeline.packing import Batch
from beam_pipeline.paging import Entry
from beam_pipeline.stash import Stashed
from beam_pipeline.tasks.scanning import Part, join_shares, scan_parts
from hydrobeam.planning.duplicates import drop_duplicates
from hydrobeam.scan.survey import Survey

TASK_BYTES = 64_000_000
TASK_FILES = 500
TASKS_WANTED = 64
MAX_SHARES = 64


@addressing
def _to_tasks(page: Stashed[list[Entry]], job: Job) -> Iterator[tuple[str, Part]]:
    """Small files are packed together. Locally tasks are dealt once, in turn, so they go by size."""
    parts = []
    for entry in page.fetch():
        shares = min(max(-(-entry.cost // TASK_BYTES), 1), MAX_SHARES)
        parts += [Part(entry, number, shares) for number in range(shares)]
    per_task = min(max(len(parts) * len(job.page_starts) // TASKS_WANTED, 1), TASK_FILES)
    task, room = "", 0
    for part in sorted(parts, key=lambda part: -part.cost):
        if not room:
            task, room = f"{part.entry.number}.{part.number}", min(TASK_BYTES // 8 // (part.cost + 1) + 1, per_task)
        yield task, part
        room -= 1


@progress.stopping_the_others()
def _read(parts: Batch[Part], job: Job) -> list[object]:
    surveys, shares, size_bytes = local_workers.run(scan_parts, parts, job)
    progress.advance("scan", size_bytes)
    return [
        surveys,
        *(beam.pvalue.TaggedOutput("shares", (part.entry.number, (part, share))) for part, share in shares),
    ]


@composite
def scan(pipeline: beam.Pipeline, pages: Sequence[Stashed[list[Entry]]], job: Job) -> beam.PCollection:
    """Batches of surveys."""
    tasks = pipeline | beam.Create(pages) | beam.FlatMap(_to_tasks, job) | deliver() | "Tasks" >> beam.Values()
    read = tasks | "Read" >> beam.FlatMap(_read, job).with_outputs("shares", main="surveys")
    long = read.shares | beam.GroupByKey() | beam.Values() | "Join" >> beam.Map(join_shares, job)
    return (read.surveys, long) | beam.Flatten()


@addressing
def _by_audio(surveys: Batch[Survey], job: Job) -> Iterator[tuple[int, Survey]]:
    # A survey holds its splices, so it takes as many buckets as there are pages.
    return ((job.bucket_of(s.probe_hash or s.recording.name, len(job.page_starts)), s) for s in surveys)


def _distinct(surveys: Batch[Survey], job: Job) -> Batch[Survey]:
    return Batch(drop_duplicates(surveys.items, job.settings))


@composite
def deduplicate(surveys: beam.PCollection, job: Job) -> beam.PCollection:
    return surveys | beam.FlatMap(_by_audio, job) | deliver() | beam.Values() | beam.Map(_distinct, job)

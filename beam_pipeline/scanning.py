"""Read every recording once, and drop the copies."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import replace
from threading import Lock
from typing import Any, NamedTuple

import apache_beam as beam

from beam_pipeline import progress
from beam_pipeline.batches import Batch, addressing, deliver
from beam_pipeline.composite import composite
from beam_pipeline.job import Job
from beam_pipeline.paging import Entry
from beam_pipeline.stash import Stashed
from hydrobeam import storage
from hydrobeam.planning.duplicates import drop_duplicates
from hydrobeam.scan.cache import read_surveys
from hydrobeam.scan.survey import Share, Survey, read_share, survey

TASK_BYTES = 64_000_000
TASK_FILES = 500
TASKS_WANTED = 64
MAX_SHARES = 64
LIGHT_BYTES, LIGHT_PCM_BYTES = 64_000, 2_000_000

_TURNS = Lock()


class Part(NamedTuple):
    """A recording, or a share of a long one."""

    entry: Entry
    number: int
    of: int

    @property
    def cost(self) -> int:
        return self.entry.cost // self.of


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


def _survey(entry: Entry, job: Job, stored: Survey | None = None, shares: Sequence[Share] = ()) -> Survey:
    number, recording, past, _ = entry
    if recording.skip_reason:
        return Survey(recording, number=number)
    found = stored or survey(recording, job.settings, past.blocks, shares)
    return replace(found, recording=recording, number=number, past=past, cached=past.known and stored is not None)


def _is_light(part: Part, job: Job) -> bool:
    """Scanning it is nearly all Python, where threads that fight over the GIL take twice as long as one."""
    location = part.entry.recording.location
    cheap = location.lower().endswith(".wav") and not job.settings.split.link_copies
    return storage.is_local(location) and part.cost < (LIGHT_PCM_BYTES if cheap else LIGHT_BYTES)


@progress.stopping_the_others()
def _scan_task(task: Batch[Part], job: Job) -> list[Any]:
    stored = read_surveys(part.entry.stored for part in task if part.entry.stored)
    surveys, shares = [], []
    with _TURNS if all(_is_light(part, job) for part in task) else nullcontext():
        for entry, number, of in task:
            if of == 1:
                surveys.append(_survey(entry, job, stored.get(entry.stored) if entry.stored else None))
            else:
                share = read_share(entry.recording, job.settings, entry.past.blocks, number, of)
                shares.append(beam.pvalue.TaggedOutput("shares", (entry.number, (number, entry, share))))
    progress.advance("scan", sum(part.cost for part in task))
    return [Batch(surveys), *shares]


def _join_shares(read: Iterable[tuple[int, Entry, Share]], job: Job) -> Batch[Survey]:
    _, entries, shares = zip(*sorted(read, key=lambda share: share[0]), strict=True)
    return Batch([_survey(entries[0], job, shares=shares)])


@composite
def scan(pipeline: beam.Pipeline, pages: Sequence[Stashed[list[Entry]]], job: Job) -> beam.PCollection:
    """Batches of surveys."""
    tasks = pipeline | beam.Create(pages) | beam.FlatMap(_to_tasks, job) | deliver() | "Tasks" >> beam.Values()
    read = tasks | "Read" >> beam.FlatMap(_scan_task, job).with_outputs("shares", main="surveys")
    long = read.shares | beam.GroupByKey() | beam.Values() | "Join" >> beam.Map(_join_shares, job)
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

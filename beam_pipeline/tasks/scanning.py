"""Survey some recordings, or read a share of a long one, and drop the copies."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from beam_pipeline.batches import Batch, addressing
from beam_pipeline.job import Job
from beam_pipeline.paging import Entry
from beam_pipeline.stash import Stashed
from hydrobeam.planning.duplicates import drop_duplicates
from hydrobeam.scan.cache import cache_key, cache_line, read_surveys
from hydrobeam.scan.survey import Share, Survey, read_share, survey

TASK_BYTES = 64_000_000
TASK_FILES = 500
TASKS_WANTED = 64
MAX_SHARES = 64


class Part(NamedTuple):
    """A recording, or a share of a long one."""

    entry: Entry
    number: int
    of: int

    @property
    def cost(self) -> int:
        return self.entry.cost // self.of


class Scanned(NamedTuple):
    surveys: list[tuple[int, Batch[Survey]]]  # by audio
    cache_lines: list[tuple[int, Batch[tuple[int, bytes]]]]  # by page
    shares: list[tuple[int, tuple[Part, Share]]]  # by recording
    size_bytes: int


@addressing
def to_tasks(page: Stashed[list[Entry]], job: Job) -> Iterator[tuple[str, Part]]:
    """Small files are packed together. The largest go first, so that none is left for the end."""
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


def scan_parts(task: tuple[str, Batch[Part]], job: Job) -> list[Scanned]:
    _, parts = task
    stored = read_surveys(part.entry.stored for part in parts if part.entry.stored)
    surveys, shares = [], []
    for part in parts:
        entry = part.entry
        if part.of == 1:
            surveys.append(_survey(entry, job, stored.get(entry.stored) if entry.stored else None))
        else:
            share = read_share(entry.recording, job.settings, entry.past.blocks, part.number, part.of)
            shares.append((entry.number, (part, share)))
    return [Scanned(_by_audio(surveys, job), _cache_lines(surveys, job), shares, sum(part.cost for part in parts))]


def join_shares(read: tuple[int, list[tuple[Part, Share]]], job: Job) -> list[Scanned]:
    parts, shares = zip(*sorted(read[1], key=lambda pair: pair[0].number), strict=True)
    surveys = [_survey(parts[0].entry, job, shares=shares)]
    return [Scanned(_by_audio(surveys, job), _cache_lines(surveys, job), [], 0)]


def _survey(entry: Entry, job: Job, stored: Survey | None = None, shares: Sequence[Share] = ()) -> Survey:
    number, recording, past, _ = entry
    if recording.skip_reason:
        return Survey(recording, number=number)
    found = stored or survey(recording, job.settings, past.blocks, shares)
    return replace(found, recording=recording, number=number, past=past, cached=past.known and stored is not None)


@addressing
def _by_audio(surveys: Iterable[Survey], job: Job) -> Iterator[tuple[int, Survey]]:
    # A survey holds its splices, so it takes as many buckets as there are pages.
    return ((job.bucket_of(s.probe_hash or s.recording.name, len(job.page_starts)), s) for s in surveys)


@addressing
def _cache_lines(surveys: Iterable[Survey], job: Job) -> Iterator[tuple[int, tuple[int, bytes]]]:
    for found in surveys:
        if found.stamp:
            key = cache_key(found.recording, found.stamp, job.settings, found.past.blocks is not None)
            yield job.page_of(found.number), (found.number, cache_line(key, found))


def deduplicate(bucket: tuple[int, Batch[Survey]], job: Job) -> list[Batch[Survey]]:
    return [Batch(drop_duplicates(bucket[1].items, job.settings))]

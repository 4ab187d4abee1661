"""Read every recording once, and drop the copies."""

import pickle
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import replace
from threading import Lock
from typing import Any, NamedTuple

import apache_beam as beam

from beam_pipeline import progress
from beam_pipeline.composite import composite
from beam_pipeline.earlier import Earlier
from beam_pipeline.job import Job
from hydrobeam import storage
from hydrobeam.catalog.types import Recording
from hydrobeam.planning.duplicates import drop_duplicates
from hydrobeam.scan.cache import cache_key, parse_survey
from hydrobeam.scan.survey import Share, Survey, read_share, survey

TASK_BYTES = 64_000_000
TASK_FILES = 256
TASKS_WANTED = 64
MAX_SHARES = 64
LIGHT_BYTES, LIGHT_PCM_BYTES = 64_000, 2_000_000

_TURNS = Lock()


class Part(NamedTuple):
    recording: Recording
    known: bool  # an earlier build split this recording
    stored: bytes  # and this survey of it still holds
    number: int = 0
    of: int = 1

    @property
    def cost(self) -> int:
        return 0 if self.stored or self.recording.skip_reason else self.recording.size_bytes // self.of


def _parts(recordings: Sequence[Recording], earlier: Earlier, job: Job) -> Iterator[Part]:
    known = set(earlier.history.recordings)
    stamps = storage.stamps(r.location for r in recordings if earlier.surveys and not r.skip_reason)
    for recording in recordings:
        stored = b""
        if earlier.surveys and not recording.skip_reason:
            by_time = job.time_blocks(recording) is not None
            key = cache_key(recording, stamps[recording.location], job.settings, by_time)
            stored = earlier.surveys.get(key, b"")
        whole = Part(recording, recording.name in known, stored)
        shares = min(max(-(-whole.cost // TASK_BYTES), 1), MAX_SHARES)
        yield from (whole._replace(number=number, of=shares) for number in range(shares))


def _tasks(parts: Sequence[Part]) -> Iterator[list[Part]]:
    """Small files are packed together. Locally tasks are dealt once, in turn, so they go by size."""
    per_task = min(max(len(parts) // TASKS_WANTED, 1), TASK_FILES)
    task: list[Part] = []
    for part in sorted(parts, key=lambda part: -part.cost):
        task.append(part)
        if len(task) >= per_task or len(task) * task[0].cost >= TASK_BYTES // 8:
            yield task
            task = []
    yield task


def _packed(task: list[Part]) -> bytes:
    """Beam compresses what it is given several times over, slowly."""
    return zlib.compress(pickle.dumps(task), level=1)


def _survey(part: Part, job: Job, shares: Sequence[Share] = ()) -> Survey:
    if part.recording.skip_reason:
        return Survey(part.recording)
    if part.stored and (stored := parse_survey(part.stored, part.recording)):
        return replace(stored, known=part.known, cached=part.known)
    found = survey(part.recording, job.settings, job.time_blocks(part.recording), shares)
    return replace(found, known=True) if part.known else found


def _is_light(part: Part, job: Job) -> bool:
    """Scanning it is nearly all Python, where threads that fight over the GIL take twice as long as one."""
    location = part.recording.location
    cheap = location.lower().endswith(".wav") and not job.settings.split.link_copies
    return storage.is_local(location) and part.cost < (LIGHT_PCM_BYTES if cheap else LIGHT_BYTES)


def _scan_part(part: Part, job: Job) -> Any:
    if part.of == 1:
        return _survey(part, job)
    share = read_share(part.recording, job.settings, job.time_blocks(part.recording), part.number, part.of)
    return beam.pvalue.TaggedOutput("shares", (ascii(part.recording.name), (part, share)))


@progress.stopping_the_others()
def _scan_task(packed: bytes, job: Job) -> list[Any]:
    task: list[Part] = pickle.loads(zlib.decompress(packed))
    with _TURNS if all(_is_light(part, job) for part in task) else nullcontext():
        found = [_scan_part(part, job) for part in task]
    progress.advance("scan", sum(part.cost for part in task))
    return found


def _join_shares(read: Iterable[tuple[Part, Share]], job: Job) -> Survey:
    parts, shares = zip(*sorted(read, key=lambda pair: pair[0].number), strict=True)
    return _survey(parts[0], job, shares)


@composite
def scan(pipeline: beam.Pipeline, recordings: Sequence[Recording], earlier: Earlier, job: Job) -> beam.PCollection:
    parts = list(_parts(recordings, earlier, job))
    progress.start("scan", sum(part.cost for part in parts))
    read = (
        pipeline
        | beam.Create(map(_packed, _tasks(parts)))
        | "Read" >> beam.FlatMap(_scan_task, job).with_outputs("shares", main="surveys")
    )
    long = read.shares | beam.GroupByKey() | beam.Values() | "Join" >> beam.Map(_join_shares, job)
    return (read.surveys, long) | beam.Flatten()


def _audio_key(survey: Survey) -> tuple[str, Survey]:
    return survey.probe_hash or ascii(survey.recording.name), survey


@composite
def deduplicate(surveys: beam.PCollection, job: Job) -> beam.PCollection:
    alike = surveys | beam.Map(_audio_key) | beam.GroupByKey() | beam.Values()
    return alike | beam.FlatMap(drop_duplicates, job.settings)

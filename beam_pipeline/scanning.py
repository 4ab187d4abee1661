"""Read every recording once, and drop the copies."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import apache_beam as beam

from beam_pipeline import progress
from beam_pipeline.composite import composite
from beam_pipeline.job import Job
from hydrobeam.catalog.types import Recording
from hydrobeam.planning.duplicates import drop_duplicates
from hydrobeam.scan.survey import Share, Survey, read_share, survey

TASK_BYTES = 64_000_000
TASK_FILES = 256
TASKS_WANTED = 64
MAX_SHARES = 64


class Part(NamedTuple):
    recording: Recording
    number: int = 0
    of: int = 1


def tasks_for(recordings: Sequence[Recording]) -> Iterator[list[Part]]:
    """Long files are cut and small ones packed. Locally tasks are dealt once, in turn, so they go by size."""
    per_task = min(max(len(recordings) // TASKS_WANTED, 1), TASK_FILES)
    task: list[Part] = []
    for recording in sorted(recordings, key=lambda recording: -recording.size_bytes):
        if recording.size_bytes > TASK_BYTES and not recording.skip_reason:
            shares = min(-(-recording.size_bytes // TASK_BYTES), MAX_SHARES)
            yield from ([Part(recording, number, shares)] for number in range(shares))
            continue
        task.append(Part(recording))
        if len(task) >= per_task or len(task) * task[0].recording.size_bytes >= TASK_BYTES // 8:
            yield task
            task = []
    yield task


def _scan_task(task: list[Part], job: Job) -> Iterator[Any]:
    for recording, number, of in task:
        if recording.skip_reason:
            yield Survey(recording)
        elif of == 1:
            yield survey(recording, job.settings, job.by_time(recording))
        else:
            share = read_share(recording, job.settings, job.by_time(recording), number, of)
            yield beam.pvalue.TaggedOutput("shares", (ascii(recording.name), (number, recording, share)))
    progress.advance("scan", sum(part.recording.size_bytes // part.of for part in task))


def _join_shares(parts: Iterable[tuple[int, Recording, Share]], job: Job) -> Survey:
    ordered = sorted(parts, key=lambda part: part[0])
    recording = ordered[0][1]
    return survey(recording, job.settings, job.by_time(recording), [share for _, _, share in ordered])


@composite
def scan(pipeline: beam.Pipeline, recordings: Sequence[Recording], job: Job) -> beam.PCollection:
    read = (
        pipeline
        | beam.Create(tasks_for(recordings))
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

"""Store what the next build of this collection needs: the surveys, and everything's split."""

from collections.abc import Iterable, Iterator, Mapping

import apache_beam as beam
from apache_beam.pvalue import AsIter, AsSingleton

from beam_pipeline.batches import addressing, deliver
from beam_pipeline.composite import composite, once
from beam_pipeline.job import Job
from beam_pipeline.packing import Batch
from beam_pipeline.stash import Stashed, stash
from hydrobeam import storage
from hydrobeam.dataset.history import History, write_history
from hydrobeam.planning.decisions import Decision, decisions, updated
from hydrobeam.planning.regrouping import Regrouping
from hydrobeam.planning.selection import Selection
from hydrobeam.scan.cache import CACHE_FILE, cache_key, cache_line
from hydrobeam.scan.survey import Survey


@addressing
def _cache_lines(surveys: Batch[Survey], job: Job) -> Iterator[tuple[int, tuple[int, bytes]]]:
    for survey in surveys:
        if survey.stamp:
            key = cache_key(survey.recording, survey.stamp, job.settings, survey.past.blocks is not None)
            yield job.page_of(survey.number), (survey.number, cache_line(key, survey))


def _stash_lines(page: tuple[int, Batch[tuple[int, bytes]]], job: Job) -> tuple[int, Stashed[bytes]]:
    number, lines = page
    return number, stash(job.folder, b"".join(line for _, line in sorted(lines)))


def _write_cache(job: Job, pages: Iterable[tuple[int, Stashed[bytes]]]) -> None:
    with storage.open_write(storage.join(job.folder, CACHE_FILE)) as file:
        file.writelines(lines.fetch() for _, lines in sorted(pages))


@composite
def remember_surveys(surveys: beam.PCollection, job: Job) -> beam.PCollection:
    pages = surveys | beam.FlatMap(_cache_lines, job) | deliver() | beam.Map(_stash_lines, job)
    return surveys.pipeline | "Write" >> once(_write_cache, job, AsIter(pages))


@addressing
def _by_key(selection: Selection, regrouping: Regrouping, job: Job) -> Iterator[tuple[int, Decision]]:
    return ((job.bucket_of(decision.key), decision) for decision in decisions(selection, regrouping))


def _update(
    bucket: tuple[int, Batch[Decision]], earlier: Mapping[int, Stashed[History]], job: Job
) -> tuple[int, Stashed[History]]:
    number, decided = bucket
    return number, stash(job.folder, updated(earlier[number].fetch() if earlier else History(), decided))


def _write_history(
    job: Job,
    regrouping: Regrouping,
    changed: Iterable[tuple[int, Stashed[History]]],
    earlier: Mapping[int, Stashed[History]],
) -> None:
    pieces = sorted({**earlier, **dict(changed)}.items())

    def in_turn() -> Iterator[History]:
        yield from (piece.fetch() for _, piece in pieces)
        yield History(links=regrouping.links)

    write_history(job.folder, in_turn)


@composite
def remember_splits(
    selections: beam.PCollection, regrouping: beam.PCollection, earlier: Mapping[int, Stashed[History]], job: Job
) -> beam.PCollection:
    decided = selections | beam.FlatMap(_by_key, AsSingleton(regrouping), job) | deliver()
    changed = AsIter(decided | beam.Map(_update, earlier, job))
    return selections.pipeline | "Write" >> once(_write_history, job, AsSingleton(regrouping), changed, earlier)

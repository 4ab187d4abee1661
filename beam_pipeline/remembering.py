"""Store what the next build of this collection needs: the surveys, and everything's split."""

from collections.abc import Iterable, Iterator, Mapping

import apache_beam as beam
from apache_beam.pvalue import AsIter, AsSingleton

from beam_pipeline.job import Job
from beam_pipeline.stash import Stashed
from beam_pipeline.steps import composite, deliver, each, once
from beam_pipeline.tasks.remembering import stash_lines, update_history
from hydrobeam import storage
from hydrobeam.dataset.history import History, write_history
from hydrobeam.planning.regrouping import Regrouping
from hydrobeam.scan.cache import CACHE_FILE


def _write_cache(job: Job, pages: Iterable[tuple[int, Stashed[bytes]]]) -> None:
    with storage.open_write(storage.join(job.folder, CACHE_FILE)) as file:
        file.writelines(lines.fetch() for _, lines in sorted(pages))


@composite
def remember_surveys(lines: beam.PCollection, job: Job) -> beam.PCollection:
    pages = lines | deliver() | each(stash_lines, job)
    return lines.pipeline | "Write" >> once(_write_cache, job, AsIter(pages))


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
    settled: beam.PCollection, regrouping: beam.PCollection, earlier: Mapping[int, Stashed[History]], job: Job
) -> beam.PCollection:
    decided = settled | "Decisions" >> beam.FlatMap(lambda page: page.decisions) | deliver()
    changed = AsIter(decided | each(update_history, earlier, job))
    return settled.pipeline | "Write" >> once(_write_history, job, AsSingleton(regrouping), changed, earlier)

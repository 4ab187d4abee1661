"""Make the pieces of scan.cache and history.json."""

from collections.abc import Mapping

from beam_pipeline.batches import Batch
from beam_pipeline.job import Job
from beam_pipeline.stash import Stashed, stash
from hydrobeam.dataset.history import History
from hydrobeam.planning.decisions import Decision, updated


def stash_lines(page: tuple[int, Batch[tuple[int, bytes]]], job: Job) -> list[tuple[int, Stashed[bytes]]]:
    number, lines = page
    return [(number, stash(job.folder, b"".join(line for _, line in sorted(lines))))]


def update_history(
    bucket: tuple[int, Batch[Decision]], earlier: Mapping[int, Stashed[History]], job: Job
) -> list[tuple[int, Stashed[History]]]:
    number, decided = bucket
    return [(number, stash(job.folder, updated(earlier[number].fetch() if earlier else History(), decided)))]

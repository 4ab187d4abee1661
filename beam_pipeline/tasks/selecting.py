"""Select the splices of one page, and derive all that follows from that."""

import heapq
from collections.abc import Iterator
from typing import NamedTuple

from beam_pipeline.batches import Batch, addressing
from beam_pipeline.job import Job
from beam_pipeline.stash import Stashed, stash
from hydrobeam import draws
from hydrobeam.dataset.ledger import Totals, total_up
from hydrobeam.planning.decisions import Decision, decisions
from hydrobeam.planning.fate import ledger_rows
from hydrobeam.planning.panel import Allotment
from hydrobeam.planning.plan import Plan
from hydrobeam.planning.selection import Run, Selection, select
from hydrobeam.planning.sharding import ShardId
from hydrobeam.scan.survey import Survey
from hydrobeam.spreadsheet import csv_line

BACKGROUND_SPLICES = 48


class LedgerPage(NamedTuple):
    number: int
    lines: Stashed[bytes]
    totals: Stashed[Totals]


class Settled(NamedTuple):
    runs: list[tuple[str, Batch[tuple[ShardId, Run]]]]  # by shard
    backgrounds: list[tuple[int, Run]]  # candidates for recorded noise, with their random ranks
    decisions: list[tuple[int, Batch[Decision]]]  # by bucket
    ledger: LedgerPage


def settle(page: tuple[int, Batch[Survey], Batch[Allotment]], plan: Plan, job: Job) -> list[Settled]:
    number, surveys, allotments = page
    selection = select(number, sorted(surveys, key=lambda survey: survey.number), allotments.items, plan, job.settings)
    backgrounds = heapq.nsmallest(BACKGROUND_SPLICES, _training_background(selection, job))
    return [Settled(_to_shards(selection), backgrounds, _by_key(selection, job), _account(selection, plan, job))]


def _training_background(selection: Selection, job: Job) -> Iterator[tuple[int, Run]]:
    for shard, run in selection.runs if "background" in job.settings.augment.colours else ():
        for cut in run.cuts:
            if shard.split == "train" and cut.labels == (job.settings.background.label,):
                rank = draws.draw(job.settings.seed, "background", run.source.name, run.source.channel, cut.span[0])
                yield rank, run._replace(cuts=[cut._replace(variants=())])


@addressing
def _to_shards(selection: Selection) -> Iterator[tuple[str, tuple[ShardId, Run]]]:
    return ((shard.file, (shard, run)) for shard, run in selection.runs)


@addressing
def _by_key(selection: Selection, job: Job) -> Iterator[tuple[int, Decision]]:
    return ((job.bucket_of(decision.key), decision) for decision in decisions(selection))


def _account(selection: Selection, plan: Plan, job: Job) -> LedgerPage:
    rows = ledger_rows(selection, plan.census, job.settings)
    lines = b"".join(map(csv_line, rows))
    return LedgerPage(selection.page, stash(job.folder, lines), stash(job.folder, total_up(rows)))

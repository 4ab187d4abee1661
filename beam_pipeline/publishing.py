"""Write the files that describe the shards. build.json comes last: it marks the dataset as complete."""

from collections import Counter
from collections.abc import Iterable, Sequence

import apache_beam as beam
from apache_beam.pvalue import AsIter, AsSingleton

from beam_pipeline.job import Job, Remarks
from beam_pipeline.steps import composite, once
from beam_pipeline.tasks.selecting import LedgerPage
from hydrobeam import storage
from hydrobeam.catalog.types import SPLITS, Split
from hydrobeam.dataset.card import card_files
from hydrobeam.dataset.info import INFO_FILE, DatasetInfo, ShardInfo
from hydrobeam.dataset.ledger import LEDGER_FILE, LedgerRow, Totals, add_totals
from hydrobeam.dataset.tfds_files import tfds_files
from hydrobeam.planning.notes import result_notes, skip_counts
from hydrobeam.planning.plan import Plan
from hydrobeam.spreadsheet import csv_line

# How a worker tells the driver that the input was at fault: runners do not carry exceptions back intact.
REFUSAL_FILE = "refusal.txt"
REASONS_SHOWN = 10


def _by_name(counts: Iterable[dict[int, int]], classes: Sequence[str]) -> dict[str, int]:
    return {classes[number]: count for number, count in sorted(sum(map(Counter, counts), Counter[int]()).items())}


def _nothing_to_build(totals: Totals) -> str:
    reasons = [f"\n  {row.path}: {row.reason}" for row in totals.first_skipped[:REASONS_SHOWN]]
    return f"nothing to build: no recording gave an example (skipped: {skip_counts(totals)})" + "".join(reasons)


def _write_files(
    job: Job,
    plan: Plan,
    ledger: Iterable[LedgerPage],
    groups: Iterable[dict[Split, set[str]]],
    written: Iterable[ShardInfo],
    remarks: Remarks,
) -> None:
    pages, classes = sorted(ledger), plan.census.classes
    totals = add_totals(page.totals.fetch() for page in pages)
    shards = sorted(written, key=lambda shard: (SPLITS.index(shard.split), shard.file))
    if not shards:
        refusal = plan.refusal or _nothing_to_build(totals)
        storage.write_bytes(storage.join(job.folder, REFUSAL_FILE), refusal.encode())
        return
    by_split = {split: [shard for shard in shards if shard.split == split] for split in plan.sharding}
    info = DatasetInfo(
        config=job.settings,
        classes=classes,
        available_splices=plan.census.available,
        examples={split: _by_name((s.by_class for s in own), classes) for split, own in by_split.items()},
        clean_examples={split: _by_name((s.clean_by_class for s in own), classes) for split, own in by_split.items()},
        groups={split: sorted(group for panel in groups for group in panel[split]) for split in by_split},
        recordings={"found": totals.found, "used": totals.used, "skipped": totals.skipped.total()},
        notes=remarks.notes,
        problems=remarks.problems,
        shards=shards,
    )
    info.notes += result_notes(info, totals)
    with storage.open_write(storage.join(job.folder, LEDGER_FILE)) as file:
        file.write(csv_line(LedgerRow._fields))
        file.writelines(page.lines.fetch() for page in pages)
    files = {**tfds_files(info), **card_files(info, totals), INFO_FILE: info.model_dump_json(indent=2)}
    for name, text in files.items():
        storage.write_bytes(storage.join(job.folder, name), text.encode())


@composite
def describe(
    inputs: tuple[beam.PCollection, ...], plan: beam.PCollection, job: Job, remarks: Remarks
) -> beam.PCollection:
    settled, groups, shards = inputs
    ledger = settled | "Ledger" >> beam.Map(lambda page: page.ledger)
    gathered = AsSingleton(plan), AsIter(ledger), AsIter(groups), AsIter(shards)
    return plan.pipeline | "Write" >> once(_write_files, job, *gathered, remarks)

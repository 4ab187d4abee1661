"""Write the files that describe the shards. build.json comes last: it marks the dataset as complete."""

from collections import Counter
from collections.abc import Iterable, Sequence

import apache_beam as beam

from beam_pipeline.composite import composite
from beam_pipeline.job import Job, Remarks
from hydrobeam import storage
from hydrobeam.catalog.types import SPLITS
from hydrobeam.dataset.card import card_files
from hydrobeam.dataset.info import INFO_FILE, DatasetInfo, ShardInfo
from hydrobeam.dataset.ledger import LedgerRow, write_ledger
from hydrobeam.dataset.tfds_files import tfds_files
from hydrobeam.planning.notes import result_notes, skip_counts
from hydrobeam.planning.plan import Plan

# How a worker tells the driver that the input was at fault: runners do not carry exceptions back intact.
REFUSAL_FILE = "refusal.txt"
REASONS_SHOWN = 10


def _by_name(counts: Iterable[dict[int, int]], classes: Sequence[str]) -> dict[str, int]:
    return {classes[number]: count for number, count in sorted(sum(map(Counter, counts), Counter[int]()).items())}


def _refusal(plan: Plan, rows: Sequence[LedgerRow]) -> str:
    if plan.refusal:
        return plan.refusal
    reasons = [f"\n  {row.path}: {row.reason}" for row in rows[:REASONS_SHOWN]]
    return f"nothing to build: no recording gave an example (skipped: {skip_counts(rows)})" + "".join(reasons)


def _write_files(
    plan: Plan, written: Iterable[ShardInfo], ledger: Iterable[LedgerRow], job: Job, remarks: Remarks
) -> None:
    rows = sorted(ledger)
    shards = sorted(written, key=lambda shard: (SPLITS.index(shard.split), shard.file))
    if not shards:
        storage.write_bytes(storage.join(job.folder, REFUSAL_FILE), _refusal(plan, rows).encode())
        return
    used = sum(row.status == "used" for row in rows)
    by_split = {split: [shard for shard in shards if shard.split == split] for split in plan.sharding}
    info = DatasetInfo(
        config=job.settings,
        classes=plan.classes,
        available_splices=plan.available,
        examples={split: _by_name((s.by_class for s in own), plan.classes) for split, own in by_split.items()},
        clean_examples={
            split: _by_name((s.clean_by_class for s in own), plan.classes) for split, own in by_split.items()
        },
        groups=plan.groups,
        recordings={"found": len(rows), "used": used, "skipped": len(rows) - used},
        notes=remarks.notes,
        problems=remarks.problems,
        shards=shards,
    )
    info.notes += result_notes(info, rows)
    write_ledger(job.folder, rows)
    for name, text in {**tfds_files(info), **card_files(info, rows), INFO_FILE: info.model_dump_json(indent=2)}.items():
        storage.write_bytes(storage.join(job.folder, name), text.encode())


@composite
def describe(
    inputs: tuple[beam.PCollection, beam.PCollection], plan: beam.PCollection, job: Job, remarks: Remarks
) -> beam.PCollection:
    shards, ledger = map(beam.pvalue.AsIter, inputs)
    return plan | beam.Map(_write_files, shards, ledger, job, remarks)

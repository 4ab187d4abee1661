"""Store what the next build of this collection needs: the surveys, and everything's split."""

from collections.abc import Iterable
from typing import NamedTuple

import apache_beam as beam

from beam_pipeline.composite import composite
from beam_pipeline.job import Job
from hydrobeam import storage
from hydrobeam.catalog.types import SPLITS, Split
from hydrobeam.dataset.history import HISTORY_FILE, History
from hydrobeam.planning.plan import Plan
from hydrobeam.planning.regrouping import Regrouping
from hydrobeam.scan.cache import cache_key, cache_line, write_cache
from hydrobeam.scan.survey import Survey
from hydrobeam.splicing.stretches import Block, blocks_among


class Placed(NamedTuple):
    name: str
    hashes: tuple[str, str]  # of a probe, and of the content if all was read
    split: Split | None  # if it has just one
    blocks: list[Block]


def _cache_lines(survey: Survey, job: Job) -> list[bytes]:
    if not survey.stamp:
        return []
    key = cache_key(survey.recording, survey.stamp, job.settings, job.time_blocks(survey.recording) is not None)
    return [cache_line(key, survey)]


def _placed(survey: Survey, plan: Plan) -> list[Placed]:
    units = {splice.unit for splice in survey.splices}
    splits, blocks = {plan.split_of.get(unit) for unit in units}, blocks_among(unit.group for unit in units)
    hashes = survey.probe_hash, survey.content_hash
    return [Placed(survey.recording.name, hashes, splits.pop() if len(splits) == 1 else None, blocks)] if units else []


def _write(
    plan: Plan, regrouping: Regrouping, placed: Iterable[Placed], lines: Iterable[bytes], earlier: History, job: Job
) -> None:
    write_cache(job.folder, lines)
    # Where a split column puts a group in several splits, the most held-out one is remembered.
    held_out_last = sorted(plan.split_of.items(), key=lambda item: SPLITS.index(item[1]))
    groups = {unit.group: split for unit, split in held_out_last}
    groups |= {old: groups[new] for old, new in regrouping.group_of.items() if new in groups}
    recordings = sorted(placed, key=lambda recording: recording.name)
    audio = {key: split for _, hashes, split, _ in recordings for key in hashes if key and split}
    blocks = dict(earlier.blocks)
    for name, (probe, _), _, own in recordings:
        if own:
            blocks[name] = blocks[probe] = sorted({*own, *job.known_blocks.get(name, ())})
    history = History(
        groups=dict(sorted((earlier.groups | groups).items())),
        audio=dict(sorted((earlier.audio | audio).items())),
        blocks=dict(sorted(blocks.items())),
        recordings=[recording.name for recording in recordings],
        links=regrouping.links,
    )
    storage.write_bytes(storage.join(job.folder, HISTORY_FILE), history.model_dump_json().encode())


@composite
def remember(inputs: tuple[beam.PCollection, ...], earlier: History, job: Job) -> beam.PCollection:
    scanned, surveys, regrouping, plan = inputs
    lines = beam.pvalue.AsIter(scanned | beam.FlatMap(_cache_lines, job))
    placed = beam.pvalue.AsIter(surveys | beam.FlatMap(_placed, beam.pvalue.AsSingleton(plan)))
    return plan | beam.Map(_write, beam.pvalue.AsSingleton(regrouping), placed, lines, earlier, job)

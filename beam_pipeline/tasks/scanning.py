"""Survey some recordings, or read a share of a long one."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from beam_pipeline.job import Job
from beam_pipeline.packing import Batch
from beam_pipeline.paging import Entry
from hydrobeam.scan.cache import read_surveys
from hydrobeam.scan.survey import Share, Survey, read_share, survey


class Part(NamedTuple):
    """A recording, or a share of a long one."""

    entry: Entry
    number: int
    of: int

    @property
    def cost(self) -> int:
        return self.entry.cost // self.of


class Scanned(NamedTuple):
    surveys: Batch[Survey]
    shares: list[tuple[Part, Share]]
    size_bytes: int


def scan_parts(parts: Batch[Part], job: Job) -> Scanned:
    stored = read_surveys(part.entry.stored for part in parts if part.entry.stored)
    surveys, shares = [], []
    for part in parts:
        entry = part.entry
        if part.of == 1:
            surveys.append(_survey(entry, job, stored.get(entry.stored) if entry.stored else None))
        else:
            shares.append((part, read_share(entry.recording, job.settings, entry.past.blocks, part.number, part.of)))
    return Scanned(Batch(surveys), shares, sum(part.cost for part in parts))


def join_shares(read: Iterable[tuple[Part, Share]], job: Job) -> Batch[Survey]:
    parts, shares = zip(*sorted(read, key=lambda pair: pair[0].number), strict=True)
    return Batch([_survey(parts[0].entry, job, shares=shares)])


def _survey(entry: Entry, job: Job, stored: Survey | None = None, shares: Sequence[Share] = ()) -> Survey:
    number, recording, past, _ = entry
    if recording.skip_reason:
        return Survey(recording, number=number)
    found = stored or survey(recording, job.settings, past.blocks, shares)
    return replace(found, recording=recording, number=number, past=past, cached=past.known and stored is not None)

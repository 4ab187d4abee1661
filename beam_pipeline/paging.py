"""The driver's part of a build: deal the catalog and the earlier history into files, which workers take one by one."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from beam_pipeline.earlier import Earlier, Reusable
from beam_pipeline.job import Job, Remarks
from beam_pipeline.precedents import Precedents
from beam_pipeline.stash import Stashed, stash
from hydrobeam import storage
from hydrobeam.catalog.types import Catalog, Recording
from hydrobeam.config.build import BuildSettings
from hydrobeam.dataset.history import History
from hydrobeam.planning.notes import input_notes
from hydrobeam.scan.cache import Stored, cache_key
from hydrobeam.scan.past import Past

PAGE_RECORDINGS = 2000
# Every page sends a batch to every bucket, so beyond this many, pages grow instead, up to tenfold.
PAGES_WANTED = 64
PAGE_BYTES = 4_000_000_000  # of audio, which bounds a page's splices
BYTES_PER_PROCESS = 30_000_000  # less does not repay starting one
FILE_OVERHEAD_BYTES = 50_000  # the audio that takes as long as opening a file and planning for it


class Entry(NamedTuple):
    number: int
    recording: Recording
    past: Past
    stored: Stored | None  # a survey that still holds

    @property
    def cost(self) -> int:
        return 0 if self.stored or self.recording.skip_reason else self.recording.size_bytes


class Inputs(NamedTuple):
    job: Job
    pages: list[Stashed[list[Entry]]]
    history: dict[int, Stashed[History]]  # by bucket. Empty if there is none
    reusable: dict[str, Reusable]
    bytes_to_scan: int
    useful_processes: int  # beside the driver
    remarks: Remarks


def prepare(catalog: Catalog, earlier: Earlier, settings: BuildSettings, folder: str) -> Inputs:
    recordings = catalog.recordings
    usable = [recording for recording in recordings if not recording.skip_reason]
    per_page = min(max(len(recordings) // PAGES_WANTED + 1, PAGE_RECORDINGS), 10 * PAGE_RECORDINGS)
    settings, starts = _share_background_label(usable, settings), tuple(_page_starts(recordings, per_page))
    job = Job(settings, folder, starts, -(-len(recordings) // per_page))
    precedents = Precedents(usable, earlier.history, settings)
    stamps = storage.stamps(recording.location for recording in usable if earlier.surveys)

    def entry(number: int) -> Entry:
        recording, stored = recordings[number], None
        past = precedents.past_of(recording)
        if stamp := stamps.get(recording.location):
            stored = earlier.surveys.get(cache_key(recording, stamp, settings, past.blocks is not None))
        return Entry(number, recording, past, stored)

    pages, bytes_to_scan, by_time = [], 0, False
    for start, stop in zip(starts, [*starts[1:], len(recordings)], strict=True):
        page = list(map(entry, range(start, stop)))
        pages.append(stash(folder, page))
        bytes_to_scan += sum(entry.cost for entry in page)
        by_time |= any(entry.past.blocks is not None for entry in page)
    remarks = Remarks(list(input_notes(usable, settings, by_time)), catalog.problems)
    processes = sum(recording.size_bytes + FILE_OVERHEAD_BYTES for recording in usable) // BYTES_PER_PROCESS
    history = _history_by_bucket(earlier.history, job)
    return Inputs(job, pages, history, earlier.shards, bytes_to_scan, processes, remarks)


def _page_starts(recordings: Sequence[Recording], per_page: int) -> Iterator[int]:
    count = size = 0
    for number, recording in enumerate(recordings):
        if not number or count == per_page or size + recording.size_bytes > PAGE_BYTES:
            yield number
            count = size = 0
        count, size = count + 1, size + recording.size_bytes


def _history_by_bucket(history: History, job: Job) -> dict[int, Stashed[History]]:
    """Only what outlives a build: the names of recordings and their links are made afresh."""
    if not (history.groups or history.audio or history.blocks):
        return {}
    pieces = [History() for _ in range(job.buckets)]
    for section in ("groups", "audio", "blocks"):
        for key, value in getattr(history, section).items():
            getattr(pieces[job.bucket_of(key)], section)[key] = value
    return {bucket: stash(job.folder, piece) for bucket, piece in enumerate(pieces)}


def _share_background_label(recordings: Sequence[Recording], settings: BuildSettings) -> BuildSettings:
    """If the user has a class "Background", the drawn background joins it."""
    wanted = (settings.background.label or "").casefold()
    for label in {event.label for recording in recordings for event in recording.events}:
        if label.casefold() == wanted:
            return settings.model_copy(update={"background": settings.background.model_copy(update={"label": label})})
    return settings

"""What every step of one build knows."""

from collections.abc import Sequence
from dataclasses import dataclass

from hydrobeam.audio import open_audio
from hydrobeam.catalog.types import Catalog, Recording
from hydrobeam.config.build import BuildSettings
from hydrobeam.dataset.history import History
from hydrobeam.errors import InputError
from hydrobeam.planning.notes import input_notes
from hydrobeam.scan.identity import probe_hash
from hydrobeam.scan.survey import UNREADABLE
from hydrobeam.splicing.stretches import Block, TimeBlocks

# Up to this many annotated recordings, copies among them could leave too few groups.
FEW_RECORDINGS = 12


@dataclass(frozen=True)
class Job:
    settings: BuildSettings
    folder: str  # where the dataset is put together
    few_annotated_groups: bool
    known_blocks: dict[str, list[Block]]
    whole_groups: frozenset[str]  # those that would be split by time, had an earlier build not kept them whole

    def time_blocks(self, recording: Recording) -> TimeBlocks:
        by_time = self.settings.split.by == "time" or (self.few_annotated_groups and recording.annotated)
        return self.known_blocks.get(
            recording.name, () if by_time and recording.group not in self.whole_groups else None
        )


@dataclass(frozen=True)
class Remarks:
    """What the driver has to add to build.json."""

    notes: list[str]
    problems: list[str]


def prepare(catalog: Catalog, history: History, settings: BuildSettings, folder: str) -> tuple[Job, Remarks]:
    usable = [recording for recording in catalog.recordings if not recording.skip_reason]
    few_groups = _few_annotated_groups(usable, settings)
    whole = history.groups.keys() & {r.group for r in usable} if few_groups or settings.split.by == "time" else ()
    known_blocks = _known_blocks(usable, history, settings)
    job = Job(_share_background_label(usable, settings), folder, few_groups, known_blocks, frozenset(whole))
    notes = input_notes(usable, settings, any(job.time_blocks(recording) is not None for recording in usable))
    return job, Remarks(list(notes), catalog.problems)


def _probe(recording: Recording) -> str:
    """Empty if the recording cannot be read, which the scan will report."""
    try:
        with open_audio(recording.location) as reader:
            return probe_hash(reader)
    except UNREADABLE:
        return ""


def _known_blocks(recordings: Sequence[Recording], history: History, settings: BuildSettings) -> dict[str, list[Block]]:
    """A renamed recording is recognised by its audio, and keeps its blocks too."""
    known_names, found = set(history.recordings), {}
    for recording in recordings if history.blocks else ():
        by_name = recording.name in known_names or recording.name in history.blocks
        if blocks := history.blocks.get(recording.name if by_name else _probe(recording)):
            found[recording.name] = blocks
            if len(blocks) > 1 and max(stop - start for start, stop, _ in blocks) + 0.001 < settings.splice.seconds:
                raise InputError(
                    f"the earlier build split {recording.name} into time blocks that are shorter than a splice. "
                    "Build into a new folder, without --from, to split afresh"
                )
    return found


def _few_annotated_groups(recordings: Sequence[Recording], settings: BuildSettings) -> bool:
    """Whether the recordings with marked calls cannot fill every split. A table's own splits are left alone."""
    split = settings.split
    annotated = [recording for recording in recordings if recording.annotated]
    if split.by == "example" or any(r.split or any(event.split for event in r.events) for r in annotated):
        return False
    if len(annotated) <= FEW_RECORDINGS:
        # Files that share a probe and differ elsewhere are told apart by their annotations.
        annotated = list({(_probe(recording), recording.events): recording for recording in annotated}.values())
    groups = {
        recording.name if split.by == "recording" else event.group or recording.group
        for recording in annotated
        for event in recording.events
    }
    return 0 < len(groups) < sum(share > 0 for share in (split.train, split.validation, split.test))


def _share_background_label(recordings: Sequence[Recording], settings: BuildSettings) -> BuildSettings:
    """If the user has a class "Background", the drawn background joins it."""
    wanted = (settings.background.label or "").casefold()
    for label in {event.label for recording in recordings for event in recording.events}:
        if label.casefold() == wanted:
            return settings.model_copy(update={"background": settings.background.model_copy(update={"label": label})})
    return settings

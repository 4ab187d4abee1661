"""What every step of one build knows."""

from collections.abc import Sequence
from dataclasses import dataclass

from hydrobeam.catalog.types import Catalog, Recording
from hydrobeam.config.build import BuildSettings
from hydrobeam.dataset.history import History
from hydrobeam.planning.notes import input_notes
from hydrobeam.splicing.stretches import TimeBlocks, blocks_by_recording


@dataclass(frozen=True)
class Job:
    settings: BuildSettings
    folder: str  # where the dataset is put together
    few_annotated_groups: bool
    known_blocks: dict[str, list[tuple[float, float]]]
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
    known_blocks = blocks_by_recording(history.groups)
    job = Job(_share_background_label(usable, settings), folder, few_groups, known_blocks, frozenset(whole))
    notes = input_notes(usable, settings, any(job.time_blocks(recording) is not None for recording in usable))
    return job, Remarks(list(notes), catalog.problems)


def _few_annotated_groups(recordings: Sequence[Recording], settings: BuildSettings) -> bool:
    """Whether the recordings with marked calls cannot fill every split. A table's own splits are left alone."""
    split = settings.split
    annotated = [recording for recording in recordings if recording.annotated]
    if split.by == "example" or any(r.split or any(event.split for event in r.events) for r in annotated):
        return False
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

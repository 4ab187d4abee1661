"""What every step of one build knows."""

from collections.abc import Sequence
from dataclasses import dataclass

from hydrobeam.catalog.types import Catalog, Recording
from hydrobeam.config.build import BuildSettings
from hydrobeam.planning.notes import input_notes


@dataclass(frozen=True)
class Job:
    settings: BuildSettings
    folder: str  # where the dataset is put together
    few_annotated_groups: bool

    def by_time(self, recording: Recording) -> bool:
        return self.settings.split.by == "time" or (self.few_annotated_groups and recording.annotated)


@dataclass(frozen=True)
class Remarks:
    """What the driver has to add to build.json."""

    notes: list[str]
    problems: list[str]


def prepare(catalog: Catalog, settings: BuildSettings, folder: str) -> tuple[Job, Remarks]:
    usable = [recording for recording in catalog.recordings if not recording.skip_reason]
    job = Job(_share_background_label(usable, settings), folder, _few_annotated_groups(usable, settings))
    notes = input_notes(usable, settings, any(map(job.by_time, usable)))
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

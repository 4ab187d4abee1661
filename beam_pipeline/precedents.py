"""Look up what earlier builds decided about each recording, and whether it is split by time."""

from collections import defaultdict
from collections.abc import Sequence

from hydrobeam.audio import open_audio
from hydrobeam.catalog.types import Recording
from hydrobeam.config.build import BuildSettings
from hydrobeam.dataset.history import History
from hydrobeam.errors import InputError
from hydrobeam.scan.identity import probe_hash
from hydrobeam.scan.past import NO_PAST, Past
from hydrobeam.scan.survey import UNREADABLE
from hydrobeam.splicing.stretches import TimeBlocks

# Up to this many annotated recordings, copies among them could leave too few groups.
FEW_RECORDINGS = 12


class Precedents:
    def __init__(self, usable: Sequence[Recording], history: History, settings: BuildSettings) -> None:
        self._history, self._settings, self._known = history, settings, set(history.recordings)
        self._few_annotated_groups = _few_annotated_groups(usable, settings)
        self._copies = defaultdict(list)
        for one, other in history.links:
            self._copies[one].append(other)

    def past_of(self, recording: Recording) -> Past:
        if recording.skip_reason:
            return NO_PAST
        name, blocks, known_groups = recording.name, self._blocks(recording), self._history.groups
        groups = {name, recording.group, *(event.group or name for event in recording.events)}
        groups.update(block.group for block in blocks or ())
        splits = {group: known_groups[group] for group in groups if group in known_groups}
        return Past(name in self._known, splits, blocks, tuple(self._copies.get(name, ())))

    def _blocks(self, recording: Recording) -> TimeBlocks:
        """A renamed recording is recognised by its audio, and keeps its blocks too."""
        name, known_blocks = recording.name, self._history.blocks
        by_name = name in self._known or name in known_blocks
        if known_blocks and (blocks := known_blocks.get(name if by_name else _probe(recording))):
            longest = max(stop - start for start, stop, _ in blocks)
            if len(blocks) > 1 and longest + 0.001 < self._settings.splice.seconds:
                raise InputError(
                    f"the earlier build split {name} into time blocks that are shorter than a splice. "
                    "Build into a new folder, without --from, to split afresh"
                )
            return blocks
        by_time = self._settings.split.by == "time" or (self._few_annotated_groups and recording.annotated)
        # A group that an earlier build kept whole stays whole.
        return () if by_time and recording.group not in self._history.groups else None


def _probe(recording: Recording) -> str:
    """Empty if the recording cannot be read, which the scan will report."""
    try:
        with open_audio(recording.location) as reader:
            return probe_hash(reader)
    except UNREADABLE:
        return ""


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

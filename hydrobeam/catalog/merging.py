"""One recording for each file, under a name of its own, however many rows and sources name it."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from hydrobeam.catalog.finder import shared_folder
from hydrobeam.catalog.types import Recording

UNLABELLED = "no label"


def is_unlabelled(recording: Recording) -> bool:
    return recording.skip_reason.startswith(UNLABELLED)


def with_shared_fields(recording: Recording) -> Recording:
    """Move the group and the split from the events to the recording, where the events agree."""
    groups = {event.group for event in recording.events if event.group}
    splits = {event.split for event in recording.events if event.split}
    if not groups and not splits:
        return recording
    group = min(groups, default="")
    events = tuple(
        dict.fromkeys(
            event._replace(
                group=(event.group or group) if len(groups) > 1 else None,
                split=event.split if len(splits) > 1 else None,
            )
            for event in recording.events
        )
    )
    reason = ""
    if len(splits) > 1 and not recording.annotated:
        reason = f"its rows put the same audio in different splits: {', '.join(sorted(splits))}"
    return recording._replace(
        events=events, group=group, split=min(splits) if len(splits) == 1 else None, skip_reason=reason
    )


def merge(recordings: Iterable[Recording]) -> list[Recording]:
    """Sorted by name."""
    by_location: dict[str, Recording] = {}
    repeated = defaultdict(list)
    for recording in recordings:
        if by_location.setdefault(recording.location, recording) is not recording:
            repeated[recording.location].append(recording)
    for location, others in repeated.items():
        by_location[location] = _combine([by_location[location], *others])
    return sorted(_with_unique_names(list(by_location.values())), key=lambda recording: recording.name)


def _combine(parts: list[Recording]) -> Recording:
    parts.sort(key=lambda part: (bool(part.skip_reason), is_unlabelled(part), len(part.name), part.name))
    usable = [part for part in parts if not part.skip_reason]
    if not usable:
        return parts[0]
    events = (
        event._replace(group=event.group or part.group or None, split=event.split or part.split)
        for part in usable
        for event in part.events
    )
    credited = next((part for part in usable if part.licence or part.credit or part.source_url), parts[0])
    combined = credited._replace(
        name=parts[0].name,
        events=tuple(dict.fromkeys(events)),
        unknown_spans=tuple(span for part in parts for span in part.unknown_spans),
    )
    return with_shared_fields(combined)


def _with_unique_names(recordings: list[Recording]) -> list[Recording]:
    """Files of one name, from different sources, are named from the folder that holds them all."""
    names = Counter(recording.name for recording in recordings)
    renamed: set[str] = set()
    while len(names) < len(recordings):
        renamed |= {recording.location for recording in recordings if names[recording.name] > 1}
        shared = shared_folder(list(renamed))
        recordings = [
            recording._replace(name=recording.location.removeprefix(shared))
            if recording.location in renamed
            else recording
            for recording in recordings
        ]
        names = Counter(recording.name for recording in recordings)
    return recordings

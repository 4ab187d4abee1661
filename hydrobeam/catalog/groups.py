"""Groups: recordings so alike that they must stay in one split."""

import re
from collections import Counter

from hydrobeam.catalog.labels import common_spellings
from hydrobeam.catalog.types import Recording
from hydrobeam.config.sources import GroupSettings
from hydrobeam.errors import InputError

# Five digits for the tape, from the year 1949 on, three characters for the cut, and one suffix.
_WATKINS_NAME = re.compile(r"((?:49|[5-9][0-9])[0-9]{3})[0-9A-Za-z]{3}\.[^.]+")


def assign_groups(recordings: list[Recording], settings: GroupSettings, problems: list[str]) -> list[Recording]:
    counts = Counter(recording.group for recording in recordings if recording.group)
    counts.update(event.group for recording in recordings for event in recording.events if event.group)
    spellings = common_spellings(counts, "groups", problems)
    grouped = [_assign(recording, settings, spellings) for recording in recordings]

    asked = [(key, value) for key, value in settings if value is not None]
    usable = [recording for recording in grouped if not recording.skip_reason]
    if asked and usable:
        key, value = asked[0]
        missed = [recording.name for recording in usable if recording.group_origin != key.removesuffix("_level")]
        if len(missed) == len(usable):
            raise InputError(f"group.{key}={value} gives no recording a group. The first is named {missed[0]}")
        if missed:
            problems.append(
                f"group.{key}={value} gives no group to {len(missed):,} of {len(usable):,} recordings, such as "
                f"{missed[0]}. These are grouped as if it were not set"
            )
    return grouped


def _assign(recording: Recording, settings: GroupSettings, spellings: dict[str, str]) -> Recording:
    name, location, size, events, column, _, *rest = recording
    file_name = name[name.rfind("/") + 1 :]
    if settings.folder_level and (group := _folder(name, settings.folder_level)):
        origin = "folder"
    elif settings.pattern and (group := _matched(settings.pattern, name if "/" in settings.pattern else file_name)):
        origin = "pattern"
    elif column:
        group, origin = spellings[column], "column"
    elif tape := _WATKINS_NAME.fullmatch(file_name):
        group, origin = tape[1], "tape"
    else:
        group, origin = name, "recording"
    if column and events and events[0].group:
        own = spellings if origin == "column" else {}
        events = tuple(event._replace(group=own.get(event.group or "")) for event in events)
    return Recording._make((name, location, size, events, group, origin, *rest))


def _folder(name: str, level: int) -> str:
    folders = [folder for folder in name.split("/")[:-1] if folder not in ("", ".", "..")]
    return folders[level - 1] if level <= len(folders) else ""


def _matched(pattern: str, text: str) -> str:
    match = re.search(pattern, text)
    return ("_".join(filter(None, match.groups())) or match[0]) if match else ""

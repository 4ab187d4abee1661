"""From the SOURCEs that a user names to one catalog."""

import posixpath
from collections.abc import Callable, Sequence
from functools import cache, partial

from hydrobeam import storage
from hydrobeam.catalog.finder import AudioFinder, Found, is_audio, suffix_of
from hydrobeam.catalog.folders import TABLE_SUFFIXES, read_folder
from hydrobeam.catalog.formats import read_table
from hydrobeam.catalog.groups import assign_groups
from hydrobeam.catalog.labels import relabel
from hydrobeam.catalog.merging import UNLABELLED, is_unlabelled, merge
from hydrobeam.catalog.table_source import Reading, read_recordings
from hydrobeam.catalog.types import Catalog, Event, Recording
from hydrobeam.config.sources import GroupSettings, LabelSettings
from hydrobeam.errors import InputError
from hydrobeam.garbage import rarely_collected
from hydrobeam.tables import BinaryFileError
from hydrobeam.taxonomy import relabeller


@rarely_collected()
def read_catalog(sources: Sequence[str], audio: str | None, labels: LabelSettings, group: GroupSettings) -> Catalog:
    """Every recording that the sources hold or name. Those that cannot be used have a skip_reason."""
    rename = relabeller(labels)
    locations = {_existing(source): source for source in sources}
    place = _audio_place(audio) if audio else None
    beside = cache(partial(AudioFinder, deep=False))  # a shell pattern may name thousands of tables in one folder
    readings = [_read_source(location, typed, place, beside, labels, group) for location, typed in locations.items()]
    problems = [problem for reading in readings for problem in reading.problems]
    recordings = merge(recording for reading in readings for recording in reading.recordings)
    recordings = assign_groups(relabel(recordings, rename, problems), group, problems)
    if unlabelled := [recording for recording in recordings if recording.skip_reason and is_unlabelled(recording)]:
        others = f" and {len(unlabelled) - 1:,} more" if len(unlabelled) > 1 else ""
        problems.append(
            f"{unlabelled[0].name}{others}: {UNLABELLED}, so left out of a build. "
            "Labels come from class folders, a table or labels.default"
        )
    return Catalog(list(map(_with_valid_text, recordings)), list(map(_valid_text, problems)))


def _valid_text(text: str) -> str:
    """Bytes of a file name that are not UTF-8 are spelt out, as in b\\xe9luga."""
    return text if text.isascii() else text.encode(errors="surrogateescape").decode(errors="backslashreplace")


def _with_valid_text(recording: Recording) -> Recording:
    if recording.location.isascii():
        return recording
    return recording._replace(
        name=_valid_text(recording.name),
        group=_valid_text(recording.group),
        events=tuple(event._replace(label=_valid_text(event.label)) for event in recording.events),
    )


def _existing(typed: str) -> str:
    location = storage.absolute(typed)
    if not typed or not storage.exists(location):
        raise InputError(f"{typed}: no such file or folder")
    return location


def _one_file(location: str) -> Found:
    return Found(posixpath.basename(location), location, storage.size_bytes(location))


def _audio_place(typed: str) -> AudioFinder | Found:
    location = _existing(typed)
    return AudioFinder(location, deep=True) if storage.is_folder(location) else _one_file(location)


def _read_source(
    location: str,
    typed: str,
    audio: AudioFinder | Found | None,
    beside: Callable[[str], AudioFinder],
    labels: LabelSettings,
    group: GroupSettings,
) -> Reading:
    if storage.is_folder(location):
        return read_folder(location, audio.root if isinstance(audio, AudioFinder) else audio, labels, group)
    if is_audio(location):
        return _read_audio_file(location, labels)
    try:
        table = read_table(location, labels, group)
    except BinaryFileError:
        if suffix_of(location) in TABLE_SUFFIXES:
            raise
        return _read_audio_file(location, labels)  # the decoders know formats by their content
    if table.fault:
        raise InputError(f"{typed} {table.fault}")
    reading = read_recordings(table, location, typed, audio or beside(posixpath.dirname(location)))
    if reading.refusal:
        raise InputError(reading.refusal)
    return reading


def _read_audio_file(location: str, labels: LabelSettings) -> Reading:
    events = (Event(labels.default),) if labels.default else ()
    return Reading([Recording(*_one_file(location)[:3], events, "", skip_reason="" if events else UNLABELLED)], [])

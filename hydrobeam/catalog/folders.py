"""Folders: of classes, with a manifest, or with annotation tables."""

import posixpath
from pathlib import PurePosixPath

from hydrobeam import storage
from hydrobeam.catalog.cells import split_named
from hydrobeam.catalog.events import whole_file
from hydrobeam.catalog.finder import AudioFinder, Found, is_audio, is_hidden, suffix_of
from hydrobeam.catalog.formats import read_table
from hydrobeam.catalog.merging import UNLABELLED
from hydrobeam.catalog.rows import Table
from hydrobeam.catalog.table_source import Reading, first_few, read_recordings
from hydrobeam.catalog.types import Recording
from hydrobeam.config.sources import GroupSettings, LabelSettings
from hydrobeam.errors import InputError
from hydrobeam.tables import NotATableError

MANIFEST = "manifest.csv"
TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx")

Files = dict[str, storage.FileEntry]  # by their paths within the folder


def read_folder(folder: str, audio: str | Found | None, labels: LabelSettings, group: GroupSettings) -> Reading:
    sounds, documents = _list(folder)
    audio_folder = audio if isinstance(audio, str) and documents else folder
    tables_sounds = sounds if audio_folder == folder else _list(audio_folder)[0]
    finder = AudioFinder(audio_folder, deep=True, files=list(tables_sounds.values()))
    problems: list[str] = []
    has_classes = bool(documents) and audio is None and len(_class_names(sounds)) > 1

    readings: dict[str, Reading] = {}
    for name, file in _table_candidates(documents).items():
        declared = _is_manifest(name) or name.lower().endswith(".selections.txt")
        try:
            table = read_table(file.location, labels, group)
        except InputError as error:
            if declared:
                readings[name] = Reading([], [], str(error))
            elif not isinstance(error, NotATableError):
                problems.append(str(error))
            continue
        if _is_manifest(name) and not table.rows:
            readings[name] = Reading([], [], f"{name} lists no recordings")
        elif declared or _belongs(table, name, has_classes, problems):
            reading = read_recordings(table, file.location, name, audio if isinstance(audio, Found) else finder)
            if declared or reading.recordings or table.kind == "raven":
                readings[name] = reading
            elif table.rows:
                problems.append(reading.refusal)

    problems += [problem for reading in readings.values() for problem in reading.problems]
    refusals = [reading.refusal for reading in readings.values() if reading.refusal]
    # Tables for audio that is not here do not turn a folder of classes into something else.
    strays_only = has_classes and all(
        not _is_manifest(name) and not any(recording.size_bytes for recording in reading.recordings)
        for name, reading in readings.items()
    )
    if not readings or strays_only:
        if not sounds:
            raise InputError(
                f"{folder} holds no audio files, and no table that names any\n{first_few(problems)}".strip()
            )
        return Reading(_label_by_folder(sounds, labels.default, problems), problems + refusals)
    if len(refusals) == len(readings):
        raise InputError(
            refusals[0] if len(refusals) == 1 else f"no table in {folder} is usable:\n{first_few(refusals)}"
        )

    recordings = [recording for reading in readings.values() for recording in reading.recordings]
    covered = {recording.location for recording in recordings}
    reason = f"{UNLABELLED}: no table covers it"
    recordings += [
        Recording(name, *file, (), "", skip_reason=reason)
        for files in (sounds, tables_sounds)[: 1 + (audio_folder != folder)]
        for name, file in files.items()
        if file.location not in covered
    ]
    return Reading(recordings, problems + [refusal.split(":\n")[0] for refusal in refusals])


def _list(folder: str) -> tuple[Files, Files]:
    """The audio files, and the files that could be tables."""
    sounds: Files = {}
    others: Files = {}
    start = len(storage.join(folder, ""))
    for file in storage.list_files(folder):
        if not is_hidden(name := file.location[start:]):
            (sounds if is_audio(name) else others)[name] = file
    datasets = tuple(name.removesuffix("build.json") for name in others if name.endswith("/build.json"))
    return sounds, {
        name: file
        for name, file in others.items()
        if suffix_of(name) in TABLE_SUFFIXES and not name.startswith(datasets)
    }


def _is_manifest(name: str) -> bool:
    return posixpath.basename(name).lower() == MANIFEST


def _table_candidates(documents: Files) -> Files:
    """A manifest.csv speaks for its whole folder."""
    spoken_for = {PurePosixPath(name).parent for name in documents if _is_manifest(name)}
    return {
        name: file
        for name, file in documents.items()
        if spoken_for.isdisjoint(PurePosixPath(name).parents[_is_manifest(name) :])
    }


def _belongs(table: Table, name: str, has_classes: bool, problems: list[str]) -> bool:
    """Whether a table that happens to lie in a folder is meant to label it."""
    if table.kind != "manifest" or not table.names_files:
        return True
    if table.fault and not table.timed:
        if any(row.label for row in table.rows):
            problems.append(f"{name} was not read: it {table.fault}")
        return False  # with no labels, it is a list of files with their depths or dates, say
    if table.scored or (has_classes and not table.timed):
        problems.append(f"{name} was not read. To take the labels from it, name it as the SOURCE")
        return False
    return True


def _is_split_first(sounds: Files) -> bool:
    """Whether the layout is <split>/<label>/<file>."""
    paths = [name for name in sounds if "/" in name]
    return all(split_named(name[: name.index("/")]) for name in paths) and any(name.count("/") > 1 for name in paths)


def _class_names(sounds: Files) -> set[str]:
    level = int(_is_split_first(sounds))
    return {name.split("/")[level] for name in sounds if name.count("/") > level}


def _label_by_folder(sounds: Files, default: str | None, problems: list[str]) -> list[Recording]:
    level = int(_is_split_first(sounds))
    if level:
        problems.append("the top folders are named after splits, so labels come from the folders within them")
    recordings = []
    for name, (location, size) in sounds.items():
        *folders, _ = name.split("/", level + 1)
        label = (folders[level].strip() if len(folders) > level else "") or default or ""
        events = whole_file(label) if label else ()
        split = split_named(folders[0]) if level and folders else None
        reason = "" if label else f"{UNLABELLED}: it is in no class folder"
        recordings.append(Recording(name, location, size, events, "", split=split, skip_reason=reason))
    return recordings

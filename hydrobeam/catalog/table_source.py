"""From one table to the recordings that it describes."""

import posixpath
import statistics
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from tqdm import tqdm

from hydrobeam.catalog.events import Extent, Problem, measure, needs_audio, recording_from
from hydrobeam.catalog.finder import AudioFinder, Found, is_audio
from hydrobeam.catalog.raven import clock_runs_on
from hydrobeam.catalog.rows import Row, Table
from hydrobeam.catalog.types import Recording

_CAUSES_SHOWN = 5
# Read as seconds, calls timed in milliseconds seem at least this long.
_IMPLAUSIBLE_CALL_SECONDS = 20

RowsByFile = dict[Found, list[Row]]


class Reading(NamedTuple):
    recordings: list[Recording]
    problems: list[str]
    refusal: str = ""  # why nothing in it can be used


def read_recordings(table: Table, location: str, shown_as: str, audio: AudioFinder | Found) -> Reading:
    """`audio` is where the table's files are to be found, or the one file that it belongs to."""
    problems: list[Problem] = []
    notices = list(table.notices)
    if table.names_files and table.rows:
        by_file = _rows_by_file(table, location, audio, problems, notices)
    else:
        file = audio if isinstance(audio, Found) else audio.pair(location)
        if file.missing:
            cause = f"names no audio file, and {file.missing}. Name its recording, or their folder, with --audio"
            return Reading([], [], f"{shown_as} {table.fault or ('' if table.rows else 'has no rows, ') + cause}")
        by_file = {file: table.rows}

    extents = _measure_all([file for file, rows in by_file.items() if not file.missing and needs_audio(rows)])
    fault = table.fault or _clock_fault(table, by_file, extents)
    if not fault and any(row.end_file for row in table.rows):
        _continue_in_next_files(by_file, extents, posixpath.dirname(location), audio, problems)

    recordings = []
    unopened = Extent()
    for file, rows in by_file.items():
        extent = extents.get(file, unopened)
        if cause := file.missing or extent.refusal:
            more = f" (and {len(rows) - 1:,} more rows)" if len(rows) > 1 else ""
            problems.append((rows[0].line if rows else 1, f"{file.name}: {cause}{more}"))
            recordings.append(Recording(*file[:3], (), "", skip_reason=cause))
        elif fault:
            unknown = ((0.0, extent.seconds),) if file in extents else ()
            recordings.append(Recording(*file[:3], (), "", unknown_spans=unknown, skip_reason=f"{shown_as} {fault}"))
        else:
            recordings.append(recording_from(file, rows, extent, problems))

    messages = [f"{shown_as}, line {line}: {cause}" for line, cause in sorted(problems)]
    if fault:
        return Reading(recordings, [], f"{shown_as} {fault}")
    refusal = (
        "" if any(not recording.skip_reason for recording in recordings) else _refusal(shown_as, by_file, messages)
    )
    return Reading(recordings, [f"{shown_as}: {notice}" for notice in notices] + messages, refusal)


def _refusal(shown_as: str, by_file: RowsByFile, messages: list[str]) -> str:
    lost = bool(by_file) and all(file.missing for file in by_file)
    cause = "names no file that could be found. Name their folder with --audio" if lost else "has no usable row"
    return f"{shown_as} {cause}:\n{first_few(messages)}"


def first_few(messages: list[str]) -> str:
    more = [f"and {len(messages) - _CAUSES_SHOWN:,} more"] if len(messages) > _CAUSES_SHOWN else []
    return "\n".join(f"  {message}" for message in messages[:_CAUSES_SHOWN] + more)


def _locate(paths: set[str], table_folder: str, audio: AudioFinder | Found) -> dict[str, Found]:
    if isinstance(audio, AudioFinder):
        return audio.locate(table_folder, paths)
    only = AudioFinder.of_one(audio)
    return {
        path: audio if file.location == audio.location else file._replace(missing="not the file that --audio names")
        for path, file in only.locate(only.root, paths).items()
    }


def _rows_by_file(
    table: Table, location: str, audio: AudioFinder | Found, problems: list[Problem], notices: list[str]
) -> RowsByFile:
    paths = {row.file for row in table.rows} - {""}
    files = _locate(paths, posixpath.dirname(location), audio)
    if len(paths) == 1 and files[path := min(paths)].missing and (isinstance(audio, Found) or table.kind == "raven"):
        # The one recording has been renamed or converted since it was annotated.
        instead = audio if isinstance(audio, Found) else audio.pair(location)
        if not instead.missing:
            notices.append(f"names {path}, but was applied to {instead.name}")
            files = {path: instead}
    one_per_location: dict[str, Found] = {}
    by_file: RowsByFile = defaultdict(list)
    above: list[Row] | None = None
    for row in table.rows:
        file = files.get(row.file)
        if file is None and above and row.end_seconds is not None and not row.fault:
            # People write a file's name once, or merge its cells. Its other calls must not become background.
            above.append(row._replace(fault="names no file"))
        elif file is None:
            problems.append((row.line, row.fault or "names no file"))
        elif file.missing and row.fault and not is_audio(row.file):  # a total or a remark under the table
            problems.append((row.line, row.fault))
        else:
            above = by_file[one_per_location.setdefault(file.location, file)]
            above.append(row)
    return by_file


def _measure_all(files: list[Found]) -> dict[Found, Extent]:
    locations = [file.location for file in files]
    if len(files) < 2:
        return dict(zip(files, map(measure, locations), strict=True))
    with ThreadPoolExecutor() as pool:
        extents = tqdm(pool.map(measure, locations), "Checking times", len(files), leave=False, disable=None, delay=1)
        return dict(zip(files, extents, strict=True))


def _clock_fault(table: Table, by_file: RowsByFile, extents: dict[Found, Extent]) -> str:
    """Why the table's times as a whole cannot be seconds from the start of each file."""
    if table.clock_may_run_on:
        firsts = [
            (min(starts), extents.get(file, Extent(0)).seconds)
            for file, rows in by_file.items()
            if (starts := [row.start_seconds for row in rows if not row.fault])
        ]
        if clock_runs_on(firsts):
            return (
                "has times that run on across files, and no offset within each file. "
                "In Raven, add the measurement File Offset (s) and save the table again"
            )
    spans = [
        (row.start_seconds, row.end_seconds, extent.seconds)
        for file, extent in extents.items()
        for row in by_file[file]
        if row.end_seconds is not None and not row.fault and not extent.refusal
    ]
    beyond = sum(start >= seconds for start, _, seconds in spans)
    if beyond * 2 > len(spans):
        too_long = statistics.median(end - start for start, end, _ in spans) >= _IMPLAUSIBLE_CALL_SECONDS
        if beyond == len(spans) or too_long:
            share = "every row starts" if beyond == len(spans) else f"{beyond:,} of {len(spans):,} rows start"
            return (
                f"does not fit its audio: {share} beyond the end of its file. "
                "Times must be seconds from the start of the file, not milliseconds, samples or times of day"
            )
    return ""


def _continue_in_next_files(
    by_file: RowsByFile,
    extents: dict[Found, Extent],
    table_folder: str,
    audio: AudioFinder | Found,
    problems: list[Problem],
) -> None:
    """Cut each Raven selection that crosses from one file into the next in two."""
    files = _locate({row.end_file for rows in by_file.values() for row in rows} - {""}, table_folder, audio)
    known = {file.location: file for file in by_file}
    for file, rows in list(by_file.items()):
        length = extents.get(file, Extent()).seconds
        for index, row in enumerate(rows):
            if not row.end_file or row.end_seconds is None or not row.start_seconds < length < row.end_seconds:
                continue
            following = known.setdefault(files[row.end_file].location, files[row.end_file])
            if following.missing or following == file:
                continue
            if following not in extents:
                extents[following] = measure(following.location)
            rest = row._replace(start_seconds=0.0, end_seconds=round(row.end_seconds - length, 9), end_file="")
            if row.end_seconds - length > extents[following].seconds:
                rest = rest._replace(fault=f"spans more than two files, so its part in {following.name} is not used")
            rows[index] = row._replace(end_seconds=length)
            by_file.setdefault(following, []).append(rest)
            problems.append((row.line, f"crosses from {file.name} into {following.name}, so it is two events"))

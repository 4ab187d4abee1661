"""Tables with a header: manifests, and Raven selection tables."""

import math
import sys
from collections.abc import Iterator
from itertools import islice

from hydrobeam.catalog.cells import NumberReader, split_named
from hydrobeam.catalog.columns import Columns
from hydrobeam.catalog.finder import is_audio
from hydrobeam.catalog.raven import one_row_per_selection, spans_files, times_within_file
from hydrobeam.catalog.rows import Row, Table, remark
from hydrobeam.config.sources import GroupSettings, LabelSettings
from hydrobeam.tables import Line

_TIME_ROLES = ("start", "end", "duration", "file_offset")
_TEXT_ROLES = ("file", "label", "group", "split", "channel", "licence", "credit", "source_url", "end_file")
_CELLS_FOR_NUMBER_STYLE = 100_000


def read_headed(header: list[str], body: Iterator[Line], labels: LabelSettings, group: GroupSettings) -> Table:
    columns = Columns(header)
    lines = [line for line in body if line[1] != header]  # tables pasted together repeat their header
    table = Table("raven" if columns.is_raven else "manifest", [], "file" in columns, "score" in columns)
    place = _choose_columns(columns, lines, labels.column, group.column, table)
    table.fault = _fault_of(table, columns, place, lines, labels, group)
    table.clock_may_run_on = columns.is_raven and "file_offset" not in place

    reader = _RowReader(columns, place, lines, (labels.default or "") if "label" not in place else "")
    table.rows = [reader.read(*line) for line in lines]
    if "file" not in place and spans_files(reader.file_starts):
        table.fault = table.fault or (
            "spans several files, as its file offsets show, but does not name them. "
            "In Raven, add the measurement Begin File and save the table again"
        )
    if columns.is_raven:
        table.rows = one_row_per_selection(table.rows, lines, columns)
    if "start" in place and any(":" in _cell(cells, place["start"]) for _, cells in lines):
        table.notices.append("times are not plain seconds: read as h:mm:ss or m:ss from the start of each file")
    return table


def _cell(cells: list[str], index: int) -> str:
    return cells[index] if index < len(cells) else ""


def _choose_columns(
    columns: Columns, lines: list[Line], label_column: str | None, group_column: str | None, table: Table
) -> dict[str, int]:
    """The column of each role: the best one that holds anything."""

    def filled(indexes: list[int]) -> list[int]:
        return [index for index in indexes if any(_cell(cells, index) for _, cells in lines)]

    candidates = {role: filled(columns.all_for(role)) for role in (*_TIME_ROLES, *_TEXT_ROLES, "low", "high")}
    for role, heading in (("label", label_column), ("group", group_column)):
        if heading is not None:
            index = columns.named(heading)
            candidates[role] = [] if index is None else filled([index])
    if len(candidates["label"]) > 1 and candidates["label"][0] != columns.named("label"):
        used, *others = (repr(columns.headings[index]) for index in candidates["label"])
        table.notices.append(f"labels come from the column {used}, not {', '.join(others)}. labels.column chooses")
    return {role: indexes[0] for role, indexes in candidates.items() if indexes}


def _fault_of(
    table: Table,
    columns: Columns,
    place: dict[str, int],
    lines: list[Line],
    labels: LabelSettings,
    group: GroupSettings,
) -> str:
    found = f"The columns found are: {columns}"
    if not lines:
        return "has a header but lists no recordings" if table.names_files and not columns.is_raven else ""
    for key, heading in (("labels.column", labels.column), ("group.column", group.column)):
        if heading is not None and columns.named(heading) is None:
            return f"has no column {heading!r}, which {key} names. {found}"
    if "label" not in place and not labels.default:
        lacks = "its label column is empty" if "label" in columns or labels.column else "no label column"
        return (
            f"has {len(lines):,} {'selections' if columns.is_raven else 'rows'} but {lacks}. {found}. "
            "Set labels.column to choose one, or labels.default to give every row one label"
        )
    if ("start" in columns) != ("end" in columns or ("start" in columns and "duration" in columns)):
        return f"needs both a start and an end column, or neither. {found}"
    if "start" not in columns and (unread := columns.unread_times()):
        return f"has times that are not understood: {', '.join(unread)}. Give seconds, in columns named start and end"
    if "start" not in place and "file" in place and (heading := _time_within_files(columns, place["file"], lines)):
        return (
            f"has times that are not understood: {heading} differs between the rows of one file. Give seconds, in "
            "columns named start and end, or delete that column if each label is for the whole file"
        )
    if "channel" in place and any(_cell(cells, place["channel"]) == "0" for _, cells in lines):
        return "counts channels from 0. Count them from 1"
    return ""


def _time_within_files(columns: Columns, file_column: int, lines: list[Line]) -> str:
    """The heading of a column that seems to place calls in time. Ignoring it would label whole recordings."""
    for index in columns.moments():
        first: dict[str, str] = {}
        for _, cells in lines:
            file, time = _cell(cells, file_column), _cell(cells, index)
            if file and time[:1].isdigit() and first.setdefault(file, time) != time:
                return columns.headings[index]
    return ""


class _RowReader:
    def __init__(self, columns: Columns, place: dict[str, int], lines: list[Line], default_label: str) -> None:
        self._columns = columns
        self._place = place
        self._default_label = default_label
        self.file_starts: set[float] = set()  # on the clock that runs across files
        self._width = len(columns.headings)
        # An absent column reads the empty cell that is added to the end of every row.
        self._text_places = [place.get(role, -1) for role in _TEXT_ROLES]
        self._time_places = {role: place[role] for role in _TIME_ROLES if role in place}
        self._needed = max(place.get(role, 0) for role in ("file", "start", "end")) + 1
        self._times = self._number_reader(lines, _TIME_ROLES)
        self._frequencies = self._number_reader(lines, ("low", "high", *_TIME_ROLES))

    def _number_reader(self, lines: list[Line], roles: tuple[str, ...]) -> NumberReader:
        indexes = [self._place[role] for role in roles if role in self._place]
        cells = (_cell(cells, index) for _, cells in (lines if indexes else ()) for index in indexes)
        return NumberReader(islice(cells, _CELLS_FOR_NUMBER_STYLE))

    def read(self, line: int, given: list[str]) -> Row:
        cells = given + [""] * max(self._width + 1 - len(given), 1)
        file, label, group, split, channel, licence, credit, url, end_file = [cells[i] for i in self._text_places]
        start, end, fault = self._span(cells) if self._time_places else (0.0, None, "")
        if (
            fault
            and not label
            and not is_audio(file)
            and not any(map(str.isdigit, cells[self._place.get("start", -1)]))
        ):
            return remark(line, given)
        label = label or self._default_label
        if len(given) > self._width and any(given[self._width :]):
            fault = f"too many fields ({len(given)} for {self._width} columns). Put quotes around a cell with a comma"
            start, end = 0.0, None if end is None else math.inf
        elif len(given) < self._needed and (fault or not label):
            fault = f"too few fields ({len(given)} for {self._width} columns)"
        if not fault and not label:
            fault = "no label"

        channel_number = self._channel(channel) if channel else None
        if channel and not channel_number:
            fault = fault or f"the channel {channel!r} is not a whole number from 1 up"
        split_name = split_named(split) if split else None
        if split and not split_name:
            fault = fault or f"the split {split!r} is not train, validation or test"
        low, high = self._frequency(cells, "low"), self._frequency(cells, "high")
        label, group, licence, credit = map(sys.intern, (label, group, licence, credit))
        return Row(
            line, file, label, start, end, fault, channel_number, low, high,
            group or None, split_name, licence, credit, url, "" if end_file == file else end_file,
        )  # fmt: skip

    def _span(self, cells: list[str]) -> tuple[float, float | None, str]:
        times: dict[str, float] = {}
        faults: dict[str, str] = {}
        for role, index in self._time_places.items():
            if cells[index]:
                try:
                    times[role] = self._times.seconds(cells[index], self._columns.scale(index))
                except ValueError as error:
                    faults[role] = f"the {role.replace('_', ' ')} {cells[index]!r} {error}"
        if not self._columns.is_raven and not {"start", "end"} & {*times, *faults}:
            return 0.0, None, ""
        if "end" not in times and "end" not in faults and {"start", "duration"} <= times.keys():
            times["end"] = round(times["start"] + times["duration"], 9)
        on_two_clocks = "file_offset" in self._time_places
        for role in ("start", "end", "file_offset")[: 2 + on_two_clocks]:
            if role not in times:
                known = {} if on_two_clocks else times
                fault = faults.get(role) or faults.get("duration") or f"no {role.replace('_', ' ')} time"
                return known.get("start", 0.0), known.get("end", math.inf), fault
        if on_two_clocks:
            self.file_starts.add(round(times["start"] - times["file_offset"], 1))
            return *times_within_file(times["start"], times["end"], times["file_offset"]), ""
        return times["start"], times["end"], ""

    def _channel(self, text: str) -> int | None:
        try:
            number = self._times.number(text)
        except ValueError:
            return None
        return int(number) if number >= 1 and number.is_integer() else None

    def _frequency(self, cells: list[str], role: str) -> float | None:
        """Frequencies only inform a choice of band, so a call is not lost for want of one."""
        if role not in self._place:
            return None
        try:
            hertz = self._frequencies.hertz(cells[self._place[role]], self._columns.scale(self._place[role]))
        except ValueError:
            return None
        return hertz if 0 <= hertz < math.inf else None

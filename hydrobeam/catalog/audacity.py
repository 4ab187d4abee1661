"""Audacity label tracks: start, end and label, each perhaps followed by a line of frequencies."""

import math
import re
from contextlib import suppress

from hydrobeam.catalog.cells import NumberReader
from hydrobeam.catalog.rows import Row, Table, remark
from hydrobeam.config.sources import LabelSettings
from hydrobeam.tables import Line

_FREQUENCY_MARK = "\\"
_NUMBER = re.compile(r"[+-]?\.?\d[\d.,:eE+-]*")


def is_label_line(cells: list[str]) -> bool:
    return len(cells) >= 2 and all(map(_NUMBER.fullmatch, cells[:2])) and not any(cells[3:])


def first_label_line(top: list[Line]) -> int | None:
    """Where the labels begin, under any title. None if these are other numbers, such as a recorder's sensor log."""
    first = next((index for index, (_, cells) in enumerate(top) if any(map(_NUMBER.fullmatch, cells[:2]))), None)
    if first is None or (first and len(top[first - 1][1]) > 1 and all(top[first - 1][1][:2])):
        return None
    lines = [cells for _, cells in top if is_label_line(cells)]
    numbers = NumberReader(cell for cells in lines for cell in cells[:2])
    regions = (_read_region(0, cells[0], cells[1], "any", numbers) for cells in lines)
    forwards = sum(not row.fault and row.start_seconds <= (row.end_seconds or 0) for row in regions)
    return first if forwards and forwards * 2 >= len(lines) else None


def read_audacity(lines: list[Line], labels: LabelSettings) -> Table:
    numbers = NumberReader(cell for _, cells in lines for cell in cells[: 3 if cells[0] == _FREQUENCY_MARK else 2])
    labelled = any(any(cells[2:]) for _, cells in lines if cells[0] != _FREQUENCY_MARK)
    rows: list[Row] = []
    for line, cells in lines:
        first, second, third = [*cells, "", ""][:3]
        if not third and not any(map(str.isdigit, first)) and first != _FREQUENCY_MARK:
            rows.append(remark(line, cells))
        elif first != _FREQUENCY_MARK:
            label = " ".join(cells[2:]).strip() if labelled else labels.default or ""
            rows.append(_read_region(line, first, second, label, numbers))
        elif rows:
            with suppress(ValueError):
                low, high = (hertz if hertz >= 0 else None for hertz in map(numbers.number, (second, third)))
                rows[-1] = rows[-1]._replace(low_hz=low, high_hz=high)
    table = Table("audacity", rows)
    if rows and not labelled and not labels.default:
        table.fault = f"has {len(rows):,} regions but no label on any. Set labels.default to give them all one label"
    return table


def _read_region(line: int, start: str, end: str, label: str, numbers: NumberReader) -> Row:
    times = [0.0, math.inf]
    fault = ""
    for index, (name, text) in enumerate((("start", start), ("end", end))):
        try:
            times[index] = numbers.seconds(text)
        except ValueError as error:
            fault = fault or f"the {name} {text!r} {error}"
    return Row(line, "", label, times[0], times[1], fault or ("" if label else "no label"))

"""What is particular to Raven selection tables: a row for each view, and two clocks."""

from collections.abc import Collection, Sequence

from hydrobeam.catalog.columns import Columns
from hydrobeam.catalog.rows import Row
from hydrobeam.tables import Line

_OFFSET_ROUNDING_SECONDS = 0.001
_SHORTEST_FILE_SECONDS = 0.5


def one_row_per_selection(rows: list[Row], lines: list[Line], columns: Columns) -> list[Row]:
    """Raven lists a selection once for each view. Keep the row that has a label, and the spectrogram's."""
    if "selection" not in columns or "view" not in columns:
        return rows
    places = columns.all_for("selection")[0], columns.all_for("view")[0]
    views: dict[object, dict[str, Row]] = {}
    for row, (_, cells) in zip(rows, lines, strict=True):
        selection, view = (cells[place] if place < len(cells) else "" for place in places)
        key: object = (selection, row.file, row.channel, row.start_seconds, row.end_seconds)
        if view in views.get(key, ()):
            key = row.line  # the same view again is another row, not another view
        views.setdefault(key, {})[view] = row

    kept = []
    for by_view in views.values():
        best_first = sorted(by_view, key=lambda view: not view.lower().startswith("spectrogram"))
        by_label: dict[str, Row] = {}
        for view in best_first:
            by_label.setdefault(by_view[view].label, by_view[view])
        kept += [row for label, row in by_label.items() if label or len(by_label) == 1]
    return kept


def times_within_file(begin: float, end: float, file_offset: float) -> tuple[float, float]:
    """Begin Time runs on across a sequence of files. File Offset is within one, but has fewer decimals."""
    if abs(begin - file_offset) < _OFFSET_ROUNDING_SECONDS:
        return begin, end
    return file_offset, round(file_offset + end - begin, 9)


def spans_files(file_starts: Collection[float]) -> bool:
    """Given each selection's Begin Time less its File Offset."""
    return max(file_starts, default=0) - min(file_starts, default=0) >= _SHORTEST_FILE_SECONDS


def clock_runs_on(files: Sequence[tuple[float, float]]) -> bool:
    """Whether times could count on across files, given each file's earliest start and its length.

    They cannot if one file's selections begin before the file with the first selection has ended.
    """
    if len(files) < 2:
        return False
    (_, first_length), (second_start, _), *_ = sorted(files)
    return second_start >= first_length

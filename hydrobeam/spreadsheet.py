"""CSV files that people open in spreadsheets, where text must not turn into a formula."""

import csv
import io
import re
from collections.abc import Iterable, Mapping, Sequence

from hydrobeam import storage

# Leading apostrophes count too, so that unescape_cell is an exact inverse.
_FORMULA = re.compile(r"'*[=+\-@\t\r]")


def escape_cell(text: str) -> str:
    """A dash alone is no formula. It names standard input."""
    return f"'{text}" if _FORMULA.match(text) and text != "-" else text


def unescape_cell(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text


def csv_line(cells: Iterable[object]) -> bytes:
    """In UTF-8. Numbers are written as they are, and None leaves its cell empty."""
    text = io.StringIO(newline="")
    csv.writer(text).writerow([escape_cell(cell) if isinstance(cell, str) else cell for cell in cells])
    return text.getvalue().encode(errors="backslashreplace")


def write_csv(location: str, columns: Sequence[str], rows: Iterable[Mapping[str, object]]) -> None:
    with storage.open_write(location) as file:
        file.write(csv_line(columns))
        file.writelines(csv_line(map(row.get, columns)) for row in rows)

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


def write_csv(location: str, columns: Sequence[str], rows: Iterable[Mapping[str, object]]) -> None:
    """Write UTF-8 CSV. Numbers are written as they are; a missing value or None leaves its cell empty."""
    with storage.open_write(location) as file:
        text = io.TextIOWrapper(file, encoding="utf-8", errors="backslashreplace", newline="")
        writer = csv.writer(text)
        writer.writerow(map(escape_cell, columns))
        for row in rows:
            writer.writerow(escape_cell(cell) if isinstance(cell, str) else cell for cell in map(row.get, columns))
        text.detach()

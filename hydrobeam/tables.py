"""Rows of text from CSV, TSV and xlsx files, as people and spreadsheets save them."""

import csv
import io
import logging
import re
from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

from hydrobeam import storage
from hydrobeam.errors import InputError
from hydrobeam.spreadsheet import unescape_cell

MAX_TABLE_BYTES = 1_000_000_000
MAX_TABLE_ROWS = 5_000_000
HEADER_WITHIN_ROWS = 50

_SEPARATORS = "\t;,|"  # on equal evidence the earlier one wins: commas also occur in numbers

Line = tuple[int, list[str]]
HeaderTest = Callable[[list[str]], bool]

log = logging.getLogger(__name__)


class NotATableError(InputError):
    """The file is some other kind of document."""


class BinaryFileError(NotATableError):
    """The file is not a document at all."""


class Sheet(NamedTuple):
    rows: Iterator[Line]
    notices: list[str]


def read_rows(location: str) -> Iterator[Line]:
    """The line number and the stripped cells of each row that is not empty."""
    sheet = read_sheet(location)
    for notice in sheet.notices:
        log.warning("%s: %s", location, notice)
    return sheet.rows


def read_sheet(location: str, is_header: HeaderTest = lambda cells: True) -> Sheet:
    """Like read_rows. Where there is a choice of separator or worksheet, `is_header` settles it."""
    try:
        _check_size(location, storage.size_bytes(location))
        content = storage.read_bytes(location)
    except OSError as error:
        raise InputError(f"{location} cannot be read: {error.strerror or 'no such file'}") from None
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        raise NotATableError(f"{location} is an old or password-protected Office file. Save it as xlsx or CSV")
    read = _read_workbook if content.startswith(b"PK\x03\x04") else _read_text
    return read(location, content, is_header)


def _check_size(location: str, size_bytes: int) -> None:
    if size_bytes > MAX_TABLE_BYTES:
        raise InputError(f"{location} is over the limit of {MAX_TABLE_BYTES:,} bytes for a table. Split it in parts")


def _check_rows(location: str, rows: int) -> None:
    if rows > MAX_TABLE_ROWS:
        raise InputError(f"{location} is over the limit of {MAX_TABLE_ROWS:,} rows for a table. Split it in parts")


def _read_text(location: str, content: bytes, is_header: HeaderTest) -> Sheet:
    from bs4.dammit import UnicodeDammit

    decoded = UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"]) if content else None
    text = (decoded and decoded.unicode_markup) or ""
    encoding = (decoded and decoded.original_encoding) or "utf-8"
    if "\0" in text:
        raise BinaryFileError(f"{location} is not a table: it is neither xlsx nor text in UTF-8")
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    _check_rows(location, text.count("\n"))
    lines = text.split("\n")
    if re.fullmatch(r'"?sep=."?\s*', lines[0]):  # a hint to Excel, not a row
        lines[0] = ""

    def evidence(separator: str) -> tuple[bool, int]:
        top = [cells for _, cells in islice(_split_lines(lines, separator), HEADER_WITHIN_ROWS)]
        return any(len(cells) > 1 and is_header(cells) for cells in top), -sum(len(cells) == 1 for cells in top)

    notices = [] if encoding.startswith("utf") else [f"not UTF-8, so read as {encoding}. Check its accented letters"]
    if decoded and decoded.contains_replacement_characters:
        notices = ["some of its bytes are not valid text, and were replaced. Check its accented letters"]
    return Sheet(_split_lines(lines, max(_SEPARATORS, key=evidence)), notices)


def _split_lines(lines: list[str], separator: str) -> Iterator[Line]:
    index = 0
    while index < len(lines):
        line = lines[index]
        cells, used = _split_quoted(lines, index, separator) if '"' in line else (line.split(separator), 1)
        cells = [cell.strip() for cell in cells]
        if "'" in line:
            cells = [unescape_cell(cell).strip() for cell in cells]
        if any(cells):
            yield index + 1, cells
        index += used


def _split_quoted(lines: list[str], index: int, separator: str) -> tuple[list[str], int]:
    """The cells of the row that starts at this line, and how many lines it takes."""
    line = lines[index]
    following = (lines[number] + "\n" for number in range(index, len(lines)))
    reader = csv.reader(following, delimiter=separator, skipinitialspace=True, strict=True)
    try:
        cells = next(reader)
        # Raven and Audacity never quote, so a note may open a quote that a later row seems to close.
        spanned = [text for text in lines[index : index + reader.line_num] if text]
        swallows_rows = len(spanned) > 1 and all(text.count("\t") >= max(len(cells) - 1, 1) for text in spanned)
        if separator != "\t" or not swallows_rows:
            return cells, reader.line_num
    except csv.Error:
        pass
    cell = rf'(?:^|[{separator}])(?: *"((?:[^"]|"")*)" *(?=[{separator}]|$)|([^{separator}]*))'
    padded = f" {line}"  # so that an empty first cell is matched apart from the second
    return [quoted.replace('""', '"') or bare for quoted, bare in re.findall(cell, padded)], 1


def _read_workbook(location: str, content: bytes, is_header: HeaderTest) -> Sheet:
    import zipfile

    import openpyxl

    try:
        _check_size(location, sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(content)).infolist()))
        book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
        pages = [page for page in book.worksheets if page.sheet_state == "visible"]

        def rows_of(page: int) -> Iterator[Line]:
            pages[page].reset_dimensions()  # some writers state a wrong size
            for number, values in enumerate(pages[page].iter_rows(values_only=True), 1):
                _check_rows(location, number)
                if any(cells := [_cell_text(value) for value in values]):
                    yield number, cells

        fitting = [
            page
            for page in range(len(pages))
            if any(is_header(cells) for _, cells in islice(rows_of(page), HEADER_WITHIN_ROWS))
        ] or [0]
        rows = list(rows_of(fitting[0]))
    except InputError:
        raise
    except Exception as error:  # openpyxl passes on whatever its ZIP and XML parsers raise
        raise NotATableError(f"{location} is not a readable xlsx workbook ({error})") from None
    read, *others = (repr(pages[page].title) for page in fitting)
    return Sheet(iter(rows), [f"only the sheet {read} was read, not {', '.join(others)}"] if others else [])


def _cell_text(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else unescape_cell(str(value)).strip()

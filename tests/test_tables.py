import csv
import datetime
import io

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hydrobeam import spreadsheet, storage, tables
from hydrobeam.errors import InputError
from hydrobeam.tables import read_rows, read_sheet

LOCATION = "memory://tables/table.csv"
cells = st.text("ab é,;|\t\n\"'=-1", max_size=6)


def rows_of(content):
    storage.write_bytes(LOCATION, content if isinstance(content, bytes) else content.encode())
    return list(read_rows(LOCATION))


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_every_way_of_saving_gives_the_same_rows(separator, ending, encoding):
    text = ending.join(["name,label", "", " a.wav , béluga", ",", "b.wav,007"]).replace(",", separator)
    assert rows_of(text.encode(encoding)) == [(1, ["name", "label"]), (3, ["a.wav", "béluga"]), (5, ["b.wav", "007"])]


def test_a_guessed_encoding_is_reported(caplog):
    rows_of("a,béluga".encode("cp1252"))
    assert "not UTF-8" in caplog.text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a;b\n1,5;2,5", [(1, ["a", "b"]), (2, ["1,5", "2,5"])]),
        ("a,b\nx,one; two", [(1, ["a", "b"]), (2, ["x", "one; two"])]),
        ('a,b\n1,";x\n;y\n;z"', [(1, ["a", "b"]), (2, ["1", ";x\n;y\n;z"])]),
        ("sep=;\na;b", [(2, ["a", "b"])]),
        ('a,"two\nlines"\nb,c', [(1, ["a", "two\nlines"]), (3, ["b", "c"])]),
        ('a\t"faint\t1\nb\t\t2', [(1, ["a", '"faint', "1"]), (2, ["b", "", "2"])]),
        ('a\t"faint\t1\nb\t5"\t2', [(1, ["a", '"faint', "1"]), (2, ["b", '5"', "2"])]),
        ('a,"Lab,\nOslo, 2021"', [(1, ["a", "Lab,\nOslo, 2021"])]),
        (',"big" whale,"a, b"', [(1, ["", '"big" whale', "a, b"])]),
        ("", []),
    ],
)
def test_separators_and_quotes(text, expected):
    assert rows_of(text) == expected


@given(st.lists(st.tuples(st.just("id"), cells, cells), max_size=5), st.sampled_from(",;\t"))
def test_reads_what_the_csv_module_writes(rows, separator):
    rows = [[cell.replace("\n", " ").replace("'", "") for cell in row] for row in [("a", "b", "c"), *rows]]
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(rows)
    assert [row for _, row in rows_of(text.getvalue())] == [[cell.strip() for cell in row] for row in rows]


@given(st.lists(cells.map(str.strip), max_size=5))
def test_reads_back_escaped_cells(texts):
    spreadsheet.write_csv(LOCATION, ["id", "text"], [{"id": 1, "text": text} for text in texts])
    assert [row[1] for _, row in read_rows(LOCATION)][1:] == texts


def test_workbook_cells_are_text_and_the_sheet_with_the_header_is_chosen(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["About this survey"])
    page = book.create_sheet("calls")
    for row in (["path", "label"], [], ["007", 7.0, 1.25, datetime.time(0, 1, 2), None, " x "]):
        page.append(row)
    book.save(tmp_path / "calls.xlsx")
    sheet = read_sheet(str(tmp_path / "calls.xlsx"), lambda cells: "path" in cells)
    assert list(sheet.rows) == [(1, ["path", "label"]), (3, ["007", "7", "1.25", "00:01:02", "", "x"])]
    assert "not 'calls'" in read_sheet(str(tmp_path / "calls.xlsx")).notices[0]


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"PK\x03\x04junk", "not a readable xlsx"), (b"\xd0\xcf\x11\xe0", "Save it as xlsx"), (b"a\0b", "not a table")],
)
def test_other_files_are_refused(content, cause):
    with pytest.raises(InputError, match=cause):
        rows_of(content)


def test_a_missing_file_is_bad_input(tmp_path):
    with pytest.raises(InputError, match="No such file"):
        read_rows(str(tmp_path / "none.csv"))


@pytest.mark.parametrize(("limit", "unit"), [("MAX_TABLE_BYTES", "bytes"), ("MAX_TABLE_ROWS", "rows")])
def test_limits(monkeypatch, limit, unit):
    monkeypatch.setattr(tables, limit, 5)
    with pytest.raises(InputError, match=f"limit of 5 {unit}"):
        rows_of("a,b\n" * 6)

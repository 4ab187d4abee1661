import pytest
from hypothesis import given
from hypothesis import strategies as st

from hydrobeam import storage
from hydrobeam.spreadsheet import escape_cell, unescape_cell


@given(st.text("'=+-@\ta1 "))
def test_escaping_disarms_formulas_and_can_be_undone(text):
    assert text == "-" or not escape_cell(text).startswith(("=", "+", "-", "@", "\t"))
    assert unescape_cell(escape_cell(text)) == text


def test_a_dash_alone_is_written_plain_and_read_either_way():
    assert escape_cell("-") == unescape_cell("'-") == "-"


def test_a_failed_write_keeps_the_old_file(tmp_path):
    def fail_half_way():
        with storage.open_write(str(tmp_path / "file")) as file:
            file.write(b"new")
            raise KeyboardInterrupt

    (tmp_path / "file").write_text("old")
    with pytest.raises(KeyboardInterrupt):
        fail_half_way()
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_names_are_never_patterns(tmp_path):
    for name in ("a1", "a[1]", "a::b"):
        storage.write_bytes(str(tmp_path / name), name.encode())
    storage.remove(str(tmp_path / "a[1]"))
    assert storage.names_in(str(tmp_path)) == ["a1", "a::b"]


def test_listing_follows_links_but_not_in_circles(tmp_path):
    (tmp_path / "elsewhere").mkdir()
    (tmp_path / "elsewhere/1.wav").write_text("x")
    (tmp_path / "in").mkdir()
    (tmp_path / "in/whale").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "in/loop").symlink_to(tmp_path / "in")
    assert storage.list_files(str(tmp_path / "in")) == [(str(tmp_path / "in/whale/1.wav"), 1)]

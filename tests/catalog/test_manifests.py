import shutil

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hydrobeam import spreadsheet, storage
from hydrobeam.errors import InputError
from tests.catalog.making import catalog_of, events_of, skipped_in, write_text, write_wav, write_wavs


@pytest.fixture
def manifest(tmp_path):
    write_wavs(tmp_path, "a.wav", "b.wav")
    return lambda *lines: write_text(tmp_path / "calls.csv", *lines)


def test_every_column(manifest):
    header = "path,label,start,end,channel,group,split,licence,credit,source_url"
    (recording,) = catalog_of(manifest(header, 'a.wav,NA,1,2,1,reef,Val,CC0,"Lab, Oslo",https://x.test/a')).recordings
    assert [event[:4] for event in recording.events] == [("NA", 1, 2, None)]
    assert (recording.group, recording.group_origin, recording.split) == ("reef", "column", "validation")
    assert (recording.licence, recording.credit, recording.source_url) == ("CC0", "Lab, Oslo", "https://x.test/a")


@pytest.mark.parametrize(
    "lines",
    [
        (",filename,start,end,label", "0,a.wav,1.5,2,x"),
        ("begin_time,end_time,filename,call_length,label", "1.5,2,a,0.5,x"),
        ("filename,offset,duration,label", "a.wav,1.5,0.5,x"),
        ("File Name,Onset (s),Offset (s),Species", "A.WAV,1.5,2,x"),
        ("file,start_ms,end_ms,label", "a.wav,1500,2000,x"),
        ("Survey, 2023", "Recording;reef north", "", "path;start;end;label", "a.wav;1,5;2;x"),
        ("path,start,end,label", "a.wav,1.5,2,x", "path,start,end,label"),
        ("path,start,end,label,score", r"C:\field\a.wav,1.5,2,x,0.9"),
    ],
)
def test_layouts(manifest, lines):
    catalog = catalog_of(manifest(*lines))
    assert (events_of(catalog), catalog.problems) == ([("a.wav", 1.5, 2, "x")], [])


def test_workbook(tmp_path):
    write_wav(tmp_path / "a.wav")
    book = openpyxl.Workbook()
    for row in (["Calls"], ["path", "start", "end", "label"], ["a.wav", 1, 2.5, 7]):
        book.active.append(row)
    book.save(tmp_path / "calls.xlsx")
    assert events_of(catalog_of(tmp_path / "calls.xlsx")) == [("a.wav", 1, 2.5, "7")]


@pytest.mark.parametrize(
    ("row", "cause", "unknown"),
    [
        ("a.wav,5,4,x", "before it starts", [(4, 5)]),
        ("a.wav,-1,3,x", "negative", [(0, 3)]),
        ("a.wav,40,41,x", "beyond the end of a.wav (10 s)", []),
        ("a.wav,?,3,x", "the start '?' is not a number", [(0, 3)]),
        ("a.wav,7,,x", "no end time", [(7, 10)]),
        ("a.wav,7", "too few fields", [(7, 10)]),
        ("a.wav,4,5,4,7,x", "too many fields", [(0, 10)]),
        ("a.wav,4,5,", "no label", [(4, 5)]),
        ("a.wav,4,4,x", "no duration", [(3, 5)]),
        ("a.wav,1,2,x", "repeats line 2", []),
        (",4,5,x", "names no file", [(4, 5)]),
        ("Total,,9,", "not a row of data", []),
    ],
)
def test_a_faulty_row_is_named_and_never_becomes_background(manifest, row, cause, unknown):
    table = manifest("path,start,end,label", "a.wav,1,2,x", row)
    catalog = catalog_of(table)
    (problem,) = catalog.problems
    assert problem.startswith(f"{table}, line 3: ")
    assert cause in problem
    assert events_of(catalog) == [("a.wav", 1, 2, "x")]
    assert [list(recording.unknown_spans) for recording in catalog.recordings] == [unknown]


def test_an_event_is_cut_at_the_end_of_its_file(manifest):
    catalog = catalog_of(manifest("path,start,end,label", "a.wav,9,12,x", "b.wav,9,10.01,x"))
    assert events_of(catalog) == [("a.wav", 9, 10, "x"), ("b.wav", 9, 10, "x")]
    assert ["line 2" in problem for problem in catalog.problems] == [True]


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        (["path,label"], "lists no recordings"),
        (["path,depth", "a.wav,3"], "no label column. The columns found are: path, depth"),
        (["path,label", "c.wav,x"], "names no file that could be found"),
        (["path,start,label", "a.wav,1,x"], "both a start and an end"),
        (["path,start_sample,end_sample,label", "a.wav,1,2,x"], "not understood: start_sample, end_sample"),
        (["path,Call start (s),Call end (s),label", "a.wav,1,2,x"], "not understood: Call start"),
        (["path,time,duration,label", "a.wav,1,1,x", "a.wav,5,1,y"], "not understood: time differs"),
        (["path,file_start,file_end,label", "a.wav,1,2,x", "a.wav,5,6,x"], "not understood: file_start differs"),
        (["path,start,end,label", "a.wav,1000,2000,x"], "every row starts beyond"),
        (["path,start,end,label", "a.wav,5,900,x", "a.wav,1000,2000,x", "a.wav,3000,4000,x"], "2 of 3 rows"),
        (["path,channel,label", "a.wav,0,x", "b.wav,1,x"], "counts channels from 0"),
        (["path,channel,label", "a.wav,2,x"], "names channel 2, but a.wav has 1"),
        (["path,split,label", "a.wav,fold1,x"], "the split 'fold1' is not"),
        (["who,what", "me,x"], "is not a manifest.*who, what"),
    ],
)
def test_a_table_with_nothing_usable_says_why(manifest, lines, cause):
    with pytest.raises(InputError, match=cause):
        catalog_of(manifest(*lines))


def test_every_file_is_accounted_for(manifest, tmp_path):
    (tmp_path / "bad.wav").write_bytes(b"")
    lines = "a.wav,,,x", "a.wav,,,y", "b.wav,,,", "gone.wav,,,x", "bad.wav,1,2,x"
    catalog = catalog_of(manifest("path,start,end,label", *lines))
    assert events_of(catalog) == [("a.wav", 0, None, "x"), ("a.wav", 0, None, "y")]
    skipped = skipped_in(catalog)
    assert skipped.keys() == {"b.wav", "gone.wav", "bad.wav"}
    assert ("no label" in skipped["b.wav"], skipped["gone.wav"]) == (True, "no such file")


def test_whole_file_rows_open_no_audio(manifest, tmp_path):
    (tmp_path / "a.wav").write_bytes(b"not audio")
    assert skipped_in(catalog_of(manifest("path,label", "a.wav,x"))) == {}


def test_label_column_and_default(manifest):
    table = manifest("path,label,Ecotype", "a.wav,orca,resident")
    assert events_of(catalog_of(table, column="ecotype", default="z"))[0][3] == "resident"
    with pytest.raises(InputError, match="no column 'pod'"):
        catalog_of(table, column="pod")
    assert events_of(catalog_of(manifest("path", "a.wav"), default="z")) == [("a.wav", 0, None, "z")]


def test_rows_that_disagree_on_group_or_split(manifest):
    lines = "a.wav,1,2,x,g,train", "a.wav,7,8,x,h,test", "b.wav,,,x,g,train", "b.wav,,,y,g,test"
    timed, whole = catalog_of(manifest("path,start,end,label,group,split", *lines)).recordings
    assert [(event.group, event.split) for event in timed.events] == [("g", "train"), ("h", "test")]
    assert "different splits" in whole.skip_reason


def test_names_do_not_change_when_the_data_moves(tmp_path):
    write_wavs(tmp_path / "here", "audio/a.wav", "audio/deep/b.wav")
    write_text(tmp_path / "here/tables/m.csv", "path,label", r"..\audio\a.wav,x", "../audio/deep/b.wav,x")
    shutil.copytree(tmp_path / "here", tmp_path / "far/there")
    for place in ("here", "far/there"):
        names = [recording.name for recording in catalog_of(tmp_path / place / "tables/m.csv").recordings]
        assert names == ["../audio/a.wav", "../audio/deep/b.wav"]


def test_absolute_paths_give_relative_names(tmp_path):
    write_wavs(tmp_path, "audio/n/a.wav", "audio/s/a.wav")
    table = write_text(tmp_path / "tables/m.csv", "path,label", *(f"{tmp_path}/audio/{s}/a.wav,x" for s in "ns"))
    assert [recording.name for recording in catalog_of(table).recordings] == ["n/a.wav", "s/a.wav"]


def test_a_namesake_never_stands_in_for_a_missing_file(tmp_path):
    write_wavs(tmp_path / "audio", "north/a.wav", "north/b.wav", "south/b.wav", "north/c.wav", "d.wav")
    paths = "south/a.wav", "b.wav", "c.wav", r"E:\north\b.wav", "east/d.wav", "west/d.wav"
    table = write_text(tmp_path / "m.csv", "path,label", *(f"{path},x" for path in paths))
    catalog = catalog_of(table, audio=tmp_path / "audio")
    assert [event[0] for event in events_of(catalog)] == ["north/b.wav", "north/c.wav"]
    assert skipped_in(catalog) == {
        "south/a.wav": "no such file",
        "b.wav": "it could mean north/b.wav or south/b.wav",
        "east/d.wav": "no such file",
        "west/d.wav": "no such file",
    }


def test_audio_option_naming_one_file_picks_its_rows(manifest, tmp_path):
    catalog = catalog_of(manifest("path,start,end,label", "a.wav,1,2,x", "b.wav,3,4,y"), audio=tmp_path / "b.wav")
    assert (events_of(catalog), list(skipped_in(catalog))) == ([("b.wav", 3, 4, "y")], ["a.wav"])


def test_a_bucket_with_many_files():
    names = [f"clips/{number:02}.wav" for number in range(40)]
    for name in names[1:]:
        storage.write_bytes(f"memory:///bucket/{name}", b"123")
    spreadsheet.write_csv("memory:///bucket/m.csv", ["path", "label"], [{"path": n, "label": "=x"} for n in names])
    catalog = catalog_of("memory:///bucket/m.csv")
    assert events_of(catalog) == [(name, 0, None, "=x") for name in names[1:]]
    assert [recording.size_bytes for recording in catalog.recordings] == [0] + [3] * 39


@given(st.lists(st.tuples(st.integers(-3, 14), st.integers(-3, 14), st.sampled_from(["x", ""])), max_size=8))
def test_no_marked_time_is_left_as_background(manifest, rows):
    lines = (f"a.wav,{start},{end},{label}" for start, end, label in rows)
    (recording,) = catalog_of(manifest("path,start,end,label", "a.wav,0,0.1,x", *lines)).recordings
    spans = [*recording.unknown_spans, *(event[1:3] for event in recording.events)]
    assert all(0 <= start < end <= 10 for start, end in spans)
    for second in (s for row in rows for s in range(max(min(row[:2]), 0), min(max(row[:2]), 10))):
        assert any(start <= second + 0.5 <= end for start, end in spans)


def test_times_that_describe_whole_files_are_ignored(manifest):
    rows = "a.wav,x,06:00,06:10", "a.wav,y,06:00,06:10", "b.wav,x,07:00,07:10"
    catalog = catalog_of(manifest("path,label,recording_start_time,recording_end_time", *rows))
    assert events_of(catalog) == [("a.wav", 0, None, "x"), ("a.wav", 0, None, "y"), ("b.wav", 0, None, "x")]


def test_a_frequency_may_carry_its_unit(manifest):
    catalog = catalog_of(manifest("path,start,end,label,low_hz,high_hz", "a.wav,1,2,x,60 Hz,1.5kHz"))
    assert catalog.recordings[0].events[0][4:6] == (60, 1500)

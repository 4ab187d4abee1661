"""Raven tables and Audacity labels."""

from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hydrobeam.errors import InputError
from tests.catalog.making import RAVEN, catalog_of, events_of, write_raven, write_text, write_wav, write_wavs


@pytest.fixture
def table(tmp_path):
    write_wavs(tmp_path, "a.wav", "b.wav")
    return tmp_path / "a.Table.1.selections.txt"


def test_two_views_are_one_selection_for_each_channel(table, tmp_path):
    write_wav(tmp_path / "a.wav", channels=2)
    views = ("Waveform 1\t{}\t1\t2\t0\t500\t", "Spectrogram 1\t{}\t1\t2\t100\t200\tup")
    rows = ["1\t" + view.format(channel) for channel in (1, 2) for view in views]
    catalog = catalog_of(write_text(table, f"{RAVEN}\tAnnotation", *rows))
    assert [event[:6] for event in catalog.recordings[0].events] == [("up", 1, 2, n, 100, 200) for n in (1, 2)]
    assert catalog.problems == []


def test_the_choice_of_label_column_is_reported_and_can_be_changed(table):
    write_raven(table, (1, 2, "", "right whale", "upcall"), columns="Annotation\tSpecies\tCall Type")
    assert "'Call Type', not 'Species'" in catalog_of(table).problems[0]
    chosen = catalog_of(table, column="Species")
    assert (events_of(chosen), chosen.problems) == ([("a.wav", 1, 2, "right whale")], [])


def test_a_table_without_labels_needs_a_default(table):
    write_raven(table, (1, 2), (3, 4), columns="")
    with pytest.raises(InputError, match="2 selections but no label column"):
        catalog_of(table)
    assert [event[3] for event in events_of(catalog_of(table, default="up"))] == ["up", "up"]


def test_the_default_does_not_fill_a_gap_in_a_label_column(table):
    catalog = catalog_of(write_raven(table, (1, 2, "up"), (3, 4, "")), default="up")
    assert (len(events_of(catalog)), catalog.recordings[0].unknown_spans) == (1, ((3, 4),))


@pytest.mark.parametrize("lines", [[], [RAVEN]])
def test_an_empty_table_means_reviewed(table, lines):
    (recording,) = catalog_of(write_text(table, *lines)).recordings
    assert (recording.name, recording.events, recording.skip_reason) == ("a.wav", (), "")


def test_file_offset_is_the_clock_within_a_file(table):
    selections = (1.00004, 2, r"E:\x\a.wav", "1.0000", "up"), (13, 14.5, r"E:\x\b.wav", 3, "up")
    write_raven(table, *selections, columns="Begin Path\tFile Offset (s)\tAnnotation")
    assert events_of(catalog_of(table)) == [("a.wav", 1.00004, 2, "up"), ("b.wav", 3, 4.5, "up")]


def test_without_an_offset_times_are_used_only_if_they_cannot_run_on(table, tmp_path):
    write_wav(tmp_path / "b.wav", 20)
    write_raven(table, (1, 2, "a.wav", "up"), (3, 4, "b.wav", "up"), columns="Begin File\tAnnotation")
    assert events_of(catalog_of(table)) == [("a.wav", 1, 2, "up"), ("b.wav", 3, 4, "up")]
    write_raven(table, (1, 2, "a.wav", "up"), (13, 14, "b.wav", "up"), columns="Begin File\tAnnotation")
    with pytest.raises(InputError, match="run on across files"):
        catalog_of(table)


def test_offsets_into_files_that_are_not_named_are_refused(table):
    write_raven(table, (1, 2, 1, "up"), (13, 14, 3, "up"), columns="File Offset (s)\tAnnotation")
    with pytest.raises(InputError, match="spans several files"):
        catalog_of(table)
    write_raven(table, (11, 12, 1, "up"), (13.0004, 14, 3, "up"), columns="File Offset (s)\tAnnotation")
    assert [event[1] for event in events_of(catalog_of(table))] == [1, 3]


def test_a_selection_across_two_files_is_two_events(table):
    columns = "Begin File\tEnd File\tFile Offset (s)\tAnnotation"
    catalog = catalog_of(write_raven(table, (29, 31.5, "a.wav", "b.wav", 9, "ship"), columns=columns))
    assert events_of(catalog) == [("a.wav", 9, 10, "ship"), ("b.wav", 0, 1.5, "ship")]
    assert "crosses from a.wav into b.wav" in catalog.problems[0]


def test_a_renamed_recording_is_found_by_the_name_of_its_table(table):
    catalog = catalog_of(write_raven(table, (1, 2, "old.aif", "up"), columns="Begin File\tAnnotation"))
    assert events_of(catalog) == [("a.wav", 1, 2, "up")]
    assert "names old.aif, but was applied to a.wav" in catalog.problems[0]


def test_audacity_labels(table):
    catalog = catalog_of(write_text(table, "1,5\t2\t7", "\\\t100\t-1", "4\t4\tpoint", "6\t7\t", "Total\t13"))
    (recording,) = catalog.recordings
    assert [event[:6] for event in recording.events] == [("7", 1.5, 2, None, 100, None)]
    assert recording.unknown_spans == ((3, 5), (6, 7))
    assert len(catalog.problems) == 3


def test_a_table_that_pairs_with_nothing_asks_for_the_audio(table, tmp_path):
    labels = write_text(tmp_path / "a_02.txt", "1\t2\tup")
    with pytest.raises(InputError, match="--audio"):
        catalog_of(labels)
    assert events_of(catalog_of(labels, audio=tmp_path / "b.wav")) == [("b.wav", 1, 2, "up")]


spans = st.tuples(st.integers(0, 8999), st.integers(1, 1000)).map(lambda ms: (ms[0] / 1000, sum(ms) / 1000))


@given(st.dictionaries(spans, st.sampled_from(["NA", "007", "fin/sei, 20 Hz", '"up', "clip"])), st.sampled_from(".,"))
def test_both_formats_read_back(table, calls, mark):
    rows = [(*(f"{time:.6f}".replace(".", mark) for time in span), label) for span, label in calls.items()]
    expected = sorted(("a.wav", *span, label) for span, label in calls.items())
    assert events_of(catalog_of(write_raven(table, *rows))) == expected
    assert events_of(catalog_of(write_text(table, *map("\t".join, rows)))) == expected


WORDS = [*RAVEN.split("\t"), "Begin File", "End File", "File Offset (s)", "label", "path", "start", "end", "duration"]
CELLS = ["a.wav", "b.wav", "c.wav", "", "0", "1", "2,5", "1,250", "-1", "99", "0:01", "x", '"', "\\", "1e308"]


@given(
    st.lists(st.sampled_from(WORDS), max_size=8),
    st.lists(st.lists(st.sampled_from(CELLS), max_size=8), max_size=5),
    st.sampled_from("\t;"),
)
def test_any_table_is_read_or_refused(table, header, rows, separator):
    with suppress(InputError):
        catalog = catalog_of(write_text(table, *map(separator.join, [header, *rows])), default="x")
        assert all(end is None or 0 <= start < end <= 10 for _, start, end, _ in events_of(catalog))

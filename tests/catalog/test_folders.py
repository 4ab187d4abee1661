import pytest

from hydrobeam.errors import InputError
from tests.catalog.making import catalog_of, events_of, skipped_in, write_raven, write_text, write_wavs


def labels_of(catalog):
    return {name: label for name, _, _, label in events_of(catalog)}


def test_class_folders_among_stray_files(tmp_path):
    write_wavs(tmp_path, "ship/a.WAV", "whale/deep/b.wav", "loose.wav", "ship/._a.wav", ".trash/c.wav")
    write_text(tmp_path / "notes.txt", "Recorded in May, 2021", "1 2 3")
    write_text(tmp_path / "ship/empty.txt")
    write_text(tmp_path / "ship/a.temp.csv", "unix time,temperature", "1,12.5")
    write_text(tmp_path / "ship/a.accel.csv", "1600000000,12.5,3")
    write_text(tmp_path / "metadata.csv", "file,species", "ship/a.WAV,none")
    write_text(tmp_path / "found.csv", "path,start,end,label,score", "ship/a.WAV,0,1,whale,0.9")
    write_raven(tmp_path / "old.Table.1.selections.txt", (1, 2, "up"))
    (tmp_path / "budget.xlsx").write_bytes(b"PK\x03\x04")
    catalog = catalog_of(tmp_path)
    assert labels_of(catalog) == {"ship/a.WAV": "ship", "whale/deep/b.wav": "whale"}
    assert list(skipped_in(catalog)) == ["loose.wav"]
    assert any("metadata.csv was not read" in problem for problem in catalog.problems)


def test_the_default_labels_loose_files(tmp_path):
    write_wavs(tmp_path, "a.wav", "ship/b.wav")
    assert labels_of(catalog_of(tmp_path, default="sea")) == {"a.wav": "sea", "ship/b.wav": "ship"}


def test_top_folders_named_after_splits(tmp_path):
    write_wavs(tmp_path, "Train/ship/a.wav", "val/whale/b.wav")
    found = [(recording.events[0].label, recording.split) for recording in catalog_of(tmp_path).recordings]
    assert found == [("ship", "train"), ("whale", "validation")]


def test_a_manifest_speaks_for_its_folder(tmp_path):
    write_wavs(tmp_path, "x/a.wav", "y/b.wav")
    write_text(tmp_path / "manifest.csv", "path,label", "x/a.wav,orca")
    write_text(tmp_path / "metadata.csv", "path,start,end,label", "y/b.wav,1,2,other")
    catalog = catalog_of(tmp_path)
    assert (labels_of(catalog), list(skipped_in(catalog))) == ({"x/a.wav": "orca"}, ["y/b.wav"])


def test_a_faulty_manifest_is_not_passed_over(tmp_path):
    write_wavs(tmp_path, "x/a.wav", "y/b.wav")
    write_text(tmp_path / "manifest.csv", "path,depth", "x/a.wav,3")
    with pytest.raises(InputError, match="no label column"):
        catalog_of(tmp_path)


def test_manifests_in_folders_below(tmp_path):
    for site in ("one", "two"):
        write_wavs(tmp_path, f"{site}/a.wav")
        write_text(tmp_path / site / "manifest.csv", "path,label", f"a.wav,{site} call")
    assert labels_of(catalog_of(tmp_path)) == {"one/a.wav": "one call", "two/a.wav": "two call"}


@pytest.mark.parametrize(
    ("table", "audio"),
    [
        ("a.Table.1.selections.txt", "a.wav"),
        ("5678.230614120000.Table.12.selections.txt", "5678.230614120000.wav"),
        ("a.Band.Limited.Energy.Detector.selections.txt", "A.WAV"),
        ("a.wav.txt", "a.wav"),
        ("a_labels.txt", "a.x.wav"),
        ("tables/north/a.txt", "audio/north/a.wav"),
    ],
)
def test_tables_pair_by_name_and_uncovered_audio_is_not_background(tmp_path, table, audio):
    write_wavs(tmp_path, audio, "audio/south/a.wav")
    write_raven(tmp_path / table, (1, 2, "up"))
    catalog = catalog_of(tmp_path)
    assert events_of(catalog) == [(audio, 1, 2, "up")]
    assert skipped_in(catalog) == {"audio/south/a.wav": "no label: no table covers it"}


def test_tables_with_their_audio_elsewhere(tmp_path):
    write_wavs(tmp_path / "audio", "may/a.wav", "b.wav", "c.wav", "d.wav")
    write_text(tmp_path / "tables/a.txt", "1\t2\tup")
    write_text(tmp_path / "tables/b.txt")
    write_raven(tmp_path / "tables/c.txt", (1, 2), columns="")
    write_raven(tmp_path / "tables/lost.txt", (1, 2, "up"))
    catalog = catalog_of(tmp_path / "tables", audio=tmp_path / "audio")
    assert [r.name for r in catalog.recordings if not r.skip_reason] == ["b.wav", "may/a.wav"]
    assert list(skipped_in(catalog)) == ["c.wav", "d.wav"]
    assert {"c.txt", "lost.txt"} < {problem.split()[0] for problem in catalog.problems}


def test_a_folder_called_audio_is_not_a_class(tmp_path):
    write_wavs(tmp_path, "audio/a.wav")
    write_raven(tmp_path / "tables/other.txt", (1, 2, "up"))
    with pytest.raises(InputError, match=r"other\.txt names no audio file"):
        catalog_of(tmp_path)
    write_text(tmp_path / "calls.csv", "file,label", "a.wav,up")
    assert labels_of(catalog_of(tmp_path)) == {"audio/a.wav": "up"}


def test_an_unusable_second_table_keeps_its_recording_from_being_background(tmp_path):
    write_wavs(tmp_path, "a.wav")
    write_raven(tmp_path / "a.Table.1.selections.txt", (1, 2, "up"))
    write_raven(tmp_path / "a.Table.2.selections.txt", (5, 6), columns="")
    (recording,) = catalog_of(tmp_path).recordings
    assert (len(recording.events), recording.unknown_spans) == (1, ((0, 10),))


def test_several_sources_give_one_uniquely_named_recording_for_each_file(tmp_path):
    write_wavs(tmp_path, "2020/ship/a.wav", "2021/ship/a.wav", "2021/ship/b.wav")
    extra = write_text(tmp_path / "more.csv", "path,label,group", "2021/ship/b.wav,rain,storm")
    sources = [tmp_path / "2020", tmp_path / "2021", tmp_path / "2021", extra]
    catalog = catalog_of(*sources)
    assert [(r.name, len(r.events), r.group) for r in catalog.recordings] == [
        ("2020/ship/a.wav", 1, "2020/ship/a.wav"),
        ("2021/ship/a.wav", 1, "2021/ship/a.wav"),
        ("ship/b.wav", 2, "storm"),
    ]
    assert catalog_of(*reversed(sources)) == catalog


def test_nothing_to_read(tmp_path):
    with pytest.raises(InputError, match="holds no audio files"):
        catalog_of(tmp_path)
    with pytest.raises(InputError, match="no such file or folder"):
        catalog_of(tmp_path / "none")


def test_a_table_of_labels_whose_times_are_not_understood_is_named(tmp_path):
    write_wavs(tmp_path, "a.wav")
    write_text(tmp_path / "labels.csv", "file,t1,t2,label", "a.wav,0.1,0.2,up", "a.wav,0.5,0.6,up")
    assert "labels.csv was not read: it has times that are not understood" in catalog_of(tmp_path).problems[0]

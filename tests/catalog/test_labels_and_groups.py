import pytest

from hydrobeam.errors import InputError
from tests.catalog.making import catalog_of, events_of, skipped_in, write_text, write_wavs


def groups_of(catalog):
    return [(recording.group, recording.group_origin) for recording in catalog.recordings]


def test_spellings_are_merged_with_a_notice(tmp_path):
    write_wavs(tmp_path, "a.wav")
    labels = [
        "Fin Whale",
        "fin\u00a0 whale",
        "FINWHALE",
        "bé",
        "be\u0301",
        "007",
        "7",
        "type 1 2",
        "type 12",
        "up?",
        "up",
    ]
    rows = (f"a.wav,{index / 2},9,{label}" for index, label in enumerate(labels))
    catalog = catalog_of(write_text(tmp_path / "m.csv", "path,start,end,label", *rows))
    assert [event[3] for event in events_of(catalog)] == ["fin whale"] * 3 + ["bé"] * 2 + labels[5:]
    assert len(catalog.problems) == 2


def test_a_mapping_meets_labels_in_any_spelling(tmp_path):
    write_wavs(tmp_path, "a.wav")
    labels = "not sure", "not sure", "notsure", "bé", "beluga", "beluga"
    rows = (f"a.wav,{index},9,{label}" for index, label in enumerate(labels))
    mapping = write_text(tmp_path / "map.csv", "notsure,ignore", "be\u0301,Beluga")
    catalog = catalog_of(write_text(tmp_path / "m.csv", "path,start,end,label", *rows), mapping=str(mapping))
    assert [event[3] for event in events_of(catalog)] == ["beluga"] * 3


def test_what_is_left_out_is_skipped_or_unknown(tmp_path):
    write_wavs(tmp_path, "a.wav", "b.wav", "c.wav")
    rows = "a.wav,1,2,humpback whale", "a.wav,4,5,ship", "b.wav,,,ship", "c.wav,4,5,ship"
    catalog = catalog_of(write_text(tmp_path / "m.csv", "path,start,end,label", *rows), exclude=["ship"])
    assert events_of(catalog) == [("a.wav", 1, 2, "humpback whale")]
    assert [recording.unknown_spans for recording in catalog.recordings] == [((4, 5),), (), ((4, 5),)]
    assert skipped_in(catalog) == {"b.wav": "left out by the labels settings: ship"}


def test_a_tape_spans_classes_and_recorder_names_are_not_tapes(tmp_path):
    others = "c/20230614.wav", "c/67674121.181018013806.wav", "c/676741210.wav"
    write_wavs(tmp_path, "a/6202200E.wav", "b/62022014.wav", *others)
    assert groups_of(catalog_of(tmp_path)) == [("62022", "tape")] * 2 + [(name, "recording") for name in others]


@pytest.fixture
def sites(tmp_path):
    write_wavs(tmp_path, "up/north/N1_0501.wav", "up/south/S2_0501.wav", "up/x.wav")
    rows = "up/north/N1_0501.wav,up,Reef,A", "up/south/S2_0501.wav,up,reef,B", "up/x.wav,up,,B"
    return write_text(tmp_path / "m.csv", "path,label,group,buoy", *rows)


@pytest.mark.parametrize(
    ("settings", "groups", "origin"),
    [
        ({}, ["reef", "reef", "up/x.wav"], "column"),
        ({"column": "Buoy"}, ["A", "B", "B"], "column"),
        ({"folder_level": 2}, ["north", "south", "up/x.wav"], "folder"),
        ({"pattern": r"_(\d{4})"}, ["0501", "0501", "up/x.wav"], "pattern"),
        ({"pattern": r"^[A-Z]\d"}, ["N1", "S2", "up/x.wav"], "pattern"),
    ],
)
def test_ways_to_group(sites, settings, groups, origin):
    catalog = catalog_of(sites, group=settings)
    assert [group for group, _ in groups_of(catalog)] == groups
    assert groups_of(catalog)[0][1] == origin
    assert any("gives no group to 1 of 3" in problem for problem in catalog.problems) == (origin != "column")


@pytest.mark.parametrize("settings", [{"column": "day"}, {"folder_level": 3}, {"pattern": "zzz"}])
def test_a_grouping_that_fits_nothing_is_an_error(sites, settings):
    with pytest.raises(InputError, match=f"group.{next(iter(settings))}"):
        catalog_of(sites, group=settings)

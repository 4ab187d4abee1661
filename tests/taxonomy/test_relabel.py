import pickle

import pytest

from hydrobeam.config.sources import LabelSettings
from hydrobeam.errors import InputError
from hydrobeam.taxonomy import relabeller, tree

LABELS = ["HumpbackWhale", "orca", "Walrus", "rain", "OutboardMotor", "haddock", "sea otter"]


def relabel(labels, **settings):
    return list(map(relabeller(LabelSettings(**settings)), labels))


@pytest.fixture
def mapping(tmp_path):
    def write(text):
        (tmp_path / "map.csv").write_text(text, "utf-8")
        return str(tmp_path / "map.csv")

    return write


def test_without_settings_labels_stay_and_the_tree_is_not_read(monkeypatch):
    monkeypatch.setattr(tree, "_index", None)
    assert relabel(["orca", "My call "]) == ["orca", "My call "]


@pytest.mark.parametrize(
    ("level", "expected"),
    [
        ("origin", "Biophony|Biophony|Biophony|Geophony|Anthropophony|Biophony|Biophony"),
        ("Coarse", "Whales|Whales|Pinnipeds|Natural|Anthropogenic|Fish|Other mammals"),
        ("category", "Baleen whales|Toothed whales|Pinnipeds|Natural|Anthropogenic|Fish|Other mammals"),
        ("family", "Balaenopteridae|Delphinidae|Odobenidae|Weather|Vessels|Gadidae|Mustelidae"),
        ("genus", "Megaptera spp.|Orcinus spp.|Odobenus spp.|Weather|Vessels|Melanogrammus spp.|Enhydra spp."),
    ],
)
def test_levels(level, expected):
    assert relabel(LABELS, level=level) == expected.split("|")


def test_species_joins_synonyms_and_never_refines():
    assert relabel(["SpermWhale", "Physeter catodon", "dolphin"], level="species") == [
        "Physeter macrocephalus",
        "Physeter macrocephalus",
        "Delphinidae",
    ]


def test_branches_filter_without_renaming():
    assert relabel(LABELS, include="whales") == ["HumpbackWhale", "orca", *[None] * 5]
    assert relabel(LABELS[:4], include="marine mammals", exclude="toothed_whales") == [LABELS[0], None, "Walrus", None]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"level": "order"}, "one of origin, coarse, category, family, genus, species"),
        ({"include": "wales"}, "no branch 'wales'. Did you mean 'Whales'.*pinnipeds"),
        ({"exclude": "x"}, "labels.exclude.*baleen whales"),
    ],
)
def test_unknown_settings_name_what_is_allowed(settings, message):
    with pytest.raises(InputError, match=message):
        relabeller(LabelSettings(**settings))


@pytest.mark.parametrize("settings", [{"level": "coarse"}, {"include": "whales"}, {"exclude": "fish"}])
def test_an_unknown_label_is_an_error(settings):
    with pytest.raises(InputError, match=r"'humpbak' is not in.*Megaptera novaeangliae.*labels\.mapping"):
        relabel(["humpbak"], **settings)


@pytest.mark.parametrize(
    "text",
    [
        "label,new_label\nMn,humpback\njunk,ignore\n",
        "Mn,humpback\njunk,Ignore\n",
        "Our codes\n\nNew Label;note;Label\nhumpback;song;MN\nignore;;junk\n",
        "from\tto\nMn\thumpback\njunk\tignore\n",
    ],
)
def test_a_mapping_alone_renames_and_leaves_the_rest(mapping, text):
    assert relabel(["Mn", "junk", "other"], mapping=mapping(text)) == ["humpback", None, "other"]


def test_a_mapping_leads_into_the_tree_and_adds_classes(mapping, caplog):
    path = mapping("Mn,humpback\nbg,noise\nboing,Baleen whales: boing\n")
    labels = ["Mn", "bg", "noise", "boing"]
    assert relabel(labels, mapping=path, level="coarse") == ["Whales", "noise", "noise", "Whales"]
    assert "under no branch: noise" in caplog.text
    assert relabel(labels, mapping=path, include="noise") == [None, "noise", "noise", None]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("label,new_label\na,b\nc,\n", "line 3: expected"),
        ("a,b\nA,c\n", "line 2: 'A' already"),
        ("a,b,c\n", "more than two columns"),
        ("label,new_label\n", "maps no labels"),
    ],
)
def test_faulty_mappings(mapping, text, message):
    with pytest.raises(InputError, match=message):
        relabeller(LabelSettings(mapping=mapping(text)))


def test_a_no_break_space_makes_no_new_class(mapping):
    assert relabel(["a", "b"], mapping=mapping("a,my call\nb,my\u00a0call\n")) == ["my call", "my call"]


def test_it_can_be_sent_to_workers():
    assert pickle.loads(pickle.dumps(relabeller(LabelSettings(include="whales"))))("orca") == "orca"

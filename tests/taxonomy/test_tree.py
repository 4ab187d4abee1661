import csv

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hydrobeam.taxonomy import tree

# Tables 2 to 4 of the paper, by the branch that each class belongs to.
PAPER_CLASSES = {
    "Baleen whales": """EubalaenaAustralis MegapteraNovaeangliae EubalaenaGlacialis BalaenopteraSpp BalaenaMysticetus
        BalaenopteraMusculus BalaenopteraEdeni EschrichtiusRobustus BalaenopteraBorealis BalaenopteraPhysalus""",
    "Toothed whales": """DelphinusSpp PhyseterMacrocephalus NeophocaenaPhocaenoides BerardiusBairdii OrcinusOrca
        MonodonMonoceros StenellaLongirostris DelphinapterusLeucas SousaChinensis PhocoenoidesDalli StenoBredanensis
        GlobicephalaSpp StenellaAttenuata LipotesVexillifer PeponocephalaElectra LagenorhynchusSpp PhocoenaPhocoena
        GrampusGriseus TursiopsTruncatus SousaSahulensis IniaGeoffrensis""",
    "Pinnipeds": """PhocaVitulina OmmatophocaRossii CallorhinusUrsinus LeptonychotesWeddelli OdobenusRosmarus
        CystophoraCristata HydrurgaLeptonyx MonachusSchauinslandi ZalophusCalifornianus LobodonCarcinophaga
        PhocaHispidia HistriophocaFasciata ErignathusBarbatus""",
    "Invertebrates": "HemisquillaCaliforniensis EvechinusChloroticus PalinurusSp AlpheusHeterochaelis",
    "Natural": "IceCracking HydrothermalVents Earthquake Hurricane VolcanicEruption Lightning",
    "Anthropogenic": """OutboardMotor Torpedo WindTurbine PersonalWaterCraft Dredging BubbleCurtain TidalTurbine
        Explosive Icebreaker UnderwaterBreathingApparatus ATOC SURTASS Airgun AcousticTomography""",
}
NAMES = list(tree.names())


@pytest.mark.parametrize("branch", PAPER_CLASSES)
def test_the_papers_classes_are_distinct_and_in_their_branch(branch):
    taxa = [tree.find(name) for name in PAPER_CLASSES[branch].split()]
    assert {taxon.at("category").label for taxon in taxa} == {branch}
    assert len(set(taxa)) == len(taxa)


def test_no_name_has_two_meanings():
    assert [name for name, taxon in NAMES if tree.find(name) != taxon] == []


@given(
    st.sampled_from(NAMES), st.sampled_from(["", "_", "-", "  "]), st.sampled_from([str.upper, str.lower, str.title])
)
def test_case_and_separators_do_not_matter(named, separator, case):
    name, taxon = named
    assert tree.find(case(name).replace(" ", separator)) == taxon


@pytest.mark.parametrize(
    ("name", "label"),
    [
        ("Physeter catodon", "Physeter macrocephalus"),
        ("Fin_FinbackWhale", "Balaenoptera physalus"),
        ("Short-Finned_Pacific_Pilot_Whale", "Globicephala macrorhynchus"),
        ("Frasers_Dolphin", "Lagenodelphis hosei"),
        ("Beluga Whale, White Whale", "Delphinapterus leucas"),
        ("Killer whales (Orcinus orca)", "Orcinus orca"),
        ("Grey seal", "Halichoerus grypus"),
        ("Juan Fernández fur seal", "Arctocephalus philippii"),
        ("right_whale", "Eubalaena spp."),
        ("fishes: Zeus faber", "Fish: Zeus faber"),
        ("Whales: humpback", "Megaptera novaeangliae"),
        ("orca: buzz", "Orcinus orca"),
    ],
)
def test_names_as_people_write_them(name, label):
    assert tree.find(name).label == label


@pytest.mark.parametrize("name", ["", "()", "whale shark", "not humpback", "blue whale/fin whale", "orca (maybe)"])
def test_a_name_is_never_guessed(name):
    assert tree.find(name) is None


@pytest.mark.reference
def test_every_name_of_every_watkins_species(reference_data):
    with (reference_data / "sites/watkins_species.csv").open() as file:
        rows = list(csv.DictReader(file))
    for row in rows:
        names = [row["common_name_all_cuts"], row["mirror_folder"], *row["synonyms"].split(",")]
        assert {tree.find(name) for name in names if name} == {tree.find(row["scientific_name"])}
    assert [taxon.level for taxon in {tree.find(row["scientific_name"]) for row in rows}] == ["species"] * 55


@pytest.mark.reference
def test_the_reference_folders(reference_data):
    assert {tree.find(path.name).at("coarse").label for path in (reference_data / "watkins").iterdir()} == {"Whales"}
    for path in (reference_data / "coarse").iterdir():
        assert tree.find(path.name).label == path.name

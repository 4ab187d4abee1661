import json
import shutil

import mlcroissant
import pytest
from bs4 import BeautifulSoup
from markdown_it import MarkdownIt

from hydrobeam.dataset.card import card_files, without_folders
from hydrobeam.dataset.info import read_info
from hydrobeam.dataset.ledger import total_up
from hydrobeam.reports.saved import read_ledger
from tests.building import CLEAN, build, write_classes

LABELS = ["<b>a|b</b>", "=1+1", "_x_ *y* [z](u) &amp; Fin_Whale"]


@pytest.fixture(scope="module")
def dataset(tmp_path_factory):
    folder = tmp_path_factory.mktemp("card")
    write_classes(folder, {str(number): [1] * 3 for number in range(3)})
    terms = ["CC-BY-4.0,A <lab>", "CC-BY-4.0,A <lab>", ","]
    rows = [f"{n}/{take}.wav,{label},{terms[take]}" for n, label in enumerate(LABELS) for take in range(3)]
    (folder / "list.csv").write_text("\n".join(["path,label,licence,credit", *rows]))
    build(folder / "list.csv", folder / "dataset", *CLEAN, options=["--workers", 1])
    return folder / "dataset"


def test_the_card_shows_sources_and_counts_with_labels_as_text(dataset):
    markdown = MarkdownIt().enable("table").render((dataset / "README.md").read_text(encoding="utf-8"))
    sources, counts = (
        [[cell.text for cell in row.select("td")] for row in table.select("tbody tr")]
        for table in BeautifulSoup(markdown, "html.parser").select("table")
    )
    assert sources == [["A <lab>", "CC-BY-4.0", "6"], ["no credit given", "not stated", "3"]]
    assert counts[:3] == [[str(number), label, "1", "1", "1"] for number, label in enumerate(LABELS)]


def test_the_files_do_not_depend_on_where_things_are(dataset):
    info, rows = read_info(dataset), read_ledger(dataset.as_posix())
    files = card_files(info, total_up([row._replace(location="/elsewhere") for row in rows]))
    names = "README.md", "croissant.json", "attribution.txt"
    assert files == {name: (dataset / name).read_text(encoding="utf-8") for name in names}
    assert not any(str(dataset.parent) in text for text in files.values())


def test_mlcroissant_validates_and_reads_it(dataset, tmp_path):
    file = shutil.copytree(dataset, tmp_path / "moved") / "croissant.json"
    described, info = mlcroissant.Dataset(file), read_info(dataset)
    assert [record["classes/name"] for record in described.records("classes")] == LABELS
    assert sum(record["recordings/examples"] for record in described.records("recordings")) == 9
    checksums = {shard.file: shard.sha256 for shard in info.shards}
    assert {shard.content_url: shard.sha256 for shard in described.metadata.file_objects} == checksums
    stored = json.loads(file.read_text())
    assert stored["license"] == ["CC-BY-4.0", "not stated"]
    del stored["distribution"][0]["sha256"]
    with pytest.raises(mlcroissant.ValidationError):
        mlcroissant.Dataset(stored)


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("/home/a b/x.csv, line 3: no file /data/y/z.wav", "x.csv, line 3: no file z.wav"),
        ("in 'gs://bucket/k/x.csv' and (C:/Users/me/y.wav)", "in 'x.csv' and (y.wav)"),
        (
            "orca/1.wav at 3 km/h, a / b, https://example.org/a/b",
            "orca/1.wav at 3 km/h, a / b, https://example.org/a/b",
        ),
    ],
)
def test_folders_are_cut_from_absolute_paths_only(message, expected):
    assert without_folders(message) == expected

"""The Watkins parsers on real pages and records, and real audio from a scrape to a model."""

import io
import json
import re
import subprocess
import sys

import pytest
import soundfile
from bs4 import BeautifulSoup

from hydrobeam.taxonomy import tree
from scrapers.client import Page
from scrapers.watkins import fields, pages, species
from tests.scrapers import samples
from tests.scrapers.samples import ROOT, table

pytestmark = pytest.mark.reference
SAVED = {"BD6A": ("watkins_bestOf_BD6A_2020.html", 55), "BE3D": ("watkins_bestOf_BE3D_2021.html", 67)}


@pytest.fixture(scope="module")
def records(reference_data):
    saved = json.loads((reference_data / "sites/watkins_bestof_record_metadata_2024.json").read_bytes())
    return {number: {code[:2]: value for code, value in record.items()} for number, record in saved.items()}


@pytest.mark.parametrize("code", SAVED)
def test_saved_pages(reference_data, records, code):
    name, count = SAVED[code]
    soup = BeautifulSoup((reference_data / "sites" / name).read_bytes(), "html.parser")
    page = Page(f"{pages.SITE.roots[1]}bestOf.cfm?code={code}", soup)
    cuts = pages.best_of_cuts(page, code)
    assert len(cuts) == count
    assert {one.code for one in pages.species_menu(page, "code")} == species.BEST_OF_CODES
    assert [fields.parse_date(cut.date) for cut in cuts] == [fields.parse_date(records[cut.id]["OD"]) for cut in cuts]


def test_species_codes(reference_data):
    rows = table(reference_data / "sites/watkins_species.csv")
    expected = {row["code"]: tree.find(row["scientific_name"]) for row in rows}
    assert {code: one.taxon for code, one in species.known().items()} == expected


def test_every_record(records):
    assert len(records) == 1672
    for record in records.values():
        columns = fields.clean_columns(record, fields.audible_species(record)[0])
        assert columns["date"][:4] in record["OD"]
        assert re.fullmatch(r"(19|20)\d\d(-\d\d){0,2}", columns["date"])
        assert (len(columns["date"]) == 10) == bool(re.match(r"\d+-", record["OD"]))
        for column, code in {
            "latitude": "GC",
            "place": "GB",
            "stated_seconds": "CS",
            "stated_sample_rate": "SR",
        }.items():
            assert (columns[column] not in (None, "")) == bool(record[code].strip())
        for column in ("place", "signal_names", "other_sources", "behaviour"):
            assert not re.search(r"[A-Z]{2}\d+[A-Z]|\bX\b", columns[column]), record


def test_a_records_sources_are_the_species_that_list_it(reference_data, records):
    """The mirror of all cuts has no lists, so it is labelled by this rule."""
    rows = table(reference_data / "sites/watkins_allcuts_record_species_2025.csv")
    listed = {(row["fileName"], species.by_name(row["audioDir"]).code) for row in rows if row["fileName"] in records}
    assert listed == {(number, code) for number, record in records.items() for code in fields.audible_species(record)}


def test_scrape_build_train(reference_data, records, server, scrape, out, tmp_path):
    """One real page, and a page written here for a second species. Cuts with no audio at hand are dead links."""
    recordings = {path.stem: path for path in (reference_data / "watkins").rglob("*.flac")}
    humpbacks = sorted(path.stem for path in (reference_data / "watkins/HumpbackWhale").rglob("*.flac"))
    real_page = (reference_data / "sites" / SAVED["BE3D"][0]).read_bytes()
    server.routes[f"{ROOT}bestOf.cfm?code=BE3D"] = real_page
    server.routes[f"{ROOT}bestOf.cfm?code=AC2A"] = samples.menu(
        ["bestOf.cfm?code=AC2A", "bestOf.cfm?code=BE3D"]
    ) + samples.list_page(map(samples.audio_path, humpbacks), f"{len(humpbacks)} sound cut files")
    for cut in {*humpbacks, *re.findall(r"RN=(\w+)", real_page.decode())} & recordings.keys():
        soundfile.write(wav := io.BytesIO(), *soundfile.read(recordings[cut], dtype="int16"), format="WAV")
        server.routes[samples.audio_path(cut)] = wav.getvalue()
        server.routes[f"{ROOT}metaData.cfm?RN={cut}"] = samples.record_page(records[cut])
    assert scrape("watkins", "--species", "BE3D", "humpback", "--limit", 14).status == 0

    def hydrobeam(*arguments):
        command = [sys.executable, "-c", "from hydrobeam.cli import main; raise SystemExit(main())"]
        return subprocess.run([*command, *map(str, arguments)], check=True, stdout=subprocess.PIPE).stdout

    hydrobeam("build", out, "--out", tmp_path / "dataset", "--workers", 1)
    built = json.loads(hydrobeam("inspect", tmp_path / "dataset", "--json"))
    assert set(built["examples"]["train"]) == {"Globicephala macrorhynchus", "Megaptera novaeangliae"}
    groups = [group for split in built["groups"].values() for group in split]
    assert len(groups) == len(set(groups)) <= len({row["group"] for row in table(out / "manifest.csv")})
    hydrobeam("train", tmp_path / "dataset", "--out", tmp_path / "model", "--config", "small")
    scores = json.loads(hydrobeam("evaluate", tmp_path / "model", tmp_path / "dataset", "--json"))
    assert {row["label"] for row in scores["predictions"]} == set(built["examples"]["test"])

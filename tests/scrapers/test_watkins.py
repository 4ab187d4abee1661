import subprocess
import sys
import time
import zipfile

import pytest

from scrapers.folder import open_folder
from scrapers.watkins import mirrors
from scrapers.watkins.recordings import CREDIT, SOURCE
from tests.scrapers import samples
from tests.scrapers.samples import (
    CUTS,
    LISTINGS,
    MIRROR_TABLE,
    MIRROR_ZIP,
    ROOT,
    audio_path,
    listings,
    sound,
    table,
    zipped,
)
from tests.scrapers.server import Reply, redirect

MAINTENANCE = "<title>Site Under Maintenance</title>"


@pytest.fixture(autouse=True)
def _site(server):
    server.routes |= samples.watkins_site() | samples.watkins_mirrors()


def take_site_down(server, reply):
    server.routes |= {path: reply for path in server.routes if path.startswith(ROOT)}
    server.routes["/notice"] = "<p>Back soon</p>"


@pytest.mark.parametrize("collection", ["best-of", "all"])
def test_cuts_from_the_site(server, scrape, out, collection):
    run = scrape("watkins", "--collection", collection)
    assert (run.status, listings(out)) == (0, LISTINGS)
    assert "4 with audio" in run.stdout
    assert "personal and academic use" in run.messages
    assert len(server.asked(".wav")) == len(server.asked("metaData")) == 4
    assert not server.asked("/download/")
    assert all((out / f"audio/{cut}.wav").read_bytes() == sound(cut) for cut in CUTS)
    row = table(out / "metadata.csv")[1]
    assert {
        "group": "61001",
        "date": "1961-07-04",
        "latitude": "-10",
        "other_sources": "Physeter catodon; Ship noise",
        "raw_GC": "S10X  E020X",
        "note": "'=1+1",
        "credit": CREDIT,
    }.items() <= row.items()


def test_tapes(scrape, out):
    assert scrape("watkins", "--collection", "tapes").status == 0
    rows = table(out / "metadata.csv")
    assert [row["group"] for row in rows] == ["61001", "61001", "75002", "89405"]
    assert all((out / row["path"]).read_bytes() == sound(row["group"]) for row in rows)
    assert (rows[0]["place"], rows[0]["date"]) == ("Off Skye", "1951-03")
    assert list(out.parent.iterdir()) == [out]


def test_a_second_run_fetches_only_what_is_missing(server, scrape, out):
    scrape("watkins")
    before = (out / "metadata.csv").read_bytes()
    (out / "audio/75002001.wav").unlink()
    server.requests.clear()
    assert scrape("watkins").status == 0
    assert [request["path"] for request in server.asked(".wav") + server.asked("metaData")] == [audio_path("75002001")]
    assert (out / "metadata.csv").read_bytes() == before


@pytest.mark.parametrize("name", ["ba2a", "sperm whale", "Physeter catodon", "Physeteridae"])
def test_a_limit_spreads_over_tapes(scrape, out, name):
    assert scrape("watkins", "--species", name, "--limit", 2).status == 0
    assert [cut for cut, _ in listings(out)] == ["61001001", "894050E1"]


def test_runs_add_up(scrape, out):
    scrape("watkins", "--species", "BA2A")
    scrape("watkins", "--species", "BE3C")
    assert listings(out) == LISTINGS


@pytest.mark.parametrize("source", ["site", "mirror"])
def test_metadata_only(scrape, out, source):
    assert scrape("watkins", "--metadata-only", "--source", source).status == 0
    assert [row["date"] for row in table(out / "metadata.csv")] == ["1961-07-04"] * 5
    assert listings(out) == list((out / "audio").iterdir()) == []


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--species", "spern whale"], "Did you mean 'Physeter macrocephalus'"),
        (["--species", "BA2A,blue whale"], "--collection all"),
        (["--base-url", "localhost:80"], "--base-url must be"),
        (["--delay", "nan"], "--delay must be"),
        (["--out", "memory://x"], "local folder"),
        (["--zip", "no-such.zip"], "--zip"),
    ],
)
def test_bad_usage(server, scrape, options, message):
    run = scrape("watkins", *options)
    assert (run.status, server.requests) == (2, [])
    assert message in run.messages


def test_a_users_manifest_is_not_overwritten(scrape, out):
    out.mkdir()
    (out / "manifest.csv").write_text("mine")
    assert scrape("watkins").status == 2
    assert (out / "manifest.csv").read_text() == "mine"


def test_one_run_at_a_time(scrape, out):
    with open_folder(str(out), SOURCE):
        assert "another scrape" in scrape("watkins").messages


@pytest.mark.parametrize(
    "outage", ["other host", redirect("/notice"), MAINTENANCE, Reply(status=503), Reply(status=404)]
)
@pytest.mark.parametrize("collection", ["best-of", "all"])
def test_an_outage_leads_to_a_mirror(server, other_host, scrape, out, outage, collection):
    take_site_down(server, redirect(other_host.url) if outage == "other host" else outage)
    run = scrape("watkins", "--collection", collection)
    assert (run.status, listings(out), other_host.requests) == (0, LISTINGS, [])
    assert "site is down" in run.messages
    assert {row["date"] for row in table(out / "metadata.csv")} == {"1961-07-04"}


def test_an_outage_in_the_middle(server, scrape, out):
    server.routes[audio_path("894050E1")] = MAINTENANCE
    server.routes[f"{ROOT}index.cfm"] = [server.routes[f"{ROOT}index.cfm"], MAINTENANCE]
    assert (scrape("watkins").status, listings(out)) == (0, LISTINGS)
    assert (out / "audio/894050E1.wav").read_bytes() == sound("894050E1")
    assert [MIRROR_ZIP in row["source_url"] for row in table(out / "manifest.csv")] == [False] * 4 + [True]


@pytest.mark.parametrize("options", [["--source", "site"], ["--collection", "tapes"]])
def test_an_outage_with_no_mirror(server, scrape, options):
    take_site_down(server, MAINTENANCE)
    run = scrape("watkins", *options)
    assert (run.status, server.asked("/download/")) == (1, [])
    assert "site is down" in run.messages


def test_everything_down(server, scrape, out):
    server.routes, server.fallback = {}, MAINTENANCE
    run = scrape("watkins")
    assert (run.status, listings(out)) == (1, [])
    assert "answers with a web page" in run.messages


def test_the_mirrors_zip_is_read_in_ranges(server, scrape, out, monkeypatch):
    monkeypatch.setattr(mirrors, "BLOCK_BYTES", 1000)
    assert scrape("watkins", "--source", "mirror", "--species", "BE3C", "--limit", 1).status == 0
    ranges = [request["Range"].removeprefix("bytes=").split("-") for request in server.asked(MIRROR_ZIP)]
    assert sum(int(last) - int(first) for first, last in ranges) < len(server.routes[MIRROR_ZIP]) / 2
    assert (out / "audio/61001002.wav").read_bytes() == sound("61001002")


def test_a_mirror_with_no_ranges_and_no_table(server, scrape, out):
    server.ranges, server.routes[MIRROR_TABLE] = False, MAINTENANCE
    assert "without the records' fields" in scrape("watkins", "--source", "mirror").messages
    assert listings(out) == LISTINGS


def test_a_refusal_stops_the_run(server, scrape):
    take_site_down(server, Reply(status=403))
    run = scrape("watkins")
    assert (run.status, len(server.requests)) == (1, 2)
    assert "HTTP 403" in run.messages


@pytest.mark.parametrize(("reply", "status"), [(MAINTENANCE, 1), (b"", 1), (Reply(status=404), 0)])
def test_one_bad_file_costs_only_itself(server, scrape, out, reply, status):
    server.routes[audio_path("61001001")] = reply
    assert (scrape("watkins").status, listings(out)) == (status, LISTINGS[1:])
    assert table(out / "metadata.csv")[0]["status"].startswith("failed")
    assert len(list((out / "audio").iterdir())) == 3


@pytest.mark.parametrize(
    ("address", "old", "new", "message"),
    [
        ("bestOf.cfm?code=BA2A", "3 sound", "4 sound", "says 4 cuts, but the table has 3"),
        ("bestOf.cfm?code=BA2A", "sound cut", "", "no heading"),
        ("bestOf.cfm?code=BE3C", "Globicephala melas", "Orcinus orca", "not asked for"),
        ("index.cfm", "code=", "id=", "no menu of species"),
        ("metaData.cfm?RN=61001001", "td", "div", "no table with the fields"),
    ],
)
def test_a_changed_layout_is_an_error(server, scrape, address, old, new, message):
    server.routes[ROOT + address] = server.routes[ROOT + address].replace(old, new)
    run = scrape("watkins")
    assert (run.status, server.asked("/download/")) == (1, [])
    assert message in run.messages


def test_one_odd_record_page_does_not_bar_the_rest(server, scrape, out):
    server.routes[f"{ROOT}metaData.cfm?RN=61001001"] = "<p>No such record</p>"
    assert (scrape("watkins").status, listings(out)) == (1, LISTINGS)


def test_a_run_of_odd_record_pages_stops_the_scrape(server, scrape, monkeypatch):
    monkeypatch.setattr("scrapers.harvest.OUTAGE_AFTER_FAILURES", 2)
    server.routes |= {path: "<p>A new look</p>" for path in server.routes if "metaData" in path}
    run = scrape("watkins")
    assert (run.status, len(server.asked("metaData")), server.asked("/download/")) == (1, 2, [])
    assert "2 entries in a row" in run.messages


def test_a_users_zip(server, scrape, out, tmp_path):
    members = {
        "Database/Short_Finned(Pacific)PilotWhale/1957/57021001.wav": sound("a"),
        "../../Beluga,_White_Whale/62019001.WAV": sound("b"),
        "__MACOSX/Narwhal/._68001001.wav": b"x",
        "sounds/58001001.wav": sound("c"),
        "Narwhal/mine.wav": sound("d"),
    }
    (tmp_path / "humpback_whale.zip").write_bytes(zipped(members))
    run = scrape("watkins", "--zip", tmp_path / "humpback_whale.zip")
    assert (run.status, server.requests) == (0, [])
    assert "Narwhal/mine.wav" in run.messages
    assert listings(out) == [
        ("57021001", "Globicephala macrorhynchus"),
        ("58001001", "Megaptera novaeangliae"),
        ("62019001", "Delphinapterus leucas"),
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (lambda: zipped({"Narwhal/68001001.wav": sound("a") + bytes(20_000_000)}), "over the limit"),
        (lambda: zipped({"Narwhal/68001001.wav": sound("a")}, zipfile.ZIP_STORED).replace(b"fmt ", b"fmt!"), "CRC"),
        (lambda: zipped({"Narwhal/68001001.wav": sound("a")})[:-30], "not a complete ZIP"),
    ],
)
def test_faulty_zips(scrape, out, tmp_path, content, message):
    (tmp_path / "cuts.zip").write_bytes(content())
    run = scrape("watkins", "--zip", tmp_path / "cuts.zip")
    assert run.status != 0
    assert message in run.messages
    assert listings(out) == []


def test_a_killed_run_carries_on(server, scrape, out):
    long = sound("long", 200_000)
    server.routes[audio_path("894050E1")] = [Reply(long, cut_after=200_000, hang=True), long]
    arguments = ["scrape", "watkins", "--out", str(out), "--base-url", server.url, "--delay", "0"]
    part = out / ".scrape/parts/894050E1.part"
    with subprocess.Popen([sys.executable, "-c", "from hydrobeam.cli import main; main()", *arguments]) as process:
        while process.poll() is None and not (part.exists() and part.stat().st_size):
            time.sleep(0.02)
        process.kill()
    assert not (out / "audio/894050E1.wav").exists()
    with (out / ".scrape/watkins.v1.jsonl").open("a") as journal:
        journal.write('{"id": "torn')
    got = part.stat().st_size
    assert (scrape("watkins").status, listings(out)) == (0, LISTINGS)
    assert (out / "audio/894050E1.wav").read_bytes() == long
    assert server.asked("894050E1.wav")[-1]["Range"] == f"bytes={got}-"
    assert (len(server.asked(".wav")), len(server.asked("metaData"))) == (5, 4)


def test_check(server, scrape):
    run = scrape("watkins", "--check")
    assert (run.status, run.stdout.count("ok  ")) == (0, 8)
    assert len(server.requests) <= 20
    server.routes[f"{ROOT}fullCuts.cfm?SP=BA2A&YR=-1"] = "<p>new</p>"
    run = scrape("watkins", "--check")
    assert (run.status, run.stdout.count("ok  ")) == (1, 7)
    assert "FAILED  all cuts" in run.stdout

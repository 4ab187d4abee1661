import csv
import shutil
import subprocess
import sys

import numpy as np
import pytest

from hydrobeam.cli import main
from hydrobeam.config.build import BuildSettings
from hydrobeam.dataset.info import read_info
from hydrobeam.reports import sampling, tiles
from hydrobeam.reports.sources import may_follow
from tests.building import build, examples, ledger, sound, write
from tests.reports.pages import AWKWARD, heard_hz, page_of, seen_hz, table_after


@pytest.fixture(scope="module")
def page(dataset, tmp_path_factory):
    return page_of("report", dataset, tmp_path_factory.mktemp("page") / "report.html")


@pytest.fixture
def copy(dataset, tmp_path):
    return shutil.copytree(dataset, tmp_path / "dataset")


def rewrite_ledger(folder, change):
    rows = [change(row) for row in ledger(folder).values()]
    with open(folder / "recordings.csv", "w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)


def test_every_recording_and_second_is_accounted_for(page):
    assert {row[0]: row[2:4] for row in table_after(page, "audio")} == {
        "kept": ["20", "40 s"],
        "capped": ["0", "0 s"],
        "dropped": ["1", "1 s"],
        "unspliced": ["", "0 s"],
        "trimmed": ["", "1 s"],
        "duplicate": ["1", "2 s"],
        "skipped": ["2", "3 s"],
    }


def test_class_counts_are_those_of_the_shards(dataset, page):
    stored, rows = examples(dataset), {row[0]: row[2:] for row in table_after(page, "classes")}
    assert rows["rare"][:2] == ["1", "dropped"]
    for label in AWKWARD:
        own = [example for example in stored if example.names == [label]]
        by_split = [[example for example in own if example.split == split] for split in read_info(dataset).examples]
        assert rows[label][1:] == [
            str(sum(not example.noise_factor for example in own)),
            *(f"{len(part)} / {len({example.group for example in part})}" for part in by_split),
        ]


def test_each_class_is_seen_and_heard_at_its_frequency(page):
    sections = {section.h3.text: section.select(".tile") for section in page.select(".classes section")}
    assert sections.keys() == set(AWKWARD)
    for label, hz in zip(AWKWARD, (300, 700, 1100), strict=True):
        assert len({tile.b.text for tile in sections[label]}) == 6
        assert [seen_hz(tile) for tile in sections[label]] == pytest.approx([hz] * 6, rel=0.1)
        assert [heard_hz(tile) for tile in sections[label]] == pytest.approx([hz] * 6, abs=3)


def test_one_splice_is_shown_under_each_noise(page):
    shown = page.select(".tiles.row .tile")
    noises = [f"{colour} noise at {factor}" for colour in ("white", "pink", "brown") for factor in (0.1, 0.5)]
    assert [tile.b.text for tile in shown] == ["clean", *noises]
    assert len({tile.audio["src"] for tile in shown}) == len({tile.img["src"] for tile in shown}) == 7


def test_faulty_files_are_named_with_advice(page):
    warnings = [finding.text for finding in page.select(".finding.warning")]
    for name in ("clipped.wav", "silent.wav", "broken.wav"):
        assert any(name in text and "What to do" in text for text in warnings)


def test_the_page_has_no_local_path_even_from_a_message(dataset, copy, tmp_path):
    info = read_info(copy)
    info.problems.append(f"{dataset.parent}/tables/calls.csv, line 3: names no file")
    (copy / "build.json").write_text(info.model_dump_json())
    text = str(page_of("report", copy, tmp_path / "page.html"))
    assert "calls.csv, line 3" in text
    assert "private folder" not in text
    assert str(tmp_path) not in text


def test_the_default_lands_beside_the_dataset_and_needs_neither_beam_nor_tensorflow(copy):
    before = sorted(copy.iterdir())
    script = (
        "import sys, hydrobeam.cli as c; c.main(['report', '.']); print({'tensorflow', 'apache_beam'} & {*sys.modules})"
    )
    run = subprocess.run([sys.executable, "-c", script], cwd=copy, capture_output=True, text=True, check=True)
    assert (run.stdout.splitlines()[-1], run.stderr) == ("set()", "")
    assert (copy.parent / "dataset-report.html").exists()
    assert sorted(copy.iterdir()) == before


def test_sound_follows_the_sources(dataset, copy, tmp_path):
    out, audio = tmp_path / "page.html", dataset.parent / "audio"
    assert not page_of("report", copy, out, "--no-audio").audio
    rewrite_ledger(copy, lambda row: {name: cell for name, cell in row.items() if name != "location"})
    silent = page_of("report", copy, out)
    assert (len(silent.select(".tile")), silent.audio) == (25, None)
    assert "--audio" in silent.text
    assert len(page_of("report", copy, out, "--audio", audio).select("audio")) == 25
    for file in shutil.copytree(audio, tmp_path / "other").glob("*/*.wav"):
        write(file, sound(5))
    assert not page_of("report", copy, out, "--audio", tmp_path / "other").audio


def test_a_local_dataset_is_not_followed_to_a_server():
    assert not may_follow("http://127.0.0.1/a.wav", "/data/set")
    assert may_follow("memory://audio/a.wav", "memory://set")


def test_damaged_shards_are_a_finding(copy, tmp_path):
    missing, damaged = (copy / shard.file for shard in read_info(copy).shards_of("test")[:2])
    missing.unlink()
    damaged.write_bytes(b"\xff" + damaged.read_bytes()[1:])
    fault = page_of("report", copy, tmp_path / "page.html").select_one(".fault").text
    assert f"{missing.name} is missing" in fault
    assert f"{damaged.name} is damaged" in fault


def test_past_the_budget_only_shards_with_a_new_class_are_opened(dataset, monkeypatch):
    opened, skim = [], sampling.skim
    monkeypatch.setattr(sampling, "VARIETY_BYTES", 0)
    monkeypatch.setattr(sampling, "skim", lambda file, skip: opened.append(file) or skim(file, skip))
    found = sampling.Shards(dataset.as_posix(), read_info(dataset)).of_classes(AWKWARD, 6)
    assert all(found.values())
    assert len(opened) <= len(AWKWARD)


def test_bad_input_is_refused_and_nothing_is_overwritten(copy, tmp_path, capsys):
    before = (copy / "build.json").read_bytes()
    assert main(["report", str(tmp_path)]) == 2
    assert main(["report", str(copy), "--out", str(copy / "build.json")]) == 2
    assert main(["report", str(copy), "--audio", str(tmp_path / "nowhere")]) == 2
    rewrite_ledger(copy, lambda row: row | {"seconds": "long"})
    assert main(["report", str(copy)]) == 2
    assert "recordings.csv is damaged" in capsys.readouterr().err
    assert (copy / "build.json").read_bytes() == before


def test_pictures_and_sounds_stay_within_their_share_of_a_page():
    settings = BuildSettings.model_validate({"spectrogram": {"bands": 256, "frames": 512}, "splice": {"seconds": 30}})
    random, maker = np.random.default_rng(0), tiles.Tiles(settings)
    noise = tiles.Example("", random.random(settings.shape, "f4"), random.standard_normal(30 * 44_100, "f4"))
    made = [maker.make(noise) for _ in range(tiles.MAX_TILES)]
    assert 0 < maker.playable < maker.muted
    assert sum(len(tile.picture) + len(tile.sound) for tile in made) < 15_000_000


def test_text_stays_within_its_share_of_a_page(copy, tmp_path):
    row, long = next(row for row in ledger(copy).values() if row["status"] == "used"), "&" * 2000
    with open(copy / "recordings.csv", "a", encoding="utf-8", newline="") as file:
        csv.DictWriter(file, row).writerows(
            row | dict.fromkeys(("path", "credit", "licence", "warnings"), f"clipped silent {n} {long}")
            for n in range(2000)
        )
    assert main(["report", str(copy)]) == 2  # these rows are not the build's
    info = read_info(copy)
    info.recordings["found"] += 2000
    (copy / "build.json").write_text(info.model_dump_json())
    page_of("report", copy, tmp_path / "page.html")
    assert (tmp_path / "page.html").stat().st_size < 4_000_000


def test_an_annotated_recording_split_by_time(tmp_path):
    write(tmp_path / "long.wav", sound(120))
    calls = [f"long.wav,{label},{start},{start + 1}" for start in range(2, 118, 6) for label in ("a", "b")]
    (tmp_path / "calls.csv").write_text("\n".join(["path,label,start,end", *calls]))
    settings = ["labels.multi=true", "augment.colours=background,white"]
    build(tmp_path / "calls.csv", tmp_path / "dataset", *settings, options=["--workers", 1])
    page = page_of("report", tmp_path / "dataset", tmp_path / "page.html")
    assert "1 recording is divided between splits" in page.text
    assert [len(section.select("audio")) for section in page.select(".classes section")] == [6, 6, 6]
    assert [bool(tile.audio) for tile in page.select(".row .tile")] == [True, False, False, True, True]
    assert sum(float(row[3].removesuffix(" s")) for row in table_after(page, "audio")) == pytest.approx(120, abs=0.2)

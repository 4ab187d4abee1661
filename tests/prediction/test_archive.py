"""Many files: tables, clips, bad files and interruptions."""

import json
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
import soundfile

from hydrobeam import storage
from hydrobeam.audio.stored_file import StoredFile
from hydrobeam.cli import main
from hydrobeam.prediction.clips import safe_name
from hydrobeam.prediction.scoring import Scorer
from tests.building import CLEAN, build, ledger, write
from tests.prediction.making import CALLS, RATE, altered, assert_finds, rows_of, run, scene, spans

HOSTILE = {"low": "=HYPERLINK(\"x\"), 'a'", "high": "../../up"}


@pytest.fixture
def archive(tmp_path):
    folder = tmp_path / "audio"
    write(folder / "north" / "night.wav", scene())
    write(folder / "south" / "night.flac", scene(seed=1))
    write(folder / "south" / "night.wav", scene(seed=2))
    write(folder / "south" / "=quiet, é.wav", scene(20, [], seed=3))
    return folder


@pytest.fixture
def hostile(model, tmp_path):
    def rename(info):
        info["classes"] = [HOSTILE.get(label, label) for label in info["classes"]]
        info["thresholds"] = {HOSTILE.get(label, label): value for label, value in info["thresholds"].items()}

    return altered(model, tmp_path / "hostile", rename)


def catalog(capsys, *arguments):
    capsys.readouterr()
    assert main(["catalog", *map(str, arguments), "--json"]) == 0
    described = json.loads(capsys.readouterr().out)
    assert described["problems"] == []
    assert all(recording["status"] == "ok" for recording in described["recordings"])
    return {recording["path"]: spans(recording["events"]) for recording in described["recordings"]}


@pytest.mark.parametrize(
    ("out", "form"), [("all.csv", "csv"), ("all.txt", "raven"), ("tables", "raven"), ("tables/", "audacity")]
)
def test_tables_read_back(hostile, archive, tmp_path, capsys, out, form):
    assert run(hostile, archive, "--format=jsonl") == 0
    expected = {}
    for row in map(json.loads, capsys.readouterr().out.splitlines()):
        expected.setdefault(str(Path(row["path"]).relative_to(archive)), []).extend(spans([row]))
    assert len(expected) == 3
    assert_finds(expected["south/night.wav"], [(start, end, HOSTILE[label]) for start, end, label in CALLS])

    assert run(hostile, archive, "--out", f"{tmp_path}/elsewhere/{out}", "--format", form) == 0
    assert [path.name for path in (tmp_path / "elsewhere").iterdir()] == [out.rstrip("/")]
    if "." in out:
        assert catalog(capsys, tmp_path / "elsewhere" / out) == expected
        assert not any(
            cell.startswith("=")
            for line in (tmp_path / "elsewhere" / out).open()
            for cell in line.replace('"', "").replace("\t", ",").split(",")
        )
    else:
        assert catalog(capsys, tmp_path / "elsewhere" / out, "--audio", archive) == expected | {
            "south/=quiet, é.wav": []
        }


def test_tables_beside_the_audio_make_a_dataset(model, archive, tmp_path):
    assert run(model, archive, "--out", archive, "--format=raven") == 0
    info = build(archive, tmp_path / "dataset", *CLEAN, "select.min_splices=1")
    assert sorted(info.classes) == ["background", "high", "low"]
    assert {row["status"] for row in ledger(tmp_path / "dataset").values()} == {"used"}


def test_a_reviewed_table_is_not_replaced_unasked(model, archive, tmp_path, capsys):
    arguments = model, archive, "--out", tmp_path / "tables", "--format=raven"
    assert run(*arguments) == 0
    (table := tmp_path / "tables" / "north" / "night.Table.1.selections.txt").write_text("reviewed")
    assert run(*arguments) == 2
    assert "--overwrite" in capsys.readouterr().err
    assert table.read_text() == "reviewed"
    assert run(*arguments, "--overwrite") == 0
    assert table.read_text().startswith("Selection\t")
    assert run(model, archive, "--format=audacity") == 2
    assert run(model, archive, "--out", archive / "north" / "night.wav", "--overwrite") == 2


def test_bad_files_are_reported_and_skipped(predict, model, night, tmp_path, caplog):
    (night.parent / "empty.wav").write_bytes(b"")
    (night.parent / "page.mp3").write_text("<!DOCTYPE html><html></html>")
    assert_finds(spans(predict(night.parent, tmp_path / "gone.wav")))
    for cause in ("empty.wav: skipped: empty file", "page.mp3: skipped", "gone.wav: skipped: no such file"):
        assert cause in caplog.text
    assert run(model, night.parent, "--out", tmp_path / "tables", "--format=raven") == 0
    assert [path.name for path in (tmp_path / "tables").iterdir()] == ["night.Table.1.selections.txt"]
    assert run(model, night.parent / "empty.wav", "--out", tmp_path / "none" / "none.csv") == 2
    assert not list((tmp_path / "none").iterdir())


def test_failing_storage_costs_one_table_and_fails_the_run(model, archive, tmp_path, monkeypatch):
    read = StoredFile.read

    def failing(self, offset, count):
        if "north" in self.location and 300_000 < offset < 600_000:
            raise OSError("Input/output error")
        return read(self, offset, count)

    arguments = model, archive, "--out", tmp_path / "tables", "--format=raven"
    with monkeypatch.context() as patch:
        patch.setattr(StoredFile, "read", failing)
        assert run(*arguments) == 1
    assert len(list(tmp_path.glob("tables/*/*.txt"))) == 3
    (table := tmp_path / "tables" / "south" / "night.wav.Table.1.selections.txt").write_text("reviewed")
    assert run(*arguments) == 0
    assert len(list(tmp_path.glob("tables/*/*.txt"))) == 4
    assert table.read_text() == "reviewed"


@pytest.mark.parametrize("by_name", [False, True])
def test_resuming_while_the_audio_is_away_loses_nothing(model, archive, tmp_path, monkeypatch, by_name):
    score = Scorer.score

    def interrupted(self, source, *arguments):
        if source.frames == 20 * RATE:  # the second recording
            raise KeyboardInterrupt
        return score(self, source, *arguments)

    audio = sorted(archive.glob("*/*")) if by_name else [archive]
    arguments = model, *audio, "--out", tmp_path / "tables", "--format=raven"
    with monkeypatch.context() as patch:
        patch.setattr(Scorer, "score", interrupted)
        assert run(*arguments) == 130
    archive.rename(tmp_path / "unmounted")
    assert run(*arguments) == 2
    (tmp_path / "unmounted").rename(archive)
    for path in archive.glob("south/*"):
        path.write_bytes(b"")
    assert run(*arguments) == 0  # what is left is skipped, but the first table stands
    assert [path.parent.name for path in tmp_path.glob("tables/*/*")] == ["north"]


def test_audacity_labels_emptied_in_review_are_not_replaced(model, night, tmp_path):
    (table := tmp_path / "night.labels.txt").touch()
    assert run(model, night, "--out", table) == 2
    assert table.read_text() == ""


@pytest.mark.parametrize("option", ["--out", "--save-clips"])
def test_a_place_that_cannot_be_written_is_refused_at_once(model, tmp_path, capsys, option):
    quiet = write(tmp_path / "quiet.wav", scene(5, []))
    assert run(model, quiet, option, quiet / "inside") == 2
    printed = capsys.readouterr()
    assert printed.out == ""
    assert printed.err.endswith(": Not a directory\n")


def test_a_report_asks_for_the_model_that_an_export_came_from(model, capsys):
    assert main(["report", str(model)]) == 2
    assert "is an export" in capsys.readouterr().err


@pytest.mark.parametrize("changed", [False, True])
def test_an_interrupted_run_resumes_to_the_same_table(model, tmp_path, monkeypatch, changed):
    path = write(tmp_path / "long.wav", np.tile(scene(rate=11_025), 8), 11_025)
    score, calls, limit = Scorer.score, [], [35]

    def counted(*arguments):
        calls.append(None)
        if len(calls) > limit[0]:
            raise KeyboardInterrupt
        return score(*arguments)

    monkeypatch.setattr(Scorer, "score", counted)
    arguments = model, path, "--per=window", "--out"
    assert run(*arguments, tmp_path / "resumed.csv", "--workers=1") == 130
    assert not (tmp_path / "resumed.csv").exists()
    if changed:
        write(path, np.tile(scene(rate=11_025, seed=1), 8), 11_025)
    calls.clear()
    limit[0] = 1000
    assert run(*arguments, tmp_path / "resumed.csv", "--workers=1") == 0
    assert len(calls) == (41 if changed else 41 - 31)
    assert run(*arguments, tmp_path / "whole.csv", "--workers=3") == 0
    assert (tmp_path / "resumed.csv").read_bytes() == (tmp_path / "whole.csv").read_bytes()
    assert sorted(file.name for file in tmp_path.iterdir()) == ["long.wav", "resumed.csv", "whole.csv"]


def test_memory_does_not_grow_with_the_file(model, tmp_path):
    def peak_bytes(minutes):
        path = write(tmp_path / f"{minutes}.wav", np.resize(scene(), minutes * 60 * RATE))
        tracemalloc.start()
        assert run(model, path, "--overlap=0", "--workers=1") == 0
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return peak

    assert peak_bytes(40) < peak_bytes(10) + 1e6


@pytest.mark.parametrize("subtype", ["PCM_16", "PCM_24", "FLOAT"])
def test_clips_hold_the_samples_around_each_event_and_nothing_else(predict, hostile, tmp_path, subtype):
    path = write(tmp_path / "audio" / "-night.wav", np.column_stack([scene(), scene(calls=[])]), subtype=subtype)
    samples, clips = soundfile.read(path)[0], path.parent / "clips"
    for _ in range(2):  # the second run must not search the clips of the first
        rows = predict(path.parent, "--save-clips", clips, "--clip-margin-seconds=0.5", model=hostile)
        assert len(rows) == len(CALLS)
    assert {*tmp_path.rglob("*.wav")} == {path, *(Path(row["clip_path"]) for row in rows)}
    for row, (start, end, _) in zip(rows, spans(rows), strict=True):
        assert Path(row["clip_path"]).resolve().parent.parent == clips
        assert soundfile.info(row["clip_path"]).subtype == subtype
        expected = samples[round((start - 0.5) * RATE) : round((end + 0.5) * RATE)]
        np.testing.assert_array_equal(soundfile.read(row["clip_path"])[0], expected)


def test_names_in_paths_stay_apart_and_harmless():
    texts = ["..", ".", "a/b", "a%2Fb", "a\\b", "-rf", "NUL", "a\nb", "é" * 300, "é" * 301, "Orca (type A)"]
    names = list(map(safe_name, texts))
    assert len(set(names)) == len(texts)
    assert not any(name.startswith((".", "-")) or {*name} & {*"/\\\n"} or len(name.encode()) > 200 for name in names)
    assert names[-1] == texts[-1]


def test_a_csv_has_its_header_even_with_no_events(model, tmp_path, capsys):
    assert run(model, write(tmp_path / "quiet.wav", scene(5, []))) == 0
    printed = capsys.readouterr().out
    assert printed.startswith("path,start,end,label,score,")
    assert rows_of(printed) == []


def test_the_model_audio_tables_and_clips_can_all_be_remote(model, archive, tmp_path):
    remote = f"memory://{tmp_path.name}"
    for name, folder in (("model", model), ("audio", archive)):
        for file in storage.list_files(str(folder)):
            storage.copy(file.location, file.location.replace(str(folder), f"{remote}/{name}"))
    options = "--out", f"{remote}/found.csv", "--save-clips", f"{remote}/clips"
    assert run(f"{remote}/model", f"{remote}/audio", *options) == 0
    rows = rows_of(storage.read_bytes(f"{remote}/found.csv").decode())
    assert_finds(spans(rows), CALLS * 3)
    assert all(storage.exists(row["path"]) and storage.exists(row["clip_path"]) for row in rows)
    assert not any("unfinished" in file.location for file in storage.list_files(remote))
    storage.remove(remote)


def test_a_bad_threshold_is_explained_once(model, night, capsys):
    assert run(model, night, "--threshold=0,8") == 2
    assert capsys.readouterr().err.count("valid number") == 1

"""Near-duplicates, and builds that follow an earlier one."""

import shutil
from itertools import product

import numpy as np
import pytest
import soundfile
import soxr

from beam_pipeline import paging
from beam_pipeline.tasks import rendering, scanning
from hydrobeam.cli import main
from hydrobeam.planning import seating
from tests.beam_pipeline.test_deployments import CALLS, deployment
from tests.building import CLEAN, SMALL, build, build_arguments, examples, ledger, sound, write, write_classes


@pytest.fixture(autouse=True, params=["one page", "many pages"])
def pages(request, monkeypatch):
    if request.param == "many pages":
        monkeypatch.setattr(paging, "PAGE_RECORDINGS", 3)
        monkeypatch.setattr(seating, "PANEL_GROUPS", 8)


@pytest.fixture
def source(tmp_path):
    return write_classes(tmp_path / "in", {"a": [3] * 7, "b": [3] * 7})


def splits(dataset):
    return {path: row["split"] for path, row in ledger(dataset).items()}


def one_in(dataset, split):
    return next(path for path, found in splits(dataset).items() if found == split and path.startswith("a/"))


def test_copies_share_a_group_and_recordings_that_are_merely_alike_do_not(source, tmp_path):
    original = soundfile.read(source / "a/0.wav")[0]
    write(source / "a/quieter.flac", original / 8)
    write(source / "a/lossy.mp3", soxr.resample(original, 8000, 44_100), 44_100)
    write(source / "b/excerpt.wav", original[5003:])
    build(source, tmp_path / "out")
    rows = ledger(tmp_path / "out")
    copies = {path for path, row in rows.items() if row["near_duplicate_of"] == "a/0.wav"}
    assert copies == {"a/quieter.flac", "a/lossy.mp3", "b/excerpt.wav"}
    assert len({(rows[path]["group"], rows[path]["split"]) for path in [*copies, "a/0.wav"]}) == 1
    assert len({row["group"] for row in rows.values()}) == 14


def test_many_copies_of_one_clip_all_end_in_one_group(tmp_path):
    for copy in range(40):
        write(tmp_path / f"in/a/{copy}.wav", sound(2) * (1 - copy / 50))
    assert build(tmp_path / "in", tmp_path / "out", *CLEAN).groups == {"train": ["a/0.wav"]}


@pytest.mark.reference
def test_the_real_copies_are_kept_together(reference_data, tmp_path):
    assert main(build_arguments(reference_data / "coarse", tmp_path / "out", *CLEAN)) == 0
    rows = ledger(tmp_path / "out")
    for event in (
        "CI02_05*20201014T134715",
        "CI05_03*20190925T135956",
        "HI01_01*20190216T045823",
        "inke*20191210T055810",
    ):
        names = [
            path.relative_to(reference_data / "coarse").as_posix()
            for path in reference_data.glob(f"coarse/*/*/*{event}*")
        ]
        assert len(names) > 1
        assert len({rows[name]["group"] for name in names}) == 1
    assert sum(bool(row["near_duplicate_of"]) for row in rows.values()) < 20


def test_with_nothing_changed_no_audio_is_read_and_the_bytes_are_the_same(source, tmp_path, monkeypatch):
    write(source / "a/quieter.wav", soundfile.read(source / "a/0.wav")[0] / 8)
    build(source, tmp_path / "out")
    before = {path.name: path.read_bytes() for path in (tmp_path / "out").iterdir()}
    for target in (
        "beam_pipeline.tasks.scanning.survey",
        "beam_pipeline.tasks.linking.open_audio",
        "hydrobeam.rendering.open_audio",
    ):
        monkeypatch.setattr(target, None)
    build(source, tmp_path / "out", options=["--overwrite"])
    assert {path.name: path.read_bytes() for path in (tmp_path / "out").iterdir()} == before


def test_a_damaged_shard_is_made_again(source, tmp_path):
    shard = tmp_path / "out" / build(source, tmp_path / "out").shards[0].file
    intact = shard.read_bytes()
    shard.write_bytes(intact[::-1])
    build(source, tmp_path / "out", options=["--overwrite"])
    assert shard.read_bytes() == intact


def test_only_new_and_changed_files_are_scanned_and_groups_keep_their_splits(source, tmp_path, monkeypatch):
    build(source, tmp_path / "old")
    write(source / "a/0.wav", sound(3, seed=99))
    for take in range(12):
        write(source / f"b/new{take}.wav", sound(3, seed=100 + take))
    scanned, survey = [], scanning.survey
    monkeypatch.setattr(
        scanning, "survey", lambda recording, *rest: scanned.append(recording.name) or survey(recording, *rest)
    )
    build(source, tmp_path / "new", options=["--from", tmp_path / "old"])
    assert set(scanned) == {"a/0.wav", *(f"b/new{take}.wav" for take in range(12))}
    assert splits(tmp_path / "old").items() <= splits(tmp_path / "new").items()
    assert len({split for path, split in splits(tmp_path / "new").items() if "new" in path}) == 3


def test_test_audio_stays_in_test_though_renamed_or_away_for_a_build(source, tmp_path):
    out = tmp_path / "out"
    build(source, out)
    held_out = shutil.move(source / one_in(out, "test"), tmp_path / "away.wav")
    write(source / "a/stand-in.wav", sound(3, seed=99))
    build(source, out, "seed=5", options=["--overwrite"])
    shutil.move(held_out, source / "a/renamed.wav")
    build(source, out, "seed=6", options=["--overwrite"])
    assert splits(out)["a/renamed.wav"] == "test"


def test_a_new_file_that_would_link_splits_is_left_out(source, tmp_path):
    build(source, out := tmp_path / "out")
    before = splits(out)
    train, test = (soundfile.read(source / one_in(out, split))[0] for split in ("train", "test"))
    write(source / "a/both.wav", np.concatenate([train, test]))
    write(source / "a/!copy.wav", test)
    info = build(source, out, options=["--overwrite"])
    assert ledger(out)["a/both.wav"]["reason"].startswith("would link splits")
    assert any("a/both.wav" in note for note in info.notes)
    assert splits(out) == {**before, "a/both.wav": "", "a/!copy.wav": ""}


def test_time_blocks_stay_when_calls_and_files_are_added(tmp_path):
    build(deployment(tmp_path / "in", "long", 240, CALLS[::2]), tmp_path / "old", *CLEAN)
    deployment(tmp_path / "in", "long", 240, CALLS)
    for name in ("second", "third"):
        deployment(tmp_path / "in", name, 20, [(5, "upcall")])
    build(tmp_path / "in", tmp_path / "new", *CLEAN, options=["--from", tmp_path / "old"])
    old, new = ([e for e in examples(tmp_path / name) if e.recording == "long.wav"] for name in ("old", "new"))
    assert len(new) > len(old)
    assert all(a.split == b.split for a, b in product(old, new) if a.start < b.end and b.start < a.end)


def test_overwriting_with_new_split_settings_obeys_them(source, tmp_path):
    build(source, tmp_path / "out")
    shares = "split.train=1", "split.validation=0", "split.test=0"
    assert list(build(source, tmp_path / "kept", *shares, options=["--from", tmp_path / "out"]).groups) != ["train"]
    assert list(build(source, tmp_path / "out", *shares, options=["--overwrite"]).groups) == ["train"]


@pytest.mark.parametrize("harm", [lambda path: path.unlink(), lambda path: write(path, sound(3, seed=99))])
def test_an_input_that_changes_after_the_scan_fails_the_build(source, tmp_path, monkeypatch, capsys, harm):
    renderer = rendering.Renderer
    monkeypatch.setattr(rendering, "Renderer", lambda *arguments: (harm(source / "a/0.wav"), renderer(*arguments))[1])
    assert main(build_arguments(source, tmp_path / "out")) == 1
    assert "a/0.wav changed or vanished" in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


def test_annotated_recordings_keep_their_splits_when_moved(tmp_path):
    for number in range(7):
        deployment(tmp_path / "in", f"n{number}", 300, [(5, "upcall")])
    build(tmp_path / "in", out := tmp_path / "out", *CLEAN, "background.per_recording=1")
    before = splits(out)
    (tmp_path / "moved").mkdir()
    shutil.move(tmp_path / "in", tmp_path / "moved/2023")
    build(tmp_path / "moved", out, *CLEAN, "background.per_recording=1", options=["--overwrite"])
    assert splits(out) == {f"2023/{path}": split for path, split in before.items()}


def test_a_renamed_recording_keeps_its_time_blocks(tmp_path, capsys):
    old = build(deployment(tmp_path / "in", "long", 240, CALLS), out := tmp_path / "out", *CLEAN)
    for path in list((tmp_path / "in").iterdir()):
        path.rename(path.with_name(path.name.replace("long", "night")))
    for _ in range(2):
        new = build(tmp_path / "in", out, *CLEAN, options=["--overwrite"])
        assert all(set(old.groups[split]) <= set(new.groups[split]) for split in ("validation", "test"))
    assert main(build_arguments(tmp_path / "in", out, "splice.seconds=30", options=["--overwrite"])) == 2
    assert "shorter than a splice" in capsys.readouterr().err


def test_regrouping_that_would_mix_known_splits_is_refused(source, tmp_path, capsys):
    build(source, out := tmp_path / "out")
    before = splits(out)
    (source / "manifest.csv").write_text("path,label,group\n" + "".join(f"{path},{path[0]},site\n" for path in before))
    assert main(build_arguments(source, out, *SMALL, options=["--overwrite"])) == 2
    assert "the groups have changed" in capsys.readouterr().err
    assert splits(out) == before


@pytest.mark.parametrize("gain", [1, 0.5])
def test_copies_of_a_long_recording_do_not_cost_it_its_time_split(tmp_path, gain):
    names = ["a", "b", "c"] if gain == 1 else ["a", "b"]
    for name in names:
        deployment(tmp_path / "in", name, 240, CALLS)
        write(tmp_path / f"in/{name}.wav", gain ** (name != "a") * soundfile.read(tmp_path / "in/a.wav")[0])
    for options in ([], ["--overwrite"]):
        assert len(build(tmp_path / "in", tmp_path / "out", *CLEAN, options=options).groups) == 3
        assert "duplicate" in ledger(tmp_path / "out")["b.wav"]["reason"]


def test_ultrasonic_copies_are_linked(tmp_path):
    for take in range(2):
        spectrum = np.fft.rfft(np.random.default_rng(take).standard_normal(96_000))
        spectrum[:10_000] = 0
        for name, gain in (("loud", 0.1), ("quiet", 0.03)):
            write(tmp_path / f"in/a/{name}{take}.wav", gain * np.fft.irfft(spectrum), 192_000)
    assert main(build_arguments(tmp_path / "in", tmp_path / "out", *CLEAN, options=["--config", "odontocete"])) == 0
    assert {row["group"] for row in ledger(tmp_path / "out").values()} == {"a/loud0.wav", "a/loud1.wav"}


def test_a_copy_is_found_among_the_overlapping_cuts_of_its_tape(tmp_path):
    for tape in range(4):
        whole = sound(23, tape)
        for cut in range(14):
            write(tmp_path / f"in/a/tape{tape}/{cut:02}.wav", whole[8000 * cut : 8000 * (cut + 10)])
        write(tmp_path / f"in/a/web{tape}/copy.mp3", soxr.resample(whole[50_003:130_003], 8000, 44_100), 44_100)
    build(tmp_path / "in", tmp_path / "out", *CLEAN, "group.folder_level=2")
    rows = ledger(tmp_path / "out")
    assert [rows[f"a/web{tape}/copy.mp3"]["group"] for tape in range(4)] == [f"tape{tape}" for tape in range(4)]


def test_a_recording_too_slow_to_fingerprint_does_not_stop_the_build(tmp_path):
    write(tmp_path / "in/a/slow.wav", sound(0.3, rate=1000), 1000)
    assert main(build_arguments(tmp_path / "in", tmp_path / "out", *CLEAN, options=["--config", "odontocete"])) == 0


def test_linked_recordings_keep_their_own_time_blocks(tmp_path):
    write(tmp_path / "in/a/whole.wav", sound(2))
    write(tmp_path / "in/a/cut.wav", sound(2)[100:] / 2)
    build(tmp_path / "in", out := tmp_path / "out", *CLEAN, "split.by=time")
    before = ledger(out)
    assert before["a/whole.wav"]["near_duplicate_of"]
    build(tmp_path / "in", out, *CLEAN, "split.by=time", "seed=1", options=["--overwrite"])
    assert ledger(out) == before

"""Builds from long recordings with annotation tables."""

import sys
from itertools import product

import librosa
import numpy as np
import pytest

from beam_pipeline.tasks import scanning
from hydrobeam.cli import main
from tests.building import ALL_TRAIN, CLEAN, SMALL, build, build_arguments, examples, ledger, sound, write

HEADER = "Selection\tView\tChannel\tBegin Time (s)\tEnd Time (s)\tLow Freq (Hz)\tHigh Freq (Hz)\tAnnotation\n"
PITCH = {"upcall": 200, "whistle": 2500}


def deployment(folder, name, seconds, calls, hum_hz=0, band=(100, 3000)):
    samples = sound(seconds, list(name.encode()), hum_hz) / 10
    for start, label in calls:
        samples[start * 8000 : start * 8000 + 4000] += sound(0.5, start, PITCH[label])
    write(folder / f"{name}.wav", samples)
    rows = [f"{n}\tSpectrogram 1\t1\t{t}\t{t + 0.5}\t{band[0]}\t{band[1]}\t{c}\n" for n, (t, c) in enumerate(calls, 1)]
    (folder / f"{name}.Table.1.selections.txt").write_text(HEADER + "".join(rows))
    return folder


CALLS = [(start, "upcall" if start % 2 else "whistle") for start in range(3, 230, 7)]


def test_one_long_file_is_split_by_time_with_a_background_class(tmp_path):
    info = build(deployment(tmp_path / "in", "long", 240, CALLS), tmp_path / "out", *CLEAN)
    found = examples(tmp_path / "out")
    assert {(e.split, e.names[0]) for e in found} == set(product(info.examples, ["background", *PITCH]))
    assert len(info.examples) == 3
    assert any("time blocks" in note for note in info.notes)
    assert all(a.start >= b.end + 1 or b.start >= a.end + 1 for a, b in product(found, found) if a.split != b.split)
    loudest_band = {label: {e.spectrogram.max(axis=1).argmax() for e in found if e.names == [label]} for label in PITCH}
    assert max(loudest_band["upcall"]) < 6 < 20 < min(loudest_band["whistle"])
    assert sum(e.names != ["background"] for e in found) == len(CALLS)


def test_a_file_cut_up_among_workers_matches_whole_file_processing(tmp_path, monkeypatch):
    monkeypatch.setattr(scanning, "TASK_BYTES", 500_000)
    path = write(tmp_path / "in/a/long.flac", sound(100, rate=22_050), 22_050)
    build(tmp_path / "in", tmp_path / "out", *CLEAN, *ALL_TRAIN, "audio.remove_dc=false", "audio.normalise=none")
    whole, found = librosa.load(path, sr=8000)[0], examples(tmp_path / "out")
    assert sorted(example.start for example in found) == list(range(100))
    for example in found:
        splice = whole[round(example.start * 8000) :][:8000]
        options = {"n_fft": 512, "hop_length": 241, "n_mels": 32, "htk": True, "norm": None, "center": False}
        expected = librosa.power_to_db(librosa.feature.melspectrogram(y=splice, sr=8000, **options))
        np.testing.assert_allclose(example.spectrogram[..., 0], expected, rtol=2**-11, atol=0.01)


def test_recorded_noise_comes_from_the_training_split_alone(tmp_path):
    hums = {"train": 1000, "validation": 1800, "test": 3400}
    for split, hum_hz in hums.items():
        deployment(tmp_path, split, 30, [(5, "upcall")], hum_hz)
    write(tmp_path / "clean.wav", sound(8, hz=200))
    rows = "".join(f"{split}.wav,upcall,5,5.5,{split}\n" for split in hums)
    (tmp_path / "m.csv").write_text(f"path,label,start,end,split\n{rows}clean.wav,upcall,,,train\n")
    build(
        tmp_path / "m.csv",
        tmp_path / "out",
        "augment.colours=background",
        "augment.factors=0.5",
        "spectrogram.scales=linear",
    )
    noisy = [e for e in examples(tmp_path / "out") if e.recording == "clean.wav" and e.noise_colour == "background"]
    assert len(noisy) == 8
    for example in noisy:
        levels = {split: example.spectrogram[round(hz / 4000 * 33) - 1].mean() for split, hz in hums.items()}
        assert levels["train"] > max(levels["validation"], levels["test"]) + 15


def test_recorded_noise_needs_a_background_class(tmp_path, capsys):
    write(tmp_path / "in/a/1.wav", sound(2))
    assert main(build_arguments(tmp_path / "in", tmp_path / "out", *SMALL, "augment.colours=background")) == 2
    assert "no background class" in capsys.readouterr().err


def test_calls_outside_the_band_are_pointed_out(tmp_path):
    info = build(deployment(tmp_path / "in", "a", 20, [(5, "upcall")], band=(15, 25)), tmp_path / "out")
    assert any("outside the band" in note and "upcall" in note for note in info.notes)


@pytest.mark.parametrize(("other_calls", "reason"), [([(5, "upcall")], "duplicate"), ([(9, "upcall")], "conflict")])
def test_copies_are_found_though_only_spans_are_scanned(tmp_path, other_calls, reason):
    folder = deployment(tmp_path / "in", "a", 600, [(5, "upcall")])
    deployment(folder, "b", 600, other_calls)
    deployment(folder, "c", 20, [(5, "upcall")])
    (folder / "b.wav").write_bytes((folder / "a.wav").read_bytes())
    build(folder, tmp_path / "out")
    assert ledger(tmp_path / "out")["b.wav"]["reason"].startswith(reason)


def test_dc_and_non_finite_samples_never_reach_a_shard(tmp_path):
    broken = sound(3) + 0.3
    broken[20_000] = np.nan
    write(tmp_path / "in/a/broken.wav", broken, subtype="FLOAT")
    write(tmp_path / "in/a/clean.wav", sound(3), subtype="FLOAT")
    build(tmp_path / "in", tmp_path / "out", *CLEAN, *ALL_TRAIN, "audio.sample_rate=11025")
    found = {(e.recording, e.start): e.spectrogram for e in examples(tmp_path / "out")}
    assert all(np.isfinite(spectrogram).all() for spectrogram in found.values())
    np.testing.assert_allclose(found["a/broken.wav", 0], found["a/clean.wav", 0], atol=0.1)
    assert ledger(tmp_path / "out")["a/broken.wav"]["warnings"]


def test_calls_and_labels_that_give_no_splice_are_named(tmp_path):
    write(tmp_path / "a.wav", sound(30))
    (tmp_path / "m.csv").write_text("path,label,start,end\na.wav,ship,5,20\na.wav,upcall,10,10.5\n")
    notes = "\n".join(build(tmp_path / "m.csv", tmp_path / "out", *ALL_TRAIN).notes)
    assert "not classes: upcall" in notes
    assert ledger(tmp_path / "out")["a.wav"]["unused_calls"] == "1"


def test_a_click_stays_a_click_and_a_few_samples_are_too_short(tmp_path):
    write(tmp_path / "in/a/click.wav", 0.5 * (np.arange(16_000) == 9000))
    write(tmp_path / "in/a/scrap.wav", sound(10 / 384_000, rate=384_000), 384_000)
    build(tmp_path / "in", tmp_path / "out", *CLEAN)
    (click,) = examples(tmp_path / "out")
    assert np.ptp(click.spectrogram[16]) > 40
    assert ledger(tmp_path / "out")["a/scrap.wav"]["reason"].startswith("too short")


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_names_that_are_not_utf8_are_spelt_out(tmp_path):
    (tmp_path / "in/b\udce9luga").mkdir(parents=True)
    write(tmp_path / "1.wav", sound(1)).rename(tmp_path / "in/b\udce9luga/\udce9.wav")
    assert build(tmp_path / "in", tmp_path / "out").classes == [r"b\xe9luga"]
    assert list(ledger(tmp_path / "out")) == [r"b\xe9luga/\xe9.wav"]

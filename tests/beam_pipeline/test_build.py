import hashlib
import json
import shutil
import subprocess
import sys
from collections import Counter, defaultdict

import librosa
import numpy as np
import pytest
import soundfile

from hydrobeam.cli import main
from hydrobeam.dataset.info import read_info
from hydrobeam.features.front_end import FrontEnd
from tests.building import (
    ALL_TRAIN,
    CLEAN,
    SMALL,
    build,
    build_arguments,
    examples,
    ledger,
    sound,
    write,
    write_classes,
)


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    lengths = [0.4, 1, 2.1, 3.5, 5, 2, 1.7, 4]
    return write_classes(tmp_path_factory.mktemp("sons é [1]"), {"=1+1": lengths, "baleine à bosse": lengths}, 11_025)


@pytest.fixture(scope="module")
def dataset(source, tmp_path_factory):
    build(source, out := tmp_path_factory.mktemp("built") / "data set")
    return out


def contents(folder, pattern="*"):
    return {path.name: path.read_bytes() for path in folder.glob(pattern)}


def test_the_description_matches_the_shards(dataset):
    info, found = read_info(dataset), examples(dataset)
    assert Counter((e.split, e.names[0]) for e in found) == {
        (split, label): count for split, counts in info.examples.items() for label, count in counts.items()
    }
    assert {split: sorted({e.group for e in found if e.split == split}) for split in info.groups} == info.groups
    assert all(hashlib.sha256((dataset / s.file).read_bytes()).hexdigest() == s.sha256 for s in info.shards)
    assert {e.native_sample_rate for e in found} == {11_025}
    assert sum(int(row["examples"]) for row in ledger(dataset).values()) == len(found)
    assert "'=1+1/0.wav" in ledger(dataset)


def test_no_group_crosses_splits_and_only_train_is_augmented(dataset):
    splits, variants = defaultdict(set), defaultdict(list)
    for example in examples(dataset):
        splits[example.group].add(example.split)
        variants[example.split, example.recording, example.start].append((example.noise_colour, example.noise_factor))
    assert len(splits) == 16
    assert all(len(found) == 1 for found in splits.values())
    assert {(key[0], len(set(found))) for key, found in variants.items()} == {
        ("train", 7),
        ("validation", 1),
        ("test", 1),
    }


def test_tfds_opens_the_folder(dataset):
    import tensorflow_datasets as tfds

    builder = tfds.builder_from_directory(dataset)
    assert builder.info.features["label"].names == ["=1+1", "baleine à bosse"]
    read = list(tfds.as_numpy(builder.as_dataset(split="test")))
    expected = [example for example in examples(dataset) if example.split == "test"]
    assert sorted(r["spectrogram"].astype("f4").tobytes() for r in read) == sorted(
        e.spectrogram.tobytes() for e in expected
    )


def test_the_bytes_depend_on_neither_workers_nor_place_nor_retries(source, dataset, tmp_path):
    build(source, tmp_path / "five", options=["--workers", 5, "--", "--runner=DirectRunner"])
    assert contents(tmp_path / "five") == contents(dataset)
    moved = shutil.copytree(source, tmp_path / "moved")
    build(moved, tmp_path / "one", options=["--workers", 1, "--", "--direct_runner_bundle_repeat=1"])
    assert contents(tmp_path / "one", "*.tfrecord*") == contents(dataset, "*.tfrecord*")
    build(source, tmp_path / "reseeded", "seed=1")
    assert contents(tmp_path / "reseeded", "*.tfrecord*") != contents(dataset, "*.tfrecord*")


def test_a_fresh_process_gives_the_same_bytes_without_sockets_or_heavy_imports(source, dataset, tmp_path):
    script = (
        "import sys, grpc\n"
        "grpc.server = None\n"
        "sys.addaudithook(lambda event, _: event in ('socket.connect', 'socket.getaddrinfo') and sys.exit(event))\n"
        "from hydrobeam.cli import main\n"
        "assert main(sys.argv[1:]) == 0\n"
        "assert not {'tensorflow', 'librosa'} & set(sys.modules)"
    )
    arguments = build_arguments(source, tmp_path / "again", *SMALL)
    done = subprocess.run([sys.executable, "-c", script, *arguments], capture_output=True, text=True, check=True)
    assert contents(tmp_path / "again") == contents(dataset)
    assert all(line.startswith(("scan", "render")) for line in done.stderr.splitlines() if line.strip())


def test_inspect_repeats_the_summary(source, tmp_path, capsys):
    info = build(source, tmp_path / "out")
    built = capsys.readouterr().out
    assert main(["inspect", str(tmp_path / "out")]) == 0
    assert built.startswith(capsys.readouterr().out)
    assert main(["inspect", str(tmp_path / "out"), "--json"]) == 0
    printed = json.loads(capsys.readouterr().out)
    assert (printed["examples"], printed["groups"]) == (info.examples, info.groups)


@pytest.mark.parametrize("reference", ["window", "recording"])
def test_stored_examples_equal_librosas_on_the_time_domain_mix(tmp_path, reference):
    path = write(tmp_path / "in/a/1.wav", sound(3, rate=22_050) * np.linspace(0.1, 1, 66_150), 22_050)
    settings = [f"audio.normalise={reference}", f"augment.relative_to={reference}", "audio.remove_dc=false"]
    info = build(tmp_path / "in", tmp_path / "out", *ALL_TRAIN, *settings, "augment.colours=pink")
    whole, front = librosa.load(path, sr=8000)[0], FrontEnd(info.config)
    noise, found = front.noise_bank(["pink"], seed=0), examples(tmp_path / "out")
    assert len(found) == 9
    stretches = np.array([noise.stretch(0, offset) for offset in noise.noises[0].offsets])
    for example in found:
        splice = whole[round(example.start * 8000) :][:8000]
        splice = splice / np.abs(splice if reference == "window" else soundfile.read(path)[0]).max()
        mixes = splice + example.noise_factor * stretches / np.abs(stretches).max(axis=1, keepdims=True)
        powers = librosa.feature.melspectrogram(
            y=mixes, sr=8000, n_fft=512, hop_length=241, n_mels=32, htk=True, norm=None, center=False
        )
        # With one of the bank's stretches, all that differs is the rounding to float16.
        errors = [np.abs(librosa.power_to_db(power) - example.spectrogram[..., 0]).max() for power in powers]
        assert min(errors) < 0.02


def test_short_recordings_are_filled_with_sound(dataset):
    (short,) = (e for e in examples(dataset) if e.recording == "=1+1/0.wav" and not e.noise_factor)
    assert short.end == 0.4
    assert np.ptp(short.spectrogram.max(axis=0)) < 6


def test_every_input_is_accounted_for(tmp_path):
    folder = write_classes(tmp_path / "in", {"a": [1, 1], "b": [1]})
    write(folder / "a/copy.flac", soundfile.read(folder / "a/0.wav", dtype="int16")[0])
    shutil.copy(folder / "a/1.wav", folder / "b/mislabelled.wav")
    write(folder / "b/silent.wav", np.zeros(8000))
    (folder / "b/page.wav").write_text("<html><body>Not found</body></html>")
    info = build(folder, tmp_path / "out")
    assert {path: row["reason"].split(":")[0] for path, row in ledger(tmp_path / "out").items()} == {
        "a/0.wav": "",
        "a/1.wav": "conflict",
        "a/copy.flac": "duplicate",
        "b/0.wav": "",
        "b/mislabelled.wav": "conflict",
        "b/page.wav": "unreadable",
        "b/silent.wav": "silent",
    }
    assert info.recordings == {"found": 7, "used": 2, "skipped": 5}
    assert any("Conflict" in note and "b/mislabelled.wav" in note for note in info.notes)
    assert any("no honest score: a, b" in note for note in info.notes)

    build(folder, tmp_path / "multi", "labels.multi=true", *CLEAN, *ALL_TRAIN)
    assert sorted(example.names for example in examples(tmp_path / "multi")) == [["a"], ["a", "b"], ["b"]]


def test_a_watkins_tape_is_one_group_across_species(tmp_path):
    for tape in range(6):
        for cut, label in enumerate("ab"):
            write(tmp_path / "in" / label / f"6102{tape}00{cut}.wav", sound(1, (tape, cut)))
    info = build(tmp_path / "in", tmp_path / "out")
    assert sorted(group for groups in info.groups.values() for group in groups) == [f"6102{tape}" for tape in range(6)]
    assert any("tapes were inferred" in note for note in info.notes)


def test_the_papers_order_lets_noisy_copies_cross_splits_and_says_so(source, tmp_path):
    info = build(source, tmp_path / "out", "order=augment-first", "split.by=example")
    found = examples(tmp_path / "out")
    assert len({(e.recording, e.start, e.noise_colour, e.noise_factor) for e in found}) == len(found) == 7 * 42
    assert len({(e.recording, e.start, e.split) for e in found}) > 42
    assert any("noisy copies" in note for note in info.notes)


def test_credits_reach_the_attribution_file(source, tmp_path):
    (tmp_path / "m.csv").write_text(f"path,label,licence,credit\n{source}/=1+1/1.wav,a,CC BY 4.0,A Lab\n")
    build(tmp_path / "m.csv", tmp_path / "out")
    assert "A Lab\n  Licence: CC BY 4.0" in (tmp_path / "out/attribution.txt").read_text()


def test_an_empty_build_fails_says_why_and_leaves_nothing(source, tmp_path, capsys):
    assert main(build_arguments(source, tmp_path / "out", "splice.seconds=9", "splice.short=drop")) == 2
    assert "16 too short" in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


def test_only_a_dataset_is_overwritten_and_only_on_request(source, tmp_path):
    out, other = tmp_path / "out", write_classes(tmp_path / "other", {"a": [1]})
    build(other, out)
    before = contents(out)
    assert main(build_arguments(source, out, *SMALL)) == 2
    assert main(build_arguments(source, out, "select.min_splices=999", options=["--overwrite"])) == 2
    assert contents(out) == before
    assert main(build_arguments(source, other, *SMALL, options=["--overwrite"])) == 2
    assert (other / "a/0.wav").exists()
    assert len(build(source, out, options=["--overwrite"]).classes) == 2
    assert sorted(path.name for path in tmp_path.iterdir()) == ["other", "out"]


@pytest.mark.reference
def test_the_benchmark_preset_does_the_yardsticks_job(reference_data, tmp_path):
    assert main(build_arguments(reference_data / "watkins", tmp_path / "out", options=["--config", "benchmark"])) == 0
    info = read_info(tmp_path / "out")
    assert {split: sum(counts.values()) for split, counts in info.examples.items()} == {"train": 10_388}

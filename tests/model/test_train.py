import json
import shutil
import zipfile

import numpy as np
import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import hydrobeam
from hydrobeam.config.training import PretrainedSettings, TrainSettings
from hydrobeam.dataset.info import read_info
from hydrobeam.errors import InputError
from hydrobeam.model_graph import load_graph
from hydrobeam.model_info import read_model_info
from model import descent, resnet
from model.examples import Examples
from model.frozen_features import FrozenFeatures
from tests.building import ALL_TRAIN, build, sound, write
from tests.model.making import PITCHES, QUICK_SMALL, refusal, rows_of, run, scores_of, tones_dataset


def layer_modules(model):
    with zipfile.ZipFile(model / "model.keras") as archive:
        return {layer["module"] for layer in json.loads(archive.read("config.json"))["config"]["layers"]}


def test_the_folder_describes_the_model(small_model, tones):
    info, dataset = read_model_info(small_model), read_info(tones)
    assert (info.classes, info.front_end) == (dataset.classes, dataset.config.front_end)
    assert (info.trained_on.groups, info.tuned_on.groups) == (dataset.groups["train"], dataset.groups["validation"])
    assert info.calibration.windows == sum(dataset.examples["validation"].values())
    assert layer_modules(small_model) == {"keras.layers"}
    assert not (small_model / "unfinished").exists()


def test_history_is_the_same_in_the_csv_and_in_tensorboard(small_model):
    losses = [float(row["validation_loss"]) for row in rows_of(small_model / "history.csv")]
    events = EventAccumulator(str(small_model / "tensorboard")).Reload().Scalars("validation_loss")
    assert [event.step for event in events] == [1, 2]
    assert [event.value for event in events] == pytest.approx(losses)


def test_the_saved_graph_gives_the_calibrated_probabilities(small_model, tones):
    spectrograms, labels = next(iter(hydrobeam.load(tones, "validation")))
    found = load_graph(small_model)(spectrograms).numpy()
    rows = rows_of(small_model / "evaluations" / "dataset-held-out" / "windows.csv")
    assert found.argmax(axis=1).tolist() == labels.numpy().tolist()
    assert sorted(found[:, 1]) == pytest.approx(sorted(float(row["score:low"]) for row in rows), abs=1e-5)


def test_an_interrupted_run_carries_on_to_the_same_weights(small_model, tones, tmp_path, monkeypatch, capsys):
    train_epoch, started = descent.Descent._train_epoch, []

    def interrupted_once(self, *arguments):
        started.append(len(self.history) + 1)
        if started == [1, 2]:
            raise KeyboardInterrupt
        return train_epoch(self, *arguments)

    monkeypatch.setattr(descent.Descent, "_train_epoch", interrupted_once)
    command = ["train", tones, "--out", tmp_path / "m", *QUICK_SMALL]
    refusal(capsys, *command, status=130)
    assert "not a finished model" in refusal(capsys, "evaluate", tmp_path / "m", tones)
    assert "other settings" in refusal(capsys, *command, "--set=train.seed=1")
    run(*command)
    assert started == [1, 2, 2]
    for resumed, whole in zip(*(load_graph(m).get_weights() for m in (tmp_path / "m", small_model)), strict=True):
        np.testing.assert_allclose(resumed, whole, atol=1e-4)


def test_training_stops_when_validation_does_not_improve(tones, tmp_path):
    # At this rate no weight moves, and this network has no running statistics.
    settings = ["network=paper", "learning_rate=1e-30", "patience=1", "batch_size=4"]
    output = run("train", tones, "--out", tmp_path / "m", *(f"--set=train.{setting}" for setting in settings))
    assert "Kept epoch 1 of 2" in output


def test_nothing_is_overwritten_unasked(small_model, tones, tmp_path, capsys):
    assert "--overwrite" in refusal(capsys, "train", tones, "--out", small_model, *QUICK_SMALL)
    (tmp_path / "thesis.txt").write_text("mine")
    assert "not a model" in refusal(capsys, "train", tones, "--out", tmp_path, "--overwrite")
    assert [path.name for path in tmp_path.iterdir()] == ["thesis.txt"]


def test_a_damaged_shard_is_named_and_the_old_model_survives(small_model, tones, tmp_path, capsys):
    dataset, model = shutil.copytree(tones, tmp_path / "d"), shutil.copytree(small_model, tmp_path / "m")
    shard = dataset / read_info(tones).shards_of("train")[3].file
    content = bytearray(shard.read_bytes())
    content[500] ^= 1
    shard.write_bytes(content)
    assert f"{shard.name} is damaged" in refusal(capsys, "train", dataset, "--out", model, "--overwrite", *QUICK_SMALL)
    assert read_model_info(model) == read_model_info(small_model)


def test_the_pretrained_model_refits_on_validation_and_replaces_an_old_model(
    small_model, tones, local_weights, tmp_path
):
    model = shutil.copytree(small_model, tmp_path / "m")
    run("train", tones, "--out", model, "--overwrite", local_weights)
    groups = read_info(tones).groups
    assert read_model_info(model).trained_on.groups == sorted(groups["train"] + groups["validation"])
    assert layer_modules(model) == {"keras.layers"}
    assert scores_of("evaluate", model, tones)["window"]["accuracy"] == 1


def test_without_refitting_the_graph_reproduces_the_held_out_scores(tones, local_weights, tmp_path):
    run("train", tones, "--out", tmp_path / "m", local_weights, "--set=train.pretrained.refit=false")
    assert read_model_info(tmp_path / "m").tuned_on.groups == read_info(tones).groups["validation"]
    run("evaluate", tmp_path / "m", tones, "--split=validation")
    tables = (rows_of(tmp_path / f"m/evaluations/dataset-{name}/windows.csv") for name in ("held-out", "validation"))
    head, graph = ([float(row["score:low"]) for row in rows] for rows in tables)
    assert graph == pytest.approx(head, abs=1e-4)


def test_only_noisy_copies_are_low_passed(tones, local_weights, tmp_path):
    found = []
    for share in (0, 1):
        pretrained = PretrainedSettings(weights=local_weights.split("=")[-1], low_pass=share)
        (folder := tmp_path / str(share)).mkdir()
        train = Examples.open(tones, ["train"])
        features = FrozenFeatures(train, train, TrainSettings(pretrained=pretrained), str(folder))
        found.append(np.concatenate([chunk for _, chunk in features.chunks(1)]))
    changed = ~np.isclose(*found, atol=1e-4).all(axis=1)
    assert not changed[features.windows.clean].any()
    assert changed[~features.windows.clean].mean() > 0.8


def test_splits_that_hold_only_noisy_copies_lose_no_class(local_weights, tmp_path):
    settings = [
        "split.by=example",
        "order=augment-first",
        "augment.colours=pink,white,brown",
        "augment.factors=0.1,0.5",
        "select.min_splices=1",
    ]
    options = [local_weights, "--set=train.pretrained.refit=false", "--set=train.pretrained.noisy_copies=0"]
    for label, hz in PITCHES.items():
        write(tmp_path / "audio" / label / "only.wav", sound(1, (hz, 0), hz))
    met = set()
    for seed in range(6):
        build(tmp_path / "audio", dataset := tmp_path / f"dataset{seed}", *settings, f"seed={seed}")
        train, validation = (Examples.open(dataset, [split]).windows for split in ("train", "validation"))
        met |= {"train"} if not train[train.clean].classes_present.all() else set()
        met |= {"validation"} if not validation.clean.any() else set()
        run("train", dataset, "--out", model := tmp_path / f"model{seed}", *options)
        assert read_model_info(model).classes == list(PITCHES)
    assert met == {"train", "validation"}


def test_fine_tuning_moves_the_pretrained_weights(tones, local_weights, tmp_path):
    options = ["--set=train.pretrained.fine_tune=true", "--set=train.epochs=1", "--set=train.batch_size=4"]
    run("train", tones, "--out", tmp_path / "m", local_weights, *options)
    frozen = resnet.feature_extractor((32, 32, 1), local_weights.split("=")[-1]).get_weights()[0]
    assert 0 < np.abs(load_graph(tmp_path / "m").get_weights()[0] - frozen).max() < 0.01


def test_without_a_network_train_stops_and_offers_both_ways_out(tones, tmp_path, monkeypatch, capsys):
    def offline(*_):
        raise ConnectionError

    monkeypatch.setattr(resnet, "hf_hub_download", offline)
    message = refusal(capsys, "train", tones, "--out", tmp_path / "m", status=1)
    assert "--config small" in message
    assert "train.pretrained.weights=FOLDER" in message
    assert not (tmp_path / "m").exists()


def test_missing_splits_and_classes_are_reported(local_weights, tmp_path, capsys):
    rows = [("a", 300, "train"), ("b", 2000, "train"), ("a", 310, "test"), ("c", 900, "test")]
    for _, hz, _ in rows:
        write(tmp_path / f"{hz}.wav", sound(3, hz, hz))
    (tmp_path / "m.csv").write_text("path,label,split\n" + "".join(f"{hz}.wav,{a},{b}\n" for a, hz, b in rows))
    build(tmp_path / "m.csv", tmp_path / "d")
    output = run("train", tmp_path / "d", "--out", tmp_path / "m", local_weights)
    assert "no training examples: c" in output
    assert "not calibrated" in output
    assert read_model_info(tmp_path / "m").classes == ["a", "b"]
    scores = scores_of("evaluate", tmp_path / "m", tmp_path / "d")
    assert scores["recording"]["accuracy"] == 0.5
    assert "counted as errors: c." in " ".join(scores["notes"])
    assert "no 'validation' split" in refusal(capsys, "evaluate", tmp_path / "m", tmp_path / "d", "--split=validation")


def test_settings_that_cannot_apply_are_not_ignored_in_silence(tones, tmp_path, capsys, caplog):
    assert "train.seed" in refusal(capsys, "train", tones, "--out", tmp_path / "m", "--set=seed=3")
    refusal(capsys, "crossval", tones, "--folds=1", "--set=train.epochs=3", "--set=splice.seconds=1")
    assert "No effect on the pretrained network as it is set up: train.epochs" in caplog.text


def test_one_class_is_refused(tmp_path, capsys):
    dataset = tones_dataset(tmp_path, *ALL_TRAIN, pitches={"low": 300}, takes=[0])
    assert "only 'low'" in refusal(capsys, "train", dataset, "--out", tmp_path / "m", *QUICK_SMALL)


@pytest.mark.parametrize("pretrained", [True, False])
def test_several_labels_carry_through_to_the_scores(pretrained, local_weights, tmp_path):
    lines = ["path,label"]
    for take in range(24):
        present = [{"low": 300}, {"high": 2500}, {"low": 300, "high": 2500}][take % 3]
        write(tmp_path / f"{take}.wav", sum(sound(2, (take, hz), hz + take) for hz in present.values()))
        lines += [f"{take}.wav,{label}" for label in present]
    (tmp_path / "m.csv").write_text("\n".join(lines))
    build(
        tmp_path / "m.csv",
        tmp_path / "d",
        "labels.multi=true",
        "augment.colours=[]",
        "split.train=.4",
        "split.test=.45",
    )
    assert hydrobeam.load(tmp_path / "d").element_spec[1].shape == [None, 2]
    options = [local_weights] if pretrained else [*QUICK_SMALL, "--set=train.learning_rate=0.01"]
    run("train", tmp_path / "d", "--out", tmp_path / "m", *options)
    predictions = scores_of("evaluate", tmp_path / "m", tmp_path / "d")["predictions"]
    assert {(one["label"], one["predicted"]) for one in predictions} == {(x, x) for x in ("low", "high", "high; low")}


@pytest.mark.parametrize(("content", "complaint"), [('{"format_version": 2}', "newer"), ("[", "damaged")])
def test_a_newer_or_damaged_description_is_refused(content, complaint, tmp_path):
    (tmp_path / "model.json").write_text(content)
    with pytest.raises(InputError, match=complaint):
        read_model_info(tmp_path)

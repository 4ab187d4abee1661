import json
import os

import librosa
import numpy as np
import pytest

import hydrobeam
from hydrobeam.cli import main
from hydrobeam.config.front_end import FrontEndSettings
from hydrobeam.config.training import TrainSettings
from hydrobeam.model_graph import load_graph
from hydrobeam.prediction.model import open_model
from hydrobeam.tensorflow_setup import keras
from model import export_graphs, networks
from model.export_rounding import rounded
from tests.model.making import run, scores_of, tones_dataset
from tests.prediction.making import RATE, altered, assert_finds, scene, trained


@pytest.fixture(scope="module")
def detector(tmp_path_factory):
    return trained(tmp_path_factory)


def export(model, out, *options):
    return main(["export", str(model), "--out", str(out), *map(str, options)])


def test_the_reported_differences_are_true(detector):
    described = json.loads((detector.litert / "export.json").read_text())
    (batch,) = hydrobeam.read_arrays(detector.dataset, "test", batch_size=1000)
    assert (described["split"], described["windows"]) == ("test", len(batch["label"]))
    original = load_graph(detector.keras)(batch["spectrogram"]).numpy()
    for file in described["files"]:
        scores = open_model(detector.litert / file["file"]).load()(batch["spectrogram"])
        assert file["largest_difference"] == pytest.approx(np.abs(scores - original).max(), abs=1e-5)
        assert file["accuracy"] == pytest.approx(np.mean(scores.argmax(axis=1) == batch["label"]))
    full, int8 = described["files"]
    assert full["largest_difference"] < 1e-4 < int8["largest_difference"]
    assert int8["accuracy"] >= int8["original_accuracy"] - 0.01
    assert int8["size_bytes"] < full["size_bytes"] / 2


def test_the_description_is_enough_to_write_the_front_end_again(detector):
    described = json.loads((detector.litert / "export.json").read_text())["front_end"]
    samples = scene(1, [(0.2, 0.7, "low")])
    window = (samples - samples.mean()) / np.abs(samples - samples.mean()).max()
    spectrum = librosa.stft(window, n_fft=described["fft_samples"], hop_length=described["hop_samples"], center=False)
    hz, (edges,) = librosa.fft_frequencies(sr=RATE, n_fft=described["fft_samples"]), described["band_edges_hz"]
    bands = np.array([np.interp(hz, edges[i : i + 3], [0, 1, 0]) for i in range(described["shape"][0])])
    power = bands @ np.abs(spectrum[:, : described["shape"][1]]) ** 2
    decibels = librosa.power_to_db(power, top_db=described["floor_db"]).astype(np.float32)
    expected = hydrobeam.Classifier(detector.litert).scores(samples, RATE).scores
    np.testing.assert_allclose(open_model(detector.litert).load()(decibels[None, ..., None]), expected, atol=2e-3)


def test_onnx(detector, tmp_path, capfd, monkeypatch):
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY", raising=False)
    assert export(detector.keras, tmp_path / "onnx", "--format=onnx") == 0
    printed = capfd.readouterr()
    assert "largest difference" in printed.out
    assert printed.err == ""
    assert os.environ["ORT_DISABLE_TELEMETRY"] == "1"
    assert_finds([event[:3] for event in hydrobeam.Classifier(tmp_path / "onnx").events(scene(), RATE)])


@pytest.mark.parametrize("format_name", ["litert", "onnx"])
def test_the_pretrained_model_exports(format_name, local_weights, tmp_path):
    dataset = tones_dataset(tmp_path, "spectrogram.bands=80", takes=range(3))  # wide enough for large constants
    run("train", dataset, "--out", tmp_path / "m", local_weights)
    full = scores_of("export", tmp_path / "m", "--out", tmp_path / "e", "--format", format_name)["files"][0]
    assert full["largest_difference"] < 1e-4


def test_int8_keeps_float_activations_if_calibrated_ones_lose_accuracy(detector, tmp_path, monkeypatch, capsys):
    in_int8 = export_graphs.LiteRt.in_int8
    monkeypatch.setattr(export_graphs.LiteRt, "in_int8", lambda self, windows: in_int8(self, windows * 1e-3))
    capsys.readouterr()
    assert export(detector.keras, tmp_path / "out", "--json") == 0
    int8 = json.loads(capsys.readouterr().out)["files"][1]
    assert int8["numbers"] == "int8 weights"
    assert int8["accuracy"] >= int8["original_accuracy"] - 0.01


def test_the_small_model_is_under_a_megabyte_in_int8():
    shape, random = FrontEndSettings().shape, np.random.default_rng(0)
    network = networks.small(shape, 60, TrainSettings())
    network.set_weights([random.uniform(0.01, 0.1, weights.shape) for weights in network.get_weights()])
    with export_graphs.litert(network) as converter:
        assert network.count_params() < len(converter.in_int8(random.random((2, *shape), np.float32))) < 1e6


def test_weights_are_rounded_onto_the_grid_with_less_error_than_one_by_one():
    random = np.random.default_rng(0)
    graph = keras.Sequential([keras.Input((16, 16, 1)), keras.layers.Conv2D(8, 5, strides=2, padding="same")])
    graph = keras.Model(graph.inputs[0], graph.outputs[0])
    graph.set_weights([kernel := random.standard_normal((5, 5, 1, 8)), np.zeros(8)])
    calibration, fresh = random.standard_normal((2, 32, 16, 16, 1)).cumsum(axis=2).cumsum(axis=3)
    exact, together = graph(fresh).numpy(), rounded(graph, calibration)
    step = np.abs(kernel).max(axis=(0, 1, 2)) / 127
    steps = together.get_weights()[0] / step
    np.testing.assert_allclose(steps, np.rint(steps), atol=1e-3)
    np.testing.assert_allclose(np.abs(steps).max(axis=(0, 1, 2)), 127, atol=1e-3)
    graph.set_weights([np.rint(kernel / step) * step, np.zeros(8)])
    assert np.std(together(fresh).numpy() - exact) < np.std(graph(fresh).numpy() - exact) / 1.5


def test_a_wrong_conversion_is_not_written(detector, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(export_graphs, "onnx", lambda graph, convert=export_graphs.onnx: convert(_scrambled(graph)))
    assert export(detector.keras, tmp_path / "out", "--format=onnx") == 1
    assert "differs from the original" in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


def _scrambled(graph):
    copy = type(graph).from_config(graph.get_config())
    copy.set_weights([weights[::-1] for weights in graph.get_weights()])
    return copy


def test_refusals(detector, tmp_path, capsys):
    moved = altered(detector.keras, tmp_path / "moved", lambda info: info.update(dataset="/nowhere"))
    for arguments, cause in [
        ((moved, tmp_path / "out"), "--dataset"),
        ((detector.litert, tmp_path / "out"), "has no model.keras"),
        ((detector.keras, detector.litert), "--overwrite"),
        ((detector.keras, detector.keras, "--overwrite"), "is not an export"),
    ]:
        assert export(*arguments) == 2
        assert cause in capsys.readouterr().err


def test_a_damaged_export_is_named(detector, tmp_path, capsys):
    copy = altered(detector.litert, tmp_path / "copy", lambda info: None)
    (copy / "model.tflite").write_bytes((copy / "model.tflite").read_bytes()[:1000])
    assert main(["predict", str(copy), str(tmp_path / "any.wav")]) == 2
    assert "model.tflite is damaged" in capsys.readouterr().err

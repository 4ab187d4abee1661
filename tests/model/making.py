"""Small datasets, weights and models for the tests of training."""

import contextlib
import csv
import io
import json

import numpy as np
import safetensors.numpy

from hydrobeam.cli import main
from model.windows import Windows
from tests.building import build, sound, write

PITCHES = {"=high": 2500, "low": 300, "middle": 1100}
LITTLE_NOISE = ["augment.colours=pink", "augment.factors=0.1"]
QUICK_SMALL = ["--config=small", "--set=train.epochs=2", "--set=train.batch_size=8"]


def tones_dataset(folder, *settings, pitches=PITCHES, takes=range(7)):
    for label, hz in pitches.items():
        for take in takes:
            write(folder / "audio" / label / f"{take}.wav", sound(3, (hz, take), hz + 10 * take))
    build(folder / "audio", folder / "dataset", *LITTLE_NOISE, *settings)
    return folder / "dataset"


def resnet_weights(folder, widths=(8, 16)):
    """A narrow ResNet with random weights, named as timm names them."""
    random, weights = np.random.default_rng(0), {}

    def convolution(name, norm, outputs, inputs, size):
        weights[f"{name}.weight"] = random.normal(0, (size * size * inputs) ** -0.5, (outputs, inputs, size, size))
        for part, low in {"weight": 0.5, "running_var": 0.5, "bias": -0.3, "running_mean": -0.5}.items():
            weights[f"{norm}.{part}"] = random.uniform(low, low + 1, outputs)

    convolution("conv1", "bn1", widths[0], 3, 7)
    for stage, (inputs, width) in enumerate(zip((widths[0], *widths), widths, strict=False), start=1):
        for block in range(2):
            name = f"layer{stage}.{block}"
            convolution(f"{name}.conv1", f"{name}.bn1", width, width if block else inputs, 3)
            convolution(f"{name}.conv2", f"{name}.bn2", width, width, 3)
        if stage > 1:
            convolution(f"layer{stage}.0.downsample.0", f"layer{stage}.0.downsample.1", width, inputs, 1)
    safetensors.numpy.save_file({k: v.astype("f4") for k, v in weights.items()}, folder / "model.safetensors")
    return weights


def run(*words):
    with contextlib.redirect_stdout(io.StringIO()) as output:
        assert main([*map(str, words), "--verbose"]) == 0
    return output.getvalue()


def scores_of(*words):
    return json.loads(run(*words, "--json"))


def refusal(capsys, *words, status=2):
    capsys.readouterr()
    assert main(list(map(str, words))) == status
    return capsys.readouterr().err


def rows_of(path):
    with open(path, encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def windows_of(rows):
    """From (class number, group, recording)."""
    classes, groups, recordings = zip(*rows, strict=True)
    zeros = np.zeros(len(rows), int)
    return Windows(
        labels=np.eye(max(classes) + 1, dtype=bool)[list(classes)],
        recording=np.array(recordings, object),
        group=np.array(groups, object),
        channel=zeros,
        offset_microseconds=np.arange(len(rows)),
        duration_microseconds=zeros,
        noise_colour=np.full(len(rows), "none", object),
        noise_factor=zeros * 0.0,
        native_sample_rate=zeros + 8000,
    )

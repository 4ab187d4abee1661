"""Make recordings, build from them, and read the result with TensorFlow's own reader."""

import csv
from types import SimpleNamespace

import numpy as np
import soundfile

from hydrobeam.cli import main
from hydrobeam.dataset.info import read_info

# One-second splices at 8 kHz keep the tests quick.
SMALL = [
    "audio.sample_rate=8000",
    "splice.seconds=1",
    "spectrogram.scales=mel",
    "spectrogram.bands=32",
    "spectrogram.frames=32",
    "spectrogram.window_samples=512",
    "augment.colours=white,pink,brown",
    "augment.factors=0.1,0.5",
]
CLEAN = ["augment.colours=[]"]
ALL_TRAIN = ["split.train=1", "split.validation=0", "split.test=0", "select.over_representation=null"]


def sound(seconds, seed=0, hz=440, rate=8000):
    """A tone in noise. Different seeds give different audio."""
    time = np.arange(round(seconds * rate)) / rate
    return 0.3 * np.sin(2 * np.pi * hz * time) + 0.02 * np.random.default_rng(seed).standard_normal(len(time))


def write(path, samples, rate=8000, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, samples, rate, **options)
    return path


def write_classes(folder, seconds_by_class, rate=8000):
    """`seconds_by_class` lists the length of each recording of each class."""
    for number, (label, lengths) in enumerate(seconds_by_class.items()):
        for take, seconds in enumerate(lengths):
            write(folder / label / f"{take}.wav", sound(seconds, (number, take), 300 + 400 * number, rate), rate)
    return folder


def build_arguments(source, out, *settings, options=()):
    return ["build", str(source), "--out", str(out), *(f"--set={setting}" for setting in settings), *map(str, options)]


def build(source, out, *settings, options=()):
    assert main(build_arguments(source, out, *SMALL, *settings, options=options)) == 0
    return read_info(out)


def ledger(dataset):
    with open(dataset / "recordings.csv", encoding="utf-8", newline="") as file:
        return {row["path"]: row for row in csv.DictReader(file)}


def examples(dataset):
    import tensorflow as tf

    info, found = read_info(dataset), []
    for shard in info.shards:
        for payload in tf.data.TFRecordDataset(str(dataset / shard.file)).as_numpy_iterator():
            features = tf.train.Example.FromString(payload).features.feature
            values = {name: getattr(feature, feature.WhichOneof("kind")).value for name, feature in features.items()}
            spectrogram = np.frombuffer(values.pop("spectrogram")[0], "<f2").reshape(info.config.shape)
            names = [info.classes[number] for number in values.pop("labels")]
            scalars = {name: v.decode() if isinstance(v, bytes) else v for name, (v,) in values.items()}
            start = scalars["offset_microseconds"] / 1e6
            end = start + scalars["duration_microseconds"] / 1e6
            found.append(
                SimpleNamespace(
                    **scalars,
                    spectrogram=spectrogram.astype("f4"),
                    names=names,
                    split=shard.split,
                    start=start,
                    end=end,
                )
            )
    return found

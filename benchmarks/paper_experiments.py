"""Run the paper's experiments through the presets, under its split by example and under a split by group."""

import argparse
import tempfile
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sklearn.datasets import load_digits
from sklearn.model_selection import train_test_split

from benchmarks.accuracy import build_train_evaluate, with_interval
from hydrobeam.config.loading import load_config
from hydrobeam.spreadsheet import write_csv
from hydrobeam.taxonomy import tree

DIGIT_EPOCHS = 5


class Experiment(NamedTuple):
    preset: str
    sources: str
    settings: tuple[str, ...] = ()


def comparison(*settings: str) -> Experiment:
    """To set beside `watkins`."""
    return Experiment("paper-watkins", "watkins", settings)


# A few long recordings would otherwise make up most of the examples.
TWO_SPLICES = "splice.max_per_recording=2"
EXPERIMENTS = {
    "watkins": Experiment("paper-watkins", "watkins"),
    "coarse": Experiment("paper-coarse", "coarse", (TWO_SPLICES,)),
    "coarse-uncapped": Experiment("paper-coarse", "coarse", (TWO_SPLICES, "select.over_representation=null")),
    "whales": Experiment("paper-whales", "whales"),
    "all-long": Experiment("paper-all-long", "all"),
    "all-short": Experiment("paper-all-short", "all"),
    "linear": comparison("spectrogram.scales=linear"),
    "no-dropout": comparison("train.dropout=0"),
    "average-pooling": comparison("train.pooling=average"),
    # The window follows the rate, so that it stays near 46 ms.
    "16-kHz": comparison("audio.sample_rate=16000", "spectrogram.window_samples=750"),
    "96-kHz": comparison("audio.sample_rate=96000", "spectrogram.window_samples=4500"),
}


def kinds_manifest(data: Path, folder: Path, only_whales: bool) -> Path:
    """Both collections, labelled by species or kind. The taxonomy joins their names for the same species."""
    whales = tree.find("whales")
    rows = []
    for kind in sorted([*data.glob("watkins/*/"), *data.glob("coarse/*/*/")]):
        taxon = tree.find(kind.name)
        if not only_whales or (taxon and whales in taxon.lineage):
            label = taxon.at("species").label if taxon else kind.name
            rows += [{"path": str(path), "label": label} for path in sorted(kind.iterdir())]
    write_csv(str(folder / "manifest.csv"), ["path", "label"], rows)
    return folder / "manifest.csv"


def run(name: str, data: Path, split: str, seed: int) -> None:
    experiment = EXPERIMENTS[name]
    settings = [*experiment.settings, f"split.by={split}", f"seed={seed}", f"train.seed={seed}"]
    with tempfile.TemporaryDirectory() as scratch:
        source = data / experiment.sources
        if experiment.sources in ("whales", "all"):
            source = kinds_manifest(data, Path(scratch), only_whales=experiment.sources == "whales")
        scores = build_train_evaluate([source], ["--config", experiment.preset, *(f"--set={one}" for one in settings)])
    window = scores["window"]
    print(
        f"{name:16} by {split:8} seed {seed}: accuracy {with_interval(window, 'accuracy')}, "
        f"macro-F1 {window['macro_f1']:.3f}, {window['count']} test examples, {len(scores['classes'])} classes",
        flush=True,
    )


def digits(seed: int) -> None:
    """Section 9.2's check that the network learns at all, on scikit-learn's 8 x 8 digits, enlarged."""
    from hydrobeam.tensorflow_setup import keras, tf
    from model.networks import paper

    keras.utils.set_random_seed(seed)
    config, stored = load_config("paper"), load_digits()
    images = tf.image.resize(stored.images[..., None].astype(np.float32), config.shape[:2]).numpy()
    train_x, test_x, train_y, test_y = train_test_split(images, stored.target, test_size=0.2, random_state=seed)
    network = paper(config.shape, len(stored.target_names), config.train)
    network.compile("adam", keras.losses.SparseCategoricalCrossentropy(from_logits=True), metrics=["accuracy"])
    network.fit(train_x, train_y, epochs=DIGIT_EPOCHS, verbose=0)
    print(
        f"digits seed {seed}: accuracy {network.evaluate(test_x, test_y, verbose=0)[1]:.3f}, {len(test_y)} test images"
    )


def main() -> None:
    names = [*EXPERIMENTS, "digits"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with watkins/ and coarse/")
    parser.add_argument("--only", nargs="+", choices=names, default=names)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    for name in args.only:
        if name == "digits":
            digits(args.seed)
        else:
            for split in ("example", "group"):
                run(name, args.data.resolve(), split, args.seed)


if __name__ == "__main__":
    main()

import shutil

import numpy as np
import pytest

from hydrobeam.cli import main
from tests.building import build, sound, write, write_classes
from tests.reports.pages import AWKWARD


@pytest.fixture(scope="session")
def dataset(tmp_path_factory):
    """Tones of 300, 700 and 1,100 Hz under awkward labels, and one file for each way of losing audio."""
    folder = tmp_path_factory.mktemp("private folder")
    audio = write_classes(folder / "audio", {label: [2] * 6 for label in AWKWARD} | {"rare": [1]})
    first = audio / AWKWARD[0]
    shutil.copy(first / "0.wav", first / "copy.wav")
    write(first / "padded.wav", np.concatenate([np.zeros(8000), sound(2, 91, 300)]))
    write(first / "clipped.wav", np.clip(5 * sound(2, 92, 300), -1, 1))
    write(first / "silent.wav", np.zeros(24_000))
    (first / "broken.wav").write_bytes(b"")
    build(audio, folder / "dataset", "select.min_splices=2", options=["--workers", 1])
    return folder / "dataset"


@pytest.fixture(scope="session")
def model(dataset):
    """Trained on the dataset, and scored on new recordings of which one has the wrong label."""
    folder = dataset.parent
    for number, label in enumerate(AWKWARD):
        for take in range(2):
            write(folder / "new" / label / f"new{take}.wav", sound(2, (50, number, take), 300 + 400 * number))
    write(folder / "new" / AWKWARD[0] / "mislabelled.wav", sound(1, 95, 1100))
    settings = ["split.train=0", "split.validation=0", "split.test=1"]
    build(folder / "new", folder / "later", *settings, options=["--workers", 1])
    assert main(["train", str(dataset), "--out", str(folder / "model"), "--config", "small"]) == 0
    assert main(["evaluate", str(folder / "model"), str(folder / "later")]) == 0
    return folder / "model"

"""What each release stored still opens. A folder in stored/ was written by that release from `RECORDINGS`."""

import json
import shutil
from pathlib import Path

import pytest

import hydrobeam
from hydrobeam.cli import main
from tests.building import CLEAN, build, ledger, write_classes

RECORDINGS = {"a": [1] * 4, "b": [1] * 4}


@pytest.fixture(params=sorted(Path(__file__).with_name("stored").iterdir()), ids=lambda folder: folder.name)
def stored(request, tmp_path):
    return shutil.copytree(request.param, tmp_path / "stored")


def test_the_dataset_is_whole_and_both_have_reports(stored, tmp_path):
    assert main(["inspect", str(stored / "dataset"), "--verify"]) == 0
    splits = "train", "validation", "test"
    names = [
        name for s in splits for batch in hydrobeam.read_arrays(stored / "dataset", s) for name in batch["recording"]
    ]
    assert sorted(names) == sorted(ledger(stored / "dataset"))
    for folder in ("dataset", "model"):
        assert main(["report", str(stored / folder), "--out", str(tmp_path / f"{folder}.html")]) == 0


def test_the_model_gives_the_scores_that_it_gave(stored, tmp_path):
    source, classifier = write_classes(tmp_path / "in", RECORDINGS), hydrobeam.Classifier(stored / "model")
    for name, scores in json.loads((stored / "scores.json").read_text()).items():
        assert classifier.classify(source / name) == pytest.approx(scores, abs=1e-4)
    assert main(["evaluate", str(stored / "model"), str(stored / "dataset")]) == 0


def test_a_collection_grows_from_it_and_keeps_its_splits(stored, tmp_path):
    source = write_classes(tmp_path / "in", {label: lengths * 3 for label, lengths in RECORDINGS.items()})
    build(source, tmp_path / "out", *CLEAN, "seed=7", options=["--from", stored / "dataset"])
    old, new = ({path: row["split"] for path, row in ledger(d).items()} for d in (stored / "dataset", tmp_path / "out"))
    assert old.items() < new.items()

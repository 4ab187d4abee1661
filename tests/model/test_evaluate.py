import json
import shutil

import numpy as np
import pytest

from hydrobeam.dataset.info import read_info
from hydrobeam.model_info import read_model_info
from model import cross_validation
from tests.building import build
from tests.model.making import PITCHES, refusal, rows_of, run, scores_of, tones_dataset

ALL_TEST = ["split.train=0", "split.validation=0", "split.test=1"]


def test_scores_are_printed_and_saved(small_model, tones):
    scores = scores_of("evaluate", small_model, tones)
    assert (scores["unseen"], scores["window"]["accuracy"], scores["recording"]["macro_f1"]) == (True, 1, 1)
    assert scores["recording"]["baselines"]["sample_rate_only"]["accuracy"] == pytest.approx(1 / 3)
    assert [one["path"] for one in scores["predictions"]] == read_info(tones).groups["test"]
    saved = small_model / "evaluations" / "dataset-test"
    assert json.loads((saved / "scores.json").read_text()) == scores

    rows = [row for row in rows_of(saved / "windows.csv") if row["label"] == "'=high"]
    assert [float(row["offset_seconds"]) for row in rows] == [0, 1, 2]
    assert scores["predictions"][0]["score"] == pytest.approx(np.mean([float(row["score:=high"]) for row in rows]))
    assert "9 windows of 3 recordings in 3 unseen groups" in run("evaluate", small_model, tones)


def test_the_training_split_is_not_presented_as_unseen(small_model, tones):
    output = run("evaluate", small_model, tones, "--split=train")
    assert "unseen groups" not in output
    assert "not scores on unseen sound" in output


def test_heard_recordings_are_left_out_even_under_other_group_names(small_model, tmp_path):
    dataset = tones_dataset(tmp_path, *ALL_TEST, r"group.pattern=\d", takes=[*range(7), 9])
    info = read_model_info(small_model)
    heard = {name[-5] for name in info.trained_on.recordings + info.tuned_on.recordings}
    scores = scores_of("evaluate", small_model, dataset)
    assert scores["unseen"]
    assert {one["group"] for one in scores["predictions"]} == set("01234569") - heard
    everything = scores_of("evaluate", small_model, dataset, "--include-seen")
    assert (everything["unseen"], everything["recording"]["count"]) == (False, 24)


def test_a_split_column_that_shares_a_group_is_obeyed_and_flagged(small_model, tones, tmp_path):
    heard, unheard = (read_info(tones).groups[split] for split in ("train", "test"))
    rows = [(heard[0], heard[0], "train"), (unheard[0], heard[0], "test"), (unheard[1], "new", "test")]
    lines = [f"{tones.parent}/audio/{path},{path.split('/')[0]},{group},{split}" for path, group, split in rows]
    (tmp_path / "m.csv").write_text("\n".join(["path,label,group,split", *lines]))
    build(tmp_path / "m.csv", tmp_path / "d")
    scores = scores_of("evaluate", small_model, tmp_path / "d")
    assert (scores["unseen"], scores["seen_groups"], scores["recording"]["count"]) == (False, [heard[0]], 2)


def test_classes_are_matched_by_name(small_model, tmp_path):
    dataset = tones_dataset(
        tmp_path, *ALL_TEST, "splice.overlap=0.5", pitches={"middle": PITCHES["middle"], "new": 300}, takes=[8, 9]
    )
    scores = scores_of("evaluate", small_model, dataset)
    assert {(one["label"], one["predicted"]) for one in scores["predictions"]} == {("middle",) * 2, ("new", "low")}
    assert scores["recording"]["classes"]["low"]["recall"] is None


def test_another_front_end_is_refused(small_model, tmp_path, capsys):
    dataset = tones_dataset(tmp_path, *ALL_TEST, "spectrogram.max_hz=3000", takes=[8])
    assert "spectrogram.max_hz is 3000.0, not None" in refusal(capsys, "evaluate", small_model, dataset)


def test_a_damaged_graph_is_named(small_model, tones, tmp_path, capsys):
    model = shutil.copytree(small_model, tmp_path / "m")
    (model / "model.keras").write_bytes((small_model / "model.keras").read_bytes()[:999])
    assert "model.keras is missing or damaged" in refusal(capsys, "evaluate", model, tones)


def test_crossval_scores_each_group_once_with_a_model_that_never_heard_it(tones, local_weights, monkeypatch, tmp_path):
    train_model, heard = cross_validation.train_model, []

    def recorded(*arguments):
        trained = train_model(*arguments)
        heard.append(trained.info.trained_on.groups + trained.info.tuned_on.groups)
        return trained

    monkeypatch.setattr(cross_validation, "train_model", recorded)
    scores = scores_of("crossval", tones, "--folds=2", "--spare-test", local_weights, "--out", tmp_path)
    groups = read_info(tones).groups
    groups = sorted(groups["train"] + groups["validation"])
    assert [one["group"] for one in scores["predictions"]] == groups
    assert [sorted(fold["groups"] + used) for fold, used in zip(scores["folds"], heard, strict=True)] == [groups] * 2
    assert len(rows_of(tmp_path / "windows.csv")) == 3 * len(groups)
    assert scores["recording"]["accuracy"] == 1


@pytest.mark.parametrize("folds", [1, 22])
def test_crossval_refuses_an_impossible_number_of_folds(tones, folds, capsys):
    assert "from 2 to the number of groups, 21" in refusal(capsys, "crossval", tones, "--folds", folds)

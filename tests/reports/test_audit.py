import numpy as np
import pytest

from hydrobeam.dataset.info import read_info
from hydrobeam.reports.audit import audit
from hydrobeam.reports.saved import read_ledger
from hydrobeam.reports.shortcuts import binned, shortcut


@pytest.fixture
def built(dataset):
    return read_info(dataset), [row for row in read_ledger(dataset.as_posix()) if row.status == "used"]


def found(info, rows, level):
    return {finding.title: list(finding.names) for finding in audit(info, rows, {}) if finding.level == level}


def test_a_group_in_two_splits_is_a_fault(built):
    info, rows = built
    assert not found(info, rows, "fault")
    info.groups["test"].append(group := info.groups["train"][0])
    assert found(info, rows, "fault") == {"1 group is in more than one split": [group]}


@pytest.mark.parametrize(("split", "is_fault"), [("train", False), ("test", True)])
def test_near_duplicates_are_a_fault_only_across_splits(built, split, is_fault):
    info, rows = built
    first = next(row for row in rows if row.split == "train")
    rows.append(first._replace(path="again.mp3", split=split, near_duplicate_of=first.path))
    expected = {"1 set of near-duplicates is shared between splits": [f"{first.path} (train), again.mp3 (test)"]}
    assert found(info, rows, "fault") == (expected if is_fault else {})


def test_a_class_on_one_group_and_a_telling_sample_rate_are_warned_of(built):
    info, rows = built
    assert not [title for title in found(info, rows, "warning") if "one group" in title or "predicts" in title]
    lone = [row._replace(group="tape") if row.label == "=1+1" else row for row in rows]
    assert found(info, lone, "warning")["1 class rests on one group"] == ["=1+1"]
    rated = [row._replace(sample_rate=1000 * len(row.label)) for row in rows]
    assert "Sample rate alone predicts the label better than chance" in found(info, rated, "warning")


def test_a_value_that_only_names_the_group_is_no_shortcut():
    groups = [f"tape {number // 20}" for number in range(400)]
    labels = ["ab"[number // 200] for number in range(400)]
    assert shortcut([number // 20 for number in range(400)], labels, groups) == (0.5, 0.5, False)
    assert shortcut([number // 200 for number in range(400)], labels, groups) == (1, 0.5, True)
    assert shortcut([1, 2], ["a", "b"], ["x", "y"]) is None


def test_durations_are_flagged_when_they_tell_and_seldom_by_luck():
    random, labels = np.random.default_rng(0), ["a"] * 90 + ["b"] * 20 + ["c"] * 10
    groups = list(map(str, range(120)))
    flagged = [shortcut(binned(random.lognormal(size=120), 3), labels, groups).notable for _ in range(200)]
    assert np.mean(flagged) < 0.05
    telling = random.lognormal(np.repeat([0, 2, 4], [90, 20, 10]), 0.5)
    assert shortcut(binned(telling, 3), labels, groups).notable

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit, softmax
from sklearn import metrics as reference
from sklearn.linear_model import Ridge
from sklearn.preprocessing import normalize

from model.baselines import class_by_sample_rate, guess_by_sample_rate
from model.calibration import best_threshold, calibrate
from model.folds import deal_groups, validation_folds
from model.head_choices import surely_best, usual_penalty, view_shares
from model.linear_head import View
from model.metrics import decide, summarise
from model.weighting import example_weights
from tests.model.making import windows_of

tables = st.lists(st.tuples(st.integers(0, 3), st.sampled_from("abcdefg"), st.sampled_from("xyz")), min_size=1)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("seed", range(5))
def test_figures_equal_those_of_scikit_learn(seed):
    random = np.random.default_rng(seed)
    labels, scores = random.integers(3, size=40), random.random((40, 5)) * [1, 1, 1, 1, 0]
    guesses, truth = scores.argmax(axis=1), np.eye(5, dtype=bool)[labels]
    figures = summarise(truth, decide(scores), scores, np.arange(40) % 8, "abcde")
    assert figures["accuracy"] == pytest.approx(reference.accuracy_score(labels, guesses))
    assert figures["balanced_accuracy"] == pytest.approx(reference.balanced_accuracy_score(labels, guesses))
    assert figures["macro_f1"] == pytest.approx(reference.f1_score(labels, guesses, average="macro"))
    assert figures["confusion"] == reference.confusion_matrix(labels, guesses, labels=range(5)).tolist()
    expected = reference.precision_recall_fscore_support(labels, guesses, labels=[1])
    assert [figures["classes"]["b"][key] for key in ("precision", "recall", "f1", "count")] == pytest.approx(
        np.ravel(expected)
    )


def test_intervals_resample_groups_not_rows():
    truth = np.eye(2, dtype=bool)[np.arange(400) % 2]
    predicted = truth ^ (np.arange(400) < 200)[:, None]

    def interval(groups):
        return summarise(truth, predicted, predicted * 1.0, groups, "ab")["intervals"]["accuracy"]

    assert interval(np.arange(400)) == pytest.approx([0.5 - 1.96 * 0.025, 0.5 + 1.96 * 0.025], abs=0.01)
    assert interval(np.arange(400) // 100) == [0, 1]
    assert interval(np.zeros(400, int)) is None


def test_calibration_recovers_a_known_distortion():
    random = np.random.default_rng(0)
    logits, weights = random.normal(0, 2, (5000, 3)), np.ones(5000)
    one_label = random.multinomial(1, softmax(logits, axis=1)) > 0
    assert calibrate(4 * logits, one_label, weights, False).scale == pytest.approx(0.25, rel=0.05)
    several = calibrate(logits / 2 + 1, random.random(logits.shape) < expit(logits), weights, True)
    assert (several.scale, several.offset) == pytest.approx((2, -2), rel=0.05)


def test_ten_right_answers_do_not_calibrate_to_certainty():
    truth = np.eye(2, dtype=bool)[np.arange(10) % 2]
    assert 0.9 < expit(9 * calibrate(truth * 9.0, truth, np.ones(10), False).scale) < 0.99


def test_held_out_windows_that_all_have_every_label_do_not_switch_every_label_on():
    calibration = calibrate(np.full((4, 2), 6.0), np.ones((4, 2), bool), np.ones(4), True)
    assert expit(-6 * calibration.scale + calibration.offset) < 0.2


def test_a_threshold_lies_in_the_middle_of_the_best_gap():
    scores = np.array([0.1] * 5 + [0.6, 0.8] + [0.9] * 5)
    assert best_threshold(scores, scores > 0.7, np.ones(12)) == pytest.approx(0.7)
    assert best_threshold(scores[:8], scores[:8] > 0.7, np.ones(8)) is None


def test_a_view_is_fitted_as_by_the_ridge_regression_of_scikit_learn():
    random = np.random.default_rng(0)
    targets = np.eye(3)[random.integers(3, size=90)]
    values = (random.normal(5, size=(90, 5)) + targets @ random.normal(size=(3, 5))).astype("f4")
    train, weights = np.arange(90) < 70, random.random(90)
    features = SimpleNamespace(chunks=lambda _: ((slice(n, n + 40), values[n : n + 40]) for n in (0, 40, 80)))
    view = View(features, 0, train)
    found = view.apply(view.regress(targets, weights * train, [10, 0.1]), ~train)
    spread = values[train].std(axis=0)
    scaled = normalize((values - values[train].mean(axis=0)) / (spread + 0.1 * spread.mean()))
    for penalty, scores in zip([10, 0.1], found, strict=True):
        oracle = Ridge(penalty).fit(scaled[train], targets[train], weights[train])
        np.testing.assert_allclose(scores, oracle.predict(scaled[~train]), atol=1e-4)


def test_the_usual_penalty_gives_way_only_to_a_gain_that_many_groups_share():
    groups, usual = np.arange(20) // 2, np.zeros(20)
    lucky, steady = np.where(groups == 0, 9, -0.1), np.full(20, 0.1)
    assert surely_best(np.array([lucky, usual, usual]), groups, usual=1) == 1
    assert surely_best(np.array([lucky, usual, steady]), groups, usual=1) == 2


@pytest.mark.parametrize(("groups", "penalty", "share"), [(2, 3e-3, 0.5), (200, 1e-4, 0.75), (20_000, 3e-5, 1)])
def test_more_groups_earn_a_weaker_penalty_and_more_trust_in_the_best_view(groups, penalty, share):
    windows = windows_of([(n % 2, str(n), str(n)) for n in range(groups)])
    logits = np.stack([windows.labels * 1.0, ~windows.labels * 1.0], axis=-1)
    assert usual_penalty(groups) == penalty
    assert view_shares(logits, windows, np.ones(groups)) == pytest.approx([share, 1 - share], abs=0.01)


def test_weights_equalise_classes_then_groups_then_recordings():
    windows = windows_of([(0, "a", "1")] * 4 + [(0, "a", "2"), (0, "b", "3"), (1, "b", "4"), (1, "b", "4")])
    assert example_weights(windows, "groups").tolist() == [0.25] * 4 + [1, 2, 2, 2]
    assert example_weights(windows, "classes") == pytest.approx([4 / 6] * 6 + [2, 2])
    assert example_weights(windows, "none").tolist() == [1] * 8


def test_a_group_of_one_example_cannot_carry_half_a_class():
    assert example_weights(windows_of([(0, "a", "1")] * 999 + [(0, "b", "2")]), "groups")[-1] < 20


@settings(max_examples=50)
@given(tables, st.integers(2, 5))
def test_folds_part_the_groups_and_validation_never_takes_a_whole_class(rows, folds):
    windows = windows_of(rows)
    assert sorted(group for fold in deal_groups(windows, folds, 0) for group in fold) == sorted(set(windows.group))
    for fold in validation_folds(windows, folds, 0):
        assert windows[~windows.in_groups(fold)].classes_present.tolist() == windows.classes_present.tolist()


def test_the_groups_of_a_class_go_to_different_folds():
    windows = windows_of([(label, f"{label}{tape}", "r") for label in range(4) for tape in range(3)])
    assert [sorted(group[0] for group in fold) for fold in deal_groups(windows, 3, 0)] == [list("0123")] * 3


def test_the_rate_baseline_counts_recordings_and_takes_the_nearest_rate():
    windows = windows_of([(0, "g", "long")] * 5 + [(1, "g", "a"), (1, "g", "b"), (0, "g", "c")])
    known = class_by_sample_rate(replace(windows, native_sample_rate=np.array([1000] * 7 + [100_000])), "xy")
    assert known == {1000: "y", 100_000: "x"}
    assert guess_by_sample_rate(known, np.array([20_000, 5000]), ["x", "y"]).tolist() == [0, 1]

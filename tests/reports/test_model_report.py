import json
import shutil

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from sklearn.metrics import precision_recall_curve

from hydrobeam.cli import main
from hydrobeam.reports.evaluations import precision_recall
from tests.reports.pages import AWKWARD, heard_hz, page_of, seen_hz, table_after

SCORES = "evaluations/later-test/scores.json"


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    return tmp_path_factory.mktemp("page") / "page.html"


@pytest.fixture(scope="module")
def page(model, out):
    return page_of("report", model, out)


def test_the_page_shows_the_saved_scores_of_the_test(model, page):
    window = json.loads((model / SCORES).read_text())["window"]
    rows = table_after(page, "scores")
    assert rows[3][3] == "{:.2f} {:.2f}\N{EN DASH}{:.2f}".format(window["macro_f1"], *window["intervals"]["macro_f1"])
    assert rows[4][1] == f"{window['baselines']['majority_class']['accuracy']:.2f}"
    assert [[int(cell or 0) for cell in row[1:]] for row in table_after(page, "confusion")] == window["confusion"]
    assert {row[0]: row[2].split()[0] for row in table_after(page, "classes")} == {
        label: f"{window['classes'][label]['f1']:.2f}" for label in AWKWARD
    }
    assert len(page.select(".curves polyline")) == 3
    assert "private folder" not in str(page)


def test_a_mislabelled_recording_is_a_mistake_to_see_and_hear(page):
    (tile,) = (tile for tile in page.select(".tile") if "mislabelled.wav" in tile.text)
    assert tile.b.text.startswith(AWKWARD[2])
    assert f"true: {AWKWARD[0]}" in tile.text
    assert (seen_hz(tile), heard_hz(tile)) == pytest.approx((1100, 1100), rel=0.1)


def test_figures_are_saved_for_print(page, out):
    folder = out.parent / "page-figures"
    for name in ("learning-curves", "confusion-matrix", "class-scores", "precision-recall"):
        pdf, png = (folder / f"{name}.pdf").read_bytes(), Image.open(folder / f"{name}.png")
        assert pdf.startswith(b"%PDF")
        assert b"/Type3" not in pdf
        assert png.info["dpi"] == pytest.approx((300, 300), abs=0.1)


def test_a_model_without_its_dataset_or_any_evaluation(model, tmp_path, capsys):
    copy = shutil.copytree(model, tmp_path / "model")
    (copy / SCORES).write_text(
        json.dumps(json.loads((copy / SCORES).read_text()) | {"dataset": str(tmp_path / "gone")})
    )
    page = page_of("report", copy, tmp_path / "page.html")
    assert not page.select(".tile")
    assert f"{AWKWARD[0]}/mislabelled.wav" in [row[0] for row in table_after(page, "mistakes")]
    assert main(["report", str(copy), "--evaluation", "other"]) == 2
    assert "later-test, dataset-held-out" in capsys.readouterr().err
    shutil.rmtree(copy / "evaluations")
    assert "no score on unheard sound" in page_of("report", copy, tmp_path / "page.html").text


@given(st.lists(st.tuples(st.booleans(), st.integers(0, 8)), max_size=40), st.integers(0, 8))
def test_curves_are_those_of_scikit_learn(windows, score):
    truth, scores = map(np.array, zip((True, score), *windows, strict=True))
    precisions, recalls, _ = precision_recall_curve(truth, scores)
    curve = precision_recall(truth, scores / 8)
    expected = [precisions[recalls >= max(recall - 1e-9, 1e-9)][-1] for recall in curve.recall]
    assert curve.precision == pytest.approx(expected)

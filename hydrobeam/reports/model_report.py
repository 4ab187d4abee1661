"""The page about a model, and its figures as files."""

import posixpath
from itertools import islice
from typing import Any

from matplotlib.figure import Figure

from hydrobeam import storage
from hydrobeam.catalog.types import SPLITS
from hydrobeam.dataset.info import INFO_FILE, read_info
from hydrobeam.errors import InputError
from hydrobeam.model_info import read_model_info
from hydrobeam.reports import drawing, model_figures
from hydrobeam.reports.accounting import credits_of
from hydrobeam.reports.evaluations import (
    Evaluation,
    Mistake,
    confusion,
    read_evaluations,
    read_history,
    read_windows,
    telling,
    worst_pairs,
)
from hydrobeam.reports.gallery import Gallery
from hydrobeam.reports.page import MAX_ROWS, data_uri, render
from hydrobeam.reports.sampling import Shards
from hydrobeam.reports.saved import read_ledger
from hydrobeam.reports.sources import Listening, may_follow

MISTAKES = 24
PAIRS = 8
MAX_CURVES = 105
FIGURE_KINDS = ("pdf", "png")


def model_report(folder: str, listening: Listening, evaluation_name: str | None) -> tuple[bytes, dict[str, bytes]]:
    """The page, and each figure file by name."""
    model, history, evaluations = read_model_info(folder), read_history(folder), read_evaluations(folder)
    chosen = next((each for each in evaluations if evaluation_name in (None, each.name)), None)
    if evaluation_name and not chosen:
        names = ", ".join(each.name for each in evaluations) or "none"
        raise InputError(f"the model has no evaluation named {evaluation_name!r}. It has: {names}")
    content: dict[str, Any] = {"learning_curves": "", "tiles": None}
    figures: dict[str, Figure] = {}
    with drawing.style():
        if history:
            figures["learning-curves"] = model_figures.learning_curves(history)
            content["learning_curves"] = data_uri("image/svg+xml", drawing.saved(figures["learning-curves"], "svg"))
        if chosen:
            curves, mistakes = read_windows(chosen)
            curves, matrix = dict(islice(curves.items(), MAX_CURVES)), confusion(chosen)
            scored = {name: scores for name, scores in chosen.scores["window"]["classes"].items() if scores["count"]}
            figures["confusion-matrix"] = model_figures.confusion_matrix(matrix)
            figures["class-scores"] = model_figures.class_scores(dict(islice(scored.items(), MAX_ROWS)))
            figures["precision-recall"] = model_figures.precision_recall_curves(curves)
            content |= {"curves": curves, "matrix": matrix, "pairs": worst_pairs(matrix, PAIRS), "scored": scored}
            content |= {"mistake_count": len(mistakes), **_mistakes(chosen, telling(mistakes, MISTAKES), listening)}
        files = {
            f"{name}.{kind}": drawing.saved(figure, kind) for name, figure in figures.items() for kind in FIGURE_KINDS
        }
    name = posixpath.basename(folder)
    page = render(
        "model.html", name=name, model=model, evaluations=evaluations, chosen=chosen, listening=listening, **content
    )
    return page, files


def _mistakes(evaluation: Evaluation, mistakes: list[Mistake], listening: Listening) -> dict[str, Any]:
    """As tiles, if the dataset is still where it was scored."""
    dataset = evaluation.scores["dataset"]
    content: dict[str, Any] = {"mistakes": mistakes, "mistake_tiles": [], "credits": []}
    if (
        not mistakes
        or not may_follow(dataset, evaluation.folder)
        or not storage.exists(storage.join(dataset, INFO_FILE))
    ):
        return content
    gallery = Gallery(Shards(dataset, read_info(dataset)), read_ledger(dataset), listening)
    split = evaluation.scores["split"]
    found = gallery.shards.at([mistake.place for mistake in mistakes], [split] if split in SPLITS else SPLITS[:2])
    tiles = []
    for mistake in mistakes:
        details = [f"true: {mistake.label}", mistake.place.recording.removeprefix(f"{mistake.label}/")]
        if mistake.noise_factor:
            details.append(f"scored under noise at {mistake.noise_factor:g}, shown clean")
        title = f"{mistake.predicted or 'nothing'} ({mistake.confidence:.0%})"
        tiles.append(gallery.tile(title, details, mistake.place, found.get(mistake.place)))
    rows = filter(None, map(gallery.sources.rows.get, sorted({mistake.place.recording for mistake in mistakes})))
    return content | {"tiles": gallery.tiles, "mistake_tiles": list(filter(None, tiles)), "credits": credits_of(rows)}

"""A model's figures, sized for a paper."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from hydrobeam.reports.drawing import ACCENT, CONTRAST, GREY, PAGE_INCHES, PALE
from hydrobeam.reports.evaluations import Confusion, Curve
from hydrobeam.reports.page import short

NAME_CHARACTERS = 36
MOST_NUMBERED_CLASSES = 20
MEASURES = {"loss": "Loss", "accuracy": "Accuracy", "macro_f1": "Macro-F1"}


def _names(classes: Sequence[str], limit: int = NAME_CHARACTERS) -> list[str]:
    return [short(name, limit) for name in classes]


def learning_curves(history: Mapping[str, Sequence[float]]) -> Figure:
    figure = Figure((PAGE_INCHES, 2.1), layout="constrained")
    for axes, (name, title) in zip(figure.subplots(1, len(MEASURES)), MEASURES.items(), strict=True):
        for column, label, colour in ((name, "train", ACCENT), (f"validation_{name}", "validation", CONTRAST)):
            if column in history:
                axes.plot(history["epoch"], history[column], ".-", color=colour, label=label, markersize=3, lw=1)
        axes.set(xlabel="Step to a weaker penalty" if "penalty" in history else "Epoch", ylabel=title)
        axes.set_ylim(0, None if name == "loss" else 1.02)
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=True, min_n_ticks=1))
    figure.axes[0].legend()
    return figure


def confusion_matrix(matrix: Confusion) -> Figure:
    count = len(matrix.classes)
    inches = min(2.6 + 0.3 * count, max(PAGE_INCHES, 1.8 + 0.085 * count))
    figure = Figure((inches + 0.6, inches), layout="compressed")
    axes, size = figure.add_subplot(), 8 if count <= MOST_NUMBERED_CLASSES else 5.5
    image = axes.imshow(matrix.shares, cmap="Blues", vmin=0, vmax=1, interpolation="none")
    axes.set_xticks(range(count), _names(matrix.classes), rotation=90, fontsize=size)
    axes.set_yticks(range(count), _names(matrix.classes), fontsize=size)
    axes.set(xlabel="Predicted", ylabel="True")
    axes.spines[:].set_visible(True)
    for row, column in np.argwhere(matrix.counts) if count <= MOST_NUMBERED_CLASSES else ():
        colour = "white" if matrix.shares[row, column] > 0.55 else "black"
        axes.text(column, row, str(matrix.counts[row, column]), ha="center", va="center", color=colour, fontsize=6)
    figure.colorbar(image, shrink=0.5, label="Share of the true class's windows")
    return figure


def class_scores(classes: Mapping[str, Mapping[str, Any]]) -> Figure:
    figure = Figure((PAGE_INCHES, 0.8 + 0.14 * len(classes)), layout="constrained")
    for axes, name in zip(figure.subplots(1, 3), ("precision", "recall", "f1"), strict=True):
        rows = list(enumerate(classes.values()))
        spans = np.array([(row, *scores["intervals"][name]) for row, scores in rows if scores["intervals"][name]])
        axes.hlines(*spans.reshape(-1, 3).T, color=PALE, linewidth=4)
        axes.plot(np.array([scores[name] for _, scores in rows], float), range(len(rows)), "o", color=ACCENT, ms=3)
        axes.set(xlabel=name.capitalize(), xlim=(-0.03, 1.03), ylim=(len(rows) - 0.5, -0.5), yticks=[])
        axes.set_xticks([0, 0.5, 1])
    figure.axes[0].set_yticks(range(len(classes)), _names(list(classes)), fontsize=7)
    return figure


def precision_recall_curves(curves: Mapping[str, Curve]) -> Figure:
    """A panel for each class. They share one Axes, since seventy of those take many seconds to lay out."""
    columns, step = min(len(curves), 5 if len(curves) <= 25 else 7), 1.3
    rows = math.ceil(len(curves) / columns)
    unit = PAGE_INCHES / (max(columns, 5) * step + 0.4)
    width, height = columns * step + 0.4, rows * step + 0.4
    figure = Figure((width * unit, height * unit))
    axes = figure.add_axes((0, 0, 1, 1), xlim=(-0.5, width - 0.5), ylim=(-0.45, height - 0.45))
    axes.set_axis_off()
    for index, (name, curve) in enumerate(zip(_names(list(curves), 24), curves.values(), strict=True)):
        left, bottom = index % columns * step, (rows - 1 - index // columns) * step
        axes.plot(left + np.array([0, 0, 1]), bottom + np.array([1, 0, 0]), color="black", lw=0.5)
        axes.plot([left, left + 1], [bottom + curve.chance] * 2, ":", color=GREY, lw=0.6)
        axes.plot(left + curve.recall, bottom + curve.precision, color=ACCENT, lw=1, drawstyle="steps-pre")
        axes.text(left + 0.5, bottom + 1.05, name, ha="center", fontsize=6 if columns <= 5 else 5)
        for value in (0, 1):
            if index % columns == 0:
                axes.text(left - 0.05, bottom + value, str(value), ha="right", va="center", fontsize=6)
            if index + columns >= len(curves):
                axes.text(left + value, bottom - 0.05, str(value), ha="center", va="top", fontsize=6)
    figure.supxlabel("Recall", fontsize=8, y=0.08 / height)
    figure.supylabel("Precision", fontsize=8, x=0.08 / width)
    return figure

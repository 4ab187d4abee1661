"""The course of training: a row for each epoch, as CSV and for TensorBoard."""

import time
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hydrobeam import storage
from hydrobeam.dataset.tfrecord import frame
from hydrobeam.model_info import HISTORY_FILE, TENSORBOARD_FOLDER
from hydrobeam.spreadsheet import write_csv
from hydrobeam.tensorflow_setup import tf
from model.calibration import DEFAULT_THRESHOLD, cross_entropy, probabilities
from model.metrics import decide, headline
from model.windows import Flags, Floats


class Figures(NamedTuple):
    loss: float
    accuracy: float
    macro_f1: float


class Epoch(NamedTuple):
    train: Figures
    validation: Figures | None
    penalty: float | None = None  # of the linear head, whose epochs are steps to weaker penalties


COLUMNS = ("epoch", *Figures._fields, *(f"validation_{name}" for name in Figures._fields), "penalty")


def decided(logits: Floats, multi_label: bool) -> Flags:
    """Before there are thresholds."""
    return decide(probabilities(logits, multi_label), np.array(DEFAULT_THRESHOLD) if multi_label else None)


def measure(logits: Floats, truth: Flags, weights: Floats, multi_label: bool) -> Figures:
    """Loss and macro-F1 are weighted as training is. Accuracy is the plain share of windows."""
    predicted = decided(logits, multi_label)
    loss = float(np.average(cross_entropy(logits, truth, multi_label), weights=weights))
    return Figures(loss, headline(truth, predicted)["accuracy"], headline(truth, predicted, weights)["macro_f1"])


def epochs_since_best(history: Sequence[Epoch]) -> int:
    """The best has the highest validation macro-F1, then the lowest loss. Without validation it is the latest."""
    judged = [row.validation for row in history if row.validation]
    merits = [(round(figures.macro_f1, 4), -round(figures.loss, 3)) for figures in judged]  # smaller gains do not count
    return len(merits) - 1 - merits.index(max(merits)) if merits else 0


def write_history(folder: str, history: Sequence[Epoch], first_new: int = 0) -> None:
    """TensorBoard follows a run by its new files, so rows before `first_new` are not written for it again."""
    rows = [
        dict(zip(COLUMNS, (number, *row.train, *(row.validation or [None] * len(row.train)), row.penalty), strict=True))
        for number, row in enumerate(history, start=1)
    ]
    events = []
    for row in rows[first_new:]:
        event = tf.compat.v1.Event(step=row["epoch"], wall_time=time.time())
        for name in COLUMNS[1:]:
            if row[name] is not None:
                event.summary.value.add(tag=name, simple_value=row[name])
        events.append(frame(event.SerializeToString()))
    logs = storage.join(folder, TENSORBOARD_FOLDER)
    storage.make_folder(logs)
    storage.write_bytes(storage.join(logs, f"events.out.tfevents.{first_new:06}"), b"".join(events))
    write_csv(storage.join(folder, HISTORY_FILE), COLUMNS, rows)

"""model.json: what a model folder holds, and the mark that it is complete. Reading it needs no TensorFlow."""

import os
from typing import Any

from pydantic import BaseModel

from hydrobeam import storage
from hydrobeam.config.front_end import FrontEndSettings
from hydrobeam.errors import InputError
from hydrobeam.versioned import read_versioned

FORMAT_VERSION = 1
INFO_FILE = "model.json"
GRAPH_FILE = "model.keras"  # float32 (batch, bands, frames, channels) to calibrated probabilities (batch, classes)
HISTORY_FILE = "history.csv"
TENSORBOARD_FOLDER = "tensorboard"
EVALUATIONS_FOLDER = "evaluations"  # a folder for each dataset and split, which holds these two:
SCORES_FILE = "scores.json"
WINDOWS_FILE = "windows.csv"


class Calibration(BaseModel):
    """For the record: `scale * logits + offset` is already folded into the graph."""

    scale: float = 1.0
    offset: float = 0.0
    windows: int = 0  # held-out windows that it was fitted on; 0 is uncalibrated


class Heard(BaseModel):
    groups: list[str] = []
    recordings: list[str] = []


class ModelInfo(BaseModel):
    format_version: int = FORMAT_VERSION
    classes: list[str]  # in the order of the graph's outputs
    multi_label: bool
    background_class: str | None  # the class that means "no call", if there is one
    front_end: FrontEndSettings
    calibration: Calibration
    thresholds: dict[str, float]  # a class is detected in a window whose probability is at least this
    trained_on: Heard
    tuned_on: Heard  # not trained on, but used to stop training and to calibrate
    class_by_sample_rate: dict[int, str]  # the commonest in training, for the baseline that does not listen
    dataset: str  # where it was at the time
    training: dict[str, Any]  # the `train` settings, for the record
    parameters: int
    notes: list[str]


def read_model_info(model: str | os.PathLike[str]) -> ModelInfo:
    location = storage.join(storage.absolute(model), INFO_FILE)
    if not storage.exists(location):
        raise InputError(f"{model} is not a finished model: it has no {INFO_FILE}. `hydrobeam train` makes one")
    return read_versioned(location, ModelInfo, FORMAT_VERSION, f"{model} was made")

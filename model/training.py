"""From examples and settings to a calibrated model."""

from typing import Any, NamedTuple

import numpy as np

from hydrobeam import storage
from hydrobeam.config.training import TrainSettings
from hydrobeam.errors import InputError
from hydrobeam.model_info import Calibration, Heard, ModelInfo
from hydrobeam.tensorflow_setup import keras
from model import networks
from model.baselines import class_by_sample_rate
from model.calibration import DEFAULT_THRESHOLD, best_threshold, calibrate, probabilities
from model.descent import Descent
from model.examples import Examples
from model.fitted import Fitted, HeldOut
from model.folds import validation_folds
from model.frozen_features import FrozenFeatures
from model.history import Epoch
from model.linear_head import fit_head
from model.weighting import example_weights
from model.windows import Flags, Windows

HEAD_FOLDS = 4


class Trained(NamedTuple):
    graph: Any  # spectrograms to calibrated probabilities
    info: ModelInfo
    history: list[Epoch]
    kept: int
    held_out: HeldOut | None  # with calibrated logits


def check_trainable(examples: Examples, settings: TrainSettings) -> None:
    config = examples.info.config
    present = [examples.info.classes[index] for index in np.flatnonzero(examples.windows.classes_present)]
    if len(present) < 2:
        raise InputError(f"training needs two classes or more, and there is only {present[0]!r} to train on")
    if (settings.distort.equalise_db or settings.distort.low_pass) and config.spectrogram.compression != "db":
        raise InputError("train.distort.equalise_db and low_pass need a dataset with spectrogram.compression: db")


def _refits(settings: TrainSettings) -> bool:
    """Whether validation groups are trained on too, with folds of all the groups taking their place."""
    return settings.network == "pretrained" and settings.pretrained.refit and not settings.pretrained.fine_tune


def train_model(
    train: Examples,
    validation: Examples | None,
    features: FrozenFeatures | None,
    settings: TrainSettings,
    workspace: str,
) -> Trained:
    """The pretrained network needs the `features` of both sets. Checkpoints go to `workspace`."""
    keras.utils.set_random_seed(settings.seed)
    storage.make_folder(workspace)
    if features is None:
        build = {"small": networks.small, "paper": networks.paper}[settings.network]
        network = build(train.info.config.shape, len(train.info.classes), settings)
    else:
        fitted = _fit_frozen(train, validation, features, settings)
        if not settings.pretrained.fine_tune:
            return _finish(fitted, train, settings)
        # A copy, since cross-validation uses the frozen network again.
        network = keras.models.clone_model(fitted.network)
        network.set_weights(fitted.network.get_weights())
    return _finish(Descent(network, train, validation, settings).fit(workspace), train, settings)


def _fit_frozen(
    train: Examples, validation: Examples | None, features: FrozenFeatures, settings: TrainSettings
) -> Fitted:
    windows = features.windows
    rows, folds = train.holds(windows), [validation.holds(windows)] if validation else []
    if _refits(settings):
        rows = np.any([rows, *folds], axis=0)
        dealt = validation_folds(windows[rows], HEAD_FOLDS, settings.seed)
        folds = [rows & windows.in_groups(groups) for groups in dealt]
    return fit_head(features, rows, folds, settings, train.info.config.labels.multi)


def _finish(fitted: Fitted, train: Examples, settings: TrainSettings) -> Trained:
    config, all_classes = train.info.config, np.array(train.info.classes, object)
    learnt = fitted.trained_on.classes_present
    classes, multi_label = all_classes[learnt].tolist(), config.labels.multi
    background = config.background.label if config.background.label in classes else None
    notes = []
    if not learnt.all():
        notes.append(f"Left out of the model, having no training examples: {', '.join(all_classes[~learnt])}.")

    calibration, thresholds, held_out = Calibration(), {}, _of_classes(fitted.held_out, learnt)
    if held_out:
        truth = held_out.windows.labels[:, learnt]
        weights = example_weights(held_out.windows, settings.balance)
        calibration = calibrate(held_out.logits, truth, weights, multi_label)
        held_out = held_out._replace(logits=held_out.logits * calibration.scale + calibration.offset)
        scores = probabilities(held_out.logits, multi_label)
        if background:  # a detector meets background at least as often as the dataset holds it
            weights = np.ones(len(truth))
        thresholds = {name: best_threshold(scores[:, i], truth[:, i], weights) for i, name in enumerate(classes)}
        if unset := [name for name in classes if thresholds[name] is None]:
            notes.append(
                f"Too few held-out windows to set a threshold, so it is {DEFAULT_THRESHOLD}: {', '.join(unset)}."
            )
    else:
        notes.append(
            "Nothing could be held out for validation: training was not stopped early, probabilities are not "
            f"calibrated, and every threshold is {DEFAULT_THRESHOLD}."
        )

    graph = _calibrated_graph(fitted.network, learnt, calibration, multi_label)
    trained_on = _heard(fitted.trained_on, besides=Heard())
    info = ModelInfo(
        classes=classes,
        multi_label=multi_label,
        background_class=background,
        front_end=config.front_end,
        calibration=calibration,
        thresholds={name: thresholds.get(name) or DEFAULT_THRESHOLD for name in classes},
        trained_on=trained_on,
        tuned_on=_heard(fitted.held_out.windows, besides=trained_on) if fitted.held_out else Heard(),
        class_by_sample_rate=class_by_sample_rate(fitted.trained_on, train.info.classes),
        dataset=train.folder,
        training=settings.model_dump(mode="json"),
        parameters=graph.count_params(),
        notes=notes,
    )
    return Trained(graph, info, fitted.history, fitted.kept, held_out)


def _of_classes(held_out: HeldOut | None, learnt: Flags) -> HeldOut | None:
    if held_out is None or not len(rows := np.flatnonzero(held_out.windows.labels[:, learnt].any(axis=1))):
        return None
    return HeldOut(held_out.windows[rows], held_out.logits[rows][:, learnt])


def _calibrated_graph(network: Any, learnt: Flags, calibration: Calibration, multi_label: bool) -> Any:
    last = network.layers[-1]
    kernel, bias = last.get_weights()
    dense = keras.layers.Dense(int(learnt.sum()), name="logits")
    logits = dense(last.input)
    dense.set_weights([kernel[:, learnt] * calibration.scale, bias[learnt] * calibration.scale + calibration.offset])
    scores = keras.layers.Activation("sigmoid" if multi_label else "softmax", name="probabilities")(logits)
    return keras.Model(network.input, scores, name=network.name)


def _heard(windows: Windows, besides: Heard) -> Heard:
    return Heard(
        groups=sorted(set(windows.group) - set(besides.groups)),
        recordings=sorted(set(windows.recording) - set(besides.recordings)),
    )

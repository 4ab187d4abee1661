"""Logistic regression on frozen features. Its penalty weakens step by step while held-out groups gain by it."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.optimize import minimize
from tqdm import tqdm

from hydrobeam.config.training import TrainSettings
from hydrobeam.tensorflow_setup import keras
from model.calibration import cross_entropy, probabilities
from model.fitted import Fitted, HeldOut
from model.frozen_features import FrozenFeatures
from model.history import Epoch, epochs_since_best, measure
from model.networks import layers
from model.projection import Projection
from model.weighting import example_weights
from model.windows import Flags, Floats, Windows, numbered, sum_by

PENALTIES = (1e-2, 3e-3, 1e-3, 3e-4, 1e-4, 3e-5, 1e-5)
PENALTY_WITHOUT_VALIDATION = 1e-3
PATIENCE = 2
# A class heard in few groups looks narrower than it is, and loses its new groups to better-known classes.
# Its logit is raised by this, over the root of its number of groups.
FEW_GROUPS_BONUS = 0.6
SOLVER_OPTIONS = {"maxiter": 100, "ftol": 1e-6}
TYPICAL_CURVATURE = 0.05  # of the loss in a logit. It only conditions the problem, and moves no solution
CHUNK_EXAMPLES = 4096


class Head:
    """One regression on some of the rows."""

    def __init__(self, projection: Projection, windows: Windows, rows: Flags, balance: str, multi_label: bool) -> None:
        self.projection, self.labels, self.multi_label = projection, windows.labels, multi_label
        self.weights = np.zeros(len(windows), np.float32)
        self.weights[rows] = example_weights(windows[rows], balance) / rows.sum()
        self.coefficients = np.zeros((len(projection.variances) + 1, self.labels.shape[1]))  # the biases are last
        groups = (sum_by(numbered(windows.group[rows]), self.labels[rows]) > 0).sum(axis=0)
        gets_bonus = (groups > 0) & (balance == "groups" and not multi_label)
        self.bonus = gets_bonus * FEW_GROUPS_BONUS / np.sqrt(np.maximum(groups, 1))

    def fit(self, penalty: float) -> tuple[Floats, Floats]:
        """Starts from the last fit. Gives the kernel and the biases."""
        steps = (np.append(self.projection.variances, 1)[:, None] * TYPICAL_CURVATURE + penalty) ** -0.5

        def scaled_loss(flat: Floats) -> tuple[float, Floats]:
            loss, gradient = self.loss(flat.reshape(len(steps), -1) * steps, penalty)
            return loss, (gradient * steps).ravel()

        start = (self.coefficients / steps).ravel()
        solved = minimize(scaled_loss, start, method="L-BFGS-B", jac=True, options=SOLVER_OPTIONS)
        self.coefficients = solved.x.reshape(len(steps), -1) * steps
        return self.coefficients[:-1].astype(np.float32), (self.coefficients[-1] + self.bonus).astype(np.float32)

    def loss(self, coefficients: Floats, penalty: float) -> tuple[float, Floats]:
        kernel, biases = coefficients[:-1].astype(np.float32), coefficients[-1]
        loss, gradient = penalty / 2 * np.square(coefficients[:-1]).sum(), penalty * coefficients
        gradient[-1] = 0
        for start in range(0, len(self.labels), CHUNK_EXAMPLES):
            rows = slice(start, start + CHUNK_EXAMPLES)
            values, labels, weights = self.projection.values[rows], self.labels[rows], self.weights[rows]
            logits = values @ kernel + biases
            loss += weights @ cross_entropy(logits, labels, self.multi_label)
            errors = (probabilities(logits, self.multi_label) - labels) * weights[:, None]
            gradient[:-1] += values.T @ errors.astype(np.float32)
            gradient[-1] += errors.sum(axis=0)
        return float(loss), gradient


def fit_head(
    features: FrozenFeatures, train: Flags, folds: Sequence[Flags], settings: TrainSettings, multi_label: bool
) -> Fitted:
    """Each fold marks rows to hold out, which a head fitted on the rest of `train` then scores."""
    windows, projection = features.windows, Projection(features, train, settings.seed)

    def head_on(rows: Flags) -> Head:
        return Head(projection, windows, rows, settings.balance, multi_label)

    kept = head_on(train)
    judges = [(head_on(train & ~fold), np.flatnonzero(fold & windows.clean)) for fold in folds]
    held = windows[np.concatenate([rows for _, rows in judges])] if judges else None
    history: list[Epoch] = []
    for penalty in tqdm(PENALTIES if held else [PENALTY_WITHOUT_VALIDATION], desc="fit", leave=False, disable=None):
        fit, held_out, validation = kept.fit(penalty), None, None
        if held:
            logits = np.concatenate([_logits(projection, *head.fit(penalty))[rows] for head, rows in judges])
            held_out = HeldOut(held, logits)
            validation = measure(logits, held.labels, example_weights(held, settings.balance), multi_label)
        figures = measure(_logits(projection, *fit)[train], windows.labels[train], kept.weights[train], multi_label)
        history.append(Epoch(figures, validation, penalty))
        if not epochs_since_best(history):
            best_fit, best_held_out = fit, held_out
        elif epochs_since_best(history) == PATIENCE:
            break
    return Fitted(_network(features.extractor, projection, *best_fit), history, windows[train], best_held_out)


def _logits(projection: Projection, kernel: Floats, biases: Floats) -> Floats:
    return projection.values @ kernel + biases


def _network(extractor: Any, projection: Projection, kernel: Floats, biases: Floats) -> Any:
    standardise = layers.Normalization(mean=projection.mean.tolist(), variance=np.square(projection.spread).tolist())
    dense = layers.Dense(len(biases))
    logits = dense(layers.UnitNormalization()(standardise(extractor.output)))
    dense.set_weights([projection.basis @ kernel, biases])
    return keras.Model(extractor.input, logits, name="pretrained")

"""Logistic regression on frozen features, with its penalty chosen on held-out groups.

The head that is kept and one head for each validation fold are fitted together, so that one pass over the
features serves them all. The penalty weakens step by step until the held-out score stops improving.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.optimize import minimize
from tqdm import tqdm

from hydrobeam.tensorflow_setup import keras
from model.calibration import cross_entropy, probabilities
from model.fitted import Fitted, HeldOut
from model.frozen_features import FrozenFeatures
from model.history import Epoch, epochs_since_best, measure
from model.networks import layers
from model.weighting import example_weights
from model.windows import Flags, Floats

PENALTIES = (1e-2, 3e-3, 1e-3, 3e-4, 1e-4, 3e-5, 1e-5)
PENALTY_WITHOUT_VALIDATION = 1e-3
PATIENCE = 2
SOLVER_OPTIONS = {"maxiter": 60, "maxcor": 5, "ftol": 1e-5}
SPREAD_FLOOR = 0.1  # of the mean spread, so that features that hardly ever fire are not blown up


class LinearHead:
    def __init__(self, features: FrozenFeatures, train: Flags, balance: str, multi_label: bool) -> None:
        self.features, self.train, self.balance, self.multi_label = features, train, balance, multi_label
        # Features are standardised, then scaled to length 1, which tempers the logits of unfamiliar sounds.
        total = sum(chunk[train[rows]].sum(axis=0) for rows, chunk in features.chunks())
        self.mean = np.asarray(total / np.float32(train.sum()))
        squares = sum(np.square(chunk[train[rows]] - self.mean).sum(axis=0) for rows, chunk in features.chunks())
        spread = np.sqrt(squares / np.float32(train.sum()))
        self.spread = spread + np.float32(SPREAD_FLOOR * spread.mean() + 1e-6)
        lengths = [np.linalg.norm((chunk - self.mean) / self.spread, axis=1) for _, chunk in features.chunks()]
        self.lengths = np.maximum(np.concatenate(lengths), 1e-6)[:, None]

    def fit(self, folds: Sequence[Flags]) -> Fitted:
        """Each fold marks rows to hold out. Those outside `train` are scored by the kept head itself."""
        windows = self.features.windows
        fitted_rows = [self.train, *(self.train & ~fold for fold in folds if (fold & self.train).any())]
        weights = np.zeros((len(windows), len(fitted_rows)), np.float32)
        for head, rows in enumerate(fitted_rows):
            weights[rows, head] = example_weights(windows[rows], self.balance) / rows.sum()
        scorer = (weights == 0).argmax(axis=1)  # the first head that is not fitted on a row
        held = np.flatnonzero(np.any(folds, axis=0) & windows.clean) if folds else np.zeros(0, int)
        held_weights = example_weights(windows[held], self.balance) if len(held) else None

        # The last row holds the biases.
        heads = np.zeros((len(self.mean) + 1, len(fitted_rows), windows.labels.shape[1]))
        history: list[Epoch] = []
        held_out = None
        penalties = PENALTIES if len(held) else [PENALTY_WITHOUT_VALIDATION]
        for penalty in tqdm(penalties, desc="fit", unit=" steps", leave=False, disable=None):
            arguments = (heads.shape, weights, penalty)
            solved = minimize(self._loss, heads.ravel(), arguments, "L-BFGS-B", jac=True, options=SOLVER_OPTIONS)
            heads = solved.x.reshape(heads.shape)
            logits = np.concatenate([chunk_logits for _, _, chunk_logits in self._logits(heads)])
            held_logits, validation = logits[held, scorer[held]], None
            if held_weights is not None:
                validation = measure(held_logits, windows.labels[held], held_weights, self.multi_label)
            train = measure(logits[self.train, 0], windows.labels[self.train], weights[self.train, 0], self.multi_label)
            history.append(Epoch(train, validation, penalty))
            if not epochs_since_best(history):
                best, held_out = heads[:, 0], validation and HeldOut(windows[held], held_logits)
            elif epochs_since_best(history) == PATIENCE:
                break
        return Fitted(self._network(best), history, windows[self.train], held_out)

    def _logits(self, heads: Floats) -> Any:
        """Each chunk's rows, features and logits. Standardising the weights instead saves a pass over the chunk."""
        kernels = heads[:-1].reshape(len(self.mean), -1).astype(np.float32) / self.spread[:, None]
        centre = self.mean @ kernels
        for rows, chunk in self.features.chunks():
            products = (chunk @ kernels - centre) / self.lengths[rows]
            yield rows, chunk, products.reshape(-1, *heads.shape[1:]) + heads[-1].astype(np.float32)

    def _loss(self, flat: Floats, shape: tuple[int, ...], weights: Floats, penalty: float) -> tuple[float, Floats]:
        heads, gradient = flat.reshape(shape), np.zeros(shape)
        loss = penalty / 2 * float(np.square(heads[:-1]).sum())
        products = np.zeros((shape[1] * shape[2], len(self.mean)), np.float32)
        totals = np.zeros(len(products), np.float32)
        for rows, chunk, logits in self._logits(heads):
            labels = self.features.windows.labels[rows, None]
            loss += float((weights[rows] * cross_entropy(logits, labels, self.multi_label)).sum(dtype=np.float64))
            errors = (probabilities(logits, self.multi_label) - labels) * weights[rows, :, None]
            gradient[-1] += errors.sum(axis=0)
            errors = errors.reshape(len(chunk), -1) / self.lengths[rows]
            products += errors.T @ chunk
            totals += errors.sum(axis=0)
        standardised = (products - np.outer(totals, self.mean)) / self.spread
        gradient[:-1] = standardised.T.reshape(heads[:-1].shape) + penalty * heads[:-1]
        return loss, gradient.ravel()

    def _network(self, head: Floats) -> Any:
        extractor, dense = self.features.extractor, layers.Dense(head.shape[1])
        standardised = layers.Normalization(mean=self.mean.tolist(), variance=np.square(self.spread).tolist())
        logits = dense(layers.UnitNormalization()(standardised(extractor.output)))
        dense.set_weights([head[:-1], head[-1]])
        return keras.Model(extractor.input, logits, name="pretrained")

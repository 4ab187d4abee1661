"""A ridge regression on each view of the frozen features. Their mean is the head, and held-out groups set its penalty.

Views that are fitted apart err apart: one regression on all of them scores lower on unheard groups. So do
logistic regressions.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import scipy.linalg
from sklearn.preprocessing import StandardScaler
from tqdm import tqdm

from hydrobeam.config.training import TrainSettings
from hydrobeam.tensorflow_setup import keras
from model.fitted import Fitted, HeldOut
from model.frozen_features import FrozenFeatures
from model.history import Epoch, Figures, decided, measure
from model.networks import layers
from model.weighting import example_weights
from model.windows import Flags, Floats, Integers, Texts, Windows, numbered, sum_by

PENALTIES = (3e-3, 1e-3, 3e-4, 1e-4, 3e-5)
USUAL_PENALTY = 1e-3
# A class heard in few groups looks narrower than it is, and loses its new groups to better-known classes.
# Its score is raised by this, over the root of its number of groups.
FEW_GROUPS_BONUS = 0.15
LOGIT_RANGE = 8  # between scores of 0 and 1, until calibration finds a better one
SPREAD_FLOOR = 0.1  # of the mean spread, so that features that hardly ever fire are not blown up


class View:
    """One output of the extractor, standardised and scaled to length 1, which tempers the scores of strange sounds."""

    def __init__(self, features: FrozenFeatures, number: int, train: Flags) -> None:
        self._features, self._number = features, number
        scaler = StandardScaler()
        for rows, chunk in features.chunks(number):
            if train[rows].any():
                scaler.partial_fit(chunk[train[rows]])
        self.mean, spread = scaler.mean_.astype(np.float32), np.sqrt(scaler.var_, dtype=np.float32)
        self.spread = spread + SPREAD_FLOOR * spread.mean() + 1e-6

    def _chunks(self, wanted: Flags) -> Iterator[tuple[Integers, Floats]]:
        """The numbers of rows, and their values with a last column of ones."""
        for rows, chunk in self._features.chunks(self._number):
            values = (chunk[wanted[rows]] - self.mean) / self.spread
            values /= np.maximum(np.linalg.norm(values, axis=1, keepdims=True), 1e-6)
            yield rows.start + np.flatnonzero(wanted[rows]), np.pad(values, [(0, 0), (0, 1)], constant_values=1)

    def regress(self, targets: Floats, weights: Floats, penalties: Sequence[float]) -> Floats:
        """Coefficients as (penalty, feature, class), the biases last. Rows of no weight are left out."""
        width = len(self.mean) + 1
        moments, products = np.zeros((width, width), np.float32), np.zeros((width, targets.shape[1]))
        for rows, values in self._chunks(weights > 0):
            roots = np.sqrt(weights[rows, None], dtype=np.float32)
            values *= roots
            moments += values.T @ values
            products += values.T @ (targets[rows] * roots)
        penalised = np.diag(np.arange(width) < width - 1).astype(np.float64)
        factors = (scipy.linalg.cho_factor(moments + penalty * penalised) for penalty in penalties)
        return np.array([scipy.linalg.cho_solve(factor, products) for factor in factors], np.float32)

    def apply(self, coefficients: Floats, wanted: Flags) -> Floats:
        """As (penalty, row, class)."""
        return np.concatenate([values @ coefficients for _, values in self._chunks(wanted)], axis=1)

    def in_graph(self) -> Any:
        standardise = layers.Normalization(mean=self.mean.tolist(), variance=np.square(self.spread).tolist())
        return layers.UnitNormalization()(standardise(self._features.extractor.outputs[self._number]))


def fit_head(
    features: FrozenFeatures, train: Flags, folds: Sequence[Flags], settings: TrainSettings, multi_label: bool
) -> Fitted:
    """Each fold marks rows to hold out, which a head fitted on the rest of `train` then scores."""
    windows, penalties = features.windows, PENALTIES if folds else (USUAL_PENALTY,)
    views = [View(features, number, train) for number in range(len(features.extractor.outputs))]

    def fit(rows: Flags) -> list[Floats]:
        weights = np.zeros(len(windows))
        weights[rows] = example_weights(windows[rows], settings.balance) / rows.sum()
        bonus = _few_groups_bonus(windows[rows]) if settings.balance == "groups" and not multi_label else 0
        shares = (windows.labels + bonus - 0.5) * LOGIT_RANGE / len(views)  # the views' outputs add up to logits
        return [view.regress(shares, weights, penalties) for view in views]

    def logits_of(wanted: Flags, head: list[Floats]) -> Floats:
        return np.asarray(sum(view.apply(part, wanted) for view, part in zip(views, head, strict=True)))

    def figures(scored: Windows, logits: Floats) -> list[Figures]:
        weights = example_weights(scored, settings.balance)
        return [measure(at_penalty, scored.labels, weights, multi_label) for at_penalty in logits]

    kept, trained_on = fit(train), windows[train]
    history = [
        Epoch(fitted, None, penalty)
        for fitted, penalty in zip(figures(trained_on, logits_of(train, kept)), penalties, strict=True)
    ]
    best, held_out = 0, None
    if folds:
        held = Windows.join([windows[fold & windows.clean] for fold in folds])
        shown = tqdm(folds, desc="fit", unit=" folds", leave=False, disable=None)
        logits = np.concatenate([logits_of(fold & windows.clean, fit(train & ~fold)) for fold in shown], axis=1)
        history = [row._replace(validation=judged) for row, judged in zip(history, figures(held, logits), strict=True)]
        right = np.array([(decided(at_penalty, multi_label) == held.labels).all(axis=1) for at_penalty in logits])
        best = surely_best(right * example_weights(held, settings.balance), held.group, PENALTIES.index(USUAL_PENALTY))
        held_out = HeldOut(held, logits[best])
    network = _network(features.extractor, views, [part[best] for part in kept])
    return Fitted(network, history, best, trained_on, held_out)


def surely_best(merits: Floats, groups: Texts, usual: int) -> int:
    """Of (candidate, window) merits. Among few groups the highest is mostly luck, so a gain must pass its error."""
    gains = sum_by(numbered(groups), (merits - merits[usual]).T)
    sure_gains = gains.sum(axis=0) - np.sqrt(len(gains)) * gains.std(axis=0)
    return int(sure_gains.argmax()) if sure_gains.max() > 1e-9 else usual


def _few_groups_bonus(windows: Windows) -> Floats:
    groups = (sum_by(numbered(windows.group), windows.labels) > 0).sum(axis=0)
    return np.asarray((groups > 0) * FEW_GROUPS_BONUS / np.sqrt(np.maximum(groups, 1)))


def _network(extractor: Any, views: Sequence[View], head: Sequence[Floats]) -> Any:
    dense = layers.Dense(head[0].shape[1])
    logits = dense(layers.Concatenate()([view.in_graph() for view in views]))
    dense.set_weights([np.concatenate([part[:-1] for part in head]), sum(part[-1] for part in head)])
    return keras.Model(extractor.input, logits, name="pretrained")

"""A ridge regression on each view of the frozen features. Their blend is the head of the pretrained model.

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
from model.head_choices import PENALTIES, surely_best, usual_penalty, view_shares
from model.history import Epoch, Figures, decided, measure
from model.networks import layers
from model.weighting import example_weights
from model.windows import Flags, Floats, Integers, Windows, numbered, sum_by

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
    windows, trained_on = features.windows, features.windows[train]
    folds = [fold for fold in folds if (fold & windows.clean).any()]  # only clean rows are scored
    views = [View(features, number, train) for number in range(len(features.extractor.outputs))]
    usual = usual_penalty(len(set(trained_on.group)))
    penalties = PENALTIES if folds else (usual,)

    def fit(rows: Flags) -> list[Floats]:
        weights = np.zeros(len(windows))
        weights[rows] = example_weights(windows[rows], settings.balance) / rows.sum()
        bonus = _few_groups_bonus(windows[rows]) if settings.balance == "groups" and not multi_label else 0
        return [view.regress((windows.labels + bonus - 0.5) * LOGIT_RANGE, weights, penalties) for view in views]

    def by_view(wanted: Flags, head: list[Floats]) -> Floats:
        """As (penalty, row, class, view)."""
        return np.stack([view.apply(part, wanted) for view, part in zip(views, head, strict=True)], axis=-1)

    def figures(scored: Windows, logits: Floats) -> list[Figures]:
        weights = example_weights(scored, settings.balance)
        return [measure(at_penalty, scored.labels, weights, multi_label) for at_penalty in logits]

    best, shares, held_out = 0, np.full((1, len(views)), 1 / len(views)), None
    validation: Sequence[Figures | None] = [None]
    if folds:
        held = Windows.join([windows[fold & windows.clean] for fold in folds])
        shown = tqdm(folds, desc="fit", unit=" folds", leave=False, disable=None)
        apart = np.concatenate([by_view(fold & windows.clean, fit(train & ~fold)) for fold in shown], axis=1)
        weights = example_weights(held, settings.balance)
        shares = np.array([view_shares(at_penalty, held, weights) for at_penalty in apart])
        logits = _blended(apart, shares)
        right = np.array([(decided(at_penalty, multi_label) == held.labels).all(axis=1) for at_penalty in logits])
        best = surely_best(right * weights, held.group, penalties.index(usual))
        validation, held_out = figures(held, logits), HeldOut(held, logits[best])
    kept = fit(train)
    history = list(map(Epoch, figures(trained_on, _blended(by_view(train, kept), shares)), validation, penalties))
    head = [part[best] * share for part, share in zip(kept, shares[best], strict=True)]
    return Fitted(_network(features.extractor, views, head), history, best, trained_on, held_out)


def _blended(by_view: Floats, shares: Floats) -> Floats:
    return np.asarray(np.einsum("prcv,pv->prc", by_view, shares.astype(np.float32)))


def _few_groups_bonus(windows: Windows) -> Floats:
    groups = (sum_by(numbered(windows.group), windows.labels) > 0).sum(axis=0)
    return np.asarray((groups > 0) * FEW_GROUPS_BONUS / np.sqrt(np.maximum(groups, 1)))


def _network(extractor: Any, views: Sequence[View], head: Sequence[Floats]) -> Any:
    dense = layers.Dense(head[0].shape[1])
    logits = dense(layers.Concatenate()([view.in_graph() for view in views]))
    dense.set_weights([np.concatenate([part[:-1] for part in head]), sum(part[-1] for part in head)])
    return keras.Model(extractor.input, logits, name="pretrained")

"""Frozen features, reduced to the directions in which the training examples differ most."""

import tempfile

import numpy as np
from sklearn.utils.extmath import randomized_svd

from model.frozen_features import FrozenFeatures
from model.windows import Flags, Floats

COMPONENTS = 768
SAMPLE_EXAMPLES = 3000
SPREAD_FLOOR = 0.1  # of the mean spread, so that features that hardly ever fire are not blown up


class Projection:
    """Standardise, scale to length 1 (which tempers the logits of unfamiliar sounds), then project."""

    def __init__(self, features: FrozenFeatures, train: Flags, seed: int) -> None:
        sampled = np.zeros(len(train), bool)
        sampled[np.random.default_rng(seed).permutation(np.flatnonzero(train))[:SAMPLE_EXAMPLES]] = True
        sample = np.concatenate([chunk[sampled[rows]] for rows, chunk in features.chunks()])
        self.mean, spread = sample.mean(axis=0), sample.std(axis=0)
        self.spread = spread + np.float32(SPREAD_FLOOR * spread.mean() + 1e-6)
        components = min(COMPONENTS, *sample.shape)
        _, singular_values, basis = randomized_svd(self._normalised(sample), components, n_iter=1, random_state=seed)
        self.basis: Floats = basis.T
        self.variances: Floats = singular_values**2 / len(sample)
        with tempfile.TemporaryFile() as file:  # the mapping keeps the file, so any size fits
            self.values: Floats = np.asarray(np.memmap(file, np.float32, "w+", shape=(len(train), components)))
        for rows, chunk in features.chunks():
            self.values[rows] = self._normalised(chunk) @ self.basis

    def _normalised(self, features: Floats) -> Floats:
        standardised = (features - self.mean) / self.spread
        return np.asarray(standardised / np.maximum(np.linalg.norm(standardised, axis=1, keepdims=True), 1e-6))

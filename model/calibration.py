"""From logits to probabilities and decisions, fitted on held-out windows."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_softmax, softmax
from sklearn.metrics import precision_recall_curve

from hydrobeam.model_info import Calibration
from model.windows import Flags, Floats

DEFAULT_THRESHOLD = 0.5
MIN_WINDOWS_FOR_THRESHOLD = 5
THRESHOLD_RANGE = (0.2, 0.95)  # past these, a threshold reflects the held-out groups more than the class
MAX_LOG_SCALE = 5


def probabilities(logits: Floats, multi_label: bool) -> Floats:
    return np.asarray(expit(logits) if multi_label else softmax(logits, axis=-1))


def cross_entropy(logits: Floats, targets: Flags | Floats, multi_label: bool) -> Floats:
    """Of each row. Its gradient is `probabilities - targets`."""
    losses = np.logaddexp(0, logits) - targets * logits if multi_label else -(targets * log_softmax(logits, axis=-1))
    return np.asarray(losses.sum(axis=-1))


def calibrate(logits: Floats, truth: Flags, weights: Floats, multi_label: bool) -> Calibration:
    """Temperature scaling; for independent labels, Platt scaling shared by the classes."""
    # As in Platt's method, the targets allow for one error more than was seen, or no errors would mean certainty.
    doubt = 1 / (len(truth) + 2)
    targets = truth * (1 - doubt) + doubt / (2 if multi_label else truth.shape[1])

    def loss(parameters: Floats) -> float:
        scaled = np.exp(parameters[0]) * logits.astype(np.float64) + parameters[1]
        # A standard normal prior, so that a handful of windows, all alike, cannot flatten a good model.
        prior = parameters @ parameters / (2 * len(truth))
        return float(np.average(cross_entropy(scaled, targets, multi_label), weights=weights) + prior)

    bounds = [(-MAX_LOG_SCALE, MAX_LOG_SCALE), (None, None) if multi_label else (0, 0)]
    log_scale, offset = minimize(loss, [0, 0], bounds=bounds).x
    return Calibration(scale=np.exp(log_scale), offset=offset, windows=len(truth))


def best_threshold(scores: Floats, truth: Flags, weights: Floats) -> float | None:
    """The threshold with the best F1, half-way across its gap. None if there are too few windows to tell."""
    if min(truth.sum(), (~truth).sum()) < MIN_WINDOWS_FOR_THRESHOLD:
        return None
    precision, recall, steps = precision_recall_curve(truth, scores, sample_weight=weights)
    best = np.argmax((precision * recall / np.maximum(precision + recall, 1e-12))[:-1])
    return float(np.clip(steps[max(best - 1, 0) : best + 1].mean(), *THRESHOLD_RANGE))

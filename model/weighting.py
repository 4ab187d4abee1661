"""How much each example counts in the loss."""

import numpy as np

from model.windows import Floats, Integers, Windows, numbered

MAX_WEIGHT_IN_CLASS = 10  # times the class's mean, so that a group of one example cannot steer a class


def rarest_labels(windows: Windows) -> Integers:
    """The one class that each example is counted under."""
    rarest: Integers = np.where(windows.labels, windows.labels.sum(axis=0), np.inf).argmin(axis=1)
    return rarest


def example_weights(windows: Windows, balance: str) -> Floats:
    """Weights with a mean of 1.

    `classes` makes the classes count equally. `groups` does that too, and also the groups of a class and the
    recordings of a group: a thousand windows of one tape say little more about a species than ten do.
    """
    weights: Floats = np.ones(len(windows))
    if balance == "none":
        return weights
    classes = numbered(rarest_labels(windows))
    if balance == "groups":
        for parts in (numbered(classes, windows.group, windows.recording), numbered(classes, windows.group), classes):
            weights = _equalise(weights, parts)
        weights = np.minimum(weights, MAX_WEIGHT_IN_CLASS / np.bincount(classes)[classes])
    weights = _equalise(weights, classes)
    return np.asarray(weights / weights.mean())


def _equalise(weights: Floats, parts: Integers) -> Floats:
    return weights / np.bincount(parts, weights)[parts]

"""Guessing from the sample rate alone. Where that does well, the labels follow the equipment."""

from collections.abc import Mapping, Sequence

import numpy as np

from model.windows import Integers, Windows, first_rows, numbered


def class_by_sample_rate(windows: Windows, classes: Sequence[str]) -> dict[int, str]:
    """The class with the most recordings at each native rate."""
    recordings = windows[first_rows(numbered(windows.recording, *windows.labels.T))]
    rates = recordings.native_sample_rate
    return {rate: classes[recordings.labels[rates == rate].sum(axis=0).argmax()] for rate in np.unique(rates).tolist()}


def guess_by_sample_rate(known: Mapping[int, str], rates: Integers, classes: Sequence[str]) -> Integers:
    """Class numbers. A new rate is taken for the nearest known one, by ratio."""
    distinct, position = np.unique(rates, return_inverse=True)
    nearest = np.abs(np.log(distinct[:, None] / np.array(list(known)))).argmin(axis=1)
    return np.asarray(np.take([classes.index(name) for name in known.values()], nearest[position]))

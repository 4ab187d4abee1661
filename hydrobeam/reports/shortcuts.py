"""How well one fact about a recording gives its label away, without any listening."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

FOLDS = 5
MAX_BINS = 64
MARGIN_ERRORS = 2.5
NOTABLE_SHARE = 0.15  # of the way from chance to perfect


class Shortcut(NamedTuple):
    balanced_accuracy: float
    chance: float
    notable: bool  # too far above chance to be luck, and far enough to matter


def binned(values: Sequence[float], classes: int) -> list[float]:
    """Each value's quantile bin. There are enough bins to tell the classes apart, if the values can fill them."""
    bins = min(max(len(values) // 10, 2), 2 * classes + 4, MAX_BINS)
    edges = np.quantile(values, np.linspace(0, 1, bins + 1)[1:-1])
    # A value that sits on an edge is a bin of its own, as many clips of one exact length should be.
    return list(np.searchsorted(edges, values, "left") + np.searchsorted(edges, values, "right"))


def shortcut(values: Sequence[float], labels: Sequence[str], groups: Sequence[str]) -> Shortcut | None:
    """Guess the class in which a value is most common, learnt from other groups. None without two classes to try."""
    value, label, group = (np.unique(column, return_inverse=True)[1] for column in (values, labels, groups))
    pairs = np.unique(label * len(group) + group)
    pair_label, pair_group = np.divmod(pairs, len(group))
    groups_held = np.bincount(pair_label)
    tried = groups_held > 1
    if tried.sum() < 2:
        return None
    # Dealt in order of class, so that each class's groups spread over the folds.
    order = pair_group[np.sort(np.unique(pair_group, return_index=True)[1])]
    fold = (np.argsort(order) % FOLDS)[group]
    credit = np.zeros(len(label))
    for held_out in (fold == number for number in range(FOLDS)):
        learnt = ~held_out & tried[label]
        counts = np.zeros((value.max() + 1, len(tried)))
        np.add.at(counts, (value[learnt], label[learnt]), 1)
        shares = counts / np.maximum(counts.sum(axis=0), 1)
        best = np.isclose(shares, shares.max(axis=1, keepdims=True)) & tried
        credit[held_out] = (best / best.sum(axis=1, keepdims=True))[value[held_out], label[held_out]]
    score = float((np.bincount(label, credit) / np.bincount(label))[tried].mean())
    chance = 1 / int(tried.sum())
    error = chance * np.sqrt(chance * (1 - chance) * (1 / groups_held[tried]).sum())
    return Shortcut(score, chance, bool(score - chance > max(MARGIN_ERRORS * error, NOTABLE_SHARE * (1 - chance))))

"""The choices that held-out groups make for the linear head. The fewer the groups, the less they are trusted."""

import numpy as np
from scipy.optimize import nnls

from model.windows import Floats, Texts, Windows, numbered, sum_by

PENALTIES = (3e-3, 1e-3, 3e-4, 1e-4, 3e-5)
PENALTY_TIMES_GROUPS = 0.025
GROUPS_FOR_HALF_TRUST = 200


def usual_penalty(groups: int) -> float:
    """Evidence grows with the number of groups, not of windows."""
    return min(PENALTIES, key=lambda penalty: abs(np.log(penalty * groups / PENALTY_TIMES_GROUPS)))


def surely_best(merits: Floats, groups: Texts, usual: int) -> int:
    """Of (candidate, window) merits. Among few groups the highest is mostly luck, so a gain must pass its error."""
    gains = sum_by(numbered(groups), (merits - merits[usual]).T)
    sure_gains = gains.sum(axis=0) - np.sqrt(len(gains)) * gains.std(axis=0)
    return int(sure_gains.argmax()) if sure_gains.max() > 1e-9 else usual


def view_shares(logits: Floats, held: Windows, weights: Floats) -> Floats:
    """Between equal shares and those that best fit these (window, class, view) logits to the labels."""
    columns = np.concatenate([logits, held.labels[..., None]], axis=-1)
    columns = (columns - columns.mean(axis=1, keepdims=True)) * np.sqrt(weights)[:, None, None]
    columns = columns.reshape(-1, columns.shape[-1])
    fitted = nnls(columns[:, :-1], columns[:, -1])[0] + 1e-12
    groups = len(set(held.group))
    trust = groups / (groups + GROUPS_FOR_HALF_TRUST)
    return np.asarray(trust * fitted / fitted.sum() + (1 - trust) / len(fitted))

"""How well the quick model tells a class from the rest."""

from typing import NamedTuple

import numpy as np

from lopsided._scoring.ranking import ranking_scores
from lopsided.diagnosis._quick.blend import QuickBlend


class Skill(NamedTuple):
    """`error` is the mean of the miss and false-alarm rates at their best threshold.

    Catching the `recall`, about half, flags the share `alarms` of the rest. `threshold` is the
    log-odds with the best F1.
    """

    average_precision: float
    roc_auc: float
    error: float
    recall: float
    alarms: float
    threshold: float


def measure_skill(scores: np.ndarray, shares: np.ndarray, weights: np.ndarray) -> Skill:
    """Each row belongs to the class in the given share."""
    falling, places = np.unique(-scores, return_inverse=True)
    own, others = (np.bincount(places, weights * each) for each in (shares, 1 - shares))
    both, truth = np.append(own, others), np.arange(2 * len(own)) < len(own)
    kept = both > 0
    precision, area = ranking_scores(-np.tile(falling, 2)[kept], truth[kept], None, both[kept])
    caught, flagged = own.cumsum(), others.cumsum()
    recall, alarms = caught / caught[-1], flagged / flagged[-1]
    half = int(recall.searchsorted(0.5 - 1e-9))
    return Skill(
        float(precision[0]),
        float(area[0]),
        float((1 - recall + alarms).min() / 2),
        float(recall[half]),
        float(alarms[half]),
        float(-falling[np.argmax(caught / (caught + flagged + caught[-1]))]),
    )


def skills_of(
    blend: QuickBlend, chances: np.ndarray | None, is_far: np.ndarray
) -> tuple[Skill, Skill]:
    """On the labels as they are; and without far rows, each label wrong with these `chances`."""
    rows, scores, given = np.arange(len(is_far)), blend.of_all_rows, blend.dataset.weights
    weights = np.ones(len(rows)) if given is None else given
    if (forward := blend.forward()) is not None:
        tested = ~np.isnan(forward)
        if np.ptp(blend.quick.truth[tested].astype(int)):
            rows, scores = blend.quick.rows[tested], forward[tested]
            weights = blend.quick.weights[tested]
    truth = blend.marked[rows].astype(float)
    as_given = measure_skill(scores, truth, weights)
    if chances is None and not is_far.any():
        return as_given, as_given
    shares = truth if chances is None else np.abs(truth - chances[rows])
    return as_given, measure_skill(scores, shares, weights * np.where(is_far[rows], 1e-9, 1))

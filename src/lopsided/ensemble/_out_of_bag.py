"""Score each training row by the members that never saw it."""

import warnings
from collections.abc import Callable, Iterable

import numpy as np
from sklearn.metrics import accuracy_score

from lopsided._data import Labels


def out_of_bag(
    labels: Labels,
    seen: Iterable[np.ndarray],
    probabilities: Callable[[int, np.ndarray], np.ndarray],
    metric: Callable[[np.ndarray, np.ndarray], float] = accuracy_score,
) -> tuple[np.ndarray, float]:
    """Each row's mean probabilities, and their score.

    `seen` holds each member's source row numbers, so a repeat of a training row is never taken for
    a new one. `probabilities(member number, rows)` asks a member. A row that all members saw gets
    NaN and stays out of the score.
    """
    totals, votes = np.zeros((len(labels), len(labels.classes))), np.zeros(len(labels))
    for number, rows in enumerate(seen):
        unseen = np.ones(len(labels), bool)
        unseen[rows] = False
        if unseen.any():
            totals[unseen] += probabilities(number, unseen.nonzero()[0])
            votes += unseen
    scored = votes > 0
    if not scored.all():
        warnings.warn(
            f"Some inputs do not have OOB scores: every member saw {(~scored).sum():,} row(s), "
            "which `oob_score_` leaves out. Raise `n_estimators`.",
            UserWarning,
            stacklevel=3,
        )
    means = totals / np.where(scored, votes, np.nan)[:, None]
    if not scored.any():
        return means, np.nan
    return means, float(metric(labels.codes[scored], means[scored].argmax(axis=1)))

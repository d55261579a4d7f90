"""Counting votes along the lines of a matrix of neighbours."""

import numpy as np

from lopsided._data import Labels


def majority_vote(labels: Labels, neighbors: np.ndarray) -> np.ndarray:
    """The most common class in each line of row numbers. A tie goes to the rarer class."""
    classes = labels.codes[neighbors]
    winners = classes[:, 0].copy()
    split = np.flatnonzero(agreeing(classes, winners) < classes.shape[1])
    winners[split] = most_common(classes[split], labels.rarest_first.argsort())
    return winners


def most_common(voters: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """For each line, a voter with the level that most have; a tie goes to the lowest level."""
    levels = codes[voters]
    best = (votes_for(levels) * np.int64(codes.max() + 1) - levels).argmax(axis=1)
    return voters[np.arange(len(voters)), best]


def agreeing(classes: np.ndarray, own: np.ndarray) -> np.ndarray:
    """How many of each line are equal to `own`."""
    return sum((column == own for column in classes.T), np.zeros(len(own), np.int32))


def votes_for(levels: np.ndarray) -> np.ndarray:
    """For each cell, how many cells of its line are equal to it."""
    across = np.ascontiguousarray(levels.T)
    return sum((across == voter for voter in across), np.zeros(across.shape, np.int32)).T

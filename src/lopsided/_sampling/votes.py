"""Counting votes along the lines of a matrix of neighbours."""

import numpy as np

from lopsided._data import Labels


def majority_vote(labels: Labels, neighbors: np.ndarray) -> np.ndarray:
    """The most common class in each line of row numbers. A tie goes to the rarer class."""
    classes = labels.codes[neighbors]
    winners = classes[:, 0].copy()
    split = np.flatnonzero(agreeing(classes, winners) < classes.shape[1])
    classes, rank = classes[split], labels.rarest_first.argsort()
    best = (votes_for(classes) * len(rank) - rank[classes]).argmax(axis=1)
    winners[split] = classes[np.arange(len(split)), best]
    return winners


def agreeing(classes: np.ndarray, own: np.ndarray) -> np.ndarray:
    """How many of each line are equal to `own`."""
    return sum((column == own for column in classes.T), np.zeros(len(own), np.int32))


def votes_for(levels: np.ndarray) -> np.ndarray:
    """For each cell, how many cells of its line are equal to it."""
    across = np.ascontiguousarray(levels.T)
    return sum((across == voter for voter in across), np.zeros(across.shape, np.int32)).T

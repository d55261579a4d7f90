"""Quick ways to score how much a row resembles a class rather than the others.

No method suits every shape, but any one's error bounds the true overlap from above. No row helps
to score itself, so a row with a wrong label scores just like the rows of its true class.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from lopsided.diagnosis._geometry import Whitener, squared_distances

Transform = Callable[[np.ndarray], np.ndarray]
# The scores of the class, and how to score any other row.
Discriminant = tuple[np.ndarray, Transform]


class ClassScorer(NamedTuple):
    own: np.ndarray  # The scores of the class's rows, each left out in turn.
    others: np.ndarray  # The rising scores of other rows, which it was not fitted to.
    score: Transform
    linear: bool  # Only then are gaps between scores gaps in space.


def make_scorers(own: np.ndarray, others: np.ndarray, held_out: np.ndarray) -> list[ClassScorer]:
    whitener = Whitener.of(others)
    straight: list[Transform] = [whitener.apply]
    telling = _differing_columns(own, others)
    if 0 < len(telling) <= own.shape[1] / 2:
        narrow = Whitener.of(others[:, telling])
        straight.append(lambda rows: narrow.apply(rows[:, telling]))
    nearby = others[: max(len(own), 150)]
    rules = [_linear(own, view) for view in straight]
    rules += [_by_neighbours(own, nearby, view) for view in [lambda rows: rows, *straight]]
    rules.append(_remoteness(own, whitener))
    return [
        ClassScorer(scores, np.sort(score(held_out)), score, at < len(straight))
        for at, (scores, score) in enumerate(rules)
    ]


def _linear(own: np.ndarray, whiten: Transform) -> Discriminant:
    """Fisher's discriminant, with the spread of the other rows."""
    seen = whiten(own)
    total = seen.sum(axis=0)
    left_out = np.einsum("ij,ij->i", seen, total - seen) / (len(own) - 1)
    return left_out, lambda rows: whiten(rows) @ total / len(own)


def _remoteness(own: np.ndarray, whitener: Whitener) -> Discriminant:
    """For a class that surrounds the others."""

    def score(rows: np.ndarray) -> np.ndarray:
        return np.linalg.norm(whitener.apply(rows), axis=1)

    return score(own), score


def _by_neighbours(own: np.ndarray, others: np.ndarray, view: Transform) -> Discriminant:
    """How much further the nearest other rows are than the nearest of the class."""
    k = min(int(np.clip(len(own) ** 0.5 / 2.5, 1, 8)), len(others))
    inside, outside = view(own), view(others)

    def reach(rows: np.ndarray, reference: np.ndarray, skip: int = 0) -> np.ndarray:
        squared = squared_distances(rows, reference)
        squared.sort(axis=1)
        return np.log(squared[:, skip : skip + k].mean(axis=1) + 1e-4)

    def score(rows: np.ndarray) -> np.ndarray:
        seen = view(rows)
        return reach(seen, outside) - reach(seen, inside)

    return reach(inside, outside) - reach(inside, inside, skip=1), score


def _differing_columns(own: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Columns whose centre or spread differs by more than chance allows among so many."""
    centre, evidence = others.mean(axis=0), np.zeros(own.shape[1])
    for first, second in ((own, others), (np.abs(own - centre), np.abs(others - centre))):
        variances = first.var(axis=0), second.var(axis=0)
        error = np.maximum(*variances) / len(first) + variances[1] / len(second) + 1e-9
        evidence = np.maximum(evidence, np.abs(first.mean(0) - second.mean(0)) / np.sqrt(error))
    return np.flatnonzero(evidence > np.sqrt(2 * np.log(2 * own.shape[1])) + 1)

"""The steps that every kind of SMOTE shares."""

from typing import Any, NamedTuple

import numpy as np

from lopsided._data import Points, View
from lopsided._plan import Blend
from lopsided._sampling.finder import NEIGHBORS, Finder
from lopsided._sampling.sampler import Task, warn
from lopsided._sampling.seeds import generator
from lopsided._sampling.votes import votes_for
from lopsided.exceptions import InputError
from lopsided.over_sampling.base import BaseOverSampler


class Neighborhoods(NamedTuple):
    """Seeds and their neighbours, as positions in `pool`, whose categories are `codes`."""

    pool: np.ndarray
    codes: np.ndarray
    seeds: np.ndarray
    neighbors: np.ndarray


def class_rows(task: Task, code: int, k: int = 1) -> np.ndarray:
    """The rows of a class that is to be interpolated among k neighbours."""
    rows, label = task.labels.rows(code), task.labels.label(code)
    if len(rows) < 2:
        raise InputError(
            f"Class {label!r} has 1 row, and new rows are made between 2. Use RandomOverSampler, "
            "or leave the class out of `sampling_strategy`."
        )
    if len(rows) <= k:
        warn(f"Class {label!r} has {len(rows)} rows, so {len(rows) - 1} neighbours serve, not {k}.")
    return rows


def neighborhoods(
    finder: Finder, pool: np.ndarray, points: Points, seeds: np.ndarray | None = None
) -> Neighborhoods:
    """Neighbours within `pool`, whose rows are `points`, of its `seeds` or of all."""
    found = finder.among(points, seeds)
    return Neighborhoods(
        pool, points.codes, np.arange(len(pool)) if seeds is None else seeds, found
    )


def foreign_shares(finder: Finder, task: Task, points: Points) -> dict[int, np.ndarray]:
    """For each row of each class to be grown, the share of its neighbours in other classes."""
    labels, every = task.labels, np.arange(len(points))
    search = finder.by_class(points, labels.codes, every, labels.counts[list(task.targets)].sum())
    return {
        code: (labels.codes[search(labels.rows(code))] != code).mean(axis=1)
        for code in task.targets
    }


def draw(view: View, near: Neighborhoods, count: int, random_state: Any, reach: float = 1) -> Blend:
    """Rows at random places between a random seed and one of its neighbours."""
    rng = generator(random_state)
    pairs = rng.randint(0, near.neighbors.size, count)
    gap = rng.random_sample(count)
    return interpolate(view, near, pairs, gap if reach == 1 else reach * gap, rng)


def interpolate(
    view: View, near: Neighborhoods, pairs: np.ndarray, gap: np.ndarray, rng: np.random.RandomState
) -> Blend:
    """Rows along `pairs`, which are flat positions in `near.neighbors`.

    Each category takes the level most common among the seed's neighbours, as in SMOTE-NC.
    """
    k = near.neighbors.shape[1]
    base = near.seeds.repeat(k).take(pairs)
    donors = dict.fromkeys(view.ignored, base)
    lines = pairs // k if view.categorical else pairs
    for column, codes in zip(view.categorical, near.codes.T, strict=True):
        ranked, tied = rank_by_vote(near.neighbors, codes)
        chosen = (rng.random_sample(len(pairs)) * tied.take(lines)).astype(np.int64)
        donors[column] = ranked.astype(np.int32).take(lines * k + chosen)
    neighbor = near.neighbors.take(pairs)
    return Blend(pool=near.pool, base=base, neighbor=neighbor, gap=gap, donors=donors)


def rank_by_vote(neighbors: np.ndarray, codes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each line's neighbours with those of its most common levels first, and how many they are."""
    votes = votes_for(codes[neighbors])
    losing = votes < votes.max(axis=1, keepdims=True)
    order = np.argsort(losing, axis=1, kind="stable")
    return np.take_along_axis(neighbors, order, axis=1), neighbors.shape[1] - losing.sum(axis=1)


def blend_pairs(
    view: View, pool: np.ndarray, base: np.ndarray, neighbor: np.ndarray, gap: np.ndarray
) -> Blend:
    """Rows between given pairs, where there is no neighbourhood: categories follow the nearer."""
    nearer = np.where(gap < 0.5, base, neighbor)
    donors = dict.fromkeys(view.categorical, nearer) | dict.fromkeys(view.ignored, base)
    return Blend(pool=pool, base=base, neighbor=neighbor, gap=gap, donors=donors)


class BaseSMOTE(BaseOverSampler):
    """An over-sampler that steps towards one of `k_neighbors` rows of the same class."""

    _rules = {"k_neighbors": NEIGHBORS}
    k_neighbors: Any
    random_state: Any

    def _own_class_finder(self) -> Finder:
        finder = Finder(self.k_neighbors)
        self.nn_k_ = finder.estimator
        return finder


def warn_of_plain_smote(task: Task, code: int, reason: str) -> None:
    warn(f"Class {task.labels.label(code)!r} {reason}, so plain SMOTE is used for it.")

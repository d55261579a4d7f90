"""The steps that every kind of SMOTE shares."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from lopsided._data import AnyPoints, Points, View
from lopsided._plan import Blend, Block, LazyBlock
from lopsided._runtime.typing import NeighborsLike, Seed
from lopsided._sampling.draws import Draw, below, drawn_rows, uniform
from lopsided._sampling.fields import (
    Searching,
    Seeded,
    Synthesising,
    Targeted,
    constructor,
)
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
    voters: np.ndarray | None = None  # Who votes on categories in each neighbour's place.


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


def foreign_shares(finder: Finder, task: Task, points: AnyPoints) -> dict[int, np.ndarray]:
    """For each row of each class to be grown, the share of its neighbours in other classes."""
    labels = task.labels
    search = finder.by_class(points, labels, None, labels.counts[list(task.targets)].sum())
    return {
        code: (labels.codes[search(labels.rows(code))] != code).mean(axis=1)
        for code in task.targets
    }


def draw(
    view: View, near: Neighborhoods, count: int, random_state: Seed, reach: float | np.ndarray = 1
) -> Block | LazyBlock:
    """Rows at random places between a random seed and one of its neighbours.

    `reach` is the share of the way that they may go: one number, or one for each neighbour.
    """
    return _interpolate(
        view, near, count, generator(random_state), below(near.neighbors.size), reach
    )


def draw_from_each(
    view: View, near: Neighborhoods, uses: np.ndarray, rng: np.random.RandomState
) -> Block | LazyBlock:
    """The same, where each seed starts as many rows as `uses` says."""
    k, ends = near.neighbors.shape[1], uses.cumsum()

    def pairs(rng: np.random.RandomState, span: slice) -> np.ndarray:
        within = np.diff(ends.clip(span.start, span.stop), prepend=span.start)
        return np.arange(0, len(ends) * k, k).repeat(within) + below(k)(rng, span)

    return _interpolate(view, near, int(ends[-1]), rng, pairs, 1)


def _interpolate(
    view: View,
    near: Neighborhoods,
    count: int,
    rng: np.random.RandomState,
    pick: Draw,
    reach: float | np.ndarray,
) -> Block | LazyBlock:
    """Rows along the pairs that `pick` draws, as flat positions in `near.neighbors`.

    Each category takes the level most common among the seed's neighbours, as in SMOTE-NC.
    """
    k, ignored = near.neighbors.shape[1], view.ignored
    voters = near.neighbors if near.voters is None else near.voters
    columns = zip(view.categorical, near.codes.T, strict=True)
    votes = {column: rank_by_vote(voters, codes) for column, codes in columns}

    def make(drawn: Iterator[np.ndarray]) -> Blend:
        pairs, gap = next(drawn), next(drawn)
        if isinstance(reach, np.ndarray):
            gap *= reach.take(pairs)
        elif reach != 1:
            gap *= reach
        base = near.seeds.repeat(k).take(pairs)
        donors = dict.fromkeys(ignored, base)
        lines = pairs // k if votes else pairs
        for column, (ranked, tied) in votes.items():
            chosen = (next(drawn) * tied.take(lines)).astype(np.int64)
            donors[column] = ranked.astype(np.int32).take(lines * k + chosen)
        neighbor = near.neighbors.take(pairs)
        return Blend(pool=near.pool, base=base, neighbor=neighbor, gap=gap, donors=donors)

    return drawn_rows(
        view.table, near.pool, count, rng, [pick, *[uniform] * (1 + len(votes))], make
    )


def rank_by_vote(neighbors: np.ndarray, codes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each line's neighbours with those of its most common levels first, and how many they are."""
    votes = votes_for(codes[neighbors])
    losing = votes < votes.max(axis=1, keepdims=True)
    order = np.argsort(losing, axis=1, kind="stable")
    return np.take_along_axis(neighbors, order, axis=1), neighbors.shape[1] - losing.sum(axis=1)


@constructor
class BaseSMOTE(Synthesising, Searching, Seeded, Targeted, BaseOverSampler):
    """An over-sampler that steps towards one of `k_neighbors` rows of the same class."""

    _rules = {"k_neighbors": NEIGHBORS}

    k_neighbors: NeighborsLike = 5

    def _own_class_finder(self) -> Finder:
        finder = Finder(self.k_neighbors)
        self.nn_k_ = finder.estimator
        return finder


def warn_of_plain_smote(task: Task, code: int, reason: str) -> None:
    warn(f"Class {task.labels.label(code)!r} {reason}, so plain SMOTE is used for it.")

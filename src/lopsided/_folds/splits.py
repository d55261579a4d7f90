"""Split the rows once, for all candidates."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from lopsided._data.dataset import Dataset
from lopsided._folds.groups import find_groups
from lopsided.exceptions import InputError

_FOLDS = 5
_JACKKNIFE_BLOCKS = 50
_PERIODS = 20
_FIRST_TRAINING_SHARE = 0.3


@dataclass(frozen=True)
class Folds:
    """`kind` is stratified, grouped or time."""

    kind: str
    count: int
    description: str


class Fold(NamedTuple):
    """`calibration_folds` may shape this one's results: all the others, or all earlier ones."""

    train: np.ndarray
    test: np.ndarray
    calibration_folds: tuple[int, ...]


@dataclass(frozen=True)
class Split:
    """`groups` numbers each row's group, and `blocks` gives its jackknife block."""

    folds: list[Fold]
    groups: np.ndarray
    blocks: np.ndarray
    summary: Folds

    def rows_of(self, numbers: tuple[int, ...]) -> np.ndarray:
        return np.concatenate([self.folds[number].test for number in numbers])


def make_split(dataset: Dataset) -> Split:
    groups = find_groups(dataset.values, dataset.labels.codes, dataset.group_codes)
    random = np.random.default_rng(dataset.seed)
    if dataset.times is None:
        folds = _stratified_group_folds(dataset, groups, random)
        blocks = random.permutation(groups.max() + 1)[groups] % _JACKKNIFE_BLOCKS
        kind = "stratified" if dataset.group_codes is None else "grouped"
        words = f"{len(folds)} folds, each with its share of every class."
    else:
        folds = _time_series_folds(dataset, dataset.times, groups)
        # Neighbours in time share their luck, so whole periods are the jackknife blocks.
        ranks = np.sort(dataset.times).searchsorted(dataset.times)
        blocks, kind = ranks * _PERIODS // len(ranks), "time"
        words = (
            f"{len(folds)} periods, each predicted from earlier rows only. The first serves to "
            "calibrate and is not scored."
        )
    if dataset.group_codes is not None:
        words += " No group is in both training and test rows."
    elif copies := len(groups) - groups.max() - 1:
        words += f" {copies:,} repeated row(s) are never tested on a model that saw their twin."
    return Split(folds, groups, blocks, Folds(kind, len(folds), words))


def _scarce_class(dataset: Dataset) -> int:
    """The class that every fold needs beside the commonest. Rarer ones may be absent from some."""
    return int(dataset.labels.rarest_first[-2])


def _stratified_group_folds(
    dataset: Dataset, groups: np.ndarray, random: np.random.Generator
) -> list[Fold]:
    labels, n_groups = dataset.labels, groups.max() + 1
    scarce = _scarce_class(dataset)
    count = min(_FOLDS, len(np.unique(groups[labels.rows(scarce)])))
    # A group belongs to the rarest class in it, and weighs the rows that it has of that class.
    rarity = np.argsort(labels.rarest_first)[labels.codes]
    group_class = np.full(n_groups, len(labels.classes))
    np.minimum.at(group_class, groups, rarity)
    weight = np.bincount(groups, rarity == group_class[groups])
    order = np.lexsort((random.permutation(n_groups), -weight, group_class))
    fold_of = np.empty(n_groups, np.intp)
    fold_of[order] = np.arange(n_groups) % count
    tested = fold_of[groups]
    folds = [
        Fold(
            np.flatnonzero(tested != number),
            np.flatnonzero(tested == number),
            tuple(other for other in range(count) if other != number),
        )
        for number in range(count)
    ]
    if not all(_can_learn(dataset, fold) for fold in folds):
        what = "different rows" if dataset.group_codes is None else "groups"
        raise InputError(
            f"Class {labels.label(scarce)!r} has too few {what} to learn from some and test on "
            "others. Each class needs at least 2."
        )
    return folds


def _time_series_folds(dataset: Dataset, times: np.ndarray, groups: np.ndarray) -> list[Fold]:
    # Periods hold equal numbers of rare rows, and rows of one moment are never parted.
    scarce = _scarce_class(dataset)
    rare = np.sort(times[dataset.labels.rows(scarce)])
    shares = np.linspace(_FIRST_TRAINING_SHARE, 1, _FOLDS, endpoint=False)
    starts = np.unique(rare[(shares * len(rare)).astype(np.intp)])
    folds: list[Fold] = []
    for start, end in zip(starts, [*starts[1:], np.inf], strict=True):
        test = np.flatnonzero((times >= start) & (times < end))
        train = np.flatnonzero((times < start) & ~np.isin(groups, groups[test]))
        fold = Fold(train, test, tuple(range(len(folds))))
        if _can_learn(dataset, fold):
            folds.append(fold)
    if len(folds) < 2:
        apart = "" if dataset.group_codes is None else ", in different groups"
        raise InputError(
            f"To test on later rows, class {dataset.labels.label(scarce)!r} must occur at three "
            f"or more different times{apart}, with other classes before it."
        )
    return folds


def _can_learn(dataset: Dataset, fold: Fold) -> bool:
    return bool(np.count_nonzero(np.bincount(dataset.labels.codes[fold.train])) >= 2)

"""Split the rows once, for all candidates."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from lopsided.comparison._problem import Problem
from lopsided.comparison._units import find_units
from lopsided.comparison.result import Folds
from lopsided.exceptions import InputError

_FOLDS = 5
_JACKKNIFE_BLOCKS = 50
_PERIODS = 20
_FIRST_TRAINING_SHARE = 0.3


class Fold(NamedTuple):
    """`calibration_folds` may shape this one's results: all the others, or all earlier ones."""

    train: np.ndarray
    test: np.ndarray
    calibration_folds: tuple[int, ...]


@dataclass(frozen=True)
class Split:
    """`groups` numbers each row's group, and `blocks` gives its jackknife block."""

    folds: list[Fold]
    units: np.ndarray
    blocks: np.ndarray
    summary: Folds

    def rows_of(self, numbers: tuple[int, ...]) -> np.ndarray:
        return np.concatenate([self.folds[number].test for number in numbers])


def make_split(problem: Problem, seed: int) -> Split:
    units = find_units(problem.cells, problem.labels.codes, problem.groups)
    random = np.random.default_rng(seed)
    if problem.times is None:
        folds = _stratified_group_folds(problem, units, random)
        blocks = random.permutation(units.max() + 1)[units] % _JACKKNIFE_BLOCKS
        kind = "stratified" if problem.groups is None else "grouped"
        words = f"{len(folds)} folds, each with its share of every class."
    else:
        folds = _time_series_folds(problem, problem.times, units)
        # Neighbours in time share their luck, so whole periods are the jackknife blocks.
        ranks = np.sort(problem.times).searchsorted(problem.times)
        blocks, kind = ranks * _PERIODS // len(ranks), "time"
        words = (
            f"{len(folds)} periods, each predicted from earlier rows only. The first serves to "
            "calibrate and is not scored."
        )
    if problem.groups is not None:
        words += " No group is in both training and test rows."
    elif copies := len(units) - units.max() - 1:
        words += f" {copies:,} repeated row(s) are never tested on a model that saw their twin."
    return Split(folds, units, blocks, Folds(kind, len(folds), words))


def _scarce_class(problem: Problem) -> int:
    """The class that every fold needs beside the commonest. Rarer ones may be absent from some."""
    return int(problem.labels.rarest_first[-2])


def _stratified_group_folds(
    problem: Problem, units: np.ndarray, random: np.random.Generator
) -> list[Fold]:
    labels, n_units = problem.labels, units.max() + 1
    scarce = _scarce_class(problem)
    count = min(_FOLDS, len(np.unique(units[labels.rows(scarce)])))
    # A unit belongs to the rarest class in it, and weighs the rows that it has of that class.
    rarity = np.argsort(labels.rarest_first)[labels.codes]
    unit_class = np.full(n_units, len(labels.classes))
    np.minimum.at(unit_class, units, rarity)
    weight = np.bincount(units, rarity == unit_class[units])
    order = np.lexsort((random.permutation(n_units), -weight, unit_class))
    fold_of = np.empty(n_units, np.intp)
    fold_of[order] = np.arange(n_units) % count
    tested = fold_of[units]
    folds = [
        Fold(
            np.flatnonzero(tested != number),
            np.flatnonzero(tested == number),
            tuple(other for other in range(count) if other != number),
        )
        for number in range(count)
    ]
    if not all(_can_learn(problem, fold) for fold in folds):
        what = "different rows" if problem.groups is None else "groups"
        raise InputError(
            f"Class {labels.label(scarce)!r} has too few {what} to learn from some and test on "
            "others. Each class needs at least 2."
        )
    return folds


def _time_series_folds(problem: Problem, times: np.ndarray, units: np.ndarray) -> list[Fold]:
    # Periods hold equal numbers of rare rows, and rows of one moment are never parted.
    scarce = _scarce_class(problem)
    rare = np.sort(times[problem.labels.rows(scarce)])
    shares = np.linspace(_FIRST_TRAINING_SHARE, 1, _FOLDS, endpoint=False)
    starts = np.unique(rare[(shares * len(rare)).astype(np.intp)])
    folds: list[Fold] = []
    for start, end in zip(starts, [*starts[1:], np.inf], strict=True):
        test = np.flatnonzero((times >= start) & (times < end))
        train = np.flatnonzero((times < start) & ~np.isin(units, units[test]))
        fold = Fold(train, test, tuple(range(len(folds))))
        if _can_learn(problem, fold):
            folds.append(fold)
    if len(folds) < 2:
        apart = "" if problem.groups is None else ", in different groups"
        raise InputError(
            f"To test on later rows, class {problem.labels.label(scarce)!r} must occur at three "
            f"or more different times{apart}, with other classes before it."
        )
    return folds


def _can_learn(problem: Problem, fold: Fold) -> bool:
    return bool(np.count_nonzero(np.bincount(problem.labels.codes[fold.train])) >= 2)

"""Split the rows once, for all candidates."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np

from lopsided._data import Labels
from lopsided._data.dataset import Dataset
from lopsided._folds.groups import find_groups
from lopsided.exceptions import InputError

_FOLDS = 5
_MOST_OWN_FOLDS = 20
_JACKKNIFE_BLOCKS = 50
_PERIODS = 20
_FIRST_TRAINING_SHARE = 0.3
_TURNS = 3  # Where subjects span the periods, each period tests one in so many.


@dataclass(frozen=True)
class Folds:
    """How the rows were split.

    Attributes
    ----------
    kind : str
        "stratified", "grouped", "time" or "custom".
    count : int
        The number of folds.
    description : str
        The same in words.

    Examples
    --------
    >>> from lopsided import compare
    >>> from lopsided.datasets import make_example
    >>> X, y = make_example("overlap")
    >>> found = compare(X, y, miss_cost=9, learners="logistic", samplers=[])
    >>> found.folds.kind, found.folds.count
    ('stratified', 5)
    """

    kind: str
    count: int
    description: str


class Fold(NamedTuple):
    """`calibration_folds` may shape this one's results: all the others, or all earlier ones."""

    train: np.ndarray
    test: np.ndarray
    calibration_folds: tuple[int, ...] = ()


@dataclass(frozen=True)
class Split:
    """`groups` numbers each row's group, and `blocks` gives its jackknife block.

    Where older rows weigh less, a model learns from only so many `effective_rows`.
    """

    folds: list[Fold]
    groups: np.ndarray
    blocks: np.ndarray
    summary: Folds
    effective_rows: float | None = None

    def rows_of(self, numbers: tuple[int, ...]) -> np.ndarray:
        return np.concatenate([self.folds[number].test for number in numbers])


def jackknife_blocks(groups: np.ndarray, random: np.random.Generator) -> np.ndarray:
    return random.permutation(groups.max() + 1)[groups] % _JACKKNIFE_BLOCKS


def make_split(
    dataset: Dataset,
    subjects: np.ndarray | None,
    times: np.ndarray | None,
    cv: Any = None,
) -> Split:
    """`cv` is a count of folds, or the user's own splitter or splits."""
    labels, random = dataset.labels, np.random.default_rng(dataset.seed)
    groups = find_groups(dataset.identities, labels.codes, subjects)
    count = int(cv) if isinstance(cv, Integral) else _FOLDS
    if cv is not None and not isinstance(cv, Integral):
        folds = _own_folds(dataset, cv, groups, random)
        words = f"{len(folds)} folds from your own `cv`, each row tested once at most."
        if any(np.isin(groups[fold.test], groups[fold.train]).any() for fold in folds):
            words += " They put rows of one subject, or copies, on both sides, which flatters them."
        return Split(
            folds, groups, jackknife_blocks(groups, random), Folds("custom", len(folds), words)
        )
    if times is None:
        folds = stratified_group_folds(labels, groups, count, random)
        blocks = jackknife_blocks(groups, random)
        kind = "stratified" if subjects is None else "grouped"
        words = f"{len(folds)} folds, each with its share of every class."
        if not all(_can_learn(labels, fold) for fold in folds):
            raise InputError(
                f"Class {labels.label(_scarce_class(labels))!r} has too few "
                f"{'different rows' if subjects is None else 'groups'} to learn from some and test "
                "on others. Each class needs at least 2."
            )
    else:
        folds = time_series_folds(labels, times, groups, count, random)
        # Neighbours in time share their luck, as do the rows of a subject that spans the periods.
        blocks, kind = periods_of(times, _PERIODS), "time"
        blocks = jackknife_blocks(groups, random) if _spans_periods(times, groups) else blocks
        words = (
            f"{len(folds)} periods, each predicted from earlier rows only. The first serves to "
            "calibrate and is not scored."
        )
        if len(folds) < 2:
            apart = "" if subjects is None else ", in different groups"
            raise InputError(
                f"To test on later rows, class {labels.label(_scarce_class(labels))!r} must occur "
                f"at three or more different times{apart}, with other classes before it."
            )
    if subjects is not None:
        words += " No group is in both training and test rows."
    elif copies := len(groups) - groups.max() - 1:
        words += f" {copies:,} repeated row(s) are never tested on a model that saw their twin."
    return Split(folds, groups, blocks, Folds(kind, len(folds), words))


def _scarce_class(labels: Labels) -> int:
    """The class that every fold needs beside the commonest. Rarer ones may be absent from some."""
    return int(labels.rarest_first[-2])


def stratified_group_folds(
    labels: Labels, groups: np.ndarray, count: int, random: np.random.Generator
) -> list[Fold]:
    n_groups = groups.max() + 1
    count = max(1, min(count, len(np.unique(groups[labels.rows(_scarce_class(labels))]))))
    # A group belongs to the rarest class in it, and weighs the rows that it has of that class.
    rarity = np.argsort(labels.rarest_first)[labels.codes]
    group_class = np.full(n_groups, len(labels.classes))
    np.minimum.at(group_class, groups, rarity)
    weight = np.bincount(groups, rarity == group_class[groups])
    order = np.lexsort((random.permutation(n_groups), -weight, group_class))
    fold_of = np.empty(n_groups, np.intp)
    fold_of[order] = np.arange(n_groups) % count
    tested = fold_of[groups]
    return [
        Fold(
            np.flatnonzero(tested != number),
            np.flatnonzero(tested == number),
            tuple(other for other in range(count) if other != number),
        )
        for number in range(count)
    ]


def _spans_periods(times: np.ndarray, groups: np.ndarray) -> bool:
    """Whether keeping a late period's groups out of training would cost it many of its rows."""
    is_late = times >= np.quantile(times, 0.8)
    return bool(
        not is_late.all() and np.isin(groups[~is_late], groups[is_late]).mean() > 1 / _TURNS
    )


def periods_of(times: np.ndarray, count: int) -> np.ndarray:
    """Each row's period, of `count` with about as many rows each. Equal times share one."""
    return np.sort(times).searchsorted(times) * count // len(times)


def periods_by_group(times: np.ndarray, groups: np.ndarray, count: int) -> np.ndarray:
    """The same, where a group goes whole into the period of its first row."""
    starts = np.full(groups.max() + 1, np.inf)
    np.minimum.at(starts, groups, times)
    return periods_of(starts[groups], count)


def time_series_folds(
    labels: Labels,
    times: np.ndarray,
    groups: np.ndarray,
    count: int,
    random: np.random.Generator,
) -> list[Fold]:
    """Periods hold equal numbers of rare rows, and rows of one moment are never parted."""
    rare = np.sort(times[labels.rows(_scarce_class(labels))])
    shares = np.linspace(_FIRST_TRAINING_SHARE, 1, count, endpoint=False)
    starts = np.unique(rare[(shares * len(rare)).astype(np.intp)])
    turns = (
        stratified_group_folds(labels, groups, _TURNS, random)
        if _spans_periods(times, groups)
        else []
    )
    folds: list[Fold] = []
    for start, end in zip(starts, [*starts[1:], np.inf], strict=True):
        test = np.flatnonzero((times >= start) & (times < end))
        test = np.intersect1d(test, turns[len(folds) % len(turns)].test) if turns else test
        train = np.flatnonzero((times < start) & ~np.isin(groups, groups[test]))
        if len(test) and _can_learn(labels, fold := Fold(train, test, tuple(range(len(folds))))):
            folds.append(fold)
    return folds


def _own_folds(
    dataset: Dataset, cv: Any, groups: np.ndarray, random: np.random.Generator
) -> list[Fold]:
    """The splitter sees every row that was given, so that its numbers are the user's."""
    size, labels = dataset.source.n_rows, dataset.labels
    places, all_groups = np.full(size, -1), np.arange(size) + len(groups)
    places[dataset.rows], all_groups[dataset.rows] = np.arange(len(groups)), groups
    if hasattr(cv, "split"):
        wanted = (
            {"groups": all_groups}
            if "Group" in type(cv).__name__ or dataset.groups is not None
            else {}
        )
        cv = cv.split(np.empty((size, 1)), dataset.source_labels.codes, **wanted)
    if not isinstance(cv, Iterable):
        raise InputError(
            "`cv` must be a count of folds, a splitter, or pairs of train and test rows."
        )
    is_tested, folds = np.zeros(len(groups), bool), []
    for pair in islice(cv, _MOST_OWN_FOLDS):
        train, test = (np.unique(rows[rows >= 0]) for rows in (places[each] for each in pair))
        if np.isin(test, train).any():
            raise InputError("A fold of `cv` tests on rows that it trains on.")
        if len(test := test[~is_tested[test]]) and _can_learn(labels, fold := Fold(train, test)):
            is_tested[test] = True
            folds.append(fold)
    if not folds:
        raise InputError("No fold of `cv` has two classes to learn from, and rows to test on.")
    if len(folds) == 1:  # The calibration and the rule need rows of their own.
        train = folds[0].train
        inner = stratified_group_folds(
            labels.take(train), np.unique(groups[train], return_inverse=True)[1], _FOLDS, random
        )[0]
        folds.insert(0, Fold(train[inner.train], train[inner.test]))
    learnt = [
        tuple(at for at, each in enumerate(folds) if np.isin(each.test, fold.train).all())
        for fold in folds
    ]
    if not any(learnt):
        learnt = [tuple(at for at in range(len(folds)) if at != own) for own in range(len(folds))]
    return [
        fold._replace(calibration_folds=others) for fold, others in zip(folds, learnt, strict=True)
    ]


def _can_learn(labels: Labels, fold: Fold) -> bool:
    return bool(np.count_nonzero(np.bincount(labels.codes[fold.train], minlength=2)) >= 2)

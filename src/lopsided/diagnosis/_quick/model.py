"""A small booster that scores the table out of fold, in a fraction of a candidate's time."""

from collections.abc import Iterable, Sequence
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np

from lopsided._data import Labels
from lopsided._data.dataset import Dataset
from lopsided._data.view import first_seen_codes
from lopsided._folds.splits import Fold, jackknife_blocks, stratified_group_folds
from lopsided._runtime.ranks import ranks_of
from lopsided._runtime.threads import in_threads
from lopsided._scoring.intervals import Interval, Jackknife
from lopsided._scoring.ranking import ranking_scores
from lopsided.diagnosis._quick.cells import RankedCells, RateEncoder
from lopsided.model._learners.boosting import Boosting
from lopsided.model._rows import Sample

MOST_ROWS, _MOST_CELLS = 12_000, 600_000
BOOSTER: dict[str, Any] = {
    "rounds": 40, "rate": 0.15, "leaves": 16, "penalty": 3, "share": 0.7, "drawn": 2_500,
}  # fmt: skip
_FOLDS = 3


class Trial(NamedTuple):
    """Log-odds for the quick model's rows, NaN if untested; and each column's share of gain."""

    log_odds: np.ndarray
    gains: np.ndarray


class QuickModel:
    """It tells the rows of the dataset's sample that are `marked` from the rest, on some `rows`.

    Those are the first of each class in `order`. Its own rows and groups are numbered among them,
    and its columns as the dataset's features.
    """

    def __init__(
        self, dataset: Dataset, order: np.ndarray, marked: np.ndarray, most_rows: int = MOST_ROWS
    ) -> None:
        values, self.seed = dataset.values, dataset.seed
        room = int(np.clip(_MOST_CELLS / max(values.shape[1], 1), 2000, most_rows))
        fewer = marked if marked.mean() <= 0.5 else ~marked
        quota = min(fewer.sum(), room // 3) if len(marked) > room else fewer.sum()
        chances = np.where(fewer, quota / fewer.sum(), (room - quota) / (~fewer).sum()).clip(max=1)
        self.rows = _firsts(order, dataset.labels, chances)
        self.truth, self.values = marked[self.rows], values[self.rows]
        self.labels = Labels(self.truth.astype(np.int32), np.array([False, True]))
        given = 1 if dataset.weights is None else dataset.weights[self.rows]
        self.weights = given / chances[self.rows]
        self.cells = RankedCells(self.values, dataset.kinds)

    def random(self) -> np.random.Generator:
        return np.random.default_rng(self.seed)

    @property
    def chance(self) -> float:
        return float(np.average(self.truth, weights=self.weights))

    @cached_property
    def within_classes(self) -> np.ndarray:
        """Weights to learn with, which leave the two sides as they were drawn."""
        codes = self.labels.codes
        return self.weights / (np.bincount(codes, self.weights) / np.bincount(codes))[codes]

    def own(self, groups: np.ndarray) -> np.ndarray:
        """The groups of the sample's rows, for its own rows."""
        return renumbered(groups[self.rows])

    def ranks(self, columns: Sequence[int]) -> np.ndarray:
        """Blanks rank last."""
        return ranks_of(np.nan_to_num(self.values[:, columns], nan=np.inf))

    def correlation(self, one: int, other: int) -> float:
        """The size of Spearman's, between two columns."""
        return abs(float(np.corrcoef(self.ranks([one, other]).T)[0, 1]))

    def by_groups(self, groups: np.ndarray, without: Iterable[int] = ()) -> Trial:
        return self.run(stratified_group_folds(self.labels, groups, _FOLDS, self.random()), without)

    def run(
        self, folds: Sequence[Fold], without: Iterable[int] = (), weights: np.ndarray | None = None
    ) -> Trial:
        log_odds, gains = np.full(len(self.rows), np.nan), np.zeros(self.values.shape[1])
        fit = partial(self._fit, self.columns_without(without), weights)
        for fold, (scores, gain) in zip(folds, in_threads(fit, folds), strict=True):
            log_odds[fold.test] = scores
            gains += gain
        return Trial(log_odds, gains / (gains.sum() or 1))

    def columns_without(self, features: Iterable[int]) -> np.ndarray:
        return np.flatnonzero(~np.isin(self.cells.sources, list(features)))

    def _fit(
        self, columns: np.ndarray, weights: np.ndarray | None, fold: Fold
    ) -> tuple[np.ndarray, np.ndarray | float]:
        truth = self.truth[fold.train]
        if not len(columns) or len(np.unique(truth)) < 2:
            return np.zeros(len(fold.test)), 0.0
        own = np.ones(len(truth)) if weights is None else weights[fold.train]
        own = own / own.mean()
        encoder = RateEncoder(self.cells, columns, fold.train, truth, own)
        booster = Boosting(Sample(encoder.train, truth.astype(int), own), self.seed, **BOOSTER)
        scores = booster.predictor().scores(encoder.of(self.cells.matrix[fold.test]))[:, 0]
        sources = self.cells.sources[columns]
        return scores, np.bincount(sources, booster.gains(), self.values.shape[1])

    def replicates(self, trial: Trial, groups: np.ndarray) -> np.ndarray:
        """Of average precision, on the rows that were tested."""
        tested = ~np.isnan(trial.log_odds)
        blocks = np.unique(jackknife_blocks(groups, self.random())[tested], return_inverse=True)[1]
        return ranking_scores(
            trial.log_odds[tested], self.truth[tested], blocks, self.weights[tested]
        )[0]

    def jackknife(self, groups: np.ndarray) -> Jackknife:
        return Jackknife(
            int(np.clip(len(np.unique(groups[self.truth])) - 1, 1, 49)), 1 + 1 / _FOLDS
        )

    def score(self, trial: Trial, groups: np.ndarray) -> Interval:
        cases = len(np.unique(groups[self.truth]))
        return self.jackknife(groups).share(self.replicates(trial, groups), cases)

    def gain_in_errors(self, better: Trial, worse: Trial, groups: np.ndarray) -> float:
        """By how many standard errors the first has the higher average precision."""
        gaps = self.replicates(better, groups) - self.replicates(worse, groups)
        return float(gaps[0] / (self.jackknife(groups).error(gaps) + 1e-12))


def renumbered(groups: np.ndarray) -> np.ndarray:
    """From 0 in order of appearance, whatever the groups were called."""
    return first_seen_codes(np.unique(groups, return_inverse=True)[1]).astype(np.int64)


def _firsts(order: np.ndarray, labels: Labels, chances: np.ndarray) -> np.ndarray:
    """In that order, the first rows of each class, as many as their chances add up to."""
    codes, places = labels.codes[order], np.empty(len(order), np.intp)
    starts = labels.counts.cumsum() - labels.counts
    places[codes.argsort(kind="stable")] = np.arange(len(order)) - starts.repeat(labels.counts)
    return order[places < chances[order] * labels.counts[codes] - 1e-6]

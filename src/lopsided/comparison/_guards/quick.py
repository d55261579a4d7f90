"""A small booster that scores the table out of fold, in a fraction of a candidate's time."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.stats import rankdata

from lopsided._data import Kind, Labels
from lopsided._data.dataset import Dataset
from lopsided._folds.splits import Fold, jackknife_blocks, stratified_group_folds
from lopsided._runtime.threads import in_threads
from lopsided.comparison._jackknife import Jackknife
from lopsided.comparison._ranking import ranking_scores
from lopsided.comparison.result import Interval
from lopsided.model._encoding.crossfit import CrossFit
from lopsided.model._learners.boosting import Boosting
from lopsided.model._rows import Sample

_MOST_ROWS, _MOST_CELLS = 12_000, 600_000
_FEWEST_POSITIVES = 20
_FOLDS = 3
_FEW_LEVELS, _PRIOR_ROWS = 30, 10


class Trial(NamedTuple):
    """Log-odds for the quick model's rows, NaN if untested; and each column's share of gain."""

    log_odds: np.ndarray
    gains: np.ndarray


class QuickModel:
    """It tells the positive class from the rest, on some `rows` of the dataset's sample.

    Its own rows and groups are numbered among those, and its columns as the dataset's features.
    """

    def __init__(self, dataset: Dataset) -> None:
        labels, values, self.seed = dataset.labels, dataset.values, dataset.seed
        truth = labels.codes == dataset.positive
        if truth.sum() < _FEWEST_POSITIVES and len(labels.classes) > 2:
            truth = labels.codes != labels.rarest_first[-1]
        room = int(np.clip(_MOST_CELLS / values.shape[1], 2000, _MOST_ROWS))
        fewer = truth if truth.mean() <= 0.5 else ~truth
        quota = min(fewer.sum(), room // 3) if len(truth) > room else fewer.sum()
        chances = np.where(fewer, quota / fewer.sum(), (room - quota) / (~fewer).sum()).clip(max=1)
        self.rows = np.flatnonzero(self.random().random(len(truth)) < chances)
        self.truth, self._matrix = truth[self.rows], values[self.rows]
        self.labels = Labels(self.truth.astype(np.int32), np.array([False, True]))
        given = 1 if dataset.weights is None else dataset.weights[self.rows]
        self.weights = given / chances[self.rows]
        self._categories = [at for at, kind in enumerate(dataset.kinds) if kind is Kind.CATEGORICAL]
        # Ranks keep float32 from merging large values, and give blanks a place of their own.
        self._cells = np.column_stack(
            [np.unique(column, return_inverse=True)[1] for column in self._matrix.T]
        ).astype(np.float32)

    def random(self) -> np.random.Generator:
        return np.random.default_rng(self.seed)

    @property
    def chance(self) -> float:
        return float(np.average(self.truth, weights=self.weights))

    def own(self, groups: np.ndarray) -> np.ndarray:
        """The groups of the sample's rows, for its own rows."""
        return np.unique(groups[self.rows], return_inverse=True)[1]

    def ranks(self, columns: Sequence[int]) -> np.ndarray:
        """Blanks rank last."""
        return rankdata(np.nan_to_num(self._matrix[:, columns], nan=np.inf), axis=0)

    def correlation(self, one: int, other: int) -> float:
        """The size of Spearman's, between two columns."""
        return abs(float(np.corrcoef(self.ranks([one, other]).T)[0, 1]))

    def by_groups(self, groups: np.ndarray, without: Iterable[int] = ()) -> Trial:
        return self.run(stratified_group_folds(self.labels, groups, _FOLDS, self.random()), without)

    def run(
        self, folds: Sequence[Fold], without: Iterable[int] = (), weights: np.ndarray | None = None
    ) -> Trial:
        log_odds, gains = np.full(len(self.rows), np.nan), np.zeros(self._matrix.shape[1])
        allowed = sorted(set(range(len(gains))).difference(without))
        for fold, (scores, gain) in zip(
            folds, in_threads(partial(self._fit, allowed, weights), folds), strict=True
        ):
            log_odds[fold.test] = scores
            gains += gain
        return Trial(log_odds, gains / (gains.sum() or 1))

    def _fit(
        self, allowed: list[int], weights: np.ndarray | None, fold: Fold
    ) -> tuple[np.ndarray, np.ndarray | float]:
        if not allowed or len(np.unique(self.truth[fold.train])) < 2:
            return np.zeros(len(fold.test)), 0.0
        cells, truth = self._cells[:, allowed], self.truth[fold.train]
        train, test = cells[fold.train], cells[fold.test]
        own = (
            np.ones(len(truth))
            if weights is None
            else weights[fold.train] / weights[fold.train].mean()
        )
        for at in np.flatnonzero(np.isin(allowed, self._categories)):
            train[:, at], test[:, at] = self._rates(train[:, at], test[:, at], truth, own)
        booster = Boosting(
            Sample(train, truth.astype(int), own),
            self.seed,
            rounds=40,
            rate=0.15,
            leaves=16,
            penalty=3,
            share=0.7,
            drawn=2_500,
        )
        scores = booster.predictor().scores(test)[:, 0]
        return scores, np.bincount(allowed, booster.gains(), self._cells.shape[1])

    def _rates(
        self, train: np.ndarray, test: np.ndarray, truth: np.ndarray, weights: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """A category as its levels' rates. Of many levels, a row's own label is kept out."""
        levels, new, share = train.astype(np.intp), test.astype(np.intp), truth.mean()
        size = max(levels.max(), new.max(initial=0)) + 1

        def rates(hits: np.ndarray, seen: np.ndarray) -> np.ndarray:
            return (hits + _PRIOR_ROWS * share) / (seen + _PRIOR_ROWS)

        table = rates(*(np.bincount(levels, each, size) for each in (weights * truth, weights)))
        if size <= _FEW_LEVELS:
            return table[levels], table[new]
        cross = CrossFit.of(np.arange(len(levels)), None, self.seed)
        return rates(*cross.sums(levels, weights * truth, weights)), table[new]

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

"""A small booster that scores the table out of fold, in a fraction of a candidate's time."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from scipy.stats import rankdata

from lopsided._data import Kind, Labels
from lopsided._data.dataset import Dataset
from lopsided._folds.splits import Fold, jackknife_blocks, stratified_group_folds
from lopsided._runtime.threads import in_threads
from lopsided.comparison._jackknife import Jackknife
from lopsided.comparison._ranking import ranking_scores
from lopsided.comparison.result import Interval
from lopsided.exceptions import InputError

_MOST_ROWS, _MOST_CELLS = 12_000, 600_000
_FEWEST_POSITIVES = 20
_FOLDS, _ROUNDS = 3, 40
_SETTINGS = {
    "objective": "binary",
    "metric": "None",
    "num_leaves": 16,
    "learning_rate": 0.15,
    "min_data_in_leaf": 6,
    "lambda_l2": 3.0,
    "max_delta_step": 3.0,
    "feature_fraction": 0.7,
    "min_data_per_group": 10,
    "max_bin": 63,
    "feature_pre_filter": False,
    "num_threads": 1,
    "force_col_wise": True,
    "deterministic": True,
    "verbose": -1,
}


def _lightgbm() -> Any:
    try:
        import lightgbm
    except OSError as error:
        raise InputError(
            "LightGBM cannot load, as a rule because OpenMP is missing. Install it with "
            "'brew install libomp' on a Mac, or 'apt install libgomp1' on Linux. "
            f"The error was: {str(error).strip().splitlines()[0]}"
        ) from None
    return lightgbm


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
        categories = [at for at, kind in enumerate(dataset.kinds) if kind is Kind.CATEGORICAL]
        self._binned = (
            _lightgbm()
            .Dataset(
                self._matrix,
                self.truth,
                categorical_feature=categories,
                params=_SETTINGS,
                free_raw_data=False,
            )
            .construct()
        )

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
        is_narrowed = len(allowed) < self._matrix.shape[1]
        settings = _SETTINGS | {
            "seed": self.seed,
            "interaction_constraints": [allowed] * is_narrowed,
        }
        part = self._binned.subset(fold.train.tolist())
        if weights is not None:
            part.construct().set_weight(weights[fold.train] / weights[fold.train].mean())
        booster = _lightgbm().train(settings, part, _ROUNDS, keep_training_booster=True)
        scores = booster.predict(self._matrix[fold.test], raw_score=True, num_threads=1)
        return np.asarray(scores), booster.feature_importance("gain")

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

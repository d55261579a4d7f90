"""One class against the rest, out of fold: two boosters and the best rule of shape, blended."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import NamedTuple, cast

import numpy as np

from lopsided._folds.groups import find_groups
from lopsided._folds.splits import Fold, periods_by_group, stratified_group_folds, time_series_folds
from lopsided._runtime.threads import in_threads, spans
from lopsided._scoring.ranking import ranking_scores
from lopsided.diagnosis._guards.checks import Checked
from lopsided.diagnosis._quick.cells import RateEncoder
from lopsided.diagnosis._quick.model import BOOSTER, QuickModel, renumbered
from lopsided.diagnosis._quick.shapes import fit_shape
from lopsided.diagnosis._study import Study
from lopsided.model._calibration import fit_calibration
from lopsided.model._learners.boosting import Boosting
from lopsided.model._predictors import Trees
from lopsided.model._rows import Sample
from lopsided.model._shapley import TreeShapley

LEAST_ROWS = 5
_FOLDS = 5
_BOOSTERS = (BOOSTER, BOOSTER | {"rounds": 90, "rate": 0.1, "bins": 128, "is_random": True})
_SHAPE = len(_BOOSTERS)  # The last member.
_LEADING = 0.3  # A member's share of the blend, from which it takes part in further trials.
_BLOCK_ROWS, _MOST_SHAPED, _USUAL_ROWS = 16_384, 4_000, 1_000


class _Fit(NamedTuple):
    """One fold's members, by number. `gains` are the boosters', for each feature."""

    encoder: RateEncoder
    trees: dict[int, Trees]
    shape: Callable[[np.ndarray], np.ndarray] | None
    gains: np.ndarray


class QuickBlend:
    """`log_odds` has an entry for each of the quick model's rows. `study` is the dataset's.

    Unless it `is_usable`, there are too few rows or groups, and it has no scores.
    """

    def __init__(
        self, study: Study, order: np.ndarray, checked: Checked, code: int, most_rows: int
    ) -> None:
        self.study, self.dataset, self.marked = study, checked.dataset, study.classes == code
        self.quick = quick = QuickModel(self.dataset, order, self.marked, most_rows)
        self._subjects = None if checked.subjects is None else checked.subjects.codes
        own = None if self._subjects is None else quick.own(self._subjects)
        cells = self.dataset.identities[quick.rows]
        self.groups = renumbered(find_groups(cells, quick.labels.codes, own))
        self.times = None if checked.times is None else checked.times[quick.rows]
        # A row's neighbours in time share its luck, as its group does.
        together = self.groups if self.times is None else _stretches(self.times, self.groups)
        self.folds = stratified_group_folds(quick.labels, together, _FOLDS, quick.random())
        self.is_usable = quick.truth.sum() >= LEAST_ROWS and (~quick.truth).sum() >= 2 * LEAST_ROWS
        self.is_usable &= all(map(self.can_learn, self.folds))
        if not self.is_usable:
            return
        self._fits, self._scores = self._run(self.folds, range(_SHAPE + 1))
        options = [self._calibration(range(_SHAPE + 1)), self._calibration([_SHAPE])]
        both, alone = (np.array(ranking_scores(self._scores @ x[1:], quick.truth)) for x in options)
        # With few rare rows the blend's weights stay near equal, however poor the trees are.
        self._weights = options[int((alone > both + 0.001).all())]
        self.log_odds = self._blended(self._scores)
        gains = sum(each.gains for each in self._fits) + np.zeros(quick.values.shape[1])
        self.gains = gains / (gains.sum() or 1)

    def can_learn(self, fold: Fold) -> bool:
        truth = self.quick.truth[fold.train]
        return bool(truth.sum() >= 2 and (~truth).sum() >= 4)

    def _calibration(self, members: Sequence[int]) -> np.ndarray:
        scores, weights = self._scores[:, None, members], np.zeros(_SHAPE + 2)
        found = fit_calibration(scores, self.quick.labels.codes, np.ones(len(scores)))[0]
        weights[[0, *np.add(members, 1)]] = found
        return weights

    def _blended(self, scores: np.ndarray) -> np.ndarray:
        # Rounded, so that the last digits of a unit's arithmetic decide no tie.
        return (scores @ self._weights[1:] + self._weights[0]).round(4)

    def _fit(self, rows: np.ndarray, members: Sequence[int], without: Sequence[int]) -> _Fit:
        quick, truth = self.quick, self.quick.truth[rows]
        columns, weights = quick.columns_without(without), quick.within_classes[rows]
        encoder = RateEncoder(quick.cells, columns, rows, truth, weights)
        sample, trees = Sample(encoder.train, truth.astype(int), weights), {}
        gains = np.zeros(quick.values.shape[1])
        for member in (each for each in members if each != _SHAPE and len(columns)):
            booster = Boosting(sample, quick.seed, **_BOOSTERS[member])
            trees[member] = cast(Trees, booster.predictor())
            gains += np.bincount(quick.cells.sources[columns], booster.gains(), len(gains))
        shape = None
        if _SHAPE in members:
            unused = [self.dataset.features[at] for at in without]
            shape = fit_shape(self.study, quick.rows[rows[truth]], quick.rows[rows[~truth]], unused)
        return _Fit(encoder, trees, shape, gains)

    def _run(
        self, folds: Sequence[Fold], members: Sequence[int], without: Sequence[Sequence[int]] = ()
    ) -> tuple[list[_Fit], np.ndarray]:
        scores = np.full((len(self.groups), _SHAPE + 1), np.nan)

        def test(at: int) -> _Fit:
            train, rows, _ = folds[at]
            fit = self._fit(train, members, without[at] if without else ())
            scores[rows] = _by_trees(fit, self.quick.cells.matrix[rows])
            if fit.shape is not None:
                scores[rows, _SHAPE] = fit.shape(self.quick.rows[rows])
            return fit

        return list(in_threads(test, range(len(folds)))), scores

    @cached_property
    def _leading(self) -> list[int]:
        shares = self._weights[1:] * self._scores.std(axis=0) + 1e-9
        return np.flatnonzero(shares >= min(_LEADING * shares.sum(), shares.max())).tolist()

    @property
    def by_leading_members(self) -> np.ndarray:
        """What a `trial` on the usual folds would give."""
        return self._scores[:, self._leading] @ self._weights[1:][self._leading]

    def trial(self, folds: Sequence[Fold], without: Sequence[Sequence[int]] = ()) -> np.ndarray:
        """The leading members' scores on other folds, or `without` some features in each."""
        return self._run(folds, self._leading, without)[1] @ self._weights[1:]

    def gains_in(self, fold: int) -> np.ndarray:
        return self._fits[fold].gains

    def forward(self) -> np.ndarray | None:
        """Where the table drifts, log-odds from earlier rows alone. NaN marks the untested."""
        if self.times is None:
            return None
        quick = self.quick
        folds = time_series_folds(quick.labels, self.times, self.groups, _FOLDS, quick.random())
        folds = list(filter(self.can_learn, folds))
        return self._blended(self._run(folds, range(_SHAPE + 1))[1]) if folds else None

    @cached_property
    def _fold_of(self) -> np.ndarray:
        """For each row of the sample, a fold that learned from neither it nor its subject."""
        folds, rows = np.empty(self.study.size, np.intp), self.quick.rows
        folds[self.study.shuffle.order] = np.arange(len(folds)) % len(self.folds)
        for number, fold in enumerate(self.folds):
            for kin in (self.study.shuffle.groups, self._subjects):
                if kin is not None and len(rows) < len(folds):
                    folds[np.isin(kin, kin[rows[fold.test]])] = number
        for number, fold in enumerate(self.folds):
            folds[rows[fold.test]] = number
        return folds

    @cached_property
    def of_all_rows(self) -> np.ndarray:
        """Log-odds for every row of the sample."""
        quick, scores = self.quick, np.empty((self.study.size, _SHAPE + 1))
        scores[quick.rows] = self._scores
        rest = np.setdiff1d(np.arange(len(scores)), quick.rows, assume_unique=True)
        by_fold = [rest[self._fold_of[rest] == number] for number in range(len(self.folds))]

        def by_trees(part: tuple[_Fit, np.ndarray]) -> np.ndarray:
            return _by_trees(part[0], quick.cells.of(self.dataset.values[part[1]]))

        each = zip(self._fits, by_fold, strict=True)
        parts = [(fit, rows[at]) for fit, rows in each for at in spans(len(rows), _BLOCK_ROWS)]
        for (_, rows), found in zip(parts, in_threads(by_trees, parts), strict=True):
            scores[rows] = found
        # The rule of shape is dear, so it is guessed from the trees where they have no doubts.
        design = np.column_stack([scores[:, :_SHAPE], np.ones(len(scores))])
        common = quick.rows[~quick.truth]
        line = np.linalg.lstsq(design[common], scores[common, _SHAPE])[0]
        scores[rest, _SHAPE] = design[rest] @ line
        against = np.where(self.marked, -1, 1) * self._blended(scores)
        limit = np.sort(against[rest])[-_MOST_SHAPED:].min(initial=np.inf)
        for fit, rows in zip(self._fits, by_fold, strict=True):
            if fit.shape is not None and len(doubted := rows[against[rows] > limit]):
                scores[doubted, _SHAPE] = fit.shape(doubted)
        return self._blended(scores)

    def contributions(self, rows: np.ndarray) -> np.ndarray:
        """For some rows of the sample, each feature's Shapley value in the first booster."""
        found, cells = np.zeros((len(rows), self.quick.values.shape[1])), self.quick.cells
        for number, fit in enumerate(self._fits):
            if fit.trees and len(own := np.flatnonzero(self._fold_of[rows] == number)):
                trees = fit.trees[0].among(fit.encoder.train[:_USUAL_ROWS])
                matrix, part = fit.encoder.of(cells.of(self.dataset.values[rows[own]])), found[own]
                TreeShapley(trees, cells.sources).add(matrix, np.ones((len(own), 1)), part)
                found[own] = part
        return found


def _by_trees(fit: _Fit, cells: np.ndarray) -> np.ndarray:
    scores, matrix = np.zeros((len(cells), _SHAPE + 1)), np.ascontiguousarray(fit.encoder.of(cells))
    for member, trees in fit.trees.items():
        scores[:, member] = trees.scores(matrix)[:, 0]
    return scores


def _stretches(times: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """A few stretches of time for each fold. A group goes by its first row."""
    found = renumbered(periods_by_group(times, groups, 4 * _FOLDS))
    return found if found.max() >= 2 * _FOLDS else groups

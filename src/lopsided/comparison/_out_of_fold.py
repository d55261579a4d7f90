"""Calibrate and decide for each fold, from the folds that may guide it and never from itself."""

from functools import cache

import numpy as np

from lopsided._folds.splits import Split
from lopsided._scoring.cuts import find_cut
from lopsided._scoring.scorer import Outcome
from lopsided.comparison._candidates import Entry, Pair
from lopsided.comparison._fold_scorer import FoldScorer
from lopsided.comparison._goal import Goal
from lopsided.comparison._trials import Tried
from lopsided.model._calibration import calibrate, fit_calibration, unchanged
from lopsided.model._rule import Rule

FoldSet = tuple[int, ...]


class OutOfFold:
    """`calibration_folds` has an item for each fold that can be scored."""

    def __init__(
        self, tried: dict[Pair, Tried], split: Split, codes: np.ndarray, goal: Goal
    ) -> None:
        self._tried, self._split, self._codes, self._goal = tried, split, codes, goal
        self._in_time = split.summary.kind == "time"
        self.folds = tuple(range(len(split.folds)))
        self.calibration_folds = {
            number: fold.calibration_folds
            for number, fold in enumerate(split.folds)
            if fold.calibration_folds
        }
        self.scorer = self.scorer_of(tuple(self.calibration_folds))
        self.calibration = cache(self._calibration)
        self.outcome = cache(self._outcome)
        self.precision = cache(self._precision)

    def covers(self, entry: Entry) -> bool:
        return all(pair in self._tried for pair in entry.pairs)

    def scorer_of(self, folds: FoldSet) -> FoldScorer:
        return FoldScorer(self._split, folds, self._codes, self._goal)

    def probabilities(self, entry: Entry, folds: FoldSet, calibration_folds: FoldSet) -> np.ndarray:
        return calibrate(self._stacked(entry, folds), self.calibration(entry, calibration_folds))

    def rule(self, entry: Entry, calibration_folds: FoldSet) -> Rule:
        if not self._goal.learns_rule:
            return Rule()
        return self._goal.rule_at(self.cut(entry, calibration_folds))

    def cut(self, entry: Entry, calibration_folds: FoldSet) -> float:
        ranked = []
        for fold in calibration_folds:
            rows = self._split.folds[fold].test
            given = self.probabilities(entry, (fold,), calibration_folds)
            ranked.append(self._goal.ranked(given, self._codes[rows], rows))
        return find_cut(self._goal.kind, self._goal.level, ranked, in_time=self._in_time)

    def of_mixed_rows(self, entry: Entry) -> list[np.ndarray]:
        """Probabilities from each of the folds' models that `cut` is set by."""
        folds = self.folds[-1:] if self._in_time else self.folds
        calibration = self.calibration(entry, self.folds)
        stacks = ([self._tried[pair].of_mixed_rows[fold] for pair in entry.pairs] for fold in folds)
        return [calibrate(np.stack(each, axis=2), calibration) for each in stacks]

    def mixed_outcome(self, entries: dict[int, Entry]) -> Outcome:
        """The outcome on the scorer's rows, where each fold may have another entry."""
        parts = []
        for fold, calibration_folds in self.calibration_folds.items():
            probabilities = self.probabilities(entries[fold], (fold,), calibration_folds)
            rows, rule = self._split.folds[fold].test, self.rule(entries[fold], calibration_folds)
            parts.append((probabilities, self._goal.decide(probabilities, rows, rule)))
        return Outcome(*map(np.concatenate, zip(*parts, strict=True)))

    def at_half(self, entry: Entry) -> Outcome:
        """The learners' own probabilities, and the likeliest class, as a plain `predict` gives."""
        log_odds = self._stacked(entry, tuple(self.calibration_folds))
        probabilities = calibrate(log_odds, unchanged(*log_odds.shape[1:]))
        return Outcome(probabilities, probabilities.argmax(axis=1))

    def _outcome(self, entry: Entry) -> Outcome:
        return self.mixed_outcome(dict.fromkeys(self.calibration_folds, entry))

    def _precision(self, entry: Entry) -> np.ndarray:
        """Replicates of average precision."""
        return self.scorer.ranking(self.outcome(entry).probabilities)[0]

    def _calibration(self, entry: Entry, calibration_folds: FoldSet) -> np.ndarray:
        rows = self._split.rows_of(calibration_folds)
        log_odds = self._stacked(entry, calibration_folds)
        return fit_calibration(log_odds, self._codes[rows], self._goal.weights[rows])

    def _stacked(self, entry: Entry, folds: FoldSet) -> np.ndarray:
        each = [
            np.concatenate([self._tried[pair].log_odds[at] for at in folds]) for pair in entry.pairs
        ]
        return np.stack(each, axis=2)

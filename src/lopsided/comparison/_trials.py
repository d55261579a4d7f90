"""Fit pairs on training rows, and keep their log-odds on test rows."""

import dataclasses
import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from lopsided._data import Kind
from lopsided._data.dataset import Dataset
from lopsided._folds.splits import Split
from lopsided._runtime.progress import step
from lopsided._runtime.threads import OutOfTime, in_threads, run_all, until
from lopsided._runtime.workers import current_cluster
from lopsided.comparison._candidates import CandidateGrid, Pair
from lopsided.model._encoding import Encoder
from lopsided.model._members import Budget, Trainer, steady_fitting
from lopsided.model._treatments import treat

# For each pair that finished, and each fold: rows x outputs.
LogOdds = dict[Pair, dict[int, np.ndarray]]


class _Encoded(NamedTuple):
    train: np.ndarray
    test: np.ndarray
    is_one_hot: np.ndarray


class Trials:
    """A fold is encoded once, and treated once for all learners. `failures` gives reasons."""

    def __init__(self, dataset: Dataset, split: Split, grid: CandidateGrid, seed: int) -> None:
        codes, weights = dataset.labels.codes, dataset.weights
        self._bench = _Trial(dataset.values, dataset.kinds, codes, weights, split, grid, seed)
        self._cluster = current_cluster()
        if self._cluster is None:
            run_all(self._bench.encoded, range(len(split.folds)))
        self.failures: dict[Pair, str] = {}

    def run(
        self,
        description: str,
        pairs: Iterable[Pair],
        folds: Sequence[int],
        budget: Budget,
        deadline: float,
    ) -> LogOdds:
        """No fit goes on past `deadline`, a reading of `time.time`, which machines share."""
        by_treatment: dict[str, list[Pair]] = {}
        results: LogOdds = {pair: {} for pair in pairs if pair not in self.failures}
        for pair in results:
            by_treatment.setdefault(pair.treatment, []).append(pair)
        tasks = [(fold, alike) for alike in by_treatment.values() for fold in folds]
        spread = in_threads if self._cluster is None else self._cluster.map
        outcomes = spread(partial(self._bench.attempt, budget, deadline), tasks)
        with step(description, len(results) * len(folds)) as advance:
            for (fold, alike), outcome in zip(tasks, outcomes, strict=True):
                for pair, result in outcome.items():
                    if isinstance(result, str):
                        self.failures.setdefault(pair, result)
                    else:
                        results[pair][fold] = result
                advance(len(alike))
        return {pair: each for pair, each in results.items() if len(each) == len(folds)}


@dataclass(frozen=True)
class _Trial:
    """All that a trial needs. A cluster's workers each get a copy, and encode the folds there."""

    values: np.ndarray
    kinds: list[Kind]
    codes: np.ndarray
    weights: np.ndarray | None
    split: Split
    candidates: CandidateGrid
    seed: int
    _folds: dict[int, _Encoded] = dataclasses.field(default_factory=dict)

    def encoded(self, number: int) -> _Encoded:
        if number not in self._folds:
            fold = self.split.folds[number]
            encoder = Encoder.fit(self.values, self.kinds, fold.train)
            matrix = encoder.transform(self.values)
            self._folds[number] = _Encoded(
                matrix[fold.train], matrix[fold.test], encoder.is_one_hot
            )
        return self._folds[number]

    def attempt(
        self, budget: Budget, deadline: float, task: tuple[int, list[Pair]]
    ) -> dict[Pair, np.ndarray | str]:
        with steady_fitting(), until(deadline):
            return dict(self._outcomes(*task, budget, deadline))

    def _outcomes(
        self, fold: int, alike: list[Pair], budget: Budget, deadline: float
    ) -> Iterator[tuple[Pair, np.ndarray | str]]:
        train, test, is_one_hot = self.encoded(fold)
        rows, trainer = self.split.folds[fold].train, None
        codes, weights = self.codes[rows], None if self.weights is None else self.weights[rows]
        for pair in alike:
            if time.time() > deadline:
                break
            learner, treatment = self.candidates.member(pair)
            try:
                if trainer is None:
                    treated = treat(treatment, train, codes, is_one_hot, self.seed, weights)
                    trainer = Trainer(treated, self.seed, budget)
                yield pair, trainer.fit(learner).log_odds(test, int(self.codes.max()) + 1)
            except OutOfTime:
                break
            except Exception as error:  # Whatever one candidate does, the others go on.
                yield pair, f"{type(error).__name__}: {error}".strip().splitlines()[0]

"""Fit pairs on training rows, and keep their log-odds on test rows."""

import time
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from lopsided._progress import step
from lopsided._threads import in_threads
from lopsided.comparison.field import Field, Pair
from lopsided.comparison.folds import Fold, Split
from lopsided.comparison.problem import Problem
from lopsided.model.encoding import Encoder
from lopsided.model.learners import Sample
from lopsided.model.members import Effort, Trainer
from lopsided.model.treatments import treat

# For each pair that finished, and each fold: rows x outputs.
LogOdds = dict[Pair, dict[int, np.ndarray]]


class _Encoded(NamedTuple):
    train: Sample
    test: np.ndarray
    is_flag: np.ndarray


class Trials:
    """A fold is encoded once, and treated once for all learners. `failures` gives reasons."""

    def __init__(self, problem: Problem, split: Split, field: Field, seed: int) -> None:
        self._problem, self._field, self._seed = problem, field, seed
        self._encoded = list(in_threads(self._encode, split.folds))
        self.failures: dict[Pair, str] = {}

    def run(
        self,
        description: str,
        pairs: Iterable[Pair],
        folds: Sequence[int],
        effort: Effort,
        deadline: float,
    ) -> LogOdds:
        """No fit starts after `deadline`, a reading of `time.monotonic`."""
        by_treatment: dict[str, list[Pair]] = {}
        results: LogOdds = {pair: {} for pair in pairs if pair not in self.failures}
        for pair in results:
            by_treatment.setdefault(pair.treatment, []).append(pair)
        tasks = [(fold, alike) for alike in by_treatment.values() for fold in folds]
        outcomes = in_threads(lambda task: self._try(*task, effort, deadline), tasks)
        with step(description, len(results) * len(folds)) as advance:
            for (fold, alike), outcome in zip(tasks, outcomes, strict=True):
                for pair, result in outcome.items():
                    if isinstance(result, str):
                        self.failures.setdefault(pair, result)
                    else:
                        results[pair][fold] = result
                advance(len(alike))
        return {pair: each for pair, each in results.items() if len(each) == len(folds)}

    def _encode(self, fold: Fold) -> _Encoded:
        cells, codes = self._problem.cells, self._problem.labels.codes
        encoder = Encoder.fit(cells, self._problem.features, fold.train)
        matrix = encoder.transform(cells)
        train = Sample(matrix[fold.train], codes[fold.train])
        return _Encoded(train, matrix[fold.test], encoder.is_flag)

    def _try(
        self, fold: int, alike: list[Pair], effort: Effort, deadline: float
    ) -> dict[Pair, np.ndarray | str]:
        train, test, is_flag = self._encoded[fold]
        outcome: dict[Pair, np.ndarray | str] = {}
        trainer = None
        for pair in alike:
            if time.monotonic() > deadline:
                break
            learner, treatment = self._field.member(pair)
            try:
                if trainer is None:
                    # A sample of its own, as threads cannot share what LightGBM caches in one.
                    sample = Sample(train.matrix, train.codes)
                    treated = treat(treatment, sample, is_flag, self._seed)
                    trainer = Trainer(treated, self._seed, effort)
                member = trainer.fit(learner)
                outcome[pair] = member.log_odds(test, len(self._problem.labels.classes))
            except Exception as error:  # Whatever one candidate does, the others go on.
                outcome[pair] = f"{type(error).__name__}: {error}".strip().splitlines()[0]
        return outcome

"""A member of a model: one learner, fitted after one treatment."""

import threading
import warnings
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy.special import logit
from sklearn.exceptions import ConvergenceWarning
from threadpoolctl import threadpool_limits

from lopsided.exceptions import InputError, SamplingWarning
from lopsided.model._learners import LEARNERS, Sample, fit_learner
from lopsided.model._predictors import Predictor, count_outputs
from lopsided.model._subsampling import importance_subsample
from lopsided.model._treatments import Treated, treatment_named

_SUREST = 1e-7


class Budget(NamedTuple):
    """The share of its trees that a built-in learner grows, and the most rows that it sees."""

    share: float = 1.0
    most_rows: int | None = None


class Part(NamedTuple):
    """A predictor, and the codes of the classes that it saw."""

    predictor: Predictor
    classes: np.ndarray


@dataclass(frozen=True)
class Member:
    parts: Sequence[Part]
    projection: np.ndarray | None

    def log_odds(self, matrix: np.ndarray, n_classes: int) -> np.ndarray:
        """Each class against the rest; of two classes, only the second."""
        if self.projection is not None:
            matrix = matrix @ self.projection
        total = np.zeros((len(matrix), n_classes))
        for predictor, classes in self.parts:
            total[:, classes] += predictor.predict_proba(matrix)
        if not np.isfinite(total).all():
            raise InputError("The learner gave probabilities that are not numbers.")
        mean = total[:, -count_outputs(n_classes) :] / len(self.parts)
        return logit(mean.clip(_SUREST, 1 - _SUREST))


def check_member(learner: Any, treatment: Any) -> None:
    """Raise `InputError` unless each is a built-in name or an object that can serve."""
    if isinstance(learner, str) and learner not in LEARNERS:
        raise InputError(f"There is no learner {learner!r}. Choose from {', '.join(LEARNERS)}.")
    if isinstance(treatment, str):
        treatment_named(treatment)
    scores = hasattr(learner, "predict_proba") or hasattr(learner, "decision_function")
    if not isinstance(learner, str) and not (hasattr(learner, "fit") and scores):
        raise InputError(
            f"The learner {type(learner).__name__} needs `fit`, and `predict_proba` or "
            "`decision_function`."
        )
    if not isinstance(treatment, str) and not hasattr(treatment, "fit_resample"):
        raise InputError(f"The sampler {type(treatment).__name__} needs `fit_resample`.")


class Trainer:
    """Fits learners on the same treated rows, which are thinned and binned once for all."""

    def __init__(self, treated: Treated, seed: int, budget: Budget) -> None:
        self._treated, self._seed, self._budget = treated, seed, budget
        self._subsamples: dict[int | None, list[Sample]] = {}

    def fit(self, learner: Any) -> Member:
        samples = self._samples(self._most_rows(learner))
        # The bags of an ensemble steady each other, so each needs fewer trees.
        share = max(self._budget.share / len(samples) ** 0.5, 0.15)
        parts = [
            Part(fit_learner(learner, sample, self._seed + bag, share), sample.classes)
            for bag, sample in enumerate(samples)
        ]
        return Member(parts, self._treated.projection)

    def _most_rows(self, learner: Any) -> int | None:
        if not isinstance(learner, str):  # It may not take weights.
            return None
        limits = (self._budget.most_rows, LEARNERS[learner].most_rows)
        return min((limit for limit in limits if limit), default=None)

    def _samples(self, most_rows: int | None) -> list[Sample]:
        if most_rows not in self._subsamples:
            samples = self._treated.samples
            each = most_rows and most_rows // min(len(samples), 2)
            self._subsamples[most_rows] = [
                importance_subsample(sample, each, self._seed) for sample in samples
            ]
        return self._subsamples[most_rows]


class _SteadyFitting:
    """Holds BLAS to one thread, so that sums do not depend on the cores, and hushes learners.

    Both are settings of the process, so overlapping calls share one change of them.
    """

    def __init__(self) -> None:
        self._lock, self._users, self._undo = threading.Lock(), 0, ExitStack()

    @contextmanager
    def __call__(self) -> Iterator[None]:
        with self._lock:
            if not self._users:
                self._undo.enter_context(threadpool_limits(1, user_api="blas"))
                self._undo.enter_context(warnings.catch_warnings())
                warnings.simplefilter("ignore", ConvergenceWarning)
                warnings.simplefilter("ignore", SamplingWarning)
                warnings.filterwarnings("ignore", "The number of unique classes")
            self._users += 1
        try:
            yield
        finally:
            with self._lock:
                self._users -= 1
                if not self._users:
                    self._undo.close()


steady_fitting = _SteadyFitting()

"""A member of a model: one learner, fitted after one treatment."""

import threading
import warnings
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
lazy from sklearn.exceptions import ConvergenceWarning
lazy from threadpoolctl import threadpool_limits

from lopsided._runtime.odds import logit
from lopsided.exceptions import InputError, SamplingWarning
from lopsided.model._learners.own import RawColumns, fit_own, unwrapped
from lopsided.model._predictors import (
    Linear,
    Predictor,
    Trees,
    WithRatios,
    count_outputs,
    to_probabilities,
)
from lopsided.model._rows import Sample, Task
from lopsided.model._treatments import Treated, treatment_named
lazy from lopsided.model._learners.boosting import Boosting
lazy from lopsided.model._learners.registry import LEARNERS, PACE
lazy from lopsided.model._subsampling import importance_subsample

_FOLD_SHARE = 3  # A learner with a limit on its rows sees one in so many of them in a fold.
_MANY_ROUNDS, _LONGEST_STRIDE = 300, 2.5
_SUREST = 1e-7
_ROWS_FOR_EACH_RARE, _ALWAYS_WHOLE = 40, 60_000


class Part(NamedTuple):
    """A predictor, and the codes of the classes that it saw."""

    predictor: Predictor
    classes: np.ndarray


@dataclass(frozen=True)
class Member:
    """If it `adds_up`, its parts are averaged in log-odds, and else as probabilities.

    One that `is_raw` takes the user's own columns.
    """

    parts: Sequence[Part]
    projection: np.ndarray | None
    adds_up: bool
    is_raw: bool = False

    def log_odds(self, matrix: Any, n_classes: int) -> np.ndarray:
        """Each class against the rest; of two classes, only the second."""
        if self.projection is not None:
            matrix = matrix @ self.projection
        if self.adds_up:
            return self.joined([each.scores(matrix) for each in additive(self.parts)], n_classes)
        return self._averaged([each.predict_proba(matrix) for each, _ in self.parts], n_classes)

    def joined(self, scores: Sequence[np.ndarray], n_classes: int) -> np.ndarray:
        """The same from its parts' scores."""
        if self.adds_up:
            return scores[0] if len(scores) == 1 else np.mean(scores, axis=0)
        each = zip(self.parts, scores, strict=True)
        return self._averaged([to_probabilities(x.predictor, own) for x, own in each], n_classes)

    def among(self, usual: np.ndarray) -> Member:
        """With what explanations need to know of the usual rows, which come encoded."""
        kinds = Linear if self.projection is not None else Linear | Trees | WithRatios
        parts = [
            part._replace(predictor=part.predictor.among(usual))
            if isinstance(part.predictor, kinds)
            else part
            for part in self.parts
        ]
        return replace(self, parts=parts)

    def _averaged(self, probabilities: Sequence[np.ndarray], n_classes: int) -> np.ndarray:
        total = np.zeros((len(probabilities[0]), n_classes))
        for part, each in zip(self.parts, probabilities, strict=True):
            total[:, part.classes] += each
        if not np.isfinite(total).all():
            raise InputError("The learner gave probabilities that are not numbers.")
        mean = total[:, -count_outputs(n_classes) :] / len(self.parts)
        return logit(mean.clip(_SUREST, 1 - _SUREST))


def additive(parts: Sequence[Part]) -> list[Linear | Trees | WithRatios]:
    """The predictors whose scores are each class's log-odds against the rest."""
    return [
        each
        for each, classes in parts
        if (isinstance(each, Trees | WithRatios) and getattr(each, "boosted", True))
        or (isinstance(each, Linear) and len(classes) == 2)
    ]


def can_add_up(parts: Sequence[Part], n_classes: int) -> bool:
    return len(additive(parts)) == len(parts) and all(len(x.classes) == n_classes for x in parts)


def check_member(learner: Any, treatment: Any, task: Task) -> None:
    """Raise `InputError` unless each is a built-in name or an object that can serve."""
    if isinstance(learner, str) and learner not in LEARNERS:
        raise InputError(f"There is no learner {learner!r}. Choose from {', '.join(LEARNERS)}.")
    if isinstance(treatment, str):
        treatment_named(treatment)
    learner = unwrapped(learner)
    if task.signs.any() and not (isinstance(learner, str) and LEARNERS[learner].keeps_directions):
        name = learner if isinstance(learner, str) else type(learner).__name__
        raise InputError(
            f"The learner {name!r} cannot keep a direction. Use logistic, additive or boosting."
        )
    scores = hasattr(learner, "predict_proba") or hasattr(learner, "decision_function")
    if not isinstance(learner, str) and not (hasattr(learner, "fit") and scores):
        raise InputError(
            f"The learner {type(learner).__name__} needs `fit`, and `predict_proba` or "
            "`decision_function`."
        )
    if not isinstance(treatment, str) and not hasattr(treatment, "fit_resample"):
        raise InputError(f"The sampler {type(treatment).__name__} needs `fit_resample`.")


class Training:
    """A member that is being fitted. With rows to `check` on, it is a fold's, and may be quicker.

    `most_rows` is the size beyond which a built-in learner sees a weighted sample. `rounds`
    replaces a booster's usual count.
    """

    def __init__(
        self,
        learner: Any,
        treated: Treated,
        seed: int,
        most_rows: int | None = None,
        check: Sample | None = None,
        rounds: int | None = None,
    ) -> None:
        self._treated, self._is_raw = treated, isinstance(learner, RawColumns)
        self._parts: list[tuple[Predictor | Boosting, np.ndarray]] = []
        for bag, sample in enumerate(treated.samples):
            if isinstance(learner, str):
                own = LEARNERS[learner].most_rows
                own = own if check is None or own is None else own // _FOLD_SHARE
                sample = importance_subsample(sample, _room(sample.codes, most_rows, own), seed)
                fitted = _start(learner, sample, seed + bag, self._projected(check), rounds)
            else:
                fitted = fit_own(learner, sample, seed + bag)
            self._parts.append((fitted, sample.classes))

    def _projected(self, check: Sample | None) -> Sample | None:
        if check is None or self._treated.projection is None:
            return check
        return Sample(check.matrix @ self._treated.projection, check.codes, check.weights)

    def loss_after(self, rounds: int) -> float:
        boosters = [each for each, _ in self._parts if isinstance(each, Boosting)]
        for each in boosters:
            each.grow(rounds)
        return sum(each.loss() for each in boosters)

    def member(self, n_classes: int, rounds: int | None = None) -> Member:
        parts = [
            Part(each.predictor(rounds) if isinstance(each, Boosting) else each, classes)
            for each, classes in self._parts
        ]
        adds_up = can_add_up(parts, n_classes)
        return Member(parts, self._treated.projection, adds_up, self._is_raw)


def _start(
    name: str, sample: Sample, seed: int, check: Sample | None, rounds: int | None
) -> Predictor | Boosting:
    learner = LEARNERS[name]
    settings = learner.settings | ({} if check is None else learner.in_trials)
    if rounds and learner.stops_early:
        # Very many short steps would gain next to nothing, and slow every later score.
        stride = float(np.clip(rounds / _MANY_ROUNDS, 1, _LONGEST_STRIDE))
        settings |= {"rounds": round(rounds / stride), "rate": settings["rate"] * stride}
    return learner.fit(sample, seed, **settings | ({"check": check} if learner.stops_early else {}))


def _room(codes: np.ndarray, *limits: int | None) -> int:
    """Past so many rows for each rare one, only the hard ones teach anything."""
    counts = np.bincount(codes)
    usual = max(_ALWAYS_WHOLE, _ROWS_FOR_EACH_RARE * int(len(codes) - counts.max()))
    return max(min([usual, *filter(None, limits)]), 100 * len(counts))


def final_rounds(rounds: int, rows: float, codes: np.ndarray) -> int:
    """A final booster's, from the count that was best in folds of so many `rows`."""
    return round(PACE * rounds * float(np.clip(min(len(codes), _room(codes)) / rows, 1, 8)) ** 0.35)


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

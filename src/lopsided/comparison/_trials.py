"""Fit pairs on training rows, and keep their log-odds on test rows."""

import dataclasses
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np

from lopsided._data.sources import quota_rows
from lopsided._folds.splits import Split
from lopsided._runtime.progress import step
from lopsided._runtime.threads import (
    OutOfTime,
    end_if_abandoned,
    in_pool,
    in_threads,
    run_all,
    thread_count,
    until,
)
from lopsided._runtime.workers import current_cluster
from lopsided.comparison._candidates import CandidateGrid, Pair
from lopsided.model._encoding import encode
from lopsided.model._learners.own import RawColumns
from lopsided.model._learners.registry import LEARNERS
from lopsided.model._members import Training, final_rounds, steady_fitting
from lopsided.model._rows import Rows, Sample, Task
from lopsided.model._subsampling import thinned
from lopsided.model._treatments import UNTREATED, Treated, treat

_FULL_ROWS, _PROBE_ROWS, _CHECK_ROWS = 25_000, 2_000, 5_000
_CHECKPOINTS = np.unique(np.geomspace(4, 500, 24).astype(int)).tolist()
_PATIENCE = 2  # Checkpoints.
_LEAST_GAIN = 0.001  # Of the loss, as a share of it; more where several classes make a round dear.


class Tried(NamedTuple):
    """Each fold's log-odds, as rows x outputs; and for a booster, the final model's rounds.

    `is_raw` says that the learner had the user's own columns.
    """

    log_odds: Sequence[np.ndarray]
    rounds: int | None
    is_raw: bool = False
    of_mixed_rows: Sequence[np.ndarray] = ()


class _Fold(NamedTuple):
    """`check` is a part of the test rows, on which a booster's loss is followed.

    `tested` holds the test rows, and then the mixed ones.
    """

    train: Sample
    tested: list[Any]
    check: Sample | None


_Prepared = tuple[list[_Fold], list[Treated]]


class Trials:
    """A fold is encoded once for all pairs. `done` has those that finished on every fold."""

    def __init__(
        self, rows: Rows, task: Task, split: Split, grid: CandidateGrid, mixed: Rows
    ) -> None:
        self._runner = _TrialRunner(rows, task, split, grid, mixed)
        self._cluster = current_cluster()
        if self._cluster is None:
            with step("Encoding the folds"):
                run_all(self._runner.encoded, range(len(split.folds)))
        self.done: dict[Pair, Tried] = {}
        self.failures: dict[Pair, str] = {}

    def run(self, description: str, pairs: Iterable[Pair], deadline: float) -> None:
        """No fit goes on past `deadline`, a reading of `time.time`, which machines share."""
        # Learners share a treatment's rows, but the untreated are dear enough to go apart.
        tasks: dict[object, list[Pair]] = {}
        for pair in dict.fromkeys(pairs):
            if pair not in self.done and pair not in self.failures:
                shares = pair.treatment != UNTREATED and not self._runner.grid.is_own(pair)
                tasks.setdefault(pair.treatment if shares else pair, []).append(pair)
        work, items = partial(self._runner.attempt, deadline), list(tasks.values())
        threads = max(1, min(thread_count(), len(items)))
        outcomes = (
            in_pool(work, items, threads, thread_count() // threads, len(items))
            if self._cluster is None
            else self._cluster.map(work, items)
        )
        with step(description, sum(map(len, items))) as advance:
            for outcome in outcomes:
                self.done |= {pair: x for pair, x in outcome.items() if not isinstance(x, str)}
                self.failures |= {pair: x for pair, x in outcome.items() if isinstance(x, str)}
                advance(len(outcome))


@dataclass(frozen=True)
class _TrialRunner:
    """All that a trial needs. A cluster's workers each get a copy, and encode the folds there."""

    rows: Rows
    task: Task
    split: Split
    grid: CandidateGrid
    mixed: Rows
    _folds: dict[int, _Fold] = dataclasses.field(default_factory=dict)

    def encoded(self, number: int) -> _Fold:
        if number not in self._folds:
            fold, rows = self.split.folds[number], replace(self.rows, raw=None)
            (encoder, train), new = encode(rows.take(fold.train), self.task), rows.take(fold.test)
            tested = [encoder.transform(x.values, x.wide) for x in (new, self.mixed)]
            test = Sample(tested[0], new.codes, new.weights)
            check = test.take(*quota_rows(new.codes, _CHECK_ROWS, self.task.seed))
            self._folds[number] = _Fold(train, tested, check)
        return self._folds[number]

    def _raw(self, number: int) -> _Fold:
        fold = self.split.folds[number]
        train = self.rows.take(fold.train).aged(self.task.half_life).as_they_came()
        return _Fold(train, [x.raw for x in (self.rows.take(fold.test), self.mixed)], None)

    def attempt(self, deadline: float, alike: list[Pair]) -> dict[Pair, Tried | str]:
        """The pairs share a treatment. Those that the time does not allow are left out."""
        found, prepared = dict[Pair, Tried | str](), cache(partial(self._prepared, alike[0]))
        with steady_fitting(), until(deadline), suppress(OutOfTime):
            for pair in alike:
                found[pair] = self._outcome(pair, prepared)
        return found

    def _outcome(self, pair: Pair, prepared: Callable[[bool], _Prepared]) -> Tried | str:
        given, faults = self.grid.member(pair)[0], []
        most_rows = _PROBE_ROWS if pair in self.grid.probes else _FULL_ROWS
        # A learner that fails on the encoded matrix may want its columns by name.
        for learner in (
            (given,) if isinstance(given, str | RawColumns) else (given, RawColumns(given))
        ):
            try:
                end_if_abandoned()
                return self._tried(learner, *prepared(isinstance(learner, RawColumns)), most_rows)
            except OutOfTime:
                raise
            except Exception as error:  # Whatever one candidate does, the others go on.
                faults.append(f"{type(error).__name__}: {error}".strip().splitlines()[0])
        return " On the raw columns: ".join(dict.fromkeys(faults))

    def _prepared(self, pair: Pair, is_raw: bool) -> _Prepared:
        treatment, seed = self.grid.member(pair)[1], self.task.seed

        def treated(fold: _Fold) -> Treated:
            rows = thinned(fold.train, seed) if pair in self.grid.probes else fold.train
            return treat(treatment, rows, seed)

        folds = list(map(self._raw if is_raw else self.encoded, range(len(self.split.folds))))
        if pair in self.grid.probes:  # A probe is never the final model, so it needs no mixed rows.
            folds = [each._replace(tested=each.tested[:1]) for each in folds]
        return folds, list(in_threads(treated, folds))

    def _tried(
        self, learner: object, folds: list[_Fold], treated: list[Treated], most_rows: int
    ) -> Tried:
        numbers, n_classes = range(len(folds)), self.task.n_classes

        def start(at: int) -> Training:
            return Training(learner, treated[at], self.task.seed, most_rows, folds[at].check)

        trainings, rounds, final = list(in_threads(start, numbers)), [None for _ in numbers], None
        if isinstance(learner, str) and LEARNERS[learner].stops_early:
            losses = _losses(trainings, _LEAST_GAIN * min(n_classes - 1, 5))
            # A fold's own labels have no say in how long its booster runs.
            guides = (list(fold.calibration_folds) or list(numbers) for fold in self.split.folds)
            rounds = [_CHECKPOINTS[losses[:, each].sum(axis=1).argmin()] for each in guides]
            size = sum(min(len(fold.train.codes), most_rows) for fold in folds) / len(folds)
            final = final_rounds(_CHECKPOINTS[losses.sum(axis=1).argmin()], size, self.rows.codes)

        def test(at: int) -> list[np.ndarray]:
            member = trainings[at].member(n_classes, rounds[at])
            return [member.log_odds(each, n_classes) for each in folds[at].tested]

        log_odds, *mixed = zip(*in_threads(test, numbers), strict=True)
        return Tried(log_odds, final, isinstance(learner, RawColumns), *mixed)


def _losses(trainings: list[Training], least_gain: float) -> np.ndarray:
    """For each checkpoint and fold. The folds stop together, as one alone is too noisy a guide."""
    losses: list[list[float]] = []
    for rounds in _CHECKPOINTS:
        losses.append(list(in_threads(partial(Training.loss_after, rounds=rounds), trainings)))
        earlier, latest = np.split(np.sum(losses, axis=1), [-_PATIENCE])
        if len(earlier) and latest.min() >= (1 - least_gain) * earlier.min():
            break
    return np.array(losses)

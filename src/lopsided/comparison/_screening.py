"""Run the learners, probe each treatment with a quick one, and try in full a treatment that helps.

Passing over a treatment is a choice, made from labels. So each fold gets a shortlist of its own,
drawn up without its labels, and every pair on any shortlist is tried in full.
"""

from dataclasses import dataclass
from math import inf

import numpy as np

from lopsided._folds.splits import Split
from lopsided.comparison._candidates import PROBE, PROMOTED, CandidateGrid, Entry, Pair
from lopsided.comparison._fold_scorer import FoldScorer
from lopsided.comparison._goal import Goal
from lopsided.comparison._trials import Trials, Tried
from lopsided.exceptions import InputError
from lopsided.model._treatments import UNTREATED

_LEAST_GAIN = 0.01  # Of average precision.


@dataclass(frozen=True)
class Screening:
    """`shortlists` holds the entries to choose from, for each set of folds that may guide that."""

    tried: dict[Pair, Tried]
    failures: dict[Pair, str]
    shortlists: dict[tuple[int, ...], list[Entry]]
    out_of_time: bool


def run_screening(
    trials: Trials,
    split: Split,
    codes: np.ndarray,
    goal: Goal,
    grid: CandidateGrid,
    deadline: float,
) -> Screening:
    every = tuple(range(len(split.folds)))
    if deadline < inf:
        # One at a time, so that whenever the time ends, some are whole. The first must finish.
        for pair in grid.baselines:
            trials.run(f"Testing {pair.learner}", [pair], deadline if trials.done else inf)
    # The dearest learners go first, so that no core waits for the last.
    trials.run("Testing the candidates", [*grid.baselines[::-1], *grid.pairs], deadline)
    if not any(pair in trials.done for pair in grid.baselines):
        reason = trials.failures[grid.baselines[0]]
        raise InputError(f"No learner could be fitted to this table. {reason}")

    guides = dict.fromkeys([every, *(fold.calibration_folds for fold in split.folds)])
    promoted = {
        folds: _promote(grid, trials.done, FoldScorer(split, folds, codes, goal), folds)
        for folds in guides
        if folds
    }
    wanted = [pair for each in promoted.values() for pair in each]
    trials.run("Testing a treatment in full", wanted, deadline)
    finalists = [pair for pair in grid.pairs if pair not in grid.probes]
    shortlists = {
        folds: _entries([pair for pair in (*finalists, *more) if pair in trials.done], more)
        for folds, more in promoted.items()
    }
    out_of_time = not {*trials.done, *trials.failures}.issuperset([*grid.pairs, *wanted])
    return Screening(trials.done, trials.failures, shortlists, out_of_time)


def _promote(
    grid: CandidateGrid, tried: dict[Pair, Tried], scorer: FoldScorer, folds: tuple[int, ...]
) -> list[Pair]:
    """The treatment that most clearly helped the quick learner, if one did."""

    def precision(pair: Pair) -> np.ndarray:
        scores = np.concatenate([tried[pair].log_odds[fold] for fold in folds])
        return scorer.ranking(np.hstack([-scores, scores]) if scores.shape[1] == 1 else scores)[0]

    if Pair(PROBE, UNTREATED) not in tried or not grid.probes:
        return []
    plain = precision(Pair(PROBE, UNTREATED))
    gains = {
        pair: scorer.difference(precision(pair) - plain, len(grid.probes))
        for pair in grid.probes
        if pair in tried
    }
    best = max(gains, key=lambda pair: gains[pair].low)
    helps = gains[best].low > 0 and gains[best].value > _LEAST_GAIN
    # Trees on principal components could not be explained by the table's own columns.
    return [Pair("logistic" if best.treatment == "pca" else PROMOTED, best.treatment)] * helps


def _entries(pairs: list[Pair], promoted: list[Pair]) -> list[Entry]:
    """The blend of the untreated, each of them, the treated, and that blend with a promoted one."""
    untreated = [pair for pair in pairs if pair.treatment == UNTREATED]
    entries = [Entry.of(*untreated)] if untreated[1:] else []
    entries += [Entry.of(pair) for pair in (*untreated, *(x for x in pairs if x not in untreated))]
    return entries + [Entry.of(*untreated, pair) for pair in promoted if pair in pairs]

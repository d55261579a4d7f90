"""Try every pair quickly, and only the promising ones in full.

Dropping a pair is a choice, made from labels. So each fold gets a shortlist of its own, drawn up
without its labels, and every pair on any shortlist is tried in full.
"""

from dataclasses import dataclass
from functools import cache
from math import ceil, inf

import numpy as np

from lopsided._data.dataset import Dataset
from lopsided._folds.splits import Split
from lopsided.comparison._candidates import CandidateGrid, Entry, Pair
from lopsided.comparison._ranking import ranking_scores
from lopsided.comparison._trials import LogOdds, Trials
from lopsided.exceptions import InputError
from lopsided.model._members import Budget
from lopsided.model._treatments import UNTREATED

_FULL = Budget(most_rows=24_000)
_QUICK_SHARE = 0.25  # Of a learner's trees, and of the rows within these limits.
_QUICK_ROWS = (1_000, 6_000)
_QUICK_RARE_ROWS = 30  # The quick round uses two folds, or enough to test this many rare rows.
_FEW_PAIRS = 8  # So few are all tried in full.
_TREATED_FINALISTS = 2


@dataclass(frozen=True)
class Screening:
    """`shortlists` holds the entries to choose from, for each set of folds that may guide that."""

    quick: LogOdds
    full: LogOdds
    failures: dict[Pair, str]
    shortlists: dict[tuple[int, ...], list[Entry]]
    out_of_time: bool


def run_screening(
    dataset: Dataset, split: Split, grid: CandidateGrid, deadline: float
) -> Screening:
    trials, every = Trials(dataset, split, grid, dataset.seed), tuple(range(len(split.folds)))
    full: LogOdds = {}
    if deadline < inf:
        # One at a time, so that whenever the time ends, some are whole. The first must finish.
        for pair in grid.baselines:
            limit = deadline if full else inf
            full |= trials.run(f"Testing {pair.learner}", [pair], every, _FULL, limit)

    optional = [pair for pair in grid.pairs if not grid.is_own(pair)]
    quick, screened = LogOdds(), _quick_folds(dataset, split)
    if len(optional) > _FEW_PAIRS:
        rows = np.clip(len(split.groups) * _QUICK_SHARE, *_QUICK_ROWS)
        budget = Budget(_QUICK_SHARE, max(int(rows), 100 * len(dataset.labels.classes)))
        quick = trials.run("Screening candidates", optional, screened, budget, deadline)
    certain = [
        pair
        for pair in grid.pairs
        if len(optional) <= _FEW_PAIRS or pair not in optional or pair in grid.baselines
    ]

    @cache
    def promoted(folds: tuple[int, ...]) -> list[Pair]:
        merits = {pair: _merit(dataset, split, quick[pair], folds) for pair in quick}
        return _promote(grid, merits, _TREATED_FINALISTS if folds == screened else 1)

    chosen = {
        calibration_folds: certain
        + promoted(tuple(fold for fold in screened if fold in calibration_folds))
        for calibration_folds in (every, *(fold.calibration_folds for fold in split.folds))
        if calibration_folds
    }
    wanted = [pair for pair in grid.pairs if any(pair in each for each in chosen.values())]
    waiting = [pair for pair in wanted if pair not in full]
    full |= trials.run("Testing the best in full", waiting, every, _FULL, deadline)
    if not any(pair in full for pair in grid.baselines):
        reason = trials.failures[grid.baselines[0]]
        raise InputError(f"No learner could be fitted to this table. {reason}")
    shortlists = {
        calibration_folds: _entries(grid, [pair for pair in pairs if pair in full])
        for calibration_folds, pairs in chosen.items()
    }
    reached = {*full, *trials.failures}
    out_of_time = not (reached >= set(wanted) and reached.union(quick) >= set(grid.pairs))
    return Screening(quick, full, trials.failures, shortlists, out_of_time)


def _quick_folds(dataset: Dataset, split: Split) -> tuple[int, ...]:
    count = len(split.folds)
    needed = ceil(_QUICK_RARE_ROWS * count / dataset.labels.counts[dataset.labels.rarest_first[-2]])
    return tuple(range(min(count, max(2, needed))))


def _merit(
    dataset: Dataset, split: Split, log_odds: dict[int, np.ndarray], folds: tuple[int, ...]
) -> float:
    """Average precision, steadied by the area under the ROC curve. Neither needs calibration."""
    scores = np.concatenate([log_odds[fold] for fold in folds])
    if scores.shape[1] == 1:
        scores = np.hstack([-scores, scores])
    codes = dataset.labels.codes[split.rows_of(folds)]
    judged = [dataset.positive] if scores.shape[1] == 2 else np.unique(codes).tolist()
    return float(np.sum([ranking_scores(scores[:, code], codes == code) for code in judged]))


def _promote(grid: CandidateGrid, merits: dict[Pair, float], treated: int) -> list[Pair]:
    """Each learner's best setting, if it is not the usual one, and the best treated pairs."""
    ranked = sorted(merits, key=lambda pair: -merits[pair])
    best: dict[str, Pair] = {}
    for pair in ranked:
        if pair.treatment == UNTREATED:
            best.setdefault(grid.variants.get(pair.learner, pair.learner), pair)
    settings = [pair for pair in best.values() if pair.learner in grid.variants]
    return settings + [pair for pair in ranked if pair.treatment != UNTREATED][:treated]


def _entries(grid: CandidateGrid, pairs: list[Pair]) -> list[Entry]:
    """Simplest first: the untreated, their blend, the treated, and that blend with one of them."""
    untreated = [pair for pair in grid.pairs if pair in pairs and pair.treatment == UNTREATED]
    treated = [pair for pair in grid.pairs if pair in pairs and pair not in untreated]
    entries = [Entry.of(pair) for pair in untreated]
    entries += [Entry.of(*untreated)] if untreated[1:] else []
    entries += [Entry.of(pair) for pair in treated]
    screened_best = [pair for pair in pairs if pair in treated and not grid.is_own(pair)][:1]
    if untreated[1:] and screened_best:
        entries.append(Entry.of(*untreated, *screened_best))
    return entries

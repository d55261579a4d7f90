"""Choose among candidates, and measure that choosing as a whole."""

from typing import NamedTuple

import numpy as np

from lopsided._runtime.threads import in_threads
from lopsided.comparison._candidates import Entry
from lopsided.comparison._out_of_fold import OutOfFold
from lopsided.comparison._scorer import Outcome, Scorer
from lopsided.comparison._screening import Screening

_NEGLIGIBLE = 0.003


class Choice(NamedTuple):
    winner: Entry
    untreated: Entry


def choose(scorer: Scorer, probabilities: dict[Entry, np.ndarray], comparisons: int) -> Choice:
    """The best untreated entry, unless a treated one surely beats it. Entries come simplest first.

    Average precision hangs on a few rows. Log loss is steadier, and costs depend on it, so the two
    together rank the untreated.
    """
    precision = {entry: scorer.ranking(given)[0] for entry, given in probabilities.items()}
    merit = {
        entry: (precision[entry][0] + scorer.log_loss_removed(given)) / 2
        for entry, given in probabilities.items()
    }

    def simplest_of_best(entries: list[Entry]) -> Entry:
        best = max(merit[entry] for entry in entries)
        return next(entry for entry in entries if merit[entry] >= best - _NEGLIGIBLE)

    plain = [entry for entry in probabilities if not entry.treated]
    untreated = simplest_of_best(plain)
    better = [
        entry
        for entry in probabilities
        if precision[entry][0] > max(precision[other][0] for other in plain) + _NEGLIGIBLE
        and scorer.difference(precision[entry] - precision[untreated], comparisons).low > 0
    ]
    return Choice(simplest_of_best(better) if better else untreated, untreated)


def choose_on_all(predictions: OutOfFold, screening: Screening, comparisons: int) -> Choice:
    entries = screening.shortlists[predictions.folds]
    given = in_threads(lambda entry: predictions.outcome(entry).probabilities, entries)
    return choose(predictions.scorer, dict(zip(entries, given, strict=True)), comparisons)


def replay(predictions: OutOfFold, screening: Screening, comparisons: int) -> Outcome:
    """Each fold's outcome under the candidate that would have won without that fold.

    The winner's own scores flatter it, as it won by them. These do not.
    """

    def winner(calibration_folds: tuple[int, ...]) -> Entry:
        entries = screening.shortlists[calibration_folds]
        given = {
            entry: predictions.probabilities(entry, calibration_folds, calibration_folds)
            for entry in entries
        }
        return choose(predictions.scorer_of(calibration_folds), given, comparisons).winner

    winners = in_threads(winner, predictions.calibration_folds.values())
    return predictions.mixed_outcome(dict(zip(predictions.calibration_folds, winners, strict=True)))

"""Choose among candidates, and measure that choosing as a whole."""

from typing import NamedTuple

import numpy as np

from lopsided._runtime.threads import in_threads
from lopsided._scoring.scorer import Outcome
from lopsided.comparison._candidates import Entry
from lopsided.comparison._fold_scorer import FoldScorer
from lopsided.comparison._out_of_fold import OutOfFold
from lopsided.comparison._screening import Screening

_NEGLIGIBLE = 0.003


class Choice(NamedTuple):
    winner: Entry
    untreated: Entry


def choose(scorer: FoldScorer, probabilities: dict[Entry, np.ndarray], comparisons: int) -> Choice:
    """The first untreated entry, which is the blend if any, unless another surely beats it.

    Picking whichever scored best would follow the noise of a few rare rows.
    """
    precision = {entry: scorer.ranking(given)[0] for entry, given in probabilities.items()}

    def best(entries: list[Entry], holder: Entry, bar: float) -> Entry:
        better = [
            entry
            for entry in entries
            if precision[entry][0] > bar + _NEGLIGIBLE
            and scorer.difference(precision[entry] - precision[holder], comparisons).low > 0
        ]
        return max(better, key=lambda entry: precision[entry][0], default=holder)

    plain = [entry for entry in probabilities if not entry.treated]
    untreated = best(plain, plain[0], precision[plain[0]][0])
    bar = max(precision[entry][0] for entry in plain)
    return Choice(best(list(probabilities), untreated, bar), untreated)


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

"""Each candidate's line in the result."""

from dataclasses import dataclass

from lopsided._runtime.threads import in_threads
from lopsided.comparison._candidates import CandidateGrid, Entry, Pair
from lopsided.comparison._out_of_fold import OutOfFold
from lopsided.comparison._screening import Screening
from lopsided.comparison._selection import Choice
from lopsided.comparison.result import Candidate, Interval, Status
from lopsided.model._treatments import UNTREATED

_ORDER = ("recommended", "tied", "worse", "dropped", "failed")


@dataclass(frozen=True)
class Leaderboard:
    grid: CandidateGrid
    screening: Screening
    predictions: OutOfFold
    choice: Choice
    comparisons: int

    def candidates(self) -> tuple[Candidate, ...]:
        finalists = self.screening.shortlists[self.predictions.folds]
        entries = dict.fromkeys([*map(Entry.of, self.grid.pairs), *finalists])
        return tuple(sorted(in_threads(self._candidate, entries), key=_rank))

    def _candidate(self, entry: Entry) -> Candidate:
        names = (entry.name, entry.learner, entry.treatment)
        if self.predictions.covers(entry):
            return self._scored(entry)
        if reason := self.screening.failures.get(entry.pairs[0]):
            return Candidate(*names, "failed", reason)
        return Candidate(*names, "dropped", "The time limit came first.")

    def _status(self, entry: Entry) -> Status:
        if entry == self.choice.winner:
            return "recommended"
        gap = self._difference(entry, self.choice.winner)
        return "worse" if gap and gap.high < 0 else "tied"

    def _scored(self, entry: Entry) -> Candidate:
        predictions, outcome = self.predictions, self.predictions.outcome(entry)
        scores = predictions.scorer.scores(outcome)
        plain = Entry.of(*dict.fromkeys(Pair(pair.learner, UNTREATED) for pair in entry.pairs))
        return Candidate(
            name=entry.name,
            learner=entry.learner,
            treatment=entry.treatment,
            status=self._status(entry),
            average_precision=scores.average_precision,
            scores=scores,
            difference=self._difference(entry, self.choice.untreated),
            treatment_effect=self._difference(entry, plain) if entry.treated else None,
            folds=len(predictions.calibration_folds),
            at_half=predictions.scorer.counts(predictions.at_half(entry).decisions),
            at_own_threshold=predictions.scorer.counts(outcome.decisions),
        )

    def _difference(self, entry: Entry, other: Entry) -> Interval | None:
        if not self.predictions.covers(other):
            return None
        gaps = self.predictions.precision(entry) - self.predictions.precision(other)
        return self.predictions.scorer.difference(gaps, self.comparisons)


def _rank(candidate: Candidate) -> tuple[int, float]:
    precision = candidate.average_precision
    return _ORDER.index(candidate.status), -precision.value if precision else 0.0

"""Each candidate's line in the result."""

from dataclasses import dataclass

from lopsided._runtime.threads import in_threads
from lopsided.comparison._candidates import BLEND, CandidateGrid, Entry, Pair
from lopsided.comparison._out_of_fold import OutOfFold
from lopsided.comparison._screening import Screening
from lopsided.comparison._selection import Choice
from lopsided.comparison.result import Candidate, Interval, Status
from lopsided.model._treatments import UNTREATED

_ORDER = ("recommended", "tied", "worse", "dropped", "failed")
_OUT_OF_TIME = "The time limit came first."


@dataclass(frozen=True)
class Leaderboard:
    """`quick` is the evidence of the first round, if there was one."""

    grid: CandidateGrid
    screening: Screening
    full: OutOfFold
    quick: OutOfFold | None
    choice: Choice
    comparisons: int

    def candidates(self) -> tuple[Candidate, ...]:
        blends = [
            each for each in self.screening.shortlists[self.full.folds] if each.learner == BLEND
        ]
        entries = [*map(Entry.of, self.grid.pairs), *blends]
        return tuple(sorted(in_threads(self._candidate, entries), key=_rank))

    def _candidate(self, entry: Entry) -> Candidate:
        names = (entry.name, entry.learner, entry.treatment)
        if self.full.covers(entry):
            return self._scored(entry, self.full, self._status(entry), None)
        if reason := self.screening.failures.get(entry.pairs[0]):
            return Candidate(*names, "failed", reason)
        if self.quick is None or not self.quick.covers(entry):
            return Candidate(*names, "dropped", _OUT_OF_TIME)
        reason = (
            _OUT_OF_TIME if self.screening.out_of_time else "Others led in the quick first round."
        )
        return self._scored(entry, self.quick, "dropped", reason)

    def _status(self, entry: Entry) -> Status:
        if entry == self.choice.winner:
            return "recommended"
        gap = self._difference(self.full, entry, self.choice.winner)
        return "worse" if gap and gap.high < 0 else "tied"

    def _scored(
        self, entry: Entry, predictions: OutOfFold, status: Status, reason: str | None
    ) -> Candidate:
        scores = predictions.scorer.scores(predictions.outcome(entry))
        plain = Entry.of(*dict.fromkeys(Pair(pair.learner, UNTREATED) for pair in entry.pairs))
        return Candidate(
            name=entry.name,
            learner=entry.learner,
            treatment=entry.treatment,
            status=status,
            reason=reason,
            average_precision=scores.average_precision,
            scores=scores,
            difference=self._difference(predictions, entry, self.choice.untreated),
            treatment_effect=self._difference(predictions, entry, plain) if entry.treated else None,
            folds=len(predictions.calibration_folds),
        )

    def _difference(self, predictions: OutOfFold, entry: Entry, other: Entry) -> Interval | None:
        if not predictions.covers(other):
            return None
        gaps = predictions.precision(entry) - predictions.precision(other)
        return predictions.scorer.difference(gaps, self.comparisons)


def _rank(candidate: Candidate) -> tuple[int, float]:
    precision = candidate.average_precision
    return _ORDER.index(candidate.status), -precision.value if precision else 0.0

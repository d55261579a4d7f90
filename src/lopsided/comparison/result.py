"""What `compare` returns: frozen results that turn into plain data."""

from dataclasses import dataclass, fields
from typing import Any, Literal

from lopsided._folds.splits import Folds
from lopsided._runtime.json_data import json_data
from lopsided._scoring.groups import GroupScore
from lopsided._scoring.intervals import Interval
from lopsided._scoring.results import Counts, Promise, Scores
from lopsided.comparison._frames import Tested, leaderboard_frame
from lopsided.diagnosis._guards.checks import SideScore
from lopsided.model._record import Driver
lazy from lopsided._report.comparison_plots import plot
lazy from lopsided._report.page import notebook_html
lazy from lopsided._report.text import describe
lazy from lopsided.diagnosis import Diagnosis
lazy from lopsided.model import TableClassifier

Verdict = Literal["treat", "untreated", "no_signal"]
Status = Literal["recommended", "tied", "worse", "dropped", "failed"]


@dataclass(frozen=True)
class Candidate:
    """A learner with a treatment, where "none" is no treatment.

    `difference` is its average precision less that of the best untreated candidate on the same
    rows; `treatment_effect` is the same against its own learner, untreated. Both intervals allow
    for overlapping folds and for the number of candidates. All figures come from the same rows.
    `at_half` is for its uncalibrated probabilities cut at 0.5, as a plain `predict` would do.
    One that failed, or was dropped as the time ran out, has no scores but a `reason`.
    """

    name: str
    learner: str
    treatment: str
    status: Status
    reason: str | None = None
    average_precision: Interval | None = None
    scores: Scores | None = None
    difference: Interval | None = None
    treatment_effect: Interval | None = None
    folds: int = 0
    at_half: Counts | None = None
    at_own_threshold: Counts | None = None


@dataclass(frozen=True)
class Treatment:
    """`sampler` is a class name in `module`, and `parameters` suit the whole table."""

    name: str
    description: str
    sampler: str | None
    module: str | None
    parameters: dict[str, Any]


@dataclass(frozen=True)
class Decision:
    """How probabilities become decisions.

    `kind` is cost, capacity, min_recall, min_precision, f1 or balanced. `threshold` is None if it
    differs by row (`per_row`), or if one of several classes is chosen without a threshold.
    """

    kind: str
    description: str
    threshold: float | None
    per_row: bool


@dataclass(frozen=True)
class Curves:
    """Points for the positive class of the candidate `name`.

    `precision_recall` holds (recall, precision), `calibration` (mean probability, share positive,
    rows), and `cost` (one threshold for all rows, cost per row); it is empty without costs.
    """

    name: str
    precision_recall: tuple[tuple[float, float], ...]
    calibration: tuple[tuple[float, float, int], ...]
    cost: tuple[tuple[float, float], ...]


@dataclass(frozen=True)
class Leak:
    """Columns that may give the label away, and that the models did use.

    `severity` is that of the finding: "info" where a column may just be a very good one.
    """

    columns: tuple[str, ...]
    severity: str
    message: str
    advice: str


@dataclass(frozen=True)
class LeftOut:
    name: str
    reason: str


@dataclass(frozen=True)
class ClassCount:
    label: Any
    count: int


@dataclass(frozen=True, repr=False)
class Comparison:
    """The outcome of `compare`.

    `headline` says what decides the case, and `holds_for` which rows the figures are about.
    `questions` are those that only the user can answer. With costs, `baseline` is the cheaper of
    flagging "nobody" and "everybody". `held_back` holds the scores on the rows given as `test`.
    `summary` is the verdict in words. `recommended` and `best_untreated` name candidates, which
    come best first. `classes` come rarest first. `chance` is the average precision of guessing.
    `curves` holds the winner's, then the best untreated candidate's if that is another.
    `rows_used` is less than `rows` where a weighted sample stands for a large table.
    `lopsided.model.TableClassifier(**recipe).fit(X, y)` makes `model` again.
    `drivers` are the columns that the model uses, most important first. `by_group` has the scores
    in each group of the columns given as `by`, and `by_segment` those in the diagnosis's segments.
    `diagnosis` is the one that was made or given, if any.
    """

    headline: str
    holds_for: str
    questions: tuple[str, ...]
    leaks: tuple[Leak, ...]
    verdict: Verdict
    summary: str
    positive: Any
    recommended: str
    best_untreated: str
    rows: int
    rows_used: int
    subjects: int | None
    classes: tuple[ClassCount, ...]
    chance: float
    decision: Decision
    promise: Promise
    baseline: str | None
    side_scores: tuple[SideScore, ...]
    candidates: tuple[Candidate, ...]
    treatments: tuple[Treatment, ...]
    curves: tuple[Curves, ...]
    folds: Folds
    left_out: tuple[LeftOut, ...]
    notes: tuple[str, ...]
    recipe: dict[str, Any]
    model: TableClassifier
    diagnosis: Diagnosis | None
    _tested: Tested
    drivers: tuple[Driver, ...]
    by_group: tuple[GroupScore, ...]
    by_segment: tuple[GroupScore, ...]
    held_back: Promise | None = None

    @property
    def winner(self) -> Candidate:
        return next(each for each in self.candidates if each.name == self.recommended)

    def to_dict(self) -> dict[str, Any]:
        """All but the model and the diagnosis, as data that strict JSON can hold."""
        names = [x.name for x in fields(self) if x.name not in ("model", "diagnosis", "_tested")]
        return {name: json_data(getattr(self, name)) for name in names}

    def leaderboard(self) -> Any:
        """Give the candidates as a frame, best first.

        Returns
        -------
        DataFrame
            Of pandas if `X` was, and else of polars. Each interval has `_low` and `_high` columns.
        """
        return leaderboard_frame(self.candidates, self._tested)

    def out_of_fold(self) -> Any:
        """Give the predictions behind the promise, each from a model that never saw its row.

        Returns
        -------
        DataFrame
            Of pandas, with its index, if `X` was; and else of polars. It has `row` (the position
            in `X`), `fold`, `label`, `probability` and `prediction`, and with several classes a
            probability for each. Rows that no fold tested are absent.
        """
        return self._tested.frame()

    def plot(self, kind: str = "candidates") -> Any:

        return plot(self, kind)

    def _repr_html_(self) -> str:

        return notebook_html(self)

    def __str__(self) -> str:

        return describe(self)

    def __repr__(self) -> str:
        return (
            f"<Comparison of {len(self.candidates)} candidates: {self.verdict}, "
            f"{self.recommended!r}, average precision "
            f"{self.promise.scores.average_precision.value:.3f}>"
        )

"""What `compare` returns: frozen results that turn into plain data."""

from dataclasses import dataclass, fields
from typing import Any, Literal

from lopsided._folds.splits import Folds
from lopsided._runtime.json_data import json_data
from lopsided._scoring.groups import GroupScore
from lopsided._scoring.intervals import Interval
from lopsided._scoring.results import Counts, Promise, Scores
from lopsided.comparison._frames import TestedRows, leaderboard_frame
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
    """A learner with a treatment, and how it did.

    All figures come from the same rows. Intervals of differences allow for overlapping folds and
    for the number of candidates.

    Attributes
    ----------
    name, learner, treatment : str
        What it is. The treatment "none" is no treatment.
    status : str
        "recommended", "tied", "worse", "failed", or "dropped" as the time ran out.
    reason : str or None
        Why one that failed or was dropped has no scores.
    average_precision : Interval or None
        Out of fold.
    scores : Scores or None
        All its scores, under its own rule.
    difference : Interval or None
        Its average precision less that of the best untreated candidate.
    treatment_effect : Interval or None
        The same against its own learner, untreated.
    folds : int
        The folds that it was tested on.
    at_half, at_own_threshold : Counts or None
        With its uncalibrated probabilities cut at 0.5, as a plain `predict` would do; and under its
        own rule.

    Examples
    --------
    >>> from lopsided import compare
    >>> from lopsided.datasets import make_example
    >>> X, y = make_example("overlap")
    >>> found = compare(X, y, miss_cost=9, learners="logistic", samplers=[])
    >>> found.winner.name, found.winner.status
    ('logistic, untreated', 'recommended')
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
    """A treatment that was tried.

    Attributes
    ----------
    name, description : str
        What it is.
    sampler, module : str or None
        The class that applies it, and where that is.
    parameters : dict
        For that class, to suit the whole table.

    Examples
    --------
    >>> from lopsided import compare
    >>> from lopsided.datasets import make_example
    >>> X, y = make_example("overlap")
    >>> found = compare(X, y, learners="logistic", samplers=["smote"])
    >>> found.treatments[-1].sampler
    'SMOTE'
    """

    name: str
    description: str
    sampler: str | None
    module: str | None
    parameters: dict[str, Any]


@dataclass(frozen=True)
class Decision:
    """How probabilities become decisions.

    Attributes
    ----------
    kind : str
        "cost", "capacity", "min_recall", "min_precision", "f1" or "balanced".
    description : str
        The rule in words.
    threshold : float or None
        None if it differs by row, or if one of several classes is chosen without one.
    per_row : bool
        Whether each row has its own threshold, from its costs.

    Examples
    --------
    >>> from lopsided import compare
    >>> from lopsided.datasets import make_example
    >>> X, y = make_example("overlap")
    >>> found = compare(X, y, miss_cost=9, learners="logistic", samplers=[])
    >>> found.decision.kind, found.decision.threshold
    ('cost', 0.1)
    """

    kind: str
    description: str
    threshold: float | None
    per_row: bool


@dataclass(frozen=True)
class Curves:
    """The curves of one candidate, for the positive class.

    Attributes
    ----------
    name : str
        The candidate.
    precision_recall : tuple of tuples
        Each is (recall, precision).
    calibration : tuple of tuples
        Each is (mean probability, share positive, rows).
    cost : tuple of tuples
        Each is (one threshold for all rows, cost per row). Empty without costs.

    Examples
    --------
    >>> from lopsided import compare
    >>> from lopsided.datasets import make_example
    >>> X, y = make_example("overlap")
    >>> found = compare(X, y, miss_cost=9, learners="logistic", samplers=[])
    >>> sum(rows for _, _, rows in found.curves[0].calibration)
    500
    """

    name: str
    precision_recall: tuple[tuple[float, float], ...]
    calibration: tuple[tuple[float, float, int], ...]
    cost: tuple[tuple[float, float], ...]


@dataclass(frozen=True)
class Leak:
    """Columns that may give the label away, and that the models did use.

    Attributes
    ----------
    columns : tuple of str
        Their names.
    severity : str
        That of the finding: "info" where a column may just be a very good one.
    message, advice : str
        What was seen, and what to do.

    Examples
    --------
    >>> from lopsided import compare
    >>> from lopsided.datasets import make_example
    >>> X, y = make_example("overlap")
    >>> found = compare(X, y, miss_cost=9, learners="logistic", samplers=[])
    >>> [leak.columns for leak in found.leaks]
    []
    """

    columns: tuple[str, ...]
    severity: str
    message: str
    advice: str


@dataclass(frozen=True)
class LeftOut:
    """A column that no model uses.

    Attributes
    ----------
    name, reason : str
        Which, and why.

    Examples
    --------
    >>> from lopsided import compare
    >>> from lopsided.datasets import make_example
    >>> X, y = make_example("overlap")
    >>> found = compare(X, y, drop="x1", learners="logistic", samplers=[])
    >>> found.left_out
    (LeftOut(name='x1', reason='it was dropped'),)
    """

    name: str
    reason: str


@dataclass(frozen=True)
class ClassCount:
    """The size of a class.

    Attributes
    ----------
    label : object
        The class.
    count : int
        Its rows.

    Examples
    --------
    >>> from lopsided import compare
    >>> from lopsided.datasets import make_example
    >>> X, y = make_example("overlap")
    >>> found = compare(X, y, miss_cost=9, learners="logistic", samplers=[])
    >>> found.classes[0]
    ClassCount(label=0, count=26)
    """

    label: Any
    count: int


@dataclass(frozen=True, repr=False)
class Comparison:
    """The outcome of `compare`. It prints as text, and shows in a notebook.

    Attributes
    ----------
    headline, holds_for : str
        What decides the case, and which rows the figures are about.
    questions : tuple of str
        Those that only the user can answer.
    leaks : tuple of Leak
        Columns in use that may have spoiled the result.
    verdict : {"treat", "untreated", "no_signal"}
        Whether a treatment helped.
    summary : str
        The verdict in words.
    positive : object
        The class that matters.
    recommended, best_untreated : str
        The names of those candidates.
    rows, rows_used : int
        The second is less where a weighted sample stands for a large table.
    subjects : int or None
        Their count, if rows share any.
    classes : tuple of ClassCount
        Rarest first.
    chance : float
        The average precision of guessing.
    decision : Decision
        The rule.
    promise : Promise
        What to expect on new rows.
    baseline : str or None
        With costs, the cheaper of flagging "nobody" and "everybody".
    side_scores : tuple of SideScore
        What is scored where the promise does not apply.
    candidates : tuple of Candidate
        Best first. `winner` is the recommended one.
    treatments : tuple of Treatment
        Those that were tried.
    curves : tuple of Curves
        The winner's, then the best untreated candidate's if that is another.
    folds : Folds
        How the rows were split.
    left_out : tuple of LeftOut
        The columns that no model uses.
    notes : tuple of str
        What else was decided on the way.
    recipe : dict
        `lopsided.model.TableClassifier(**recipe).fit(X, y)` makes `model` again.
    model : TableClassifier
        The recommended model, fitted on the rows in use.
    diagnosis : Diagnosis or None
        The one that was made or given.
    drivers : tuple of Driver
        The columns that the model uses, most important first.
    by_group, by_segment : tuple of GroupScore
        The scores in each group of the columns given as `by`, and in each segment of the diagnosis.
    held_back : Promise or None
        The scores on the rows given as `test`.

    Examples
    --------
    >>> from lopsided import compare
    >>> from lopsided.datasets import make_example
    >>> X, y = make_example("overlap")
    >>> found = compare(X, y, miss_cost=9, learners="logistic", samplers=[])
    >>> found.verdict, found.model.predict(X).shape
    ('untreated', (500,))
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
    _tested: TestedRows
    drivers: tuple[Driver, ...]
    by_group: tuple[GroupScore, ...]
    by_segment: tuple[GroupScore, ...]
    held_back: Promise | None = None

    @property
    def winner(self) -> Candidate:
        return next(each for each in self.candidates if each.name == self.recommended)

    def to_dict(self) -> dict[str, Any]:
        """All but the model and the diagnosis, as data that strict JSON can hold.

        Returns
        -------
        dict
            Of lists, text, numbers and None.
        """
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
        """Draw one of the report's pictures.

        Parameters
        ----------
        kind : str, default="candidates"
            Or "resampling", "precision_recall", "calibration", "cost", "net_benefit" or "drivers".

        Returns
        -------
        matplotlib.figure.Figure
            It is not shown or saved.
        """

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

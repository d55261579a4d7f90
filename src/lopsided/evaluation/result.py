"""What `evaluate` returns."""

from dataclasses import dataclass
from typing import Any, Literal

from lopsided._runtime.json_data import json_data
from lopsided._scoring.groups import GroupScore
from lopsided._scoring.intervals import Interval
from lopsided._scoring.results import Scores
lazy from lopsided._report.page import notebook_html
lazy from lopsided._report.text import describe

Status = Literal["ok", "drifted", "degraded"]


@dataclass(frozen=True)
class ColumnDrift:
    """How far a column, or the score, has moved since training.

    Attributes
    ----------
    column : str
        Its name, or "probability".
    psi : float
        The population stability index.
    by_chance : float
        The most that samples of these sizes would show without any drift.
    use : float
        The column's share of the model's importance.
    weighted_psi : float
        `psi` times `use`.
    is_drifted : bool
        Whether it counts towards the status.
    change : str
        The range or level whose share moved most, in words.

    Examples
    --------
    >>> from lopsided import compare, evaluate
    >>> from lopsided.datasets import make_example
    >>> X, y = make_example("overlap")
    >>> found = evaluate(compare(X, y, learners="logistic", samplers=[]), X, y)
    >>> any(each.is_drifted for each in found.drift)
    False
    """

    column: str
    psi: float
    by_chance: float
    use: float
    weighted_psi: float
    is_drifted: bool
    change: str


@dataclass(frozen=True)
class Check:
    """A figure on the new rows beside the promised one, if the model records a promise.

    Attributes
    ----------
    name : str
        A key of the model's `promise_`; or "rare_share", which the probabilities promise.
    promised, real : Interval
        The two figures.
    is_worse : bool
        Whether it is clearly worse, and so counts towards the status.

    Examples
    --------
    >>> from lopsided import compare, evaluate
    >>> from lopsided.datasets import make_example
    >>> X, y = make_example("overlap")
    >>> found = evaluate(compare(X, y, learners="logistic", samplers=[]), X, y)
    >>> [each.name for each in found.checks if each.is_worse]
    []
    """

    name: str
    promised: Interval | None
    real: Interval
    is_worse: bool


@dataclass(frozen=True)
class CalibrationBin:
    """Rows with like probabilities.

    Attributes
    ----------
    predicted, actual : float
        Their mean probability, and the share of them that were rare.
    rows : int
        How many they are.

    Examples
    --------
    >>> from lopsided import compare, evaluate
    >>> from lopsided.datasets import make_example
    >>> X, y = make_example("overlap")
    >>> found = evaluate(compare(X, y, learners="logistic", samplers=[]), X, y)
    >>> sum(each.rows for each in found.calibration)
    500
    """

    predicted: float
    actual: float
    rows: int


@dataclass(frozen=True, repr=False)
class Evaluation:
    """The outcome of `evaluate`.

    Attributes
    ----------
    status : {"ok", "drifted", "degraded"}
        "degraded" needs labels, and outranks "drifted".
    headline : str
        The status in words.
    reasons : tuple of str
        What led to it.
    positive : label
        The class that is flagged.
    rows, labelled_rows : int
        How many rows were checked, and how many had a label.
    drift : tuple of ColumnDrift
        Largest `psi` first.
    score_drift : ColumnDrift or None
        The same for the probability.
    scores : Scores or None
        None without labels.
    checks : tuple of Check
        Real against promised figures. Without labels, only the share that is flagged.
    calibration : tuple of CalibrationBin
        Empty without labels.
    by_period, by_group : tuple of GroupScore
        The scores in each period, and in each group of the columns given as `by`.
    made, data_hash : str or None
        The day on which the model was trained, and the hash of its rows.
    notes : tuple of str
        What could not be checked.

    Examples
    --------
    >>> from lopsided import compare, evaluate
    >>> from lopsided.datasets import make_example
    >>> X, y = make_example("overlap")
    >>> found = evaluate(compare(X, y, learners="logistic", samplers=[]), X, y)
    >>> found.status
    'ok'
    """

    status: Status
    headline: str
    reasons: tuple[str, ...]
    positive: Any
    rows: int
    labelled_rows: int
    drift: tuple[ColumnDrift, ...]
    score_drift: ColumnDrift | None
    scores: Scores | None
    checks: tuple[Check, ...]
    calibration: tuple[CalibrationBin, ...]
    by_period: tuple[GroupScore, ...]
    by_group: tuple[GroupScore, ...]
    made: str | None
    data_hash: str | None
    notes: tuple[str, ...]

    def to_dict(self) -> dict[str, Any]:
        """Everything, as data that strict JSON can hold.

        Returns
        -------
        dict
            Of lists, text, numbers and None.
        """
        return json_data(self)

    def _repr_html_(self) -> str:
        return notebook_html(self)

    def __str__(self) -> str:
        return describe(self)

    def __repr__(self) -> str:
        return f"<Evaluation of {self.rows:,} rows: {self.status}>"

"""What a diagnosis holds. All of it is plain data; `_report` words and draws it."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from lopsided._data.profile import ColumnProfile
from lopsided._runtime.json_data import json_data
from lopsided._runtime.parameters import check_parameters, whole
from lopsided.diagnosis._segments import Segment
lazy from lopsided._report.diagnosis_plots import plot
lazy from lopsided._report.page import notebook_html
lazy from lopsided._report.text import describe
lazy from lopsided.diagnosis._row_table import row_table
lazy from lopsided.diagnosis._suspects import Suspects

SEVERITIES = ("none", "info", "medium", "high")
ROW_TYPES = ("safe", "borderline", "rare", "outlier")


@dataclass(frozen=True)
class Finding:
    """Something to know about the table.

    Attributes
    ----------
    code : str
        Its kind, such as "overlap" or "leakage".
    severity : {"info", "medium", "high"}
        How much it matters.
    message, advice : str
        What was seen, and what to do.
    label : object
        The class that it is about, if any.
    columns : tuple of str
        The columns that it is about.
    gain : float or None
        About how much average precision fixing it would add, where that was measured.

    Examples
    --------
    >>> from lopsided import diagnose
    >>> from lopsided.datasets import make_example
    >>> X, y = make_example("noise")
    >>> found = diagnose(X, y)
    >>> "noise" in [each.code for each in found.findings]
    True
    """

    code: str
    severity: str
    message: str
    advice: str
    label: Any = None
    columns: tuple[str, ...] = ()
    gain: float | None = None


@dataclass(frozen=True)
class Factor:
    """One of the seven difficulties, whether or not the table has it.

    Attributes
    ----------
    code : str
        As for a finding.
    severity : {"none", "info", "medium", "high"}
        "none" where there is nothing to fear.
    message : str
        What was seen.

    Examples
    --------
    >>> from lopsided import diagnose
    >>> from lopsided.datasets import make_example
    >>> X, y = make_example("overlap")
    >>> found = diagnose(X, y)
    >>> len(found.factors)
    7
    """

    code: str
    severity: str
    message: str


@dataclass(frozen=True)
class ClassSummary:
    """The measures of one class against all others.

    A measure is None where the class is too small for it. Only the positive class and other rare
    ones have the quick model's figures.

    Attributes
    ----------
    label : object
        The class.
    count : int
        Its rows.
    overlap, noise : int
        Rows whose k nearest hold their own class and another; and none of their own.
    outliers, clusters : int
        Its rows that lie far from every class, and its separate clusters.
    types : dict
        The rows that are "safe", "borderline", "rare" and "outlier", by their neighbours.
    cluster_sizes : tuple of int
        Largest first.
    cluster_imbalance : float
        The largest over the smallest.
    cluster_columns : tuple of str
        Those in which the clusters differ most.
    misplaced : int
        The rows whose label is probably wrong.
    corrected_overlap : float or None
        Its nearest-neighbour error if the rest were thinned to its size.
    balanced_error : float or None
        The mean of the quick model's miss and false-alarm rates.
    imbalance_impact, n2, n3 : float or None
        The Bayes imbalance impact index, and Ho and Basu's measures.
    best_column, best_column_auc : str, float or None
        The column that alone tells the class best, and its ROC AUC.
    average_precision, roc_auc : float or None
        The quick model's.
    wrongly_in, wrongly_out : float or None
        The share of rows with the label that belong to the rest, and of the class's true rows that
        have another label. None where that cannot be told from overlap.

    Examples
    --------
    >>> from lopsided import diagnose
    >>> from lopsided.datasets import make_example
    >>> X, y = make_example("overlap")
    >>> found = diagnose(X, y)
    >>> found.classes[0].label, found.classes[0].count
    (0, 26)
    """

    label: Any
    count: int
    overlap: int
    noise: int
    outliers: int
    clusters: int
    types: dict[str, int]  # Rows of each of ROW_TYPES.
    cluster_sizes: tuple[int, ...] = ()
    cluster_imbalance: float = 1.0
    cluster_columns: tuple[str, ...] = ()
    misplaced: int = 0
    corrected_overlap: float | None = None
    balanced_error: float | None = None
    imbalance_impact: float | None = None
    n2: float | None = None
    n3: float | None = None
    best_column: str | None = None
    best_column_auc: float | None = None
    average_precision: float | None = None
    roc_auc: float | None = None
    wrongly_in: float | None = None
    wrongly_out: float | None = None


class _Suspect(NamedTuple):
    row: int
    label: Any
    reason: str


class Suspect(_Suspect):
    """A row worth a second look. It unpacks as `row`, `label` and `reason`.

    Attributes
    ----------
    row : int
        Its position, from 0.
    label : object
        The label that it has.
    reason : str
        What speaks against it.
    chance : float
        That of a wrong label.
    columns : tuple of str
        Those that the reason names.

    Examples
    --------
    >>> from lopsided import diagnose
    >>> from lopsided.datasets import make_example
    >>> X, y = make_example("noise")
    >>> found = diagnose(X, y)
    >>> found.suspicious_rows(1)[0].chance > 0.9
    True
    """

    chance: float = 0.0
    columns: tuple[str, ...] = ()


@dataclass(frozen=True)
class CurvePoint:
    """A point of the learning curve.

    Attributes
    ----------
    rare_rows : int
        How many a quick model learned from.
    average_precision : float
        What it then scored.

    Examples
    --------
    >>> from lopsided import diagnose
    >>> from lopsided.datasets import make_example
    >>> X, y = make_example("overlap")
    >>> found = diagnose(X, y)
    >>> found.learning_curve[-1].rare_rows
    26
    """

    rare_rows: int
    average_precision: float


@dataclass(frozen=True, eq=False)
class RowDetails:
    """One entry for each input row in `rows`: all of them, unless a large table was sampled.

    A blank label has -1, False or NaN throughout.
    """

    rows: np.ndarray
    class_codes: np.ndarray  # Positions in `Diagnosis.classes`.
    types: np.ndarray  # Positions in ROW_TYPES.
    overlap: np.ndarray
    noise: np.ndarray
    misplaced: np.ndarray
    chances: np.ndarray  # Of a wrong label.
    segments: np.ndarray  # Positions in `Diagnosis.segments`; -1 for a row in none.
    outlier: np.ndarray
    outlier_score: np.ndarray
    clusters: np.ndarray  # From 0 in each class, largest first; -1 for a row in none.
    nearest_other: np.ndarray
    other_class: np.ndarray  # The one that a doubted row resembles.
    coordinates: np.ndarray
    suspects: Suspects
    index: Any = None  # That of a pandas input.


@dataclass(frozen=True)
class Diagnosis:
    """Why a table's rare class is hard to learn. It prints as text, and shows in a notebook.

    Attributes
    ----------
    rows : int
        Those of the table.
    imbalance_ratio : float
        The largest class over the smallest.
    positive : object
        The class that matters.
    columns : tuple
        Each column's `name`, `kind`, `missing` cells, `role`, and the `reason` if it is left out.
    classes : tuple of ClassSummary
        Rarest first.
    findings : tuple of Finding
        By severity, and then by what fixing them would gain.
    factors : tuple of Factor
        All seven difficulties, including those that are fine.
    notes : tuple of str
        What was left out or sampled.
    measures : dict
        Those of the whole table.
    segments : tuple of Segment
        Rules for where the positive rows are.
    learning_curve : tuple of CurvePoint
        From a quarter, a half and all of the positive rows.
    idle_columns : tuple of str
        Those in which no sign of the positive class shows.
    details : object
        The arrays behind `row_table`. They may change in any release.

    Examples
    --------
    >>> from lopsided import diagnose
    >>> from lopsided.datasets import make_example
    >>> X, y = make_example("overlap")
    >>> found = diagnose(X, y)
    >>> found.findings[0].code
    'overlap'
    """

    rows: int
    imbalance_ratio: float
    positive: Any
    columns: tuple[ColumnProfile, ...]
    classes: tuple[ClassSummary, ...]
    findings: tuple[Finding, ...]
    factors: tuple[Factor, ...]
    notes: tuple[str, ...]
    measures: dict[str, float | None]  # Those of the whole table.
    segments: tuple[Segment, ...]
    learning_curve: tuple[CurvePoint, ...]
    idle_columns: tuple[str, ...]
    details: RowDetails = field(compare=False)

    @property
    def class_codes(self) -> np.ndarray:
        """Each row's position in `classes`, or -1 for a blank label."""
        return self.details.class_codes

    @property
    def coordinates(self) -> np.ndarray:
        """A map of the rows, n x 2, that shows the positive class against the rest."""
        return self.details.coordinates

    def to_dict(self) -> dict[str, Any]:
        """Everything but the single rows, as data that strict JSON can hold.

        Returns
        -------
        dict
            Of lists, text, numbers and None.
        """
        parts = ("columns", "classes", "findings", "factors", "segments", "learning_curve")
        return json_data(
            {"rows": self.rows, "imbalance_ratio": self.imbalance_ratio, "positive": self.positive}
            | {name: getattr(self, name) for name in parts}
            | {"idle_columns": self.idle_columns, "measures": self.measures, "notes": self.notes}
        )

    def row_table(self) -> Any:
        """Give each row's type, cluster, segment and chance of a wrong label.

        Returns
        -------
        DataFrame
            Of pandas, with its index, for pandas input; and else of polars.
        """

        return row_table(self.details, [each.label for each in self.classes])

    def suspicious_rows(self, n: int = 10) -> list[Suspect]:
        """List rows by their chance of a wrong label; then those far from every class.

        Parameters
        ----------
        n : int, default=10
            The most to list.

        Returns
        -------
        list of Suspect
            The most suspicious first.
        """
        check_parameters("suspicious_rows", {"n": n}, {"n": whole(0)})
        return list(map(self._suspect, range(min(n, len(self.details.suspects.entries)))))

    def _suspect(self, rank: int) -> Suspect:
        details = self.details
        row, (columns, cells) = details.suspects.entries[rank], details.suspects.evidence(rank)
        if rank < details.suspects.doubted:
            host, chance = self.classes[details.other_class[row]].label, details.chances[row]
            reason = (
                f"looks like class {host!r} (a {min(chance, 0.99):.0%} chance of a wrong label)"
            )
        else:
            reason = f"lies {details.outlier_score[row]:,.0f} times as far out as is usual"
        label = self.classes[details.class_codes[row]].label
        found = Suspect(int(details.rows[row]), label, f"{reason}: {cells}" if cells else reason)
        found.chance, found.columns = float(details.chances[row]), columns
        return found

    def plot(self, kind: str = "map", color: str = "class") -> Any:
        """Draw one of the report's pictures.

        Parameters
        ----------
        kind : {"map", "counts", "types", "learning_curve"}, default="map"
            The picture.
        color : {"class", "type", "cluster"}, default="class"
            What the map's colours show.

        Returns
        -------
        matplotlib.figure.Figure
            It is not shown or saved.
        """

        return plot(self, kind, color)

    def _repr_html_(self) -> str:
        return notebook_html(self)

    def __str__(self) -> str:
        return describe(self)

    def __repr__(self) -> str:
        serious = dict.fromkeys(each.code for each in self.findings if each.severity != "info")
        found = ", ".join(serious) or "nothing serious"
        return f"<Diagnosis of {self.rows:,} rows at {self.imbalance_ratio:.3g} to 1: {found}>"

"""What a diagnosis holds. Everything here is plain data; drawing and wording live in `report`."""

from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple

import numpy as np

from lopsided._data.profile import ColumnProfile
from lopsided._runtime.json_data import json_data
from lopsided._runtime.parameters import check_parameters, whole

SEVERITIES = ("none", "info", "medium", "high")
ROW_TYPES = ("safe", "borderline", "rare", "outlier")


@dataclass(frozen=True)
class Finding:
    """Something to know about the table. `severity` is info, medium or high."""

    code: str
    severity: str
    message: str
    advice: str
    label: Any = None
    columns: tuple[str, ...] = ()


@dataclass(frozen=True)
class Factor:
    """One of the seven difficulties. Its `severity` is "none" where there is nothing to fear."""

    code: str
    severity: str
    message: str


@dataclass(frozen=True)
class ClassSummary:
    """The measures of one class against all others; None where a class is too small for one.

    `overlap` counts rows whose k nearest hold their own class and another, and `noise` those whose
    k nearest hold none of their own. `corrected_overlap` and `misplaced` allow for class size.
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
    balanced_error: float | None = None  # Only for the positive class and other rare ones.
    imbalance_impact: float | None = None
    n2: float | None = None
    n3: float | None = None
    best_column: str | None = None
    best_column_auc: float | None = None


class Suspect(NamedTuple):
    """A row worth a second look. `row` counts from 0."""

    row: int
    label: Any
    reason: str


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
    outlier: np.ndarray
    outlier_score: np.ndarray
    clusters: np.ndarray  # From 0 in each class, largest first; -1 for a row in none.
    nearest_other: np.ndarray
    other_class: np.ndarray  # That of the nearest other row.
    coordinates: np.ndarray
    suspects: np.ndarray  # The entries of misplaced rows and outliers, most suspicious first.
    index: Any = None  # That of a pandas input.


@dataclass(frozen=True)
class Diagnosis:
    """Why a table's rare class is hard to learn. `classes` come rarest first."""

    rows: int
    imbalance_ratio: float
    positive: Any
    columns: tuple[ColumnProfile, ...]
    classes: tuple[ClassSummary, ...]
    findings: tuple[Finding, ...]
    factors: tuple[Factor, ...]
    notes: tuple[str, ...]
    measures: dict[str, float | None]  # Those of the whole table.
    details: RowDetails = field(compare=False)

    @property
    def class_codes(self) -> np.ndarray:
        """Each row's position in `classes`, or -1 for a blank label."""
        return self.details.class_codes

    @property
    def coordinates(self) -> np.ndarray:
        """A linear map of the rows, n x 2, that shows the positive class against the rest."""
        return self.details.coordinates

    def to_dict(self) -> dict[str, Any]:
        """Everything but the single rows, as data that strict JSON can hold."""
        parts = ("columns", "classes", "findings", "factors")
        return json_data(
            {"rows": self.rows, "imbalance_ratio": self.imbalance_ratio, "positive": self.positive}
            | {name: [asdict(each) for each in getattr(self, name)] for name in parts}
            | {"measures": self.measures, "notes": self.notes}
        )

    def row_table(self) -> Any:
        """One row for each input row: a pandas frame for pandas input, otherwise a polars one."""
        from lopsided.diagnosis._row_table import row_table

        return row_table(self.details, [each.label for each in self.classes])

    def suspicious_rows(self, n: int = 10) -> list[Suspect]:
        """Up to `n` rows that are misplaced or far from every class, most suspicious first."""
        check_parameters("suspicious_rows", {"n": n}, {"n": whole(0)})
        return [self._suspect(row) for row in self.details.suspects[:n].tolist()]

    def _suspect(self, row: int) -> Suspect:
        details = self.details
        if details.misplaced[row]:
            host = self.classes[details.other_class[row]].label
            reason = f"lies deep among rows of class {host!r}, so its label may be wrong"
        else:
            score = details.outlier_score[row]
            reason = f"lies {score:.3g} times as far from the nearest class as is usual"
        return Suspect(int(details.rows[row]), self.classes[details.class_codes[row]].label, reason)

    def plot(self, kind: str = "map", color: str = "class") -> Any:
        """A matplotlib figure of the diagnosis."""
        from lopsided._report.diagnosis_plots import plot

        return plot(self, kind, color)

    def _repr_html_(self) -> str:
        from lopsided._report.page import notebook_html

        return notebook_html(self)

    def __str__(self) -> str:
        from lopsided._report.text import describe

        return describe(self)

    def __repr__(self) -> str:
        serious = dict.fromkeys(each.code for each in self.findings if each.severity != "info")
        found = ", ".join(serious) or "nothing serious"
        return f"<Diagnosis of {self.rows:,} rows at {self.imbalance_ratio:.3g} to 1: {found}>"

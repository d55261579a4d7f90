"""What a diagnosis holds. Everything here is plain data; drawing and wording live in `report`."""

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
    """Something to know about the table. `severity` is info, medium or high.

    `gain` is about how much average precision fixing it would add, where that was measured.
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
    """One of the seven difficulties. Its `severity` is "none" where there is nothing to fear."""

    code: str
    severity: str
    message: str


@dataclass(frozen=True)
class ClassSummary:
    """The measures of one class against all others; None where a class is too small for one.

    `overlap` counts rows whose k nearest hold their own class and another, and `noise` those whose
    k nearest hold none of their own. `corrected_overlap` allows for class size.

    The positive class and other rare ones have the quick model's figures too. `wrongly_in` is the
    share of rows with the label that belong to the rest, and `wrongly_out` the share of the class's
    true rows that have another label; each is None where it cannot be told from overlap.
    `misplaced` counts the rows whose label is probably wrong.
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
    """A row worth a second look. It unpacks as `row` (from 0), `label` and `reason`.

    `chance` is that of a wrong label, and `columns` are those that the reason names.
    """

    chance: float = 0.0
    columns: tuple[str, ...] = ()


@dataclass(frozen=True)
class CurvePoint:
    """A quick model's average precision when it learns from so many rare rows."""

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
    """Why a table's rare class is hard to learn. `classes` come rarest first.

    `findings` come by severity, and then by what fixing them would gain. `segments`,
    `learning_curve` and `idle_columns` are those of the positive class.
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
        """Everything but the single rows, as data that strict JSON can hold."""
        parts = ("columns", "classes", "findings", "factors", "segments", "learning_curve")
        return json_data(
            {"rows": self.rows, "imbalance_ratio": self.imbalance_ratio, "positive": self.positive}
            | {name: getattr(self, name) for name in parts}
            | {"idle_columns": self.idle_columns, "measures": self.measures, "notes": self.notes}
        )

    def row_table(self) -> Any:
        """One row for each input row: a pandas frame for pandas input, otherwise a polars one."""

        return row_table(self.details, [each.label for each in self.classes])

    def suspicious_rows(self, n: int = 10) -> list[Suspect]:
        """Up to `n` rows, by their chance of a wrong label; then those far from every class."""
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
        """A matplotlib figure of the diagnosis."""

        return plot(self, kind, color)

    def _repr_html_(self) -> str:

        return notebook_html(self)

    def __str__(self) -> str:

        return describe(self)

    def __repr__(self) -> str:
        serious = dict.fromkeys(each.code for each in self.findings if each.severity != "info")
        found = ", ".join(serious) or "nothing serious"
        return f"<Diagnosis of {self.rows:,} rows at {self.imbalance_ratio:.3g} to 1: {found}>"

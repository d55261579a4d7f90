"""All that a fitted model knows, and how it scores a table."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from lopsided._data import Table
from lopsided._runtime.threads import in_threads, spans
from lopsided.exceptions import InputError
from lopsided.model._calibration import calibrate
from lopsided.model._cells import InputColumn, column_names, find_columns, read_cells, read_numbers
from lopsided.model._drift import Drift, measure_drift, warn_of_drift
from lopsided.model._encoding import Encoder
from lopsided.model._members import Member
from lopsided.model._rule import Rule, checked_costs

_BLOCK_ROWS = 8_192


@dataclass(frozen=True)
class Fitted:
    """`names` lists every column of the training table, and `features` those that are used.

    Each class has a usual cost, which stands in where it has no cost column or that is blank.
    """

    names: list[str]
    named: bool
    features: list[InputColumn]
    ranges: np.ndarray
    encoder: Encoder
    members: list[Member]
    calibration: np.ndarray
    classes: np.ndarray
    positive: int
    usual_costs: np.ndarray
    cost_columns: list[str | None]
    rule: Rule

    def probabilities(self, table: Table) -> tuple[np.ndarray, Drift]:
        positions = self._locate(table, [column.name for column in self.features])
        cells = read_cells(table, self.features, positions)
        matrix = self.encoder.transform(cells)

        def score(span: slice) -> np.ndarray:
            each = [member.log_odds(matrix[span], len(self.classes)) for member in self.members]
            return calibrate(np.stack(each, axis=2), self.calibration)

        parts = in_threads(score, spans(table.n_rows, _BLOCK_ROWS))
        return np.concatenate(list(parts)), measure_drift(cells, self.encoder, self.ranges)

    def warn_of(self, drift: Drift) -> None:
        warn_of_drift(drift, self.features, self.encoder, self.ranges)

    def costs(self, table: Table, given: dict[int, np.ndarray]) -> np.ndarray:
        """For each row and class, the price of an error. `given` replaces a class's own."""
        costs = np.full((table.n_rows, len(self.classes)), np.nan)
        for code, name in enumerate(self.cost_columns):
            if code in given:
                costs[:, code] = given[code]
            elif name is not None:
                column = table.columns[self._locate(table, [name])[0]]
                values = read_numbers(column, InputColumn(name, "numeric"))
                costs[:, code] = checked_costs(values, name)
        return np.where(np.isnan(costs), self.usual_costs, costs)

    def _locate(self, table: Table, wanted: Sequence[str]) -> list[int]:
        names = column_names(table)
        if table.names is not None and (self.named or set(wanted) <= set(names)):
            return find_columns(names, wanted)
        if table.n_columns != len(self.names):
            raise InputError(
                f"X has {table.n_columns} features, but TableClassifier is expecting "
                f"{len(self.names)} features as input."
            )
        return find_columns(self.names, wanted)

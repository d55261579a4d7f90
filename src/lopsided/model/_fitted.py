"""All that a fitted model knows, and how it scores a table."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from lopsided._data import Table
from lopsided._data.containers import take_rows
from lopsided._data.matching import Matcher
from lopsided._data.schema import Misfits, NumberType, Schema
from lopsided._data.schema.schema import read_figures
from lopsided._data.wide import SPARSE, Wide, read_wide
from lopsided._runtime.messages import quoted
from lopsided._runtime.threads import in_threads, spans
from lopsided.exceptions import InputError
from lopsided.model._calibration import calibrate
from lopsided.model._drift import Drift, DriftWarning, describe_drift, measure_drift
from lopsided.model._encoding import Encoder
from lopsided.model._members import Member
from lopsided.model._record import Record
from lopsided.model._rule import Rule, checked_costs, savings

_BLOCK_ROWS = 8_192
NO_USUAL_COST = -1.0  # For a cost column that training did not read.


@dataclass(frozen=True)
class Fitted:
    """`names` lists every column of the training table, and `features` those that are used.

    The schema types the features, text, vectors and costs. Each class has a usual cost, which
    stands in where it has no cost column or that is blank. `commonest` is the share of each
    feature's commonest value, and `raw` the columns of any member that takes them as they came.
    An older file has no `record`.
    """

    names: list[str]
    named: bool
    schema: Schema
    features: list[str]
    ranges: np.ndarray
    commonest: np.ndarray
    encoder: Encoder
    members: list[Member]
    calibration: np.ndarray
    classes: np.ndarray
    positive: int
    usual_costs: np.ndarray
    cost_columns: list[str | None]
    rule: Rule
    raw: Sequence[str] = ()
    record: Record | None = None

    def read(self, table: Table) -> tuple[np.ndarray, dict[Wide, Any], list[Misfits]]:
        values, misfits = self.schema.read(self.matcher.columns(table, self.features), table.n_rows)
        return values, {x.source: self._wide(table, x.source) for x in self.encoder.scores}, misfits

    def scored(self, table: Table) -> tuple[np.ndarray, np.ndarray, Drift]:
        """The probabilities, the features as they were read, and how those differ from training."""
        values, wide, misfits = self.read(table)
        raw = (
            table.select(list(self.matcher.positions(table, self.raw).values()))
            if self.raw
            else None
        )
        return self.score(values, wide, raw), values, measure_drift(values, misfits, self.ranges)

    def priorities(self, probabilities: np.ndarray, costs: np.ndarray) -> np.ndarray:
        """The order of a queue: by what a flag saves, where that differs by row."""
        if self.rule.threshold is None and any(self.cost_columns):
            return savings(probabilities, costs, self.positive)[0]
        return probabilities[:, self.positive]

    def score(self, values: np.ndarray, wide: dict[Wide, Any], raw: Any) -> np.ndarray:
        """Probabilities for rows that have been read."""

        def score(span: slice) -> np.ndarray:
            matrix = self.encoder.transform(values[span], {key: x[span] for key, x in wide.items()})
            own = raw if raw is None else take_rows(raw, np.arange(span.start, span.stop))
            each = [
                x.log_odds(own if x.is_raw else matrix, len(self.classes)) for x in self.members
            ]
            return calibrate(np.stack(each, axis=2), self.calibration)

        return np.concatenate(list(in_threads(score, spans(len(values), _BLOCK_ROWS))))

    def _wide(self, table: Table, wide: Wide) -> Any:
        if wide.kind == SPARSE:
            return read_wide(wide, table)
        return read_wide(wide, self.matcher.columns(table, [wide.name])[wide.name])

    def drift_messages(self, drift: Drift) -> list[str]:
        kinds = {name: self.schema.types[name].kind for name in self.features}
        return describe_drift(drift, kinds, self.encoder.columns, self.ranges, self.commonest)

    def warn_of(self, drift: Drift) -> None:
        for message in self.drift_messages(drift):
            warnings.warn(message, DriftWarning, stacklevel=3)

    def costs(self, table: Table, given: dict[int, np.ndarray]) -> np.ndarray:
        """For each row and class, the price of an error. `given` replaces a class's own."""
        costs = np.full((table.n_rows, len(self.classes)), np.nan)
        for code, name in enumerate(self.cost_columns):
            if code in given:
                costs[:, code] = given[code]
            elif name is not None:
                column = self.matcher.columns(table, [name])
                if isinstance(self.schema.types[name], NumberType):
                    values = self.schema.read(column, table.n_rows)[0][:, 0]
                else:
                    values = read_figures(column[name], name, NumberType())
                costs[:, code] = checked_costs(values, name)
                if self.usual_costs[code] == NO_USUAL_COST and np.isnan(values).any():
                    raise InputError(f"The cost {quoted(name)} is blank in some rows. Fill them.")
        return np.where(np.isnan(costs), self.usual_costs, costs)

    @property
    def matcher(self) -> Matcher:
        return Matcher(self.names, self.named)

"""All that a fitted model knows, and how it scores a table."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from lopsided._data import Column, Table
from lopsided._data.containers import take_rows
from lopsided._data.names import Lookup, name_key
from lopsided._data.schema import NumberType, Schema
from lopsided._data.schema.schema import read_figures
from lopsided._data.wide import SPARSE, Wide, read_wide
from lopsided._runtime.messages import listed
from lopsided._runtime.threads import in_threads, spans
from lopsided.exceptions import InputError
from lopsided.model._calibration import calibrate
from lopsided.model._drift import Drift, measure_drift, warn_of_drift
from lopsided.model._encoding import Encoder
from lopsided.model._members import Member
from lopsided.model._rule import Rule, checked_costs

_BLOCK_ROWS = 8_192


@dataclass(frozen=True)
class Fitted:
    """`names` lists every column of the training table, and `features` those that are used.

    The schema types the features, text, vectors and costs. Each class has a usual cost, which
    stands in where it has no cost column or that is blank. `commonest` is the share of each
    feature's commonest value, and `raw` the columns of any member that takes them as they came.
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

    def probabilities(self, table: Table) -> tuple[np.ndarray, Drift]:
        values, misfits = self.schema.read(self._columns(table, self.features), table.n_rows)
        wide = {each.source: self._wide(table, each.source) for each in self.encoder.scores}
        raw = table.select(list(self._positions(table, self.raw).values())) if self.raw else None
        return self.score(values, wide, raw), measure_drift(values, misfits, self.ranges)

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
        return read_wide(wide, self._columns(table, [wide.name])[wide.name])

    def warn_of(self, drift: Drift) -> None:
        kinds = {name: self.schema.types[name].kind for name in self.features}
        warn_of_drift(drift, kinds, self.encoder.columns, self.ranges, self.commonest)

    def costs(self, table: Table, given: dict[int, np.ndarray]) -> np.ndarray:
        """For each row and class, the price of an error. `given` replaces a class's own."""
        costs = np.full((table.n_rows, len(self.classes)), np.nan)
        for code, name in enumerate(self.cost_columns):
            if code in given:
                costs[:, code] = given[code]
            elif name is not None:
                column = self._columns(table, [name])
                if isinstance(self.schema.types[name], NumberType):
                    values = self.schema.read(column, table.n_rows)[0][:, 0]
                else:
                    values = read_figures(column[name], name, NumberType())
                costs[:, code] = checked_costs(values, name)
        return np.where(np.isnan(costs), self.usual_costs, costs)

    def _columns(self, table: Table, wanted: Sequence[str]) -> dict[str, Column]:
        return {name: table.columns[at] for name, at in self._positions(table, wanted).items()}

    def _positions(self, table: Table, wanted: Sequence[str]) -> dict[str, int]:
        names = table.all_names
        if table.names is None or not (self.named or set(wanted) <= set(names)):
            if table.n_columns != len(self.names):
                raise InputError(
                    f"X has {table.n_columns} features, but TableClassifier is expecting "
                    f"{len(self.names)} features as input."
                )
            names = self.names
        return find_columns(names, wanted)


def find_columns(names: Sequence[str], wanted: Sequence[str]) -> dict[str, int]:
    """A column that has one wanted name exactly never stands in for another."""
    lookup, taken = Lookup(names, name_key), set(wanted)
    if absent := [
        name
        for name in wanted
        if all(names[at] != name and names[at] in taken for at in lookup.matches(name))
    ]:
        raise InputError(f"The table has no column {listed(absent)}, which the model needs.")
    return {name: lookup.find(name, "column") for name in wanted}

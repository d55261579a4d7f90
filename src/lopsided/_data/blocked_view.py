"""The numeric view of a table in blocks: passes find what a view in memory would, then apply it."""

from collections.abc import Callable, Iterable
from functools import cached_property, partial
from typing import Any

import numpy as np

from lopsided._data.base import RowChoice, Table
from lopsided._data.blocked import BlockedTable
from lopsided._data.containers import as_table
from lopsided._data.moments import Moments, block_sums, join_sums
from lopsided._data.points import BlockedPoints, Points
from lopsided._data.view import Filling, View
from lopsided.exceptions import InputError

_MOST_LEVELS = 5_000_000

Viewer = Callable[[Table], View]


def view_of(table: Table, **settings: Any) -> View:
    return (BlockedView if isinstance(table, BlockedTable) else View)(table, **settings)


class BlockedView(View):
    table: BlockedTable

    def _viewer(self, *, scale: bool = False) -> Viewer:
        units = self._scaling() if scale else None
        columns: dict[str, Any] = {"categorical": self.categorical, "ignored": self.ignored}
        return partial(View, scale=scale, units=units, is_lenient=self.is_lenient, **columns)

    def _view_at(self, rows: RowChoice) -> View:
        assert rows is not None
        return self._viewer()(as_table(self.table.take(rows)))

    def _checked_numbers(self, rows: RowChoice) -> tuple[Any, bool]:
        return self._view_at(rows)._checked_numbers(None)

    def _read_vectors(self, rows: RowChoice) -> list[np.ndarray]:
        return self._view_at(rows)._read_vectors(None)

    def codes(self, rows: RowChoice = None) -> np.ndarray:
        return self._view_at(rows).codes()

    def distinct(self, columns: Iterable[int]) -> list[np.ndarray]:
        columns = list(columns)
        seen: list[dict[Any, None]] = [{} for _ in columns]
        blocks = self.table.visit(lambda block, _: View(block).distinct(columns)) if columns else ()
        for found in blocks:
            for at, known, values in zip(columns, seen, found, strict=True):
                known.update(dict.fromkeys(each if each == each else np.nan for each in values))
                if len(known) > _MOST_LEVELS:
                    raise InputError(
                        f"Column {self.table.name_of(at)!r} has over {_MOST_LEVELS:,} different "
                        "values. Drop it, or name it in `passthrough`."
                    )
        return [np.fromiter(known, object, len(known)) for known in seen]

    def _moments(self, viewer: Viewer) -> Moments:
        sums = self.table.visit(lambda block, at: block_sums(viewer(block).coordinates()[0], at))
        return join_sums(sums, self.table.n_rows)

    @cached_property
    def _unscaled(self) -> Moments:
        return self._moments(self._viewer())

    def _whole_moments(self, whole: Any) -> Moments:
        return self._unscaled

    def whole_points(self) -> BlockedPoints:
        self._check_measurable()
        found, viewer = self._unscaled, self._viewer(scale=self.scale)
        if self.scale and (self.categorical or found.has_blanks.any()):
            found = self._moments(viewer)
        codes = [
            {value: code for code, value in enumerate(values.tolist())}
            for values in self.distinct(self.categorical)
        ]
        return BlockedPoints(self.table, partial(_points, viewer, self._filling(found), codes))


def _points(viewer: Viewer, filling: Filling, known: list[dict[Any, int]], table: Table) -> Points:
    view = viewer(table)
    codes = np.empty((table.n_rows, len(known)), np.int32)
    for place, (at, by_value) in enumerate(zip(view.categorical, known, strict=True)):
        local, values = table.columns[at].levels()
        blank = len(by_value)
        lookup = [by_value.get(value, blank) for value in values.astype(object).tolist()]
        codes[:, place] = np.array([*lookup, blank], np.int32)[local]
    return filling.points(view.coordinates()[0], codes)

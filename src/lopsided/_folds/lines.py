"""Find rows that lie on the line between two others, as SMOTE's do."""

import numpy as np

from lopsided._data import Kind, Points
from lopsided._data.dataset import Dataset
from lopsided._neighbors import nearest_among
from lopsided._runtime.threads import in_threads, spans

_SEARCHED_COLUMNS, _TESTED_COLUMNS = 200, 12
_FINE_STEPS = 20  # A column's deviation must span so many of its steps to show a line.
# One end of the line is among the nearest few rows, and the other among the nearest many.
_NARROW, _WIDE = (4, 24), (12, 150)


class Lines:
    """`points` are the numbers that are rounded least, counted in the steps they are rounded to."""

    def __init__(self, dataset: Dataset) -> None:
        values = dataset.values
        probe = np.sort(values[:: len(values) // 3000 + 1], axis=0)
        is_usable = np.fmax.reduce(np.abs(values), axis=0) < 1e100  # Squares must not overflow.
        is_usable &= (np.array(dataset.kinds) != Kind.CATEGORICAL) & ~np.isnan(probe[-1])
        self._places = np.flatnonzero(is_usable)[:_SEARCHED_COLUMNS]
        self._values, probe = values, probe[:, self._places]
        gaps, self._middle = np.diff(probe, axis=0), probe[len(probe) // 2]
        self._spread = np.where((spread := probe.std(axis=0)) > 0, spread, 1)
        steps = np.where(gaps > 0, gaps, np.inf).min(axis=0, initial=np.inf) / self._spread
        steps[(gaps > 0).sum(axis=0) < _FINE_STEPS] = np.inf
        fine = [at for at in np.argsort(steps)[:_TESTED_COLUMNS] if steps[at] < 1 / _FINE_STEPS]
        self.can_show = len(fine) >= 2
        units = np.maximum(steps[fine], 1e-5) * self._spread[fine]  # A float32 copy is rounded too.
        self.points = np.nan_to_num((values[:, self._places[fine]] - self._middle[fine]) / units)

    def odds(self, rows: np.ndarray, count: int, is_wide: bool = False) -> np.ndarray:
        """For the first `count` rows: -1 unless between two of `rows`, give or take the rounding.

        If it is, the log of the odds against that: one column sets its place, and the others agree.
        """
        queries, (ends, others) = np.arange(min(count, len(rows))), _WIDE if is_wide else _NARROW
        if len(rows) < 4:
            return np.full(len(queries), -1.0)
        # The sampler may have measured distance in the columns' own units, or in scaled ones.
        raw = np.nan_to_num(self._values[np.ix_(rows, self._places)] - self._middle)
        found = [
            nearest_among(Points.of_numbers(each), min(others, len(rows) - 1), queries).rows
            for each in (raw / self._spread, raw / np.abs(raw).max(initial=1e-300))
        ]
        near, points = np.stack(found, axis=2).reshape(len(queries), -1), self.points[rows]

        def of_part(span: slice) -> np.ndarray:
            return _on_a_line(points[near[span]] - points[queries[span], None], 2 * ends)

        parts = spans(len(queries), 50_000 // (ends * others))
        return np.concatenate(list(in_threads(of_part, parts)))


def _on_a_line(offsets: np.ndarray, ends: int) -> np.ndarray:
    """`offsets` lead from each row to its neighbours, nearest first."""
    width, lengths = offsets.shape[2], np.einsum("rkc,rkc->rk", offsets, offsets)
    dots = offsets[:, :ends] @ offsets.transpose(0, 2, 1)
    one, other = lengths[:, :ends, None], lengths[:, None, :]
    line = one + other - 2 * dots
    off_line = (one * other - dots**2) / np.maximum(line, 1)
    # On a short line, rounding alone would put a row.
    is_on = (dots < 0) & (off_line < width / 3 + 1e-12 * line) & (line > 9 * width)
    rows, first, second = np.nonzero(is_on)
    # A row that is very near one end is near any line from it, so the shorter side counts.
    sides = np.minimum(np.abs(offsets[rows, first]), np.abs(offsets[rows, second]))
    widths = np.log(np.maximum(2 * sides, 1))
    odds = np.full(len(offsets), -1.0)
    np.maximum.at(odds, rows, np.maximum(widths.sum(axis=1) - widths.max(axis=1), 0))
    return odds

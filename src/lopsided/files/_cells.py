"""A file's cells as text, and the layout that they were found in."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

import numpy as np
import polars as pl

from lopsided._data.names import fold
from lopsided._runtime.messages import listed
from lopsided.files._header import Header, Row, is_label
from lopsided.files._names import find_column, unique_names
from lopsided.files._options import Request

_TOTAL = re.compile(r"(grand )?(totals?|sum|summe|gesamt|合计|总计|合計|總計):?")

NUMBER, PERCENTAGE = 1, 2  # How a workbook stores a cell; 0 for anything else.


@dataclass(frozen=True)
class Layout:
    """What an output needs in order to look like its input. `format` names one of `FORMATS`."""

    format: str
    separator: str = ","
    decimal: str = "."
    encoding: str = "utf-8"
    line_end: str = "\n"
    header_line: int = 1  # 0 in a file without a header
    sheet: str | None = None
    gzipped: bool = False


@dataclass(frozen=True)
class Cells:
    """A block of rows. `changes` gives, for each thing done to some, their count and first line."""

    text: pl.DataFrame
    lines: pl.Series  # Where each row starts in the file, from 1.
    stored: pl.DataFrame | None = None  # NUMBER or PERCENTAGE, for a workbook's cells.
    changes: dict[str, tuple[int, int]] = field(default_factory=dict)

    @classmethod
    def of_rows(cls, rows: Sequence[Row], width: int) -> Self:
        """Cut or padded to `width`."""
        cells = [row.cells[:width] + [""] * (width - len(row.cells)) for row in rows]
        text = pl.DataFrame(cells, {str(i): pl.String for i in range(width)}, orient="row")
        lines = pl.Series([row.line for row in rows], dtype=pl.Int64)
        return cls(text.select(pl.all().replace("", None)), lines)

    @classmethod
    def join(cls, blocks: Sequence[Cells]) -> Self:
        stored = [each.stored for each in blocks if each.stored is not None]
        text, lines = pl.concat(b.text for b in blocks), pl.concat(b.lines for b in blocks)
        return cls(text, lines, pl.concat(stored) if stored else None)

    def take(self, rows: np.ndarray | pl.Series) -> Self:
        stored = None if self.stored is None else self.stored[rows]
        return replace(self, text=self.text[rows], lines=self.lines[rows], stored=stored)

    def without(self, rows: pl.Series, what: str = "") -> Self:
        if not rows.any():
            return self
        kept = self.take((~rows).arg_true())
        return kept.noting(f"Left out {what}", self.lines.filter(rows).to_list()) if what else kept

    def noting(self, change: str, lines: Sequence[int]) -> Self:
        return (
            replace(self, changes=self.changes | {change: (len(lines), min(lines))})
            if lines
            else self
        )


class Columns(NamedTuple):
    """`headings` gives each column's header cell as it was typed, by the column's name."""

    headings: dict[str, str]
    has_header: bool
    target: str | None
    notes: tuple[str, ...]

    @classmethod
    def of(cls, header: Header, width: int, request: Request) -> Self:
        headings = (header.cells + [""] * width)[:width]
        names, notes = unique_names(headings), header.notes
        if repeats := [
            name
            for name, heading in zip(names, headings, strict=True)
            if heading.strip() and fold(name).rstrip("_") != fold(heading).rstrip("_")
        ]:
            notes = [*notes, f"Columns with a repeated name were renamed: {listed(repeats)}."]
        target, has_header = request.target, header.line > 0
        target = None if target is None else find_column(target, names, has_header)
        return cls(dict(zip(names, headings, strict=True)), has_header, target, tuple(notes))

    def only_data(self, cells: Cells, *, is_end: bool, keeps_rows: bool) -> Cells:
        """Named and without repeated headers; unless it `keeps_rows`, nor empty rows and totals."""
        for frame in (cells.text, cells.stored):
            if frame is not None:
                frame.columns = list(self.headings)
        if self.has_header:
            again = _rows_equal(cells.text, list(self.headings.values()))
            cells = cells.without(again, "the header where it repeats")
        if keeps_rows:
            return cells
        cells = cells.without(_rows_equal(cells.text, [""] * cells.text.width))
        if is_end and cells.text.height > 1 and _ends_with_totals(cells.text, self.target):
            cells = cells.without(cells.lines == cells.lines[-1], "the row of totals")
        return cells


class CellSource(NamedTuple):
    """A file's blocks, which any process can read. `declared` kinds are number, date or text."""

    layout: Layout
    columns: Columns
    blocks: Sequence[Callable[[], Cells]]
    declared: dict[str, str] = {}


def _rows_equal(text: pl.DataFrame, wanted: list[str]) -> pl.Series:
    """Which rows hold just the `wanted` cells. The first column usually rules out all of them."""
    equal = pl.repeat(True, text.height, eager=True)
    for column, cell in zip(text.iter_columns(), wanted, strict=True):
        equal &= column.str.strip_chars().fill_null("") == cell.strip()
        if not equal.any():
            break
    return equal


def _ends_with_totals(text: pl.DataFrame, target: str | None) -> bool:
    last = [fold(cell or "") for cell in text.row(-1)]
    position = next(i for i, cell in enumerate([*last, "end"]) if cell)
    if position == len(last) or not _TOTAL.fullmatch(last[position]):
        return False
    if target is not None and is_label(text[target][-1], text[target].head(-1).unique()):
        return False
    column = text[:, position]
    among_numbers = column.head(-1).cast(pl.Float64, strict=False).null_count() == 0
    return (column == column[-1]).sum() == 1 and ("" in last or among_numbers)

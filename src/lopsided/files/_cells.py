"""A file's cells as text, and the layout that they were found in."""

import re
from dataclasses import dataclass, field, replace

import polars as pl

from lopsided.files._names import fold, listed, unique_names

_TOTAL = re.compile(r"(grand )?(totals?|sum|summe|gesamt|合计|总计|合計|總計):?")


@dataclass(frozen=True)
class Layout:
    """What an output needs in order to look like its input."""

    format: str  # "text", "excel", "parquet", "arff" or "keel"
    separator: str = ","
    decimal: str = "."
    encoding: str = "utf-8"
    line_end: str = "\n"
    header_line: int = 1  # 0 in a file without a header
    sheet: str | None = None
    gzipped: bool = False


@dataclass(frozen=True)
class Cells:
    text: pl.DataFrame
    lines: pl.Series  # where each row starts in the file, from 1
    headings: dict[str, str]  # each column's header cell, as typed
    layout: Layout
    notes: tuple[str, ...] = ()
    declared: dict[str, str] = field(default_factory=dict)  # "number", "text" or "date"

    def keep(self, rows: pl.Series, *notes: str) -> "Cells":
        return replace(
            self,
            text=self.text.filter(rows),
            lines=self.lines.filter(rows),
            notes=self.notes + notes,
        )


def is_blank(cells: pl.Series) -> pl.Series:
    return cells.str.strip_chars().fill_null("") == ""


def tidy_cells(
    grid: pl.DataFrame, lines: pl.Series, headings: list[str], layout: Layout, notes: list[str]
) -> Cells:
    """Name the columns, and leave out the rows and columns that are not part of the table."""
    cells = named_cells(grid, lines, headings, used_columns(grid, headings, layout), layout, notes)
    return only_data(cells, is_end=True)


def used_columns(grid: pl.DataFrame, headings: list[str], layout: Layout) -> list[int]:
    named = {i for i, heading in enumerate(headings) if heading.strip()}
    used = [i for i in range(grid.width) if i in named or not _all_blank(grid[:, i])]
    # Without a header, columns go by number, so none may move.
    return list(range(used[-1] + 1)) if not layout.header_line and used else used


def named_cells(
    grid: pl.DataFrame,
    lines: pl.Series,
    headings: list[str],
    used: list[int],
    layout: Layout,
    notes: list[str],
) -> Cells:
    headings = headings + [""] * (grid.width - len(headings))
    headings = [headings[i] for i in used]
    names = unique_names(headings)
    if repeats := [
        name
        for name, heading in zip(names, headings, strict=True)
        if heading.strip() and fold(name).rstrip("_") != fold(heading).rstrip("_")
    ]:
        notes = [*notes, f"Columns with a repeated name were renamed: {listed(repeats)}."]
    text = pl.DataFrame([grid[:, i].alias(name) for i, name in zip(used, names, strict=True)])
    return Cells(text, lines, dict(zip(names, headings, strict=True)), layout, tuple(notes))


def only_data(cells: Cells, *, is_end: bool) -> Cells:
    """Without empty rows, repeated headers, and at the table's end a row of totals."""
    text, headings, layout = cells.text, list(cells.headings.values()), cells.layout
    if text.is_empty():
        return cells

    if (empty := _rows_equal(text, [""] * text.width)).any():
        cells = cells.keep(~empty)
    if layout.header_line and (again := _rows_equal(cells.text, headings)).any():
        line = cells.lines.filter(again)[0]
        cells = cells.keep(~again, f"Left out the header where it repeats, first on line {line}.")
    if is_end and cells.text.height > 1 and _ends_with_totals(cells.text):
        line = cells.lines[-1]
        cells = cells.keep(cells.lines != line, f"Left out the row of totals on line {line}.")
    return cells


def _all_blank(cells: pl.Series) -> bool:
    return is_blank(cells.head(100)).all() and is_blank(cells).all()


def _rows_equal(text: pl.DataFrame, wanted: list[str]) -> pl.Series:
    """Which rows hold just the `wanted` cells. The first column usually rules out all of them."""
    equal = pl.repeat(True, text.height, eager=True)
    for column, cell in zip(text.iter_columns(), wanted, strict=True):
        equal &= column.str.strip_chars().fill_null("") == cell.strip()
        if not equal.any():
            break
    return equal


def _ends_with_totals(text: pl.DataFrame) -> bool:
    last = [fold(cell or "") for cell in text.row(-1)]
    position = next(i for i, cell in enumerate([*last, "end"]) if cell)
    if position == len(last) or not _TOTAL.fullmatch(last[position]):
        return False
    column = text[:, position]
    among_numbers = column.head(-1).cast(pl.Float64, strict=False).null_count() == 0
    return (column == column[-1]).sum() == 1 and ("" in last or among_numbers)

"""Split the rows of CSV and its relatives into cells."""

import re
from itertools import islice
from typing import NamedTuple

import polars as pl

from lopsided.exceptions import InputError
from lopsided.files._cells import Cells, tidy_cells
from lopsided.files._dialect import Shape, find_shape, has_bare_returns, reach_of
from lopsided.files._header import Row
from lopsided.files._limits import MAX_CELL_CHARACTERS
from lopsided.files._options import ReadOptions


class Split(NamedTuple):
    """`uneven` lists the lines that were padded or left out; `footer` is where one starts."""

    grid: pl.DataFrame
    lines: pl.Series
    uneven: tuple[int, ...] = ()
    footer: int | None = None


def read_delimited(
    data: bytes, encoding: str, options: ReadOptions, target: str | int | None
) -> Cells:
    if has_bare_returns(data):
        data = data.replace(b"\r", b"\n")
    shape = find_shape(data, encoding, options, target)
    grid, lines, uneven, footer = split(data[shape.offset :], shape, shape.header.data_line, True)
    notes = row_notes(shape, len(uneven), min(uneven, default=0), footer)
    return tidy_cells(grid, lines, shape.header.cells, shape.layout, notes)


def row_notes(shape: Shape, n_uneven: int, first_uneven: int, footer: int | None) -> list[str]:
    notes = list(shape.header.notes)
    if footer:
        notes.append(f"Left out the text below the table, from line {footer}.")
    if n_uneven:
        action = "Left out" if shape.uneven_rows == "skip" else "Padded"
        notes.append(f"{action} the uneven rows ({n_uneven:,}), first on line {first_uneven}.")
    return notes


def split(data: bytes, shape: Shape, first_line: int, is_end: bool) -> Split:
    """Whole rows of data, the first of them on `first_line`."""
    regular = _split_regular(data, shape, first_line)
    return regular or _split_row_by_row(data, shape, first_line, is_end)


def _split_regular(data: bytes, shape: Shape, first_line: int) -> Split | None:
    """Split at polars' speed, or give None if any row needs a closer look."""
    dialect, width = shape.dialect, shape.width
    first = [cell for row in islice(dialect.rows(data, first_line), 1) for cell in row.cells]
    if dialect.skips_spaces or len(first) < width:
        return None
    try:
        grid = pl.read_csv(
            data,
            has_header=False,
            separator=dialect.separator,
            quote_char=dialect.quote,
            infer_schema=False,
        )
    except pl.exceptions.PolarsError:
        return None
    if grid.width < width or any(extra.null_count() < grid.height for extra in grid[:, width:]):
        return None

    if grid[:, width - 1].has_nulls():
        # polars fills a short row with nulls. Only the count of separators gives it away.
        inside = pl.all().str.count_matches(dialect.separator, literal=True).sum()
        between = data.count(dialect.separator.encode()) - sum(grid.select(inside).row(0))
        lacking = (grid.width - 1) * grid.height - between
        if lacking and lacking != (grid.width - 1) * len(re.findall(rb"\n(?=\r?\n)", data)):
            return None

    lines = pl.int_range(first_line, first_line + grid.height, eager=True)
    if data.count(b"\n") + (not data.endswith(b"\n")) != grid.height:
        inner = pl.sum_horizontal(pl.all().str.count_matches("\n", literal=True))
        lines += grid.select(inner.cum_sum().shift(fill_value=0)).to_series()
    if max(size or 0 for size in grid.select(pl.all().str.len_bytes().max()).row(0)) > (
        MAX_CELL_CHARACTERS
    ):
        return None
    return Split(grid[:, :width], lines)


def _split_row_by_row(data: bytes, shape: Shape, first_line: int, is_end: bool) -> Split:
    dialect, width, uneven = shape.dialect, shape.width, shape.uneven_rows
    # A quote left open would swallow the rows below it, and only strict parsing notices.
    spans_lines = False
    rows = []
    for row in dialect.rows(data, first_line):
        if (text := "".join(row.cells)).strip():
            spans_lines = spans_lines or "\n" in text
            rows.append(row)
    if spans_lines:
        for _ in dialect.rows(data, first_line, strict=True):
            pass

    footer: list[int] = []
    most = 5 if is_end and width > 1 else 0
    while rows and len(rows[-1].cells) == 1 and len(footer) < min(most, len(rows) - 1):
        footer.append(rows.pop().line)
    long = [row for row in rows if len(row.cells) > width and reach_of(row.cells) > width]
    short = [row for row in rows if len(row.cells) < width]
    if odd := sorted(long + short):
        refused = {None: odd, "pad": long, "skip": []}[uneven]
        if refused:
            raise InputError(
                f"line {refused[0].line} has {len(refused[0].cells)} cells where {width} are "
                f"expected (uneven rows so far: {len(refused):,}). Mend it, check --separator, or "
                "give --uneven-rows skip" + ("." if long else " or --uneven-rows pad.")
            )
        if uneven == "skip":
            odd_lines = {row.line for row in odd}
            rows = [row for row in rows if row.line not in odd_lines]
    return Split(*grid_of(rows, width), tuple(row.line for row in odd), min(footer, default=None))


def grid_of(rows: list[Row], width: int) -> tuple[pl.DataFrame, pl.Series]:
    """The rows as columns of text, cut or padded to `width`, and their line numbers."""
    cells = [row.cells[:width] + [""] * (width - len(row.cells)) for row in rows]
    grid = pl.DataFrame(cells, {str(i): pl.String for i in range(width)}, orient="row")
    lines = pl.Series([row.line for row in rows], dtype=pl.Int64)
    return grid.select(pl.all().replace("", None)), lines

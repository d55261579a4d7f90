"""Read CSV and its relatives: split blocks of bytes into cells."""

import re
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np
import polars as pl

from lopsided.exceptions import InputError
from lopsided.files._cells import Cells, CellSource, Columns
from lopsided.files._dialect import Dialect, Shape, reach_of
from lopsided.files._limits import MAX_CELL_CHARACTERS, check_held
from lopsided.files._options import Request
from lopsided.files._table import TableFile
from lopsided.files._text_blocks import TextBlock, count_byte, cut_into_blocks, seekable_text
from lopsided.files._typed import typed_file

_MOST_FOOTER_LINES = 5


def read_delimited(path: Path, request: Request) -> TableFile:
    plain, shape = seekable_text(path, request)
    if isinstance(plain, Path) and request.block_bytes:
        blocks = list(cut_into_blocks(plain, shape, request.block_bytes))
    else:
        size = plain.stat().st_size if isinstance(plain, Path) else len(plain)
        check_held(3 * size)  # Its bytes, its cells and their values.
        blocks = [TextBlock(plain, shape.offset, size, shape.header.data_line, True)]
    columns = Columns.of(shape.header, shape.width, request)
    readers = [partial(_read_block, block, shape, columns) for block in blocks]
    return typed_file(path, CellSource(shape.layout, columns, readers), request)


def _read_block(block: TextBlock, shape: Shape, columns: Columns) -> Cells:
    data = block.read()
    dialect = shape.dialect.suited_to(data)
    cells = _split_regular(data, dialect, shape.width, block.line)
    cells = cells or _split_row_by_row(data, dialect, shape, block)
    return columns.only_data(cells, is_end=block.is_end, keeps_rows=shape.keeps_rows)


def _split_regular(data: bytes, dialect: Dialect, width: int, first_line: int) -> Cells | None:
    """Split at polars' speed, or give None if any row needs a closer look."""
    first = [cell for row in islice(dialect.rows(data, first_line), 1) for cell in row.cells]
    if dialect.skips_spaces or dialect.has_bare_quotes or len(first) < width:
        return None
    padding = b"\n" * data.startswith(b"x")  # polars would take x^ for the start of a zlib stream.
    try:
        grid = pl.read_csv(
            padding + data,
            has_header=False,
            skip_lines=len(padding),
            separator=dialect.separator,
            quote_char=dialect.quote,
            infer_schema=False,
        )
    except pl.exceptions.PolarsError:
        return None
    if grid.width < width or any(extra.null_count() < grid.height for extra in grid[:, width:]):
        return None

    empty: list[int] = []
    if width > 1 and grid[:, width - 1].has_nulls():
        # polars fills a short row with nulls. Only the count of separators gives it away.
        inside = pl.all().str.count_matches(dialect.separator, literal=True).sum()
        between = count_byte(data, dialect.separator.encode()) - sum(grid.select(inside).row(0))
        lacking = (grid.width - 1) * grid.height - between
        empty = [end.end() for end in re.finditer(rb"\n(?=\r?\n)", data)] if lacking else []
        if lacking != (grid.width - 1) * len(empty):
            return None

    lines = pl.int_range(first_line, first_line + grid.height, eager=True)
    if spans_lines := count_byte(data, b"\n") + (not data.endswith(b"\n")) != grid.height:
        inner = pl.sum_horizontal(pl.all().str.count_matches("\n", literal=True))
        lines += grid.select(inner.cum_sum().shift(fill_value=0)).to_series()
    # A cell that long leaves a stretch of half its length without a line end, unless it has some.
    stretches = range(0, len(data), half := MAX_CELL_CHARACTERS // 2)
    if spans_lines or any(data.find(b"\n", at, at + half) < 0 for at in stretches):
        longest = pl.concat(grid.get_columns()).str.len_bytes()
        if longest.gt(MAX_CELL_CHARACTERS).any():
            return None
    cells = Cells(grid[:, :width], lines)
    if empty:
        ends = np.flatnonzero(np.frombuffer(data, np.uint8) == ord("\n"))
        cells = cells.without(lines.is_in((first_line + ends.searchsorted(empty)).tolist()))
    return cells


def _split_row_by_row(data: bytes, dialect: Dialect, shape: Shape, block: TextBlock) -> Cells:
    width, uneven, spans_lines, rows = shape.width, shape.uneven_rows, False, []
    for row in dialect.rows(data, block.line):
        if (text := "".join(row.cells)).strip():
            spans_lines = spans_lines or "\n" in text
            rows.append(row)
        elif len(row.cells) > 1 or width == 1:  # Blank cells are a row, and an empty line is none.
            rows.append(row._replace(cells=[""] * width))
    if spans_lines:  # A quote left open would swallow rows, and only strict parsing notices.
        for _ in dialect.rows(data, block.line, strict=True):
            pass

    footer: list[int] = []
    most = _MOST_FOOTER_LINES if block.is_end and width > 1 else 0
    while rows and len(rows[-1].cells) == 1 and len(footer) < min(most, len(rows) - 1):
        footer.append(rows.pop().line)
    long = [row for row in rows if len(row.cells) > width and reach_of(row.cells) > width]
    odd = sorted(long + [row for row in rows if len(row.cells) < width])
    if refused := {None: odd, "pad": long, "skip": []}[uneven]:
        raise InputError(
            f"line {refused[0].line} has {len(refused[0].cells)} cells where {width} are expected "
            f"(uneven rows so far: {len(refused):,}). Mend it, check `separator`, or give "
            "`uneven_rows='skip'`" + ("." if long else " or `uneven_rows='pad'`.")
        )
    cells = Cells.of_rows(rows, width).noting("Left out the text below the table", footer)
    odd_lines = [row.line for row in odd]
    if uneven == "skip":
        return cells.without(cells.lines.is_in(odd_lines), "the uneven rows")
    return cells.noting("Padded the uneven rows", odd_lines)

"""Split CSV and its relatives into cells."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import polars as pl

from lopsided.exceptions import InputError
from lopsided.files._cells import Cells, Layout, tidy_cells
from lopsided.files._header import FIGURE, HEAD_ROWS, Header, Row, filled, find_header
from lopsided.files._limits import MAX_CELL_CHARACTERS, cell_too_long, check_columns
from lopsided.files._options import SEPARATOR_NAMES, ReadOptions

_SNIFFED_BYTES = 2**18


@dataclass(frozen=True)
class Dialect:
    separator: str
    quote: str = '"'
    skips_spaces: bool = False  # after a separator; polars cannot

    def rows(self, data: bytes, *, strict: bool = False) -> Iterator[Row]:
        stream = io.TextIOWrapper(io.BytesIO(data), "utf-8", errors="ignore", newline="")
        reader = csv.reader(
            (line.strip(" \r\n") + "\n" for line in stream) if self.separator == " " else stream,
            delimiter=self.separator,
            quotechar=self.quote,
            skipinitialspace=self.skips_spaces,
            strict=strict,
        )
        line = 1
        try:
            for cells in reader:
                yield Row(line, cells)
                line = reader.line_num + 1
        except csv.Error as error:
            if "field limit" in str(error):
                raise cell_too_long(line) from None
            raise InputError(f"line {line} has a quote that is not closed properly.") from None


def read_delimited(
    data: bytes, encoding: str, options: ReadOptions, target: str | int | None
) -> Cells:
    start = data[:_SNIFFED_BYTES]
    if re.match(rb'(?i)\s*(?:[\[\s]*\{\s*"[^"]*"\s*:|<\?xml|<!doctype|<html|<table)', start):
        raise InputError("the file holds JSON, HTML or XML. Save it as CSV, Excel or Parquet.")
    line_end = "\r\n" if b"\r\n" in start else "\n"
    if b"\r" in start and b"\n" not in start:
        data = data.replace(b"\r", b"\n")
    separator = options.separator
    if hint := re.match(rb"sep=([ -~\t])(?=\r?\n)", data):
        separator, data = separator or hint[1].decode(), data[hint.end() :]

    dialect = _find_dialect(data[:_SNIFFED_BYTES], separator)
    head = []
    for row in islice(dialect.rows(data), HEAD_ROWS + (options.header or 0)):
        check_columns(len(row.cells))
        head.append(row)
    header = find_header(head, options.header, target)
    width = _width(header, [row.cells for row in head if row.line >= header.data_line])
    notes = list(header.notes)
    grid, lines = _split_regular(data, dialect, header, head, width) or _split_row_by_row(
        data, dialect, header, width, options.uneven_rows, notes
    )
    layout = Layout("text", dialect.separator, ".", encoding, line_end, header.line)
    return tidy_cells(grid, lines, header.cells, layout, notes)


def _find_dialect(start: bytes, separator: str | None) -> Dialect:
    if separator is None:
        fits = {mark: _fit(start, mark) for mark in SEPARATOR_NAMES}
        best = max(evenness for _, evenness in fits.values())
        even = [mark for mark, (_, evenness) in fits.items() if evenness >= 0.6 * best > 0]
        separator = max(even, key=fits.__getitem__, default=",")
    mark = re.escape(separator.encode())
    quote = '"'
    single_quoted = re.findall(rb"(?m)(?:^|%b) *'[^'\n]*'(?:%b|\r?$)" % (mark, mark), start)
    if b'"' not in start and len(single_quoted) >= max(1, start.count(b"\n") / 2):
        quote = "'"
    space_before_quote = re.search(mark + b" +" + quote.encode(), start) is not None
    return Dialect(separator, quote, separator == " " or space_before_quote)


def _fit(start: bytes, separator: str) -> tuple[float, float]:
    """The share of cells left free of other separators, and of rows that have the usual width."""
    try:
        rows = list(islice(Dialect(separator, skips_spaces=True).rows(start), 50))
    except InputError:  # with the wrong separator, a wide row is one huge cell
        return 0, 0
    split = [row.cells for row in rows if len(row.cells) > 1]
    if not split:
        return 0, 0
    _, count = Counter(map(len, split)).most_common(1)[0]
    cells = [cell for row in split for cell in row[:100]]
    clean = sum(not re.search("[\t;|,]", cell) or _is_one_figure(cell) for cell in cells)
    evenness = count / sum(bool(filled(row.cells)) or len(row.cells) > 1 for row in rows)
    # Ordinary text has spaces too, so they must split the rows convincingly.
    return (0, 0) if separator == " " and evenness < 0.6 else (clean / len(cells), evenness)


def _is_one_figure(cell: str) -> bool:
    return FIGURE.fullmatch(cell) is not None and not cell.endswith(",")


def _width(header: Header, body: list[list[str]]) -> int:
    """How many cells a row needs, not counting those after a trailing separator."""
    body = [cells for cells in body if filled(cells)] or [header.cells]
    if not header.line:
        return Counter(map(len, body)).most_common(1)[0][0]
    reach = Counter(map(_reach, body)).most_common(1)[0][0]
    return max(_reach(header.cells), min(reach, len(header.cells)))


def _reach(cells: list[str]) -> int:
    return next((i for i in range(len(cells), 0, -1) if cells[i - 1].strip()), 0)


def _split_regular(
    data: bytes, dialect: Dialect, header: Header, head: list[Row], width: int
) -> tuple[pl.DataFrame, pl.Series] | None:
    """Split at polars' speed, or give None if any row needs a closer look."""
    first = next((row.cells for row in head if row.line == header.data_line), [])
    if dialect.skips_spaces or len(first) < width:
        return None
    try:
        grid = pl.read_csv(
            data,
            has_header=False,
            separator=dialect.separator,
            quote_char=dialect.quote,
            skip_lines=header.data_line - 1,
            infer_schema=False,
        )
    except pl.exceptions.PolarsError:
        return None
    if grid.width < width or any(extra.null_count() < grid.height for extra in grid[:, width:]):
        return None

    skipped = 0
    for _ in range(header.data_line - 1):
        skipped = data.find(b"\n", skipped) + 1
    if grid[:, width - 1].has_nulls():
        # polars fills a short row with nulls. Only the count of separators gives it away.
        inside = pl.all().str.count_matches(dialect.separator, literal=True).sum()
        between = data.count(dialect.separator.encode(), skipped) - sum(grid.select(inside).row(0))
        empty = grid.select(pl.all_horizontal(pl.all().is_null()).sum()).item()
        if between not in ((grid.width - 1) * n for n in (grid.height, grid.height - empty)):
            return None

    lines = pl.int_range(header.data_line, header.data_line + grid.height, eager=True)
    if data.count(b"\n", skipped) + (not data.endswith(b"\n")) != grid.height:
        inner = pl.sum_horizontal(pl.all().str.count_matches("\n", literal=True))
        lines += grid.select(inner.cum_sum().shift(fill_value=0)).to_series()
    if max(size or 0 for size in grid.select(pl.all().str.len_bytes().max()).row(0)) > (
        MAX_CELL_CHARACTERS
    ):
        return None
    return grid[:, :width], lines


def _split_row_by_row(
    data: bytes, dialect: Dialect, header: Header, width: int, uneven: str | None, notes: list[str]
) -> tuple[pl.DataFrame, pl.Series]:
    # A quote left open would swallow the rows below it, and only strict parsing notices.
    spans_lines = False
    rows = []
    for row in dialect.rows(data):
        if row.line >= header.data_line and (text := "".join(row.cells)).strip():
            spans_lines = spans_lines or "\n" in text
            rows.append(row)
    if spans_lines:
        for _ in dialect.rows(data, strict=True):
            pass

    footer: list[int] = []
    while width > 1 and rows and len(rows[-1].cells) == 1 and len(footer) < min(5, len(rows) - 1):
        footer.append(rows.pop().line)
    if footer:
        notes.append(f"Left out the text below the table, from line {footer[-1]}.")

    long = [row for row in rows if len(row.cells) > width and _reach(row.cells) > width]
    short = [row for row in rows if len(row.cells) < width]
    if odd := sorted(long + short):
        refused = {None: odd, "pad": long, "skip": []}[uneven]
        if refused:
            raise InputError(
                f"line {refused[0].line} has {len(refused[0].cells)} cells where {width} are "
                f"expected (uneven rows: {len(refused):,}). Mend it, check --separator, or give "
                "--uneven-rows skip" + ("." if long else " or --uneven-rows pad.")
            )
        action = "Left out" if uneven == "skip" else "Padded"
        notes.append(f"{action} the uneven rows ({len(odd):,}), first on line {odd[0].line}.")
        if uneven == "skip":
            odd_lines = {row.line for row in odd}
            rows = [row for row in rows if row.line not in odd_lines]
    return grid_of(rows, width)


def grid_of(rows: list[Row], width: int) -> tuple[pl.DataFrame, pl.Series]:
    """The rows as columns of text, cut or padded to `width`, and their line numbers."""
    cells = [row.cells[:width] + [""] * (width - len(row.cells)) for row in rows]
    grid = pl.DataFrame(cells, {str(i): pl.String for i in range(width)}, orient="row")
    lines = pl.Series([row.line for row in rows], dtype=pl.Int64)
    return grid.select(pl.all().replace("", None)), lines

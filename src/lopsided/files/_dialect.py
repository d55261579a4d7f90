"""Find the separator, quote, header and width of a CSV file or a relative."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from lopsided.exceptions import InputError
from lopsided.files._cells import Layout
from lopsided.files._header import FIGURE, HEAD_ROWS, Header, Row, filled, find_header
from lopsided.files._limits import cell_too_long, check_columns
from lopsided.files._options import SEPARATOR_NAMES, ReadOptions

_SNIFFED_BYTES = 2**18


@dataclass(frozen=True)
class Dialect:
    separator: str
    quote: str = '"'
    skips_spaces: bool = False  # after a separator; polars cannot

    def rows(self, data: bytes, first_line: int = 1, *, strict: bool = False) -> Iterator[Row]:
        stream = io.TextIOWrapper(io.BytesIO(data), "utf-8", errors="ignore", newline="")
        reader = csv.reader(
            (line.strip(" \r\n") + "\n" for line in stream) if self.separator == " " else stream,
            delimiter=self.separator,
            quotechar=self.quote,
            skipinitialspace=self.skips_spaces,
            strict=strict,
        )
        line = first_line
        try:
            for cells in reader:
                yield Row(line, cells)
                line = reader.line_num + first_line
        except csv.Error as error:
            if "field limit" in str(error):
                raise cell_too_long(line) from None
            raise InputError(f"line {line} has a quote that is not closed properly.") from None


@dataclass(frozen=True)
class Shape:
    """What the start of a file says about all of its rows, which begin at byte `offset`."""

    dialect: Dialect
    header: Header
    width: int
    layout: Layout
    offset: int
    uneven_rows: str | None


def has_bare_returns(data: bytes) -> bool:
    """Whether lines end in a carriage return alone."""
    return b"\r" in data[:_SNIFFED_BYTES] and b"\n" not in data[:_SNIFFED_BYTES]


def find_shape(data: bytes, encoding: str, options: ReadOptions, target: str | int | None) -> Shape:
    start = data[:_SNIFFED_BYTES]
    if re.match(rb'(?i)\s*(?:[\[\s]*\{\s*"[^"]*"\s*:|<\?xml|<!doctype|<html|<table)', start):
        raise InputError("the file holds JSON, HTML or XML. Save it as CSV, Excel or Parquet.")
    separator, table = options.separator, data
    if hint := re.match(rb"sep=([ -~\t])(?=\r?\n)", data):
        separator, table = separator or hint[1].decode(), data[hint.end() :]
    dialect = _find_dialect(table[:_SNIFFED_BYTES], separator)
    head = []
    for row in islice(dialect.rows(table), HEAD_ROWS + (options.header or 0)):
        check_columns(len(row.cells))
        head.append(row)
    header = find_header(head, options.header, target)
    width = _width(header, [row.cells for row in head if row.line >= header.data_line])
    line_end = "\r\n" if b"\r\n" in start else "\n"
    layout = Layout("text", dialect.separator, ".", encoding, line_end, header.line)
    ends = [
        0,
        *(end.end() for end in islice(re.finditer(rb"\r\n?|\n", data), header.data_line - 1)),
    ]
    offset = ends[-1] if len(ends) == header.data_line else len(data)
    return Shape(dialect, header, width, layout, offset, options.uneven_rows)


def _find_dialect(start: bytes, separator: str | None) -> Dialect:
    if separator is None:
        fits = {mark: _fit(start, mark) for mark in SEPARATOR_NAMES}
        best = max(evenness for _, evenness in fits.values())
        even = [mark for mark, (_, evenness) in fits.items() if evenness >= 0.6 * best > 0]
        separator = max(even, key=fits.__getitem__, default=",")
    mark = re.escape(separator.encode())
    quote = '"'
    if b"'" in start and b'"' not in start:
        single_quoted = re.findall(rb"(?m)(?:^|%b) *'[^'\n]*'(?:%b|\r?$)" % (mark, mark), start)
        if len(single_quoted) >= max(1, start.count(b"\n") / 2):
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
    reach = Counter(map(reach_of, body)).most_common(1)[0][0]
    return max(reach_of(header.cells), min(reach, len(header.cells)))


def reach_of(cells: list[str]) -> int:
    return next((i for i in range(len(cells), 0, -1) if cells[i - 1].strip()), 0)

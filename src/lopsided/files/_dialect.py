"""Find the separator, quote, header and width of a CSV file or a relative."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from statistics import median_low
from typing import NamedTuple

from lopsided.exceptions import InputError
from lopsided.files._cells import Layout
from lopsided.files._header import FIGURE, HEAD_ROWS, Header, Row, filled, find_header
from lopsided.files._limits import cell_too_long, check_columns
from lopsided.files._options import SEPARATOR_NAMES, Request

_SNIFFED_BYTES = 2**18


@dataclass(frozen=True)
class Dialect:
    separator: str
    quote: str = '"'
    skips_spaces: bool = False  # after a separator; polars cannot
    has_bare_quotes: bool = False  # Then only a cell that is quoted as a whole loses its quotes.

    def suited_to(self, data: bytes) -> Dialect:
        """Tabs and bars are often written without quoting, so a quote may open nothing."""
        mark, quote = self.separator.encode(), self.quote.encode()
        if mark not in b"\t|" or quote not in data:
            return self
        lines = data.splitlines()
        counts = [line.count(mark) for line in lines]
        usual = max(1, median_low(counts))
        odd = [at for at, line in enumerate(lines[:-1]) if line.count(quote) % 2]
        opens = any(mark + quote in mark + lines[at] for at in odd)
        is_bare = opens and all(min(counts[at : at + 2]) >= usual for at in odd[::2])
        return replace(self, has_bare_quotes=is_bare)

    def rows(self, data: bytes, first_line: int = 1, *, strict: bool = False) -> Iterator[Row]:
        stream = io.TextIOWrapper(io.BytesIO(data), "utf-8", errors="ignore", newline="")
        reader = csv.reader(
            (line.strip(" \r\n") + "\n" for line in stream) if self.separator == " " else stream,
            delimiter=self.separator,
            quotechar=self.quote,
            skipinitialspace=self.skips_spaces,
            strict=strict,
            quoting=csv.QUOTE_NONE if self.has_bare_quotes else csv.QUOTE_MINIMAL,
        )
        line = first_line
        try:
            for cells in reader:
                yield Row(line, list(map(self._unquoted, cells)) if self.has_bare_quotes else cells)
                line = reader.line_num + first_line
        except csv.Error as error:
            if "field limit" in str(error):
                raise cell_too_long(line) from None
            raise InputError(f"line {line} has a quote that is not closed properly.") from None

    def _unquoted(self, cell: str) -> str:
        quote = self.quote
        is_quoted = re.fullmatch(f"{quote}([^{quote}]|{quote * 2})*{quote}", cell)
        return cell[1:-1].replace(quote * 2, quote) if is_quoted else cell


@dataclass(frozen=True)
class Shape:
    """What the start of a file says about all of its rows, which begin at byte `offset`."""

    dialect: Dialect
    header: Header
    width: int
    layout: Layout
    offset: int
    uneven_rows: str | None
    keeps_rows: bool


def has_bare_returns(data: bytes) -> bool:
    """Whether lines end in a carriage return alone."""
    return b"\r" in data[:_SNIFFED_BYTES] and b"\n" not in data[:_SNIFFED_BYTES]


def find_shape(data: bytes, layout: Layout, request: Request) -> Shape:
    start, options = data[:_SNIFFED_BYTES], request.options
    if re.match(rb'(?i)\s*(?:[\[\s]*\{\s*"[^"]*"\s*:|<\?xml|<!doctype|<html|<table)', start):
        raise InputError("the file holds JSON, HTML or XML. Save it as CSV, Excel or Parquet.")
    separator, table = options.separator, data
    if hint := re.match(rb"sep=([ -~\t])(?=\r?\n)", data):
        separator, table = separator or hint[1].decode(), data[hint.end() :]
    dialect = _find_dialect(table[:_SNIFFED_BYTES], separator, request)
    head = []
    for row in islice(dialect.suited_to(start).rows(table), HEAD_ROWS + (options.header or 0)):
        check_columns(len(row.cells))
        head.append(row)
    header = find_header(head, request)
    body = [row.cells for row in head if row.line >= header.data_line and filled(row.cells)]
    if _has_row_names(header, body) and (dialect.separator in " \t" or start.startswith(b'"')):
        header = header._replace(cells=["rownames", *header.cells])
    width = _width(header, body or [head[-1].cells] * (not header.line) or [header.cells])
    line_end = "\r\n" if b"\r\n" in start else "\n"
    layout = replace(
        layout, separator=dialect.separator, line_end=line_end, header_line=header.line
    )
    ends = [
        0,
        *(end.end() for end in islice(re.finditer(rb"\r\n?|\n", data), header.data_line - 1)),
    ]
    offset = ends[-1] if len(ends) == header.data_line else len(data)
    return Shape(dialect, header, width, layout, offset, options.uneven_rows, bool(request.model))


def _find_dialect(start: bytes, separator: str | None, request: Request) -> Dialect:
    if separator is None:
        fits = {mark: _fit(start, mark, request) for mark in SEPARATOR_NAMES}
        best = max(fit.evenness for fit in fits.values())
        even = [
            mark for mark, fit in fits.items() if fit.is_known or fit.evenness >= 0.6 * best > 0
        ]
        separator = max(even, key=fits.__getitem__, default=",")
    mark = re.escape(separator.encode())
    quote = '"'
    if b"'" in start and b'"' not in start:
        single_quoted = re.findall(rb"(?m)(?:^|%b) *'[^'\n]*'(?:%b|\r?$)" % (mark, mark), start)
        if len(single_quoted) >= max(1, start.count(b"\n") / 2):
            quote = "'"
    space_before_quote = re.search(mark + b" +" + quote.encode(), start) is not None
    return Dialect(separator, quote, separator == " " or space_before_quote)


class _Fit(NamedTuple):
    """How well a separator splits the first rows, the most telling sign first."""

    has_header: bool = False  # One row names the columns that were asked for.
    is_known: bool = False  # And the model learned from a file that was split so.
    is_even: bool = False
    clean: float = 0.0  # The share of cells left free of other separators.
    evenness: float = 0.0  # The share of rows that have the usual width.


def _fit(start: bytes, separator: str, request: Request) -> _Fit:
    dialect = Dialect(separator, skips_spaces=True).suited_to(start)
    try:
        rows = [row.cells for row in islice(dialect.rows(start), 50)]
    except InputError:  # with the wrong separator, a wide row is one huge cell
        return _Fit()
    split = [cells for cells in rows if len(cells) > 1]
    width, count = (Counter(map(len, split)).most_common(1) or [(1, 0)])[0]
    is_trained = request.model is not None and request.model.separator == separator
    is_named = is_trained or not str(request.target).isdecimal()
    heads = (
        cells for cells in rows[:10] if is_trained or abs(len(cells) - width) <= 1 < len(cells)
    )
    has_header = is_named and any(map(request.is_header, heads))
    cells = [cell for row in split for cell in row[:100]]
    clean = sum(not re.search("[\t;|,]", cell) or _is_one_figure(cell) for cell in cells)
    evenness = count / max(1, sum(bool(filled(row)) or len(row) > 1 for row in rows))
    # Ordinary text has spaces too, so they must split the rows convincingly.
    if separator == " " and evenness < 0.6 and not is_trained:
        return _Fit()
    return _Fit(
        has_header, has_header and is_trained, evenness == 1, clean / max(1, len(cells)), evenness
    )


def _is_one_figure(cell: str) -> bool:
    return FIGURE.fullmatch(cell) is not None and not cell.endswith(",")


def _has_row_names(header: Header, body: list[list[str]]) -> bool:
    """R writes a name before each row, and nothing above those."""
    is_longer = {len(cells) for cells in body} == {len(header.cells) + 1}
    is_unique = len({cells[0] for cells in body}) == len(body)
    return (
        bool(header.line) and is_longer and is_unique and any(cells[-1].strip() for cells in body)
    )


def _width(header: Header, body: list[list[str]]) -> int:
    """How many cells a row needs, not counting those after a trailing separator."""
    if not header.line:
        return Counter(map(len, body)).most_common(1)[0][0]
    reach = Counter(map(reach_of, body)).most_common(1)[0][0]
    return max(reach_of(header.cells), min(reach, len(header.cells)))


def reach_of(cells: list[str]) -> int:
    return next((i for i in range(len(cells), 0, -1) if cells[i - 1].strip()), 0)

"""Read a worksheet's cells as text."""

import re
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path, PurePosixPath
from xml.etree import ElementTree

import numpy as np
import polars as pl
lazy from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    MergedCellsNotLoaded,
    MergedCellsNotSupported,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from lopsided._data.names import Lookup
from lopsided._runtime.messages import listed, quoted
from lopsided.exceptions import InputError
from lopsided.files._cells import NUMBER, PERCENTAGE, Cells, CellSource, Columns, Layout
from lopsided.files._header import HEAD_ROWS, Header, Row, find_header
from lopsided.files._limits import MAX_SHEET_CELLS, check_unpacked
from lopsided.files._options import Request
from lopsided.files._table import TableFile
from lopsided.files._typed import typed_file

_MAGIC = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_PERCENT_FORMATS = ("9", "10")  # Those that are built in.


def is_workbook(path: Path) -> bool:
    with path.open("rb") as stream:
        return stream.read(4) in _MAGIC


def read_excel(path: Path, request: Request) -> TableFile:
    name, sheet = _chosen_sheet(path, request)
    values = dict(_filled_rows(sheet))
    header = _header(values, request)
    width, filled = max(map(len, values.values())), [n for n in values if n >= header.data_line]
    # Empty rows are given back, but for those that only pad the sheet.
    lines = range(header.data_line, max(filled, default=0) + 1) if request.model else filled
    merged = _fill_merged(sheet, values, header.data_line)
    rows = [values.get(line, []) for line in lines]
    cells = Cells.of_rows(
        [Row(n, _as_text(row)) for n, row in zip(lines, rows, strict=True)], width
    )
    stored = np.zeros((max(values) + 1, width), np.int8)
    types = np.fromiter(map(type, chain.from_iterable(values.values())), object)
    stored[list(values)] = ((types == float) | (types == int)).reshape(-1, width)  # noqa: E721
    for line, column in _percent_cells(path, name):
        if line < len(stored) and column < width and stored[line, column] == NUMBER:
            stored[line, column] = PERCENTAGE
    cells = replace(cells, stored=pl.DataFrame(stored[list(lines)], orient="row"))
    columns = Columns.of(header, width, request)
    cells = columns.only_data(cells, is_end=True, keeps_rows=bool(request.model))
    cells = cells.noting("Filled the merged cells downwards", merged)
    layout = Layout("excel", header_line=header.line, sheet=name)
    return typed_file(path, CellSource(layout, columns, [lambda: cells]), request)


def _chosen_sheet(path: Path, request: Request) -> tuple[str, CalamineSheet]:
    merges = True
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            check_unpacked(sum(member.file_size for member in archive.infolist()))
            # Asking for merged cells parses each sheet twice, and few sheets have any.
            parts = [name for name in archive.namelist() if name.startswith("xl/worksheets/")]
            merges = any(n.endswith(".bin") or b"mergeCell" in archive.read(n) for n in parts)
    try:
        with path.open("rb") as stream, CalamineWorkbook.from_filelike(stream) as book:
            found = [each for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
            shown = [each for each in found if each.visible == SheetVisibleEnum.Visible]
            names = [each.name for each in shown or found]
            if request.options.sheet is not None:
                names = [_named_sheet(str(request.options.sheet), book.sheet_names)]
            sheets = {
                name: book.get_sheet_by_name(name, load_merged_cells=merges) for name in names
            }
    except CalamineError as error:
        raise InputError(
            f"the file is damaged, locked with a password or not a workbook ({error})."
        ) from None
    if not sheets:
        raise InputError("the workbook has no worksheet.")

    def has_wanted_columns(name: str) -> bool:
        with suppress(InputError):
            head = dict(islice(_filled_rows(sheets[name]), HEAD_ROWS))
            guessed = _header(head, request if request.model else Request(request.options))
            return request.is_header(guessed.cells)
        return False

    tables = [name for name in names if sheets[name].height > 1 and sheets[name].width > 1]
    if tables[1:]:
        tables = list(filter(has_wanted_columns, tables)) or tables
    if tables[1:]:
        raise InputError(f"several sheets hold a table: {listed(tables)}. Choose with `sheet`.")
    name = tables[0] if tables else max(names, key=lambda name: sheets[name].height)
    return name, sheets[name]


def _named_sheet(given: str, names: list[str]) -> str:
    if given not in names and given.isdecimal() and 1 <= int(given) <= len(names):
        return names[int(given) - 1]
    return names[Lookup(names).find(given, "sheet")]


def _filled_rows(sheet: CalamineSheet) -> Iterator[tuple[int, list[object]]]:
    """By line. One stray cell far below the table must not cost a list for each row between."""
    last_row, last_column = sheet.end or (0, 0)
    if last_row * last_column > MAX_SHEET_CELLS:
        raise InputError(f"sheet {quoted(sheet.name)} spans more than {MAX_SHEET_CELLS:,} cells.")
    rows: Iterable[Sequence[object]] = sheet.iter_rows(preserve_errors=True)
    for line, row in enumerate(rows, 1):
        if any(str(value).strip() for value in row if value != ""):
            yield line, [""] * (last_column + 1 - len(row)) + list[object](row)


def _header(values: dict[int, list[object]], request: Request) -> Header:
    head = islice(values.items(), HEAD_ROWS + (request.options.header or 0))
    header = find_header([Row(line, _as_text(row)) for line, row in head], request)
    return header._replace(data_line=header.line + 1) if request.model and header.line else header


def _as_text(row: list[object]) -> list[str]:
    """An error such as #DIV/0! has its text in `value`."""
    return [
        (
            repr(value).removesuffix(".0")
            if type(value) is float
            else str(getattr(value, "value", value))
        )
        for value in row
    ]


def _fill_merged(sheet: CalamineSheet, values: dict[int, list[object]], first: int) -> list[int]:
    """Give each row of a merged cell its value, and return their lines."""

    filled = set[int]()
    with suppress(MergedCellsNotLoaded, MergedCellsNotSupported):
        for (top, column), (bottom, _) in sheet.merged_cell_ranges:
            if top + 1 >= first and column < len(values.get(top + 1, ())):
                for line in filter(
                    values.__contains__, range(top + 2, min(bottom + 1, sheet.total_height + 1) + 1)
                ):
                    values[line][column] = values[top + 1][column]
                    filled.add(line)
    return list(filled)


def _percent_cells(path: Path, sheet: str) -> Iterator[tuple[int, int]]:
    """The line and column of the cells that .xlsx shows as percentages. calamine has no formats."""
    if not zipfile.is_zipfile(path):
        return
    with zipfile.ZipFile(path) as archive, suppress(LookupError, ElementTree.ParseError):

        def elements(member: str, tag: str) -> list[dict[str, str]]:
            found = ElementTree.fromstring(archive.read(f"xl/{member}")).iterfind(tag)
            return [
                {key.rpartition("}")[2]: value for key, value in each.items()} for each in found
            ]

        own = elements("styles.xml", "{*}numFmts/{*}numFmt")
        shown = {each["numFmtId"]: re.sub(r'".*?"|[\\_*].', "", each["formatCode"]) for each in own}
        percent = {*_PERCENT_FORMATS, *(key for key, code in shown.items() if "%" in code)}
        styles = enumerate(elements("styles.xml", "{*}cellXfs/{*}xf"))
        if not (
            wanted := "|".join(str(at) for at, each in styles if each.get("numFmtId") in percent)
        ):
            return
        links = {each["name"]: each["id"] for each in elements("workbook.xml", "{*}sheets/*")}
        members = {each["Id"]: each["Target"] for each in elements("_rels/workbook.xml.rels", "*")}
        member = str(PurePosixPath("/xl", members[links[sheet]])).lstrip("/")
        cell = rf'<(?:\w+:)?c(?=[^>]* s="(?:{wanted})")[^>]* r="([A-Z]+)(\d+)"'.encode()
        for letters, line in re.findall(cell, archive.read(member)):
            yield int(line), sum((code - 64) * 26**at for at, code in enumerate(letters[::-1])) - 1

"""Read a worksheet's cells as text, and write a table as a workbook."""

import datetime
import math
import tempfile
import zipfile
from pathlib import Path

import polars as pl

from lopsided.exceptions import InputError
from lopsided.files._cells import Cells, Layout, tidy_cells
from lopsided.files._delimited import grid_of
from lopsided.files._header import HEAD_ROWS, Row, find_header
from lopsided.files._limits import MAX_SHEET_CELLS, check_unpacked
from lopsided.files._names import fold, listed, quoted, resolve
from lopsided.files._options import ReadOptions

_MOST_ROWS, _MOST_COLUMNS, _MOST_CHARACTERS = 1_048_575, 16_384, 32_767


def read_excel(path: Path, options: ReadOptions, target: str | int | None) -> Cells:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                check_unpacked(sum(member.file_size for member in archive.infolist()))
        with path.open("rb") as stream, CalamineWorkbook.from_filelike(stream) as book:
            names = book.sheet_names
            if options.sheet is not None:
                names = [_named_sheet(str(options.sheet), names)]
            sheets = {name: book.get_sheet_by_name(name, load_merged_cells=False) for name in names}
    except (CalamineError, zipfile.BadZipFile) as error:
        raise InputError(
            f"the file is damaged, locked with a password or not a workbook ({error})."
        ) from None

    def rows_of(name: str, count: int | None = None) -> list[Row]:
        last_row, last_column = sheets[name].end or (0, 0)
        if last_row * last_column > MAX_SHEET_CELLS:
            raise InputError(f"sheet {quoted(name)} spans more than {MAX_SHEET_CELLS:,} cells.")
        values = sheets[name].to_python(skip_empty_area=False, nrows=count)
        return [Row(line, [_as_text(value) for value in row]) for line, row in enumerate(values, 1)]

    tables = [name for name in names if sheets[name].height > 1 and sheets[name].width > 1]
    if len(tables) > 1 and target is not None:
        tables = [
            name
            for name in tables
            if any(fold(str(target)) in map(fold, row.cells) for row in rows_of(name, 30))
        ] or tables
    if len(tables) > 1:
        raise InputError(f"several sheets hold a table: {listed(tables)}. Choose with --sheet.")
    name = tables[0] if tables else max(names, key=lambda name: sheets[name].height)

    rows = rows_of(name)
    header = find_header(rows[: HEAD_ROWS + (options.header or 0)], options.header, target)
    grid, lines = grid_of(rows[header.data_line - 1 :], len(rows[0].cells))
    layout = Layout("excel", header_line=header.line, sheet=name)
    return tidy_cells(grid, lines, header.cells, layout, header.notes)


def _named_sheet(given: str, names: list[str]) -> str:
    if given not in names and given.isdecimal() and 1 <= int(given) <= len(names):
        return names[int(given) - 1]
    return resolve(given, names, "sheet")


def _as_text(value: object) -> str:
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
        return str(int(value))
    return str(value)


def check_sheet(rows: int, columns: int) -> None:
    if rows > _MOST_ROWS or columns > _MOST_COLUMNS:
        raise InputError(
            f"Excel holds {_MOST_ROWS:,} rows and {_MOST_COLUMNS:,} columns, and this table has "
            f"at least {rows:,} and {columns:,}. Write .csv or .parquet instead."
        )


def write_excel(path: Path, frame: pl.DataFrame, as_typed: dict[str, pl.Series]) -> None:
    """Write `frame`, except that each cell which is not null in `as_typed` is written as that."""
    import xlsxwriter
    from xlsxwriter.exceptions import FileCreateError

    check_sheet(*frame.shape)
    overrides = {frame.get_column_index(name): text.to_list() for name, text in as_typed.items()}
    with tempfile.TemporaryDirectory() as scratch:
        book = xlsxwriter.Workbook(
            path, {"constant_memory": True, "remove_timezone": True, "tmpdir": scratch}
        )
        sheet = book.add_worksheet()
        sheet.freeze_panes(1, 0)
        sheet.set_column(0, frame.width - 1, 18)
        date_formats = {
            datetime.date: book.add_format({"num_format": "yyyy-mm-dd"}),
            datetime.datetime: book.add_format({"num_format": "yyyy-mm-dd hh:mm:ss"}),
        }

        def put(row: int, column: int, value: object) -> None:
            if isinstance(value, bool):
                sheet.write_boolean(row, column, value)
            elif isinstance(value, datetime.date) and value.year >= 1900:
                sheet.write_datetime(row, column, value, date_formats[type(value)])
            elif _is_excel_number(value):
                sheet.write_number(row, column, value)
            elif len(str(value)) > _MOST_CHARACTERS:
                raise InputError(
                    f"Row {row + 1} has a cell longer than Excel's {_MOST_CHARACTERS:,} "
                    "characters. Write .csv or .parquet instead."
                )
            else:
                sheet.write_string(row, column, str(value))  # never a formula or a link

        try:
            with book:
                for column, name in enumerate(frame.columns):
                    put(0, column, name)
                rows = frame.cast({pl.selectors.decimal(): pl.Float64}).iter_rows()
                for row, values in enumerate(rows):
                    for column, value in enumerate(values):
                        text = overrides[column][row] if column in overrides else None
                        if text is not None or value is not None:
                            put(row + 1, column, value if text is None else text)
        except FileCreateError as error:
            raise error.args[0] from None


def _is_excel_number(value: object) -> bool:
    if isinstance(value, int):
        return abs(value) < 10**15  # Excel would round the last digits of a longer one
    return isinstance(value, float) and math.isfinite(value)

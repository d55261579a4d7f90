"""Write a table as a workbook."""

import datetime
import math
import tempfile
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path

import polars as pl
lazy import xlsxwriter
lazy from xlsxwriter.exceptions import FileCreateError

from lopsided.exceptions import InputError
from lopsided.files._cells import PERCENTAGE
from lopsided.files._rendering import Formatted, OutputRows, check_flat
from lopsided.files._sinks import Destination, collected

_MOST_ROWS, _MOST_COLUMNS, _MOST_CHARACTERS = 1_048_575, 16_384, 32_767
_MOST_DIGITS = 15  # Excel would round a longer number.
_NUMBER_FORMATS = {
    datetime.date: "yyyy-mm-dd",
    datetime.datetime: "yyyy-mm-dd hh:mm:ss",
    datetime.time: "hh:mm:ss",
    PERCENTAGE: "0.00%",
}


def format_rows(frame: pl.DataFrame, rows: OutputRows) -> Formatted:
    """An override has the `text` that no value stands for, and how a workbook `stored` it."""
    check_flat(frame)
    overrides, cells = {}, rows.source.cells if rows.source else None
    is_workbook = cells is not None and cells.stored is not None
    for values in (frame[name] for name in rows.own):
        text, stored = rows.text(values), pl.zeros(len(values), pl.Int8, eager=True)
        if cells is not None and cells.stored is not None:
            kept = cells.stored[values.name].gather(rows.copied)
            stored = rows.in_place(kept, stored.tail(len(values) - len(kept)))
        # A number that a workbook stored as text comes back so.
        as_stored = rows.verbatim and values.dtype.is_numeric() and is_workbook
        if values.dtype != pl.String and not as_stored:
            text = text.set(values.is_not_null(), None)
        overrides[values.name] = pl.DataFrame({"text": text, "stored": stored}).to_struct()
    rounded = [rows.rounded(frame[name]) for name in rows.own]
    return Formatted(frame.with_columns(rounded), True, overrides)


def _check_sheet(rows: int, columns: int) -> None:
    if rows > _MOST_ROWS or columns > _MOST_COLUMNS:
        raise InputError(
            f"Excel holds {_MOST_ROWS:,} rows and {_MOST_COLUMNS:,} columns, and this table has "
            f"at least {rows:,} and {columns:,}. Write .csv or .parquet instead."
        )


def write_excel(path: Path, pieces: Iterator[Formatted], _: Destination) -> None:
    frame, overrides = collected(pieces, _check_sheet)
    fields = {
        frame.get_column_index(name): override.struct.unnest().rows()
        for name, override in overrides.items()
    }
    with tempfile.TemporaryDirectory() as scratch:
        settings = {"constant_memory": True, "use_zip64": True, "tmpdir": scratch}
        book = xlsxwriter.Workbook(path, settings)
        sheet = book.add_worksheet()
        sheet.freeze_panes(1, 0)
        sheet.set_column(0, frame.width - 1, 18)
        formats = {
            key: book.add_format({"num_format": code}) for key, code in _NUMBER_FORMATS.items()
        }

        def put(row: int, column: int, value: object, stored: int = 0) -> None:
            if isinstance(value, bool):
                sheet.write_boolean(row, column, value)
            elif _is_excel_date(value):
                sheet.write_datetime(row, column, value, formats[type(value)])
            elif stored or _is_excel_number(value):
                sheet.write_number(row, column, float(str(value)), formats.get(stored))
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
                for row, values in enumerate(frame.iter_rows()):
                    for column, value in enumerate(values):
                        text, stored = fields[column][row] if column in fields else (None, 0)
                        if text is not None or value is not None:
                            put(row + 1, column, value if text is None else text, stored)
        except FileCreateError as error:
            raise error.args[0] from None


def _is_excel_date(value: object) -> bool:
    """Excel has no time zones, so a zoned time is written as text, with its offset."""
    is_dated = isinstance(value, datetime.date) and value.year >= 1900
    return (is_dated or isinstance(value, datetime.time)) and not getattr(value, "tzinfo", None)


def _is_excel_number(value: object) -> bool:
    if isinstance(value, Decimal):
        return len(value.normalize().as_tuple().digits) <= _MOST_DIGITS
    if isinstance(value, int):
        return abs(value) < 10**_MOST_DIGITS
    return isinstance(value, float) and math.isfinite(value)

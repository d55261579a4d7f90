"""From a file's cells to its typed table."""

from dataclasses import replace
from pathlib import Path

import polars as pl

from lopsided.exceptions import InputError
from lopsided.files._cells import Cells
from lopsided.files._columns import Totals, type_columns
from lopsided.files._names import resolve_column
from lopsided.files._options import ReadOptions
from lopsided.files._table import TableFile


def typed_file(
    path: Path, cells: Cells, target: str | int | None, options: ReadOptions, totals: Totals
) -> TableFile:
    if cells.text.is_empty():
        raise InputError("the file has a header but no rows of data.")
    names, has_header = cells.text.columns, cells.layout.header_line > 0
    if target is not None:
        target = resolve_column(target, names, has_header)
    as_text = {resolve_column(name, names, has_header) for name in options.text}
    columns, decimal = type_columns(cells, options, target, as_text, totals)
    frame = pl.DataFrame([c.values.alias(name) for name, c in zip(names, columns, strict=True)])
    notes = cells.notes + tuple(note for column in columns for note in column.notes)
    types = {name: column.type for name, column in zip(names, columns, strict=True)}
    return TableFile(
        path, frame, target, notes, replace(cells.layout, decimal=decimal), cells, types
    )

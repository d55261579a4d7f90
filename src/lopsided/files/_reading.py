"""Open a file of any supported format as a typed table."""

import os
import warnings
from dataclasses import replace
from pathlib import Path
from typing import Any

import polars as pl

from lopsided.exceptions import InputError
from lopsided.files._arff import is_arff, read_arff
from lopsided.files._cells import Cells, Layout
from lopsided.files._columns import respelling_notes, type_columns
from lopsided.files._delimited import read_delimited
from lopsided.files._excel import read_excel
from lopsided.files._limits import check_columns
from lopsided.files._names import fold, resolve_column
from lopsided.files._options import DECIMAL_NAMES, SEPARATOR_NAMES, ReadOptions
from lopsided.files._table import TableFile
from lopsided.files._text import GZIP_MAGIC, to_utf8, unpack
from lopsided.files._words import find_text_type

_WORKBOOK_MAGIC = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_GUESS_EVERYTHING = ReadOptions()


def read_table(
    path: str | os.PathLike[str], *, target: str | int | None = None, **options: Any
) -> pl.DataFrame:
    """Read a CSV, TSV, Parquet, Excel, ARFF or KEEL file as a typed polars frame.

    `target` names the column of labels, and `options` are the fields of `ReadOptions`. Whatever
    was left out or read as missing on the way is reported as a `UserWarning`.
    """
    table = open_table(path, target=target, options=ReadOptions(**options))
    for note in table.notes:
        warnings.warn(note, stacklevel=2)
    return table.frame


def open_table(
    path: str | os.PathLike[str],
    *,
    target: str | int | None = None,
    options: ReadOptions = _GUESS_EVERYTHING,
) -> TableFile:
    """Read a file, keeping its notes and its cell text. Any failure is an `InputError`."""
    path = Path(os.path.expanduser(path))
    try:
        if path.is_dir():
            raise InputError("it is a folder, not a file.")
        if path.exists() and not path.is_file():
            raise InputError("it is a pipe or a device. Save the table to a file first.")
        with path.open("rb") as stream:
            magic = stream.read(4)
        if not magic:
            raise InputError("the file is empty.")
        if magic == b"PAR1" or path.suffix.lower() == ".parquet":
            return _open_parquet(path, target, options)
        return _open_cells(path, _read_cells(path, magic, target, options), target, options)
    except FileNotFoundError:
        cause = "there is no such file."
    except OSError as error:
        cause = f"{error.strerror or error}."
    except InputError as error:
        cause = str(error)
    raise InputError(" ".join(f"{path}: {cause[0].lower()}{cause[1:]}".splitlines()))


def _read_cells(path: Path, magic: bytes, target: str | int | None, options: ReadOptions) -> Cells:
    if magic in _WORKBOOK_MAGIC:
        return read_excel(path, options, target)
    gzipped = magic.startswith(GZIP_MAGIC)
    data, encoding = to_utf8(unpack(path) if gzipped else path.read_bytes(), options.encoding)
    if is_arff(data):
        cells = read_arff(data, encoding, is_keel=".dat" in path.name.lower())
    else:
        cells = read_delimited(data, encoding, options, target)
    return replace(cells, layout=replace(cells.layout, gzipped=gzipped))


def _open_cells(
    path: Path, cells: Cells, target: str | int | None, options: ReadOptions
) -> TableFile:
    if cells.text.is_empty():
        raise InputError("the file has a header but no rows of data.")
    names, has_header = cells.text.columns, cells.layout.header_line > 0
    if target is not None:
        target = resolve_column(target, names, has_header)
    as_text = {resolve_column(name, names, has_header) for name in options.text}
    columns, decimal = type_columns(cells, options, target, as_text)
    frame = pl.DataFrame([c.values.alias(name) for name, c in zip(names, columns, strict=True)])
    layout = replace(cells.layout, decimal=decimal)
    notes = cells.notes + tuple(note for column in columns for note in column.notes)
    types = {name: column.type for name, column in zip(names, columns, strict=True)}
    return TableFile(path, frame, target, _describe(frame, layout), notes, layout, cells, types)


def _open_parquet(path: Path, target: str | int | None, options: ReadOptions) -> TableFile:
    try:
        scan = pl.scan_parquet(path.absolute(), glob=False, hive_partitioning=False)
        check_columns(len(scan.collect_schema()))
        frame = scan.collect()
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        cause = str(error).partition("\n")[0]
        raise InputError(f"the Parquet file is damaged or cut short ({cause}).") from None
    if frame.is_empty():
        raise InputError("the file has no rows of data.")
    notes: tuple[str, ...] = ()
    if target is not None:
        target = resolve_column(target, frame.columns, has_header=True)
        labels = frame[target]
        as_text = {resolve_column(name, frame.columns, has_header=True) for name in options.text}
        if labels.dtype.is_float():
            labels = labels.fill_nan(None)
        elif labels.dtype in (pl.String, pl.Categorical):
            text = labels.cast(pl.String)
            missing = {"", *map(fold, options.missing or ())}
            kind = find_text_type(text, missing, merges=target not in as_text, is_target=True)
            labels, notes = kind.parse(text).cast(labels.dtype), respelling_notes(target, kind)
        frame = frame.with_columns(labels)
    layout = Layout("parquet")
    return TableFile(path, frame, target, _describe(frame, layout), notes, layout)


def _describe(frame: pl.DataFrame, layout: Layout) -> str:
    header = f"header on line {layout.header_line}" if layout.header_line else "no header"
    separator = SEPARATOR_NAMES.get(layout.separator, repr(layout.separator))
    encoding = layout.encoding.upper().replace("-SIG", " with BOM")
    how = {
        "text": f"{separator}-separated text, {encoding}, "
        f"decimal {DECIMAL_NAMES[layout.decimal]}, {header}",
        "excel": f"Excel, sheet {layout.sheet!r}, {header}",
        "parquet": "Parquet",
        "arff": f"ARFF, {encoding}",
        "keel": f"KEEL, {encoding}",
    }[layout.format]
    rows = f"{frame.height:,} row{'s' * (frame.height != 1)}"
    columns = f"{frame.width:,} column{'s' * (frame.width != 1)}"
    return f"Read {rows} and {columns} as {'gzipped ' * layout.gzipped}{how}."

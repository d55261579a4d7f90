"""Open a file of any supported format as a typed table."""

import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import polars as pl

from lopsided.exceptions import InputError
from lopsided.files._arff import is_arff, read_arff
from lopsided.files._cells import Cells
from lopsided.files._columns import Totals
from lopsided.files._delimited import read_delimited
from lopsided.files._excel import read_excel
from lopsided.files._limits import check_held
from lopsided.files._options import ReadOptions
from lopsided.files._parquet import is_parquet, open_parquet, parquet_size
from lopsided.files._streamed_text import stream_text
from lopsided.files._table import TableFile
from lopsided.files._text import GZIP_MAGIC, to_utf8, unpacked_blocks, unpacked_size, unpacked_whole
from lopsided.files._typed import typed_file

_WORKBOOK_MAGIC = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_GUESS_EVERYTHING = ReadOptions()


def read_table(
    path: str | os.PathLike[str], *, target: str | int | None = None, **options: Any
) -> pl.DataFrame:
    """Read a CSV, TSV, Parquet, Excel, ARFF or KEEL file, or a folder of Parquet, as a frame.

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
    block_bytes: int | None = None,
) -> TableFile:
    """Read a file, keeping its notes and its cell text. Any failure is an `InputError`.

    With `block_bytes`, a file that has a `streamed_size` is not held, but cut into such blocks.
    """
    path = Path(os.path.expanduser(path))
    with _naming(path):
        if path.is_dir():
            return open_parquet(path, target, options, block_bytes)
        magic = _magic(path)
        if is_parquet(path):
            return open_parquet(path, target, options, block_bytes)
        if block_bytes is not None:
            return stream_text(path, target, options, block_bytes)
        return typed_file(
            path, _read_cells(path, magic, target, options), target, options, Totals()
        )


def streamed_size(path: str | os.PathLike[str]) -> int | None:
    """About the bytes that a table takes in memory; None if its format must be read whole."""
    path = Path(os.path.expanduser(path))
    with _naming(path):
        if not path.is_dir() and _magic(path) in _WORKBOOK_MAGIC:
            return None
        if path.is_dir() or is_parquet(path):
            return parquet_size(path)
        return None if is_arff(next(unpacked_blocks(path), b"")) else unpacked_size(path)


def _magic(path: Path) -> bytes:
    if path.exists() and not path.is_file():
        raise InputError("it is a pipe or a device. Save the table to a file first.")
    with path.open("rb") as stream:
        magic = stream.read(4)
    if not magic:
        raise InputError("the file is empty.")
    return magic


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
        return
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
    check_held(3 * path.stat().st_size)  # Its bytes, its cells and their values.
    gzipped = magic.startswith(GZIP_MAGIC)
    data = unpacked_whole(path) if gzipped else path.read_bytes()
    data, encoding = to_utf8(data, options.encoding)
    if is_arff(data):
        cells = read_arff(data, encoding, is_keel=".dat" in path.name.lower())
    else:
        cells = read_delimited(data, encoding, options, target)
    return replace(cells, layout=replace(cells.layout, gzipped=gzipped))

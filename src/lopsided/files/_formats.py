"""The file formats, each as one record, and which of them a file or an output's name asks for."""

import zipfile
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import polars as pl

from lopsided.exceptions import InputError
from lopsided.files import _arff, _excel, _excel_writing, _parquet, _rendering, _sinks
from lopsided.files._cells import Layout
from lopsided.files._delimited import read_delimited
from lopsided.files._options import Request
from lopsided.files._rendering import Formatted, OutputRows
from lopsided.files._table import TableFile
from lopsided.files._text import unpacked_size

_FOR_CELLS = ("decimal", "date_order", "missing", "text")


class Format(NamedTuple):
    """`description` is filled in from a layout, and `options` are those that reading heeds.

    `size` gives about the bytes that a table takes in memory, if it can be read in blocks.
    `format_rows` readies a piece of the output, in any process, and `write` joins the pieces.
    """

    description: str
    extensions: tuple[str, ...]  # The first can be written.
    options: tuple[str, ...]
    recognises: Callable[[Path], bool]
    read: Callable[[Path, Request], TableFile]
    format_rows: Callable[[pl.DataFrame, OutputRows], Formatted]
    write: Callable[[Path, Iterator[Formatted], _sinks.Destination], None]
    size: Callable[[Path], int] | None = None


_ARFF = Format(
    "ARFF, {encoding}",
    (".arff",),
    ("encoding", *_FOR_CELLS),
    _arff.is_arff,
    _arff.read_arff,
    _arff.format_rows,
    _arff.write_arff,
)
# The first that recognises a file reads it.
FORMATS = {
    "parquet": Format(
        "Parquet",
        (".parquet",),
        ("missing", "text"),
        _parquet.is_parquet,
        _parquet.read_parquet,
        _rendering.as_values,
        _sinks.write_parquet,
        _parquet.parquet_size,
    ),
    "excel": Format(
        "Excel, sheet {sheet!r}, {header}",
        (".xlsx", ".xls", ".xlsb", ".xlsm", ".ods"),
        ("sheet", "header", *_FOR_CELLS),
        _excel.is_workbook,
        _excel.read_excel,
        _excel_writing.format_rows,
        _excel_writing.write_excel,
    ),
    "keel": _ARFF._replace(
        description="KEEL, {encoding}", extensions=(".dat",), recognises=_arff.is_keel
    ),
    "arff": _ARFF,
    "text": Format(
        "{separator}-separated text, {encoding}, decimal {decimal}, {header}",
        (".csv", ".tsv", ".tab", ".txt", ".data"),
        ("separator", "encoding", "header", "uneven_rows", *_FOR_CELLS),
        lambda path: True,
        read_delimited,
        _rendering.as_text,
        _sinks.write_text,
        unpacked_size,
    ),
}


def format_of(path: Path) -> Format:
    if path.exists() and not (path.is_file() or path.is_dir()):
        raise InputError("it is a pipe or a device. Save the table to a file first.")
    if path.is_file() and not path.stat().st_size:
        raise InputError("the file is empty.")
    return next(each for each in FORMATS.values() if each.recognises(path))


def is_archive(path: Path) -> bool:
    """A zip file that is no workbook."""
    if not (path.is_file() and _excel.is_workbook(path) and zipfile.is_zipfile(path)):
        return False
    with zipfile.ZipFile(path) as archive:
        return not {"[Content_Types].xml", "content.xml"}.intersection(archive.namelist())


def extension_of(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def output_layout(path: Path, source: TableFile | None) -> Layout:
    extension, gzipped = extension_of(path), path.suffix.lower() == ".gz"
    layout = Layout("text", gzipped=gzipped)
    is_like_source = False
    if source is not None and source.layout.format == "text":
        layout = replace(source.layout, gzipped=gzipped)
        is_like_source = extension == extension_of(source.path) != ".zip"
    elif source is not None:
        layout = replace(layout, header_line=source.layout.header_line)

    others = {each.extensions[0]: name for name, each in FORMATS.items() if name != "text"}
    if extension in others and not gzipped and not (is_like_source and extension == ".dat"):
        return Layout(others[extension])
    is_text = extension in FORMATS["text"].extensions or (gzipped and not extension)
    if not is_text and not is_like_source:
        raise InputError(
            f"Cannot write {path}: end the name with .csv, .tsv, .txt, .csv.gz, "
            f"{', '.join(others)}, to choose the format."
        )
    if extension in (".tsv", ".tab") and not is_like_source:
        return replace(layout, separator="\t")
    if extension == ".csv" and layout.separator in "\t " and not is_like_source:
        return replace(layout, separator=";" if layout.decimal == "," else ",")
    return layout

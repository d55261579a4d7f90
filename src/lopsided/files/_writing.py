"""Write tables, in the format that the output's extension names."""

import codecs
import gzip
import io
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray

from lopsided.exceptions import InputError
from lopsided.files._arff import write_arff
from lopsided.files._atomic import AnyPath, atomic_write, check_destination
from lopsided.files._cells import Layout
from lopsided.files._excel import write_excel
from lopsided.files._names import quoted
from lopsided.files._rendering import OutputRows
from lopsided.files._table import TableFile

_TEXT_EXTENSIONS = (".csv", ".tsv", ".tab", ".txt", ".data")
_OTHER_FORMATS = {".parquet": "parquet", ".xlsx": "excel", ".arff": "arff", ".dat": "keel"}
_BLOCK_CELLS = 500_000


def check_output(path: AnyPath, inputs: Iterable[AnyPath] = (), *, table: bool = True) -> None:
    """Refuse an output path that cannot be written, before the long work.

    Give `table=False` for a report or a model, whose extension does not matter.
    """
    check_destination(path, inputs)
    if table:
        _output_layout(Path(path), None)


def write_table(path: AnyPath, frame: pl.DataFrame, *, inputs: Iterable[AnyPath] = ()) -> None:
    """Write a new table. Text formats get UTF-8, a header and a decimal point."""
    with atomic_write(path, inputs=inputs) as temporary:
        layout = _output_layout(Path(path), None)
        _write(temporary, Path(path).stem, frame, layout, None)


def write_rows(
    source: TableFile, path: AnyPath, frame: pl.DataFrame, source_rows: NDArray[np.int64]
) -> None:
    """Write `frame` so that it looks like `source`.

    `source_rows` gives, for each row of `frame`, the row of `source.frame` that it copies, or -1
    for a synthetic row. `frame` may lack some of the source's columns and may have new ones.
    """
    source_rows = np.asarray(source_rows, dtype=np.int64)
    if source_rows.shape != (frame.height,) or (source_rows >= source.frame.height).any():
        raise ValueError("source_rows needs one row number of the source, or -1, for each row.")
    with atomic_write(path, inputs=[source.path]) as temporary:
        layout = _output_layout(Path(path), source)
        _write(temporary, Path(path).stem, frame, layout, OutputRows.of(source, source_rows))


def _extension(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def _output_layout(path: Path, source: TableFile | None) -> Layout:
    extension, gzipped = _extension(path), path.suffix.lower() == ".gz"
    layout = Layout("text", gzipped=gzipped)
    is_like_source = False
    if source is not None and source.layout.format == "text":
        layout = replace(source.layout, gzipped=gzipped)
        is_like_source = extension == _extension(source.path)
    elif source is not None:
        layout = replace(layout, header_line=source.layout.header_line)

    if extension in _OTHER_FORMATS and not gzipped and not (is_like_source and extension == ".dat"):
        return Layout(_OTHER_FORMATS[extension])
    if extension not in _TEXT_EXTENSIONS and not (is_like_source or (gzipped and not extension)):
        raise InputError(
            f"Cannot write {path}: end the name with .csv, .tsv, .txt, .csv.gz, .parquet, .xlsx, "
            ".arff or .dat, to choose the format."
        )
    if extension in (".tsv", ".tab") and not is_like_source:
        return replace(layout, separator="\t")
    if extension == ".csv" and layout.separator in "\t " and not is_like_source:
        return replace(layout, separator=";" if layout.decimal == "," else ",")
    return layout


def _write(
    path: Path, stem: str, frame: pl.DataFrame, layout: Layout, rows: OutputRows | None
) -> None:
    if layout.format != "parquet":
        for name, dtype in frame.schema.items():
            if dtype.is_nested() or dtype in (pl.Binary, pl.Object, pl.Duration):
                raise InputError(f"Only .parquet can hold column {quoted(name)}, of type {dtype}.")
    known = [values for values in frame if rows and rows.is_from_source(values)]
    if layout.format == "text":
        with ThreadPoolExecutor(pl.thread_pool_size()) as pool:
            cells = {text.name: text for text in pool.map(rows.text, known)} if rows else {}
        headings = rows.source.cells.headings if rows and rows.source.cells else {}
        _write_text(path, frame, cells, headings, layout)
        return

    if rows:
        frame = frame.with_columns(rows.rounded(values) for values in known)
    if layout.format == "parquet":
        try:
            frame.write_parquet(path)
        except pl.exceptions.ComputeError as error:  # how polars reports a full disk here
            raise OSError(str(error).partition("\n")[0]) from error
    elif layout.format == "excel":
        write_excel(path, frame, {v.name: _untyped_text(rows, v) for v in known} if rows else {})
    else:
        is_same_syntax = rows is not None and rows.source.layout.format in ("arff", "keel")
        numbers = {v.name: rows.text(v) for v in known if rows and is_same_syntax}
        target = rows.source.target if rows else None
        is_keel = layout.format == "keel"
        write_arff(path, frame, numbers, relation=stem, is_keel=is_keel, target=target)


def _untyped_text(rows: OutputRows, values: pl.Series) -> pl.Series:
    """The text of the cells that a typed value does not stand for in full."""
    text = rows.text(values)
    return text if values.dtype == pl.String else text.set(values.is_not_null(), None)


def _write_text(
    path: Path,
    frame: pl.DataFrame,
    cells: dict[str, pl.Series],
    headings: dict[str, str],
    layout: Layout,
) -> None:
    def encoded(block: pl.DataFrame) -> bytes:
        buffer = io.BytesIO()
        block.write_csv(
            buffer,
            include_header=False,
            separator=layout.separator,
            line_terminator=layout.line_end,
            decimal_comma=layout.decimal == ",",
            null_value='""' if layout.separator == " " else "",
        )
        if layout.encoding == "utf-8":
            return buffer.getvalue()
        try:
            return encoder.encode(buffer.getvalue().decode())
        except UnicodeEncodeError as error:
            character = quoted(error.object[error.start])
            raise InputError(
                f"The input's encoding, {layout.encoding}, cannot hold {character}. "
                "Write .xlsx or .parquet instead."
            ) from None

    encoder = codecs.getincrementalencoder(layout.encoding)()
    frame = frame.with_columns(cells.values())
    with path.open("wb") as file, _packing(file) if layout.gzipped else file as stream:
        # A file without a header gets one only if there are new columns to explain.
        if layout.header_line or len(cells) < frame.width:
            spelled = headings if layout.header_line else {}
            names = [spelled.get(name, name) or None for name in frame.columns]
            stream.write(
                encoded(
                    pl.DataFrame([names], dict.fromkeys(frame.columns, pl.String), orient="row")
                )
            )
        # One block goes to the disk while the next is formatted.
        with ThreadPoolExecutor(1) as disk:
            written = disk.submit(stream.write, b"")
            for block in frame.iter_slices(max(1, _BLOCK_CELLS // max(1, frame.width))):
                data = encoded(block)
                written.result()
                written = disk.submit(stream.write, data)
            written.result()


def _packing(file: io.BufferedWriter) -> gzip.GzipFile:
    # No name or time inside, so that the same rows always give the same bytes.
    return gzip.GzipFile(filename="", mode="wb", compresslevel=4, fileobj=file, mtime=0)

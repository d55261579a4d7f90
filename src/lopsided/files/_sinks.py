"""Write one file from pieces. Text and Parquet hold only a few of them at a time."""

import codecs
import gzip
import io
import queue
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import chain
from pathlib import Path

import polars as pl
from polars.io.plugins import register_io_source

from lopsided._runtime.memory import check_room
from lopsided.exceptions import InputError
from lopsided.files._arff import write_arff
from lopsided.files._cells import Layout
from lopsided.files._excel import check_sheet, write_excel
from lopsided.files._names import quoted
from lopsided.files._rendering import Dressed
from lopsided.files._table import TableFile

_BLOCK_CELLS = 500_000


def write_dressed(
    path: Path, stem: str, pieces: Iterator[Dressed], layout: Layout, source: TableFile | None
) -> None:
    if layout.format == "text":
        _write_text(path, pieces, source.cells.headings if source and source.cells else {}, layout)
    elif layout.format == "parquet":
        _write_parquet(path, (piece.frame for piece in pieces))
    elif layout.format == "excel":
        write_excel(path, *_collected(pieces, layout))
    else:
        target, is_keel = source.target if source else None, layout.format == "keel"
        write_arff(path, *_collected(pieces, layout), relation=stem, is_keel=is_keel, target=target)


def _collected(
    pieces: Iterator[Dressed], layout: Layout
) -> tuple[pl.DataFrame, dict[str, pl.Series]]:
    held, rows, size = [], 0, 0.0
    for piece in pieces:
        held.append(piece)
        rows, size = rows + piece.frame.height, size + piece.frame.estimated_size()
        if layout.format == "excel":
            check_sheet(rows, piece.frame.width)
        check_room(6 * size, "This format", "Write .csv or .parquet instead.")
    texts = {name: pl.concat(piece.texts[name] for piece in held) for name in held[0].texts}
    return pl.concat(piece.frame for piece in held), texts


def _write_parquet(path: Path, frames: Iterator[pl.DataFrame]) -> None:
    """polars pulls the frames on another thread, so that errors and Ctrl-C stay on this one."""
    first, waiting = next(frames), queue.Queue[pl.DataFrame | None](1)

    def pulled(*_: object) -> Iterator[pl.DataFrame]:
        while (frame := waiting.get()) is not None:
            yield frame

    def hand_over(frame: pl.DataFrame | None) -> None:
        while not sink.done():
            with suppress(queue.Full):
                return waiting.put(frame, timeout=0.1)
        return sink.result()

    try:
        with ThreadPoolExecutor(1) as pool:
            sink = pool.submit(register_io_source(pulled, schema=first.schema).sink_parquet, path)
            try:
                for frame in chain([first], frames):
                    hand_over(frame)
            finally:
                hand_over(None)
            sink.result()
    except pl.exceptions.ComputeError as error:  # how polars reports a full disk here
        raise OSError(str(error).partition("\n")[0]) from error


def _write_text(
    path: Path,
    pieces: Iterator[Dressed],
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
    first = next(pieces)
    frame, size = first.frame, max(1, _BLOCK_CELLS // max(1, first.frame.width))
    with path.open("wb") as file, _packing(file) if layout.gzipped else file as stream:
        # A file without a header gets one only if there are new columns to explain.
        if layout.header_line or first.has_new_columns:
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
            for block in (
                b for each in chain([first], pieces) for b in each.frame.iter_slices(size)
            ):
                data = encoded(block)
                written.result()
                written = disk.submit(stream.write, data)
            written.result()


def _packing(file: io.BufferedWriter) -> gzip.GzipFile:
    # No name or time inside, so that the same rows always give the same bytes.
    return gzip.GzipFile(filename="", mode="wb", compresslevel=4, fileobj=file, mtime=0)

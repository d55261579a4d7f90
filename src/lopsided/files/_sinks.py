"""Write one file from pieces. Text and Parquet hold only a few of them at a time."""

import codecs
import gzip
import io
import queue
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import polars as pl
from polars.io.plugins import register_io_source

from lopsided._runtime.memory import check_room
from lopsided._runtime.messages import quoted
from lopsided.exceptions import InputError
from lopsided.files._cells import Layout
from lopsided.files._rendering import Formatted
from lopsided.files._table import TableFile
lazy from lopsided._data.pandas_parquet import with_index

_BLOCK_CELLS = 500_000


class Destination(NamedTuple):
    """`stem` is the output's name without its extension, and `source` is what it was made from."""

    layout: Layout
    stem: str = ""
    source: TableFile | None = None


def collected(
    pieces: Iterator[Formatted], check_shape: Callable[[int, int], None] | None = None
) -> tuple[pl.DataFrame, dict[str, pl.Series]]:
    """The frames and the overrides of all pieces, for a format that is written whole."""
    held, rows, size = [], 0, 0.0
    for piece in pieces:
        held.append(piece)
        rows, size = rows + piece.frame.height, size + piece.frame.estimated_size()
        if check_shape:
            check_shape(rows, piece.frame.width)
        check_room(6 * size, "This format", "Write .csv or .parquet instead.")
    overrides = {n: pl.concat(piece.overrides[n] for piece in held) for n in held[0].overrides}
    return pl.concat(piece.frame for piece in held), overrides


def write_parquet(path: Path, pieces: Iterator[Formatted], destination: Destination) -> None:
    """polars pulls the frames on another thread, so that errors and Ctrl-C stay on this one."""
    frames, source, marks = (piece.frame for piece in pieces), destination.source, None
    first, waiting = next(frames), queue.Queue[pl.DataFrame | None](1)
    if source is not None and source.layout.format == "parquet" and source.metadata:
        marks = with_index(first, source.metadata["pandas"])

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
            lazy = register_io_source(pulled, schema=first.schema)
            sink = pool.submit(lambda: lazy.sink_parquet(path, metadata=marks))
            try:
                for frame in chain([first], frames):
                    hand_over(frame)
            finally:
                hand_over(None)
            sink.result()
    except pl.exceptions.ComputeError as error:  # how polars reports a full disk here
        raise OSError(str(error).partition("\n")[0]) from error


def write_text(path: Path, pieces: Iterator[Formatted], destination: Destination) -> None:
    layout, headings = destination.layout, destination.source.headings if destination.source else {}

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

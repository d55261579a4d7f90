"""Write tables, piece by piece, in the format that the output's extension names."""

import os
import secrets
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from lopsided._runtime.progress import step
from lopsided._runtime.workers import current_cluster, in_local_workers, in_workers
from lopsided.exceptions import InputError
from lopsided.files._atomic import (
    AnyPath,
    atomic_write,
    check_destination,
    check_new_folder,
    work_folder,
)
from lopsided.files._cells import Layout
from lopsided.files._formats import FORMATS, output_layout
from lopsided.files._rendering import NEW_ROWS, Formatted, OutputRows
from lopsided.files._sinks import Destination, write_parquet
from lopsided.files._table import TableFile


class Piece(NamedTuple):
    """Output rows. Each copies that one of `source_rows` in `source.frame`, or is synthetic (-1).

    `frame` may lack some of the source's columns and may have new ones. `remark` is handed back.
    A `verbatim` piece has all the source's rows, whose cells must come out as they came.
    """

    source: TableFile
    frame: pl.DataFrame
    source_rows: NDArray[np.int64]
    remark: Any = None
    verbatim: bool = False


def check_output(
    path: AnyPath, inputs: Iterable[AnyPath] = (), *, table: bool = True, folder: bool = False
) -> None:
    """Refuse an output path that cannot be written, before the long work.

    Give `table=False` for a report or a model, whose extension does not matter. With `folder`, a
    name without an extension asks for a folder of Parquet files.
    """
    inputs, real = list(inputs), Path(os.path.realpath(os.path.expanduser(path)))
    for source in (Path(each).expanduser().resolve() for each in inputs):
        if table and source.is_dir() and real.is_relative_to(source):
            raise InputError(f"Cannot write {path}: it would become part of the input folder.")
    if folder and not Path(path).suffix:
        check_new_folder(path)
        return
    check_destination(path, inputs)
    if table:
        output_layout(Path(path), None)


def write_table(path: AnyPath, frame: pl.DataFrame, *, inputs: Iterable[AnyPath] = ()) -> None:
    """Write a frame, whole or not at all. Text formats get UTF-8, a header and a decimal point.

    Parameters
    ----------
    path : str or path-like
        Its extension chooses the format.
    frame : polars.DataFrame
        The table.
    inputs : iterable of path-like, default=()
        Files that must not be overwritten.

    Examples
    --------
    >>> import tempfile
    >>> from pathlib import Path
    >>> folder = tempfile.TemporaryDirectory()
    >>> path = Path(folder.name, "loans.csv")
    >>> write_table(path, pl.DataFrame({"amount": [1.5]}))
    >>> path.read_text().split()
    ['amount', '1.5']
    >>> folder.cleanup()
    """
    with atomic_write(path, inputs=inputs) as temporary:
        layout = output_layout(Path(path), None)
        form = FORMATS[layout.format]
        pieces = iter([form.format_rows(frame, NEW_ROWS)])
        form.write(temporary, pieces, Destination(layout, Path(path).stem))


def write_rows(
    source: TableFile, path: AnyPath, frame: pl.DataFrame, source_rows: NDArray[np.int64]
) -> None:
    """Write `frame` so that it looks like `source`, as one `Piece`."""
    source_rows = np.asarray(source_rows, dtype=np.int64)
    if source_rows.shape != (frame.height,) or (source_rows >= source.frame.height).any():
        raise ValueError("source_rows needs one row number of the source, or -1, for each row.")
    _write_file(source, path, lambda rows: Piece(source, frame, rows), [source_rows], None)


def write_pieces(
    source: TableFile,
    path: AnyPath,
    make: Callable[[Any], Piece],
    items: Sequence[Any],
    *,
    folder: bool = False,
) -> list[Any]:
    """Write `make(item)` for each item, in order, and return their remarks.

    `folder` is as for `check_output`. On a cluster, each worker writes its own pieces.
    """
    on_cluster = current_cluster() is not None and bool(source.parts)
    if folder and not Path(path).suffix:
        with work_folder(path, keep=True) as parts:
            stored = _store(
                parts, make, items, Destination(Layout("parquet"), "", source), on_cluster
            )
            for abandoned in parts.glob(".*"):
                abandoned.unlink()
            return [remark for _, _, remark in stored]
    if not on_cluster:
        return _write_file(source, path, make, items, None)
    with work_folder(path, keep=False) as parts:
        return _write_file(source, path, make, items, parts)


def _write_file(
    source: TableFile,
    path: AnyPath,
    make: Callable[[Any], Piece],
    items: Sequence[Any],
    parts: Path | None,
) -> list[Any]:
    """With `parts`, a folder that the workers write to first."""
    remarks = []

    def noting(done: Iterable[tuple[Formatted, Any]]) -> Iterator[Formatted]:
        with step("Writing the file", len(items)) as advance:
            for formatted, remark in done:
                remarks.append(remark)
                yield formatted
                advance(1)

    with atomic_write(path, inputs=[source.path]) as temporary:
        layout = output_layout(Path(path), source)
        if parts is None:
            done = in_local_workers(partial(_formatted, make, layout), items)
        else:
            done = in_local_workers(_fetched, _store(parts, make, items, Destination(layout), True))
        FORMATS[layout.format].write(
            temporary, noting(done), Destination(layout, Path(path).stem, source)
        )
    return remarks


def _formatted(make: Callable[[Any], Piece], layout: Layout, item: Any) -> tuple[Formatted, Any]:
    source, frame, source_rows, remark, verbatim = make(item)
    rows = OutputRows.of(source, frame, source_rows, verbatim)
    return FORMATS[layout.format].format_rows(frame, rows), remark


Stored = tuple[Path, Formatted, Any]  # The frame is in the file, and not in the second.


def _store(
    folder: Path,
    make: Callable[[Any], Piece],
    items: Sequence[Any],
    destination: Destination,
    far: bool,
) -> list[Stored]:
    def store(numbered: tuple[int, Any]) -> Stored:
        formatted, remark = _formatted(make, destination.layout, numbered[1])
        if not folder.is_dir():
            raise InputError(f"A worker cannot see {folder.parent}. Write to a shared folder.")
        # A task may run twice, or stop halfway.
        hidden, name = folder / f".{secrets.token_hex(6)}", f"part-{numbered[0]:06}.parquet"
        write_parquet(hidden, iter([formatted]), destination)
        return hidden.replace(folder / name), formatted._replace(frame=pl.DataFrame()), remark

    stored = []
    with step("Writing the parts", len(items)) as advance:
        for each in (in_workers if far else in_local_workers)(store, list(enumerate(items))):
            stored.append(each)
            advance(1)
    return stored


def _fetched(stored: Stored) -> tuple[Formatted, Any]:
    path, formatted, remark = stored
    frame = pl.read_parquet(path.read_bytes())
    path.unlink()
    return formatted._replace(frame=frame), remark

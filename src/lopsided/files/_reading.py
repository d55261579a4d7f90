"""Open a file of any supported format as a typed table, held or streamed."""

import os
import re
import shutil
import warnings
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import polars as pl

from lopsided._data.names import Lookup
from lopsided._runtime.memory import block_bytes, fits, held_bytes
from lopsided._runtime.messages import counted, listed
from lopsided._runtime.progress import step
from lopsided._runtime.workers import current_cluster
from lopsided.exceptions import InputError
from lopsided.files._atomic import AnyPath, scratch_folder
from lopsided.files._formats import FORMATS, extension_of, format_of, is_archive
from lopsided.files._limits import MAX_PACKING, check_unpacked
from lopsided.files._options import DECIMAL_NAMES, SEPARATOR_NAMES, ReadOptions, Request
from lopsided.files._table import TableFile

_GUESS_EVERYTHING = ReadOptions()
_WORKING_COPIES = 6  # Of a table that is held: its text, its values, its points and the output.
_LEAST_BLOCKS, _LEAST_BYTES = 8, 2**16  # On a cluster, so that a small file is shared out too.


def read_table(path: AnyPath, target: str | int | None = None, **options: Any) -> pl.DataFrame:
    """Read a CSV, TSV, Parquet, Excel, ARFF or KEEL file, or a folder of Parquet, as a frame.

    Whatever was left out or read as missing on the way is reported as a `UserWarning`.

    Parameters
    ----------
    path : str or path-like
        The file, which may be gzipped or in a zip file.
    target : str or int, optional
        The column of labels: its name, or its number from 1 in a file without a header.
    **options : dict
        The fields of `lopsided.files.ReadOptions`.

    Returns
    -------
    polars.DataFrame
        The typed columns, with null for each missing cell.

    Examples
    --------
    >>> import tempfile
    >>> from pathlib import Path
    >>> folder = tempfile.TemporaryDirectory()
    >>> path = Path(folder.name, "loans.csv")
    >>> _ = path.write_text("amount;status\\n1,5;paid\\n2,5;late\\n")
    >>> read_table(path)["amount"].to_list()
    [1.5, 2.5]
    >>> folder.cleanup()
    """
    table = open_table(path, target=target, options=ReadOptions(**options))
    for note in table.notes:
        warnings.warn(note, stacklevel=2)
    return table.frame


def open_table(
    path: AnyPath,
    target: str | int | None = None,
    options: ReadOptions = _GUESS_EVERYTHING,
    *,
    block_bytes: int | None = None,
) -> TableFile:
    """Read a file as `read_table` does, and keep its notes and its cell text.

    Parameters
    ----------
    path, target
        As for `read_table`.
    options : ReadOptions, optional
        Overrides for what is otherwise worked out from the file.
    block_bytes : int, optional
        Do not hold a text or Parquet file, but cut it into blocks of about this size.

    Returns
    -------
    TableFile
        The frame, with a description of how it was read.

    Examples
    --------
    >>> import tempfile
    >>> from pathlib import Path
    >>> folder = tempfile.TemporaryDirectory()
    >>> path = Path(folder.name, "loans.csv")
    >>> _ = path.write_text("amount;status\\n1,5;paid\\n2,5;late\\n")
    >>> open_table(path, "Status").target
    'status'
    >>> folder.cleanup()
    """
    with _opening(path, options) as (plain, options):
        return _read(path, plain, Request(options, target, block_bytes))


def open_file(path: Path, request: Request, *, whole: bool = False, refusal: str = "") -> TableFile:
    """Stream a large file. With `whole`, hold it if it fits, and else stop with any `refusal`."""
    with step("Reading the file"), _opening(path, request.options) as (plain, options):
        size, block = _size(plain), None
        if size is not None and current_cluster() is not None:
            block = min(block_bytes(), max(size // _LEAST_BLOCKS, _LEAST_BYTES))
        elif size is not None and size > held_bytes():
            block = None if whole and fits(_WORKING_COPIES * size) else block_bytes()
        if block is not None and refusal:
            raise InputError(refusal)
        return _read(path, plain, replace(request, options=options, block_bytes=block))


def is_large(path: Path) -> bool:
    """Whether the file would be streamed. Its output may then be a folder."""
    with _naming(path):
        size = _size(path.expanduser())
    return size is not None and (size > held_bytes() or current_cluster() is not None)


def _size(path: Path) -> int | None:
    measure = format_of(path).size
    return None if measure is None else measure(path)


def _read(path: AnyPath, plain: Path, request: Request) -> TableFile:
    form = format_of(plain)
    file = form.read(plain, request if form.size else replace(request, block_bytes=None))
    layout, given = file.layout, Path(os.path.expanduser(path))
    how = form.description.format(
        separator=SEPARATOR_NAMES.get(layout.separator, repr(layout.separator)),
        encoding=layout.encoding.upper().replace("-SIG", " with BOM"),
        decimal=DECIMAL_NAMES[layout.decimal],
        header=f"header on line {layout.header_line}" if layout.header_line else "no header",
        sheet=layout.sheet,
    )
    shape = f"{counted(file.n_rows)} and {counted(file.frame.width, 'column')}"
    member = f" of {plain.name}" * (plain != given)
    blocks = f", in {len(file.parts):,} block(s)" * bool(file.parts)
    heeded = (*form.options, *("decimal", "date_order") * bool(request.model))
    idle = [name for name in request.options.given if name not in heeded]
    return replace(
        file,
        path=given,
        description=f"Read {shape}{member} as {'gzipped ' * layout.gzipped}{how}{blocks}.",
        notes=(*file.notes, *(f"`{name}` has no effect on this kind of file." for name in idle)),
    )


@contextmanager
def _opening(path: AnyPath, options: ReadOptions) -> Iterator[tuple[Path, ReadOptions]]:
    """The file itself, or a copy of the table in a zip file, and the options that are left."""
    with _naming(path):
        path = Path(os.path.expanduser(path))
        yield _extracted(path, options) if is_archive(path) else (path, options)


def _extracted(path: Path, options: ReadOptions) -> tuple[Path, ReadOptions]:
    known = {extension for each in FORMATS.values() for extension in each.extensions}
    with zipfile.ZipFile(path) as archive:
        names = [n for n in archive.namelist() if not re.search(r"(^|/)(\.|__MACOSX)|/$", n)]
        tables = [name for name in names if extension_of(Path(name)) in known] or names
        # Beside tables, a .txt file describes them.
        tables = [name for name in tables if extension_of(Path(name)) != ".txt"] or tables
        if options.sheet is not None and names[1:]:
            spellings = [*names, *(Path(name).name for name in names if "/" in name)]
            chosen = spellings[Lookup(spellings).find(str(options.sheet), "zipped file")]
            tables = [name for name in names if chosen in (name, Path(name).name)]
            options = replace(options, sheet=None)
        if len(tables) != 1:
            raise InputError(
                f"the zip file holds several tables: {listed(tables)}. Choose with `sheet`."
                if tables
                else "the zip file is empty."
            )
        check_unpacked(archive.getinfo(tables[0]).file_size, MAX_PACKING * path.stat().st_size)
        copy = scratch_folder() / Path(tables[0]).name
        try:
            with archive.open(tables[0]) as packed, copy.open("wb") as unpacked:
                shutil.copyfileobj(packed, unpacked)
        except RuntimeError as error:  # A password, or a way of packing that Python lacks.
            raise InputError(f"the zip file cannot be unpacked ({error}).") from None
    return copy, options


@contextmanager
def _naming(path: AnyPath) -> Iterator[None]:
    try:
        yield
        return
    except FileNotFoundError:
        cause = "there is no such file."
        if re.match(r"\w\w+:[/\\]", str(path)):
            cause = "only local files are read. Copy it here, or pass a Dask frame of it in Python."
    except OSError as error:
        cause = f"{error.strerror or error}."
    except (zipfile.BadZipFile, zlib.error, EOFError) as error:
        cause = f"the file is damaged or cut short ({error})."
    except InputError as error:
        cause = str(error)
    raise InputError(" ".join(f"{path}: {cause[0].lower()}{cause[1:]}".splitlines()))

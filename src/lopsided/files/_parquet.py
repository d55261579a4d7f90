"""Read a Parquet file, or a folder of them, whole or in blocks."""

import os
import re
from base64 import b64decode
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import unquote

import numpy as np
import polars as pl

from lopsided._data.schema import ColumnType, Inference, Schema, Tally, tally_columns
from lopsided._data.schema.missing import marked_cells, marked_rows, unmatched_notes
from lopsided._data.schema.schema import type_of
from lopsided._runtime.messages import listed
from lopsided._runtime.threads import spans
from lopsided._runtime.workers import in_workers
from lopsided.exceptions import InputError
from lopsided.files._cells import Layout
from lopsided.files._limits import changed_meanwhile, check_columns, check_held
from lopsided.files._names import find_column
from lopsided.files._options import Request
from lopsided.files._table import SAMPLE_ROWS, TableFile
lazy from lopsided._data.pandas_parquet import ordered_categories

_NO_VALUE = "__HIVE_DEFAULT_PARTITION__"


@dataclass(frozen=True)
class ParquetPart:
    """Some rows of one file. `keys` are columns that folders name, as `year=2024` does."""

    path: Path
    start: int
    length: int
    stored: pl.Schema
    keys: dict[str, str | None]
    schema: pl.Schema  # That of the whole table.
    missing: Sequence[str] = ()
    target: str | None = None
    labels: ColumnType | None = None

    def read(self, columns: list[str]) -> pl.DataFrame:
        with _reading(self.path):
            scan = _scan(self.path, self.stored).slice(self.start, self.length)
            wanted = set(columns)
            stored = self.stored.names()
            if not wanted.issuperset(stored):
                # By number, as polars would take a name such as * for a pattern.
                scan = scan.select(
                    pl.nth([at for at, n in enumerate(stored) if n in wanted] or [0])
                )
            frame = scan.collect()
        keys = (pl.lit(text, pl.String).alias(key) for key, text in self.keys.items())
        frame = frame.with_columns(keys) if self.keys else frame
        if frame.height != self.length:
            raise changed_meanwhile()
        return pl.DataFrame([self._typed(frame[name]) for name in columns])

    def read_with_text(self) -> tuple[pl.DataFrame, None]:
        return self.read(self.schema.names()), None

    def _typed(self, column: pl.Series) -> pl.Series:
        if self.missing:
            column = column.clone().scatter(marked_rows(column, self.missing), None)
        if column.name == self.target and self.labels is not None:
            column = self.labels.parse(column.cast(pl.String))
        elif column.name == self.target and column.dtype.is_float():
            column = column.fill_nan(None)
        dtype = self.schema[column.name]
        return column if column.dtype == dtype else column.cast(dtype)


def is_parquet(path: Path) -> bool:
    if path.is_dir() or path.suffix.lower() == ".parquet":
        return True
    with path.open("rb") as stream:
        return stream.read(4) == b"PAR1"


def parquet_size(path: Path) -> int:
    """About the bytes that the table takes in memory."""
    parts, _ = _whole_files(path)
    return int(sum(part.length for part in parts) * _row_bytes(_sample(parts)))


def read_parquet(path: Path, request: Request) -> TableFile:
    (parts, notes), options, block_bytes = _whole_files(path), request.typing, request.block_bytes
    schema, missing = parts[0].schema.copy(), tuple(options.missing or ())
    pandas = pl.read_parquet_metadata(parts[0].path).get("pandas") if find_spec("pyarrow") else None
    if pandas and '"ordered": true' in pandas:
        first, *others = (ordered_categories(part.path) for part in parts)
        schema.update(
            {n: each for n, each in first.items() if all(o.get(n) == each for o in others)}
        )
    as_text = {find_column(name, schema.names(), True) for name in options.text}
    schema.update(dict.fromkeys(as_text, pl.String()))
    if block_bytes is None:
        sample = _sample(parts)
        check_held(sum(part.length for part in parts) * sample.estimated_size() / sample.height)
    else:
        # A power of two lines up with the row groups of most writers.
        rows = 2 ** max(0, int(block_bytes / _row_bytes(_sample(parts))).bit_length() - 1)
        parts = [
            replace(part, start=span.start, length=span.stop - span.start)
            for part in parts
            for span in spans(part.length, rows)
        ]
    parts = [replace(part, schema=schema) for part in parts]
    if missing:
        found = in_workers(lambda part: marked_cells(part.read(schema.names()), missing), parts)
        notes += tuple(unmatched_notes(missing, [text for each in found for text in each]))
    target = None if request.target is None else find_column(request.target, schema.names(), True)
    labels = None
    if target is not None and schema[target] in (pl.String, pl.Categorical):
        tally = Tally()
        for each in in_workers(partial(_tally, target, missing), parts):
            tally.add(each)
        inference = Inference(missing=missing)
        labels, _, merged = inference.text(
            target, tally, declared=target in as_text, is_target=True
        )
        notes += merged
    parts = [replace(part, missing=missing, target=target, labels=labels) for part in parts]
    streamed = tuple(parts) if block_bytes else ()
    frame = _sample(parts) if streamed else pl.concat(part.read(schema.names()) for part in parts)
    types = {each.name: type_of(each, missing) for each in frame if missing or each.name in as_text}
    known = Schema(types, target, columns=tuple(schema))
    metadata = {"pandas": pandas} if pandas else {}
    return TableFile(
        path, frame, known, notes, Layout("parquet"), parts=streamed, metadata=metadata
    )


def _tally(target: str, missing: Sequence[str], part: ParquetPart) -> Tally:
    labels = part.read([target])[:, 0].cast(pl.String)
    return tally_columns([labels], np.zeros(part.length, np.int8), missing)[0][0]


def _sample(parts: list[ParquetPart]) -> pl.DataFrame:
    return replace(parts[0], length=min(parts[0].length, SAMPLE_ROWS)).read_with_text()[0]


def _row_bytes(sample: pl.DataFrame) -> float:
    """Distances take eight bytes a cell, however small the cells are."""
    return max(sample.estimated_size() / sample.height, 8 * sample.width)


def _scan(path: Path, schema: pl.Schema | None = None) -> pl.LazyFrame:
    return pl.scan_parquet(path, glob=False, hive_partitioning=False, schema=schema)


def _stored_schema(path: Path) -> pl.Schema:
    arrow = b64decode(pl.read_parquet_metadata(path).get("ARROW:schema", ""))
    if zone := re.search(rb"\x06\0\0\0([+-]\d\d:[1-5]\d)\0", arrow):  # polars would panic.
        raise _unsupported(f"the time zone {zone[1].decode()}")
    schema = _scan(path).collect_schema()
    check_columns(len(schema))
    # Spark's INT96 passes for nanoseconds, which cannot hold 9999-12-31. Only it can be asked for
    # in another unit.
    for name in [name for name, dtype in schema.items() if dtype == pl.Datetime("ns")]:
        coarser = pl.Schema({**schema, name: pl.Datetime("us")})
        with suppress(pl.exceptions.SchemaError):
            _scan(path, coarser).head(1).collect()
            schema = coarser
    return schema


def _unsupported(what: str) -> InputError:
    return InputError(f"a column has {what}, which is not supported. Convert it, and save again.")


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        cause = str(error).partition("\n")[0]
        if "precision must be" in cause:
            raise _unsupported("decimals of more than 38 digits") from None
        raise InputError(
            f"the Parquet file is damaged or cut short ({path.name}: {cause})."
        ) from None


def _whole_files(path: Path) -> tuple[list[ParquetPart], tuple[str, ...]]:
    """A part for each file that has rows, under one schema; and notes."""
    files, notes = _files_in(path) if path.is_dir() else ([path], ())
    parts = []
    for file in files:
        with _reading(file):
            schema = _stored_schema(file.absolute())
            length = _scan(file.absolute()).select(pl.len()).collect().item()
        named = (name.partition("=") for name in file.relative_to(path).parent.parts)
        keys = {unquote(key): unquote(text) for key, mark, text in named if mark}
        known = {k: None if v == _NO_VALUE else v for k, v in keys.items() if k not in schema}
        if length:
            parts.append(ParquetPart(file.absolute(), 0, length, schema, known, schema))
    if not parts:
        raise InputError("the file has no rows of data.")
    schema = _common_schema(parts)
    return [replace(part, schema=schema) for part in parts], notes


def _files_in(folder: Path) -> tuple[list[Path], tuple[str, ...]]:
    """In the order of their names, where part.10 follows part.9. Writers hide their own files."""

    def place(file: Path) -> list[str]:
        return [re.sub(r"\d+", lambda digits: digits[0].zfill(20), name) for name in file.parts]

    shown, seen = [], set[str]()
    for parent, folders, names in os.walk(folder, followlinks=True):
        if {"_delta_log", ".hoodie"}.intersection(folders):
            raise InputError(
                "it is a Delta or Hudi table, whose folder keeps deleted rows too. Save the live "
                "rows as plain Parquet, or pass them as a frame in Python."
            )
        is_new = os.path.realpath(parent) not in seen  # Links may lead to one folder twice.
        seen.add(os.path.realpath(parent))
        folders[:] = sorted(name for name in folders if is_new and not _is_hidden(name))
        shown += [Path(parent, name) for name in names if is_new and not _is_hidden(name)]
    shown.sort(key=place)
    tables = {file: is_parquet(file) for file in shown}
    if not any(tables.values()):
        raise InputError("it is a folder, and holds no Parquet file.")
    others = [file.name for file in shown if not tables[file]]
    notes = (f"Left out what is not Parquet: {listed(others)}.",) if others else ()
    return [file for file in shown if tables[file]], notes


def _is_hidden(name: str) -> bool:
    return name.startswith(".") or (name.startswith("_") and "=" not in name)


def _common_schema(parts: list[ParquetPart]) -> pl.Schema:
    first = parts[0]
    for part in parts:
        if odd := {*first.schema, *first.keys} ^ {*part.schema, *part.keys}:
            raise InputError(
                f"{first.path.name} and {part.path.name} differ in their columns: "
                f"{listed(sorted(odd))}."
            )
    schema = first.schema.copy()
    for name in schema if any(part.schema != first.schema for part in parts) else ():
        dtypes = {part.schema.get(name, pl.String()) for part in parts} - {pl.Null()} or {pl.Null()}
        are_words = all(dtype in (pl.String, pl.Categorical, pl.Enum) for dtype in dtypes)
        if len(dtypes) > 1 and not (are_words or all(dtype.is_numeric() for dtype in dtypes)):
            raise InputError(
                f"the files give column {name!r} different types: {sorted(map(str, dtypes))}."
            )
        empty = [pl.DataFrame(schema={name: dtype}) for dtype in dtypes]
        schema[name] = (
            pl.String()
            if are_words and empty[1:]
            else pl.concat(empty, how="vertical_relaxed").dtypes[0]
        )
    for key in first.keys:
        texts = (part.keys.get(key) or "0" for part in parts)
        whole = all(re.fullmatch("-?(0|[1-9][0-9]{0,17})", text) for text in texts)
        schema[key] = pl.Int64() if whole else pl.String()
    return pl.Schema(schema)

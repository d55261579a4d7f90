"""Read a Parquet file, or a folder of them, whole or in blocks."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import unquote

import polars as pl

from lopsided._runtime.threads import spans
from lopsided._runtime.workers import in_workers
from lopsided.exceptions import InputError
from lopsided.files._cells import Layout
from lopsided.files._columns import respelling_notes
from lopsided.files._limits import changed_meanwhile, check_columns, check_held
from lopsided.files._names import fold, listed, resolve_column
from lopsided.files._options import ReadOptions
from lopsided.files._table import TableFile
from lopsided.files._words import TextType, count_texts, find_text_type, join_counts

_SAMPLE_ROWS = 1000
_NO_VALUE = "__HIVE_DEFAULT_PARTITION__"


@dataclass(frozen=True)
class ParquetPart:
    """Some rows of one file. `keys` are columns that folders name, as `year=2024` does."""

    path: Path
    start: int
    length: int
    schema: pl.Schema
    keys: dict[str, str | None]
    target: str | None = None
    labels: TextType | None = None

    def read(self, columns: list[str]) -> pl.DataFrame:
        scan, wanted = _scan(self.path).slice(self.start, self.length), set(columns)
        with _reading(self.path):
            stored = scan.collect_schema().names()
            if not wanted.issuperset(stored):
                # By number, as polars would take a name such as * for a pattern.
                scan = scan.select(
                    pl.nth([at for at, n in enumerate(stored) if n in wanted] or [0])
                )
            frame = scan.collect()
        keys = (pl.lit(text, pl.String).alias(key) for key, text in self.keys.items())
        frame = frame.with_columns(keys) if self.keys else frame
        if frame.height != self.length:
            raise changed_meanwhile(self.path)
        return pl.DataFrame([self._typed(frame[name]) for name in columns])

    def read_with_text(self) -> tuple[pl.DataFrame, None]:
        return self.read(self.schema.names()), None

    def _typed(self, column: pl.Series) -> pl.Series:
        if column.name == self.target and self.labels is not None:
            column = self.labels.parse(column.cast(pl.String))
        elif column.name == self.target and column.dtype.is_float():
            column = column.fill_nan(None)
        dtype = self.schema[column.name]
        return column if column.dtype == dtype else column.cast(dtype)


def is_parquet(path: Path) -> bool:
    if path.suffix.lower() == ".parquet":
        return True
    with path.open("rb") as stream:
        return stream.read(4) == b"PAR1"


def parquet_size(path: Path) -> int:
    """About the bytes that the table takes in memory."""
    parts, _ = _whole_files(path)
    return int(sum(part.length for part in parts) * _row_bytes(_sample(parts)))


def open_parquet(
    path: Path, target: str | int | None, options: ReadOptions, block_bytes: int | None
) -> TableFile:
    parts, notes = _whole_files(path)
    schema = parts[0].schema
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
    if target is not None:
        target, labels = resolve_column(target, schema.names(), has_header=True), None
        if schema[target] in (pl.String, pl.Categorical):
            labels = _label_type(parts, target, options)
            notes += respelling_notes(target, labels)
        parts = [replace(part, target=target, labels=labels) for part in parts]
    if block_bytes is not None:
        return TableFile(path, _sample(parts), target, notes, Layout("parquet"), parts=tuple(parts))
    frame = pl.concat(part.read(schema.names()) for part in parts)
    return TableFile(path, frame, target, notes, Layout("parquet"))


def _label_type(parts: list[ParquetPart], target: str, options: ReadOptions) -> TextType:
    counts = in_workers(lambda part: count_texts(part.read([target])[:, 0].cast(pl.String)), parts)
    as_text = {resolve_column(name, parts[0].schema.names(), True) for name in options.text}
    missing = {"", *map(fold, options.missing or ())}
    joined = join_counts(list(counts))
    return find_text_type(joined, missing, merges=target not in as_text, is_target=True)


def _sample(parts: list[ParquetPart]) -> pl.DataFrame:
    return replace(parts[0], length=min(parts[0].length, _SAMPLE_ROWS)).read_with_text()[0]


def _row_bytes(sample: pl.DataFrame) -> float:
    """Distances take eight bytes a cell, however small the cells are."""
    return max(sample.estimated_size() / sample.height, 8 * sample.width)


def _scan(path: Path) -> pl.LazyFrame:
    return pl.scan_parquet(path, glob=False, hive_partitioning=False)


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        cause = str(error).partition("\n")[0]
        raise InputError(
            f"the Parquet file is damaged or cut short ({path.name}: {cause})."
        ) from None


def _whole_files(path: Path) -> tuple[list[ParquetPart], tuple[str, ...]]:
    """A part for each file that has rows, under one schema; and notes."""
    files, notes = _files_in(path) if path.is_dir() else ([path], ())
    parts = []
    for file in files:
        with _reading(file):
            schema = _scan(file.absolute()).collect_schema()
            check_columns(len(schema))
            length = _scan(file.absolute()).select(pl.len()).collect().item()
        named = (name.partition("=") for name in file.relative_to(path).parent.parts)
        keys = {unquote(key): unquote(text) for key, mark, text in named if mark}
        known = {k: None if v == _NO_VALUE else v for k, v in keys.items() if k not in schema}
        if length:
            parts.append(ParquetPart(file.absolute(), 0, length, schema, known))
    if not parts:
        raise InputError("the file has no rows of data.")
    schema = _common_schema(parts)
    return [replace(part, schema=schema) for part in parts], notes


def _files_in(folder: Path) -> tuple[list[Path], tuple[str, ...]]:
    """In the order of their names, where part.10 follows part.9. Writers hide their own files."""

    def place(file: Path) -> list[str]:
        return [re.sub(r"\d+", lambda digits: digits[0].zfill(20), name) for name in file.parts]

    found = sorted((file for file in folder.rglob("*") if file.is_file()), key=place)
    shown = [f for f in found if not any(map(_is_hidden, f.relative_to(folder).parts))]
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

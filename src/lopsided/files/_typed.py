"""From a file's blocks of cells to its typed table: tally them all, infer once, then apply."""

import shutil
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from lopsided._data.schema import (
    ColumnType,
    DateType,
    Inference,
    Inferred,
    NumberType,
    Schema,
    Tally,
    TextType,
    tally_columns,
)
from lopsided._data.schema.conventions import mark_of_file
from lopsided._data.schema.missing import unmatched_notes
from lopsided._data.schema.numbers import MARKS
from lopsided._runtime.progress import step
from lopsided._runtime.threads import in_threads
from lopsided._runtime.workers import current_cluster, in_workers
from lopsided.exceptions import InputError
from lopsided.files._atomic import scratch_folder
from lopsided.files._cells import PERCENTAGE, Cells, CellSource
from lopsided.files._limits import changed_meanwhile
from lopsided.files._names import find_column
from lopsided.files._options import Request
from lopsided.files._table import SAMPLE_ROWS, TableFile

_WORTH_THREADS = 10_000  # Rows.


@dataclass(frozen=True)
class _Parser:
    """`from_floats` are the columns whose values follow from a plain cast, where there is one.

    Those `as_written` are text that parsing would not change.
    """

    types: dict[str, ColumnType]
    from_floats: frozenset[str]
    as_written: frozenset[str]

    def frame(
        self,
        names: list[str],
        ready: Mapping[str, pl.Series],
        cells: Callable[[], Cells],
        rows: int,
    ) -> pl.DataFrame:
        """`ready` holds the floats or text of some columns, which spares reading their `cells`."""

        def source(name: str) -> pl.Series:
            usable = name in ready and (name in self.from_floats or ready[name].dtype == pl.String)
            return ready[name] if usable else cells().text[name]

        def parse(column: pl.Series) -> pl.Series:
            if column.name in self.as_written:
                return column
            return self.types[column.name].parse(column).alias(column.name)

        return pl.DataFrame(
            list(in_threads(parse, map(source, names), worthwhile=rows > _WORTH_THREADS))
        )


@dataclass(frozen=True)
class TextPart:
    """A block of a large file. `cached` holds its tallied columns by their `places`."""

    block: Callable[[], Cells]
    length: int
    parser: _Parser
    cached: Path | None
    places: dict[str, int]

    def read(self, columns: list[str]) -> pl.DataFrame:
        return self._typed(columns, cache(self._cells))

    def read_with_text(self) -> tuple[pl.DataFrame, Cells]:
        cells = self._cells()
        return self._typed(list(self.parser.types), lambda: cells), cells

    def _cells(self) -> Cells:
        if (cells := self.block()).text.height != self.length:
            raise changed_meanwhile()
        return cells

    def _typed(self, names: list[str], cells: Callable[[], Cells]) -> pl.DataFrame:
        ready = {}
        if self.cached is not None:
            # By number, as polars would take a name such as * for a pattern.
            stored = pl.read_ipc(self.cached, columns=[str(self.places[name]) for name in names])
            ready = {name: stored[str(self.places[name])].alias(name) for name in names}
        return self.parser.frame(names, ready, cells, self.length)


class _Tallied(NamedTuple):
    """Of one block. Its `cells` and `floats` are kept only if it is the whole file."""

    length: int
    changes: dict[str, tuple[int, int]]
    tallies: list[Tally]
    cells: Cells | None = None
    floats: dict[str, pl.Series] = {}


def _tally_block(request: Request, item: tuple[Callable[[], Cells], Path | None]) -> _Tallied:
    cells, cached = item[0](), item[1]
    columns = cells.text.get_columns()
    tallies, floats = tally_columns(columns, cells.lines.to_numpy(), request.typing.missing)
    if cached is not None:
        stored = {str(at): floats.get(each.name, each) for at, each in enumerate(columns)}
        pl.DataFrame(stored).write_ipc(cached)
    found = _Tallied(cells.text.height, cells.changes, tallies)
    return found if request.block_bytes else found._replace(cells=cells, floats=floats)


def typed_file(path: Path, source: CellSource, request: Request) -> TableFile:
    names, folder = list(source.columns.headings), _cache_for(path) if request.block_bytes else None
    items = [(block, folder and folder / f"{at}.arrow") for at, block in enumerate(source.blocks)]
    tallies, blocks = {name: Tally() for name in names}, []
    with step("Checking the cells", len(items)) as advance:
        for block in (in_workers if request.block_bytes else map)(
            partial(_tally_block, request), items
        ):
            for name, tally in zip(names, block.tallies, strict=True):
                tallies[name].add(tally)
            blocks.append(block._replace(tallies=[]))
            advance(1)
    if not any(block.length for block in blocks):
        raise InputError("the file has a header but no rows of data.")
    tallies = {name: tallies[name] for name in _used_columns(source, tallies, request)}
    inferred, mark = _infer(source, tallies, request, blocks[0].cells)
    types = {name: each.type for name, each in inferred.items()}
    parser = _Parser(
        types,
        frozenset(n for n in types if _follows_from_floats(types[n], tallies[n])),
        frozenset(n for n in types if _stays_as_written(types[n], tallies[n])),
    )

    parts, cells = tuple[TextPart, ...](), blocks[0].cells
    if cells is None:
        places = {name: at for at, name in enumerate(names)}
        parts = tuple(
            TextPart(reader, block.length, parser, cached, places)
            for (reader, cached), block in zip(items, blocks, strict=True)
            if block.length
        )
        cells = parts[0].block().take(np.arange(min(SAMPLE_ROWS, parts[0].length)))
    frame = parser.frame(list(types), blocks[0].floats, lambda: cells, cells.text.height)
    markers = [f.marker for each in tallies.values() for f in each.of_kind("blank")]
    notes = (
        *source.columns.notes,
        *_change_notes(block.changes for block in blocks),
        *(note for each in inferred.values() for note in each.notes),
        *unmatched_notes(request.typing.missing, markers),
    )
    layout = replace(source.layout, decimal=mark)
    schema = Schema(
        types,
        source.columns.target,
        layout.separator if layout.format == "text" else None,
        tuple(types),
        layout.header_line > 0,
    )
    headings = source.columns.headings
    return TableFile(path, frame, schema, notes, layout, cells, headings, tallies, parts)


def _used_columns(source: CellSource, tallies: dict[str, Tally], request: Request) -> list[str]:
    """All but the empty ones without a name. Columns that go by number never move."""
    columns, names = source.columns, list(tallies)
    used = [
        name
        for name, tally in tallies.items()
        if columns.headings[name].strip()
        or name == columns.target
        or any(seen.text.strip() for seen in tally.forms.values())
    ]
    if columns.has_header:
        return used
    return names if request.model or not used else names[: names.index(used[-1]) + 1]


def _infer(
    source: CellSource, tallies: dict[str, Tally], request: Request, held: Cells | None
) -> tuple[dict[str, Inferred], str]:
    """Each column's type, and the file's decimal mark."""
    layout, options, target = source.layout, request.typing, source.columns.target
    mark = mark_of_file(tallies.values(), layout.separator) if layout.format == "text" else "."
    inference = Inference(mark, options.decimal, options.date_order, options.missing)
    as_text = {find_column(name, list(tallies), layout.header_line > 0) for name in options.text}

    def column(name: str) -> Inferred:
        tally = tallies[name]
        if name in as_text:
            return inference.text(name, tally, declared=True, is_target=False)
        infer = partial(inference.column, name, tally, source.declared.get(name))
        if request.model:
            return _faithful(infer)
        found = infer(is_target=name == target)
        stored = None if held is None or held.stored is None else held.stored[name]
        if isinstance(found.type, NumberType) and stored is not None and PERCENTAGE in stored:
            return found._replace(type=replace(found.type, unit="%", percent=0.01, whole=False))
        return found

    return {name: column(name) for name in tallies}, options.decimal or mark or "."


def _faithful(infer: Callable[[], Inferred]) -> Inferred:
    """For rows that must come back as they came: a type only if it guesses and drops nothing."""
    try:
        kind, parsed, _ = infer()
    except InputError:
        return Inferred(TextType(), {})
    guesses = isinstance(kind, DateType) and (kind.first_year or "%d" not in kind.spelling)
    drops = any(form.unit or form.zeros or "%#z" in form.spellings for form in parsed)
    return Inferred(TextType(), {}) if guesses or drops or not parsed else Inferred(kind, parsed)


def _follows_from_floats(kind: ColumnType, tally: Tally) -> bool:
    """Whether the type takes every mark for a decimal one, and floats hold its values."""
    if not isinstance(kind, NumberType):
        return False
    marks = kind.marks or MARKS
    return not any(
        (form.is_huge and kind.whole)
        or "," in form.marker
        or (form.mark and form.mark not in (marks[:1] if form.readings == "ab" else marks))
        for form in tally.forms
    )


def _stays_as_written(kind: ColumnType, tally: Tally) -> bool:
    """Whether the tally lists every cell, and the type changes none."""
    if not isinstance(kind, TextType) or tally.texts is None:
        return False
    return all(form.is_listed for form in tally.forms) and not kind.changes(tally.texts)


def _change_notes(blocks: Iterable[dict[str, tuple[int, int]]]) -> list[str]:
    counts, firsts = Counter[str](), dict[str, int]()
    for changes in blocks:
        for change, (count, line) in changes.items():
            counts[change] += count
            firsts.setdefault(change, line)
    return [
        f"{change}{f' ({counts[change]:,}), first' * (counts[change] > 1)} on line {line}."
        for change, line in sorted(firsts.items(), key=lambda each: each[1])
    ]


def _cache_for(path: Path) -> Path | None:
    """Typed cells may take four times their text, as a digit and a comma become eight bytes."""
    if current_cluster() is not None:
        return None
    folder = scratch_folder()
    return folder if shutil.disk_usage(folder).free > 5 * path.stat().st_size else None

"""A table as it was read from a file."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Protocol

import numpy as np
import polars as pl

from lopsided._data.blocked import by_block
from lopsided._runtime.workers import in_workers
from lopsided.exceptions import InputError
from lopsided.files._cells import Cells, Layout
from lopsided.files._columns import ColumnType
from lopsided.files._missing import NOT_A_VALUE
from lopsided.files._names import fold, resolve, resolve_column
from lopsided.files._numbers import NumberType
from lopsided.files._options import DECIMAL_NAMES, SEPARATOR_NAMES
from lopsided.files._words import folded


class Part(Protocol):
    """A block of a large file, which any process can read by itself."""

    @property
    def length(self) -> int: ...

    def read(self, columns: list[str]) -> pl.DataFrame: ...

    def read_with_text(self) -> tuple[pl.DataFrame, Cells | None]: ...


@dataclass(frozen=True, eq=False)
class TableFile:
    """A typed table, with what is needed to write its rows again as they came.

    Attributes
    ----------
    frame : the typed columns, with null for each missing cell.
    target : the name of the column of labels, if one was asked for.
    description : one line that says how the file was read.
    notes : warnings, one line each.
    parts : the blocks of a file that is streamed. `frame` and `cells` then hold a sample of it.
    """

    path: Path
    frame: pl.DataFrame = field(repr=False)
    target: str | None
    notes: tuple[str, ...]
    layout: Layout = field(repr=False)
    cells: Cells | None = field(default=None, repr=False)  # Parquet has no cell text
    types: dict[str, ColumnType] = field(default_factory=dict, repr=False)
    parts: tuple[Part, ...] = field(default=(), repr=False)

    @property
    def starts(self) -> np.ndarray:
        """The first row of each block, then the total. A file that is held is one block."""
        return np.cumsum([0, *([part.length for part in self.parts] or [self.frame.height])])

    @property
    def n_rows(self) -> int:
        return int(self.starts[-1])

    @property
    def description(self) -> str:
        layout, frame = self.layout, self.frame
        header = f"header on line {layout.header_line}" if layout.header_line else "no header"
        separator = SEPARATOR_NAMES.get(layout.separator, repr(layout.separator))
        encoding = layout.encoding.upper().replace("-SIG", " with BOM")
        how = {
            "text": f"{separator}-separated text, {encoding}, "
            f"decimal {DECIMAL_NAMES[layout.decimal]}, {header}",
            "excel": f"Excel, sheet {layout.sheet!r}, {header}",
            "parquet": "Parquet",
            "arff": f"ARFF, {encoding}",
            "keel": f"KEEL, {encoding}",
        }[layout.format]
        rows = f"{self.n_rows:,} row{'s' * (self.n_rows != 1)}"
        columns = f"{frame.width:,} column{'s' * (frame.width != 1)}"
        blocks = f", in {len(self.parts):,} block(s)" if self.parts else ""
        return f"Read {rows} and {columns} as {'gzipped ' * layout.gzipped}{how}{blocks}."

    def block(self, number: int) -> "TableFile":
        if not self.parts:
            return self
        frame, cells = self.parts[number].read_with_text()
        return replace(self, frame=frame, cells=cells, parts=())

    def take(self, rows: np.ndarray) -> "TableFile":
        """These rising rows, held, with their text."""

        def of_block(item: tuple[int, Any]) -> tuple[pl.DataFrame, Any]:
            block, chosen = self.block(item[0]), item[1]
            text = block.cells and block.cells.text[chosen].insert_column(
                0, block.cells.lines[chosen].alias("")
            )
            return block.frame[chosen], text

        items = list(by_block(rows, self.starts).items())
        frames, texts = zip(*(in_workers if self.parts else map)(of_block, items), strict=True)
        cells = self.cells
        if cells is not None:
            text = pl.concat(texts)
            cells = replace(cells, lines=text.drop_in_place(""), text=text)
        return replace(self, frame=pl.concat(frames), cells=cells, parts=())

    def column(self, name: str | int) -> str:
        """The column that a user means: any letter case, or a number where there is no header."""
        return resolve_column(name, self.frame.columns, self.layout.header_line > 0)

    def as_categories(
        self, name: str, known: Sequence[str], missing: Sequence[str] | None = None
    ) -> pl.Series:
        """A column that was read as text, with null for each "no value" that is not `known`."""
        column = self.frame[name]
        if self.cells is None:
            return column
        blanks = set(NOT_A_VALUE if missing is None else map(fold, missing)) - set(map(fold, known))
        return column.set(folded(column).is_in(list(blanks)).fill_null(False), None)

    def label(self, text: object, labels: pl.Series | None = None) -> Any:
        """The class that a user means, as the value that the target column, or `labels`, holds."""
        if self.target is None:
            raise InputError("A class can be chosen only together with --target.")
        labels = self.frame[self.target] if labels is None else labels
        labels = labels.drop_nulls().unique(maintain_order=True)
        by_spelling = {str(label): label for label in labels}
        given = str(text)
        if fold(given) not in map(fold, by_spelling):
            given = given.strip().strip("'\"")
            if labels.dtype.is_numeric() or labels.dtype == pl.Boolean:
                for mark in ".,":
                    number = NumberType(mark).parse(pl.Series([given]))[0]
                    if matches := [label for label in labels if label == number]:
                        return matches[0]
        return by_spelling[resolve(given, list(by_spelling), "class")]

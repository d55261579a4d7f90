"""Read one block of a large text file, as its columns were typed."""

from dataclasses import dataclass, replace
from pathlib import Path

import polars as pl

from lopsided.files._cells import Cells, named_cells, only_data
from lopsided.files._columns import ColumnType, without_missing
from lopsided.files._delimited import split
from lopsided.files._dialect import Shape
from lopsided.files._limits import changed_meanwhile
from lopsided.files._options import ReadOptions
from lopsided.files._text_blocks import TextBlock
from lopsided.files._words import TextType


@dataclass(frozen=True)
class Reader:
    """How any block is read. `cache` is a folder for typed cells, to spare later parsing."""

    shape: Shape
    used: list[int]
    types: dict[str, ColumnType]
    as_text: frozenset[str]
    options: ReadOptions
    cache: Path | None

    def cells(self, grid: pl.DataFrame, lines: pl.Series, is_end: bool) -> Cells:
        named = named_cells(grid, lines, self.shape.header.cells, self.used, self.shape.layout, [])
        return only_data(replace(named, notes=()), is_end=is_end)

    def text_of(self, cells: Cells, name: str) -> pl.Series:
        text = cells.text[name]
        return text if name in self.as_text else without_missing(text, self.options)

    def cached(self, block: TextBlock) -> Path | None:
        return self.cache and self.cache / f"{block.start}.arrow"


@dataclass(frozen=True)
class TextPart:
    block: TextBlock
    length: int
    reader: Reader

    def read(self, columns: list[str]) -> pl.DataFrame:
        if (cached := self.reader.cached(self.block)) is None:
            return self._parse(self._cells(), columns)
        # By number, as polars would take a name such as * for a pattern.
        types, places = self.reader.types, {name: at for at, name in enumerate(self.reader.types)}
        frame = pl.read_ipc(cached, columns=[str(places[name]) for name in columns])
        stored = {name: frame[str(places[name])] for name in columns}
        words = (name for name in columns if isinstance(types[name], TextType))
        return pl.DataFrame(stored | {name: types[name].parse(stored[name]) for name in words})

    def read_with_text(self) -> tuple[pl.DataFrame, Cells]:
        cells, names = self._cells(), list(self.reader.types)
        return self.read(names) if self.reader.cache else self._parse(cells, names), cells

    def _cells(self) -> Cells:
        block = self.block
        grid, lines, *_ = split(block.read(), self.reader.shape, block.line, block.is_end)
        cells = self.reader.cells(grid, lines, block.is_end)
        if cells.text.height != self.length:
            raise changed_meanwhile(block.path)
        return cells

    def _parse(self, cells: Cells, columns: list[str]) -> pl.DataFrame:
        types, text_of = self.reader.types, self.reader.text_of
        return pl.DataFrame({name: types[name].parse(text_of(cells, name)) for name in columns})

"""The text of output cells: as it came for kept rows, and like its column for new ones."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from lopsided._runtime.threads import in_threads
from lopsided.exceptions import InputError
from lopsided.files._cells import Layout
from lopsided.files._columns import sample_of
from lopsided.files._dates import DateType
from lopsided.files._missing import NOT_A_FIGURE
from lopsided.files._names import quoted
from lopsided.files._numbers import NumberType
from lopsided.files._table import TableFile
from lopsided.files._words import folded


@dataclass(frozen=True)
class OutputRows:
    """Which output rows copy a row of the source, and which are synthetic."""

    source: TableFile
    is_kept: pl.Series
    copied: pl.Series  # the source row of each kept row
    order: pl.Series | None  # from kept-then-synthetic to output order, where those differ

    @classmethod
    def of(cls, source: TableFile, source_rows: NDArray[np.int64]) -> "OutputRows":
        is_kept = source_rows >= 0
        count = int(is_kept.sum())
        order = None
        if not is_kept[:count].all():
            order = pl.Series(np.where(is_kept, is_kept.cumsum(), count + (~is_kept).cumsum()) - 1)
        return cls(source, pl.Series(is_kept), pl.Series(source_rows[is_kept]), order)

    def is_from_source(self, values: pl.Series) -> bool:
        """False for a new column, even one that takes the name of a column of the source."""
        if values.name not in self.source.types:
            return False
        before = self.source.frame[values.name]
        if values.dtype != before.dtype and not (
            values.dtype.is_numeric() and before.dtype.is_numeric()
        ):
            return False
        return values.filter(self.is_kept).equals(before.gather(self.copied))

    def text(self, values: pl.Series) -> pl.Series:
        """Cell text for a column that is from the source."""
        assert self.source.cells is not None
        cells = self.source.cells.text[values.name]
        text = cells.gather(self.copied)
        if len(text) < len(values):
            text = text.append(self._synthetic_text(values.filter(~self.is_kept), cells))
        return text if self.order is None else text.gather(self.order)

    def rounded(self, values: pl.Series) -> pl.Series:
        """The values, with no more decimal places than the source's column has."""
        kind = self.source.types[values.name]
        if not isinstance(kind, NumberType) or not values.dtype.is_float():
            return values
        assert self.source.cells is not None
        like = sample_of(self.source.cells.text[values.name])
        places, _ = kind.decimal_places(like, self.source.frame[values.name])
        return values if places is None else values.round(places)

    def _synthetic_text(self, values: pl.Series, cells: pl.Series) -> pl.Series:
        kind, before = self.source.types[values.name], self.source.frame[values.name]
        like = sample_of(cells.filter(before.is_not_null()) if before.has_nulls() else cells)
        if isinstance(kind, NumberType):
            if kind.whole and values.dtype.is_float():
                values = values.round().cast(pl.Int64, strict=False)
            text = kind.render(values, like, before)
        elif isinstance(kind, DateType):
            text = kind.render(values, like)
        else:
            text = _usual_spelling(values, before, cells)
        if (
            isinstance(kind, NumberType | DateType)
            and len(like)
            and like.str.starts_with(" ").all()
        ):
            text = " " + text
        if text.has_nulls() and before.has_nulls():
            markers = cells.filter(before.is_null())
            markers = markers.filter(folded(markers).is_in(NOT_A_FIGURE).fill_null(True))
            if len(markers) and markers[0] is not None:
                text = text.fill_null(markers[0])
        return text.alias(cells.name)


def _usual_spelling(values: pl.Series, before: pl.Series, cells: pl.Series) -> pl.Series:
    """Spell each category as the source mostly does, so that no program sees a new one."""
    spellings = (
        pl.DataFrame({"value": before.cast(pl.String), "cell": cells})
        .drop_nulls()
        .group_by("value", "cell", maintain_order=True)
        .len()
        .sort("len", descending=True, maintain_order=True)
        .unique("value", keep="first")
    )
    return values.cast(pl.String).replace(spellings["value"], spellings["cell"])


class Dressed(NamedTuple):
    """Rows ready for one format. Excel and ARFF write `texts` in place of some values."""

    frame: pl.DataFrame
    texts: dict[str, pl.Series]
    has_new_columns: bool


def dress(frame: pl.DataFrame, layout: Layout, rows: OutputRows | None) -> Dressed:
    if layout.format != "parquet":
        for name, dtype in frame.schema.items():
            if dtype.is_nested() or dtype in (pl.Binary, pl.Object, pl.Duration):
                raise InputError(f"Only .parquet can hold column {quoted(name)}, of type {dtype}.")
    if rows is None:
        return Dressed(frame, {}, True)
    known, texts = [values for values in frame if rows.is_from_source(values)], {}
    if layout.format == "excel":
        texts = {values.name: _untyped_text(rows, values) for values in known}
    elif layout.format in ("arff", "keel") and rows.source.layout.format in ("arff", "keel"):
        texts = {values.name: rows.text(values) for values in known}
    cells = in_threads(rows.text if layout.format == "text" else rows.rounded, known)
    return Dressed(frame.with_columns(list(cells)), texts, len(known) < frame.width)


def _untyped_text(rows: OutputRows, values: pl.Series) -> pl.Series:
    """The text of the cells that a typed value does not stand for in full."""
    text = rows.text(values)
    return text if values.dtype == pl.String else text.set(values.is_not_null(), None)

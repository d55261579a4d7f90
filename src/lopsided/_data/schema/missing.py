"""The user's own markers for "no value", which mean the same in every format."""

from collections.abc import Iterable, Sequence

import polars as pl

from lopsided._data.schema.markers import folded
from lopsided._data.schema.numbers import NumberType
from lopsided._runtime.messages import quoted


def marker_values(missing: Sequence[str]) -> list[float]:
    return NumberType().parse(pl.Series(missing, dtype=pl.String)).drop_nulls().to_list()


def is_marker(text: pl.Series, missing: Sequence[str]) -> pl.Series:
    """Which cells are one of `missing`, in any case or spacing, or as numbers by value."""
    spelled = pl.select(folded(pl.lit(pl.Series(["", *missing])))).to_series()
    found = text.to_frame().select(folded(pl.first()).is_in(spelled.implode())).to_series()
    if values := marker_values(missing):
        equal = NumberType().parse(text).is_in(values).fill_null(False)
        found |= equal & ~text.str.contains(r"^\s*0[0-9]")  # The code 099 is not 99.
    return found


def marked_rows(column: pl.Series, missing: Sequence[str]) -> pl.Series:
    """The rows whose cell is one of the user's markers."""
    if column.dtype.is_numeric():
        return column.cast(pl.Float64).is_in(marker_values(missing)).arg_true()
    if column.dtype not in (pl.String, pl.Categorical, pl.Enum, pl.Date, pl.Boolean):
        return column.clear().is_null().arg_true()
    text = column.cast(pl.String)
    distinct = text.unique().drop_nulls()
    return text.is_in(distinct.filter(is_marker(distinct, missing)).implode()).arg_true()


def marked_cells(columns: Iterable[pl.Series], missing: Sequence[str]) -> list[str]:
    found = (each.gather(marked_rows(each, missing)) for each in columns)
    return [str(cell) for each in found if len(each) for cell in each.unique()]


def unmatched_notes(missing: Iterable[str] | None, found: list[str]) -> list[str]:
    """`found` are the cells that were taken for one of the `missing` markers."""
    cells = pl.Series([each for each in found if each.strip()], dtype=pl.String)
    idle = (each for each in missing or () if each.strip() and not is_marker(cells, [each]).any())
    return [f"`missing` matched nothing: no cell is {quoted(marker)}." for marker in idle]

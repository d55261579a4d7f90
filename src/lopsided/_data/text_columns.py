"""Type a frame's text as a file's would be, where it plainly holds dates or amounts."""

from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np
import polars as pl

from lopsided._data.base import Kind, Table
from lopsided._data.blocked import mapped
from lopsided._data.containers import as_table
from lopsided._data.schema import ColumnType, Inference, NumberType, Schema, Tally, tally_columns
from lopsided._data.schema.schema import as_text
from lopsided._data.schema.tally import count_cells
from lopsided.exceptions import InputError

_PROBE_ROWS = 200
_FEW_LEVELS = 20


def with_figures_read(table: Table, known: Schema) -> tuple[Table, Schema]:
    """The table and its schema. Few values, and bare digits, stay the categories that they are."""
    texts = [at for at, kind in enumerate(table.kinds) if kind is Kind.CATEGORICAL]
    texts = [at for at in texts if table.name_of(at) not in known.types]
    if not texts or table.names is None:
        return table, known
    probe = as_table(table.take(np.arange(min(_PROBE_ROWS, table.n_rows))))
    texts = [at for at in texts if _may_hold_figures(as_text(probe.columns[at]))]
    tallies = [Tally() for _ in texts]
    for found in table.visit(partial(_tally, texts)) if texts else ():
        for tally, more in zip(tallies, found, strict=True):
            tally.add(more)
    types: dict[int, ColumnType] = {}
    for at, tally in zip(texts, tallies, strict=True):
        with suppress(InputError):  # No option could settle a doubt here.
            kind, parsed, _ = Inference().column(table.name_of(at), tally)
            are_digits = isinstance(kind, NumberType) and all(form.digits for form in parsed)
            if parsed and not are_digits:
                types[at] = kind
    if not types:
        return table, known
    named = {table.name_of(at): kind for at, kind in types.items()}
    return mapped(table, partial(_parsed, types)), replace(known, types=known.types | named)


def _may_hold_figures(text: pl.Series) -> bool:
    if text.str.contains("[0-9]").sum() <= text.count() / 2:
        return False
    (tally,), _ = tally_columns([text], np.zeros(len(text), np.int8), None)
    kinds = ("date", "time", *["number"] * (text.n_unique() > _FEW_LEVELS))
    return count_cells(tally.of_kind(*kinds)) > count_cells(tally.of_kind("word", "code"))


def _tally(positions: list[int], block: Table, _: int) -> list[Tally]:
    columns = [as_text(block.columns[at]) for at in positions]
    return tally_columns(columns, np.zeros(block.n_rows, np.int8), None)[0]


def _parsed(types: dict[int, ColumnType], block: Table) -> object:
    return block.with_columns(
        {at: kind.parse(as_text(block.columns[at])) for at, kind in types.items()}
    )

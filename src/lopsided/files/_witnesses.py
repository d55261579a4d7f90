"""Check a column's type against a block, and name the cells that could change it.

A large file is typed from a sample. Every cell that is unlike the sample in a way that matters is a
witness: its row joins the sample, and the typing is done again.
"""

from collections.abc import Iterator
from typing import NamedTuple

import polars as pl

from lopsided.files._columns import ColumnType, find_strays, loosened, sample_of
from lopsided.files._missing import NOT_A_VALUE
from lopsided.files._numbers import EXACT_WHOLE, MOST_PLACES, ZERO_LED, NumberType
from lopsided.files._options import ReadOptions
from lopsided.files._words import TextType, count_texts, folded

WITNESSES_OF_A_KIND = 6  # As many as a note lists.
_MOST_SHAPES = 50
_FEW_CELLS = 10


class Belief(NamedTuple):
    """What the sample says of a column. `places` is None unless its numbers look rounded."""

    type: ColumnType
    places: int | None
    has_blanks: bool
    is_sparse: bool
    seldom_repeats: bool

    @classmethod
    def of(cls, kind: ColumnType, text: pl.Series, values: pl.Series) -> "Belief":
        places = None
        if isinstance(kind, NumberType) and not kind.whole:
            places = kind.decimal_places(sample_of(text), values)[0]
        distinct = values.n_unique() if isinstance(kind, TextType) else 0
        unique = distinct > max(1000, 0.95 * values.count())
        return cls(kind, places, values.has_nulls(), values.count() < _FEW_CELLS, unique)


class Checked(NamedTuple):
    """`values` are typed, but text is left as it came. `witnesses` are rows, by their reason."""

    values: pl.Series
    witnesses: dict[str, list[int]]
    strays_and_read: tuple[int, int] = 0, 0
    counts: pl.DataFrame | None = None


def check_column(text: pl.Series, belief: Belief, options: ReadOptions) -> Checked:
    kind, witnesses = belief.type, {}
    if belief.is_sparse:
        filled = folded(text).is_in(NOT_A_VALUE).not_().fill_null(False).arg_true()
        witnesses = {f"filled {n}": [row] for n, row in enumerate(filled.head(5 * _FEW_CELLS))}
    if isinstance(kind, TextType):
        counted = text
        if belief.seldom_repeats:  # Of ids and free text, only the blanks' spellings matter.
            counted = text.filter(text.str.len_bytes() < 16)
            counted = counted.filter(folded(counted).is_in(NOT_A_VALUE))
        return Checked(text, witnesses, counts=count_texts(counted))
    values, strays = loosened(kind).parse(text), pl.Series(dtype=pl.UInt32)
    if values.has_nulls() and not belief.has_blanks:
        witnesses["blank"] = values.is_null().arg_true().head(1).to_list()
    if values.count() < text.count():
        strays = find_strays(text, values, options)
        witnesses["stray"] = strays.head(WITNESSES_OF_A_KIND).to_list()
        shapes = text.gather(strays).str.replace_all(r"\d", "0").str.replace_all(r"\p{L}+", "a")
        firsts = shapes.arg_unique().head(_MOST_SHAPES)
        witnesses |= {f"like {shapes[at][:30]}": [strays[at]] for at in firsts}
    tally = len(strays), values.count()  # Before a cast drops what is too long to be whole.
    if isinstance(kind, NumberType):
        odd = dict(_odd_numbers(text, values, belief))
        witnesses |= {reason: rows.arg_true().head(1).to_list() for reason, rows in odd.items()}
        if kind.whole:
            values = kind.parse(text) if "long" in odd else values.cast(pl.Int64, strict=False)
    return Checked(values, witnesses, tally)


def _odd_numbers(
    text: pl.Series, values: pl.Series, belief: Belief
) -> Iterator[tuple[str, pl.Series]]:
    if values.dtype.is_float() and getattr(belief.type, "whole", False):
        tests = {
            "fraction": values != values.floor(),
            "code": text.str.contains(ZERO_LED),
            "long": values.abs() >= EXACT_WHOLE,
            "too long": values.abs() >= 2.0**63,
        }
        yield from ((reason, rows) for reason, rows in tests.items() if rows.any())
    elif belief.places is not None:
        for places in range(belief.places, MOST_PLACES + 1):
            if not (finer := values.round(places) != values).any():
                break
            yield f"over {places} places", finer

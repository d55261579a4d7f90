"""Count a block's cells by their form. The counts of blocks add up, and types follow from them."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

import numpy as np
import polars as pl

from lopsided._data.schema.dates import (
    LIKE_A_DATE,
    LIKE_A_TIME,
    ORDERS,
    TimeType,
    spellings_by_order,
    to_moments,
)
from lopsided._data.schema.markers import NOT_A_FIGURE, NOT_A_VALUE, folded
from lopsided._data.schema.missing import is_marker, marker_values
from lopsided._data.schema.numbers import EXACT_WHOLE, MARKS, finite, split_numbers
from lopsided._runtime.threads import in_threads, spans, thread_count

MOST_TEXTS = 100_000  # A column with more holds ids or free text, so they need no counting.
_SHORT = 3  # Numbers of so few characters may be levels, so each is counted by itself.
_BATCH_CELLS = 2**19


class Form(NamedTuple):
    """What some cells have in common.

    `kind` is number, date, time, truth, code (letters joined to digits) or word; or blank (missing
    anywhere) or dash (missing among figures), and then `marker` is the text. `readings` has a
    letter for each decimal mark or date order: the same for those that give one value, and "-" for
    one that cannot read the cell.
    """

    kind: str
    marker: str = ""
    readings: str = ""
    is_listed: bool = False  # Whether `texts` counts these cells.
    unit: str = ""
    fractions: str = ""  # The marks by which the number is not whole.
    digits: int = 0  # The length of a number that has nothing else.
    mark: str = ""  # The last one.
    places: int = 0  # After that mark; -1 with an exponent.
    zeros: bool = False  # In front, as in 007.
    is_huge: bool = False  # Past what a float holds exactly.
    overflows: bool = False  # Past 64 bits.
    is_pair: bool = False  # 1,2 may be two ticked answers.
    spellings: str = ""  # For each order, with bars between.
    years: str = ""  # Likewise, where they have two digits.


class Seen(NamedTuple):
    """How many cells have a form, and the first of them."""

    cells: int
    line: int
    text: str


@dataclass
class Tally:
    """Of one column, without its empty cells. `texts` is None once there are too many."""

    forms: dict[Form, Seen] = field(default_factory=dict)
    texts: Counter[str] | None = field(default_factory=Counter)

    def add(self, later: Tally) -> None:
        for form, seen in later.forms.items():
            first = self.forms.get(form)
            self.forms[form] = first._replace(cells=first.cells + seen.cells) if first else seen
        if self.texts is not None and later.texts is not None:
            self.texts.update(later.texts)
        if later.texts is None or len(self.texts or ()) > MOST_TEXTS:
            self.texts = None

    def of_kind(self, *kinds: str) -> dict[Form, Seen]:
        return {form: seen for form, seen in self.forms.items() if form.kind in kinds}


def count_cells(forms: dict[Form, Seen]) -> int:
    return sum(seen.cells for seen in forms.values())


def tally_columns(
    columns: Sequence[pl.Series], lines: np.ndarray, missing: Sequence[str] | None
) -> tuple[list[Tally], dict[str, pl.Series]]:
    """A tally for each column of text, and the floats of those that hold only plain numbers.

    In those floats a comma is a decimal mark. `missing` replaces the usual markers. Columns are
    taken in batches, as in a wide table a call for each would outweigh the work.
    """
    tallies = [Tally() for _ in columns]
    if not columns or not len(lines):
        return tallies, {}
    shared = -(-len(columns) // thread_count()) if len(columns) * len(lines) > 2**16 else 2**16
    batches = spans(len(columns), min(_BATCH_CELLS // len(lines), shared))
    condense = partial(_condense, columns, marker_values(missing or ()))
    found, plain = zip(*in_threads(condense, batches), strict=True)
    slices = pl.concat(found).iter_slices(_BATCH_CELLS // 8)
    classified = in_threads(lambda part: list(_classify(part, missing)), slices)
    if not (parts := [part for each in classified for part in each]):
        return tallies, {}
    cells = pl.concat([*parts, pl.DataFrame(schema={"is_listed": pl.Boolean})], how="diagonal")
    fields = [name for name in Form._fields if name in cells.columns]
    cells = cells.with_columns(pl.col(n).fill_null(Form._field_defaults[n]) for n in fields[1:])
    grouped = cells.group_by("column", *fields)
    first_text = pl.col("text").get(pl.col("row").arg_min())
    firsts = grouped.agg(pl.sum("cells"), pl.min("row"), first_text).sort("row")
    for column, *values, count, row, text in firsts.iter_rows():
        form = Form(**dict(zip(fields, values, strict=True)))
        tallies[column].forms[form] = Seen(count, int(lines[row]), text)
    listed = cells.filter("is_listed").select("column", "row", "text", "cells")
    too_many = listed.group_by("column").len().filter(pl.col("len") > MOST_TEXTS)["column"]
    for column in too_many:
        tallies[column].texts = None
    listed = listed.filter(~listed["column"].is_in(too_many.implode())).sort("row").drop("row")
    for column, text, count in listed.iter_rows():
        if (texts := tallies[column].texts) is not None:
            texts[text] = count
    return tallies, {each.name: each for batch in plain for each in batch}


def _condense(
    every: Sequence[pl.Series], markers: list[float], batch: slice
) -> tuple[pl.DataFrame, list[pl.Series]]:
    """One cell for all that are equal, or that are plain numbers of one shape; and the floats."""
    columns, height = every[batch], len(every[0])
    text = pl.concat(columns, rechunk=False)
    if any(_is_loose_number(each[row]) for each in columns for row in (0, height // 2, -1)):
        digits = text.str.strip_chars(" ").str.replace(",", ".", literal=True)
        marks = [
            text.str.contains(",", literal=True),
            digits.str.len_bytes() < text.str.len_bytes(),
        ]
    else:
        digits, marks = text, []
    values, places = finite(digits), pl.int_range(len(text), dtype=pl.UInt32, eager=True)
    is_plain = values.is_not_null() & ~values.is_in(markers) if markers else values.is_not_null()
    frame, found = pl.DataFrame({"place": places}), []
    if is_plain.sum() < text.count():
        others = frame.with_columns(column=places // height, text=text)
        found.append(others.filter(~is_plain & text.is_not_null()).group_by("column", "text"))
    if is_plain.any():
        shapes = _shapes(text, digits, values.to_numpy(), marks).reshape(-1, height)
        if len(columns) > 1:
            shapes = shapes | np.arange(len(columns))[:, None] << 40
        found.append(frame.with_columns(shape=shapes.ravel()).filter(is_plain).group_by("shape"))
    firsts = (each.agg(pl.min("place"), cells=pl.len()).select("place", "cells") for each in found)
    place, counts = pl.concat([frame.clear().with_columns(cells="place"), *firsts])
    cells = {"column": place // height + batch.start, "row": place % height, "cells": counts}
    floats = [
        part.alias(each.name)
        for at, each in enumerate(columns)
        if (part := values.slice(at * height, height)).count() == each.count()
    ]
    return pl.DataFrame(cells | {"text": text.gather(place)}), floats


def _is_loose_number(cell: str | None) -> bool:
    """With a decimal comma or padding. Any such cells are read right, but slowly if unforeseen."""
    return bool(cell and re.fullmatch(r" *-?\d+,\d+| +-?[\d.]+", cell))


def _shapes(
    text: pl.Series, digits: pl.Series, numbers: np.ndarray, marks: list[pl.Series]
) -> np.ndarray:
    """A key that plain numbers share if they have one form. Length and size place the mark."""
    size = np.abs(numbers)
    flags = [np.floor(numbers) == numbers, np.signbit(numbers), size >= EXACT_WHOLE]
    flags += [each.fill_null(False).to_numpy() for each in (digits.str.starts_with("0"), *marks)]
    shapes, powers = np.zeros(len(numbers), np.uint8), np.zeros(len(numbers), np.uint8)
    for flag in flags:
        shapes += shapes + flag
    for bound in (1, *(10.0**n for n in range(1, 16)), 2.0**63):
        if not (is_past := size >= bound).any():
            break
        powers += is_past
    length = np.minimum(text.str.len_bytes().fill_null(0).to_numpy(), 31)
    keys = length << 11 | powers.astype(np.uint16) << 6 | shapes
    if (is_short := (length <= _SHORT) & (size < 1000)).any():
        keys = keys | (np.where(is_short, size, 0) * 100 + 0.5).astype(np.int64) << 16
    return keys


def _classify(cells: pl.DataFrame, missing: Sequence[str] | None) -> Iterator[pl.DataFrame]:
    """Parts of `cells`, each with those fields of `Form` that its kinds use."""
    if missing:
        marked = is_marker(cells["text"], missing)
        yield cells.filter(marked).with_columns(kind=pl.lit("blank"), marker="text")
        cells = cells.filter(~marked)
    text = cells["text"].str.strip_chars()
    if (dated := text.str.contains(LIKE_A_DATE)).any():
        yield cells.filter(dated).hstack(_date_forms(text.filter(dated)))
        cells, text = cells.filter(~dated), text.filter(~dated)
    if (timed := text.str.contains(LIKE_A_TIME)).any():
        timed &= TimeType().parse(text).is_not_null()
        yield cells.filter(timed).with_columns(kind=pl.lit("time"))
        cells = cells.filter(~timed)
    # Words need not be taken apart to see that they are no numbers.
    may_count = cells["text"].str.contains(r"^\W*(?:[A-Z]{3} ?|R\$ ?|元 ?)?\W*\d")
    words, cells = cells.filter(~may_count), cells.filter(may_count)
    if cells.height:
        numbers = _number_forms(cells["text"])
        is_number = numbers["readings"] != "--"
        yield cells.hstack(numbers).filter(is_number)
        words = pl.concat([words, cells.filter(~is_number)])
    if words.is_empty():
        return
    key = pl.col("key")
    kind = (
        pl.when(key.is_in(NOT_A_VALUE if missing is None else {""})).then(pl.lit("blank"))
        .when(key.is_in(NOT_A_FIGURE if missing is None else {""})).then(pl.lit("dash"))
        .when(key.is_in(["true", "false"])).then(pl.lit("truth"))
        .when(key.str.contains(r"^\pL+-?[0-9]|[0-9]\pL+$")).then(pl.lit("code"))
        .otherwise(pl.lit("word"))
    )  # fmt: skip
    words = words.with_columns(key=folded(pl.col("text"))).with_columns(kind=kind)
    marker = pl.when(pl.col("kind").is_in(["blank", "dash"])).then("text")
    yield words.drop("key").with_columns(marker=marker, is_listed=True)


def _readings(values: Sequence[pl.Expr]) -> pl.Expr:
    letters = []
    for value in values:
        equal = (pl.when(value == other).then(pl.lit(name)) for other, name in zip(values, "abc"))  # noqa: B905
        letters.append(pl.coalesce(*equal, pl.lit("-")))
    return pl.concat_str(letters)


def _number_forms(text: pl.Series) -> pl.DataFrame:
    parts, body = split_numbers(text), pl.col("body")
    parts = parts.with_columns(finite(parts[mark]).alias(f"by {mark}") for mark in MARKS)
    values = [pl.col(f"by {mark}") for mark in MARKS]
    value, digits = pl.coalesce(values), pl.coalesce(MARKS)
    places = body.str.extract(r"[.,]([0-9]*)$").str.len_bytes().cast(pl.Int32)
    is_huge, is_bare = value.abs() >= EXACT_WHOLE, body.str.contains("^[0-9]+$")
    fractions = (
        pl.when(each != each.floor()).then(pl.lit(mark)).otherwise(pl.lit(""))
        for each, mark in zip(values, MARKS, strict=True)
    )
    return parts.select(
        kind=pl.lit("number"),
        readings=_readings(values),
        is_listed=pl.lit(text.str.len_bytes() <= _SHORT) | pl.col("suffix").str.contains(r"\pL"),
        unit="unit",
        fractions=pl.concat_str(fractions),
        digits=pl.when(is_bare).then(body.str.len_bytes()),
        places=pl.when(body.str.contains("[eE]")).then(-1).otherwise(places),
        zeros=pl.lit(text.str.contains(r"^\s*0(?:[0-9]+\s*$|[0-9]{2})")),
        is_huge=is_huge,
        mark=body.str.extract(r"([.,])[0-9]*$"),
        overflows=is_huge & digits.cast(pl.Int64, strict=False).is_null(),
        is_pair=body.str.contains("^[1-9][0-9]?,[1-9][0-9]?$"),
    )


def _date_forms(text: pl.Series) -> pl.DataFrame:
    found = spellings_by_order(text)
    used = sorted({spelling for each in found.values() for spelling in each})
    frame = pl.DataFrame([to_moments(text, spelling).alias(spelling) for spelling in used])

    def first(order: str, field: dict[str, pl.Expr], otherwise: pl.Expr) -> pl.Expr:
        read = (pl.when(pl.col(each).is_not_null()).then(field[each]) for each in found[order])
        return pl.coalesce(*read, otherwise)

    moments, none = {each: pl.col(each) for each in used}, pl.lit("")
    years = {s: pl.col(s).dt.year().cast(pl.String) if "%y" in s else none for s in used}
    frame = frame.with_columns(
        readings=_readings([first(each, moments, pl.lit(None, pl.Datetime)) for each in ORDERS]),
        spellings=pl.concat_str(
            [first(each, {s: pl.lit(s) for s in used}, none) for each in ORDERS], separator="|"
        ),
        years=pl.concat_str([first(each, years, none) for each in ORDERS], separator="|"),
    )
    kind = pl.when(pl.col("readings") == "---").then(pl.lit("code")).otherwise(pl.lit("date"))
    # These two matter only to how new cells are written.
    short_months = pl.col("spellings").str.replace_all("%B", "%b")
    return frame.select(
        "readings",
        "years",
        kind=kind,
        spellings=pl.when(text.str.contains("[A-Za-z]{4}"))
        .then("spellings")
        .otherwise(short_months),
        places=text.str.contains(r":\d\d\.\d").cast(pl.Int32),
    )

"""The text of output cells: as it came for kept rows, and like its column for new ones."""

from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from lopsided._data.schema import ColumnType, DateType, NumberType, Tally, TimeType
from lopsided._data.schema.numbers import split_numbers
from lopsided._data.schema.tally import count_cells
from lopsided._runtime.messages import quoted
from lopsided._runtime.threads import in_threads
from lopsided.exceptions import InputError
from lopsided.files._table import TableFile

_MOST_PLACES = 12
_FLOAT_DIGITS = 15  # A number with more was never rounded.


class Formatted(NamedTuple):
    """Rows ready for one format. Excel and ARFF write `overrides` in place of some values."""

    frame: pl.DataFrame
    has_new_columns: bool
    overrides: dict[str, pl.Series] = {}


@dataclass(frozen=True)
class OutputRows:
    """Which output rows copy a row of the source, and which are synthetic.

    `own` names the output's columns that are the source's and have text there. A column that
    is `verbatim` gives its text wherever its type could not hold every cell.
    """

    source: TableFile | None
    own: list[str]
    is_kept: pl.Series
    copied: pl.Series  # The source row of each kept row.
    verbatim: bool = False

    @classmethod
    def of(
        cls, source: TableFile, frame: pl.DataFrame, rows: NDArray[np.int64], verbatim: bool
    ) -> OutputRows:
        is_kept, copied = pl.Series(rows >= 0), pl.Series(rows[rows >= 0])

        def is_own(values: pl.Series) -> bool:
            """False for a new column, even one that takes the name of a column of the source."""
            if values.name not in source.tallies:
                return False
            before = source.frame[values.name]
            alike = values.dtype == before.dtype or (
                values.dtype.is_numeric() and before.dtype.is_numeric()
            )
            return alike and (verbatim or values.filter(is_kept).equals(before.gather(copied)))

        return cls(source, [each.name for each in frame if is_own(each)], is_kept, copied, verbatim)

    def in_place(self, kept: pl.Series, synthetic: pl.Series) -> pl.Series:
        """The cells of both kinds of row, in the output's order."""
        both, is_kept = pl.concat([kept, synthetic.alias(kept.name)]), self.is_kept
        if is_kept.head(len(kept)).all():
            return both
        return both.gather(
            is_kept.cum_sum().zip_with(is_kept, len(kept) + (~is_kept).cum_sum()) - 1
        )

    def text(self, values: pl.Series) -> pl.Series:
        """Cell text for one of the `own` columns."""
        assert self.source is not None and self.source.cells is not None
        text = self.source.cells.text[values.name]
        text = text if self.verbatim else text.gather(self.copied)
        if len(text) == len(values):
            return text
        return self.in_place(text, _synthetic_text(values.filter(~self.is_kept), self.source))

    def rounded(self, values: pl.Series) -> pl.Series:
        """The values, with no more decimal places than the source's column has."""
        assert self.source is not None
        kind = self.source.schema.types[values.name]
        if self.is_kept.all() or not isinstance(kind, NumberType) or not values.dtype.is_float():
            return values
        places = _NumberStyle.of(kind, self.source.tallies[values.name]).places
        return values if places is None else values.zip_with(self.is_kept, values.round(places))


NEW_ROWS = OutputRows(None, [], pl.Series(dtype=pl.Boolean), pl.Series(dtype=pl.Int64))


def check_flat(frame: pl.DataFrame) -> None:
    for name, dtype in frame.schema.items():
        if dtype.is_nested() or dtype in (pl.Binary, pl.Object, pl.Duration):
            raise InputError(f"Only .parquet can hold column {quoted(name)}, of type {dtype}.")


def as_text(frame: pl.DataFrame, rows: OutputRows) -> Formatted:
    check_flat(frame)
    texts = in_threads(rows.text, (frame[name] for name in rows.own), worthwhile=not rows.verbatim)
    return Formatted(frame.with_columns(list(texts)), len(rows.own) < frame.width)


def as_values(frame: pl.DataFrame, rows: OutputRows) -> Formatted:
    def cells(values: pl.Series) -> pl.Series:
        assert rows.source is not None
        forms = rows.source.tallies[values.name].forms
        kinds = {form.kind for form, seen in forms.items() if seen.text.strip()}
        is_lossy = values.dtype == pl.String or len(kinds) > 1
        return rows.text(values) if rows.verbatim and is_lossy else rows.rounded(values)

    columns = in_threads(cells, (frame[name] for name in rows.own))
    return Formatted(frame.with_columns(list(columns)), len(rows.own) < frame.width)


class _NumberStyle(NamedTuple):
    """`places` is None if the numbers are not rounded, and `is_fixed` if all cells show them."""

    mark: str
    places: int | None
    is_fixed: bool
    group: str | None
    prefix: str
    suffix: str

    @classmethod
    def of(cls, kind: NumberType, tally: Tally) -> _NumberStyle:
        forms, mark = tally.of_kind("number"), (*kind.marks, ".")[0]
        examples = sorted(forms.values(), key=lambda seen: -seen.cells)
        parts = split_numbers(pl.Series([seen.text for seen in examples], dtype=pl.String))
        parts = parts.drop_nulls(mark)
        shown = parts[mark].str.extract(r"\.([0-9]*)").str.len_bytes().fill_null(0).to_list() or [0]
        places = min(*shown, _MOST_PLACES) if kind.whole else max(shown)
        is_full = parts[mark].str.count_matches("[0-9]").gt(_FLOAT_DIGITS).any()
        if not kind.whole and (
            places > _MOST_PLACES or is_full or any(f.places < 0 for f in forms)
        ):
            places = None
        groups = parts["body"].str.extract(rf"[0-9]([^0-9eE{mark}])[0-9]{{3}}").drop_nulls()
        affixes = parts.select("prefix", "suffix").row(0) if parts.height else ("", "")
        return cls(mark, places, min(shown) == places, next(iter(groups), None), *affixes)

    def text(self, values: pl.Series) -> pl.Series:
        if self.places is not None and values.dtype.is_float():
            values = values.round(self.places) + 0.0  # Adding zero clears the sign of -0.0.
        text = values.cast(pl.String)
        if self.is_fixed and self.places:
            text = (
                text.cast(pl.Decimal(38, self.places), strict=False).cast(pl.String).fill_null(text)
            )
        elif self.is_fixed:
            text = text.str.strip_suffix(".0")
        if self.mark == ",":
            text = text.str.replace(".", ",", literal=True)
        for _ in range(5 if self.group else 0):
            text = text.str.replace(r"^(-?[0-9]+)([0-9]{3})\b", f"${{1}}{self.group}${{2}}")
        if self.prefix or self.suffix:
            text = (self.prefix + text + self.suffix).str.replace(r"^([^-0-9]+)-", "-${1}")
        return text


def _synthetic_text(values: pl.Series, source: TableFile) -> pl.Series:
    kind, tally = source.schema.types[values.name], source.tallies[values.name]
    figures = tally.of_kind("number", "date", "time")
    if isinstance(kind, NumberType):
        if kind.whole and values.dtype.is_float():
            values = values.round().cast(pl.Int64, strict=False)
        text = _NumberStyle.of(kind, tally).text(values)
    elif isinstance(kind, DateType):
        spelling = kind.spelling.replace("%#z", "Z")
        spelling = spelling if any(form.places for form in figures) else spelling.replace("%.f", "")
        text = values.cast(pl.Datetime("us")).dt.to_string(spelling)
    elif isinstance(kind, TimeType):
        text = values.dt.to_string("%H:%M:%S")
    else:
        text, figures = _usual_spelling(values, kind, tally), {}
    if figures and all(seen.text.startswith(" ") for seen in figures.values()):
        text = " " + text
    if not text.has_nulls():
        return text
    # The commonest way in which the column is blank, which may be an empty cell.
    markers = Counter(
        {form.marker: seen.cells for form, seen in tally.of_kind("blank", "dash").items()}
    )
    cells = pl.Series(list(markers), dtype=pl.String)
    marker = max(cells.filter(kind.parse(cells).is_null()), key=markers.__getitem__, default=None)
    is_usual = marker is not None and markers[marker] > source.n_rows - count_cells(tally.forms)
    return text.fill_null(marker) if is_usual else text


def _usual_spelling(values: pl.Series, kind: ColumnType, tally: Tally) -> pl.Series:
    """Spell each category as the source mostly does, so that no program sees a new one."""
    cells = pl.Series([text for text, _ in Counter(tally.texts).most_common()], dtype=pl.String)
    spellings = pl.DataFrame({"value": kind.parse(cells).cast(pl.String), "cell": cells})
    spellings = spellings.drop_nulls().unique("value", keep="first")
    return values.cast(pl.String).replace(spellings["value"], spellings["cell"])

"""The types of a table's columns, and how a model reads any table by them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import timedelta
from typing import NamedTuple, Self

import numpy as np
import polars as pl

from lopsided._data.base import Column, Kind, Table
from lopsided._data.polars_frames import PolarsColumn
from lopsided._data.schema import conventions
from lopsided._data.schema.conventions import DATE_ORDERS, DECIMALS, Conventions
from lopsided._data.schema.dates import DateType, TimeType, from_day_numbers
from lopsided._data.schema.inference import ColumnType, Inference
from lopsided._data.schema.markers import NOT_A_FIGURE, NOT_A_VALUE
from lopsided._data.schema.missing import is_marker
from lopsided._data.schema.numbers import NumberType
from lopsided._data.schema.tally import Tally, count_cells, tally_columns
from lopsided._data.schema.words import UNSEEN, BooleanType, TextType, level_of
from lopsided._runtime.messages import quoted
from lopsided._runtime.threads import in_threads
from lopsided.exceptions import InputError

_WORTH_THREADS = 30_000  # Rows.
_MOST_CELLS = 500_000_000
_TOO_MANY_UNPARSED = 3  # So many, if they are most of a column, are no slip.
_NOUNS = {TimeType: "times such as 23:59:00", DateType: "dates such as 2024-12-31"}


class Misfits(NamedTuple):
    """A column's unseen categories, or its cells that are no number or date. They add up."""

    cells: int = 0
    examples: tuple[str, ...] = ()

    def join(self, other: Misfits) -> Misfits:
        return Misfits(
            self.cells + other.cells, tuple(sorted({*self.examples, *other.examples})[:3])
        )


@dataclass(frozen=True)
class Schema:
    """`types` are by name. The other fields tell of the file that they were inferred from.

    `columns` lists all of that file's. `blanks` mean "no value" among
    categories, unless they are one. A schema that `is_settled` has been fitted to one new file.
    """

    types: dict[str, ColumnType] = field(default_factory=dict)
    target: str | None = None
    separator: str | None = None
    columns: tuple[str, ...] = ()
    has_header: bool = True
    blanks: tuple[str, ...] = tuple(sorted(NOT_A_VALUE))
    is_settled: bool = False

    def for_model(self, table: Table, positions: Sequence[int]) -> Self:
        """The schema of these columns of a typed table, with the levels that they hold."""
        names, columns = map(table.name_of, positions), table.columns
        pairs = zip(names, positions, strict=True)
        return replace(
            self, types={n: learned_type(self.types.get(n), columns[at]) for n, at in pairs}
        )

    def settled(
        self, tallies: Mapping[str, Tally], options: Inference, separator: str | None = None
    ) -> tuple[Self, list[str]]:
        """The schema for new cells that have these tallies, and notes on what had to change.

        It stays as it is, unless the user's `options` or the cells themselves rule that out.
        """
        types, notes = {}, []
        for name, kind in self.types.items():
            kind = replace(kind, missing=(*kind.missing, *(options.missing or ())))
            if name in tallies:
                before = _preference(kind)
                kind = self._settle(name, kind, tallies, options, separator)
                _check_readable(name, kind, tallies[name])
                if before and before[0] != _preference(kind)[0]:
                    notes.append(
                        f"Column {quoted(name)} is read by {_preference(kind)[0]!r}, where in "
                        f"training it was {before[0]!r}."
                    )
            types[name] = kind
        return replace(self, types=types, is_settled=True), notes

    def _settle(
        self,
        name: str,
        kind: ColumnType,
        tallies: Mapping[str, Tally],
        options: Inference,
        separator: str | None,
    ) -> ColumnType:
        known = _preference(kind)

        def by_cells(rivals: Conventions, suspected: bool) -> tuple[str, ...]:
            alike = (n for n in tallies if n in self.types and _preference(self.types[n]) == known)
            own, others = tallies[name], (tallies[n].of_kind(rivals.kind) for n in alike)
            return conventions.settle(
                rivals, name, known, own.of_kind(rivals.kind), others, suspected
            )

        if isinstance(kind, NumberType):
            if options.decimal:
                return replace(kind, marks=(options.decimal,))
            if known:
                suspected = conventions.implies_other_mark(separator, self.separator, known[0])
                return replace(kind, marks=by_cells(DECIMALS, suspected))
            forms = tallies[name].of_kind("number")
            return replace(kind, marks=conventions.choose_marks(name, forms, options.usual_mark))
        if not isinstance(kind, DateType):
            return kind
        if options.date_order:
            return replace(kind, orders=(options.date_order,))
        if known:
            return replace(kind, orders=by_cells(DATE_ORDERS, False))
        return replace(kind, orders=conventions.choose_orders(name, tallies[name].of_kind("date")))

    def spelled(self, name: str, value: float, digits: int = 6) -> str:
        """A cell as `read` gives it, in the user's terms. A level is quoted."""
        kind = self.types[name]
        if isinstance(kind, TextType):
            level = kind.levels[int(value)] if value >= 0 else None
            return "an unseen level" if level is None else quoted(level) if level else "blank"
        if np.isnan(value):
            return "blank"
        if isinstance(kind, BooleanType):
            return str(bool(value)).lower()
        if isinstance(kind, DateType):
            return str(np.datetime64(round(value * 86_400), "s")).removesuffix("T00:00:00")
        if isinstance(kind, TimeType):
            return str(timedelta(seconds=round(value * 86_400)))
        return f"{value:.{max(digits, len(str(int(value))) * (abs(value) < 1e15))}g}"

    def figures_in_text(self, columns: Mapping[str, Column]) -> list[pl.Series]:
        """Those of the columns that should hold numbers or dates, and hold text."""
        return [
            as_text(column).alias(name)
            for name, column in columns.items()
            if column.kind is Kind.CATEGORICAL and not isinstance(self.types[name], TextType)
        ]

    def read(self, columns: Mapping[str, Column], n_rows: int) -> tuple[np.ndarray, list[Misfits]]:
        """One float for each cell: a number, days since 1970, or a place in the column's levels.

        A blank number or date is NaN, and an unseen category is UNSEEN.
        """
        if n_rows * len(columns) > _MOST_CELLS:
            raise InputError(
                f"{n_rows:,} rows of {len(columns):,} columns are too many to hold as a dense "
                "table. Keep fewer columns, or reduce them with TruncatedSVD."
            )
        values, names = np.empty((n_rows, len(columns)), order="F"), list(columns)
        texts, schema = {each.name: each for each in self.figures_in_text(columns)}, self
        if texts and not self.is_settled:
            tallies, _ = tally_columns(list(texts.values()), np.zeros(n_rows, int), None)
            schema, _ = self.settled(dict(zip(texts, tallies, strict=True)), Inference())

        def fill(at: int) -> Misfits:
            name = names[at]
            kind = schema.types[name]
            if isinstance(kind, TextType):
                values[:, at], misfits = _read_levels(kind, columns[name], self.blanks)
            elif name in texts:
                values[:, at], misfits = _parse(kind, texts[name])
            else:
                values[:, at], misfits = _read_typed(name, kind, columns[name]), Misfits()
            return misfits

        found = in_threads(fill, range(len(names)), worthwhile=n_rows > _WORTH_THREADS)
        return values, list(found)


def read_figures(column: Column, name: str, kind: ColumnType) -> np.ndarray:
    """Costs, weights or times, of which every cell must be read or blank."""
    values, (misfits,) = Schema({name: kind}).read({name: column}, len(column.blank()))
    for text in misfits.examples:
        raise _unreadable(name, kind, f"it holds {quoted(text)}")
    return values[:, 0]


def type_of(column: pl.Series, missing: tuple[str, ...]) -> ColumnType:
    """For a column that came typed, so that nothing is known of how its cells are written."""
    types = {each.kind: each for each in (NumberType, BooleanType, DateType, TextType)}
    return types[PolarsColumn(column).kind](missing=missing)


def learned_type(known: ColumnType | None, column: Column) -> ColumnType:
    """What only served to give the training file's own cells their exact dtype is let go."""
    missing = () if known is None else known.missing
    if column.kind is Kind.CATEGORICAL:
        codes, cells = column.levels()
        used = np.flatnonzero(np.bincount(codes + 1))
        levels = {level_of(cells[code - 1]) if code else "" for code in used}
        return TextType(missing, levels=tuple(sorted(levels)))
    if column.kind is Kind.BOOLEAN:
        return BooleanType(missing)
    if column.kind is Kind.NUMERIC:
        return (
            replace(known, whole=False)
            if isinstance(known, NumberType)
            else NumberType(missing=missing)
        )
    values = column.values()
    if values.data.dtype.kind == "m":
        return TimeType(missing)
    dates = known if isinstance(known, DateType) else DateType()
    years = 1970 + values.as_floats()[~values.blank] / 365.2425
    around = int(np.median(years)) - 50 if len(years) else None
    return DateType(dates.orders, dates.first_year or around, missing=missing)


def _preference(kind: ColumnType) -> tuple[str, ...]:
    return kind.marks if isinstance(kind, NumberType) else getattr(kind, "orders", ())


def as_text(column: Column) -> pl.Series:
    if isinstance(column, PolarsColumn) and column.series.dtype == pl.String:
        return column.series
    codes, values = column.levels()
    # With an exponent, a float among text cannot be taken for thousands.
    cells = [f"{each:.17e}" if isinstance(each, float) else str(each) for each in values]
    return pl.Series([None, *cells], dtype=pl.String).gather(codes + 1)


def _read_levels(
    kind: TextType, column: Column, blanks: Sequence[str]
) -> tuple[np.ndarray, Misfits]:
    codes, values = column.levels()
    cells = [*values, ""]
    places = np.array(kind.codes(cells, blanks))[codes]
    unseen = codes[places == UNSEEN]
    examples = sorted(level_of(cells[code]) for code in np.unique(unseen))
    return places, Misfits(len(unseen), tuple(examples[:3]))


def _parse(kind: ColumnType, text: pl.Series) -> tuple[np.ndarray, Misfits]:
    parser = NumberType(missing=kind.missing) if isinstance(kind, BooleanType) else kind
    values = parser.parse(text)
    if values.count() < text.count() and isinstance(parser, NumberType):
        values = values.fill_null(BooleanType(kind.missing).parse(text).cast(pl.Float64))
    if values.count() < text.count() and isinstance(parser, DateType):
        values = values.fill_null(from_day_numbers(text))
    misfits = Misfits()
    if values.count() < text.count():
        unread = text.filter(values.is_null()).drop_nulls()
        distinct = unread.unique()
        marked = is_marker(distinct, [*NOT_A_FIGURE, *kind.missing])
        if kind.missing:
            marked |= replace(parser, missing=()).parse(distinct).is_not_null()
        odd = distinct.filter(~marked)
        misfits = Misfits(int(unread.is_in(odd.implode()).sum()), tuple(odd.sort().head(3)))
    return PolarsColumn(values).values().as_floats(), misfits


def _read_typed(name: str, kind: ColumnType, column: Column) -> np.ndarray:
    numbers = column.values().as_floats()
    mistyped = (column.kind is Kind.DATETIME) != (kind.kind is Kind.DATETIME)
    if mistyped and not np.isnan(numbers).all():
        raise InputError(f"The column {quoted(name)} must be {kind.kind}, but it is {column.kind}.")
    blank = np.isinf(numbers)
    if kind.missing:
        blank |= np.isin(numbers, _parse(replace(kind, missing=()), pl.Series(kind.missing))[0])
    return np.where(blank, np.nan, numbers)


def _check_readable(name: str, kind: ColumnType, tally: Tally) -> None:
    """A few odd cells are scored as blank. A column of them is in a form that we do not know."""
    filled = {
        form: seen for form, seen in tally.forms.items() if form.kind not in ("blank", "dash")
    }
    if count_cells(filled) < _TOO_MANY_UNPARSED or isinstance(kind, TextType):
        return
    if isinstance(kind, NumberType) and not any(
        form.kind != "number" or form.unit or len(kind.marks) == 1 for form in filled
    ):
        return
    examples = pl.Series([seen.text for seen in filled.values()])
    unread = np.isnan(_parse(replace(kind, missing=()), examples)[0])
    unread &= ~is_marker(examples, kind.missing).to_numpy()
    odd = [seen for seen, failed in zip(filled.values(), unread, strict=True) if failed]
    count = sum(seen.cells for seen in odd)
    if count >= _TOO_MANY_UNPARSED and count > count_cells(filled) / 2:
        raise _unreadable(name, kind, f"{count:,} cells do not, such as {quoted(odd[0].text)}")


def _unreadable(name: str, kind: ColumnType, fault: str) -> InputError:
    unit = f" in {quoted(kind.unit)}" if isinstance(kind, NumberType) and kind.unit else ""
    noun = _NOUNS.get(type(kind), f"numbers{unit}")
    return InputError(f"The column {quoted(name)} must hold {noun}, but {fault}.")

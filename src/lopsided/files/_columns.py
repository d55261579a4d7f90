"""Work out each column's type from all of its cells.

A type is rejected on a small sample where it can be, but accepted only on the whole column.
"""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import NamedTuple

import polars as pl

from lopsided.exceptions import InputError
from lopsided.files._cells import Cells
from lopsided.files._dates import LOOKS_LIKE_DATE, DateType, are_day_numbers, find_date_type
from lopsided.files._missing import NOT_A_FIGURE
from lopsided.files._names import fold, quoted
from lopsided.files._numbers import NumberType, are_codes, decimal_evidence, find_affixes, is_whole
from lopsided.files._options import ReadOptions
from lopsided.files._words import BooleanType, TextType, find_text_type, folded

ColumnType = NumberType | DateType | BooleanType | TextType

_SAMPLE_CELLS = 300
_MOST_STRAY = 0.2  # with a larger share of text, it is not a column of numbers
_FEW_LEVELS = 12


class Column(NamedTuple):
    type: ColumnType
    values: pl.Series
    notes: tuple[str, ...] = ()


def sample_of(cells: pl.Series) -> pl.Series:
    """Cells from the whole length of the column."""
    present = cells.drop_nulls()
    return present.gather_every(max(1, len(present) // _SAMPLE_CELLS))


def type_columns(
    cells: Cells, options: ReadOptions, target: str | None, as_text: set[str]
) -> tuple[list[Column], str]:
    """The typed columns, and the file's decimal mark."""
    decimal, is_sure = _find_decimal(cells, options)
    typist = _Typist(cells, options, target, as_text, decimal, is_sure)
    with ThreadPoolExecutor(pl.thread_pool_size()) as pool:
        return list(pool.map(typist.column, cells.text.get_columns())), decimal


def _are_plain_numbers(sample: pl.Series) -> bool:
    return 0 < len(sample) == sample.cast(pl.Float64, strict=False).is_finite().sum()


def _find_decimal(cells: Cells, options: ReadOptions) -> tuple[str, bool]:
    if options.decimal or cells.layout.format != "text":
        return options.decimal or ".", True
    columns = cells.text.get_columns()[:200]
    votes = Counter(filter(None, (decimal_evidence(sample_of(column)) for column in columns)))
    if votes[","] == votes["."]:
        return ".", cells.layout.separator == ","
    return votes.most_common(1)[0][0], True


@dataclass(frozen=True)
class _Typist:
    cells: Cells
    options: ReadOptions
    target: str | None
    as_text: set[str]
    decimal: str
    decimal_is_sure: bool

    @property
    def given_missing(self) -> set[str] | None:
        given = self.options.missing
        return None if given is None else {"", *map(fold, given)}

    def column(self, text: pl.Series) -> Column:
        if text.name in self.as_text:
            return Column(TextType(), TextType().parse(text))
        if self.given_missing:
            text = text.set(folded(text).is_in(self.given_missing).fill_null(False), None)
        declared = self.cells.declared.get(text.name)
        if declared == "text":
            return self._words(text)

        sample = sample_of(text)
        if _are_plain_numbers(sample):  # the usual case, which wide tables need to be quick
            return self._judge_strays(text, self._numbers(text, sample, ("", "")))
        sample = sample.filter(~self._is_missing(sample))
        if len(sample) < 10:  # in a column that is nearly all blank
            sample = sample_of(text.filter(~self._is_missing(text)))
        if sample.is_empty():
            return Column(NumberType(), NumberType().parse(text)) if declared else self._words(text)
        sample = sample.str.strip_chars()
        found = self._dressed_numbers(text, sample) or self._dates(text, sample)
        if found is None and BooleanType().parse(sample).null_count() == 0:
            found = Column(BooleanType(), BooleanType().parse(text))
        return self._words(text) if found is None else self._judge_strays(text, found)

    def _is_missing(self, text: pl.Series) -> pl.Series:
        return folded(text).is_in(self.given_missing or NOT_A_FIGURE).fill_null(True)

    def _number_types(self, affixes: tuple[str, str]) -> list[NumberType]:
        other = "" if self.options.decimal else "," if self.decimal == "." else "."
        return [NumberType(mark, *affixes) for mark in self.decimal + other]

    def _dressed_numbers(self, text: pl.Series, sample: pl.Series) -> Column | None:
        affixes = ("", "") if text.name == self.target else find_affixes(sample)
        counts = (kind.parse(sample).count() for kind in self._number_types(affixes))
        if any(count > len(sample) / 2 for count in counts):
            return self._numbers(text, sample, affixes)
        return None

    def _numbers(self, text: pl.Series, sample: pl.Series, affixes: tuple[str, str]) -> Column:
        kinds = self._number_types(affixes)
        kind = kinds[0]
        values = kind.parse(text)
        if len(kinds) > 1 and (values.count() < text.count() or not self.decimal_is_sure):
            other = kinds[1].parse(text)
            if other.count() > values.count():
                kind, values = kinds[1], other
            elif other.count() == values.count() and not self.decimal_is_sure:
                self._refuse_doubt(text, values, other, "--decimal . or --decimal ,")
        if are_codes(text, values):
            return self._words(text)

        notes: tuple[str, ...] = ()
        if unit := "".join(affixes).strip():
            notes = (f"Column {quoted(text.name)} is read as numbers, without {quoted(unit)}.",)
        if are_day_numbers(text.name, values):
            notes += (
                f"Column {quoted(text.name)} is read as numbers, but looks like a spreadsheet's "
                "dates. To have dates, format it as dates and save the file again.",
            )
        if is_whole(values):
            return Column(replace(kind, whole=True), values.cast(pl.Int64), notes)
        if sample.str.contains("^[+-]?[0-9]+$").all():  # perhaps too long for a float
            whole = text.str.strip_chars().cast(pl.Int64, strict=False)
            if whole.count() == values.count():
                return Column(replace(kind, whole=True), whole, notes)
        return Column(kind, values, notes)

    def _dates(self, text: pl.Series, sample: pl.Series) -> Column | None:
        if sample.str.contains(LOOKS_LIKE_DATE).sum() <= len(sample) / 2:
            return None
        readings = []
        for order in [self.options.date_order] if self.options.date_order else ["dmy", "mdy"]:
            if kind := find_date_type(text, order):
                readings.append(Column(kind, kind.parse(text)))
                if all(spelling.startswith("%Y") for spelling in kind.formats):
                    break
        if len(readings) == 2 and readings[0].values.count() == readings[1].values.count():
            first, second = (reading.values for reading in readings)
            self._refuse_doubt(text, first, second, "--date-order dmy or --date-order mdy")
        return max(readings, key=lambda reading: reading.values.count(), default=None)

    def _refuse_doubt(self, text: pl.Series, one: pl.Series, other: pl.Series, fix: str) -> None:
        """Stop if two readings that fit equally well give a cell different values."""
        differing = (one != other).fill_null(False).arg_true()
        if len(differing):
            row = differing[0]
            raise InputError(
                f"{self._place(text, row)} could be {one[row]} or {other[row]}, and no other cell "
                f"settles it. Give {fix} to choose."
            )

    def _judge_strays(self, text: pl.Series, found: Column) -> Column:
        """Accept the type if few enough cells fail it, and point those out."""
        if isinstance(found.type, TextType) or found.values.count() == text.count():
            return found
        unread = (found.values.is_null() & text.is_not_null()).arg_true()
        strays = unread.filter(~self._is_missing(text.gather(unread)))
        if strays.is_empty():
            return found

        noun = {NumberType: "a number", DateType: "a date"}.get(type(found.type), "true or false")
        problem = f"{self._place(text, strays[0])} is not {noun}"
        if len(strays) > 1:
            lines = ", ".join(map(str, self.cells.lines.gather(strays[1:6])))
            problem += f" ({len(strays):,} such cells; next on line {lines})"
        share = len(strays) / (len(strays) + found.values.count())
        # Text that recurs among a few levels is a level too, as in 0, 1, 2, 3+.
        is_level = len(strays) > 1 and share > 0.01 and found.values.n_unique() <= _FEW_LEVELS
        is_many = share > _MOST_STRAY and (len(strays) > 1 or found.values.count() < 2)
        is_declared = text.name in self.cells.declared
        if is_level and is_many and not is_declared:  # plainly categories: nothing to point out
            return self._words(text)
        if text.name == self.target or ((is_level or is_many) and not is_declared):
            words = self._words(text)
            return words._replace(notes=(f"{problem}, so the column is text.", *words.notes))
        note = f"{problem} and is read as missing. --text keeps a column as text."
        return found._replace(notes=(*found.notes, note))

    def _words(self, text: pl.Series) -> Column:
        is_target = text.name == self.target
        is_declared = text.name in self.cells.declared
        missing = self.given_missing or ({"?", "<null>"} if is_declared else None)
        kind = find_text_type(text, missing, merges=not is_declared, is_target=is_target)
        notes = list(respelling_notes(text.name, kind))
        if "NA" in kind.missing:
            notes.append(
                f"In column {quoted(text.name)}, 'NA' is read as missing. --missing overrides that."
            )
        return Column(kind, kind.parse(text), tuple(notes))

    def _place(self, text: pl.Series, row: int) -> str:
        return f"On line {self.cells.lines[row]}, {quoted(text[row])} in column {quoted(text.name)}"


def respelling_notes(name: str, kind: TextType) -> tuple[str, ...]:
    if not kind.respelled:
        return ()
    odd, usual = next(iter(kind.respelled.items()))
    return (
        f"In column {quoted(name)}, spellings that differ only in case or spacing are one value, "
        f"such as {quoted(odd)} and {quoted(usual)}. --text keeps them apart.",
    )

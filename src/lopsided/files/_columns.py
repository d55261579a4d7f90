"""Work out each column's type from all of its cells.

A type is rejected on a small sample where it can be, but accepted only on the whole column.
"""

from collections import Counter
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import polars as pl

from lopsided._runtime.threads import in_threads
from lopsided.exceptions import InputError
from lopsided.files._cells import Cells
from lopsided.files._dates import (
    LOOKS_LIKE_DATE,
    DateType,
    are_day_numbers,
    find_date_type,
    named_as_date,
)
from lopsided.files._missing import NOT_A_FIGURE
from lopsided.files._names import fold, quoted
from lopsided.files._numbers import NumberType, are_codes, decimal_evidence, find_affixes, is_whole
from lopsided.files._options import ReadOptions
from lopsided.files._plain_numbers import plain_numbers
from lopsided.files._words import BooleanType, TextType, count_texts, find_text_type, folded

ColumnType = NumberType | DateType | BooleanType | TextType

_SAMPLE_CELLS = 300
_MOST_STRAY = 0.2  # with a larger share of text, it is not a column of numbers
_FEW_LEVELS = 12
_NOT_WORDS = NOT_A_FIGURE | {"true", "false"}
_WORTH_THREADS = 10_000  # Rows.


class Column(NamedTuple):
    type: ColumnType
    values: pl.Series
    notes: tuple[str, ...] = ()


def sample_of(cells: pl.Series) -> pl.Series:
    """Cells from the whole length of the column."""
    present = cells.drop_nulls()
    return present.gather_every(max(1, len(present) // _SAMPLE_CELLS))


@dataclass
class Totals:
    """Where the cells are a sample, what passes over the whole file have counted.

    `strays` gives, for a column read as some type, its stray cells and the cells read. `texts`
    holds `count_texts`. Until the sample is `complete`, a later cell may yet settle a doubt.
    """

    strays: dict[tuple[str, ColumnType], tuple[int, int]] = field(default_factory=dict)
    texts: dict[str, pl.DataFrame] = field(default_factory=dict)
    complete: bool = True


def loosened(kind: ColumnType) -> ColumnType:
    """The type that reads fractions too."""
    return replace(kind, whole=False) if isinstance(kind, NumberType) else kind


def _given_missing(options: ReadOptions) -> set[str] | None:
    return None if options.missing is None else {"", *map(fold, options.missing)}


def without_missing(text: pl.Series, options: ReadOptions) -> pl.Series:
    """Null for the texts that the user called missing."""
    given = _given_missing(options)
    return text.set(folded(text).is_in(given).fill_null(False), None) if given else text


def is_missing(text: pl.Series, options: ReadOptions) -> pl.Series:
    """Among numbers or dates."""
    return folded(text).is_in(_given_missing(options) or NOT_A_FIGURE).fill_null(True)


def find_strays(text: pl.Series, values: pl.Series, options: ReadOptions) -> pl.Series:
    """The rows whose text gave no value, and does not mean "no value"."""
    unread = (values.is_null() & text.is_not_null()).arg_true()
    return unread.filter(~is_missing(text.gather(unread), options))


def type_columns(
    cells: Cells, options: ReadOptions, target: str | None, as_text: set[str], totals: Totals
) -> tuple[list[Column], str]:
    """The typed columns, and the file's decimal mark."""
    decimal, is_sure = _find_decimal(cells, options)
    typist = _Typist(cells, options, target, as_text, decimal, is_sure, totals)
    columns, typed = cells.text.get_columns(), {}
    if decimal == "." and is_sure and options.missing is None:
        words = as_text | {name for name, kind in cells.declared.items() if kind == "text"}
        usual = [
            each for each in columns if each.name not in words and not named_as_date(each.name)
        ]
        for name, values in plain_numbers(usual).items():
            typed[name] = Column(NumberType(whole=values.dtype == pl.Int64), values)
    others = [each for each in columns if each.name not in typed]
    found = in_threads(typist.column, others, worthwhile=cells.text.height > _WORTH_THREADS)
    typed |= zip((each.name for each in others), found, strict=True)
    return [typed[each.name] for each in columns], decimal


def _are_plain_numbers(sample: pl.Series) -> bool:
    return 0 < len(sample) == sample.cast(pl.Float64, strict=False).is_finite().sum()


def _are_plain_words(sample: pl.Series) -> bool:
    """Whether most cells are words that no other type could read."""
    cells = sample.to_list()
    words = {cell for cell in set(cells) if not any(map(str.isnumeric, cell))}
    words = {cell for cell in words if cell.isascii() and fold(cell) not in _NOT_WORDS}
    return sum(cell in words for cell in cells) > len(cells) / 2


def _find_decimal(cells: Cells, options: ReadOptions) -> tuple[str, bool]:
    if options.decimal or cells.layout.format != "text":
        return options.decimal or ".", True
    samples = [sample_of(column) for column in cells.text.get_columns()[:200]]
    if cells.layout.separator == "," and not pl.concat(samples).str.contains(r",|\..*\.").any():
        return ".", True  # No cell speaks for a comma.
    votes = Counter(filter(None, map(decimal_evidence, samples)))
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
    totals: Totals

    def column(self, text: pl.Series) -> Column:
        if text.name in self.as_text:
            return Column(TextType(), TextType().parse(text))
        text = without_missing(text, self.options)
        declared = self.cells.declared.get(text.name)
        if declared == "text":
            return self._words(text)

        sample = sample_of(text)
        if _are_plain_numbers(sample):  # the usual case, which wide tables need to be quick
            return self._judge_strays(text, self._numbers(text, sample, ("", "")))
        if not declared and _are_plain_words(sample):
            return self._words(text)
        sample = sample.filter(~is_missing(sample, self.options))
        if len(sample) < 10:  # in a column that is nearly all blank
            sample = sample_of(text.filter(~is_missing(text, self.options)))
        if sample.is_empty():
            return Column(NumberType(), NumberType().parse(text)) if declared else self._words(text)
        sample = sample.str.strip_chars()
        found = self._dressed_numbers(text, sample) or self._dates(text, sample)
        if found is None and BooleanType().parse(sample).null_count() == 0:
            found = Column(BooleanType(), BooleanType().parse(text))
        return self._words(text) if found is None else self._judge_strays(text, found)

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
        if len(differing) and self.totals.complete:
            row = differing[0]
            raise InputError(
                f"{self._place(text, row)} could be {one[row]} or {other[row]}, and no other cell "
                f"settles it. Give {fix} to choose."
            )

    def _judge_strays(self, text: pl.Series, found: Column) -> Column:
        """Accept the type if few enough cells fail it, and point those out."""
        if isinstance(found.type, TextType) or found.values.count() == text.count():
            return found
        strays = find_strays(text, found.values, self.options)
        if strays.is_empty():
            return found

        key = text.name, loosened(found.type)
        if key not in self.totals.strays and not self.totals.complete:
            return found  # The strays of the whole file must be counted first.
        count, read = self.totals.strays.get(key, (len(strays), found.values.count()))
        noun = {NumberType: "a number", DateType: "a date"}.get(type(found.type), "true or false")
        problem = f"{self._place(text, strays[0])} is not {noun}"
        if count > 1:
            lines = ", ".join(map(str, self.cells.lines.gather(strays[1:6])))
            problem += f" ({count:,} such cells; next on line {lines})"
        share = count / (count + read)
        # Text that recurs among a few levels is a level too, as in 0, 1, 2, 3+.
        is_level = count > 1 and share > 0.01 and found.values.n_unique() <= _FEW_LEVELS
        is_many = share > _MOST_STRAY and (count > 1 or read < 2)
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
        missing = _given_missing(self.options) or ({"?", "<null>"} if is_declared else None)
        counts = (
            self.totals.texts[text.name] if text.name in self.totals.texts else count_texts(text)
        )
        kind = find_text_type(counts, missing, merges=not is_declared, is_target=is_target)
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

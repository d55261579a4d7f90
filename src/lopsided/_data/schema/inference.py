"""A column's type, from the tally of all its cells."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from lopsided._data.names import fold
from lopsided._data.schema.conventions import (
    DATE_ORDERS,
    DECIMALS,
    Forms,
    century_of,
    choose_marks,
    choose_orders,
    place,
    years_in,
)
from lopsided._data.schema.dates import DAY_NUMBER, ORDERS, DateType, TimeType
from lopsided._data.schema.markers import NOT_A_VALUE, SPREADSHEET_ERRORS
from lopsided._data.schema.numbers import CURRENCIES, MARKS, NumberType
from lopsided._data.schema.tally import Tally, count_cells
from lopsided._data.schema.words import BooleanType, TextType, trim
from lopsided._runtime.messages import counted, quoted

ColumnType = NumberType | DateType | TimeType | BooleanType | TextType

_NOUNS = {"number": "a number", "date": "a date", "time": "a time", "truth": "true or false"}
_MOST_UNPARSED = 0.2  # With a larger share of other cells, the column is text.
_SLIPS = 0.01  # More cells than this are a habit of the column.
_FEW_LEVELS = 12
_FEW_VALUES = 50
_NAMED_AS_DATE = re.compile(r"(?i)(?<![a-z])(date|day|datum)(?![a-z])|日期")


class Inferred(NamedTuple):
    """`parsed` are the forms that become values; none if the column is text."""

    type: ColumnType
    parsed: Forms
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Inference:
    """`usual_mark` is the file's decimal mark, if known. The others are the user's options."""

    usual_mark: str | None = "."
    decimal: str | None = None
    date_order: str | None = None
    missing: Sequence[str] | None = None

    @property
    def _markers(self) -> tuple[str, ...]:
        return tuple(self.missing or ())

    def column(
        self, name: str, tally: Tally, declared: str | None = None, *, is_target: bool = False
    ) -> Inferred:
        """`declared` is the kind that the file states: number, date or text."""
        filled = tally.of_kind(*_NOUNS, "code", "word")
        kind = declared or max(_NOUNS, key=lambda each: count_cells(tally.of_kind(each)))
        forms, found = tally.of_kind(kind), None
        if kind == "number" and (declared or count_cells(forms) > count_cells(filled) / 2):
            found = self._numbers(name, forms, bool(declared), is_target)
        elif count_cells(forms) > count_cells(filled) / 2:
            simple = TimeType if kind == "time" else BooleanType
            found = Inferred(simple(self._markers), forms)
            found = self._dates(name, forms) if kind == "date" else found
        reason: tuple[str, ...] = ()
        if found is not None:
            unparsed = {form: seen for form, seen in filled.items() if form not in found.parsed}
            found, reason = _judge(name, tally, found, unparsed, kind, declared, is_target)
        found = found or self.text(name, tally, declared=bool(declared), is_target=is_target)
        return found._replace(notes=reason + found.notes + _error_notes(name, tally))

    def _numbers(self, name: str, forms: Forms, declared: bool, is_target: bool) -> Inferred | None:
        if not declared and _are_codes(forms):
            return None
        units = Counter[str]()
        for form, seen in forms.items():
            units[form.unit] += seen.cells if form.unit and not is_target else 0
        unit = max(units, key=units.__getitem__, default="")
        unit = unit if units[unit] > (0 if unit in CURRENCIES else count_cells(forms) / 2) else ""
        marks = (self.decimal,) if self.decimal else choose_marks(name, forms, self.usual_mark)
        kind = NumberType(marks, unit, missing=self._markers)
        parsed, is_whole = {}, True
        for mark in marks or MARKS:
            for form, seen in DECIMALS.read(forms, mark).items():
                if form not in parsed and kind.takes(form.unit) and not (is_target and form.unit):
                    parsed[form] = seen
                    is_whole &= mark not in form.fractions and not form.overflows
        notes = [f"Column {quoted(name)} is read as numbers, without {quoted(unit)}."] * bool(unit)
        if not declared and (padded := [seen for form, seen in parsed.items() if form.zeros]):
            notes.append(f"{place(name, padded[0])} is read as a number. `text` keeps it a code.")
        serials = (re.match(DAY_NUMBER, seen.text) for seen in parsed.values())
        if parsed and _NAMED_AS_DATE.search(name) and all(serials):
            notes.append(
                f"Column {quoted(name)} is read as numbers, but looks like a spreadsheet's "
                "dates. To have dates, format it as dates and save the file again."
            )
        return Inferred(replace(kind, whole=is_whole and bool(parsed)), parsed, tuple(notes))

    def _dates(self, name: str, forms: Forms) -> Inferred:
        orders = (self.date_order,) if self.date_order else choose_orders(name, forms)
        parsed, spellings, years = Forms(), Counter[str](), set[int]()
        for order in orders or ORDERS[:2]:
            rest = {form: seen for form, seen in forms.items() if form not in parsed}
            parsed |= (read := DATE_ORDERS.read(rest, order))
            years.update(years_in(read, order))
            for form, seen in read.items():
                spellings[form.spellings.split("|")[ORDERS.index(order)]] += seen.cells
        first_year = century_of(sorted(years)) if years else None
        usual = max(spellings, key=spellings.__getitem__, default="")
        has_time = any("%M" in spelling for spelling in spellings)
        notes = []
        if first_year is not None:
            meant = sorted(first_year + (year - first_year) % 100 for year in years)
            notes.append(
                f"The years in column {quoted(name)} are read as {meant[0]} to {meant[-1]}."
            )
        kind = DateType(orders, first_year, usual, has_time, self._markers)
        return Inferred(kind, parsed, tuple(notes))

    def text(self, name: str, tally: Tally, *, declared: bool, is_target: bool) -> Inferred:
        """Where the file or the user has `declared` it text, it is spelt as it is meant."""
        counts = Counter[str]()
        for text, count in (tally.texts or {}).items():
            counts[trim(text)] += count
        absent = {trim(form.marker) for form in tally.of_kind("blank")} - {""}
        if self.missing is None and declared:
            absent = set()
        elif self.missing is None and _na_is_a_code(counts):
            absent = {marker for marker in absent if fold(marker) != "na"}
        levels = [text for text, _ in counts.most_common() if text and text not in absent]
        # In ids and free text, which seldom repeat, letter case may well be the difference.
        is_category = len(levels) <= max(_FEW_VALUES, counts.total() / 2)
        merges = not declared and (is_target or is_category)
        respelled, notes = _respellings(levels, is_target) if merges else {}, []
        for odd, usual in list(respelled.items())[:1]:
            notes.append(
                f"In column {quoted(name)}, spellings that differ only in case or spacing are one "
                f"value, such as {quoted(odd)} and {quoted(usual)}. `text` keeps them apart."
            )
        if "NA" in absent and self.missing is None:
            notes.append(
                f"In column {quoted(name)}, 'NA' is read as missing. `missing` overrides that."
            )
        missing = tuple(sorted(absent.union(self._markers)))
        return Inferred(TextType(missing, respelled), {}, tuple(notes))


def _are_codes(forms: Forms) -> bool:
    """Whether reading the digits as numbers would lose some: 00123, or a 20-digit id."""
    zeros = sum(seen.cells for form, seen in forms.items() if form.zeros)
    one_width = len({form.digits for form in forms}) == 1 and all(form.digits for form in forms)
    too_long = any(form.overflows and form.digits for form in forms)
    is_measured = any(form.fractions for form in forms)
    return zeros > (0 if one_width else _SLIPS * count_cells(forms)) or (
        too_long and not is_measured
    )


def _judge(
    name: str,
    tally: Tally,
    found: Inferred,
    unparsed: Forms,
    kind: str,
    declared: str | None,
    is_target: bool,
) -> tuple[Inferred | None, tuple[str, ...]]:
    """Keep the type if few enough cells fail it. Otherwise give None, and the reason."""
    if not unparsed:
        return found, ()
    count, read = count_cells(unparsed), count_cells(found.parsed)
    problem = (
        f"{place(name, min(unparsed.values(), key=lambda seen: seen.line))} is not {_NOUNS[kind]}"
    )
    problem += f" ({count:,} such cells)" * (count > 1)
    recurring = max(1, _SLIPS * (count + read))
    # Text that recurs among a few levels is a level too, as in 0, 1, 2, 3+.
    figures = [text for text in tally.texts or () if re.search(r"^\W*\d[\d.,]*( \w+)?$", text)]
    is_few = tally.texts is not None and len(figures) <= _FEW_LEVELS
    is_level = count > recurring and is_few and all(form.is_listed for form in found.parsed)
    are_codes = sum(seen.cells for f, seen in unparsed.items() if f.kind == "code") > recurring
    is_many = count > _MOST_UNPARSED * (count + read) and (count > 1 or read < 2)
    if is_level and is_many and not declared:  # Plainly categories: nothing to point out.
        return None, ()
    if is_target or (not declared and (is_level or is_many or are_codes)):
        return None, (f"{problem}, so the column is text.",)
    note = f"{problem} and is read as missing. `text` keeps a column as text."
    return found._replace(notes=(*found.notes, note)), ()


def _error_notes(name: str, tally: Tally) -> tuple[str, ...]:
    errors = {f: seen for f, seen in tally.forms.items() if f.marker.lower() in SPREADSHEET_ERRORS}
    cells = counted(count_cells(errors), "such cell")
    firsts = list(errors.values())[:1]
    return tuple(f"{place(name, seen)} is an error, read as missing ({cells})." for seen in firsts)


def _respellings(levels: list[str], is_target: bool) -> dict[str, str]:
    """The commonest spelling for each other. A stray full stop must not make a class."""
    usual: dict[str, str] = {}
    keys = [fold(text).removesuffix("." * is_target) for text in levels]
    pairs = [(text, usual.setdefault(key, text)) for text, key in zip(levels, keys, strict=True)]
    if len(usual) == 1 and len(keys[0]) <= 2 and not is_target:  # As in AA, Aa and aa.
        return {}
    return {text: spelling for text, spelling in pairs if text != spelling}


def _na_is_a_code(counts: Counter[str]) -> bool:
    """Whether NA stands among codes such as EU and US, or Na among K and Cl."""
    if not any(spelling in counts for spelling in ("NA", "Na", "na")):
        return False
    others = [t for t in counts if fold(t) not in {*NOT_A_VALUE, "yes", "no", "true", "false"}]
    return 2 * sum(bool(re.fullmatch("[A-Z]{2,5}|[A-Z][a-z]", t)) for t in others) > len(others)

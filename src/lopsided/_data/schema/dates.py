"""Dates and times of day in their common spellings."""

import re
from dataclasses import dataclass
from functools import cache
from typing import ClassVar

import polars as pl

from lopsided._data.base import Kind
from lopsided._data.schema.markers import without

ORDERS = ("dmy", "mdy", "ymd")
MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")

DAY_NUMBER = r"^\s*([2-5][0-9]{4}(?:[.,][0-9]+)?)\s*$"  # From 1954 to 2064.
_DAYS_TO_1970 = 25_569

_ANY_ORDER = [
    *("%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%Y年%m月%d日", "%d %B %Y", "%d-%B-%Y", "%d%B%Y"),
    *("%d/%B/%Y", "%B %d, %Y", "%B %d %Y", "%d-%B-%y", "%d %B %y"),
    *("%B-%Y", "%B %Y", "%Y-%m", "%m/%Y"),
]
_BY_ORDER = {
    "dmy": [f"%d{mark}%m{mark}{year}" for year in ("%Y", "%y") for mark in "/.-"],
    "mdy": [f"%m{mark}%d{mark}{year}" for year in ("%Y", "%y") for mark in "/-"],
    "ymd": [f"%y{mark}%m{mark}%d" for mark in "/.-"],
}
_DATES = [*_ANY_ORDER, *(each for spellings in _BY_ORDER.values() for each in spellings)]
_CLOCKS = ["%H:%M:%S%.f", "%H:%M", "%I:%M:%S %p", "%I:%M %p"]
_TIMES = [
    *("", *(" " + each for each in _CLOCKS), "T%H:%M:%S%.f", "T%H:%M"),
    *(" %H:%M:%S%.f%#z", "T%H:%M:%S%.f%#z", " %H:%M:%S%.f UTC"),
]
_FIELDS = {
    "%Y": "[0-9]{4}",
    "%y": "[0-9]{2}",
    "%M": "[0-9]{2}",
    "%S": "[0-9]{2}",
    "%p": "(?i:[ap]m)",
    "%.f": r"(?:\.[0-9]+)?",
    "%#z": " ?(?:Z|[-+][0-9:]{2,5})",
    ".": r"\.",
    " ": " +",
    "%B": f"(?i:(?:{'|'.join(MONTHS)})[a-z]*)",
}


@cache
def _pattern(spelling: str) -> str:
    # Without both digits, these would take versions such as 1.2.10, and fractions.
    strict = spelling in ("%d.%m.%y", "%y.%m.%d", "%Y-%m", "%m/%Y")
    usual = "[0-9]{2}" if strict else "[0-9]{1,2}"
    return re.sub(r"%[.#]?\w|[. ]", lambda field: _FIELDS.get(field[0], usual), spelling)


def _any_of(spellings: list[str]) -> str:
    return f"(?:{'|'.join(map(_pattern, spellings))})"


LIKE_A_DATE = f"^{_any_of(_DATES)}{_any_of(_TIMES)}$"
LIKE_A_TIME = f"^{_any_of(_CLOCKS)}$"


@cache
def _spellings_like(shape: str) -> list[tuple[str, str]]:
    dates = [date for date in _DATES if re.match(_pattern(date), shape)]
    pairs = ((date, time) for date in dates for time in _TIMES)
    return [pair for pair in pairs if re.fullmatch("".join(map(_pattern, pair)), shape)]


def spellings_by_order(text: pl.Series) -> dict[str, list[str]]:
    """For each order of day, month and year, the spellings that may read some of the cells."""
    dated = text.filter(text.str.contains(LIKE_A_DATE))
    found: dict[tuple[str, str], None] = {}
    while len(dated):  # A few cells show the spellings of nearly all.
        shapes = dated.head(100).str.replace_all("[0-9]", "0").unique(maintain_order=True)
        found |= dict.fromkeys(pair for shape in shapes for pair in _spellings_like(shape))
        known = "|".join(_pattern(date) + _pattern(time) for date, time in found)
        dated = dated.filter(~dated.str.contains(f"^(?:{known})$"))
    return {
        order: [date + time for date, time in found if date in _ANY_ORDER or date in own]
        for order, own in _BY_ORDER.items()
    }


def to_moments(text: pl.Series, spelling: str, first_year: int | None = None) -> pl.Series:
    """The cells that have this spelling, in UTC where they name a zone; null for the others."""
    values = text.str.to_datetime(spelling, time_unit="us", strict=False).dt.replace_time_zone(None)
    years = values.dt.year()
    if "%y" in spelling and first_year is not None:
        shift = first_year + (years - first_year) % 100 - years
        return values.dt.offset_by(shift.cast(pl.String) + "y")
    # %Y also accepts the 24 of 1/2/24, as the year 24.
    return values.scatter((years < 1000).arg_true(), None)


def from_day_numbers(text: pl.Series) -> pl.Series:
    """A spreadsheet's counts of days, for a column that is known to hold dates."""
    days = text.str.extract(DAY_NUMBER).str.replace(",", ".").cast(pl.Float64) - _DAYS_TO_1970
    return ((days * 86_400).round() * 10**6).cast(pl.Int64).cast(pl.Datetime("us"))


@dataclass(frozen=True)
class DateType:
    """A cell is read in the first of `orders` that can. `spelling` is the usual one, if known.

    A year of two digits lies in the century that starts with `first_year`.
    """

    kind: ClassVar[Kind] = Kind.DATETIME
    orders: tuple[str, ...] = ()
    first_year: int | None = None
    spelling: str = ""
    has_time: bool = True
    missing: tuple[str, ...] = ()

    def parse(self, cells: pl.Series) -> pl.Series:
        values = self._read(cells) if cells.dtype == pl.String else cells.cast(pl.Datetime("us"))
        if self.missing:
            values = without(values, self._read(pl.Series(self.missing)))
        return values if self.has_time else values.dt.date()

    def _read(self, cells: pl.Series) -> pl.Series:
        text = cells.str.strip_chars()
        values = to_moments(text, self.spelling or _ANY_ORDER[0], self.first_year)
        if values.null_count() > text.null_count():
            found = spellings_by_order(text.filter(values.is_null()).unique())
            for spelling in (each for order in self.orders or ORDERS[:2] for each in found[order]):
                values = values.fill_null(to_moments(text, spelling, self.first_year))
        return values


@dataclass(frozen=True)
class TimeType:
    """A time of day, or a duration."""

    kind: ClassVar[Kind] = Kind.DATETIME
    missing: tuple[str, ...] = ()

    def parse(self, cells: pl.Series) -> pl.Series:
        text = pl.first().str.strip_chars()
        read = pl.coalesce(text.str.to_time(each, strict=False) for each in _CLOCKS)
        values = cells.to_frame().select(read).to_series() if cells.dtype == pl.String else cells
        if self.missing and values.dtype == pl.Time:
            values = without(values, TimeType().parse(pl.Series(self.missing)))
        return values

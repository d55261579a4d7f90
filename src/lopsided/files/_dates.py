"""Dates and times in their common spellings."""

import re
from dataclasses import dataclass

import polars as pl

_YEAR_FIRST = ["%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%Y年%m月%d日"]
_MONTH_NAMED = [
    *("%d %B %Y", "%d-%B-%Y", "%d%B%Y", "%d/%B/%Y", "%B %d, %Y", "%B %d %Y"),
    *("%d-%B-%y", "%d %B %y"),
]
_BY_ORDER = {
    "dmy": [f"%d{mark}%m{mark}{year}" for year in ("%Y", "%y") for mark in "/.-"],
    "mdy": [f"%m{mark}%d{mark}{year}" for year in ("%Y", "%y") for mark in "/-"],
    "ymd": [f"%y{mark}%m{mark}%d" for mark in "/.-"],
}
_TIMES = [
    *(f"{mark}%H:%M{rest}" for mark in " T" for rest in (":%S%.f", "", ":%S%.f%#z")),
    *(" %I:%M:%S %p", " %I:%M %p", " %H:%M:%S%.f UTC"),
]
# A cheap first test. It also keeps out version numbers such as 1.2.10.
LOOKS_LIKE_DATE = (
    r"^\s*(?:\d{4}[-/.年]\d\d?[-/.月]\d|\d\d?[-/]\d\d?[-/]\d\d|\d\d?\.\d\d?\.\d{4}|\d\d\.\d\d\.\d\d"
    r"|\d\d?[-/ ]?[A-Za-z]{3,9}[-/ ]?\d\d|[A-Za-z]{3,9} \d\d?,? \d{4})"
)


@dataclass(frozen=True)
class DateType:
    formats: tuple[str, ...]  # the most used first

    def parse(self, cells: pl.Series) -> pl.Series:
        """The cells' values, in UTC where they name a zone, with null for other text."""
        text = cells.str.strip_chars()
        values = _parse(text, self.formats[0])
        for spelling in self.formats[1:]:
            values = values.fill_null(_parse(text, spelling))
        has_time = any("%M" in spelling for spelling in self.formats)
        return values if has_time else values.dt.date()

    def render(self, values: pl.Series, like: pl.Series) -> pl.Series:
        spelling = self.formats[0].replace("%#z", "Z")
        if not like.str.contains(r":\d\d\.\d").any():
            spelling = spelling.replace("%.f", "")
        if not like.str.contains("[A-Za-z]{4}").any():
            spelling = spelling.replace("%B", "%b")
        return values.cast(pl.Datetime("us")).dt.to_string(spelling)


def find_date_type(cells: pl.Series, order: str) -> DateType | None:
    """The spellings that the cells use, if day, month and year come in this order."""
    rest = cells.filter(cells.str.contains(LOOKS_LIKE_DATE)).str.strip_chars().unique()
    times = ["", *_TIMES] if rest.str.contains(":", literal=True).any() else [""]
    used: dict[str, int] = {}
    for date in (*_YEAR_FIRST, *_BY_ORDER[order], *_MONTH_NAMED):
        for time in times:
            if rest.is_empty():
                break
            unread = _parse(rest, date + time).is_null()
            if not unread.all():
                used[date + time] = len(rest) - int(unread.sum())
                rest = rest.filter(unread)
    return DateType(tuple(sorted(used, key=lambda spelling: -used[spelling]))) if used else None


def named_as_date(name: str) -> bool:
    return re.search(r"(?i)(?<![a-z])(date|day|datum)(?![a-z])|日期", name) is not None


def are_day_numbers(name: str, values: pl.Series) -> bool:
    """Whether a column named like a date holds a spreadsheet's day counts for 1954 to 2064."""
    return named_as_date(name) and values.count() > 0 and values.is_between(20_000, 60_000).all()


def _parse(text: pl.Series, spelling: str) -> pl.Series:
    values = text.str.to_datetime(spelling, time_unit="us", strict=False).dt.replace_time_zone(None)
    # %Y also accepts the 24 of 1/2/24, as the year 24.
    return values.scatter((values.dt.year() < 1000).arg_true(), None)

"""Find the columns that say when a row arose."""

from collections.abc import Iterator

import numpy as np

from lopsided._data import Kind
from lopsided._data.dataset import Dataset
from lopsided._data.profile import name_words
from lopsided._data.schema import DateType
from lopsided._data.schema.dates import MONTHS

# These date a person or a thing, or lie ahead. They do not date the row.
_OTHER_DATES = """birth birthday birthdate dob born built veh vehicle model manufacture manufactured
construction earliest first since expiry expires expiration expire due maturity hire hired"""
_YEAR_WORDS = ("year", "yr", "vintage", "cohort")
_CLOCK_WORDS = "time timestamp date datetime dt ts period step month week day"
_CYCLES = {"day": 31, "week": 53, "month": 12}
_MONTHS = {key: at for at, name in enumerate(MONTHS) for key in (name, str(at + 1))}
_MOST_BLANKS = 0.05
_LONGEST_YEARS = 45


def is_clock(name: str) -> bool:
    """Whether a column is named like the time of a row, or a part of it."""
    return bool(set(name_words(name)) & set(_CLOCK_WORDS.split())) and may_date_rows(name)


def may_date_rows(name: str) -> bool:
    return not set(name_words(name)).intersection(_OTHER_DATES.split())


def dating_columns(dataset: Dataset) -> Iterator[tuple[int, np.ndarray]]:
    """The position and the times of each, dates first. A blank counts as the earliest."""
    found = []
    for at, column in enumerate(dataset.columns):
        words, kind = name_words(column.name), dataset.source.kinds[at]
        is_free = column.role in ("feature", "dropped", "id")
        if not is_free or not may_date_rows(column.name):
            continue
        is_year = any(word.startswith(_YEAR_WORDS) or word.endswith(_YEAR_WORDS) for word in words)
        is_named = kind is Kind.NUMERIC and (is_year or is_clock(column.name))
        if not is_named and kind is not Kind.DATETIME:
            continue
        cells = dataset.sample.table.columns[at].values()
        times = cells.as_floats()
        if is_named and is_year:
            times = times + _part_of_year(dataset)
        filled = times[np.isfinite(times)]
        if len(filled) < (1 - _MOST_BLANKS) * len(times) or len(np.unique(filled)) < 3:
            continue
        if (
            _counts_time(filled, words, is_year)
            if is_named
            else _dates_rows(dataset, times, cells.data)
        ):
            found.append((is_named, at, np.where(np.isfinite(times), times, filled.min())))
    for _, at, times in sorted(found, key=lambda each: each[:2]):
        yield at, times


def times_of(dataset: Dataset, name: str) -> np.ndarray:
    """As `dating_columns` gives them, or else as the user's own `time` is read."""
    wanted = dataset.source.positions_of(name)
    found = next((times for at, times in dating_columns(dataset) if at in wanted), None)
    return dataset.read_times(name) if found is None else found


def _part_of_year(dataset: Dataset) -> np.ndarray | float:
    """From a column of months, by name or number, if the table has one."""
    for at, column in enumerate(dataset.columns):
        if name_words(column.name) == ["month"]:
            codes, levels = dataset.sample.table.columns[at].levels()
            spelled = [str(each).strip().lower()[:3].lstrip("0") for each in levels]
            spelled = [each.partition(".")[0] for each in spelled]
            return np.array([*(_MONTHS.get(each, 0) for each in spelled), 0])[codes] / 12
    return 0.0


def _dates_rows(dataset: Dataset, days: np.ndarray, cells: np.ndarray) -> bool:
    """Not a duration, and not a birth date, which spans a lifetime or mirrors an age."""
    low, high = np.nanquantile(days, [0.01, 0.99])
    if cells.dtype.kind != "M" or high - low > 365 * _LONGEST_YEARS:
        return False
    for at, (name, kind) in enumerate(dataset.schema.types.items()):
        if "age" in name_words(name) and not isinstance(kind, DateType):
            both = np.isfinite(days + dataset.values[:, at])
            ages = dataset.values[both, at]
            if both.sum() > 2 and np.ptp(ages) and np.corrcoef(days[both], ages)[0, 1] < -0.9:
                return False
    return True


def _counts_time(values: np.ndarray, words: list[str], is_year: bool) -> bool:
    """Years, months or days as digits, Unix time, or a bare clock that never starts again."""
    low, high = values.min(), values.max()
    spans = [(1950, 2100)] * is_year + [
        (195_001, 210_012),
        (19_500_101, 21_001_231),
        (3e8, 4e9),
        (3e11, 4e12),
    ]
    if any(first <= low and high <= last for first, last in spans):
        return not is_year or high > 2100 or high - low <= _LONGEST_YEARS
    is_bare = len(words) == 1 or words[-1] in ("dt", "timestamp")
    # A day of the month rises too, but starts again and again.
    rises = np.maximum(-np.diff(values), 0).sum() < 2.5 * (high - low)
    counts_on = words[0] in _CYCLES and words[1:] in ([], ["index"], ["number"], ["no"], ["num"])
    return (counts_on and high > _CYCLES[words[0]]) or (
        is_bare and bool(rises or words[0] in ("period", "step"))
    )

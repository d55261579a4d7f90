"""Numbers as people write them: either decimal mark, thousands, currency, accountants' minus."""

import re
from collections import Counter
from dataclasses import dataclass

import polars as pl

_CURRENCY = "[$€£¥₹]"
ZERO_LED = r"^\s*0[0-9]+\s*$"
MOST_PLACES = 12
EXACT_WHOLE = 2**53  # above this a float no longer holds every whole number


def _pattern(decimal: str) -> str:
    group, mark = (",", r"\.") if decimal == "." else (r"\.", ",")
    thousands = rf"[1-9][0-9]{{0,2}}(?:[{group} '’][0-9]{{3}})+"
    lakhs = rf"[1-9][0-9]?(?:{group}[0-9]{{2}})+{group}[0-9]{{3}}"
    grouped = f"{thousands}|{lakhs}"
    return rf"^[+-]?(?:(?:[0-9]+|{grouped})(?:{mark}[0-9]*)?|{mark}[0-9]+)(?:[eE][+-]?[0-9]+)?$"


@dataclass(frozen=True)
class NumberType:
    decimal: str = "."
    prefix: str = ""  # a currency sign
    suffix: str = ""  # a currency sign, % or a unit, with any space before it
    whole: bool = False

    def parse(self, cells: pl.Series) -> pl.Series:
        """The cells' values, with null for each cell that is not a finite number."""
        plain = cells
        if self.decimal == ",":
            # A point can only group thousands here: spoil it, so that the cast passes it on.
            plain = cells.str.replace_many([".", ","], ["_", "."])
        values = self._cast(plain)
        if values.null_count() > cells.null_count():
            rest = (values.is_null() & cells.is_not_null()).arg_true()
            values = values.scatter(rest, self._cast(self.undress(cells.gather(rest))))
        return values

    def _cast(self, plain: pl.Series) -> pl.Series:
        if self.whole:
            if (whole := plain.cast(pl.Int64, strict=False)).count() == plain.count():
                return whole
            return (
                plain.str.replace(r"\.0*$", "")
                .cast(pl.Int64, strict=False)
                .fill_null(plain.cast(pl.Float64, strict=False).cast(pl.Int64, strict=False))
            )
        values = plain.cast(pl.Float64, strict=False)
        finite = values.is_finite()
        return values if finite.all() else values.set(~finite.fill_null(True), None)

    def undress(self, cells: pl.Series) -> pl.Series:
        """Each number in the form that a cast reads, and null for other text."""
        text = pl.first().str.normalize("NFKC").str.strip_chars().str.replace("[−–]", "-")
        for affix in filter(None, (self.prefix.strip(), self.suffix.strip())):
            text = text.str.replace(rf"\s*{re.escape(affix)}\s*", "")
        text = text.str.replace(r"^\((.+)\)$|^(.+)-$", "-${1}${2}")
        digits = pl.first().str.replace_all(rf"[^0-9eE+\-{self.decimal}]", "").str.replace(",", ".")
        is_number = pl.first().str.contains(_pattern(self.decimal))
        return cells.to_frame("cell").select(text).select(pl.when(is_number).then(digits))[:, 0]

    def render(self, values: pl.Series, like: pl.Series, like_values: pl.Series) -> pl.Series:
        """Text for new values, with the decimal places and dress of the cells `like`."""
        places, always = self.decimal_places(like, like_values)
        if places is not None and values.dtype.is_float():
            values = values.round(places) + 0.0  # adding zero clears the sign of -0.0
        text = values.cast(pl.String)
        if places is not None and always:
            fixed = text.cast(pl.Decimal(38, places), strict=False) if places else None
            text = (
                text.str.strip_suffix(".0")
                if fixed is None
                else fixed.cast(pl.String).fill_null(text)
            )
        if self.decimal == ",":
            text = text.str.replace(".", ",", literal=True)
        if group := self._group_mark(like):
            for _ in range(5):
                text = text.str.replace(r"^(-?[0-9]+)([0-9]{3})\b", "${1}" + group + "${2}")
        if self.prefix or self.suffix:
            text = (self.prefix + text + self.suffix).str.replace(r"^([^-0-9]+)-", "-${1}")
        return text

    def decimal_places(self, like: pl.Series, like_values: pl.Series) -> tuple[int | None, bool]:
        """The column's most decimal places (None if unrounded), and whether all cells show them."""
        plain = self.undress(like).drop_nulls()
        shown = plain.str.extract(r"\.([0-9]*)").str.len_bytes().fill_null(0).to_list() or [0]
        if like_values.dtype.is_integer():
            return min(*shown, MOST_PLACES), True
        for places in range(max(shown), MOST_PLACES + 1):
            if (like_values.round(places) == like_values).all():
                return places, min(shown) == places
        return None, False

    def _group_mark(self, like: pl.Series) -> str | None:
        marks = like.str.extract(rf"[0-9]([^0-9eE{self.decimal}])[0-9]{{3}}").drop_nulls()
        return next((mark for mark in marks if mark in ",.'’" or mark.isspace()), None)


def find_affixes(sample: pl.Series) -> tuple[str, str]:
    """The currency sign before, and the sign or unit after, most of the sample's numbers."""
    prefixes = sample.str.extract(rf"^[-(]?({_CURRENCY} ?)-?[0-9]")
    suffixes = sample.str.extract(rf"[0-9](\s?(?:%|{_CURRENCY}|元)|\s[A-Za-z°µ/]{{1,5}})\)?$")

    def usual(found: pl.Series) -> str:
        affix, count = Counter(found.fill_null("")).most_common(1)[0]
        return affix if count > len(found) / 2 else ""

    return usual(prefixes), usual(suffixes)


def decimal_evidence(sample: pl.Series) -> str | None:
    """The decimal mark that alone can read the sample, if there is one."""
    text = sample.str.strip_chars(" $€£¥₹%")
    point, comma = (text.str.contains(_pattern(mark)) for mark in ".,")
    if (point | comma).sum() <= text.count() / 2:
        return None
    only_point, only_comma = (point & ~comma).sum(), (comma & ~point).sum()
    return None if only_point == only_comma else "." if only_point > only_comma else ","


def is_whole(values: pl.Series) -> bool:
    """Whether the floats can stand for whole numbers exactly."""
    return all(
        ((part == part.floor()) & (part.abs() < EXACT_WHOLE)).all()
        for part in (values.head(100), values)
    )


def are_codes(cells: pl.Series, values: pl.Series) -> bool:
    """Whether reading the digits as numbers would lose some: 00123, or a 20-digit id."""
    if not all((part == part.floor()).all() for part in (values.head(100), values)):
        return cells.head(1000).str.contains(r"^\s*0[0-9]{2}").any()
    if cells.str.contains(ZERO_LED).any():
        return True
    long = cells.filter(values.abs() >= EXACT_WHOLE).str.strip_chars()
    return (long.str.contains("^[+-]?[0-9]+$") & long.cast(pl.Int64, strict=False).is_null()).any()

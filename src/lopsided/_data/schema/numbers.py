"""Numbers as people write them: either decimal mark, thousands, units, accountants' minus."""

from dataclasses import dataclass
from typing import ClassVar

import polars as pl

from lopsided._data.base import Kind
from lopsided._data.schema.markers import without

MARKS = (".", ",")
EXACT_WHOLE = 2**53  # Above this a float no longer holds every whole number.

_SIGNS = {"usd": "$", "eur": "€", "gbp": "£", "jpy": "¥", "inr": "₹"}
_CODES = ("chf", "cad", "aud", "nzd", "cny", "rmb", "hkd", "sgd", "sek", "nok", "dkk", "pln", "czk")
CURRENCIES = (*_SIGNS.values(), *_CODES, "brl", "r$", "mxn", "zar", "krw", "₩", "rub", "₽", "元")
_CURRENCY = "|".join(each.upper().replace("$", r"\$") for each in (*CURRENCIES, *_SIGNS))
_PARTS = (
    rf"^(?<open>[-(]?)(?<prefix>(?:(?:{_CURRENCY}) ?)?)(?<sign>[-(+]?)"
    r"(?<body>[0-9.,](?:[0-9.,'’ ]*[0-9.,])?(?:[eE][-+]?[0-9]+)?)(?<minus>[-)]?)"
    rf"(?<suffix>(?: ?(?:%|{_CURRENCY})| [A-Za-z°μ/]{{1,12}})?)(?<close>\)?)$"
)


def _pattern(decimal: str) -> str:
    group, mark = (",", r"\.") if decimal == "." else (r"\.", ",")
    thousands = rf"[1-9][0-9]{{0,2}}(?:[{group} '’][0-9]{{3}})+"
    lakhs = rf"[1-9][0-9]?(?:{group}[0-9]{{2}})+{group}[0-9]{{3}}"
    plain = rf"(?:[0-9]+(?:{mark}[0-9]*)?|{mark}[0-9]+)(?:[eE].*)?"
    return rf"^(?:{plain}|(?:{thousands}|{lakhs})(?:{mark}[0-9]*)?)$"


def split_numbers(cells: pl.Series) -> pl.DataFrame:
    """Each cell's `prefix`, `body`, `suffix` and `unit`, and its digits under either mark.

    The columns `.` and `,` are in the form that a cast reads, or null where that mark cannot.
    """
    text = (
        pl.first().str.normalize("NFKC").str.strip_chars().str.replace_many(["−", "–"], ["-"] * 2)
    )
    signs = pl.concat_str("open", "sign", "minus", "close")
    sign = signs.replace_strict({"": "", "+": "", "-": "-", "()": "-"}, default=None)
    unit = (pl.col("prefix") + pl.col("suffix")).str.strip_chars().str.to_lowercase()

    def digits(mark: str) -> pl.Expr:
        others = [" ", "'", "’", "," if mark == "." else "."]
        plain = pl.col("body").str.replace_many([*others, mark], [""] * 4 + ["."])
        return pl.when(pl.col("body").str.contains(_pattern(mark))).then(sign + plain).alias(mark)

    parts = cells.to_frame("cell").select(text.str.extract_groups(_PARTS)).unnest("cell")
    singular = unit.str.replace(r"^([a-z]{2,})s$", "${1}").replace(_SIGNS)
    return parts.select("prefix", "body", "suffix", *map(digits, MARKS), unit=singular)


def finite(digits: pl.Series) -> pl.Series:
    values = digits.cast(pl.Float64, strict=False)
    is_finite = values.is_finite()
    return values if is_finite.all() else values.set(~is_finite.fill_null(True), None)


@dataclass(frozen=True)
class NumberType:
    """A cell is read by the first of `marks` that can; with none known, a point comes first.

    A cell may show the column's `unit` or none. A column without one takes any currency, and one
    whose unit is not known (None) takes any unit. `percent` is the value of 1%.
    """

    kind: ClassVar[Kind] = Kind.NUMERIC
    marks: tuple[str, ...] = ()
    unit: str | None = None
    percent: float = 1.0
    whole: bool = False
    missing: tuple[str, ...] = ()

    def takes(self, unit: str) -> bool:
        return self.unit is None or unit in ("", self.unit, *CURRENCIES * (not self.unit))

    def parse(self, cells: pl.Series) -> pl.Series:
        """The values of text or of floats, with null for each that is not a finite number."""
        values = self._read(cells) if cells.dtype == pl.String else cells
        if self.missing:
            markers = NumberType(self.marks)._read(pl.Series(self.missing))
            values = values.set(without(values.cast(pl.Float64), markers).is_null(), None)
        return values.cast(pl.Int64, strict=False) if self.whole else values

    def _read(self, cells: pl.Series) -> pl.Series:
        marks, plain = self.marks or MARKS, cells
        if marks[0] == ",":  # A point may group thousands: spoil it, so that the cast passes it on.
            plain = cells.str.replace_many([".", ","], ["_", "."])
        values = self._cast(plain)
        if values.null_count() > cells.null_count():
            rest = (values.is_null() & cells.is_not_null()).arg_true()
            parts = split_numbers(cells.gather(rest))
            taken = [unit for unit in parts["unit"].drop_nulls().unique() if self.takes(unit)]
            digits = pl.when(pl.col("unit").is_in(taken)).then(pl.coalesce(marks))
            found = self._cast(parts.select(digits).to_series())
            if self.percent != 1:
                found = (found * self.percent).zip_with(parts["unit"] == "%", found)
            values = values.scatter(rest, found)
        return values

    def _cast(self, digits: pl.Series) -> pl.Series:
        if not self.whole:
            return finite(digits)
        if (whole := digits.cast(pl.Int64, strict=False)).count() == digits.count():
            return whole
        whole = digits.str.replace(r"\.0*$", "").cast(pl.Int64, strict=False)
        return whole.fill_null(finite(digits).cast(pl.Int64, strict=False))

"""Choose between readings of one cell: 1.234 by its decimal mark, 01/02/03 by its date order."""

from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import date
from typing import NamedTuple

import polars as pl

from lopsided._data.schema.dates import ORDERS, DateType
from lopsided._data.schema.numbers import MARKS, NumberType
from lopsided._data.schema.tally import Form, Seen, Tally, count_cells
from lopsided._runtime.messages import quoted
from lopsided.exceptions import InputError

Forms = dict[Form, Seen]

_LIKELY_MARK = {",": ".", ";": ","}  # By the separator.
_YEARS_AHEAD = 10
_SETTLING_SHARE = 0.05  # Fewer cells in another convention are slips, and settle nothing.


class Conventions(NamedTuple):
    """The rival `names`, in the order of a form's `readings`, and the option that picks one."""

    kind: str
    names: tuple[str, ...]
    option: str

    def read(self, forms: Forms, name: str) -> Forms:
        at = self.names.index(name)
        return {form: seen for form, seen in forms.items() if form.readings[at] != "-"}

    def only(self, forms: Forms, name: str, rival: str) -> int:
        """How many cells the one can read and its rival cannot."""
        own = self.read(forms, name)
        return count_cells(own) - count_cells(self.read(own, rival))

    def in_doubt(self, forms: Forms, name: str, rival: str) -> Forms:
        both = self.read(self.read(forms, name), rival)
        one, other = map(self.names.index, (name, rival))
        return {f: seen for f, seen in both.items() if f.readings[one] != f.readings[other]}

    def best(self, forms: Forms, among: Iterable[str]) -> list[str]:
        """Those that read the most cells."""
        counts = {name: count_cells(self.read(forms, name)) for name in among}
        return [name for name in counts if counts[name] == max(counts.values())]

    def refuse_doubt(self, column: str, forms: Forms, rivals: Sequence[str], why: str = "") -> None:
        for rival in rivals[1:]:
            for seen in self.in_doubt(forms, rivals[0], rival).values():
                pair, parser = (rivals[0], rival), NumberType if self is DECIMALS else DateType
                one, other = (str(parser((n,)).parse(pl.Series([seen.text]))[0]) for n in pair)
                values = f"{one} or {other}".replace(" 00:00:00", "")
                raise InputError(
                    f"{place(column, seen)} could be {values}, and "
                    f"{why or 'no other cell settles it'}. Give "
                    + " or ".join(f"`{self.option}={name!r}`" for name in pair)
                    + " to choose."
                )


DECIMALS = Conventions("number", MARKS, "decimal")
DATE_ORDERS = Conventions("date", ORDERS, "date_order")


def place(column: str, seen: Seen) -> str:
    line = f"On line {seen.line}, " if seen.line else ""
    return f"{line}{quoted(seen.text)} in column {quoted(column)}"


def mark_of_file(tallies: Iterable[Tally], separator: str | None) -> str | None:
    """The decimal mark that most columns of numbers show, or that commas between cells imply."""
    votes = Counter[str]()
    for tally in tallies:
        forms = tally.of_kind("number")
        if count_cells(forms) > count_cells(tally.of_kind("word", "code")):
            telling = {f: seen for f, seen in forms.items() if separator == ";" or not f.is_pair}
            votes.update(DECIMALS.best(telling, MARKS))
    if votes["."] == votes[","]:
        return "." if separator == "," else None
    return votes.most_common(1)[0][0]


def choose_marks(column: str, forms: Forms, usual: str | None) -> tuple[str, ...]:
    """By the column's own cells, or else the file's `usual` mark. None if nothing shows one."""
    best = DECIMALS.best(forms, MARKS)
    if best[1:] and usual is None:
        DECIMALS.refuse_doubt(column, forms, best)
        return ()
    return MARKS if (usual if best[1:] else best[0]) == "." else MARKS[::-1]


def choose_orders(column: str, forms: Forms) -> tuple[str, ...]:
    """None where every order gives the same dates."""
    best = DATE_ORDERS.best(forms, ORDERS)
    # Any 20-01-08 fits both ways. The year is seldom first, and then takes the fewer values.
    if best[1:] and len(years_in(forms, "ymd")) >= len(years_in(forms, best[0])):
        best = [order for order in best if order != "ymd"]
    DATE_ORDERS.refuse_doubt(column, forms, best)
    if best[1:]:
        return ()
    return {"dmy": ("dmy", "mdy"), "mdy": ("mdy", "dmy"), "ymd": ("ymd",)}[best[0]]


def years_in(forms: Forms, order: str) -> list[int]:
    """The years that are written with two digits, rising."""
    years = (form.years.split("|")[ORDERS.index(order)] for form in forms)
    return sorted({int(year) % 100 for year in years if year})


def century_of(years: list[int]) -> int:
    """The first year of a century that holds these close together, and not far in the future."""
    gaps = [
        (after - year - 1) % 100 for year, after in zip(years, years[1:] + years[:1], strict=True)
    ]
    gap, last = max(zip(gaps, years, strict=True))
    latest = date.today().year + _YEARS_AHEAD
    return latest - (latest - last) % 100 + gap // 2 - 99


def implies_other_mark(separator: str | None, trained: str | None, mark: str) -> bool:
    return separator != trained and _LIKELY_MARK.get(separator or "", mark) != mark


def settle(
    rivals: Conventions,
    column: str,
    known: tuple[str, ...],
    own: Forms,
    alike: Iterable[Forms],
    suspected: bool,
) -> tuple[str, ...]:
    """The preferences for new cells: those `known` from training, unless cells rule that out.

    A cell that only one convention can read is read by that. So only cells in doubt are at stake.
    `alike` are the model's columns that had this convention, which speak if its `own` cells do not.
    """
    name = known[0]
    rival = next(other for other in rivals.names if other != name)
    doubts = count_cells(rivals.in_doubt(own, name, rival))
    if not doubts:
        return known
    for evidence in ([own], list(alike)):
        kept = sum(rivals.only(forms, name, rival) for forms in evidence)
        changed = sum(rivals.only(forms, rival, name) for forms in evidence)
        if kept or changed:
            break
    if kept > changed or not (changed or suspected):
        return known
    if not kept and changed and (suspected or changed >= _SETTLING_SHARE * doubts):
        return rival, name
    why = "other cells are written both ways" if changed else "the separator is not the training's"
    rivals.refuse_doubt(column, own, (name, rival), why)
    return known

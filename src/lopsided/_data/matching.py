"""Find the columns of an earlier table in a new one."""

from collections.abc import Sequence
from typing import NamedTuple, Self

from lopsided._data.base import Column, Table
from lopsided._data.names import Lookup, name_key
from lopsided._runtime.messages import listed
from lopsided.exceptions import InputError


class Matcher(NamedTuple):
    """`names` lists all columns of the earlier table. Unless both are `named`, position counts."""

    names: list[str]
    named: bool

    @classmethod
    def of(cls, table: Table) -> Self:
        return cls(table.all_names, table.names is not None)

    def columns(self, table: Table, wanted: Sequence[str]) -> dict[str, Column]:
        return {name: table.columns[at] for name, at in self.positions(table, wanted).items()}

    def positions(self, table: Table, wanted: Sequence[str]) -> dict[str, int]:
        names = table.all_names
        if table.names is None or not (self.named or set(wanted) <= set(names)):
            if table.n_columns != len(self.names):
                raise InputError(
                    f"X has {table.n_columns} features, but Lopsided is expecting "
                    f"{len(self.names)} features as input."
                )
            names = self.names
        return find_columns(names, wanted)


def has_column(table: Table, name: object) -> bool:
    return isinstance(name, str) and bool(Lookup(table.all_names, name_key).matches(name))


def find_columns(names: Sequence[str], wanted: Sequence[str], where: str = "") -> dict[str, int]:
    """A column that has one wanted name exactly never stands in for another."""
    lookup, taken = Lookup(names, name_key), set(wanted)
    if absent := [
        name
        for name in wanted
        if all(names[at] != name and names[at] in taken for at in lookup.matches(name))
    ]:
        if where:
            raise InputError(f"There was no column {listed(absent)} {where}.")
        raise InputError(f"The table has no column {listed(absent)}, which the model needs.")
    return {name: lookup.find(name, "column") for name in wanted}

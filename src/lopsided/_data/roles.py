"""The parts that a user gives to classes and columns."""

import re
from collections.abc import Container, Sequence
from dataclasses import dataclass, fields
from typing import Literal

from lopsided._data.base import Kind, Table
from lopsided._runtime.typing import Columns, Label, Seed, VectorLike

REASONS = {
    "dropped": "it was dropped",
    "group": "it names the groups, and new rows will come from other groups",
    "time": "it orders the folds, and new rows will be later than all of these",
    "weight": "it weighs the rows",
}
_SURVEY_WEIGHT = re.compile(
    r"(survey|sampl(e|ing)|design|respondent|prob(ability)?)(weights?|wg?t)"
)


@dataclass(frozen=True, eq=False)
class Roles:
    """As `compare` takes them. For groups, time and weights, None is "find out" and False "none".

    `merged` lists the labels that were joined into the positive class, if several were named.
    """

    positive: Label | Sequence[Label] | None = None
    drop: Columns | None = None
    keep: Columns | None = None
    groups: str | VectorLike | Literal[False] | None = None
    time: str | VectorLike | Literal[False] | None = None
    sample_weight: str | VectorLike | Literal[False] | None = None
    prevalence: float | None = None
    random_state: Seed = 0
    merged: tuple[Label, ...] = ()


ROLES = [each.name for each in fields(Roles) if each.name != "merged"]


def is_off(given: object, table: Table) -> bool:
    return isinstance(given, str) and given.lower() == "none" and given not in table.all_names


def weight_column(table: Table, taken: Container[int]) -> str | None:
    """The column whose name says that it holds survey weights. A plain "weight" may be a body's."""
    for at, name in enumerate(table.all_names if table.names else ()):
        is_named = _SURVEY_WEIGHT.fullmatch(re.sub("[^a-z]", "", name.lower()))
        if is_named and at not in taken and table.kinds[at] is Kind.NUMERIC:
            return name
    return None

"""Columns of categories, free text and truth values."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import ClassVar
from unicodedata import normalize

import polars as pl

from lopsided._data.base import Kind
from lopsided._data.names import Lookup, loose_key
from lopsided._data.schema.markers import SPACE, folded

UNSEEN = -1
_PROBE = 1000


def trim(text: str) -> str:
    return normalize("NFC", text.strip(SPACE))


def level_of(value: object) -> str:
    """A value as a level. Text stays as it is, and a blank is ""."""
    if not isinstance(value, str):
        return loose_key(value)
    return str(value) if value.strip(SPACE) else ""


@dataclass(frozen=True)
class TextType:
    """`respelled` gives the usual spelling of others. `levels` are those that a model has seen."""

    kind: ClassVar[Kind] = Kind.CATEGORICAL
    missing: tuple[str, ...] = ()
    respelled: dict[str, str] = field(default_factory=dict)
    levels: tuple[str, ...] = ()

    @property
    def _replacements(self) -> dict[str, str | None]:
        return {**self.respelled, **dict.fromkeys(("", *self.missing))}

    def changes(self, texts: Iterable[str]) -> dict[str, str | None]:
        """What `parse` makes of each of these that it changes."""
        known, pairs = self._replacements, ((old, trim(old)) for old in texts)
        return {old: new for old, text in pairs if (new := known.get(text, text)) != old}

    def parse(self, cells: pl.Series) -> pl.Series:
        if len(cells) > _PROBE and cells.head(_PROBE).n_unique() > _PROBE / 2:
            return cells.str.strip_chars(SPACE).str.normalize("NFC").replace(self._replacements)
        # Few cells differ, and as a rule few of those change.
        changes = self.changes(cells.unique().drop_nulls().to_list())
        return cells.replace(changes) if changes else cells

    @cached_property
    def _lookup(self) -> Lookup:
        return Lookup(self.levels)

    def codes(self, values: Iterable[object], blanks: Iterable[str]) -> list[int]:
        """Each value's place in `levels`, or UNSEEN. `blanks` mean "no value" unless a level."""
        exact, markers, blanks = self._lookup.exact, set(map(loose_key, self.missing)), set(blanks)
        blank = exact.get("", [UNSEEN])

        def matches(level: str) -> list[int]:
            if found := exact.get(level) or exact.get(trim(level)):
                return found
            if (key := loose_key(level)) in markers:
                return blank
            return self._lookup.matches(level) or (blank if key in blanks else [])

        found = map(matches, map(level_of, values))
        return [each[0] if len(each) == 1 else UNSEEN for each in found]


@dataclass(frozen=True)
class BooleanType:
    kind: ClassVar[Kind] = Kind.BOOLEAN
    missing: tuple[str, ...] = ()

    def parse(self, cells: pl.Series) -> pl.Series:
        truths = {"true": True, "yes": True, "false": False, "no": False}
        for marker in self.missing:
            truths.pop(loose_key(marker), None)
        read = folded(pl.first()).replace_strict(truths, default=None, return_dtype=pl.Boolean)
        return cells.to_frame().select(read).to_series()

"""The one way to match what a user wrote to a column, class, category or sheet."""

import re
import unicodedata
from collections.abc import Callable, Hashable, Sequence
from decimal import Decimal
from difflib import get_close_matches
from functools import cached_property

from lopsided._runtime.messages import listed, quoted
from lopsided.exceptions import InputError

_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d{1,2}(?=$))?")


def fold(text: str) -> str:
    """The text without differences of letter case, spacing or Unicode form."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def loose_key(value: object) -> str:
    """One spelling for all the ways to write a value. Saved models depend on it.

    >>> [loose_key(value) for value in (1, 1.0, " 01.0", "Small  Business ", True)]
    ['1', '1', '1', 'small business', 'true']
    """
    text = fold(str(value))
    if not _NUMBER.fullmatch(text):
        return text
    digits = f"{Decimal(text):f}"
    return digits.rstrip("0").rstrip(".") if "." in digits else digits


def name_key(name: object) -> str:
    """In a column's name, an underscore is as good as a space."""
    return loose_key(str(name).replace("_", " "))


def label_key(label: object) -> str:
    """A stray full stop does not make another class."""
    return loose_key(fold(str(label)).removesuffix("."))


class Lookup:
    """A value's own spelling always wins. Only a spelling that none has is matched loosely."""

    def __init__(
        self, values: Sequence[Hashable], key: Callable[[object], str] = loose_key
    ) -> None:
        self._key = key
        self._values, self.exact = values, self._positions(values, lambda value: value)

    @cached_property
    def _loose(self) -> dict[Hashable, list[int]]:
        return self._positions(self._values, self._key)

    @staticmethod
    def _positions(
        values: Sequence[Hashable], key: Callable[[Hashable], Hashable]
    ) -> dict[Hashable, list[int]]:
        positions: dict[Hashable, list[int]] = {}
        for position, value in enumerate(values):
            positions.setdefault(key(value), []).append(position)
        return positions

    def matches(self, given: Hashable) -> list[int]:
        return self.exact.get(given) or self._loose.get(self._key(given), [])

    def find(self, given: Hashable, noun: str) -> int:
        """The position of the one value that is meant."""
        found = self.matches(given)
        if len(found) == 1:
            return found[0]
        if given in self.exact:
            raise InputError(f"Several {noun}s are named {quoted(given)}. Give each its own name.")
        if found:
            rivals = listed([self._values[at] for at in found])
            raise InputError(f"The {noun} {quoted(given)} could be any of {rivals}.")
        close = get_close_matches(self._key(given), list(map(str, self._loose)), n=1)
        advice = f"Choose from {listed(self._values, 8)}." if len(self._values) else ""
        if close:
            advice = f"Did you mean {quoted(self._values[self._loose[close[0]][0]])}?"
        raise InputError(f"There is no {noun} {quoted(given)}. {advice}".strip())

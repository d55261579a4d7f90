"""The overrides for each guess that the reader makes."""

import codecs
from collections.abc import Sequence
from dataclasses import dataclass

from lopsided.exceptions import InputError

SEPARATOR_NAMES = {"\t": "tab", ";": "semicolon", "|": "bar", ",": "comma", " ": "space"}
DECIMAL_NAMES = {".": "point", ",": "comma"}


@dataclass(frozen=True)
class ReadOptions:
    """How to read a file. Whatever is left at its default is worked out from the file.

    Attributes
    ----------
    separator : one character, or "tab", "semicolon", "bar", "comma" or "space".
    decimal : "." or ",".
    encoding : a name that Python knows, such as "utf-8" or "gbk".
    header : the line that holds the column names, from 1; 0 if there is none.
    sheet : a worksheet's name, or its number from 1.
    date_order : "dmy", "mdy" or "ymd", for dates such as 01/02/03.
    missing : the cell texts that mean "missing", in place of the usual ones.
    text : columns to keep as typed.
    uneven_rows : "skip" rows with too many or too few cells, or "pad" the short ones.
    """

    separator: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    header: int | None = None
    sheet: str | int | None = None
    date_order: str | None = None
    missing: Sequence[str] | None = None
    text: Sequence[str] = ()
    uneven_rows: str | None = None

    def __post_init__(self) -> None:
        for field, names in (("separator", SEPARATOR_NAMES), ("decimal", DECIMAL_NAMES)):
            marks = {name: mark for mark, name in names.items()} | {"\\t": "\t"}
            given = getattr(self, field)
            object.__setattr__(self, field, marks.get(str(given).lower(), given))
        for field in ("missing", "text"):
            if (given := getattr(self, field)) is not None:
                texts = (given,) if isinstance(given, str) else tuple(map(str, given))
                object.__setattr__(self, field, texts)

        if self.separator is not None and (
            len(self.separator.encode()) != 1 or self.separator in '"\r\n'
        ):
            raise InputError(
                f"--separator takes one ASCII character, 'tab' or 'space', not {self.separator!r}."
            )
        _check_choice("--decimal", self.decimal, (".", ","))
        _check_choice("--date-order", self.date_order, ("dmy", "mdy", "ymd"))
        _check_choice("--uneven-rows", self.uneven_rows, ("skip", "pad"))
        if self.header is not None and (not isinstance(self.header, int) or self.header < 0):
            raise InputError(f"--header takes a line number, or 0 for none, not {self.header!r}.")
        if self.encoding is not None:
            try:
                "".encode(self.encoding)
                object.__setattr__(self, "encoding", codecs.lookup(self.encoding).name)
            except LookupError:
                raise InputError(f"--encoding {self.encoding!r} is not a known encoding.") from None


def _check_choice(option: str, given: str | None, choices: tuple[str, ...]) -> None:
    if given is not None and given not in choices:
        raise InputError(f"{option} takes {' or '.join(map(repr, choices))}, not {given!r}.")

"""The overrides for each guess that the reader makes."""

import codecs
from collections.abc import Sequence
from dataclasses import dataclass, replace

from lopsided._data.names import Lookup, name_key
from lopsided._data.schema import Schema
from lopsided.exceptions import InputError

SEPARATOR_NAMES = {"\t": "tab", ";": "semicolon", "|": "bar", ",": "comma", " ": "space"}
DECIMAL_NAMES = {".": "point", ",": "comma"}


@dataclass(frozen=True)
class ReadOptions:
    """How to read a file. Whatever is left at its default is worked out from the file.

    Parameters
    ----------
    separator : str, optional
        One character, or "tab", "semicolon", "bar", "comma" or "space".
    decimal : {".", ","}, optional
        The decimal mark.
    encoding : str, optional
        A name that Python knows, such as "utf-8" or "gbk".
    header : int, optional
        The line that holds the column names, from 1; 0 if there is none.
    sheet : str or int, optional
        A worksheet's name or number from 1, or the name of a table in a zip file.
    date_order : {"dmy", "mdy", "ymd"}, optional
        For dates such as 01/02/03.
    missing : sequence of str or numbers, optional
        The cells that mean "missing", in place of the usual ones. Numbers match by value.
    text : sequence of str, default=()
        Columns to keep as text, with no spellings merged.
    uneven_rows : {"skip", "pad"}, optional
        Leave out rows with too many or too few cells, or fill the short ones.

    Examples
    --------
    >>> ReadOptions(separator="tab").given
    {'separator': '\\t'}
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
                texts = [given] if isinstance(given, str | int | float) else given
                object.__setattr__(self, field, tuple(map(str, texts)))

        if self.separator is not None and (
            len(self.separator.encode()) != 1 or self.separator in '"\r\n'
        ):
            raise InputError(
                f"`separator` takes one ASCII character, 'tab' or 'space', not {self.separator!r}."
            )
        _check_choice("decimal", self.decimal, (".", ","))
        _check_choice("date_order", self.date_order, ("dmy", "mdy", "ymd"))
        _check_choice("uneven_rows", self.uneven_rows, ("skip", "pad"))
        if self.header is not None and (not isinstance(self.header, int) or self.header < 0):
            raise InputError(f"`header` takes a line number, or 0 for none, not {self.header!r}.")
        if self.encoding is not None:
            try:
                "".encode(self.encoding)
                object.__setattr__(self, "encoding", codecs.lookup(self.encoding).name)
            except LookupError:
                raise InputError(f"`encoding` takes a known name, not {self.encoding!r}.") from None

    @property
    def given(self) -> dict[str, object]:
        """The options that were set."""
        return {
            name: value for name, value in vars(self).items() if value != getattr(type(self), name)
        }


@dataclass(frozen=True)
class Request:
    """Why a file is read: to learn its `target`, or to score all its rows by a `model`'s schema."""

    options: ReadOptions
    target: str | int | None = None
    block_bytes: int | None = None
    model: Schema | None = None

    @property
    def typing(self) -> ReadOptions:
        """The options that change cells. Rows to be scored come back as they came."""
        return replace(self.options, missing=None, text=()) if self.model else self.options

    def is_header(self, cells: Sequence[str]) -> bool:
        """Whether the cells name the target, or most of the model's columns."""
        wanted = (
            self.model.types if self.model else [] if self.target is None else [str(self.target)]
        )
        names = Lookup(cells, name_key)
        return sum(bool(names.matches(name)) for name in wanted) > len(wanted) / 2


def _check_choice(option: str, given: str | None, choices: tuple[str, ...]) -> None:
    if given is not None and given not in choices:
        raise InputError(f"`{option}` takes {' or '.join(map(repr, choices))}, not {given!r}.")

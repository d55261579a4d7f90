"""The names of a file's columns."""

import unicodedata
from collections.abc import Sequence

from lopsided._data.names import Lookup, fold, name_key
from lopsided._runtime.messages import quoted
from lopsided.exceptions import InputError


def find_column(given: str | int, names: Sequence[str], has_header: bool) -> str:
    """The column that a user means: any letter case, or a number where there is no header."""
    text = str(given).strip()
    if has_header or fold(text) in names:
        return names[Lookup(names, name_key).find(str(given), "column")]
    if text.isdecimal() and 1 <= int(text) <= len(names):
        return names[int(text) - 1]
    raise InputError(
        f"There is no column {quoted(text)}: the file was read without a header, so give a "
        f"number from 1 to {len(names)}, or give the header's line with `header`."
    )


def unique_names(headings: Sequence[str]) -> list[str]:
    """Column names for a header's cells: trimmed, never blank and never repeated."""
    words = (heading.replace("\0", " ").split() for heading in headings)  # Arrow forbids NUL.
    wanted = [unicodedata.normalize("NFC", " ".join(each)) for each in words]
    # polars takes a name from ^ to $ for a pattern.
    wanted = [name + "_" * (name[:1] + name[-1:] == "^$") for name in wanted]
    reserved = set(wanted)
    names: dict[str, None] = {}
    for position, heading in enumerate(wanted, 1):
        name = stem = heading or f"column_{position}"
        copy = 1
        while name in names or (name != heading and name in reserved):
            copy += 1
            name = f"{stem}_{copy}"
        names[name] = None
    return list(names)

"""Match what a user typed to a column, sheet or class, and quote a table's text in messages."""

import difflib
import unicodedata
from collections.abc import Sequence

from lopsided.exceptions import InputError


def fold(text: str) -> str:
    """The text without differences of letter case, spacing or Unicode form."""
    return " ".join(unicodedata.normalize("NFKC", text).lower().split())


def quoted(text: str) -> str:
    """The text for a one-line message: short, with control characters spelled out."""
    return repr(text if len(text) <= 40 else text[:37] + "...")


def listed(texts: Sequence[str], most: int = 8) -> str:
    shown = ", ".join(map(quoted, texts[:most]))
    return shown if len(texts) <= most else f"{shown} and {len(texts) - most:,} more"


def resolve(given: str, names: Sequence[str], noun: str) -> str:
    """The one of `names` that the user means by `given`."""
    if given in names:
        return given
    matches = [name for name in names if fold(name) == fold(given)]
    if len(matches) == 1:
        return matches[0]
    if matches:
        raise InputError(f"The {noun} {quoted(given)} could be any of {listed(matches)}.")
    by_fold = {fold(name): name for name in names}
    nearest = difflib.get_close_matches(fold(given), by_fold, n=1)
    advice = f"Did you mean {quoted(by_fold[nearest[0]])}?" if nearest else ""
    raise InputError(
        f"There is no {noun} {quoted(given)}. {advice or f'Choose from {listed(names)}.'}"
    )


def resolve_column(given: str | int, names: Sequence[str], has_header: bool) -> str:
    text = str(given).strip()
    if has_header or fold(text) in names:
        return resolve(str(given), names, "column")
    if text.isdecimal() and 1 <= int(text) <= len(names):
        return names[int(text) - 1]
    raise InputError(
        f"There is no column {quoted(text)}: the file was read without a header, so give a "
        f"number from 1 to {len(names)}, or give the header's line with --header."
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

"""Find the column names among a file's first rows, below any title and above any units."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import cache
from itertools import pairwise
from statistics import median_low
from typing import NamedTuple

from lopsided._data.names import fold
from lopsided._data.schema.markers import NOT_A_FIGURE, NOT_A_VALUE
from lopsided.exceptions import InputError
from lopsided.files._options import Request

HEAD_ROWS = 200
# Loose on purpose: a number, an amount of money, a date or a time.
FIGURE = re.compile(r"[-+−($€£¥ ]*[.,]?\d[\d.,'/: -]*(e[-+]?\d+|t[\d:.+z-]+)?[ %)$€£]*")


class Row(NamedTuple):
    line: int
    cells: list[str]


class Header(NamedTuple):
    line: int  # 0 where there is none
    cells: list[str]
    data_line: int  # rows from this line on are data
    notes: list[str]


def find_header(rows: list[Row], request: Request) -> Header:
    ends = {
        row.line: after.line
        for row, after in pairwise([*rows, Row(rows[-1].line + 1, [])] if rows else [])
    }
    given, model = request.options.header, request.model
    if model and given is None:  # A model knows its columns' names, so nothing is guessed.
        named = next((row for row in rows if request.is_header(row.cells)), None)
        given = named.line if named else None if model.has_header else 0
    if given == 0 and (
        kept := [row for row in rows if filled(row.cells) or (model and row.cells[1:])]
    ):
        return Header(0, [], kept[0].line, [])
    rows = [row for row in rows if filled(row.cells)]
    if not rows:
        raise InputError("the file is empty.")
    if given is None:
        return _guess_header(
            rows, ends, None if request.target is None else fold(str(request.target))
        )
    for row in rows:
        if row.line == given:
            skipped = [
                each.line for each in rows if each.line < given and not request.options.header
            ]
            return Header(given, row.cells, ends[given], _skipped_notes(skipped))
    raise InputError(f"`header={given}` points to a line that is empty or past the end.")


def _guess_header(rows: list[Row], ends: dict[int, int], target: str | None) -> Header:
    fold_once = cache(fold)
    folded = [list(map(fold_once, row.cells)) for row in rows]
    start, labelled = _skip_titles(folded), _first_labelled(folded, target)
    first_data = start = min(start, labelled)
    while first_data < labelled and _is_heading(folded, first_data, first_data == start, target):
        first_data += 1
    if first_data == len(rows) or first_data > start + 3:
        first_data = start + 1  # no table has that many rows of headings
    data_line = rows[first_data].line if first_data < len(rows) else ends[rows[-1].line]

    def merit(index: int) -> tuple[bool, int, int]:
        names = set(folded[index]) - {""}
        return target in names, len(names), sum(map(len, names))

    named = (index for index in range(start) if target in folded[index] and labelled == start)
    best = max([*named, *range(start, first_data)], key=merit, default=None)
    notes = _skipped_notes([row.line for at, row in enumerate(rows[:first_data]) if at != best])
    line, cells = (0, []) if best is None else rows[best]
    return Header(line, cells, data_line, notes)


def _skipped_notes(lines: list[int]) -> list[str]:
    where = f"line{'s' * (len(lines) > 1)} {', '.join(map(str, lines))}"
    return [f"Left out {where}, above the data. `header` sets the line of column names."] * bool(
        lines
    )


def is_label(cell: str | None, others: Iterable[str | None]) -> bool:
    """Whether a cell of the target column is a class that other rows have too."""
    text = fold(cell or "")
    return text not in NOT_A_VALUE and any(fold(other or "") == text for other in others)


def _first_labelled(rows: list[list[str]], target: str | None) -> int:
    """The first row that has a label. It is data, however much it looks like a title or units."""
    named = next((at for at, row in enumerate(rows) if target in row and row[1:]), None)
    if target is None or named is None or target.isdecimal():
        return len(rows)
    position = rows[named].index(target)
    labels = [row[position] if row != rows[named] and position < len(row) else "" for row in rows]
    found = (at for at in range(named + 1, len(rows)) if is_label(labels[at], labels[at + 1 :]))
    return next(found, len(rows))


def filled(cells: list[str]) -> int:
    return len(cells) - list(map(str.strip, cells)).count("")


def _skip_titles(rows: list[list[str]]) -> int:
    """The first row that is wide enough to be part of the table."""
    usual = median_low(filled(row) for row in rows[len(rows) // 2 :])
    widths = [0 if _is_comment(row, len(rows[-1])) else filled(row) for row in rows]
    wide = next((index for index, width in enumerate(widths) if width > usual / 2), 0)
    full = next((index for index, width in enumerate(widths) if width >= usual), 0)
    # Above a narrow table, a line such as "Exported,2024-01-31" is wide too.
    return full if full > wide and _is_heading(rows, full, False, None) else wide


def _is_comment(row: list[str], width: int) -> bool:
    return row[0].startswith("#") and len(row) != width


def _is_heading(rows: list[list[str]], index: int, is_first: bool, target: str | None) -> bool:
    """Let each column vote on whether this row's cell is like the cells below it."""
    row = rows[index]
    below = [other for other in rows[index + 1 :] if other != row]
    like = unlike = words_over_figures = 0
    has_new_word = False
    # Dashes may stand for units, but only in a row that is known to have no label.
    places = (above.index(target) for above in rows[:index] if target in above)
    is_unlabelled = any(not "".join(row[place : place + 1]) for place in places)
    markers = NOT_A_VALUE if is_first or is_unlabelled else NOT_A_FIGURE
    for position, cell in enumerate(row[:200]):
        column = Counter(other[position] for other in below if position < len(other))
        values = {text: count for text, count in column.items() if text not in NOT_A_VALUE}
        is_figure = FIGURE.fullmatch(cell) is not None
        if cell in markers:
            continue
        has_new_word |= not is_figure and cell not in values
        if cell == target and not is_figure and cell not in values:
            return True
        figures = sum(count for text, count in values.items() if FIGURE.fullmatch(text))
        if figures > sum(values.values()) / 2 or (is_figure and not values):
            like += is_figure
            words_over_figures += not is_figure
        elif cell in values:
            like += 1
        elif len(values) <= sum(values.values()) / 2:
            unlike += 1
    if not is_first:
        return words_over_figures > 3 * like and words_over_figures + unlike > 1
    if _counts_up(row) and (has_new_word or row[0] == "0"):
        return True
    is_numbered = target is not None and target.isdecimal() and target not in row
    return words_over_figures + unlike >= like + is_numbered


def _counts_up(row: list[str]) -> bool:
    """Whether the row's figures run 0, 1, 2 or 2019, 2020, 2021, as numbered columns do."""
    figures = [cell for cell in row if FIGURE.fullmatch(cell)]
    if len(figures) < 3 or not figures[0].isdecimal() or len(figures[0]) > 4:
        return False
    return figures == [str(int(figures[0]) + step) for step in range(len(figures))]

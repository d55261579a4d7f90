"""Find the column names among a file's first rows, below any title and above any units."""

import re
from collections import Counter
from statistics import median_low
from typing import NamedTuple

from lopsided.exceptions import InputError
from lopsided.files._missing import NOT_A_VALUE
from lopsided.files._names import fold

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


def find_header(rows: list[Row], given: int | None, target: str | int | None) -> Header:
    rows = [row for row in rows if filled(row.cells)]
    if not rows:
        raise InputError("the file is empty.")
    if given == 0:
        return Header(0, [], rows[0].line, [])
    if given is not None:
        for row, following in zip(rows, [*rows[1:], Row(rows[-1].line + 1, [])], strict=True):
            if row.line == given:
                return Header(row.line, row.cells, following.line, [])
        raise InputError(f"--header {given} points to a line that is empty or past the end.")

    folded = [[fold(cell) for cell in row.cells] for row in rows]
    wanted = None if target is None else fold(str(target))
    start = _skip_titles(folded)
    first_data = start
    while first_data < len(rows) and _is_heading(folded, first_data, first_data == start, wanted):
        first_data += 1
    if first_data == len(rows) or first_data > start + 3:
        first_data = start + 1  # no table has that many rows of headings
    data_line = rows[first_data].line if first_data < len(rows) else rows[-1].line + 1

    def merit(index: int) -> tuple[bool, int, int]:
        names = set(folded[index]) - {""}
        return wanted in names, len(names), sum(map(len, names))

    best = max(range(start, first_data), key=merit, default=None)
    notes = []
    if skipped := [row.line for index, row in enumerate(rows[:first_data]) if index != best]:
        where = f"line{'s' * (len(skipped) > 1)} {', '.join(map(str, skipped))}"
        notes.append(f"Left out {where}, above the data. --header sets the line of column names.")
    if best is None:
        return Header(0, [], data_line, notes)
    return Header(rows[best].line, rows[best].cells, data_line, notes)


def filled(cells: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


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
    for position, cell in enumerate(row[:200]):
        column = Counter(other[position] for other in below if position < len(other))
        values = {text: count for text, count in column.items() if text not in NOT_A_VALUE}
        is_figure = FIGURE.fullmatch(cell) is not None
        if cell in NOT_A_VALUE:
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

"""Check every block of a large text file against the types of its sample."""

from collections import defaultdict
from typing import NamedTuple

import polars as pl

from lopsided._runtime.progress import step
from lopsided._runtime.workers import in_workers
from lopsided.files._cells import is_blank
from lopsided.files._columns import Totals, loosened
from lopsided.files._delimited import split
from lopsided.files._table import TableFile
from lopsided.files._text_blocks import TextBlock
from lopsided.files._text_part import Reader
from lopsided.files._witnesses import WITNESSES_OF_A_KIND, Belief, check_column
from lopsided.files._words import count_texts, join_counts

_MOST_TEXTS = 1_000_000  # Of one column. Spellings that first occur after so many are not merged.
LINE = "line"  # Beside the grid's columns, which are numbered.


class _Report(NamedTuple):
    """Of one block. `witnesses` gives lines, by column and reason, and `rows` holds those lines."""

    length: int
    uneven: tuple[int, ...]
    footer: int | None
    notes: tuple[str, ...]
    strays: dict[str, tuple[int, int]]
    texts: dict[str, pl.DataFrame]
    witnesses: dict[tuple[str, str], list[int]]
    rows: pl.DataFrame


class Survey:
    """The reports of all blocks, added up."""

    def __init__(self) -> None:
        self.lengths: list[int] = []
        self.n_uneven, self.first_uneven = 0, 0
        self.footer: int | None = None
        self.strays = defaultdict[str, tuple[int, int]](lambda: (0, 0))
        self.texts: dict[str, pl.DataFrame] = {}
        self._notes: dict[str, str] = {}
        self._seen = defaultdict[tuple[str, str], int](int)
        self._rows: list[pl.DataFrame] = []

    def add(self, report: _Report) -> None:
        self.lengths.append(report.length)
        self.n_uneven += len(report.uneven)
        self.first_uneven = self.first_uneven or min(report.uneven, default=0)
        self.footer = report.footer
        for note in report.notes:  # Each ends in a line number, and the first one counts.
            self._notes.setdefault(note.rpartition(" ")[0], note)
        for name, (strays, read) in report.strays.items():
            self.strays[name] = self.strays[name][0] + strays, self.strays[name][1] + read
        for name, counts in report.texts.items():
            if (known := self.texts.get(name, counts.clear())).height <= _MOST_TEXTS:
                self.texts[name] = join_counts([known, counts])
        wanted: list[int] = []
        for key, lines in report.witnesses.items():
            room = (WITNESSES_OF_A_KIND if key[1] == "stray" else 1) - self._seen[key]
            wanted += lines[:room]
            self._seen[key] += len(lines[:room])
        self._rows.append(report.rows.filter(pl.col(LINE).is_in(wanted)))

    @property
    def notes(self) -> list[str]:
        return list(self._notes.values())

    @property
    def rows(self) -> pl.DataFrame:
        return pl.concat(self._rows)


def survey_blocks(
    blocks: list[TextBlock], reader: Reader, file: TableFile, totals: Totals
) -> Survey:
    """Check every block, and bring the totals up to date."""
    assert file.cells is not None
    text, survey = file.cells.text, Survey()
    beliefs = {
        name: Belief.of(kind, text[name], file.frame[name]) for name, kind in file.types.items()
    }
    with step("Checking the cells", len(blocks)) as advance:
        for report in in_workers(lambda block: _check_block(block, reader, beliefs), blocks):
            survey.add(report)
            advance(1)
    totals.strays |= {(name, loosened(file.types[name])): n for name, n in survey.strays.items()}
    for name, counts in survey.texts.items():
        sampled = [count_texts(text[name])] if beliefs[name].seldom_repeats else []
        totals.texts[name] = join_counts([counts, *sampled])
    return survey


def _check_block(block: TextBlock, reader: Reader, beliefs: dict[str, Belief]) -> _Report:
    grid, lines, uneven, footer = split(block.read(), reader.shape, block.line, block.is_end)
    cells = reader.cells(grid, lines, block.is_end)
    checked = {
        name: check_column(reader.text_of(cells, name), belief, reader.options)
        for name, belief in beliefs.items()
    }
    witnesses = {
        (name, reason): cells.lines.gather(rows).to_list()
        for name, each in checked.items()
        for reason, rows in each.witnesses.items()
    }
    for at in set(range(grid.width)).difference(reader.used):
        witnesses[str(at), "unnamed"] = lines.filter(~is_blank(grid[:, at])).head(1).to_list()
    if cached := reader.cached(block):
        pl.DataFrame({str(at): each.values for at, each in enumerate(checked.values())}).write_ipc(
            cached
        )
    wanted = [line for each in witnesses.values() for line in each]
    return _Report(
        length=cells.text.height,
        uneven=uneven,
        footer=footer,
        notes=cells.notes,
        strays={n: c.strays_and_read for n, c in checked.items() if c.counts is None},
        texts={name: each.counts for name, each in checked.items() if each.counts is not None},
        witnesses=witnesses,
        rows=with_lines(grid, lines).filter(pl.col(LINE).is_in(wanted)),
    )


def with_lines(grid: pl.DataFrame, lines: pl.Series) -> pl.DataFrame:
    columns = [column.alias(str(at)) for at, column in enumerate(grid)]
    return pl.DataFrame([*columns, lines.cast(pl.Int64).alias(LINE)])

"""A table as it was read from a file."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Protocol

import numpy as np
import polars as pl

from lopsided._data.blocked import Rows, by_block
from lopsided._data.schema import Schema, Tally
from lopsided._runtime.workers import in_workers
from lopsided.files._cells import Cells, Layout
from lopsided.files._names import find_column

SAMPLE_ROWS = 1000


class Part(Protocol):
    """A block of a large file, which any process can read by itself."""

    @property
    def length(self) -> int: ...

    def read(self, columns: list[str]) -> pl.DataFrame: ...

    def read_with_text(self) -> tuple[pl.DataFrame, Cells | None]: ...


@dataclass(frozen=True, eq=False)
class TableFile:
    """A typed table, with what is needed to write its rows again as they came.

    Attributes
    ----------
    path : pathlib.Path
        The file, as it was named.
    frame : polars.DataFrame
        The typed columns, with null for each missing cell. Of a streamed file, its first rows.
    target : str or None
        The name of the column of labels, if one was asked for.
    description : str
        One line that says how the file was read.
    notes : tuple of str
        What was left out or read as missing, one line each.
    schema, layout, cells, headings, tallies, parts, metadata : object
        What Lopsided keeps in order to write the rows again. They may change in any release.

    Examples
    --------
    >>> import tempfile
    >>> from pathlib import Path
    >>> from lopsided.files import open_table
    >>> folder = tempfile.TemporaryDirectory()
    >>> path = Path(folder.name, "loans.csv")
    >>> _ = path.write_text("amount;status\\n1,5;paid\\n2,5;late\\n")
    >>> open_table(path).n_rows
    2
    >>> folder.cleanup()
    """

    path: Path
    frame: pl.DataFrame = field(repr=False)
    schema: Schema = field(repr=False)
    notes: tuple[str, ...]
    layout: Layout = field(repr=False)
    cells: Cells | None = field(default=None, repr=False)  # Parquet has no cell text.
    headings: dict[str, str] = field(default_factory=dict, repr=False)
    tallies: dict[str, Tally] = field(default_factory=dict, repr=False)
    parts: tuple[Part, ...] = field(default=(), repr=False)  # The blocks, if it is streamed.
    # What a writer of the same format carries over: ARFF's declarations, or pandas' metadata.
    metadata: dict[str, str] = field(default_factory=dict, repr=False)
    description: str = ""

    @property
    def target(self) -> str | None:
        return self.schema.target

    @property
    def starts(self) -> np.ndarray:
        """The first row of each block, then the total. A file that is held is one block."""
        return np.cumsum([0, *([part.length for part in self.parts] or [self.frame.height])])

    @property
    def n_rows(self) -> int:
        return int(self.starts[-1])

    def block(self, number: int) -> TableFile:
        """Hold one block of the file.

        Parameters
        ----------
        number : int
            From 0. A file that is held is one block.

        Returns
        -------
        TableFile
            Its rows.
        """
        if not self.parts:
            return self
        frame, cells = self.parts[number].read_with_text()
        return replace(self, frame=frame, cells=cells, parts=())

    def take(self, rows: np.ndarray) -> TableFile:
        """Hold some rows, with their text.

        Parameters
        ----------
        rows : ndarray of int
            Rising positions, from 0.

        Returns
        -------
        TableFile
            Those rows.
        """

        def of_block(item: tuple[int, Rows]) -> tuple[pl.DataFrame, Cells | None]:
            block, chosen = self.block(item[0]), np.asarray(item[1])
            return block.frame[chosen], block.cells and block.cells.take(chosen)

        items = list(by_block(rows, self.starts).items())
        frames, cells = zip(*(in_workers if self.parts else map)(of_block, items), strict=True)
        return replace(
            self, frame=pl.concat(frames), cells=self.cells and Cells.join(cells), parts=()
        )

    def column(self, name: str | int) -> str:
        """Find the column that a user means.

        Parameters
        ----------
        name : str or int
            In any letter case; or a number from 1, where there is no header.

        Returns
        -------
        str
            Its name in `frame`.
        """
        return find_column(name, self.frame.columns, self.layout.header_line > 0)

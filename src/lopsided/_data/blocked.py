"""A table that is never held whole. Algorithms take some of its rows, or visit its blocks."""

from abc import abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property, partial
from typing import Any

import numpy as np

from lopsided._data.base import Column, Table
from lopsided._data.containers import as_table, take_rows
from lopsided._runtime.memory import block_bytes, check_room
from lopsided._runtime.progress import step
from lopsided._runtime.workers import Cluster

Rows = np.ndarray | range
Work = Callable[[Any, Any], Any]

# Rows that are held are also scaled, indexed and written from.
_WORKING_COPIES = 6
_BYTES_A_ROW = 4  # The least that any method keeps here for a row of the table.


def by_block(rows: Rows, starts: np.ndarray) -> dict[int, Rows]:
    """Rising rows as positions within each block that has any. `starts` ends with the total."""
    if isinstance(rows, range):
        lows, highs = (edges.clip(rows.start, rows.stop) for edges in (starts[:-1], starts[1:]))
        return {
            at: range(lows[at] - starts[at], highs[at] - starts[at])
            for at in np.flatnonzero(highs > lows).tolist()
        }
    cuts = rows.searchsorted(starts)
    return {
        at: (rows[cuts[at] : cuts[at + 1]] - starts[at]).astype(np.int32)
        for at in np.flatnonzero(np.diff(cuts)).tolist()
    }


class BlockedTable(Table):
    """`like` is a few of its rows, for the names and kinds of its columns."""

    def __init__(self, like: Table, lengths: Sequence[int], row_bytes: float) -> None:
        self.like, self.names, self.n_columns = like, like.names, like.n_columns
        self.data, self.kinds = self, like.kinds
        self.starts = np.cumsum([0, *lengths])
        self.n_rows = int(self.starts[-1])
        check_room(self.n_rows * _BYTES_A_ROW, f"Keeping track of {self.n_rows:,} rows", "")
        # Distances take eight bytes a cell, however small the cells are.
        self.row_bytes = max(row_bytes, 8 * like.n_columns)
        self._held: tuple[np.ndarray, Table] | None = None

    @abstractmethod
    def run(self, work: Work, given: Mapping[int, Any]) -> Iterator[Any]:
        """Yield `work(block, given[number])` for the blocks named, in their own container."""

    @abstractmethod
    def join(self, blocks: Sequence[Any]) -> Any:
        """Some blocks as one container."""

    @property
    @abstractmethod
    def workers(self) -> int:
        """How many blocks must be visited together to keep every core busy."""

    @property
    def remote_cluster(self) -> Cluster | None:
        """The other processes that hold its blocks, if any."""
        return None

    @property
    def columns(self) -> Sequence[Column]:
        raise TypeError("A table in blocks has no whole columns: take rows, or visit the blocks.")

    @cached_property
    def vector_columns(self) -> list[int]:
        return self.like.vector_columns

    def assemble(self, columns: Sequence[Any]) -> Any:
        return self.like.assemble(columns)

    @property
    def block_rows(self) -> int:
        return max(1, int(block_bytes() // self.row_bytes))

    @property
    def spans(self) -> dict[int, slice]:
        """The rows of each block that is not empty."""
        filled = np.flatnonzero(np.diff(self.starts)).tolist()
        return {at: slice(int(self.starts[at]), int(self.starts[at + 1])) for at in filled}

    def visit(self, work: Work, given: Mapping[int, Any] | None = None) -> Iterator[Any]:
        """With `given`, only those blocks, and each with its entry in place of its first row."""
        if given is None:
            given = {at: span.start for at, span in self.spans.items()}
        with step("Passing over the table", len(given)) as advance:
            for result in self.run(partial(_on_table, work), given):
                yield result
                advance(1)

    def check_holds(self, count: int) -> None:
        check_room(
            count * self.row_bytes * _WORKING_COPIES,
            f"Holding {count:,} rare rows",
            "They must fit, as the other rows are compared with them. Random under-sampling "
            "holds none.",
        )

    def hold(self, rows: np.ndarray) -> None:
        """Keep these rising rows, so that taking any of them costs no further pass."""
        if len(rows):
            self._held = rows, as_table(self.take(rows))

    def holds(self, rows: np.ndarray) -> bool:
        if self._held is None or len(rows) > len(self._held[0]):
            return False
        known = self._held[0]
        return bool((known.take(known.searchsorted(rows), mode="clip") == rows).all())

    def holds_marked(self, marked: np.ndarray) -> bool:
        return self._held is not None and marked[self._held[0]].sum() == np.count_nonzero(marked)

    def take(self, rows: np.ndarray) -> Any:
        if self._held is not None and self.holds(rows):
            return self._held[1].take(self._held[0].searchsorted(rows))
        self.check_holds(len(rows))
        rising, places = np.unique(rows, return_inverse=True)
        found = self.join(list(self.visit(_take, by_block(rising, self.starts))))
        return found if np.array_equal(rising, rows) else take_rows(found, places)


def _on_table(work: Work, block: Any, given: Any) -> Any:
    return work(as_table(block), given)


def _take(block: Table, rows: np.ndarray) -> Any:
    return block.take(rows)


class _Derived(BlockedTable):
    """Each block of `whole`, after `change(block, its entry in extras)`."""

    def __init__(
        self,
        whole: BlockedTable,
        change: Work,
        like: Table,
        lengths: Sequence[int],
        extras: Sequence[object],
    ) -> None:
        self._whole, self._change, self._extras = whole, change, extras
        super().__init__(like, lengths, whole.row_bytes)

    def run(self, work: Work, given: Mapping[int, Any]) -> Iterator[Any]:
        both = {at: (self._extras[at], each) for at, each in given.items()}
        return self._whole.run(partial(_on_changed, self._change, work), both)

    def join(self, blocks: Sequence[Any]) -> Any:
        return self._whole.join(blocks)

    @property
    def workers(self) -> int:
        return self._whole.workers

    @property
    def remote_cluster(self) -> Cluster | None:
        return self._whole.remote_cluster


def _on_changed(change: Work, work: Work, block: object, given: tuple[object, object]) -> object:
    return work(change(block, given[0]), given[1])


def _kept(block: object, mask: np.ndarray) -> object:
    return block if mask.all() else take_rows(block, np.flatnonzero(mask))


def only(table: Table, kept: np.ndarray) -> Table:
    """The rows that a mask keeps, in memory if the table is."""
    if kept.all():
        return table
    if not isinstance(table, BlockedTable):
        return as_table(table.take(np.flatnonzero(kept)))
    masks = np.split(kept, table.starts[1:-1])
    return _Derived(table, _kept, table.like, [int(mask.sum()) for mask in masks], masks)


def mapped(table: Table, change: Callable[[Table], object]) -> Table:
    """The table with `change` applied to any of its rows, which gives as many."""
    if not isinstance(table, BlockedTable):
        return as_table(change(table))
    lengths, like = np.diff(table.starts).tolist(), as_table(change(table.like))
    return _Derived(table, lambda block, _: change(as_table(block)), like, lengths, lengths)

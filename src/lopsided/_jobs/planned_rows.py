"""A plan as pieces of a file: the kept rows block by block, then the added ones."""

from typing import Any, NamedTuple

import numpy as np
import polars as pl

from lopsided._data import Labels, Table, as_table
from lopsided._data.blocked import Rows, by_block
from lopsided._jobs.labelled import LabelledFile, with_new_columns
from lopsided._plan import Blend, LazyBlock, Plan, Take, write_table
from lopsided.files import TableFile
from lopsided.files._writing import Piece


class _Kept(NamedTuple):
    block: int
    start: int
    rows: Rows
    counts: np.ndarray


class _Added(NamedTuple):
    pool: int
    stretch: int


class _Pool(NamedTuple):
    """The rows that `lazy` starts from: as features, or for copies as part of the file."""

    lazy: LazyBlock
    file_rows: np.ndarray
    codes: np.ndarray
    held: pl.DataFrame | TableFile


class PlannedRows:
    """Small enough to send to workers. A piece's remark is its class counts and any notes."""

    def __init__(self, source: LabelledFile, ids: list[str], provenance: bool) -> None:
        self._file, self._columns, self._examples = source.file, source.columns, source.examples
        self._ids, self._provenance = ids, provenance
        self._pools: list[_Pool] = []

    def lay_out(
        self, plan: Plan, table: Table, labels: Labels, labelled: np.ndarray | None
    ) -> list[Any]:
        """The items for `piece`. `labelled` gives the file's row for each of the table's."""
        kept, added = [], list[Any]()
        for part in plan.parts:
            if isinstance(part, Take) and not part.repeats:
                kept.append(part.rows)
                continue
            lazy = LazyBlock.of(part)
            rows = lazy.pool if labelled is None else labelled[lazy.pool]
            copies = isinstance(lazy.make(0), Take)
            held = self._file.take(rows) if copies else table.take(lazy.pool)
            added += [_Added(len(self._pools), at) for at in range(len(lazy.lengths))]
            self._pools.append(_Pool(lazy, rows, labels.codes[lazy.pool], held))
        return self._kept_items(kept, labels, labelled) + added

    def _kept_items(
        self, kept: list[Rows], labels: Labels, labelled: np.ndarray | None
    ) -> list[Any]:
        if not kept:
            return []
        rows = kept[0]
        if kept[1:] or not isinstance(rows, range):
            rows = np.concatenate([Take(each).sources for each in kept])
            rows.sort()
        counts = labels.take(_as_index(rows)).counts
        if labelled is not None:
            rows = labelled[_as_index(rows)]
        starts = self._file.starts
        # The first piece reports the counts of them all.
        return [
            _Kept(at, int(starts[at]), local, counts * (place == 0))
            for place, (at, local) in enumerate(by_block(rows, starts).items())
        ]

    def piece(self, item: _Kept | _Added) -> Piece:
        if isinstance(item, _Kept):
            block, rows = self._file.block(item.block), Take(item.rows).sources.astype(np.int64)
            frame = self._selected(block.frame)[_as_index(item.rows)]
            return self._piece(block, frame, rows, item.counts, item.start + rows)
        pool = self._pools[item.pool]
        stretch = pool.lazy.in_pool(item.stretch)
        base, codes = pool.file_rows[stretch.sources], pool.codes[stretch.sources]
        counts = np.bincount(codes, minlength=len(self._examples))
        if isinstance(pool.held, TableFile):
            frame = self._selected(pool.held.frame)[stretch.sources]
            return self._piece(pool.held, frame, stretch.sources, counts, base)
        frame = write_table(Plan(stretch), as_table(pool.held))
        empty = [frame[name].clear(frame.height) for name in self._ids]
        frame = self._selected(frame.with_columns(*empty, self._examples.gather(codes)))
        neighbors = pool.file_rows[stretch.neighbor] if isinstance(stretch, Blend) else None
        return self._piece(self._file, frame, np.full(len(stretch), -1), counts, base, neighbors)

    def _selected(self, frame: pl.DataFrame) -> pl.DataFrame:
        return pl.DataFrame([frame[name] for name in self._columns])

    def _piece(
        self,
        source: TableFile,
        frame: pl.DataFrame,
        copied: np.ndarray,
        counts: np.ndarray,
        base: np.ndarray,
        neighbors: np.ndarray | None = None,
    ) -> Piece:
        notes: list[str] = []
        if self._provenance:
            # Rows count from 1 here, as people count a file's rows.
            towards = pl.Series(base).clear(len(base)) if neighbors is None else neighbors + 1
            origin = {"synthetic": copied < 0, "source_row": base + 1, "neighbor_row": towards}
            frame, notes = with_new_columns(frame, pl.DataFrame(origin))
        return Piece(source, frame, copied, (counts, notes))


def _as_index(rows: Rows) -> Any:
    return slice(rows.start, rows.stop) if isinstance(rows, range) else rows

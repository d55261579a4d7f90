"""Dask frames and arrays as tables in blocks."""

import zlib
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
from dask.dataframe.dispatch import concat
from dask.delayed import Delayed

from lopsided._dask.cluster import DaskCluster
from lopsided._dask.pairing import ADVICE, check_persisted_together, refuse_shuffles
from lopsided._data import BlockedTable, Kind, Labels, as_table
from lopsided._data.blocked import Work
from lopsided._data.containers import as_array, is_dask
from lopsided._data.sources import condense_labels, join_labels
from lopsided.exceptions import InputError

Collection = da.Array | dd.DataFrame | dd.Series
type Chunk = np.ndarray | pd.DataFrame | pd.Series  # A computed partition.

_CHECKSUM_ROWS = 64


class _Facts(NamedTuple):
    """Of one partition that has rows."""

    length: int
    checksum: int
    kinds: list[Kind]
    first_row: Chunk
    size: int
    last_label: int | None  # The greatest, if the index holds whole numbers.


class DaskTable(BlockedTable):
    """`examples` holds one label of each class, in the container that labels go back in."""

    examples: Chunk
    given_labels: object

    def __init__(self, collection: Collection) -> None:
        if collection.ndim != 2:
            raise InputError(f"X must have rows and columns, not {collection.ndim} dimension(s).")
        self.collection, self.nodes, self._cluster = collection, _nodes(collection), DaskCluster()
        refuse_shuffles(self.nodes)
        found = list(self._cluster.map(_inspect, [None] * len(self.nodes), self.nodes))
        if not (filled := [each for each in found if each]):
            raise InputError("The table has no rows.")
        lengths = [each.length if each else 0 for each in found]
        row_bytes = sum(each.size for each in filled) / sum(lengths)
        super().__init__(as_table(filled[0].first_row), lengths, row_bytes)
        self._checksums = [each and each.checksum for each in found]
        labels = [each.last_label for each in filled if each.last_label is not None]
        self.next_label = max(labels) + 1 if len(labels) == len(filled) else None
        for kinds in {tuple(each.kinds) for each in filled} - {tuple(self.kinds)}:
            at = next(at for at, kind in enumerate(kinds) if kind is not self.kinds[at])
            raise InputError(
                f"Column {self.name_of(at)!r} is {self.kinds[at]} in one partition and "
                f"{kinds[at]} in another. Give it one type with `astype`."
            )

    def checked(self, number: int, given: object) -> tuple[int | None, object]:
        """What `on_same_rows` takes for a block."""
        return self._checksums[number], given

    def run(self, work: Work, given: Mapping[int, object]) -> Iterator[Any]:
        items = [self.checked(*each) for each in given.items()]
        return self._cluster.map(partial(on_same_rows, work), items, [self.nodes[n] for n in given])

    def join(self, blocks: Sequence[Chunk]) -> Chunk:
        return join_blocks(blocks)

    @property
    def workers(self) -> int:
        return self._cluster.size

    @property
    def remote_cluster(self) -> DaskCluster | None:
        return self._cluster if self._cluster.is_remote() else None


def open_collections(X: Any, y: object) -> tuple[DaskTable, Labels]:
    """`y` may be in memory, or partitioned in another way: rows pair up by position."""
    if y is None:
        raise InputError("This requires y to be passed, but the target y is None.")
    table = DaskTable(X)
    check_persisted_together(X, y)
    if is_dask(y):
        refuse_shuffles(nodes := _nodes(y))
        condensed = list(DaskCluster().map(_condense, [None] * len(nodes), nodes))
    else:
        condensed = [_condense(y if isinstance(y, pd.Series | pd.DataFrame) else as_array(y), None)]
    if not any(condensed):
        raise InputError("y has no rows.")
    labels, table.examples = join_labels(filter(None, condensed), join_blocks)
    table.given_labels = y
    return table, labels


def join_blocks(blocks: Sequence[Chunk]) -> Chunk:
    """Categories that differ between partitions are united."""
    if isinstance(blocks[0], np.ndarray):
        return np.concatenate(blocks)
    return concat(list(blocks), uniform=True)


def on_same_rows(work: Work, block: Chunk, checked: tuple[int, object]) -> object:
    checksum, given = checked
    if _checksum(block) != checksum:
        raise InputError(
            "A partition's rows differ each time it is computed, as after an unseeded draw. "
            + ADVICE
        )
    return work(block, given)


def _nodes(collection: object) -> list[Delayed]:
    if isinstance(collection, dd.DataFrame | dd.Series):
        return list(collection.to_delayed())
    if not isinstance(collection, da.Array):
        raise InputError(f"A Dask {type(collection).__name__} is no table: use a frame or array.")
    split = collection.ndim == 2 and collection.numblocks[1] > 1
    return list((collection.rechunk({1: -1}) if split else collection).to_delayed().ravel())


def _condense(block: Chunk, _: None) -> tuple[np.ndarray, Chunk] | None:
    return condense_labels(block) if len(block) else None


def _inspect(block: Chunk, _: None) -> _Facts | None:
    if not isinstance(block, np.ndarray | pd.DataFrame):
        raise InputError(f"Blocks must be NumPy arrays or pandas frames, not {type(block)}.")
    if not len(block):
        return None
    table, last = as_table(block), None
    if isinstance(block, np.ndarray):
        size = block.nbytes
    else:
        size = int(block.memory_usage(index=False, deep=True).sum())
        last = int(block.index.max()) if block.index.dtype.kind in "iu" else None
    return _Facts(len(block), _checksum(block), table.kinds, table.take(np.arange(1)), size, last)


def _checksum(block: Chunk) -> int:
    """A checksum of the length and some rows, which another order of the rows would change."""
    some = slice(None, None, len(block) // _CHECKSUM_ROWS + 1)
    if isinstance(block, np.ndarray) and block.dtype != object:
        return zlib.crc32(block[some].tobytes(), len(block))
    cells = pd.DataFrame(block).iloc[some].to_numpy(object)
    return zlib.crc32(repr(cells.tolist()).encode(), len(block))

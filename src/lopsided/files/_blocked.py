"""Some columns of a streamed file, as a table in blocks."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any

import polars as pl

from lopsided._data import BlockedTable, Labels, Table, as_table, read_labels
from lopsided._data.blocked import Work
from lopsided._data.sources import condense_labels, join_labels
from lopsided._runtime.workers import current_cluster, in_workers
from lopsided.files._table import Part, TableFile


class FileTable(BlockedTable):
    def __init__(self, file: TableFile, columns: list[str]) -> None:
        like = _columns_of(file.frame, columns)
        lengths = [part.length for part in file.parts]
        super().__init__(as_table(like), lengths, like.estimated_size() / like.height)
        self._parts, self._columns = file.parts, columns

    def run(self, work: Work, given: Mapping[int, Any]) -> Iterator[Any]:
        items = [(self._parts[number], each) for number, each in given.items()]
        return in_workers(partial(_on_part, work, self._columns), items)

    def join(self, blocks: Sequence[Any]) -> Any:
        return pl.concat(blocks, rechunk=True)

    @property
    def workers(self) -> int:
        cluster = current_cluster()
        return 1 if cluster is None else cluster.size


def _on_part(work: Work, columns: list[str], item: tuple[Part, Any]) -> Any:
    return work(item[0].read(columns), item[1])


def _columns_of(frame: pl.DataFrame, columns: list[str]) -> pl.DataFrame:
    return pl.DataFrame([frame[name] for name in columns])


def table_of(file: TableFile, columns: list[str]) -> Table:
    return FileTable(file, columns) if file.parts else as_table(_columns_of(file.frame, columns))


def labels_of(file: TableFile) -> tuple[Labels, pl.Series]:
    """The target's labels, blank ones too, and one cell of each class."""
    assert file.target is not None
    if not file.parts:
        labels = read_labels(file.frame[file.target], allow_blank=True)
        return labels, file.frame[file.target].gather(labels.firsts)
    table = FileTable(file, [file.target])
    return join_labels(table.visit(lambda block, _: condense_labels(block.data[:, 0])), table.join)

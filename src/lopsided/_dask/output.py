"""A plan as lazy Dask collections. Kept rows stay in their partitions' workers until asked for."""

from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

import dask
import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
from dask.dataframe.dispatch import make_meta
from dask.delayed import Delayed

from lopsided._dask.cluster import shared, task
from lopsided._dask.tables import Chunk, Collection, DaskTable, join_blocks, on_same_rows
from lopsided._data import BlockedTable, Labels, as_table, take_rows
from lopsided._data.blocked import Rows, by_block
from lopsided._data.containers import is_dask
from lopsided._plan import LazyBlock, Plan, Take, write_table
from lopsided._runtime.threads import spans

# Rows in another order than the table's take a task for each pair of partitions, in and out.
_MOST_PAIRS = 100_000


class _Partition(NamedTuple):
    node: Delayed
    codes: np.ndarray | int  # Each row's class, or that of them all.
    length: int
    added: bool = False


def lazy_rows(plan: Plan, table: BlockedTable, labels: Labels) -> tuple[Collection, Collection]:
    assert isinstance(table, DaskTable)
    parts: list[_Partition] = []
    for part in plan.parts:
        if isinstance(part, Take) and not part.repeats:
            parts += _kept(part.rows, table, labels)
        else:
            parts += _added(LazyBlock.of(part), table, labels)
    is_frame = isinstance(table.collection, dd.DataFrame)
    like = make_meta(table.collection) if is_frame else table.like.data[:0]
    if is_frame and any(part.added for part in parts):
        parts = list(_relabelled(parts, table.next_label))
        like = _with_labels(like, (table.next_label, None))
    return _collection(parts, like), _labels(parts, table, like if is_frame else None)


def _collection(parts: list[_Partition], like: Chunk) -> Collection:
    if not isinstance(like, np.ndarray):
        with dask.config.set({"dataframe.convert-string": False}):  # Dates are objects too.
            return dd.from_delayed([part.node for part in parts], meta=like, verify_meta=False)
    shapes = ((part.length, *like.shape[1:]) for part in parts)
    arrays = (da.from_delayed(p.node, s, like.dtype) for p, s in zip(parts, shapes, strict=True))
    return da.concatenate(list(arrays))


def _kept(rows: Rows, table: DaskTable, labels: Labels) -> Iterator[_Partition]:
    if not isinstance(rows, range) and (rows[1:] < rows[:-1]).any():
        stretches = spans(len(rows), table.block_rows)
        if len(stretches) * len(table.nodes) <= _MOST_PAIRS:
            for chosen in (rows[span] for span in stretches):
                rising, places = np.unique(chosen, return_inverse=True)
                pieces = (part.node for part in _kept(rising, table, labels))
                yield _Partition(
                    task(_in_order, places, *pieces), labels.codes[chosen], len(chosen)
                )
            return
        rows = np.sort(rows)
    for at, local in by_block(rows, table.starts).items():
        node = task(partial(on_same_rows, _take), table.checked(at, local), table.nodes[at])
        yield _Partition(node, _take(labels.codes[table.starts[at] :], local), len(local))


def _take(block: Chunk, rows: Rows) -> Chunk:
    if not isinstance(rows, range):
        return take_rows(block, rows)
    return getattr(block, "iloc", block)[rows.start : rows.stop]


def _in_order(*given: Any) -> Chunk:
    *pieces, places = given
    return take_rows(join_blocks(pieces), places)


def _added(lazy: LazyBlock, table: DaskTable, labels: Labels) -> Iterator[_Partition]:
    work = shared(partial(_make, lazy, table.take(lazy.pool)))
    code = int(labels.codes[lazy.make(0).sources[0]])
    for stretch, length in enumerate(lazy.lengths):
        yield _Partition(task(work, stretch), code, length, added=True)


def _make(lazy: LazyBlock, pool: Chunk, stretch: int) -> Chunk:
    return write_table(Plan(lazy.in_pool(stretch)), as_table(pool))


def _relabelled(parts: list[_Partition], next_label: int | None) -> Iterator[_Partition]:
    before = 0
    for part in parts:
        given = next_label, before if part.added else None
        yield part._replace(node=task(_with_labels, given, part.node))
        before += part.length * part.added


def _with_labels(frame: pd.DataFrame, given: tuple[int | None, int | None]) -> pd.DataFrame:
    """Added rows get index labels of their own, as in memory; `before` counts the earlier ones."""
    (next_label, before), index = given, frame.index
    is_text = isinstance(index.dtype, pd.StringDtype)
    dtype = np.int64 if next_label is not None else index.dtype if is_text else object
    if before is not None:
        numbers = before + np.arange(len(frame))
        index = [f"synthetic_{n}" for n in numbers] if next_label is None else next_label + numbers
    return frame.set_axis(pd.Index(index, dtype, name=frame.index.name))


def _labels(
    parts: list[_Partition], table: DaskTable, frame_like: pd.DataFrame | None
) -> Collection:
    examples, given = table.examples, table.given_labels
    if isinstance(examples, np.ndarray):
        examples = examples.ravel() if examples.shape[1:] == (1,) else examples
        like, frame_like = examples[:0], None
    else:
        like = make_meta(given) if is_dask(given) else examples.iloc[:0]
        like = like.set_axis(pd.RangeIndex(0) if frame_like is None else frame_like.index)
    work, start, decoded = shared(partial(_decode_labels, examples)), 0, []
    for part in parts:
        inputs = [] if frame_like is None else [part.node]
        decoded.append(part._replace(node=task(work, (part.codes, start, part.length), *inputs)))
        start += part.length
    return _collection(decoded, like)


def _decode_labels(examples: Chunk, *given: Any) -> Chunk:
    *frames, (codes, start, length) = given
    labels = take_rows(examples, np.broadcast_to(codes, length))
    if isinstance(labels, np.ndarray):
        return labels
    return labels.set_axis(frames[0].index if frames else pd.RangeIndex(start, start + length))

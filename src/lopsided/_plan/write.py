"""Apply a plan: gather the output from the caller's own container."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from lopsided._data import Column, Kind, Table, as_column, as_table
from lopsided._data.base import Patch
from lopsided._data.containers import is_frame
from lopsided._plan import cells
from lopsided._plan.blocks import Blend, Block, Literal, Plan, Synthetic, Take
from lopsided._plan.provenance import Provenance
from lopsided._plan.write_sparse import write_sparse
from lopsided._runtime.libraries import is_from, is_sparse
from lopsided._runtime.threads import run_all, spans
lazy from lopsided._data.pandas_frames import relabel

_TASK_CELLS = 2**20


def write_table(plan: Plan, table: Table) -> Any:
    """The planned rows in the table's container, with its dtypes."""
    is_dense = isinstance(table.data, np.ndarray) and table.matrix is not None
    grows = is_dense and len(plan) > max(table.n_rows, _TASK_CELLS // table.n_columns)
    if plan.only_takes and not grows:  # Threads pay only for a large output.
        return table.take(plan.sources)
    if table.matrix is None:
        return _write_columns(plan, table)
    write = write_sparse if is_sparse(table.matrix) else _write_dense
    return table.from_matrix(write(plan, table.matrix))


def write_vector(plan: Plan, vector: Any) -> Any:
    """The same for one column of any library, which is column 0 to the plan."""
    if is_frame(vector) or getattr(vector, "ndim", 1) > 1:
        return write_table(plan, as_table(vector))
    cells: Any = _gather_column(as_column(vector), 0, plan)
    if is_from(vector, "pandas", "Series"):
        return type(vector)(cells, name=vector.name)
    return cells.tolist() if isinstance(vector, list | tuple) else cells


def write_resampled(
    provenance: Provenance, table: Table, y: Any, y_out: Any, *, keep_index: bool
) -> tuple[Any, Any]:
    """The planned rows, beside their labels `y_out`. In pandas, both are numbered from 0.

    With `keep_index`, kept rows keep their index labels, and added rows get labels of their own.
    """
    plan = provenance._plan
    X_out = write_table(plan, table)
    if isinstance(y_out, np.ndarray) and y_out.shape[1:] == (1,):
        y_out = y_out.ravel()
    pairs = [(table.data, X_out), (y, y_out)]
    indexed = [pair for pair in pairs if is_from(pair[0], "pandas", "DataFrame", "Series")]
    index: Any = range(len(plan))
    if indexed and keep_index:
        added = provenance.synthetic | provenance.repeated
        index = relabel(indexed[0][0].index, plan.sources, added)
    for _, output in indexed:
        output.index = index
    return X_out, y_out


def _write_dense(plan: Plan, matrix: np.ndarray) -> np.ndarray:
    out = np.empty((len(plan), matrix.shape[1]), matrix.dtype)
    tasks: list[Callable[[], None]] = []
    for span, block in plan:
        source = matrix if isinstance(block, Take) else np.ascontiguousarray(matrix[block.pool])
        parts = spans(len(block), _TASK_CELLS // matrix.shape[1])
        tasks += [partial(_fill_rows, out[span][part], source, block, part) for part in parts]
    run_all(lambda task: task(), tasks, worthwhile=out.size > _TASK_CELLS)
    return out


def _copy(out: np.ndarray, source: np.ndarray, rows: np.ndarray | range) -> None:
    if isinstance(rows, range):
        out[...] = source[rows.start : rows.stop]
    elif source.flags.c_contiguous and source.dtype == out.dtype:
        source.take(rows, axis=0, out=out, mode="clip")  # Any other mode copies twice.
    else:
        out[...] = source[rows]


def _fill_rows(out: np.ndarray, source: np.ndarray, block: Block, part: slice) -> None:
    """`source` is the whole matrix for a Take, and the block's pool otherwise."""
    if isinstance(block, Take):
        _copy(out, source, block.rows[part])
        return
    if isinstance(block, Blend):
        cells.blend_into(out, source, block, part)
    elif isinstance(block, Literal):
        _copy(out, source, block.base[part])
        columns: slice | list[int] = (
            slice(None) if len(block.columns) == out.shape[1] else block.columns
        )
        out[:, columns] = cells.cast(block.values[part], out[:, columns])
    for column, donors in block.donors.items():
        out[:, column] = source[donors[part], column]


def _write_columns(plan: Plan, table: Table) -> Any:
    plain = {at: each.plain for at, each in enumerate(table.columns) if each.plain is not None}
    dtypes = {vector.dtype for vector in plain.values()}
    uniform = len(plain) == table.n_columns and len(dtypes) == 1
    written: Any = (
        np.empty((table.n_columns, len(plan)), dtypes.pop())
        if uniform
        else [
            np.empty(len(plan), plain[at].dtype) if at in plain else None
            for at in range(table.n_columns)
        ]
    )
    run_all(
        lambda at: _fill_vector(written[at], plain[at], at, plan),
        plain,
        worthwhile=len(plan) > _TASK_CELLS // 16,
    )
    if uniform:
        return table.from_matrix(written.T)
    for at, column in enumerate(table.columns):
        if at not in plain:
            written[at] = _gather_column(column, at, plan)
    return table.assemble(written)


def _fill_vector(out: np.ndarray, vector: np.ndarray, at: int, plan: Plan) -> None:
    for span, block in plan:
        if isinstance(block, Take):
            _copy(out[span], vector, block.rows)
        elif not cells.computes(block, at):
            _copy(out[span], vector[block.pool], block.donors.get(at, block.base))
        elif isinstance(block, Blend):
            cells.blend_into(out[span, None], vector[block.pool][:, None], block)
        else:
            out[span] = cells.numbers(block, at, vector[block.pool])


def _gather_column(column: Column, at: int, plan: Plan) -> object:
    """Copy each cell from its source or donor row, then lay the computed cells over them."""
    rows, positions, values = plan.sources.copy(), [], []
    for span, block in plan:
        if not isinstance(block, Synthetic):
            continue
        if at in block.donors:
            rows[span] = block.pool[block.donors[at]]
            continue
        if column.kind is not Kind.CATEGORICAL and cells.computes(block, at):
            places, computed = cells.new_cells(block, at, column.values(block.pool), column.zone)
        elif isinstance(block, Blend) and column.width:
            places, computed = cells.new_vectors(block, column.vectors(block.pool))
        else:
            continue
        positions.append(places + span.start)
        values.append(computed)
    patch = Patch(np.concatenate(positions), np.concatenate(values)) if positions else None
    return column.gather(rows, patch)

"""Apply a plan to a CSR matrix without making it dense."""

import numpy as np
lazy from scipy import sparse

from lopsided._plan import cells
from lopsided._plan.blocks import Blend, Block, Literal, Plan, Synthetic, Take
lazy from lopsided._kernels import frozen
lazy from lopsided._kernels.blend import blend_sparse_rows


def write_sparse(plan: Plan, matrix: sparse.csr_matrix) -> sparse.csr_matrix:
    return sparse.vstack([_rows_of(block, matrix) for block in plan.blocks], format="csr")


def _rows_of(block: Block, matrix: sparse.csr_matrix) -> sparse.csr_matrix:
    if isinstance(block, Take):
        whole = isinstance(block.rows, range) and len(block) == matrix.shape[0]
        return matrix if whole else matrix[block.sources]
    pool = matrix[block.pool]
    if isinstance(block, Blend):
        synthetic = _blend(block, pool)
    else:
        assert isinstance(block, Literal)
        synthetic = pool[block.base]
        computed = cells.cast(block.values, synthetic[:, block.columns].toarray())
        synthetic = _with_columns(synthetic, block.columns, sparse.csr_matrix(computed))
    return _with_donors(synthetic, block, pool) if block.donors else synthetic


def _blend(block: Blend, pool: sparse.csr_matrix) -> sparse.csr_matrix:
    limits, sizes = cells.limits_of(pool.dtype), np.diff(pool.indptr)
    values = frozen(np.append(pool.dtype.type(0), pool.data), limits.dtype)
    source = values, frozen(np.append(pool.indices, 0), np.int32), frozen(pool.indptr, np.int64)
    room = int(sizes[block.base].sum(dtype=np.int64) + sizes[block.neighbor].sum(dtype=np.int64))
    out = np.empty(room, limits.dtype), np.empty(room, np.int32), np.zeros(len(block) + 1, np.int64)
    steps = frozen(block.base), frozen(block.neighbor), frozen(block.gap)
    blend_sparse_rows(source, *steps, limits, out)
    used = out[2][-1]
    synthetic = out[0][:used].astype(pool.dtype, copy=False), out[1][:used], out[2]
    return sparse.csr_matrix(synthetic, (len(block), pool.shape[1]))


def _with_donors(
    synthetic: sparse.csr_matrix, block: Synthetic, pool: sparse.csr_matrix
) -> sparse.csr_matrix:
    by_column, shared = pool.tocsc(), block.columns_by_donors()
    copied = [by_column[:, columns].tocsr()[donors] for columns, donors in shared]
    order = [column for columns, _ in shared for column in columns]
    return _with_columns(synthetic, order, sparse.hstack(copied, format="csr"))


def _with_columns(
    synthetic: sparse.csr_matrix, columns: list[int], replacement: sparse.csr_matrix
) -> sparse.csr_matrix:
    """`synthetic` with these columns replaced."""
    others = np.setdiff1d(np.arange(synthetic.shape[1]), columns)
    joined = sparse.hstack([synthetic[:, others], replacement], format="csr")
    return joined[:, np.argsort(np.concatenate([others, columns]))].sorted_indices()

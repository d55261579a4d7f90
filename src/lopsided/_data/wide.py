"""Inputs too wide to be features one by one: a text's words, a vector, or a whole sparse table."""

import zlib
from typing import Any, NamedTuple

import numpy as np
import polars as pl
lazy from scipy import sparse

from lopsided._data.base import Column, Table
from lopsided._data.polars_frames import PolarsColumn
from lopsided._data.vectors import read_vectors
from lopsided._runtime.libraries import is_sparse

TEXT, EMBEDDING, SPARSE = "text", "embedding", "sparse"
WORD_BUCKETS = 2**22
_LONGEST_TEXT = 2_000  # Characters.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}"  # In these, each character is a word.
_WORD = rf"[{_UNSPACED}]|[\w--{_UNSPACED}]+"
_DENSE_COLUMNS, _MOST_DENSE_COLUMNS = 100, 300


class Wide(NamedTuple):
    """`kind` is text, embedding or sparse. The last is the whole table, and has no name."""

    name: str
    kind: str


def read_wide(wide: Wide, source: Column | Table) -> Any:
    """A CSR or dense matrix with a row for each cell. Blanks are zeros."""
    if isinstance(source, Table):
        matrix = sparse.csr_matrix(source.to_array(), dtype=np.float32, copy=True)
        np.nan_to_num(matrix.data, copy=False, posinf=0, neginf=0)
        return matrix
    return word_counts(source) if wide.kind == TEXT else read_vectors(source, wide.name)


def fingerprints(matrix: Any) -> np.ndarray:
    """A number for each row, which rows that differ are all but sure not to share."""
    if not is_sparse(matrix):
        return np.einsum("ij,j->i", matrix, np.sin(np.arange(1.0, matrix.shape[1] + 1)))
    rows = np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr))
    return np.bincount(rows, matrix.data * np.sin(matrix.indices + 1.0), matrix.shape[0])


def dense_part(table: Table, features: list[int]) -> list[int]:
    """All the `features`; of a wide sparse table, only the fullest."""
    if not is_sparse(table.matrix) or len(features) <= _MOST_DENSE_COLUMNS:
        return features
    filled = np.bincount(table.matrix.indices, minlength=table.n_columns)[features]
    return sorted(features[at] for at in np.argsort(-filled, kind="stable")[:_DENSE_COLUMNS])


def word_counts(column: Column) -> Any:
    """Words and pairs of words are known by a hash, so that a model holds none of them."""
    codes, values = column.levels()
    texts = pl.Series([*(str(each)[:_LONGEST_TEXT] for each in values), ""], dtype=pl.String)
    words = texts.str.normalize("NFKC").str.to_lowercase().str.extract_all(_WORD)
    rows = np.repeat(np.arange(len(texts)), words.list.len().to_numpy())
    places, distinct = PolarsColumn(words.explode().drop_nulls()).levels()
    hashes = np.array([zlib.crc32(word.encode()) for word in distinct], np.int64)[places]
    is_pair = rows[1:] == rows[:-1]
    pairs = (hashes[:-1] * 1_000_003 + hashes[1:])[is_pair]
    cells = np.append(rows, rows[1:][is_pair]), np.append(hashes, pairs) % WORD_BUCKETS
    ones = np.ones(len(cells[0]), np.float32)
    return sparse.csr_matrix((ones, cells), (len(texts), WORD_BUCKETS))[codes]

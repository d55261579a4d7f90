"""Which rows must stay together: those of a group, and copies of one row."""

import numpy as np
lazy from scipy import sparse
lazy from scipy.sparse.csgraph import connected_components

from lopsided._data.hashes import column_order, row_hashes
from lopsided._data.sources import even_sample

_CROWD = 20  # More equal rows than this may be a common case and no copies.
_FEW_KINDS = 30


def find_groups(values: np.ndarray, codes: np.ndarray, given: np.ndarray | None) -> np.ndarray:
    """A number for each row, from 0 without gaps. Rows of one number are not independent."""
    copies = _copies(values, codes)
    if given is None:
        return copies
    size = len(codes) + given.max() + 1
    links = sparse.coo_array((np.ones(len(codes)), (copies, len(codes) + given)), (size, size))
    joined = _renumber(connected_components(links, directed=False)[1][copies])
    # Rows that match by chance could chain most groups into one, which no fold could test.
    chained = np.bincount(joined).max() > max(len(codes) // 5, 2 * int(np.bincount(given).max()))
    return _renumber(given) if chained else joined


def _copies(values: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """Equal rows share a number, unless new rows would equal them just as often.

    In a table of few distinct rows, holding a kind of row out of training would test the model
    on a task that it will never meet.
    """
    hashes = row_hashes(values, column_order(values, codes))
    _, firsts, kinds, counts = np.unique(
        hashes, return_index=True, return_inverse=True, return_counts=True
    )
    repeated = np.flatnonzero(counts > 1)
    alike = _renumber(kinds * (codes.max() + 1) + codes)
    sizes = np.bincount(alike)
    # If every row occurs a multiple of 3 times, the table was stacked 3 times.
    stacked = int(np.gcd.reduce(sizes)) if len(sizes) >= 8 else 1
    found = counts[repeated]
    expected = _expected_counts(values, firsts[repeated]) / stacked
    # Numbers alone prove nothing, as the rare rows may have been over-sampled beforehand.
    mixed = sizes[alike[firsts[repeated]]] < found
    common = mixed | (found > len(codes) / 10) | (len(counts) <= _FEW_KINDS)
    crowded = common & (found > _CROWD * stacked)
    natural = np.zeros(len(counts), bool)
    natural[repeated] = (expected >= 1) | crowded
    places = np.empty(len(codes), np.intp)
    places[np.argsort(alike, kind="stable")] = np.arange(len(codes))
    return _renumber(np.where(natural[kinds], len(counts) + places // stacked, kinds))


def _expected_counts(values: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """How many other rows would equal each of these if the columns were independent."""
    sample = even_sample(values)
    expected = np.full(len(rows), float(len(values)))
    for at in range(sample.shape[1]):
        if not (expected >= 1).any():
            break
        column, wanted = np.sort(sample[:, at]), values[rows, at]
        matches = column.searchsorted(wanted, "right") - column.searchsorted(wanted, "left")
        expected *= matches / len(column)
    # A row's own copies make its values look common.
    return expected if sample.shape[1] > 1 else np.where(expected > _CROWD, expected, 0)


def _renumber(numbers: np.ndarray) -> np.ndarray:
    return np.unique(numbers, return_inverse=True)[1]

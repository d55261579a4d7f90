"""A random order of the rows that depends on their content alone, and the copies found on the way.

Every sample is the start of this order, so no order of rows or columns, and no unit, changes it.
"""

from typing import NamedTuple
from zlib import crc32

import numpy as np

from lopsided._data import Points
from lopsided._runtime.threads import spans

_GOLDEN, _SILVER = (5**0.5 - 1) / 2, 2**0.5 - 1
# Enough to scramble neighbours, but too little to turn a rounding error into another place.
_STRETCH = 64


class Shuffle(NamedTuple):
    order: np.ndarray
    groups: np.ndarray  # Equal rows share a number.


def shuffle_by_content(
    points: Points,
    classes: np.ndarray,
    weights: np.ndarray,
    level_names: list[list[str]],
    random: np.random.Generator,
) -> Shuffle:
    """A class whose rows stand for many comes that much sooner, so the start is like the table."""
    # The columns take their random factors in an order that their content sets, too.
    numbers = points.numbers
    squares = (
        numbers.power(2).sum(axis=1)
        if points.is_sparse
        else np.einsum("ij,ij->i", numbers, numbers)
    )
    # A row's length parts columns that are alike by class, such as two flags with equal counts.
    marks = np.sqrt(classes + 1.0) + np.sin(np.log1p(np.asarray(squares).ravel()))
    ranks = np.round(points.numbers.T @ marks, 6).argsort(kind="stable").argsort()
    keys = points.numbers @ random.normal(size=len(ranks))[ranks]
    levels = list(zip(points.codes.T, level_names, strict=True))
    for codes, names in sorted(
        levels, key=lambda each: round(_salted(each[0], each[1], 0) @ marks, 6)
    ):
        keys += _salted(codes, names, int(random.integers(2**32)))
    groups = _equal_rows(points, keys)
    copies = _copy_numbers(groups, classes)
    # Without its number, every copy of a row would enter a sample or miss it together.
    places = (keys * _STRETCH + copies * _GOLDEN + classes * _SILVER + random.random()) % 1
    return Shuffle((places / weights[classes]).argsort(), groups)


def _salted(codes: np.ndarray, names: list[str], salt: int) -> np.ndarray:
    # The sine breaks the checksum's linearity, which would let sums of levels coincide.
    return np.sin([crc32(name.encode(errors="replace"), salt) for name in names])[codes]


def _equal_rows(points: Points, keys: np.ndarray) -> np.ndarray:
    """Equal rows have equal keys, so only neighbours in key order need comparing."""
    order = keys.argsort()
    close = np.flatnonzero(np.diff(keys[order]) < 1e-11)
    starts = np.ones(len(keys), bool)
    for part in spans(len(close), 2**20 // points.width):
        first, second = (points.take(order[close[part] + step]) for step in (0, 1))
        unequal = np.asarray((first.numbers != second.numbers).sum(axis=1)).ravel() > 0
        starts[close[part] + 1] = unequal | (first.codes != second.codes).any(axis=1)
    groups = np.empty(len(keys), np.int64)
    groups[order] = starts.cumsum() - 1
    return groups


def _copy_numbers(groups: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """0, 1, 2, ... for the equal rows of each class."""
    shared = np.flatnonzero(np.bincount(groups)[groups] > 1)
    kinds = groups[shared] * (int(classes.max()) + 1) + classes[shared]
    order = kinds.argsort()
    copies = np.zeros(len(groups), np.int64)
    copies[shared[order]] = np.arange(len(order)) - kinds[order].searchsorted(kinds[order])
    return copies

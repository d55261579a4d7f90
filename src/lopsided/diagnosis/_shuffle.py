"""A random order of the rows that depends on their content alone, and the copies found on the way.

Every sample is the start of this order, so neither row order nor units can change it.
"""

from typing import NamedTuple
from zlib import crc32

import numpy as np

from lopsided._data import Points
from lopsided._runtime.threads import spans

_GOLDEN = (5**0.5 - 1) / 2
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
    keys = points.numbers @ random.normal(size=points.numbers.shape[1])
    for codes, names in zip(points.codes.T, level_names, strict=True):
        salt = int(random.integers(2**32))
        # The sine breaks the checksum's linearity, which would let sums of levels coincide.
        keys += np.sin([crc32(name.encode(errors="replace"), salt) for name in names])[codes]
    groups = _equal_rows(points, keys)
    copies = _copy_numbers(groups, classes)
    # Without its number, every copy of a row would enter a sample or miss it together.
    places = (keys * _STRETCH + copies * _GOLDEN + random.random()) % 1
    return Shuffle((places / weights[classes]).argsort(), groups)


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

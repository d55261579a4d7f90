"""Count the equal rows of the whole table."""

from typing import NamedTuple

import numpy as np

from lopsided._data import BlockedPoints, Points
from lopsided._data.hashes import row_hashes
from lopsided._runtime.threads import spans
from lopsided.diagnosis._study import Study


class Copies(NamedTuple):
    """For each class, the rows that repeat one of it, that equal one of another, and either."""

    repeated: np.ndarray
    conflicting: np.ndarray
    either: np.ndarray
    pairs: float


def count_copies(study: Study) -> Copies:
    whole, bits = study.whole, len(study.counts).bit_length()
    # Equal rows share a key, but for its lowest bits, which hold the class.
    if isinstance(whole.scaled, BlockedPoints):
        keys = _hashes(whole.scaled)
    else:
        keys = study.shuffle.groups.copy()
    keys <<= bits
    keys |= whole.classes
    keys.sort()
    same = np.empty(len(keys) - 1, bool)
    for part in spans(len(same), 2**20):  # In one go, it would hold the keys twice.
        same[part] = (keys[1:][part] ^ keys[:-1][part]).view(np.uint64) < 2**bits
    kinds, sizes = np.unique(
        keys[np.append(same, False) | np.append(False, same)], return_counts=True
    )
    _, groups, widths = np.unique(kinds >> bits, return_inverse=True, return_counts=True)
    conflicted, totals = widths[groups] > 1, np.bincount(groups, sizes)

    def by_class(counts: np.ndarray) -> np.ndarray:
        return np.bincount(kinds & (2**bits - 1), counts, len(study.counts)).astype(np.int64)

    repeated, conflicting, either = map(
        by_class, (sizes - 1, sizes * conflicted, sizes - ~conflicted)
    )
    return Copies(repeated, conflicting, either, float(totals @ (totals - 1) / 2))


def _hashes(points: BlockedPoints) -> np.ndarray:
    keys, blocks = np.empty(len(points), np.int64), points.table.spans
    for span, found in zip(blocks.values(), points.visit(_of_block, blocks), strict=True):
        keys[span] = found
    return keys


def _of_block(block: Points, _: slice) -> np.ndarray:
    parts = (block.take(part) for part in spans(len(block), max(2**18 // block.width, 1024)))
    hashes = [row_hashes(np.hstack([each.numbers, each.codes])) for each in parts]
    return np.concatenate(hashes).view(np.int64)

"""Which rows' labels may shape a training row's features: never its own, or its group's."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from lopsided._folds.splits import periods_by_group

_BLOCKS, _SPLITS = 12, 4
_OTHERS = 1 - np.eye(_BLOCKS)


@dataclass(frozen=True)
class CrossFit:
    """A row learns from the other `blocks`; if they are `in_time`, only from the earlier ones."""

    blocks: np.ndarray
    in_time: bool

    @classmethod
    def of(cls, groups: np.ndarray, times: np.ndarray | None, seed: int) -> Self:
        _, firsts, members = np.unique(groups, return_index=True, return_inverse=True)
        if times is None:
            shuffled = np.random.default_rng(seed).permutation(len(firsts))
            return cls(shuffled[firsts.argsort().argsort()][members] % _BLOCKS, False)
        return cls(periods_by_group(times, members, _BLOCKS), True)

    def take(self, rows: np.ndarray) -> Self:
        return replace(self, blocks=self.blocks[rows])

    def sums(self, levels: np.ndarray, *values: np.ndarray) -> Iterator[np.ndarray]:
        """For each row, the sum over those rows of its level that it may learn from."""
        cells, size = levels * _BLOCKS + self.blocks, (levels.max() + 1) * _BLOCKS
        for each in values:
            table = np.bincount(cells, each, size).reshape(-1, _BLOCKS)
            yield (table @ (np.triu(_OTHERS) if self.in_time else _OTHERS)).ravel()[cells]

    def splits(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """A few pairs of training and test rows, the largest first, for what is dear to fit."""
        parts = self.blocks * _SPLITS // _BLOCKS
        for part in reversed(range(_SPLITS)):
            train = parts < part if self.in_time else parts != part
            yield np.flatnonzero(train), np.flatnonzero(parts == part)

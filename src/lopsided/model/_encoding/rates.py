"""Target encoding: how far each level of a column, or of a pair, moves a class's log-odds."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from lopsided._data.hashes import row_hashes
from lopsided._runtime.odds import logit
from lopsided.model._encoding.crossfit import CrossFit

KEY_BITS = 40  # Enough to tell levels apart, and short in a file.
_PRIORS = (0.3, 1.5, 6.0)  # A level is drawn to the mean as if it had so many more rare rows.
_PENALTIES = (1.0, 6.0, 30.0)


def level_keys(pairs: np.ndarray) -> np.ndarray:
    """A single column's level is that column paired with itself."""
    return (row_hashes(pairs) >> np.uint64(64 - KEY_BITS)).astype(np.int64)


@dataclass(frozen=True)
class Rates:
    """`table` has a line for each of the rising `keys`: shifts of log-odds, then how common it is.

    A level that was never seen gets zeros.
    """

    positions: list[int]
    keys: np.ndarray
    table: np.ndarray

    @classmethod
    def fit(
        cls,
        values: np.ndarray,
        positions: list[int],
        truths: np.ndarray,
        weights: np.ndarray,
        groups: np.ndarray | None,
        cross: CrossFit,
    ) -> tuple[Self, np.ndarray]:
        """`truths` has a line for each class. Also returns the training rows' own values."""
        keys, levels, counts = np.unique(
            level_keys(values[:, [positions[0], positions[-1]]]),
            return_inverse=True,
            return_counts=True,
        )
        seen, *hits = cross.sums(levels, weights, *(weights * truths))
        table, own, sizes = [], [], np.bincount(levels, weights)
        for truth, hit in zip(truths, hits, strict=True):
            share = (weights @ truth + 0.5) / (weights.sum() + 1)
            priors = [each / min(share, 1 - share) for each in _PRIORS]
            guesses = [(hit + each * share) / (seen + each) for each in priors]
            best = int(np.argmin([weights @ (truth - each) ** 2 for each in guesses]))
            rates = (np.bincount(levels, weights * truth) + priors[best] * share) / (
                sizes + priors[best]
            )
            table.append(logit(rates) - logit(share))
            own.append(logit(guesses[best]) - logit(share))
        # A new row is not among the counted ones, so a training row and its group must not be.
        companions = np.ones(len(levels), int)
        if groups is not None:
            shared = np.flatnonzero(np.bincount(groups)[groups] > 1)
            both = levels[shared] * (groups.max() + 1) + groups[shared]
            _, cells, alike = np.unique(both, return_inverse=True, return_counts=True)
            companions[shared] = alike[cells]
        commonness = np.log1p(np.arange(counts.max() + 1)) / np.log1p(counts.max())
        table.append(commonness[counts])
        own.append(commonness[counts[levels] - companions])
        rounded, own_rounded = (np.column_stack(each).round(3) for each in (table, own))
        return cls(positions, keys, rounded), own_rounded


class RateLookup:
    """All of a model's rates in one search, which keeps a single row quick."""

    def __init__(self, rates: Sequence[Rates]) -> None:
        self._tags = np.arange(len(rates)) << KEY_BITS
        self._keys = np.concatenate(
            [x.keys + tag for x, tag in zip(rates, self._tags, strict=True)]
        )
        self._table = np.vstack([each.table for each in rates], dtype=np.float32)
        self._positions = np.array([(each.positions[0], each.positions[-1]) for each in rates])

    def transform(self, values: np.ndarray) -> np.ndarray:
        cells = values.T[self._positions.T].reshape(2, -1).T
        keys = level_keys(cells).reshape(len(self._tags), -1) + self._tags[:, None]
        places = np.minimum(self._keys.searchsorted(keys), len(self._keys) - 1)
        found = self._table[places] * (self._keys[places] == keys)[:, :, None]
        return found.transpose(1, 0, 2).reshape(len(values), -1)


def evidence(
    levels: np.ndarray,
    errors: np.ndarray,
    variances: np.ndarray,
    weights: np.ndarray,
    cross: CrossFit,
) -> float:
    """In standard errors, how well a model's errors in a level foretell those of its other rows."""
    pull, mass = cross.sums(levels, weights * errors, weights * variances)
    steps = [weights * pull / (mass + penalty) for penalty in _PENALTIES]
    # Each pair of rows counts twice.
    return max(errors @ step / np.sqrt(2 * variances @ step**2 + 1e-12) for step in steps)

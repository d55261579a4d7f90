"""Mini-batches drawn from a balanced choice of rows, for any training loop."""

from collections.abc import Iterator
from itertools import cycle
from operator import index as as_index
from typing import Any

import numpy as np
from scipy.sparse import issparse, sparray, spmatrix
from sklearn.base import BaseEstimator, clone
from sklearn.utils import check_consistent_length, check_random_state

from lopsided._data import take_rows
from lopsided._runtime.parameters import (
    BOOLEAN,
    SEED,
    check_parameters,
    has_methods,
    optional,
    whole,
)
from lopsided._runtime.typing import Seed, TableLike, VectorLike
from lopsided.exceptions import InputError
from lopsided.under_sampling import RandomUnderSampler

__all__ = ["BalancedBatchGenerator", "balanced_batch_generator"]

_RULES = {
    "sampler": optional(has_methods("fit_resample")),
    "batch_size": whole(1),
    "keep_sparse": BOOLEAN,
    "random_state": SEED,
}

Batch = tuple[Any, ...]


class BalancedBatchGenerator:
    """A sequence of (X, y) batches, or (X, y, sample_weight) if there are weights.

    >>> from lopsided.datasets import make_example
    >>> batches = BalancedBatchGenerator(*make_example(), batch_size=13, random_state=0)
    >>> len(batches), batches[0][0].shape
    (4, (13, 2))
    >>> np.bincount(np.concatenate([y for X, y in batches])).tolist()
    [26, 26]

    The rows are chosen and shuffled once. Those left over after the last full batch are not used.

    Parameters
    ----------
    X, y, sample_weight
        The table, its labels, and optionally a weight for each row.
    sampler : sampler with `sample_indices_`, optional
        Chooses the rows. By default `RandomUnderSampler`.
    batch_size : int
    keep_sparse : bool
        Leave the batches of a sparse X sparse.
    random_state : int or RandomState, optional
        Seeds the shuffle and the default sampler.

    Attributes
    ----------
    sampler_ : the fitted sampler
    indices_ : the chosen row numbers, in the order of the batches
    """

    def __init__(
        self,
        X: TableLike,
        y: VectorLike,
        *,
        sample_weight: VectorLike | None = None,
        sampler: BaseEstimator | None = None,
        batch_size: int = 32,
        keep_sparse: bool = False,
        random_state: Seed = None,
    ) -> None:
        # A framework's base class may be mixed in after this one.
        super().__init__()
        self.X = X.tocsr() if isinstance(X, sparray | spmatrix) else X
        self.y = y
        self.sample_weight = sample_weight
        self.sampler = sampler
        self.batch_size = batch_size
        self.keep_sparse = keep_sparse
        self.random_state = random_state
        check_parameters(type(self).__name__, vars(self), _RULES)
        check_consistent_length(y, sample_weight)

        random = check_random_state(random_state)
        self.sampler_ = (
            RandomUnderSampler(random_state=random) if sampler is None else clone(sampler)
        )
        self.sampler_.fit_resample(X, y)
        if not hasattr(self.sampler_, "sample_indices_"):
            raise InputError(
                f"Batches hold rows of X, so {type(sampler).__name__} needs to have an attribute "
                "`sample_indices_`. For synthetic rows, resample first."
            )
        self.indices_ = random.permutation(self.sampler_.sample_indices_)

    def __len__(self) -> int:
        # Too few rows for a full batch still make one, or training would silently do nothing.
        return max(1, len(self.indices_) // self.batch_size)

    def __getitem__(self, index: int) -> Batch:
        if not -len(self) <= as_index(index) < len(self):
            raise IndexError(f"There is no batch {index} among {len(self)}.")
        return self._batch_from(index % len(self) * self.batch_size)

    def __iter__(self) -> Iterator[Batch]:
        return (self[index] for index in range(len(self)))

    def _batch_from(self, start: int) -> Batch:
        rows = np.asarray(self.indices_[start : start + self.batch_size])
        X = take_rows(self.X, rows)
        if issparse(X) and not self.keep_sparse:
            X = X.toarray()
        if self.sample_weight is None:
            return X, take_rows(self.y, rows)
        return X, take_rows(self.y, rows), take_rows(self.sample_weight, rows)


def balanced_batch_generator(
    X: TableLike,
    y: VectorLike,
    *,
    sample_weight: VectorLike | None = None,
    sampler: BaseEstimator | None = None,
    batch_size: int = 32,
    keep_sparse: bool = False,
    random_state: Seed = None,
) -> tuple[Iterator[Batch], int]:
    """An endless generator of batches, and the number of steps in an epoch.

    >>> from lopsided.datasets import make_example
    >>> batches, steps = balanced_batch_generator(*make_example(), batch_size=20, random_state=0)
    >>> steps, [len(next(batches)[1]) for _ in range(4)]
    (2, [20, 20, 12, 20])

    Each pass ends with a short batch of the rows left over. The parameters are those of
    `BalancedBatchGenerator`.
    """
    batches = BalancedBatchGenerator(**locals())
    starts = cycle(range(0, len(batches.indices_), batch_size))
    return (batches._batch_from(start) for start in starts), len(batches)

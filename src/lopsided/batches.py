"""Mini-batches drawn from a balanced choice of rows, for any training loop."""

from collections.abc import Iterator
from itertools import cycle
from operator import index as as_index
from typing import Any

import numpy as np
from scipy.sparse import issparse, sparray, spmatrix
from sklearn.base import BaseEstimator, clone
from sklearn.utils import check_consistent_length, check_random_state

from lopsided._data import read_labels, take_rows
from lopsided._runtime.parameters import (
    BOOLEAN,
    SEED,
    check_parameters,
    has_methods,
    optional,
    whole,
)
from lopsided._runtime.typing import Seed, TableLike, VectorLike
from lopsided._sampling.sampler import BaseSampler
from lopsided._sampling.seeds import generator, seeded_clone
from lopsided.exceptions import InputError, ParameterError
from lopsided.under_sampling import RandomUnderSampler

__all__ = ["BalancedBatchGenerator", "BalancedBatchSampler", "balanced_batch_generator"]

_RULES = {
    "sampler": optional(has_methods("fit_resample")),
    "batch_size": whole(1),
    "keep_sparse": BOOLEAN,
    "random_state": SEED,
}

Batch = tuple[Any, ...]


def _chosen_rows(
    sampler: BaseEstimator | None, X: TableLike, y: VectorLike, random: np.random.RandomState
) -> tuple[BaseEstimator, np.ndarray]:
    """A fitted copy of the sampler, and the rows that it chose."""
    fitted = RandomUnderSampler(random_state=random) if sampler is None else clone(sampler)
    if isinstance(fitted, BaseSampler) and not fitted._resamples_arrays:
        fitted._fit_plan(*fitted._read(X, y))  # Images are not copied only to be thrown away.
    else:
        fitted.fit_resample(X, y)
    if not hasattr(fitted, "sample_indices_"):
        raise InputError(
            f"Batches hold rows of X, so {type(sampler).__name__} needs to have an attribute "
            "`sample_indices_`. For synthetic rows, resample first."
        )
    return fitted, np.asarray(fitted.sample_indices_)


class BalancedBatchGenerator:
    """A sequence of (X, y) batches, or (X, y, sample_weight) if there are weights.

    The rows are chosen and shuffled once. Those left over after the last full batch are not used.

    Parameters
    ----------
    X : array-like, sparse matrix or table of shape (n_samples, ...)
        The rows, or items such as images.
    y : array-like of shape (n_samples,)
        Their labels.
    sample_weight : array-like of shape (n_samples,), optional
        A weight for each row.
    sampler : sampler with `sample_indices_`, optional
        Chooses the rows. By default `RandomUnderSampler`.
    batch_size : int, default=32
        The rows in a batch.
    keep_sparse : bool, default=False
        Leave the batches of a sparse X sparse.
    random_state : int or RandomState, optional
        Seeds the shuffle and the default sampler.

    Attributes
    ----------
    sampler_ : sampler
        The fitted sampler.
    indices_ : ndarray of int
        The chosen rows, in the order of the batches.

    Examples
    --------
    >>> from lopsided.datasets import make_example
    >>> batches = BalancedBatchGenerator(*make_example(), batch_size=13, random_state=0)
    >>> len(batches), batches[0][0].shape
    (4, (13, 2))
    >>> np.bincount(np.concatenate([y for X, y in batches])).tolist()
    [26, 26]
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
        self.sampler_, rows = _chosen_rows(sampler, X, y, random)
        self.indices_ = random.permutation(rows)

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
    """Give an endless generator of batches, and the number of steps in an epoch.

    Each pass ends with a short batch of the rows left over.

    Parameters
    ----------
    X, y, sample_weight, sampler, batch_size, keep_sparse, random_state
        As in `BalancedBatchGenerator`.

    Returns
    -------
    batches : iterator of tuples
        Each is (X, y), or (X, y, sample_weight).
    steps : int
        The full batches in a pass.

    Examples
    --------
    >>> from lopsided.datasets import make_example
    >>> batches, steps = balanced_batch_generator(*make_example(), batch_size=20, random_state=0)
    >>> steps, [len(next(batches)[1]) for _ in range(4)]
    (2, [20, 20, 12, 20])
    """
    batches = BalancedBatchGenerator(**locals())
    starts = cycle(range(0, len(batches.indices_), batch_size))
    return (batches._batch_from(start) for start in starts), len(batches)


class BalancedBatchSampler:
    """Lists of row numbers for PyTorch: `DataLoader(dataset, batch_sampler=...)`.

    Each epoch chooses its rows anew, and spreads every class evenly over the batches. PyTorch is
    not imported.

    Parameters
    ----------
    y : array-like of shape (n_samples,)
        The label of each item of the data set.
    batch_size : int, default=32
        The rows in a batch, on each rank. Those left over after the last full one are not used.
    sampler : sampler with `sample_indices_`, optional
        Chooses an epoch's rows, with a seed from `random_state`. By default `RandomUnderSampler`;
        with `RandomOverSampler`, an epoch holds every row.
    X : array-like of shape (n_samples, ...), optional
        The rows, for a sampler that measures distances.
    num_replicas : int, default=1
        How many processes train together. All get as many batches, and no two the same one.
    rank : int, default=0
        This process's number among them.
    random_state : int, default=0
        With the epoch, it decides the batches. It must be the same on every rank.

    Attributes
    ----------
    epoch : int
        The epoch of the next pass. Each pass moves it on by one.

    Examples
    --------
    >>> y = np.array([0] * 90 + [1] * 10)
    >>> [int(y[rows].sum()) for rows in BalancedBatchSampler(y, batch_size=4)]
    [2, 2, 2, 2, 2]
    """

    def __init__(
        self,
        y: VectorLike,
        batch_size: int = 32,
        *,
        sampler: BaseEstimator | None = None,
        X: TableLike | None = None,
        num_replicas: int = 1,
        rank: int = 0,
        random_state: int = 0,
    ) -> None:
        own = {"num_replicas": whole(1), "rank": whole(0), "random_state": whole(0)}
        check_parameters(type(self).__name__, locals(), _RULES | own)
        if rank >= num_replicas:
            raise ParameterError(f"`rank` must be below num_replicas={num_replicas}, not {rank}.")
        if X is None and hasattr(sampler, "scale"):
            raise ParameterError(f"{type(sampler).__name__} looks at the rows, so it needs `X`.")
        self._labels = read_labels(y)
        self._X = np.broadcast_to(0.0, (len(self._labels), 1)) if X is None else X
        self.batch_size, self.sampler, self.random_state = batch_size, sampler, random_state
        self.num_replicas, self.rank, self.epoch = num_replicas, rank, 0
        self._made = (0, self._batches_of(0))

    def set_epoch(self, epoch: int) -> None:
        """Choose the epoch of the next pass, as when training resumes.

        Parameters
        ----------
        epoch : int
            From 0.
        """
        check_parameters("set_epoch", locals(), {"epoch": whole(0)})
        self.epoch = epoch

    def __len__(self) -> int:
        return len(self._batches)

    def __iter__(self) -> Iterator[list[int]]:
        # A DataLoader with workers asks for an iterator twice, and runs only the second.
        batches, self.epoch = self._batches, self.epoch + 1
        yield from (rows.tolist() for rows in batches)

    @property
    def _batches(self) -> np.ndarray:
        if self._made[0] != self.epoch:
            self._made = (self.epoch, self._batches_of(self.epoch))
        return self._made[1]

    def _batches_of(self, epoch: int) -> np.ndarray:
        random = generator(
            int(np.random.SeedSequence([self.random_state, epoch]).generate_state(1)[0])
        )
        sampler = None if self.sampler is None else seeded_clone(self.sampler, random)
        rows = _chosen_rows(sampler, self._X, self._labels.as_array(), random)[1]
        if len(rows) < self.num_replicas:
            raise InputError(f"{len(rows)} rows are too few for {self.num_replicas} processes.")
        chosen, places = self._labels.take(rows), np.empty(len(rows))
        for code, count in enumerate(chosen.counts.tolist()):
            places[chosen.rows(code)] = (random.permutation(count) + 0.5) / max(count, 1)
        size = min(self.batch_size, len(rows) // self.num_replicas)
        steps = len(rows) // (size * self.num_replicas)
        spread = rows[places.argsort(kind="stable")][: steps * self.num_replicas * size]
        return spread.reshape(steps, self.num_replicas, size)[:, self.rank]

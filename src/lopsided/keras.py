"""Balanced batches for Keras's `fit`. Keras is not needed to import or use them."""

from sklearn.base import BaseEstimator

from lopsided import batches
from lopsided._runtime.parameters import BOOLEAN, check_parameters, whole
from lopsided._runtime.typing import Seed, TableLike, VectorLike
from lopsided.batches import balanced_batch_generator

__all__ = ["BalancedBatchGenerator", "balanced_batch_generator"]

# Keras's `fit` takes a sequence of batches only if it derives from Keras's own class.
try:
    from keras.utils import Sequence
except ImportError:  # Keras is missing, or its backend is.
    Sequence = object

_RULES = {"workers": whole(0), "use_multiprocessing": BOOLEAN, "max_queue_size": whole(1)}


class BalancedBatchGenerator(batches.BalancedBatchGenerator, Sequence):
    """`lopsided.batches.BalancedBatchGenerator`, as a data set that `model.fit` accepts.

    Parameters
    ----------
    X, y, sample_weight, sampler, batch_size, keep_sparse, random_state
        As in `lopsided.batches.BalancedBatchGenerator`.
    workers : int, default=1
        How many threads or processes Keras loads batches with.
    use_multiprocessing : bool, default=False
        Whether those are processes.
    max_queue_size : int, default=10
        The most batches that wait to be used.

    Attributes
    ----------
    sampler_, indices_
        As in `lopsided.batches.BalancedBatchGenerator`.

    Examples
    --------
    >>> from lopsided.datasets import make_example
    >>> len(BalancedBatchGenerator(*make_example(), batch_size=13, workers=2))
    4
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
        workers: int = 1,
        use_multiprocessing: bool = False,
        max_queue_size: int = 10,
    ) -> None:
        check_parameters(type(self).__name__, locals(), _RULES)
        super().__init__(
            X,
            y,
            sample_weight=sample_weight,
            sampler=sampler,
            batch_size=batch_size,
            keep_sparse=keep_sparse,
            random_state=random_state,
        )
        self.workers, self.use_multiprocessing = workers, use_multiprocessing
        self.max_queue_size = max_queue_size

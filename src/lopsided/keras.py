"""Balanced batches for Keras's `fit`. Keras is not needed to import or use them."""

from importlib.util import find_spec
from typing import TYPE_CHECKING

from lopsided import batches
from lopsided.batches import balanced_batch_generator

__all__ = ["BalancedBatchGenerator", "balanced_batch_generator"]

# Keras's `fit` takes a sequence of batches only if it derives from Keras's own class.
if TYPE_CHECKING or find_spec("keras"):
    from keras.utils import Sequence
else:
    Sequence = object


class BalancedBatchGenerator(batches.BalancedBatchGenerator, Sequence):
    """`lopsided.batches.BalancedBatchGenerator`, as a data set that `model.fit` accepts."""

"""Balanced batches for a TensorFlow training loop. TensorFlow is not needed to make them."""

from lopsided.batches import balanced_batch_generator

__all__ = ["balanced_batch_generator"]

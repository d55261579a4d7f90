"""Turn rows into the matrix that samplers and learners see.

`columns` encodes each column without looking at labels. `rates` and `scores` learn from labels, so
a training row's own values come from other rows (`crossfit`). `encoder` chooses and joins them.
"""

from lopsided.model._encoding.encoder import Encoder, encode

__all__ = ["Encoder", "encode"]

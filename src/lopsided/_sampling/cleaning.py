"""The guard on samplers that drop doubtful rows."""

import numpy as np

from lopsided._data import Labels
from lopsided._sampling.sampler import warn


def sparing_classes(
    labels: Labels, before: np.ndarray, after: np.ndarray
) -> tuple[np.ndarray, bool]:
    """The mask `after`, but a class that it would erase keeps its rows; and whether one did."""
    erased = np.bincount(labels.codes[after], minlength=len(labels.classes)) == 0
    for code in np.flatnonzero(erased).tolist():
        warn(
            f"Cleaning would remove all that is left of class {labels.label(code)!r}, so it stays."
        )
    return (after | (before & erased[labels.codes]), True) if erased.any() else (after, False)

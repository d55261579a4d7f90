"""Set aside the rows that are no real cases: a sampler's, and those of a mistyped class."""

import numpy as np

from lopsided._data.dataset import Dataset
from lopsided._folds.resampled import find_added, provenance_columns
from lopsided._runtime.messages import counted, listed

_MOST_TYPO_ROWS = 2


def real_rows(dataset: Dataset) -> Dataset:
    dataset = _without_typos(dataset)
    marks = provenance_columns(dataset)
    if (added := find_added(dataset)) is not None:
        count = counted(len(added.rows))
        reason = f"The table was resampled: {count} are {added.what}, and are set aside."
        dataset = dataset.without_rows(dataset.rows[added.rows], reason)
    return dataset.without_columns(
        dict.fromkeys(marks, ("id", "it records how the table was resampled"))
    )


def _without_typos(dataset: Dataset) -> Dataset:
    labels = dataset.source_labels
    is_tiny = labels.counts <= _MOST_TYPO_ROWS
    if dataset.roles.positive is not None:
        is_tiny[dataset.positive] = False
    if not is_tiny.any() or np.count_nonzero(labels.counts > _MOST_TYPO_ROWS) < 2:
        return dataset
    rows = np.flatnonzero(np.append(is_tiny, False)[labels.codes])
    names = labels.classes[is_tiny].tolist()
    reason = (
        f"Set aside {counted(len(rows))} of class {listed(names)}: one or two rows cannot be "
        "learned and tested, and are usually a typo."
    )
    return dataset.without_rows(rows, reason)

"""Run a user's resampling function on arrays, and put its result back in their containers."""

from collections.abc import Callable
from typing import Any

import numpy as np

from lopsided._data import Labels, Table, take_rows
from lopsided._data.containers import is_frame
from lopsided._data.labels import is_one_hot
from lopsided._runtime.libraries import is_from, is_sparse
from lopsided._runtime.typing import VectorLike


def resample_arrays(
    resample: Callable[..., Any],
    table: Table,
    y: VectorLike,
    labels: Labels,
    params: dict[str, object],
) -> tuple[Any, ...]:
    X_out, y_out, *others = resample(table.to_array(), labels.as_array(), **params)
    X_out, y_out = _like(table, X_out), _labels_like(y, labels, np.asarray(y_out))
    if is_from(y_out, "pandas", "Series", "DataFrame"):
        y_out = y_out.reset_index(drop=True)
    return X_out, y_out, *others


def _like(table: Table, array: Any) -> object:
    if is_frame(table.data) and is_sparse(array):
        array = array.toarray()
    return table.from_array(array) if isinstance(array, np.ndarray) else array


def _labels_like(y: VectorLike, labels: Labels, resampled: np.ndarray) -> Any:
    if isinstance(y, np.ndarray) and not is_one_hot(y):
        return resampled
    found, positions = np.unique(resampled, return_inverse=True)
    if not set(found.tolist()) <= set(labels.classes.tolist()):
        return resampled  # The function made new classes, which the container may not hold.
    examples = np.array([labels.rows(labels.code_of(label))[0] for label in found.tolist()], int)
    return take_rows(y, examples[positions])

"""Refuse rows and labels that may not line up.

Dask computes X and y apart, and a shuffle orders its rows anew each time.
"""

import re
from collections.abc import Sequence
from typing import Any

import dask.dataframe as dd
import numpy as np
import pandas as pd
from dask.delayed import Delayed

from lopsided._dask.cluster import DaskCluster
from lopsided.exceptions import InputError

ADVICE = (
    "Persist the whole frame, as in `df = df.persist()`, or save it as Parquet, and only then take "
    "X and y from it."
)
# In the names of the tasks that move rows between partitions, by disk, network or memory.
_SHUFFLING = re.compile(r"zpartd|shuffle-barrier|(task|simple)shuffle|broadcastjoin")


def refuse_shuffles(nodes: Sequence[Delayed]) -> None:
    names = {key[0] if isinstance(key, tuple) else key for key in nodes[0].__dask_graph__()}
    if any(_SHUFFLING.search(str(name)) for name in names):
        raise InputError(
            "After a shuffle, merge, sort or `set_index`, X and y can come out in different "
            f"orders, and rows would get other rows' labels. {ADVICE}"
        )


def check_persisted_together(X: object, y: object) -> None:
    """What was persisted apart may have been shuffled apart. Only the index can show it was not."""
    if not isinstance(X, dd.DataFrame) or not isinstance(y, dd.DataFrame | dd.Series | pd.Series):
        return
    if _persisted(X) == _persisted(y):
        return
    rows, labels = _index_hashes(X), _index_hashes(y)
    if len(rows) != len(labels):
        return  # The labels' own check words that.
    if isinstance(y, pd.Series):
        is_paired = np.array_equal(rows, labels) or isinstance(y.index, pd.RangeIndex)
    else:
        is_paired = np.array_equal(rows, labels) and len(pd.unique(rows)) == len(rows)
    if not is_paired:
        raise InputError(
            "X and y were computed apart, and their index does not show that their rows line up. "
            + ADVICE
        )


def _persisted(frame: Any) -> set[str]:
    if isinstance(frame, pd.Series):
        return set()
    return {each._name for each in frame.expr.walk() if type(each).__name__ == "FromGraph"}


def _index_hashes(frame: Any) -> np.ndarray:
    if isinstance(frame, pd.Series):
        return _hashed(frame, None)
    nodes = list(frame.to_delayed())
    return np.concatenate(list(DaskCluster().map(_hashed, [None] * len(nodes), nodes)))


def _hashed(part: pd.DataFrame | pd.Series, _: None) -> np.ndarray:
    return pd.util.hash_pandas_object(part.index).to_numpy()

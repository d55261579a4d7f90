from itertools import pairwise

import numpy as np
import pandas as pd

from lopsided.over_sampling import ADASYN, SMOTE, SMOTENC, BorderlineSMOTE, RandomOverSampler
from lopsided.under_sampling import (
    EditedNearestNeighbours,
    NearMiss,
    RandomUnderSampler,
    TomekLinks,
)

SAMPLERS = {
    "random-over": RandomOverSampler(random_state=0),
    "smoothed": RandomOverSampler(random_state=0, shrinkage=0.5),
    "random-under": RandomUnderSampler(random_state=0),
    "with replacement": RandomUnderSampler(random_state=0, replacement=True),
    "smote": SMOTE(random_state=0),
    "scaled, evenly": SMOTE(random_state=0, scale=True, evenly=True),
    "smotenc": SMOTENC([1], random_state=0),
    "borderline": BorderlineSMOTE(random_state=0, scale=True),
    "borderline-2": BorderlineSMOTE(random_state=0, kind="borderline-2"),
    "adasyn": ADASYN(random_state=0, scale=True),
    "near-miss-1": NearMiss(scale=True),
    "near-miss-2": NearMiss(version=2),
    "near-miss-3": NearMiss(version=3, n_neighbors_ver3=8),
    "tomek": TomekLinks(sampling_strategy="all", scale=True),
    "enn": EditedNearestNeighbours(scale=True),
    "enn, all by mode": EditedNearestNeighbours(sampling_strategy="all", kind_sel="mode"),
}


def mixed(rows=900, classes=2, seed=0):
    """Sorted by label, full of ties and blanks, with a category that only the last rows have."""
    rng = np.random.default_rng(seed)
    y = np.sort(rng.choice(classes, rows, p=[0.08] * (classes - 1) + [1.08 - 0.08 * classes]))
    X = pd.DataFrame(
        {
            "amount": (rng.normal(size=rows) + (y == 0)).round(1),
            "children": rng.integers(0, 4, rows),
            "age": np.where(rng.random(rows) < 0.1, np.nan, rng.integers(20, 26, rows)),
            "region": pd.array(rng.choice(["north", "south", None], rows), "string"),
            "opened": pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(0, 3, rows), "D"),
            "owner": rng.random(rows) < 0.5,
        }
    )
    X.loc[rows - 5 :, "region"] = "isles"
    return X, pd.Series(y, name="label")


def partitioned(data, cuts):
    """A Dask collection cut at these rows. A repeated cut makes an empty partition."""
    import dask
    import dask.array as da
    import dask.dataframe as dd

    edges = [0, *cuts, len(data)]
    if isinstance(data, np.ndarray):
        return da.from_array(data, (tuple(np.diff(edges).tolist()), *data.shape[1:]))
    parts = [dask.delayed(data.iloc[a:b]) for a, b in pairwise(edges)]
    return dd.from_delayed(parts, meta=data.iloc[:0])

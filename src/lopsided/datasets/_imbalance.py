"""Make a class rare on purpose."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from lopsided._runtime.parameters import (
    BOOLEAN,
    CALLABLE,
    SEED,
    check_parameters,
    either,
    instance_of,
)
from lopsided._runtime.typing import ClassCounts, Label, Seed, TableLike, VectorLike
lazy from lopsided.under_sampling import RandomUnderSampler

_RULES = {
    "sampling_strategy": either(instance_of(Mapping), CALLABLE),
    "random_state": SEED,
    "verbose": BOOLEAN,
}


def make_imbalance(
    X: TableLike,
    y: VectorLike,
    *,
    sampling_strategy: ClassCounts | Callable[..., ClassCounts] | None = None,
    random_state: Seed = None,
    verbose: bool = False,
    **kwargs: object,
) -> tuple[Any, Any]:
    """Keep a random part of some classes.

    Parameters
    ----------
    X : array-like, sparse matrix or table of shape (n_samples, n_features)
        The rows.
    y : array-like of shape (n_samples,)
        Their labels.
    sampling_strategy : dict or callable, default=None
        The rows to keep in each class, or a function of y that gives them. It must be given.
        Classes that it leaves out stay whole.
    random_state : int or RandomState, optional
        Seeds the choice.
    verbose : bool, default=False
        Print the counts.
    **kwargs : dict
        For that function.

    Returns
    -------
    X, y
        The rows kept, in their own containers.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> X, y = make_imbalance(*load_iris(return_X_y=True), sampling_strategy={0: 5, 1: 20})
    >>> np.bincount(y).tolist()
    [5, 20, 50]
    """

    check_parameters("make_imbalance", locals(), _RULES)
    counts = sampling_strategy(y, **kwargs) if callable(sampling_strategy) else sampling_strategy
    check_parameters("make_imbalance", {"sampling_strategy": counts}, _RULES)
    assert counts is not None
    sampler = RandomUnderSampler(sampling_strategy=dict(counts), random_state=random_state)
    X_kept, y_kept = sampler.fit_resample(X, y)
    if verbose:
        print(f"Rows in each class before: {_class_sizes(y)}\nAfter: {_class_sizes(y_kept)}")
    return X_kept, y_kept


def _class_sizes(y: VectorLike) -> dict[Label, int]:
    labels, sizes = np.unique(np.asarray(y), return_counts=True)
    return dict(zip(labels.tolist(), sizes.tolist(), strict=True))

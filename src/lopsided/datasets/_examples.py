"""Four small tables, each hard in one way."""

import numpy as np
lazy from sklearn.datasets import make_classification

from lopsided._runtime.parameters import check_parameters, one_of

_SEPARATE: dict[str, float] = {
    "n_samples": 500,
    "n_features": 2,
    "n_informative": 2,
    "n_redundant": 0,
    "n_clusters_per_class": 1,
    "class_sep": 3,
    "random_state": 0,
}
_CHANGES: dict[str, dict[str, float]] = {
    "separate": {},
    "overlap": {"class_sep": 0.9},
    "noise": {"flip_y": 0.1},
    "subclusters": {"n_clusters_per_class": 2},
}


def make_example(kind: str = "separate") -> tuple[np.ndarray, np.ndarray]:
    """Make a small table with one difficulty, in which class 0 is rare.

    Parameters
    ----------
    kind : {"separate", "overlap", "noise", "subclusters"}, default="separate"
        Classes far apart, or close together; a tenth of the labels drawn at random; or two clusters
        in each class.

    Returns
    -------
    X : ndarray of shape (500, 2)
        The rows.
    y : ndarray of shape (500,)
        Their labels.

    Examples
    --------
    >>> X, y = make_example("noise")
    >>> X.shape, np.bincount(y).tolist()
    ((500, 2), [40, 460])
    """

    check_parameters("make_example", {"kind": kind}, {"kind": one_of(*_CHANGES)})
    return make_classification(weights=[0.05, 0.95], **_SEPARATE | _CHANGES[kind])

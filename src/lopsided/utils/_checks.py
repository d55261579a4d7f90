"""Read the arguments of a sampler as ours do."""

from numbers import Integral

import numpy as np
from sklearn.base import BaseEstimator, clone
from sklearn.neighbors import NearestNeighbors

from lopsided._data.labels import is_one_hot, read_labels
from lopsided._runtime.parameters import check_parameters, one_of
from lopsided._runtime.typing import ClassCounts, NeighborsLike, SamplingStrategy, VectorLike
from lopsided._sampling import strategy
from lopsided._sampling.sampler import by_label


def check_neighbors_object(
    nn_name: str, nn_object: NeighborsLike, additional_neighbor: int = 0
) -> BaseEstimator:
    """Make a neighbour estimator from a count, or copy one.

    Parameters
    ----------
    nn_name : str
        The parameter's name, for errors.
    nn_object : int or estimator
        A count, or an estimator with `kneighbors`.
    additional_neighbor : int, default=0
        Added to a count.

    Returns
    -------
    estimator
        Not yet fitted.

    Examples
    --------
    >>> check_neighbors_object("k_neighbors", 5, 1).n_neighbors
    6
    """
    if isinstance(nn_object, Integral):
        return NearestNeighbors(n_neighbors=int(nn_object) + additional_neighbor)
    return clone(nn_object)


def check_target_type(
    y: VectorLike, indicate_one_vs_all: bool = False
) -> np.ndarray | tuple[np.ndarray, bool]:
    """Give y as a vector of labels.

    Parameters
    ----------
    y : array-like of shape (n_samples,) or (n_samples, n_classes)
        Labels, or a one-hot matrix.
    indicate_one_vs_all : bool, default=False
        Also say whether it was one-hot.

    Returns
    -------
    ndarray, or (ndarray, bool)
        A one-hot row becomes its column's number.

    Examples
    --------
    >>> check_target_type(np.array([[1, 0], [0, 1]])).tolist()
    [0, 1]
    """
    vector = read_labels(y).as_array() if is_one_hot(y) else np.asarray(y).ravel()
    return (vector, is_one_hot(y)) if indicate_one_vs_all else vector


def check_sampling_strategy(
    sampling_strategy: SamplingStrategy, y: VectorLike, sampling_type: str, **kwargs: object
) -> ClassCounts | SamplingStrategy:
    """Turn a `sampling_strategy` into a count for each class.

    Parameters
    ----------
    sampling_strategy : str, float, dict, list or callable
        As a sampler takes it.
    y : array-like of shape (n_samples,)
        The labels.
    sampling_type : str
        "over-sampling", "under-sampling" or "clean-sampling". With "ensemble" or "bypass", the
        strategy comes back as it is.
    **kwargs : dict
        For a strategy that is a function.

    Returns
    -------
    dict
        For each class chosen, the rows to add (over-sampling) or to keep.

    Examples
    --------
    >>> dict(check_sampling_strategy(0.5, ["a"] * 10 + ["b"] * 2, "over-sampling"))
    {'b': 3}
    """
    kinds = one_of(*strategy.RULES, *strategy.UNRESOLVED)
    check_parameters("check_sampling_strategy", locals(), {"sampling_type": kinds})
    labels = read_labels(y)
    if sampling_type in strategy.UNRESOLVED:
        return sampling_strategy
    check_parameters(sampling_type, locals(), {"sampling_strategy": strategy.RULES[sampling_type]})
    return by_label(strategy.resolve(sampling_strategy, labels, sampling_type, **kwargs), labels)

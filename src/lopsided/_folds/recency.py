"""Weights for a table that drifts."""

import numpy as np

from lopsided._data.dataset import Dataset

_PERIODS, _LASTING = 5, 3


def recency_weights(times: np.ndarray, half_life: float) -> np.ndarray:
    """A row's weight halves with every `half_life` rows that came after it. The mean is 1."""
    later = len(times) - np.sort(times).searchsorted(times, "right")
    weights = 0.5 ** np.minimum(later / half_life, 20)
    return weights / weights.mean()


def effective_rows(weights: np.ndarray) -> float:
    """Kish's count of the equal rows that would be as informative."""
    return float(weights.sum() ** 2 / (weights @ weights))


def at_latest_share(dataset: Dataset, times: np.ndarray) -> Dataset:
    """Weigh each period's common rows so that it has the rare share of the last period.

    A rise counts only as far as it has lasted, since a burst would flatter the promise.
    """
    labels, weights = dataset.labels, dataset.weights
    is_rare = labels.codes != labels.rarest_first[-1]
    starts = np.quantile(times[is_rare], np.arange(1, _PERIODS) / _PERIODS, method="higher")
    periods = np.unique(np.unique(starts).searchsorted(times, "right"), return_inverse=True)[1]
    given = np.ones(len(times)) if weights is None else weights
    rare, common = (
        np.bincount(periods, given * side) + given.mean() / 2 for side in (is_rare, ~is_rare)
    )
    odds = rare / common
    latest = min(odds[-1], rare[-_LASTING:].sum() / common[-_LASTING:].sum())
    return dataset.tilted(np.where(is_rare, 1, odds[periods] / latest))

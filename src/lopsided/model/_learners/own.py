"""A learner of the user's own."""

from copy import deepcopy
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
lazy from sklearn.base import clone
lazy from sklearn.utils.validation import has_fit_parameter

from lopsided.model._predictors import Predictor, from_log_odds
from lopsided.model._rows import Sample


@dataclass(frozen=True)
class RawColumns:
    """Mark a classifier that is to get the table's own columns, and not the encoded matrix.

    It gets those that are in use, by their names and in the container that they came in.
    `compare` marks a classifier itself if that cannot be fitted to a plain matrix.

    Parameters
    ----------
    learner : classifier
        With `fit`, and `predict_proba` or `decision_function`.

    Examples
    --------
    >>> from sklearn.naive_bayes import GaussianNB
    >>> from lopsided.datasets import make_example
    >>> from lopsided.model import TableClassifier
    >>> model = TableClassifier([(RawColumns(GaussianNB()), "none")])
    >>> model.fit(*make_example("overlap")).classes_.tolist()
    [0, 1]
    """

    learner: Any


def unwrapped(learner: Any) -> Any:
    return learner.learner if isinstance(learner, RawColumns) else learner


def fit_own(learner: Any, sample: Sample, seed: int) -> Predictor:
    """A learner that takes no weights gets each row as often as it weighs."""
    model, weights = seeded_copy(unwrapped(learner), seed), {}
    if sample.weights is not None and (name := _weight_parameter(model)):
        weights = {name: sample.weights}
    elif sample.weights is not None:
        # Rare rows weigh about 1, so up to a limit none of them is lost.
        total = min(sample.weights.sum(), 5 * len(sample.weights))
        ends = np.rint(sample.weights.cumsum() * total / sample.weights.sum()).astype(int)
        sample = sample.take(np.repeat(np.arange(len(ends)), np.diff(ends, prepend=0)))
    model.fit(sample.matrix, sample.targets, **weights)
    return model if hasattr(model, "predict_proba") else _Margins(model)


def _weight_parameter(model: Any) -> str | None:
    if steps := getattr(model, "steps", None):
        name, last = steps[-1]
        is_resampled = any(hasattr(step, "fit_resample") for _, step in steps)
        return None if is_resampled or not (own := _weight_parameter(last)) else f"{name}__{own}"
    return "sample_weight" if has_fit_parameter(model, "sample_weight") else None


class _Margins(NamedTuple):
    """A classifier without probabilities, whose margins serve as log-odds until calibrated."""

    model: Any

    def predict_proba(self, matrix: Any) -> np.ndarray:
        margins = self.model.decision_function(matrix)
        return from_log_odds(margins.reshape(len(margins), -1))


def seeded_copy(estimator: Any, seed: int) -> Any:
    """An unfitted copy, with `seed` wherever the caller left a `random_state` open."""
    try:
        copy = clone(estimator, safe=False)
    except RuntimeError:  # CatBoost copies its `cat_features`, which scikit-learn refuses.
        copy = deepcopy(estimator)
    if hasattr(copy, "get_params"):
        values = copy.get_params()
        unset = [key for key in values if key.endswith("random_state") and values[key] is None]
        if unset:
            copy.set_params(**dict.fromkeys(unset, seed))
    return copy

"""The one count behind every rate: each class against all the others."""

import warnings
from typing import NamedTuple

import numpy as np
from sklearn.exceptions import UndefinedMetricWarning

from lopsided._runtime.typing import VectorLike
from lopsided.exceptions import ParameterError
from lopsided.metrics._labels import check_weights, encode_pair

Score = float | np.ndarray  # One number, or one for each class.


class Confusion(NamedTuple):
    """For each label, the rows (or their weight) of each outcome."""

    labels: list[object]
    hits: np.ndarray
    support: np.ndarray
    false_alarms: np.ndarray
    total: float

    def select(self, labels: VectorLike | None) -> Confusion:
        """The counts of `labels`, in their order. A label that no row has counts zero."""
        if labels is None:
            return self
        if (given := np.asarray(labels)).ndim != 1 or not len(given):
            raise ParameterError(f"`labels` must be a list of one or more labels, not {labels!r}.")
        wanted = given.tolist()
        if isinstance(wanted[0], str) != isinstance(self.labels[0], str):
            raise ParameterError(f"`labels` is {wanted}, but the rows' labels are {self.labels}.")
        position = {label: index for index, label in enumerate(self.labels)}
        chosen = [position.get(label, -1) for label in wanted]
        hits, support, false_alarms = (
            np.append(counts, 0)[chosen] for counts in (self.hits, self.support, self.false_alarms)
        )
        return Confusion(wanted, hits, support, false_alarms, self.total)

    def pooled(self) -> Confusion:
        """All the labels' counts added together, for a micro average."""
        hits, support, false_alarms = (
            counts.sum(keepdims=True) for counts in (self.hits, self.support, self.false_alarms)
        )
        return Confusion([self.labels], hits, support, false_alarms, self.total * len(self.labels))

    def mean_by_support(self, scores: np.ndarray) -> np.float64:
        rows = self.support.sum()
        return (scores * self.support).sum() / rows if rows else np.float64(0)

    def sensitivity(self, undefined: str | float = "warn", name: str = "Sensitivity") -> np.ndarray:
        return self._rate(self.hits, self.support, undefined, name, "no row has")

    def specificity(self, undefined: str | float = "warn") -> np.ndarray:
        others = self.total - self.support
        # Sums of weights can differ in their last digit, which must not make a rate negative.
        passed = np.maximum(others - self.false_alarms, 0)
        return self._rate(passed, others, undefined, "Specificity", "every row has")

    def precision(self, undefined: str | float = "warn") -> np.ndarray:
        flagged = self.hits + self.false_alarms
        return self._rate(self.hits, flagged, undefined, "Precision", "no prediction is")

    def f1(self, undefined: str | float = "warn") -> np.ndarray:
        involved = self.hits + self.false_alarms + self.support
        return self._rate(2 * self.hits, involved, undefined, "F-score", "no row or prediction has")

    def _rate(
        self, part: np.ndarray, whole: np.ndarray, undefined: str | float, name: str, reason: str
    ) -> np.ndarray:
        """`part / whole`. Where `whole` is zero: `undefined`, or for "warn" a warning and zero."""
        if whole.all():
            return part / whole
        if undefined == "warn":
            empty = [self.labels[index] for index in np.flatnonzero(whole == 0)]
            warnings.warn(
                f"{name} is ill-defined and taken as 0, because {reason} the label "
                f"{' or '.join(map(repr, empty))}.",
                UndefinedMetricWarning,
                stacklevel=4,
            )
        fallback = np.full(len(whole), 0.0 if undefined == "warn" else float(undefined))
        return np.divide(part, whole, out=fallback, where=whole != 0)


def count_confusion(
    y_true: VectorLike, y_pred: VectorLike, sample_weight: VectorLike | None = None
) -> Confusion:
    """Count the outcomes of every label that occurs, in time and memory linear in the rows."""
    labels, true, predicted = encode_pair(y_true, y_pred)
    weights = check_weights(sample_weight, len(true))
    wrong = np.flatnonzero(true != predicted)
    true_of_wrong, predicted_of_wrong = true[wrong], predicted[wrong]

    def count(codes: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
        return np.bincount(codes, weights, minlength=len(labels))

    support, false_alarms = count(true), count(predicted_of_wrong)
    occurs = np.flatnonzero(support + false_alarms)
    if weights is None:
        misses = count(true_of_wrong)
    else:
        support = count(true, weights)
        misses = count(true_of_wrong, weights[wrong])
        false_alarms = count(predicted_of_wrong, weights[wrong])
    hits = support - misses
    return Confusion(
        labels[occurs].tolist(), hits[occurs], support[occurs], false_alarms[occurs], support.sum()
    )

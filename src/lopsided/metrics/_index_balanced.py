"""The index of balanced accuracy (García, Mollineda and Sánchez, 2009)."""

import functools
import inspect
from collections.abc import Callable
from math import inf

from lopsided._runtime.parameters import BOOLEAN, check_parameters, real
from lopsided.metrics._confusion import Score
from lopsided.metrics._rates import sensitivity_specificity_support

ALPHA = real(-inf)
_SHARED_ARGUMENTS = ("y_true", "y_pred", "labels", "pos_label", "average", "sample_weight")

Metric = Callable[..., Score]


def weigh_by_dominance(score: Score, sensitivity: Score, specificity: Score, alpha: float) -> Score:
    return (1 + alpha * (sensitivity - specificity)) * score


def make_index_balanced_accuracy(
    *, alpha: float = 0.1, squared: bool = True
) -> Callable[[Metric], Metric]:
    """Make a decorator that has a metric favour sensitivity over specificity.

    The metric is multiplied by `1 + alpha * (sensitivity - specificity)`. It must take labels, as
    `y_true` and `y_pred`.

    Parameters
    ----------
    alpha : float, default=0.1
        The weight of that difference.
    squared : bool, default=True
        Whether the metric is squared first.

    Returns
    -------
    callable
        It takes a metric, and gives one with the same parameters.

    Examples
    --------
    >>> from lopsided.metrics import geometric_mean_score
    >>> balanced = make_index_balanced_accuracy(alpha=0.5)(geometric_mean_score)
    >>> float(balanced([0, 0, 0, 0, 1], [0, 1, 1, 1, 1], average="binary"))
    0.34375
    """
    check_parameters("make_index_balanced_accuracy", locals(), {"alpha": ALPHA, "squared": BOOLEAN})

    def decorate(metric: Metric) -> Metric:
        signature = inspect.signature(metric)
        name = getattr(metric, "__name__", repr(metric))

        @functools.wraps(metric)
        def balanced(*args: object, **kwargs: object) -> Score:
            if not {"y_true", "y_pred"} <= signature.parameters.keys():
                raise AttributeError(
                    f"{name} does not take `y_true` and `y_pred`: only a metric of predicted "
                    "labels can be balanced."
                )
            call = signature.bind(*args, **kwargs)
            call.apply_defaults()
            shared = {
                key: call.arguments[key] for key in _SHARED_ARGUMENTS if key in call.arguments
            }
            if name in ("accuracy_score", "jaccard_score"):
                shared["average"] = "binary"
            elif shared.get("average") == "multiclass":
                shared["average"] = "macro"
            score = metric(*args, **kwargs)
            sensitivity, specificity, _ = sensitivity_specificity_support(**shared)
            return weigh_by_dominance(
                score**2 if squared else score, sensitivity, specificity, alpha
            )

        return balanced

    return decorate

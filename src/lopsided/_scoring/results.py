"""Scores as users get them."""

from dataclasses import dataclass

from lopsided._scoring.intervals import Interval


@dataclass(frozen=True)
class Scores:
    """Scores on rows that the model never saw; with several classes, means over the classes.

    Attributes
    ----------
    average_precision, roc_auc : Interval
        How well the rows are ranked.
    brier : Interval
        The mean squared error of the probabilities.
    calibration_error : Interval
        The mean gap between promised and seen rates in ten bins.
    precision, recall, f1, g_mean, mcc : Interval
        Those of the decisions.
    cost : Interval or None
        For one row, if costs were given.

    Examples
    --------
    >>> from lopsided import compare
    >>> from lopsided.datasets import make_example
    >>> X, y = make_example("overlap")
    >>> found = compare(X, y, miss_cost=9, learners="logistic", samplers=[])
    >>> found.promise.scores.roc_auc.low > 0.5
    True
    """

    average_precision: Interval
    roc_auc: Interval
    brier: Interval
    calibration_error: Interval
    precision: Interval
    recall: Interval
    f1: Interval
    g_mean: Interval
    mcc: Interval
    cost: Interval | None


@dataclass(frozen=True)
class Counts:
    """What one way of deciding does for the positive class.

    Attributes
    ----------
    flagged_per_1000 : float
        Of every thousand rows.
    precision, recall, f1 : float
        Those of the flags.
    cost : float or None
        For one row, if costs were given.

    Examples
    --------
    >>> from lopsided import compare
    >>> from lopsided.datasets import make_example
    >>> X, y = make_example("overlap")
    >>> found = compare(X, y, miss_cost=9, learners="logistic", samplers=[])
    >>> found.winner.at_own_threshold.recall > found.winner.at_half.recall
    True
    """

    flagged_per_1000: float
    precision: float
    recall: float
    f1: float
    cost: float | None


@dataclass(frozen=True)
class Promise:
    """What to expect of the recommended model on new rows, free of the luck of being chosen.

    Attributes
    ----------
    scores : Scores
        Of the ranking, the probabilities and the decisions.
    saving_against_nobody, saving_against_everybody : Interval or None
        For one row, against flagging none and all. None without costs.
    flagged_per_1000, caught_per_1000, missed_per_1000 : Interval
        Of the positive class, in every thousand rows.

    Examples
    --------
    >>> from lopsided import compare
    >>> from lopsided.datasets import make_example
    >>> X, y = make_example("overlap")
    >>> found = compare(X, y, miss_cost=9, learners="logistic", samplers=[])
    >>> found.promise.saving_against_everybody.value > 0
    True
    """

    scores: Scores
    saving_against_nobody: Interval | None
    saving_against_everybody: Interval | None
    flagged_per_1000: Interval
    caught_per_1000: Interval
    missed_per_1000: Interval


def figures_of(promise: Promise, saving: Interval | None) -> dict[str, Interval]:
    """A promise as a model keeps it."""
    names = ("average_precision", "roc_auc", "precision", "recall")
    found = {name: getattr(promise.scores, name) for name in names}
    found |= {name: each for name, each in vars(promise).items() if name.endswith("_per_1000")}
    priced = {"cost": promise.scores.cost, "saving": saving}
    return found | {name: each for name, each in priced.items() if each is not None}

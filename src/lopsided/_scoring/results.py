"""Scores as users get them."""

from dataclasses import dataclass

from lopsided._scoring.intervals import Interval


@dataclass(frozen=True)
class Scores:
    """Scores on rows that the model never saw; with several classes, means over the classes.

    `calibration_error` is the mean gap between promised and seen rates in ten bins. `cost` is for
    one row, and is None where no costs were given.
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
    """What one way of deciding does for the positive class. `cost` is for one row, if priced."""

    flagged_per_1000: float
    precision: float
    recall: float
    f1: float
    cost: float | None


@dataclass(frozen=True)
class Promise:
    """What to expect of the recommended model on new rows, free of the luck of being chosen.

    Savings are for one row, and are None without costs. The counts are of the positive class.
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

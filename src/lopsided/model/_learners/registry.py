"""The built-in learners by name."""

from collections.abc import Callable
from typing import Any, NamedTuple

from lopsided.model._learners.boosting import Boosting
from lopsided.model._learners.forest import fit_forest
from lopsided.model._learners.kernel import fit_kernel
from lopsided.model._learners.linear import fit_logistic


class Learner(NamedTuple):
    """`most_rows` is the size beyond which it learns from a weighted sample.

    `in_trials` are the settings that differ in a fold, where time matters more than the last digit.
    """

    description: str
    fit: Callable[..., Any]
    settings: dict[str, Any]
    most_rows: int | None = None
    in_trials: dict[str, Any] = {}
    stops_early: bool = False

    @property
    def keeps_directions(self) -> bool:
        return self.fit in (fit_logistic, Boosting)


def _boosting(description: str, rate: float, **settings: Any) -> Learner:
    usual = {"rounds": 160, "rate": rate}
    return Learner(
        description, Boosting, usual | settings, None, {"rate": PACE * rate, "drawn": 4_000}, True
    )


def _forest(leaf: int) -> Learner:
    return Learner(
        "a randomised forest", fit_forest, {"trees": 60, "leaf": leaf}, 36_000, {"trees": 18}
    )


PACE = 2.0  # A fold's booster takes steps so much longer than the final one's.
_BOOSTING = "gradient boosting"

# Simplest first.
LEARNERS = {
    "logistic": Learner("logistic regression", fit_logistic, {"C": 1.0}, 30_000),
    "logistic-loose": Learner("logistic regression", fit_logistic, {"C": 10.0}, 30_000),
    "additive": _boosting("an additive model", 0.2, leaves=2, additive=True, bins=16, share=1),
    "boosting-quick": Learner(
        _BOOSTING, Boosting, {"rounds": 40, "rate": 0.15, "leaves": 10, "bins": 32, "drawn": 1_500}
    ),
    "boosting-shallow": _boosting(_BOOSTING, 0.075, leaves=4),
    "boosting": _boosting(
        _BOOSTING, 0.05, leaves=10, penalty=2, least_rows=10, share=0.25, ratios=True
    ),
    "boosting-random": _boosting(
        _BOOSTING, 0.05, leaves=16, penalty=2, least_rows=3, share=0.8, bins=256, is_random=True
    ),
    "boosting-ratios": _boosting(
        _BOOSTING, 0.05, leaves=20, penalty=2, least_rows=3, share=0.45, ratios=True, is_random=True
    ),
    "boosting-deep": _boosting(_BOOSTING, 0.05, leaves=48, penalty=0.5, least_rows=3),
    "forest": _forest(leaf=1),
    "forest-smooth": _forest(leaf=8),
    "kernel": Learner(
        "kernel logistic regression", fit_kernel, {"C": 300.0, "centres": 128}, 12_000
    ),
}

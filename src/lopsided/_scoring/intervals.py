"""Intervals from how a score moves as each block of rows is left out.

A score comes as *replicates*: its value on all rows, then without each block. Scores on the same
blocks can be subtracted, which pairs them. Groups and copies lie within one block, so they count
once. Nothing is drawn at random, and all replicates come from one pass over the rows.
"""

from dataclasses import dataclass
from math import inf, sqrt

import numpy as np
lazy from scipy.special import stdtrit

ERROR_RATE = 0.05


@dataclass(frozen=True)
class Interval:
    """An estimate and its 95% interval.

    Attributes
    ----------
    value, low, high : float
        The estimate, and the ends of its interval.

    Examples
    --------
    >>> Interval(0.5, 0.25, 0.75).times(100)
    Interval(value=50.0, low=25.0, high=75.0)
    """

    value: float
    low: float
    high: float

    def times(self, factor: float) -> Interval:
        """Give the same in another unit.

        Parameters
        ----------
        factor : float
            Above 0.

        Returns
        -------
        Interval
            With all three multiplied.
        """
        return Interval(factor * self.value, factor * self.low, factor * self.high)


def unseen_share(cases: float) -> float:
    """The largest share of cases that so many draws could have missed altogether."""
    return 1 - ERROR_RATE ** (1 / max(cases, 1))


@dataclass(frozen=True)
class Jackknife:
    """`inflation` multiplies variances, for the luck of training that test rows do not show."""

    degrees: int
    inflation: float

    def error(self, replicates: np.ndarray) -> float:
        return sqrt(self.inflation * max(len(replicates) - 2, 0) * _variance(replicates))

    def critical(self, tail: float = ERROR_RATE / 2) -> float:
        return float(stdtrit(self.degrees, 1 - tail))

    def plain(
        self,
        replicates: np.ndarray,
        bounds: tuple[float, float] = (-inf, inf),
        *,
        comparisons: int = 1,
        least_drop: float = 0.0,
    ) -> Interval:
        """Student's interval, with Bonferroni's allowance for several `comparisons`."""
        value = float(replicates[0])
        margin = self.critical(ERROR_RATE / 2 / comparisons) * self.error(replicates)
        low = value - max(margin, least_drop)
        return Interval(value, max(low, bounds[0]), min(value + margin, bounds[1]))

    def share(self, replicates: np.ndarray, cases: float) -> Interval:
        """Wilson's interval for a score from 0 to 1 that rests on so many `cases`.

        A few cases that all went well show no spread, so the low end allows for unseen ones.
        """
        value, error = min(max(float(replicates[0]), 0.0), 1.0), self.error(replicates)
        spread = value * (1 - value)
        size = spread / error**2 if min(spread, error) > 1e-12 else max(cases, 1)
        pull = self.critical() ** 2 / size
        middle = (value + pull / 2) / (1 + pull)
        margin = sqrt(pull * spread + pull**2 / 4) / (1 + pull)
        low = min(middle - margin, value * (1 - unseen_share(cases)))
        return Interval(value, max(low, 0.0), min(max(middle + margin, value), 1.0))

    def amount(self, replicates: np.ndarray, least_rise: float) -> Interval:
        """An interval for a sum of rare, positive terms, which errs further upwards than down."""
        value = float(replicates[0])
        margin = self.critical() * self.error(replicates)
        low = value**2 / (value + margin) if value else 0.0
        rise = margin * (1 + min(margin / value, 2) / 2) if value else 0.0
        return Interval(value, low, value + max(rise, least_rise))


def _variance(replicates: np.ndarray) -> float:
    return float(replicates[1:].var()) if len(replicates) > 1 else 0.0

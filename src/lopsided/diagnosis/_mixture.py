"""Tell wrong labels from overlap by where a class's rows rank among the others.

A rank is given as a normal deviate, so the other rows are standard normal whatever their shape.
Overlapping rows then form one bell that fades towards the others (the binormal model of ROC
analysis). Rows with a wrong label are the others in all but name, and add a standard normal bump.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
lazy from scipy.special import ndtr, ndtri

_EDGES = np.array([-1.3, -0.8, -0.3, 0.2, 0.6, 1, 1.4, 1.8, 2.2, 2.6, 3])
_SPREADS = np.array([0.4, 0.55, 0.7, 0.85, 1, 1.2, 1.5])
# The last edge and the widest bell of two tests. Real classes follow the bell only low down, but
# the high ranks tell most of a class that lies far off.
_TESTS = ((1.8, 1.2), (3, 1.5))
_SHARES = np.append(np.arange(0, 0.4, 0.005), np.arange(0.4, 0.96, 0.025))
_USUAL_SHARE = 0.1  # The mean of the prior.
_ONE_SIDED = 2.71  # Twice the log likelihood ratio at a 95% bound.


class Mixture(NamedTuple):
    """Of a class's rows, the `share` that rank like the others, and the `most` it can be.

    `evidence` is twice the log likelihood ratio against one bell.
    """

    share: float
    most: float
    evidence: float


def deviates(
    scores: np.ndarray, others: np.ndarray, weights: np.ndarray | None = None
) -> np.ndarray:
    """Where scores rank among the rising scores `others`, which may have `weights`."""
    below = np.append(0, (np.ones(len(others)) if weights is None else weights).cumsum())
    below *= len(others) / below[-1]
    ranks = below[others.searchsorted(scores, "left")] + below[others.searchsorted(scores, "right")]
    return ndtri((ranks + 1) / (2 * len(others) + 2))


@cache
def _log_chances(n_edges: int, widest: float) -> np.ndarray:
    """Of each bin, for each share of the bump and each bell."""
    edges = np.concatenate([[-np.inf], _EDGES[:n_edges], [np.inf]])
    grid = np.meshgrid(np.arange(0, 8, 0.05), _SPREADS[widest >= _SPREADS])
    means, spreads = (each.reshape(-1, 1) for each in grid)
    bump, bells = np.diff(ndtr(edges)), np.diff(ndtr((edges - means) / spreads))
    shares = _SHARES[:, None, None]
    return np.log(shares * bump + (1 - shares) * bells + 1e-12)


def fit_mixture(places: np.ndarray, cases: np.ndarray, n_others: int) -> Mixture:
    """For deviates that are ranks among `n_others` rows, each counting as so many `cases`."""
    usable = _EDGES[ndtr(-_EDGES) * n_others >= 3]
    low, high = (_fit(places, cases, usable[usable <= last], widest) for last, widest in _TESTS)
    return high if high.evidence > low.evidence + 1 else low


def _fit(places: np.ndarray, cases: np.ndarray, edges: np.ndarray, widest: float) -> Mixture:
    counts = np.bincount(edges.searchsorted(places), cases, len(edges) + 1)
    profile = 2 * (_log_chances(len(edges), widest) @ counts).max(axis=1)
    profile -= profile.max()
    belief = np.exp(profile / 2 - _SHARES / _USUAL_SHARE) * np.gradient(_SHARES)
    most = _SHARES[profile > -_ONE_SIDED].max()
    return Mixture(float(belief @ _SHARES / belief.sum()), float(most), float(-profile[0]))

"""Tell wrong labels from overlap by where a class's rows rank among the others.

A rank is given as a normal deviate, so the other rows are standard normal whatever their shape.
Overlapping rows then form one bell that fades towards the others (the binormal model of ROC
analysis). Rows with a wrong label are the others in all but name, and add a standard normal bump.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, ndtri

_EDGES = np.array([-1.0, -0.3, 0.3, 0.8, 1.3, 1.8, 2.3, 2.8])
_MEANS, _SPREADS = (
    grid.ravel()
    for grid in np.meshgrid(np.arange(0, 8, 0.2), [0.3, 0.5, 0.75, 1, 1.25, 1.5, 2, 2.5])
)
_SHARES = np.concatenate([[0, 0.005, 0.01, 0.02, 0.035, 0.05, 0.075], np.arange(0.1, 0.96, 0.05)])
_USUAL_SPREAD = 1.5


class Mixture(NamedTuple):
    share: float  # Of the class's rows, those distributed like the others.
    evidence: float  # Twice the log likelihood ratio against one bell of usual width.
    firm_evidence: float  # The same against a bell of any width.
    limit: float  # Below this deviate, a row is more likely from the bump than from the bell.


def deviates(scores: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Where scores rank among the rising scores `others`."""
    ranks = others.searchsorted(scores, "left") + others.searchsorted(scores, "right")
    return ndtri((ranks + 1) / (2 * len(others) + 2))


@cache
def _models(n_edges: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The chance of each bin under the bump, under each bell, and (as logs) under each mixture."""
    edges = np.concatenate([[-np.inf], _EDGES[:n_edges], [np.inf]])
    bump, bells = np.diff(ndtr(edges)), np.diff(ndtr((edges - _MEANS[:, None]) / _SPREADS[:, None]))
    shares = _SHARES[:, None, None]
    return bump, bells, np.log(shares * bump + (1 - shares) * bells + 1e-12)


def fit_mixture(places: np.ndarray, n_others: int) -> Mixture:
    """The likeliest mixture for these deviates, which are ranks among `n_others` rows."""
    edges = _EDGES[ndtr(-_EDGES) * n_others >= 1]
    bump, bells, logs = _models(len(edges))
    likelihood = 2 * logs @ np.bincount(edges.searchsorted(places), minlength=len(bump))
    usual = np.where(_SPREADS <= _USUAL_SPREAD, likelihood, -np.inf)
    at, bell = np.unravel_index(usual.argmax(), usual.shape)
    share, best = float(_SHARES[at]), usual[at, bell]
    from_bell = share * bump <= (1 - share) * bells[bell]
    first = int(from_bell.argmax()) if from_bell.any() else len(edges)
    limit = float(edges[first - 1]) if first else -np.inf
    return Mixture(share, float(best - usual[0].max()), float(best - likelihood[0].max()), limit)

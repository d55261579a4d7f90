"""Rows that are far from every cluster of every class."""

from typing import NamedTuple

import numpy as np
lazy from scipy.special import bdtrc

from lopsided.diagnosis._density_gaps import LEAST_CLUSTER
from lopsided.diagnosis._geometry import squared_distances
from lopsided.diagnosis._study import Study

_SAMPLE, _REFERENCE_ROWS = 1000, 20_000
_DEVIATIONS = 6
_TAIL_ROWS = 20
_GAP_EVIDENCE = 10  # Any one gap in an unbroken tail exceeds it about once in 3,000.
_LEAST_GAP = 1.2


class Outliers(NamedTuple):
    scores: np.ndarray  # Distance from the nearest cluster, in that cluster's usual distances.
    flagged: np.ndarray
    detached: np.ndarray  # Those too far out to be the end of a tail.
    columns: np.ndarray  # For those flagged, the column that is furthest out, or -1.


def find_outliers(study: Study, clusters: list[np.ndarray]) -> Outliers:
    centres, radii = _cluster_shapes(study, clusters)
    blocks = study.blocks(columns=study.measured)
    nearest = [(squared_distances(centres, block) / radii**2).min(axis=0) for block in blocks]
    scores = np.sqrt(np.concatenate(nearest))
    flagged, detached = study.is_far.copy(), study.is_far.copy()
    for code, members in enumerate(study.members):
        falling = np.sort(scores[members])[::-1]
        upper, middle = falling[len(falling) // 4], falling[len(falling) // 2]
        # A small class can look tight by chance, so assume at least a round Gaussian's spread.
        deviation = max((upper - middle) / 0.675, (2.5 * len(study.measured)) ** -0.5)
        limit = max(middle, 1) + _DEVIATIONS * deviation
        flagged[members] |= scores[members] > limit
        far = falling[falling > limit]
        others = np.sort(scores[study.others(code, _REFERENCE_ROWS)])
        count = _beyond_a_gap(falling, _exceptional(far, len(members), others))
        detached[members] |= scores[members] > falling[count]
    columns, rows = np.full(study.size, -1), np.flatnonzero(flagged)
    if len(rows):
        each = (_furthest(block, centres) for block in study.blocks(rows, study.measured))
        columns[rows] = study.sources[study.measured][np.concatenate(list(each))]
    for position, odd in study.odd_cells.items():
        is_further = odd.is_far & (odd.distances > scores)
        scores[is_further], columns[is_further] = odd.distances[is_further], position
    return Outliers(scores, flagged, detached, columns)


def _furthest(rows: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """The column in which each row is furthest from its nearest centre."""
    return np.abs(rows - centres[squared_distances(rows, centres).argmin(axis=1)]).argmax(axis=1)


def _cluster_shapes(study: Study, clusters: list[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """Each cluster's median, and its rows' median distance from that."""
    centres, radii = [], []
    for members, numbers in zip(study.members, clusters, strict=True):
        numbers = numbers if numbers.max() >= 0 else np.zeros_like(numbers)
        for cluster in np.flatnonzero(np.bincount(numbers + 1)[1:]):
            rows = study.features(members[numbers == cluster][:_SAMPLE], study.measured)
            centres.append(np.median(rows, axis=0))
            distances = np.linalg.norm(rows - centres[-1], axis=1)
            # Copies of the centre say nothing of how far the other rows usually lie.
            distances = distances[distances > 0]
            radii.append(np.median(distances) if len(distances) >= LEAST_CLUSTER else np.nan)
    known = np.array(radii, np.float32)[:, None]
    usual = 1 if np.isnan(known).all() else float(np.nanmedian(known))
    return np.array(centres), np.nan_to_num(known, nan=usual)


def _exceptional(far: np.ndarray, size: int, others: np.ndarray) -> np.ndarray:
    """For each of a class's falling scores, whether it has far more so high than other classes."""
    ahead, theirs = np.arange(len(far)), len(others) - others.searchsorted(far)
    return bdtrc(ahead, ahead + 1 + theirs, size / (size + len(others))) < 1e-3


def _beyond_a_gap(falling: np.ndarray, exceptional: np.ndarray) -> int:
    """How many of the highest scores lie beyond a gap that even a power-law tail would not leave.

    In such a tail, the i-th gap between logarithms, times i, is exponential with one mean (Renyi).
    The gaps further in estimate that mean, so heavy tails raise no alarm. A smaller gap will do
    where the rows beyond it are `exceptional`.
    """
    logs = np.log(np.maximum(falling[: 2 * len(falling) // 3], 1e-6))
    gaps = -np.diff(logs)
    weighted = gaps * np.arange(1, len(logs))
    for at in np.flatnonzero(gaps[: len(exceptional)] > np.log(_LEAST_GAP))[::-1]:
        inner = weighted[at + 1 : at + 1 + max(_TAIL_ROWS, at)]
        evidence = _GAP_EVIDENCE * max(1, _TAIL_ROWS / max(len(inner), 1)) ** 0.5
        evidence /= 3 if exceptional[at] else 1
        if len(inner) >= 3 and weighted[at] > evidence * inner.mean() > 0:
            return int(at) + 1
    return 0

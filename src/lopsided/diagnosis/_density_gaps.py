"""Density clusters without a radius: groups stay apart only across a density gap.

Ward's method cuts the rows into more pieces than there can be clusters. The nearest two groups
are then merged, again and again, unless their rows thin out significantly on the line between
them. One peak of any shape (long, bent, flat or heavy-tailed) thus ends as one cluster.
"""

from itertools import combinations

import numpy as np
lazy from scipy.cluster.hierarchy import fcluster, ward
lazy from scipy.special import bdtr

LEAST_CLUSTER = 5
_MOST_PIECES = 14
_SIGNIFICANCE = 5e-4
_DEEPEST_SHARE = 0.17  # The density in a gap, at most, as a share of the lower peak's.

# Windows on the line from one group's median, at 0, to the other's, at 1.
_STARTS, _STOPS = np.array(
    [pair for pair in combinations(np.arange(1, 10) / 10, 2) if pair[1] - pair[0] > 0.15]
).T[:, :, None]
_PEAK_REACH = np.array([0.03, 0.06, 0.1, 0.2, 0.3])


def cut_into_pieces(rows: np.ndarray) -> np.ndarray:
    count = min(_MOST_PIECES, len(rows) // LEAST_CLUSTER + 1)
    return fcluster(ward(rows), count, "maxclust") - 1


def merge_pieces(rows: np.ndarray, pieces: np.ndarray) -> np.ndarray:
    """For each piece, the number of a piece that stands for its cluster."""
    merged = np.arange(pieces.max() + 1)
    groups = [rows[pieces == piece] for piece in merged]
    centres = np.array([group.mean(axis=0) for group in groups])
    distances = np.linalg.norm(centres[:, None] - centres, axis=2)
    np.fill_diagonal(distances, np.inf)
    least = max(LEAST_CLUSTER, 0.02 * len(rows))
    untested = distances.copy()
    while untested.min() < np.inf:
        one, other = divmod(int(untested.argmin()), len(merged))
        small = min(len(groups[one]), len(groups[other])) < least
        if not small and _are_apart(groups[one], groups[other]):
            untested[one, other] = untested[other, one] = np.inf
            continue
        groups[one] = np.concatenate([groups[one], groups[other]])
        merged[merged == other] = one
        # A group is as near as its nearest piece, so a bent shape is joined link by link.
        distances[one] = distances[:, one] = np.minimum(distances[one], distances[other])
        distances[other] = distances[:, other] = distances[one, one] = np.inf
        for changed in (one, other):
            untested[changed] = untested[:, changed] = distances[changed]
    return merged


def _are_apart(first: np.ndarray, second: np.ndarray) -> bool:
    centres = first.mean(axis=0), second.mean(axis=0)
    within = np.concatenate([first - centres[0], second - centres[1]])
    scatter = within.T @ within
    # With few rows, a direction fitted freely would find a density gap in noise.
    ridge = scatter.trace() * 8 / len(within) + 1e-9
    direction = np.linalg.solve(scatter + ridge * np.eye(len(scatter)), centres[1] - centres[0])
    low, high = np.sort(first @ direction), np.sort(second @ direction)
    start, length = low[len(low) // 2], high[len(high) // 2] - low[len(low) // 2]
    if length <= 0:
        return False
    # A small cluster has too few rows to prove a density gap by counting, but may lie very far off.
    if length > (5 + 60 / len(within)) * max(low.std(), high.std()) and low[-1] < high[0]:
        return True
    # Two halves of a ring also thin out between them, so long groups side by side need more proof.
    longest = np.sqrt(np.linalg.eigvalsh(scatter)[-1] / len(within))
    alongside = np.linalg.norm(centres[1] - centres[0]) < 2.3 * longest
    places = (np.sort(np.concatenate([low, high])) - start) / length
    return _has_density_gap(places, _SIGNIFICANCE**2 if alongside else _SIGNIFICANCE)


def _has_density_gap(places: np.ndarray, significance: float) -> bool:
    """Under one peak, no window is thinner than both a window to its left and one to its right."""
    between = places.searchsorted(_STOPS) - places.searchsorted(_STARTS)
    widths = _STOPS - _STARTS
    proven = np.ones(len(widths), bool)
    for centre, room in ((0, _STARTS), (1, 1 - _STOPS)):
        peak = places.searchsorted(centre + _PEAK_REACH) - places.searchsorted(centre - _PEAK_REACH)
        deep = between / widths <= _DEEPEST_SHARE * peak / (2 * _PEAK_REACH)
        chance = bdtr(between, between + peak, widths / (widths + 2 * _PEAK_REACH))
        proven &= (deep & (chance < significance) & (room + 1e-9 > _PEAK_REACH)).any(axis=1)
        if not proven.any():
            return False
    return True

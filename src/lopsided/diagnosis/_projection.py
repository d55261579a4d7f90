"""A map of the rows that shows one class against the others."""

import numpy as np

from lopsided.diagnosis._geometry import Whitener, main_directions
from lopsided.diagnosis._study import Study
from lopsided.model._rows import draw_in

_SAMPLE = 1000


def project(study: Study, log_odds: np.ndarray | None) -> np.ndarray:
    """Across run the quick model's `log_odds`, or without those Fisher's discriminant. Up runs the
    direction in which the positive class spreads most. Long tails are drawn in.
    """
    plane = _linear_map(study, study.positive)
    if log_odds is not None:
        plane[:, 0] = log_odds
    low, middle, high = np.quantile(plane[study.shuffle.order[:_SAMPLE]], [0.1, 0.5, 0.9], axis=0)
    return draw_in((plane - middle) / np.where(high > low, (high - low) / 2.56, 1)).astype(
        np.float32
    )


def _linear_map(study: Study, code: int) -> np.ndarray:
    whitener = Whitener.of(study.features(study.others(code, _SAMPLE)))
    own = whitener.apply(study.features(study.members[code][: _SAMPLE // 2]))
    # Far rows count by direction only, so that a few of them cannot choose the view.
    lengths = np.linalg.norm(own, axis=1, keepdims=True) + np.float32(1e-9)
    own *= np.minimum(1, 2 * np.median(lengths) / lengths)
    across = own.mean(axis=0)[:, None]
    spread = main_directions(own - across.T, 2)
    # The first axes complete the pair when the class has too few rows to span a plane.
    spare = np.eye(len(across), 2, dtype=np.float32)
    axes = _first_two_orthogonal(np.hstack([across, spread, spare]))
    weights = whitener.pull_back(axes)
    weights[:, 1] *= np.sign(weights[np.abs(weights[:, 1]).argmax(), 1])
    return np.concatenate([block @ weights for block in study.blocks()]) - whitener.centre @ weights


def _first_two_orthogonal(candidates: np.ndarray) -> np.ndarray:
    """The second is 0 if the space has only one dimension."""
    axes, found = np.zeros((len(candidates), 2), np.float32), 0
    for candidate in candidates.T:
        rest = candidate - axes @ (candidate @ axes)
        if found < 2 and (length := np.linalg.norm(rest)) > 0.3 * np.linalg.norm(candidate) > 0:
            axes[:, found] = rest / length
            found += 1
    return axes

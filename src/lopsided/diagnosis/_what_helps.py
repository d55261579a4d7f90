"""What more rare rows, or fewer columns, would do for the quick model."""

from typing import NamedTuple

import numpy as np

from lopsided._folds.splits import Fold
from lopsided.diagnosis._quick.blend import QuickBlend
from lopsided.diagnosis._quick.model import Trial

_SHARES = (0.25, 0.5)
_FEW_ROWS = 400  # With fewer rare rows, each share is drawn twice.
_FADING = 0.6  # Of what the last two doublings gained, the next gains about so much.
_CLEARLY = 2.7  # Standard errors.


class Gain(NamedTuple):
    """Of average precision, with its standard error."""

    value: float
    error: float


def _replicates(blend: QuickBlend, scores: np.ndarray) -> np.ndarray:
    return blend.quick.replicates(Trial(scores, blend.gains), blend.groups)


def _gain(blend: QuickBlend, replicates: np.ndarray) -> Gain:
    return Gain(float(replicates[0]), blend.quick.jackknife(blend.groups).error(replicates))


def learning_curve(
    blend: QuickBlend, precision: float
) -> tuple[list[tuple[int, float]], Gain] | None:
    """Average precision by the count of rare rows, ending at `precision`; and the gain of twice as
    many. None if a part of them is too few to learn from.
    """
    truth, groups = blend.quick.truth, blend.groups
    places, parts = blend.quick.random().random(groups.max() + 1)[groups], []
    for share in _SHARES:
        draws = []
        for start in (0, 0.5) if truth.sum() < _FEW_ROWS else (0,):
            is_kept = ~truth | ((places + start) % 1 < share)
            folds = [Fold(x.train[is_kept[x.train]], x.test) for x in blend.folds]
            if all(map(blend.can_learn, folds)):
                draws.append(_replicates(blend, blend.trial(folds)))
        if not draws:
            return None
        parts.append(np.mean(draws, axis=0))
    whole = _replicates(blend, blend.by_leading_members)
    # Of a large class the model saw only a part, and the curve has flattened since.
    fading = _FADING * (truth.sum() / blend.marked.sum()) ** 0.5
    gain = _gain(blend, fading * (whole - parts[0]) / 2)
    points = zip((*_SHARES, 1), (*parts, whole), strict=True)
    curve = [
        (round(share * truth.sum()), float(np.clip(precision + each[0] - whole[0], 0, 1)))
        for share, each in points
    ]
    return curve, gain._replace(value=float(np.clip(gain.value, 0, (1 - precision) / 2)))


def idle_columns(blend: QuickBlend) -> tuple[list[int], Gain]:
    """The features that carry nothing, and what dropping such gains. Each fold finds its own."""
    cells, everything = blend.quick.cells, np.arange(len(blend.groups))
    scores = np.where(cells.is_category, cells.matrix, 0)
    numbers = np.digitize(cells.matrix, [-1.65, -0.9, -0.4, 0, 0.4, 0.9, 1.65])
    bins = np.where(cells.is_category, scores, numbers).astype(np.intp)

    def idle(rows: np.ndarray, gains: np.ndarray) -> list[int]:
        evidence = np.zeros(len(gains))
        found = _association(bins[rows], cells.matrix[rows], blend.quick.truth[rows])
        np.maximum.at(evidence, cells.sources, found)
        is_mute = evidence < _CLEARLY
        # A column may tell nothing alone and much with another, and then the trees use it.
        usual = np.median(gains[is_mute]) if is_mute.sum() > 4 else 0
        is_mute &= gains <= max(4 * usual, 0.015 * gains.sum())
        return [] if is_mute.all() else np.flatnonzero(is_mute).tolist()

    if not len(cells.sources) or not (found := idle(everything, blend.gains)):
        return [], Gain(0.0, 0.0)
    without = [idle(fold.train, blend.gains_in(at)) for at, fold in enumerate(blend.folds)]
    fewer = _replicates(blend, blend.trial(blend.folds, without))
    return found, _gain(blend, fewer - _replicates(blend, blend.by_leading_members))


def _association(bins: np.ndarray, matrix: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """For each column, in standard errors: by its trend, or by chi-square over its bins."""
    sizes = bins.max(axis=0) + 1
    starts, share = sizes.cumsum() - sizes, truth.mean()
    seen, own = (np.bincount((x + starts).ravel(), None, sizes.sum()) for x in (bins, bins[truth]))
    # A bin that expects less than a rare row or two is damped, as one row would be evidence.
    variances = seen * share * (1 - share)
    squares = np.add.reduceat((own - seen * share) ** 2 / (variances + 1), starts)
    freedom = np.maximum(np.add.reduceat(variances / (variances + 1), starts) - 1, 1)
    spread = 2 / (9 * freedom)  # Wilson and Hilferty's cube root.
    by_bins = (np.cbrt(squares / freedom) - 1 + spread) / np.sqrt(spread)
    errors = matrix.std(axis=0, dtype=float) * np.sqrt(len(truth) * share * (1 - share)) + 1e-9
    return np.maximum(by_bins, np.abs((truth - share) @ matrix) / errors)

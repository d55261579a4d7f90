"""Learn from a weighted sample of a large class, at little loss.

Most common rows are easy, and teach nothing that a few of them would not. A quick pilot model
finds the hard ones, which are the likelier to be kept. Each kept row weighs the inverse of its
chance, so the loss that a learner minimises is the whole table's, give or take noise.
"""

import numpy as np

from lopsided._data.sources import quota_rows
from lopsided.model._learners.linear import fit_logistic
from lopsided.model._predictors import from_log_odds
from lopsided.model._rows import Sample

_PILOT_ROWS = 1_000
_THINNED_RARE, _THINNED_LEAST, _THINNED_MOST = 700, 100, 5_000
_UNIFORM_SHARE = 0.4  # Of each quota, for the regions where the pilot is wrong.


def importance_subsample(sample: Sample, most_rows: int | None, seed: int) -> Sample:
    """About `most_rows` rows or fewer. Classes that are within their quota stay whole."""
    if most_rows is None or len(sample.codes) <= most_rows:
        return sample
    rows, chances = quota_rows(sample.codes, most_rows, seed)
    if len(sample.codes) > 3 * most_rows:
        errors = _pilot_errors(sample, seed)
        means = np.bincount(sample.targets, errors) / np.bincount(sample.targets)
        tilt = _UNIFORM_SHARE + (1 - _UNIFORM_SHARE) * errors / means[sample.targets]
        chances = np.where(chances < 1, np.minimum(chances * tilt, 1), 1)
        rows = np.flatnonzero(np.random.default_rng(seed).random(len(chances)) < chances)
    return sample.take(rows, chances)


def thinned(sample: Sample, seed: int) -> Sample:
    """A small table like this one, for a sampler: as far as can be, with the same shares."""
    counts = np.maximum(np.bincount(sample.codes), 1)
    share = min(1, _THINNED_RARE / max(counts.sum() - counts.max(), 1))
    chances = (np.clip(share * counts, _THINNED_LEAST, _THINNED_MOST) / counts).clip(max=1)
    if chances.min() == 1:
        return sample
    chances = chances[sample.codes]
    rows = np.flatnonzero(np.random.default_rng(seed).random(len(chances)) < chances)
    return sample.take(rows, None if np.allclose(chances, share) else chances / share)


def _pilot_errors(sample: Sample, seed: int) -> np.ndarray:
    rows, _ = quota_rows(sample.codes, max(_PILOT_ROWS, 50 * len(sample.classes)), seed + 1)
    pilot = fit_logistic(Sample(sample.matrix[rows], sample.targets[rows]), 0, C=0.1)
    probabilities = from_log_odds(
        sample.matrix @ pilot.weights.astype(np.float32) + pilot.intercept
    )
    return 1 + 1e-6 - probabilities[np.arange(len(sample.codes)), sample.targets]

"""Learn from a weighted sample of a large class, at little loss.

Most common rows are easy, and teach nothing that a few of them would not. A quick pilot model
finds the hard ones, which are the likelier to be kept. Each kept row weighs the inverse of its
chance, so the loss that a learner minimises is the whole table's, give or take noise.
"""

import numpy as np

from lopsided._data.sources import class_quota
from lopsided.model._learners import Sample, fit_logistic

_PILOT_ROWS = 1_000
_UNIFORM_SHARE = 0.4  # Of each quota, for the regions where the pilot is wrong.


def importance_subsample(sample: Sample, most_rows: int | None, seed: int) -> Sample:
    """About `most_rows` rows or fewer. Classes that are within their quota stay whole."""
    if most_rows is None or len(sample.codes) <= most_rows:
        return sample
    random = np.random.default_rng(seed)
    chances = _uniform_chances(sample, most_rows)
    if len(sample.codes) > 3 * most_rows:
        errors = _pilot_errors(sample, random)
        means = np.bincount(sample.targets, errors) / np.bincount(sample.targets)
        tilt = _UNIFORM_SHARE + (1 - _UNIFORM_SHARE) * errors / means[sample.targets]
        chances = np.where(chances < 1, np.minimum(chances * tilt, 1), 1)
    rows = np.flatnonzero(random.random(len(chances)) < chances)
    weights = 1 / chances[rows] * (1 if sample.weights is None else sample.weights[rows])
    return Sample(sample.matrix[rows], sample.codes[rows], weights)


def _uniform_chances(sample: Sample, most_rows: int) -> np.ndarray:
    """Each row's chance when all classes have one quota, raised until the total is reached."""
    counts = np.bincount(sample.targets)
    return np.minimum(class_quota(counts, most_rows) / counts, 1)[sample.targets]


def _pilot_errors(sample: Sample, random: np.random.Generator) -> np.ndarray:
    chances = _uniform_chances(sample, max(_PILOT_ROWS, 50 * len(sample.classes)))
    rows = np.flatnonzero(random.random(len(chances)) < chances)
    pilot = fit_logistic(Sample(sample.matrix[rows], sample.targets[rows]), 0, 0.25, C=0.1)
    probabilities = pilot.predict_proba(sample.matrix)
    return 1 + 1e-6 - probabilities[np.arange(len(chances)), sample.targets]

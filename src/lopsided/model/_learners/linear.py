"""Logistic regression."""

import numpy as np

from lopsided.model._logistic import fit_by_lbfgs, fit_by_newton
from lopsided.model._predictors import Linear, count_outputs
from lopsided.model._rows import Sample

_NARROW = 40  # With more columns, each is held more tightly.
_NEWTON_WIDTH = 150  # Its steps are few, but grow dear with the columns and the classes.


def fit_logistic(sample: Sample, seed: int, *, C: float) -> Linear:
    """A column whose slope goes against its direction is left out."""

    layout, outputs = sample.columns, count_outputs(len(sample.classes))
    is_used = layout.is_used
    weights, share = np.zeros((len(is_used), outputs)), sample.shares[1]
    while is_used.any():
        by_newton = outputs == 1 and is_used.sum() <= _NEWTON_WIDTH
        fit, steps = (fit_by_newton, 15) if by_newton else (fit_by_lbfgs, 100)
        # The gradient is a mean over all rows, so it is small from the start if a class is rare.
        tol, held = min(1e-3, 5e-3 * sample.shares.min()), C * min(1, _NARROW / is_used.sum())
        matrix = sample.matrix.compress(is_used, axis=1).astype(np.float32, copy=False)
        weights[is_used], intercept = fit(matrix, sample.targets, sample.weights, held, tol, steps)
        if not (is_wrong := weights[:, 0] * layout.signs < 0).any():
            return Linear(weights, intercept)
        is_used, weights[is_wrong] = is_used & ~is_wrong, 0
    return Linear(weights, np.log([share / (1 - share)]))

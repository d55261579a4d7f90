"""Kernel logistic regression."""

import numpy as np
lazy from scipy.linalg import cholesky, solve_triangular

from lopsided.model._learners.boosting import Boosting
from lopsided.model._logistic import fit_by_lbfgs, fit_by_newton
from lopsided.model._predictors import Kernel, Linear, rbf_kernel
from lopsided.model._rows import Sample


def fit_kernel(sample: Sample, seed: int, *, C: float, centres: int) -> Kernel:
    """Kernel logistic regression, by Nystrom's approximation, on columns weighed by their use.

    It draws the smooth, slanted borders that trees and straight lines both miss.
    """

    pilot = Boosting(sample, seed, rounds=30, rate=0.15, leaves=8)
    gains, spread = pilot.gains() + 1e-9, sample.matrix.std(axis=0, dtype=float)
    scale = np.sqrt(gains / gains.mean() + 0.05) / np.maximum(spread, 0.2)
    scale /= np.sqrt(2 * ((spread * scale) ** 2).sum()) or 1
    rows, random = sample.matrix * scale, np.random.default_rng(seed)
    each = max(2, centres // len(sample.classes))
    by_class = (rows[sample.codes == code] for code in sample.classes)
    places = np.vstack(
        [_drawn_like(own if own[2:].size else rows, each, random) for own in by_class]
    )
    overlaps = rbf_kernel(places, places) + 1e-4 * np.eye(len(places))
    whiten = solve_triangular(cholesky(overlaps), np.eye(len(places)))
    # Newton's method needs few steps, but with several classes each is dear.
    fit, steps = (fit_by_newton, 15) if len(sample.classes) == 2 else (fit_by_lbfgs, 100)
    matrix, tol = rbf_kernel(rows, places) @ whiten, 1e-3 * sample.shares.min()
    slopes, intercept = fit(matrix, sample.targets, sample.weights, C, tol, steps)
    return Kernel(scale, places, Linear(whiten @ slopes, intercept))


def _drawn_like(rows: np.ndarray, count: int, random: np.random.Generator) -> np.ndarray:
    """Gaussian points with the rows' mean and covariance. Real rows would end up in the file."""
    middle = rows.mean(axis=0)
    return middle + random.normal(size=(count, len(rows))) @ (rows - middle) / len(rows) ** 0.5

"""Our Newton solver against scikit-learn's L-BFGS."""

import numpy as np
import pytest
from scipy.special import expit

from lopsided.model._logistic import fit_by_lbfgs, fit_by_newton


@pytest.mark.parametrize("seed", range(12))
def test_newton_finds_the_same_minimum(seed):
    random = np.random.default_rng(seed)
    matrix = random.normal(size=(400, 1 + seed)) * random.uniform(0.2, 4, 1 + seed)
    matrix[:, -1] = matrix[:, 0] if seed % 3 else matrix[:, -1]
    targets = (random.random(400) < expit(matrix[:, 0] - 2)).astype(int)
    weights = random.uniform(0.1, 30, 400) if seed % 2 else None
    given = matrix, targets, weights, 10.0 ** (seed % 4 - 2), 1e-9
    for ours, theirs in zip(fit_by_newton(*given, 50), fit_by_lbfgs(*given, 5000), strict=True):
        np.testing.assert_allclose(ours, theirs, atol=2e-3)


def test_classes_that_a_line_separates_get_finite_slopes():
    matrix = np.linspace(-50, 50, 200)[:, None]
    slopes, intercept = fit_by_newton(matrix, (matrix[:, 0] > 45).astype(int), None, 300, 1e-9, 60)
    assert -intercept[0] / slopes[0, 0] == pytest.approx(45, abs=0.3)

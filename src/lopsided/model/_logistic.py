"""Logistic regression with a ridge penalty. `C` is scikit-learn's: the inverse of its strength."""

from typing import Any

import numpy as np
lazy from sklearn.linear_model import LogisticRegression

from lopsided._runtime.odds import expit, logit, softplus

_MOST_HALVINGS = 20


def fit_by_lbfgs(
    matrix: Any, targets: np.ndarray, weights: np.ndarray | None, C: float, tol: float, steps: int
) -> tuple[np.ndarray, np.ndarray]:
    """Slopes, with a column for each class or for the second of two, and intercepts."""
    model = LogisticRegression(solver="lbfgs", tol=tol, max_iter=steps)
    # The penalty is `C` up to scikit-learn 1.9, and `alpha` after.
    model.set_params(**({"alpha": 1 / C} if hasattr(model, "alpha") else {"C": C}))
    model.fit(matrix, targets, sample_weight=weights)
    return model.coef_.T, model.intercept_.astype(np.float64)


def fit_by_newton(
    matrix: Any, targets: np.ndarray, weights: np.ndarray | None, C: float, tol: float, steps: int
) -> tuple[np.ndarray, np.ndarray]:
    """The same for two classes and few columns. It ends once no mean gradient is over `tol`.

    scikit-learn has this solver too, but importing it takes an eighth of a small report.
    """
    design = np.ones((len(matrix), matrix.shape[1] + 1))
    design[:, :-1] = matrix
    weights = np.ones(len(targets)) if weights is None else weights
    ridge = np.append(np.full(matrix.shape[1], 1 / C), 0)

    def loss(point: np.ndarray, scores: np.ndarray) -> float:
        return float(weights @ (softplus(scores) - targets * scores) + ridge @ point**2 / 2)

    point = np.append(np.zeros(matrix.shape[1]), logit(np.average(targets, weights=weights)))
    least = loss(point, scores := np.full(len(targets), point[-1]))
    for _ in range(steps):
        chances = expit(scores)
        gradient = (weights * (chances - targets)) @ design + ridge * point
        if np.abs(gradient).max() <= tol * weights.sum():
            break
        scaled = design * np.sqrt(weights * chances * (1 - chances))[:, None]
        step = np.linalg.solve(scaled.T @ scaled + np.diag(ridge + 1e-10), gradient)
        for _ in range(_MOST_HALVINGS):
            if (found := loss(point - step, moved := design @ (point - step))) <= least:
                point, scores, least = point - step, moved, found
                break
            step /= 2
    return point[:-1, None], point[-1:]

"""Between probabilities and log-odds. SciPy has these, but scoring would wait for its import."""

from typing import Any

import numpy as np


def expit(log_odds: Any) -> Any:
    with np.errstate(over="ignore"):
        return 1 / (1 + np.exp(-log_odds))


def logit(probability: Any) -> Any:
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.log(np.divide(probability, 1 - probability))


def softmax(scores: np.ndarray) -> np.ndarray:
    """Along each line."""
    powers = np.exp(scores - scores.max(axis=1, keepdims=True))
    return powers / powers.sum(axis=1, keepdims=True)


def softplus(log_odds: np.ndarray) -> np.ndarray:
    """The log loss of a negative row. `np.logaddexp(0, x)` is not vectorised, and is far slower."""
    return np.maximum(log_odds, 0) + np.log1p(np.exp(-np.abs(log_odds)))

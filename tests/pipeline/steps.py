"""Small steps that show what a pipeline gave them."""

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin


class Recorder(ClassifierMixin, BaseEstimator):
    def fit(self, X, y, sample_weight=None, groups=None, X_val=None):
        self.classes_ = np.unique(y)
        self.X_, self.y_ = np.asarray(X), np.asarray(y)
        self.weights_, self.groups_, self.X_val_ = sample_weight, groups, X_val
        return self

    def predict(self, X):
        return np.full(len(X), self.classes_[0])


class Reverse(BaseEstimator):
    """Someone else's sampler, which says nothing about its rows."""

    def fit_resample(self, X, y):
        self.token_ = np.random.default_rng().random()
        return X[::-1], y[::-1]


class EveryOther(BaseEstimator):
    def fit_resample(self, X, y):
        self.sample_indices_ = np.arange(len(y))[::-2]
        return X[self.sample_indices_], y[self.sample_indices_]


class ReverseWithWeights(BaseEstimator):
    def __init__(self, as_dict=False):
        self.as_dict = as_dict

    def fit(self, X, y, sample_weight=None):
        return self

    def fit_resample(self, X, y, sample_weight=None):
        weights = sample_weight[::-1]
        return X[::-1], y[::-1], {"sample_weight": weights} if self.as_dict else weights


def numbered_table(n_rows=60):
    """X, y and weights, where a row's weight is also its first column."""
    random = np.random.default_rng(0)
    weights = np.arange(1.0, n_rows + 1)
    y = random.permutation(np.arange(n_rows) % 5 == 0).astype(int)
    return np.column_stack([weights, random.normal(size=n_rows) + 2 * y]), y, weights

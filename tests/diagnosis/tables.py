"""Small tables and shortcuts for the tests of `diagnose`."""

import numpy as np


def blobs(rare=100, common=1000, width=4, gap=8.0, seed=0):
    """Two Gaussians `gap` apart along the diagonal. The rare class, 1, comes first."""
    y = (np.arange(rare + common) < rare).astype(int)
    X = np.random.default_rng(seed).normal(size=(len(y), width))
    return X + y[:, None] * gap / width**0.5, y


def serious(found):
    return {each.code for each in found.findings if each.severity != "info"} - {"imbalance"}


def finding(found, code):
    return next(each for each in found.findings if each.code == code)

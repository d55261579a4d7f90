"""Random generators and seeded estimators, whose streams are those of scikit-learn."""

from numbers import Integral

import numpy as np
from numpy.random.bit_generator import ISeedSequence
from numpy.typing import DTypeLike
from sklearn.base import BaseEstimator, clone
from sklearn.utils import check_random_state

from lopsided._runtime.typing import Seed

SEED_LIMIT = 2**31 - 1
_STATE = np.ones(624, np.uint32)


class _Unseeded(ISeedSequence):
    def generate_state(self, n_words: int, dtype: DTypeLike = np.uint32) -> np.ndarray:
        return _STATE


def generator(random_state: Seed) -> np.random.RandomState:
    """What `check_random_state` gives, without first hashing entropy that a seed would replace."""
    if not isinstance(random_state, Integral):
        return check_random_state(random_state)
    rng = np.random.RandomState(np.random.MT19937(_Unseeded()))
    rng.seed(int(random_state))
    return rng


def seeded_clone(estimator: BaseEstimator, rng: np.random.RandomState) -> BaseEstimator:
    """A copy with every `random_state` in it drawn from `rng`, in the order of their names."""
    names = sorted(
        name for name in estimator.get_params() if name.split("__")[-1] == "random_state"
    )
    return clone(estimator).set_params(**{name: rng.randint(SEED_LIMIT) for name in names})

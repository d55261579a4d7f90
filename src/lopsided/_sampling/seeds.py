"""Random generators and seeded estimators, whose streams are those of scikit-learn."""

from numbers import Integral
from typing import Any

import numpy as np
from numpy.random.bit_generator import ISeedSequence
from sklearn.base import clone
from sklearn.utils import check_random_state

_STATE = np.ones(624, np.uint32)


class _Unseeded(ISeedSequence):
    def generate_state(self, n_words: int, dtype: Any = np.uint32) -> np.ndarray:
        return _STATE


def generator(random_state: Any) -> np.random.RandomState:
    """What `check_random_state` gives, without first hashing entropy that a seed would replace."""
    if not isinstance(random_state, Integral):
        return check_random_state(random_state)
    rng = np.random.RandomState(np.random.MT19937(_Unseeded()))  # type: ignore[arg-type]
    rng.seed(int(random_state))
    return rng


def seeded_clone(estimator: Any, rng: np.random.RandomState) -> Any:
    """A copy with every `random_state` in it drawn from `rng`, in the order of their names."""
    names = sorted(
        name for name in estimator.get_params() if name.split("__")[-1] == "random_state"
    )
    return clone(estimator).set_params(**{name: rng.randint(2**31 - 1) for name in names})

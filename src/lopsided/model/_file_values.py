"""Arrays from a model file, of the shapes and ranges that they must have."""

from typing import Any

import numpy as np

from lopsided.model._rule import Rule


def floats(data: Any, *shape: int) -> np.ndarray:
    array = np.array(data, np.float64)
    require(array.shape == shape and np.isfinite(array).all())
    return array


def places(data: Any, count: int, least: int = 0) -> np.ndarray:
    array = np.array(data, np.int32)
    require(array.ndim == 1 and ((array >= least) & (array < count)).all())
    return array


def require(condition: Any) -> None:
    if not condition:
        raise ValueError("The parts of the model do not fit together.")


def rule_from(data: dict[str, Any]) -> Rule:
    threshold = data["threshold"]
    return Rule(None if threshold is None else float(threshold), float(data["min_saving"]))

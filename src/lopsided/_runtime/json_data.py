"""Results as data that strict JSON can hold."""

import math
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np


def json_data(value: Any) -> Any:
    if isinstance(value, np.generic):
        value = value.item()
    if is_dataclass(value):
        names = (each.name for each in fields(value) if not each.name.startswith("_"))
        return {name: json_data(getattr(value, name)) for name in names}
    if isinstance(value, Mapping):
        return {str(key): json_data(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [json_data(each) for each in value]
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    return value if value is None or isinstance(value, str | int) else str(value)

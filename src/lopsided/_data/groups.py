"""The subject that each row belongs to, from a column that names it."""

import numpy as np

from lopsided._data.base import Column
from lopsided._data.names import loose_key


def group_codes(column: Column) -> np.ndarray:
    """A number for each group, the same in every container. A blank is a group of its own."""
    codes, values = column.levels()
    spelled = [loose_key(value) for value in values]
    places = {key: place for place, key in enumerate(sorted(set(spelled) - {""}))}
    codes = np.array([*(places.get(each, -1) for each in spelled), -1])[codes]
    return np.unique(
        np.where(codes < 0, len(places) + np.arange(len(codes)), codes), return_inverse=True
    )[1]

"""New rows between given pairs of rows."""

from dataclasses import replace

import numpy as np

from lopsided._data import View
from lopsided._plan import Blend


def blend_pairs(
    view: View, pool: np.ndarray, base: np.ndarray, neighbor: np.ndarray, gap: np.ndarray
) -> Blend:
    """There is no neighbourhood to vote, so categories follow the nearer parent."""
    rows = Blend(pool=pool, base=base, neighbor=neighbor, gap=gap)
    donors = dict.fromkeys(view.categorical, rows.nearer) | dict.fromkeys(view.ignored, base)
    return replace(rows, donors=donors)

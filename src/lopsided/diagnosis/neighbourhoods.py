"""The classes around every row, exactly."""

from typing import NamedTuple

import numpy as np

from lopsided._neighbors import ClassSearch, nearest_between
from lopsided.diagnosis.study import Study


class Neighbourhoods(NamedTuple):
    k: int
    classes: np.ndarray  # Those of each row's k nearest others, nearest first.
    own: np.ndarray  # How many of them are of the row's own class.
    nearest_other: np.ndarray
    other_distance: np.ndarray

    @property
    def overlap(self) -> np.ndarray:
        return (self.own > 0) & (self.own < self.k)

    @property
    def noise(self) -> np.ndarray:
        return self.own == 0

    @property
    def types(self) -> np.ndarray:
        """Positions in ROW_TYPES. Of 5, safe is 4 or 5 own, borderline 2 or 3, and rare 1."""
        tenths = 10 * self.own
        return (tenths <= 7 * self.k).astype(np.int8) + (tenths <= 3 * self.k) + (tenths == 0)


def find_neighbourhoods(study: Study, k: int) -> Neighbourhoods:
    every = np.arange(study.size)
    squared, rows = ClassSearch(study.points, study.classes, k).neighbors(every)
    classes = study.classes[rows]
    foreign = classes != study.classes[:, None]
    first, own = foreign.argmax(axis=1), k - foreign.sum(axis=1)
    nearest, distance = rows[every, first], squared[every, first]
    # Only the rows whose lists hold no other class need a second search.
    unseen = every[own == k]
    for code in np.unique(study.classes[unseen]):
        asked = unseen[study.classes[unseen] == code]
        found = nearest_between(study.points, every[study.classes != code], asked, 1)
        nearest[asked], distance[asked] = found.rows[:, 0], found.squared[:, 0]
    return Neighbourhoods(k, classes, own, nearest, np.sqrt(distance))

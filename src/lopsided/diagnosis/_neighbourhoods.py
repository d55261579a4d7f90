"""The classes around every row, exactly."""

from typing import NamedTuple

import numpy as np

from lopsided._neighbors import mixed_lists, nearest_between
from lopsided.diagnosis._study import Study

# Rare rows times common ones. Each common row may have to meet a few times as many as are rare.
_MOST_PAIRS = 2e10
_N2_WHOLE, _N2_SAMPLE = 2000, 1000


class Neighbourhoods(NamedTuple):
    """Unless the dataset `lists_rows`, only the `n2_rows` are sure of their `nearest_other`."""

    k: int
    own: np.ndarray  # For each row studied, how many of its k nearest are of its own class.
    nearest_other: np.ndarray  # A row of the whole table.
    other_class: np.ndarray
    other_distance: np.ndarray
    own_distance: np.ndarray  # To the nearest of its class; NaN if this search did not find that.
    tally: np.ndarray  # For each class of the whole table, its rows with 0, 1, ... k own.
    misread: np.ndarray  # For each class, the share of rows whose nearest is of another.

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
    whole, totals = study.whole, np.array(study.whole.counts)
    exact = not study.is_sample or float(totals[:-1].sum()) * totals[-1] <= _MOST_PAIRS
    if study.is_sample:
        study.note(_sample_note(study, exact))
    asked = np.full(len(whole.classes), exact)
    asked[whole.rows] = True
    measured = whole.rows[_measured_rows(study)]
    rows, (squared, found) = mixed_lists(whole.points, whole.classes, totals, k, asked, measured)
    classes = whole.classes[rows].astype(np.int64)
    foreign = whole.classes[found] != classes[:, None]
    own_count, n_asked = k - foreign.sum(axis=1), totals if exact else np.array(study.counts)
    tally = np.bincount(classes * (k + 1) + own_count, minlength=len(totals) * (k + 1))
    tally = np.rint(tally.reshape(-1, k + 1) * (totals / n_asked)[:, None]).astype(np.int64)
    tally[:, k] = np.maximum(totals - tally[:, :k].sum(axis=1), 0)
    misread = np.bincount(classes, foreign[:, 0], len(totals)) / n_asked

    places = whole.rows.searchsorted(rows)
    lines = np.flatnonzero(whole.rows.take(places, mode="clip") == rows)
    places, first = places[lines], foreign[lines].argmax(axis=1)
    own, nearest, distance = np.full(study.size, k), np.empty_like(whole.rows), np.empty(study.size)
    own[places] = own_count[lines]
    nearest[places], distance[places] = found[lines, first], squared[lines, first]
    within = np.full(study.size, np.nan)
    within[places] = np.fmin.reduce(np.where(foreign[lines], np.nan, squared[lines]), axis=1)
    # Only the rows whose lists hold no other class need a second search.
    unseen = np.flatnonzero(own == k)
    for code in np.unique(study.classes[unseen]):
        chosen = unseen[study.classes[unseen] == code]
        others = np.flatnonzero(whole.classes != code)
        second = nearest_between(whole.points, others, whole.rows[chosen], 1)
        nearest[chosen], distance[chosen] = second.rows[:, 0], second.squared[:, 0]
    other_class = whole.classes[nearest]
    return Neighbourhoods(
        k, own, nearest, other_class, np.sqrt(distance), np.sqrt(within), tally, misread
    )


def _measured_rows(study: Study) -> np.ndarray:
    """Those whose nearest rows matter, and not only the classes of those."""
    largest = len(study.counts) - 1
    needs_all = study.dataset.lists_rows or largest > 1
    rare = np.flatnonzero(study.classes != largest) if needs_all else n2_rows(study, 0)
    return np.union1d(rare, n2_rows(study, largest))


def n2_rows(study: Study, code: int) -> np.ndarray:
    members = study.members[code]
    return members if len(members) <= _N2_WHOLE else members[:_N2_SAMPLE]


def _sample_note(study: Study, exact: bool) -> str:
    counts = "outliers, clusters and misplaced rows"
    return (
        f"The table is too large to hold, so {study.counts[-1]:,} random rows of class "
        f"{study.labels[-1]!r} stand for its {study.whole.counts[-1]:,}, and its counts of "
        f"{counts if exact else 'row types, overlap, noise, ' + counts} are estimates. "
        "Neighbours were searched among all rows."
    )

"""The rows worth a second look, and the cells that speak against each."""

from typing import NamedTuple

import numpy as np

from lopsided._data.schema import Schema
from lopsided._runtime.messages import joined, quoted
from lopsided.diagnosis._measures import Measures

_LEAST_CHANCE = 0.05
_MOST_EXPLAINED, _MOST_COLUMNS = 3_000, 3


class Suspects(NamedTuple):
    """`entries` are rows, most suspicious first. The first `doubted` may be mislabelled,
    and the others are far out.

    For each, `places` has the features that say so most, or -1, and `cells` their values.
    """

    entries: np.ndarray
    doubted: int
    places: np.ndarray
    cells: np.ndarray
    schema: Schema

    def evidence(self, rank: int) -> tuple[tuple[str, ...], str]:
        """The columns, and their cells in words."""
        names, places = list(self.schema.types), self.places[rank]
        found = {
            names[at]: cell for at, cell in zip(places, self.cells[rank], strict=True) if at >= 0
        }
        words = [f"{quoted(name)} = {self.schema.spelled(name, x)}" for name, x in found.items()]
        return tuple(found), joined(words)


def find_suspects(measures: Measures) -> Suspects:
    study, outliers, dataset = measures.study, measures.outliers, measures.study.dataset
    order = study.shuffle.order  # Ties then fall alike in any order of the rows.
    doubted, far = order[measures.chances[order] >= _LEAST_CHANCE], order[outliers.flagged[order]]
    doubted = doubted[np.argsort(-measures.chances[doubted], kind="stable")]
    far = far[~np.isin(far, doubted)]
    far = far[np.lexsort((-outliers.scores[far], study.classes[far] != study.positive))]
    entries = np.concatenate([doubted, far])

    positions = np.full((len(entries), _MOST_COLUMNS), -1)
    positions[len(doubted) :, 0] = outliers.columns[far]
    for code, (blend, _, _, _) in measures.learnt.items():
        ranks = np.flatnonzero(measures.doubted_by[doubted[:_MOST_EXPLAINED]] == code)
        if len(ranks) and blend.dataset.features:
            rows = doubted[ranks]
            against = blend.contributions(rows) * np.where(blend.marked[rows], -1, 1)[:, None]
            leading = np.argsort(-against, axis=1)[:, :_MOST_COLUMNS]
            sizes = np.take_along_axis(against, leading, axis=1)
            found = np.where(
                sizes > sizes[:, :1].clip(0) / 4, np.take(blend.dataset.features, leading), -1
            )
            positions[ranks, : found.shape[1]] = found
    places = np.full(len(study.profiles) + 1, -1)
    places[dataset.features] = np.arange(len(dataset.features))
    places = places[positions]
    cells = dataset.values[entries[:, None], places] if dataset.features else 0.0 * places
    return Suspects(entries, len(doubted), places, cells, dataset.schema)

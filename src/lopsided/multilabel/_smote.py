"""SMOTE for rows with several labels."""

from typing import Any

import numpy as np
from scipy import sparse

from lopsided._data import View
from lopsided._plan import Blend, Plan, Take
from lopsided._runtime.parameters import one_of, whole
from lopsided._runtime.threads import in_threads, thread_count
from lopsided._runtime.typing import NeighborsLike
from lopsided._sampling.fields import Searching, Seeded, Synthesising, constructor
from lopsided._sampling.finder import NEIGHBORS, Finder
from lopsided._sampling.sampler import check_output_fits, warn
from lopsided._sampling.seeds import generator
from lopsided.multilabel._label_sets import LabelSets, MultilabelSampler
from lopsided.over_sampling._interpolation import Neighborhoods, draw_from_each, neighborhoods


@constructor
class MLSMOTE(Synthesising, Searching, Seeded, MultilabelSampler):
    """For each rare label, step from each of its rows towards a neighbour that has it too.

    A label is rare if its IRLbl is above the MeanIR. Cells are made as in SMOTE, from input rows
    only. From Charte, Rivera, del Jesus and Herrera, "MLSMOTE", 2015.

    Parameters
    ----------
    k_neighbors : int or estimator, default=5
        How many neighbours a row may step towards. They vote on its labels too.
    labels : {"ranking", "union", "intersection"}, default="ranking"
        A new row has the labels of most, any or all of its starting row and that row's neighbours.
    n_per_row : int, default=1
        How many new rows start from each row of a rare label.
    {random_state}
    {metric}
    {scale}
    {passthrough}
    {one_hot}
    {keep_index}

    Attributes
    ----------
    rare_labels_ : ndarray of int
        The columns of y that were rare.
    {provenance_}

    Examples
    --------
    >>> X, y = [[0.0], [1.0], [5.0], [6.0], [7.0]], [[0, 1], [0, 1], [1, 0], [1, 0], [1, 0]]
    >>> MLSMOTE(k_neighbors=1, random_state=0).fit_resample(X, y)[1][5:]
    [[0, 1], [0, 1]]
    """

    _rules = {
        "k_neighbors": NEIGHBORS,
        "labels": one_of("ranking", "union", "intersection"),
        "n_per_row": whole(1),
    }

    k_neighbors: NeighborsLike = 5
    labels: str = "ranking"
    n_per_row: int = 1

    def _resample(self, view: View, sets: LabelSets) -> tuple[Plan, Any]:
        rng = generator(self.random_state)
        if lone := [sets.table.name_of(at) for at in sets.rare if sets.counts[at] == 1]:
            warn(f"No rows are made for {len(lone)} label(s) of one row, such as {lone[0]!r}.")
        grown = [at for at in sets.rare.tolist() if sets.counts[at] > 1]
        check_output_fits(view.table, int(sets.counts[grown].sum()) * self.n_per_row)
        blocks, marks = [], []

        def searched(pool: np.ndarray) -> Neighborhoods:
            return neighborhoods(Finder(self.k_neighbors), pool, view.points(pool))

        # Many small searches share the cores better than each does alone.
        pools = list(map(sets.rows_with, grown))
        for near in in_threads(searched, pools, worthwhile=len(pools) > thread_count()):
            block = draw_from_each(view, near, np.full(len(near.pool), self.n_per_row), rng)
            assert isinstance(block, Blend)
            voters = near.pool[np.column_stack([near.seeds, near.neighbors])]
            blocks.append(block)
            marks.append(self._voted(sets, voters)[block.base])
        return Plan(Take(range(view.table.n_rows)), *blocks), sets.followed_by(marks)

    def _voted(self, sets: LabelSets, voters: np.ndarray) -> sparse.csr_matrix:
        count, size = voters.shape
        starts, ones = np.arange(count + 1) * size, np.ones(voters.size, np.int32)
        ballots = sparse.csr_matrix((ones, voters.ravel(), starts), (count, sets.table.n_rows))
        least = {"ranking": size // 2 + 1, "union": 1, "intersection": size}[self.labels]
        return ballots @ sets.marks >= least

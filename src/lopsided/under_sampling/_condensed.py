"""Keeping the rows that a nearest-neighbour classifier cannot do without."""

from numbers import Integral

import numpy as np
from sklearn.base import BaseEstimator, clone
lazy from sklearn.neighbors import KNeighborsClassifier

from lopsided._data import Labels, Points
from lopsided._plan import Plan, Take
from lopsided._runtime.parameters import either, has_methods, optional, whole
from lopsided._runtime.threads import spans
from lopsided._runtime.typing import NeighborsLike
from lopsided._sampling.fields import (
    Searching,
    Seeded,
    Targeted,
    Threaded,
    constructor,
)
from lopsided._sampling.sampler import Task
from lopsided._sampling.seeds import generator
from lopsided.under_sampling._selection import class_by_class, targeted
from lopsided.under_sampling._tomek import without_links
from lopsided.under_sampling.base import BaseCleaningSampler
lazy from lopsided._neighbors import nearest_between, reduce_distances

_BATCH = 256


class _Store:
    """The rarest class and some rows of another, which classify the rest of that other by vote."""

    def __init__(self, points: Points, labels: Labels, seeds: np.ndarray, k: int) -> None:
        self.points, self.labels, self.code = points, labels, labels.codes[seeds[0]]
        self.rows = np.append(labels.rows(labels.rarest), seeds)
        self.k = k

    def _nearest(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Squared distances to the voters, and whether each votes for the class."""

        members, copies = np.unique(self.rows, return_counts=True)
        squared, found = nearest_between(self.points, members, rows, min(self.k, len(members)))
        if len(members) < len(self.rows) and self.k > 1:  # A seed drawn twice votes twice.
            votes = copies[np.searchsorted(members, found)].cumsum(axis=1)
            seats = (votes[:, :, None] <= np.arange(min(self.k, len(self.rows)))).sum(axis=1)
            squared, found = (np.take_along_axis(each, seats, axis=1) for each in (squared, found))
        return squared, self.labels.codes[found] == self.code

    def wrong(self, rows: np.ndarray) -> np.ndarray:
        return _outvoted(self._nearest(rows)[1])

    def absorb(self, rows: np.ndarray) -> None:
        """Go through a batch, adding each row that the store as it then stands gets wrong."""

        squared, agrees = self._nearest(rows)
        wrong, batch = _outvoted(agrees), self.points.take(rows)
        for at in range(len(rows)):
            if not wrong[at]:
                continue
            self.rows = np.append(self.rows, rows[at])
            if squared.shape[1] < self.k:
                self.absorb(rows[at + 1 :])
                return
            [new] = reduce_distances(batch.take(slice(at, at + 1)), batch, lambda _, line: line[0])
            closer = np.flatnonzero(new < squared[:, -1])
            squared[closer, -1], agrees[closer, -1] = new[closer], True
            if self.k > 1:
                order = closer[:, None], squared[closer].argsort(axis=1, kind="stable")
                squared[closer], agrees[closer] = squared[order], agrees[order]
            wrong[closer] = _outvoted(agrees[closer])


class _ClassifierStore(_Store):
    """The same, where the user's classifier does the voting."""

    def __init__(
        self, points: Points, labels: Labels, seeds: np.ndarray, classifier: BaseEstimator
    ) -> None:
        super().__init__(points, labels, seeds, classifier.n_neighbors)
        self._classifier, self._matrix = clone(classifier), points.as_matrix()

    def wrong(self, rows: np.ndarray) -> np.ndarray:
        self._classifier.fit(self._matrix[self.rows], self.labels.codes[self.rows])
        return self._classifier.predict(self._matrix[rows]) != self.code

    def absorb(self, rows: np.ndarray) -> None:
        while len(rows):
            wrong = np.flatnonzero(self.wrong(rows))
            if not len(wrong):
                return
            self.rows, rows = np.append(self.rows, rows[wrong[0]]), rows[wrong[0] + 1 :]


def _outvoted(agrees: np.ndarray) -> np.ndarray:
    return 2 * agrees.sum(axis=1) <= agrees.shape[1]


@constructor
class _Condensing(Threaded, Searching, Seeded, Targeted, BaseCleaningSampler):
    _rules = {
        "n_neighbors": optional(either(whole(1), has_methods("kneighbors", "predict"))),
        "n_seeds_S": whole(1),
    }
    _selects_rows = True

    n_neighbors: NeighborsLike | None = None
    n_seeds_S: int = 1

    def _condense(self, task: Task, points: Points) -> Plan:
        rng, given = generator(self.random_state), self.n_neighbors or 1
        self._stores: list[tuple[Points, np.ndarray]] = []

        def choose(code: int, rows: np.ndarray) -> np.ndarray:
            seeds = rows[rng.randint(0, len(rows), self.n_seeds_S)]
            if isinstance(given, Integral):
                store = _Store(points, task.labels, seeds, int(given))
            else:
                store = _ClassifierStore(points, task.labels, seeds, given)
            chosen = self._choose(store, rows, seeds)
            self._stores.append((points.take(store.rows), task.labels.take(store.rows).as_array()))
            return chosen

        return class_by_class(task, choose)

    def _choose(self, store: _Store, rows: np.ndarray, seeds: np.ndarray) -> np.ndarray:
        raise NotImplementedError

    @property
    def estimators_(self) -> list[BaseEstimator]:
        """For each class, a classifier fitted on its store."""

        stores, given = self._stores, self.n_neighbors or 1
        classifier = KNeighborsClassifier(given) if isinstance(given, Integral) else given
        return [clone(classifier).fit(points.as_matrix(), y) for points, y in stores]


@constructor
class CondensedNearestNeighbour(_Condensing):
    """Go through a class once, keeping each row that those kept so far would misclassify.

    From Hart, "The condensed nearest neighbor rule", 1968.

    Parameters
    ----------
    {clean_strategy}
    n_neighbors : int or KNeighborsClassifier, optional
        The classifier; by default the nearest row decides.
    n_seeds_S : int, default=1
        How many random rows to start from, beside the rarest class.
    {random_state}
    {metric}
    {scale}
    {passthrough}
    {keep_index}
    {n_jobs}

    Attributes
    ----------
    estimators_ : list of classifiers
        For each class, one fitted on its store.
    {sampling_strategy_}
    {sample_indices_}
    {provenance_}

    Examples
    --------
    >>> from lopsided.datasets import make_example
    >>> X, y = CondensedNearestNeighbour(random_state=0).fit_resample(*make_example("overlap"))
    >>> len(y) < 150
    True
    """

    def _plan(self, task: Task) -> Plan:
        return self._condense(task, task.view.points())

    def _choose(self, store: _Store, rows: np.ndarray, seeds: np.ndarray) -> np.ndarray:
        # Only rows of this class join the store, so a second pass would find nothing wrong.
        start, others = len(store.rows) - len(seeds), np.setdiff1d(rows, seeds)
        for batch in spans(len(others), _BATCH):
            store.absorb(others[batch])
        return store.rows[start:]


@constructor
class OneSidedSelection(_Condensing):
    """Keep the rows that a few seeds and the rarest class misclassify, then remove Tomek links.

    From Kubat and Matwin, "Addressing the curse of imbalanced training sets", 1997.

    Parameters
    ----------
    {clean_strategy}
    n_neighbors : int or KNeighborsClassifier, optional
        The classifier; by default the nearest row decides.
    n_seeds_S : int, default=1
        How many random rows to start from, beside the rarest class.
    {random_state}
    {metric}
    {scale}
    {passthrough}
    {keep_index}
    {n_jobs}

    Attributes
    ----------
    estimators_ : list of classifiers
        For each class, one fitted on its store.
    {sampling_strategy_}
    {sample_indices_}
    {provenance_}

    Examples
    --------
    >>> from lopsided.datasets import make_example
    >>> X, y = OneSidedSelection(random_state=0).fit_resample(*make_example("overlap"))
    >>> len(y) < 500
    True
    """

    def _plan(self, task: Task) -> Plan:
        points = task.view.points()
        rows = self._condense(task, points).sources
        kept = without_links(points.take(rows), task.labels.take(rows), targeted(task))
        return Plan(Take(rows[kept]))

    def _choose(self, store: _Store, rows: np.ndarray, seeds: np.ndarray) -> np.ndarray:
        others = np.delete(rows, np.searchsorted(rows, seeds))
        return np.append(seeds, others[store.wrong(others)] if len(others) else others)

"""Score the final model on rows that were held back from the whole comparison."""

import numpy as np

from lopsided._data import as_table
from lopsided._data.dataset import Dataset, read_weights, restored
from lopsided._data.groups import group_codes
from lopsided._data.labels import known_codes
from lopsided._data.matching import find_columns, has_column
from lopsided._folds.splits import jackknife_blocks
from lopsided._runtime.typing import TableLike, VectorLike
from lopsided._scoring.results import Promise
from lopsided._scoring.scorer import Judged, Outcome, Scorer
from lopsided.comparison._goal import Goal
from lopsided.exceptions import InputError
from lopsided.model import TableClassifier
from lopsided.model._rule import read_cost


class HeldBack:
    """It is checked when it is made, so that a fault in it costs no run."""

    def __init__(self, X: TableLike, y: VectorLike, dataset: Dataset, goal: Goal) -> None:
        table, classes = as_table(X), dataset.labels.classes.tolist()
        codes = known_codes(y, classes, dataset.positive, dataset.roles.merged, "`test`")
        if len(codes) != table.n_rows:
            raise InputError(f"`test` has {table.n_rows:,} rows but {len(codes):,} labels.")
        if len(np.unique(codes[codes >= 0])) < 2:
            raise InputError("`test` needs labelled rows of at least two classes.")
        self._table = as_table(table.take(np.flatnonzero(codes >= 0)))
        self._codes = codes[codes >= 0]
        self._dataset, self._goal = dataset, goal
        costs = [each for each in goal.stated if isinstance(each, str)]
        if table.names is not None:
            find_columns(table.all_names, [*dataset.schema.types, *costs])

    def promise(self, model: TableClassifier) -> Promise:
        table, goal, roles, codes = self._table, self._goal, self._dataset.roles, self._codes
        probabilities = model.predict_proba(table)
        decisions = np.searchsorted(model.classes_, model.decide(table, probabilities))
        costs = model._fitted.costs(table, {})
        for code, name in enumerate(goal.cost_columns):
            if has_column(table, name):
                own = read_cost(name, table, "costs")
                costs[:, code] = np.where(np.isnan(own), costs[:, code], own)
        weights, groups = np.ones(table.n_rows), np.arange(table.n_rows)
        if has_column(table, roles.sample_weight):
            weights = read_weights(table.columns[table.positions_of(roles.sample_weight)[0]])
        for name in (each.name for each in self._dataset.columns if each.role == "group"):
            if has_column(table, name):
                groups = group_codes(table.columns[table.positions_of(name)[0]])
        even = restored(weights, codes == goal.positive, roles.prevalence)
        judged = Judged(
            codes,
            np.ones(table.n_rows) if even is None else even,
            costs[np.arange(len(codes)), codes] if goal.priced else None,
            groups,
            jackknife_blocks(groups, np.random.default_rng(0)),
            goal.positive,
            len(goal.stated),
        )
        return Scorer(judged).promise(Outcome(probabilities, decisions))

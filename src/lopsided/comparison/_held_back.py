"""Score the final model on rows that were held back from the whole comparison."""

from dataclasses import replace

import numpy as np

from lopsided._data import as_table
from lopsided._data.dataset import Dataset, group_codes, read_weights, restored
from lopsided._data.labels import label_levels
from lopsided._data.matching import find_columns, has_column
from lopsided._data.names import Lookup
from lopsided._folds.splits import Fold, Split, jackknife_blocks
from lopsided._runtime.messages import quoted
from lopsided._runtime.typing import TableLike, VectorLike
from lopsided.comparison._goal import Goal
from lopsided.comparison._scorer import Outcome, Scorer
from lopsided.comparison.result import Promise
from lopsided.exceptions import InputError
from lopsided.model import TableClassifier
from lopsided.model._rule import read_cost


class HeldBack:
    """It is checked when it is made, so that a fault in it costs no run."""

    def __init__(self, X: TableLike, y: VectorLike, dataset: Dataset, goal: Goal) -> None:
        table, (codes, values) = as_table(X), label_levels(y)
        if len(codes) != table.n_rows:
            raise InputError(f"`test` has {table.n_rows:,} rows but {len(codes):,} labels.")
        used = set(np.unique(codes).tolist())
        known = [
            _code_of(each, dataset) if at in used else -1 for at, each in enumerate(values.tolist())
        ]
        codes = np.array([*known, -1])[codes]
        if len(np.unique(codes[codes >= 0])) < 2:
            raise InputError("`test` needs labelled rows of at least two classes.")
        self._table, self._codes = (
            as_table(table.take(np.flatnonzero(codes >= 0))),
            codes[codes >= 0],
        )
        self._dataset, self._goal = dataset, goal
        costs = [each for each in goal.stated if isinstance(each, str)]
        if table.names is not None:
            find_columns(table.all_names, [*dataset.schema.types, *costs])

    def promise(self, model: TableClassifier, split: Split) -> Promise:
        table, goal, roles = self._table, self._goal, self._dataset.roles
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
        even = restored(weights, self._codes == goal.positive, roles.prevalence)
        goal = replace(goal, costs=costs, weights=np.ones(table.n_rows) if even is None else even)
        fold = Fold(np.arange(0), np.arange(table.n_rows))
        blocks = jackknife_blocks(groups, np.random.default_rng(0))
        scorer = Scorer(
            replace(split, folds=[fold], groups=groups, blocks=blocks),
            (0,),
            self._codes,
            goal,
            is_final=True,
        )
        return scorer.promise(Outcome(probabilities, decisions))


def _code_of(label: object, dataset: Dataset) -> int:
    if isinstance(label, str) and not label.strip():
        return -1
    if merged := dataset.roles.merged:
        return dataset.positive if Lookup(merged).matches(label) else 1 - dataset.positive
    try:
        return dataset.labels.find(label)
    except InputError:
        raise InputError(f"`test` has the label {quoted(label)}, which is no class here.") from None

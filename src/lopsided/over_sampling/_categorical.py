"""SMOTE where the user says which columns are categories."""

import warnings
from collections.abc import Iterator
from dataclasses import field

import numpy as np
from sklearn.base import BaseEstimator, clone
from sklearn.exceptions import DataConversionWarning
lazy from sklearn.preprocessing import OneHotEncoder, OrdinalEncoder

from lopsided._data import Kind, Points, Table
from lopsided._data.base import Levels
from lopsided._data.moments import moments
from lopsided._plan import Blend, Block, LazyBlock
from lopsided._runtime.libraries import is_sparse
from lopsided._runtime.parameters import LIST, either, has_methods, one_of, optional
from lopsided._runtime.typing import Columns, Label
from lopsided._sampling.fields import constructor
from lopsided._sampling.sampler import Task
from lopsided._sampling.seeds import generator
from lopsided._sampling.votes import most_common
from lopsided.exceptions import InputError
from lopsided.over_sampling._interpolation import class_rows
from lopsided.over_sampling._smote import SMOTE, spread_evenly
lazy from lopsided._neighbors.value_difference import ValueDifferences, class_shares

_ENCODER = {"categorical_encoder": optional(has_methods("fit_transform", "inverse_transform"))}


def _fitted_encoder(encoder: BaseEstimator, seen: list[np.ndarray]) -> BaseEstimator:
    height = max(map(len, seen))
    encoder.fit_transform(np.column_stack([np.resize(values, height) for values in seen]))
    return encoder


@constructor
class SMOTENC(SMOTE):
    """SMOTE for numbers beside categories, even categories stored as numbers.

    Two rows that differ in a category are as far apart as the class's median standard deviation.
    From Chawla, Bowyer, Hall and Kegelmeyer, "SMOTE", 2002, section 6.1.

    Parameters
    ----------
    {over_strategy}
    categorical_features : "auto", or list of names, numbers or booleans
        The columns that are categories. Those of text or of a categorical type are in any case.
    categorical_encoder : estimator, optional
        Fitted and shown as `categorical_encoder_`. Distances compare levels, so it changes no row.
    k_neighbors : int or estimator, default=5
        How many neighbours of its own class a row may step towards, or a search with `kneighbors`.
    evenly : bool, default=False
        Start from every row equally often, as the paper does, and not from rows drawn at random.
    {random_state}
    {metric}
    {scale}
    {passthrough}
    {one_hot}
    {keep_index}

    Attributes
    ----------
    categorical_features_, continuous_features_ : ndarray of int
        The positions of each kind of column.
    median_std_ : dict
        By class, the median standard deviation of its numbers.
    n_features_ : int
        The number of columns.
    categorical_encoder_ : estimator
        The encoder, fitted on the levels.
    nn_k_ : ExactNeighbors or estimator
        The neighbour search.
    {sampling_strategy_}
    {provenance_}

    Examples
    --------
    >>> X = [[1.0, 7], [2.0, 7], [3.0, 7], [5.0, 2], [6.0, 2], [7.0, 4], [8.0, 4]]
    >>> smote = SMOTENC([1], k_neighbors=2, random_state=0)
    >>> X_new, y_new = smote.fit_resample(X, [1, 1, 1, 0, 0, 0, 0])
    >>> X_new[-1][1]
    7.0
    """

    _rules = SMOTE._rules | _ENCODER | {"categorical_features": either(one_of("auto"), LIST)}

    categorical_features: Columns = field(kw_only=False)
    categorical_encoder: BaseEstimator | None = None

    def _categorical_columns(self, table: Table) -> list[int]:
        if isinstance(self.categorical_features, str):
            return [at for at, kind in enumerate(table.kinds) if kind is Kind.CATEGORICAL]
        return table.positions_of(self.categorical_features)

    def _add(self, task: Task) -> Iterator[Block | LazyBlock]:
        view = task.view
        if not view.categorical:
            raise InputError("SMOTENC found no categorical column. Name one, or use SMOTE.")
        if not view.numeric:
            raise InputError("SMOTENC found only categorical columns. Use SMOTEN.")
        named = self._categorical_columns(view.table)
        self.categorical_features_ = np.array(list(dict.fromkeys(named + view.categorical)))
        self.continuous_features_ = np.array(view.numeric)
        self.n_features_ = view.table.n_columns
        self._levels = view.distinct(self.categorical_features_.tolist())
        self.median_std_: dict[Label, float] = {}
        return super()._add(task)

    def _points_of_class(self, task: Task, code: int) -> Points:
        points = super()._points_of_class(task, code)
        deviations = moments(points.numbers).deviation[: len(task.view.numeric)]
        self.median_std_[task.labels.label(code)] = float(np.median(deviations))
        return points

    @property
    def categorical_encoder_(self) -> BaseEstimator:
        encoder = self.categorical_encoder or OneHotEncoder(handle_unknown="ignore")
        return _fitted_encoder(clone(encoder), self._levels)


@constructor
class SMOTEN(SMOTE):
    """SMOTE for tables in which every column is a category.

    A new row takes, in each column, the level most common among a row and its neighbours by the
    value difference metric, so `metric` and `scale` change nothing. From Chawla, Bowyer, Hall and
    Kegelmeyer, "SMOTE", 2002, section 6.2.

    Parameters
    ----------
    {over_strategy}
    categorical_encoder : estimator, optional
        Fitted and shown as `categorical_encoder_`; it changes no row.
    k_neighbors : int or estimator, default=5
        How many neighbours of its own class a row may step towards, or a search with `kneighbors`.
    evenly : bool, default=False
        Start from every row equally often, as the paper does, and not from rows drawn at random.
    {random_state}
    {metric}
    {scale}
    {passthrough}
    {one_hot}
    {keep_index}

    Attributes
    ----------
    categorical_encoder_ : estimator
        The encoder, fitted on the levels.
    nn_k_ : ExactNeighbors or estimator
        It gives the number of neighbours.
    {sampling_strategy_}
    {provenance_}

    Examples
    --------
    >>> X = [["red"], ["red"], ["blue"], ["green"], ["green"], ["green"], ["blue"]]
    >>> SMOTEN(k_neighbors=2, random_state=0).fit_resample(X, [1, 1, 1, 0, 0, 0, 0])[0][-1]
    ['red']
    """

    _rules = SMOTE._rules | _ENCODER
    _takes_blocks = _takes_groups = False

    categorical_encoder: BaseEstimator | None = field(default=None, kw_only=False)

    def _categorical_columns(self, table: Table) -> range:
        return range(table.n_columns)

    def _add(self, task: Task) -> Iterator[Block | LazyBlock]:
        view, finder = task.view, self._own_class_finder()
        if not view.categorical:
            raise InputError("No column is left to measure distances on.")
        if is_sparse(view.table.data):
            message = "SMOTEN reads every cell of a sparse matrix, as 0 is a category like another."
            warnings.warn(message, DataConversionWarning, stacklevel=2)
        levels = [view.table.columns[column].levels() for column in view.categorical]
        self._levels = view.distinct(view.categorical)
        columns = [_sorted_codes(each) for each in levels]
        shares = [class_shares(codes, codes.max() + 1, task.labels.codes) for codes in columns]
        for code, count in task.targets.items():
            pool, rng = class_rows(task, code, finder.k), generator(self.random_state)
            base = (
                spread_evenly(len(pool), count, rng)
                if self.evenly
                else rng.randint(0, len(pool), count)
            )
            seeds, lines = np.unique(base, return_inverse=True)
            codes = np.array([column[pool] for column in columns])
            near = ValueDifferences(shares, codes.T).nearest(seeds, min(finder.k, len(pool) - 1))
            voters = np.column_stack([seeds, near]).astype(np.int32)
            winners = (most_common(voters, column).take(lines) for column in codes)
            donors = dict(zip(view.categorical, winners, strict=True))
            donors.update(dict.fromkeys(view.ignored, base))
            yield Blend(
                pool=pool, base=base, neighbor=near[lines, 0], gap=np.zeros(count), donors=donors
            )

    @property
    def categorical_encoder_(self) -> BaseEstimator:
        default = OrdinalEncoder(dtype=np.int32, encoded_missing_value=-1)
        return _fitted_encoder(clone(self.categorical_encoder or default), self._levels)


def _sorted_codes(levels: Levels) -> np.ndarray:
    """Codes that rise with the values, blanks last, so that ties fall alike in every container."""
    try:
        order = levels.values.argsort()
    except TypeError:
        order = levels.values.astype(str).argsort()
    return np.append(order.argsort(), len(order)).astype(np.int32).take(levels.codes)

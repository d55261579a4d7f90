"""Contributions as users take them: for SHAP's plots, as reasons, and summed up as drivers."""

import sys
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from lopsided._data import Table
from lopsided._data.histogram import Histogram, has_levels
from lopsided._data.schema import TextType
from lopsided._data.sources import quota_rows
from lopsided._runtime.messages import clipped
from lopsided.model._explaining import Explainer
from lopsided.model._fitted import Fitted
from lopsided.model._record import Driver, Effect
from lopsided.model._rows import Rows

_DRIVING_ROWS, _LEAST_ROWS, _MOST_CURVES = 384, 4, 30
_LEAST_REASON = 1e-6
_FORMULA_STARTS = ("=", "+", "-", "@")


@dataclass(frozen=True, eq=False)
class Explanation:
    """Why rows got their scores, with the fields of `shap.Explanation`. Indexing picks rows.

    Attributes
    ----------
    values : ndarray of shape (n_samples, n_columns)
        What each column adds to the log-odds of the positive class.
    base_values : ndarray of shape (n_samples,)
        The log-odds of a usual row. With a row's values, they add up to its own.
    data : ndarray of shape (n_samples, n_columns)
        The cells as numbers: a date counts days, and a category is its place in `categories_`.
    feature_names : list of str
        The name of each column.

    Examples
    --------
    >>> from lopsided.datasets import make_example
    >>> from lopsided.model import TableClassifier
    >>> X, y = make_example()
    >>> TableClassifier().fit(X, y).explain(X[:3]).values.shape
    (3, 2)
    """

    values: np.ndarray
    base_values: np.ndarray
    data: np.ndarray
    feature_names: list[str]

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, rows: Any) -> Explanation:
        parts = (each[rows] for each in (self.values, self.base_values, self.data))
        return Explanation(*parts, feature_names=self.feature_names)  # type: ignore[misc]


def explain(fitted: Fitted, explainer: Explainer, table: Table) -> Any:
    values, wide, _ = fitted.read(table)
    found = explainer.contributions(values, wide)
    data = np.pad(values, ((0, 0), (0, len(wide))), constant_values=np.nan)
    bases, names = np.full(len(found), explainer.base_value), explainer.columns
    # SHAP's plots insist on its own class, which only a caller who has imported it can want.
    if (shap := sys.modules.get("shap")) is None:
        return Explanation(found, bases, data, names)
    shown = data.astype(object)
    for at, name in enumerate(fitted.features):
        if isinstance(kind := fitted.schema.types[name], TextType):
            shown[:, at] = np.array([*kind.levels, "unseen"], object)[values[:, at].astype(int)]
    return shap.Explanation(found, bases, data, display_data=shown, feature_names=names)


def reasons(fitted: Fitted, explainer: Explainer, table: Table, count: int) -> np.ndarray:
    """For each row, the cells that raise its score most, in words; None where there are no more."""
    values, wide, _ = fitted.read(table)
    raised = explainer.contributions(values, wide)
    places = np.argsort(-raised, axis=1, kind="stable")[:, :count]
    places[np.take_along_axis(raised, places, axis=1) < _LEAST_REASON] = -1
    found = np.full((len(raised), count), None, object)
    for at in np.unique(places[places >= 0]).tolist():
        (rows, ranks), name = np.nonzero(places == at), explainer.columns[at]
        # A spreadsheet would take a cell that starts so for a formula.
        start = repr(name) if name.lstrip().startswith(_FORMULA_STARTS) else name
        if at >= len(fitted.features):
            found[rows, ranks] = f"what is in {name}"
        elif has_levels(fitted.schema, name):
            codes, levels = fitted.matcher.columns(table, [name])[name].levels(rows)
            words = [clipped(" ".join(str(each).split()), 80) or "blank" for each in (*levels, "")]
            found[rows, ranks] = np.array([f"{start} = {each}" for each in words], object)[codes]
        else:
            cells, codes = np.unique(values[rows, at], return_inverse=True)
            words = [fitted.schema.spelled(name, each, 8) for each in cells.tolist()]
            found[rows, ranks] = np.array([f"{start} = {each}" for each in words], object)[codes]
    return found


def find_drivers(fitted: Fitted, rows: Rows, histograms: list[Histogram]) -> tuple[Driver, ...]:
    """Most important first."""
    explainer = Explainer(fitted)
    some = rows.take(quota_rows((rows.codes == fitted.positive).astype(int), _DRIVING_ROWS, 0)[0])
    found = explainer.contributions(some.values, some.wide)
    importances = np.abs(found).mean(axis=0).round(6)

    def effects(at: int) -> Iterator[Effect]:
        name, histogram = fitted.features[at], histograms[at]
        bins = histogram.bins(some.values[:, at], are_levels=has_levels(fitted.schema, name))
        for place, value in enumerate(histogram.names(fitted.schema, name)):
            if len(own := found[bins == place, at]) >= _LEAST_ROWS:
                yield Effect(value, round(float(own.mean()), 4))

    return tuple(
        Driver(
            explainer.columns[at],
            float(importances[at]),
            tuple(effects(at)) if rank < _MOST_CURVES and at < len(histograms) else (),
        )
        for rank, at in enumerate(np.argsort(-importances, kind="stable").tolist())
    )

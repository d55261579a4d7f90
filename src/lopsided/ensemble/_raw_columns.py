"""Frames with text, categories or dates, as the numbers that scikit-learn's learners need."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import numpy as np
from sklearn.utils.metaestimators import available_if
lazy import polars as pl

from lopsided._data import Column, Kind, as_table
from lopsided._data.containers import is_frame
from lopsided._runtime.typing import TableLike
lazy from lopsided._data.schema import Schema

_TAKING_X = (
    "predict", "predict_proba", "predict_log_proba", "decision_function", "apply", "decision_path",
    "staged_predict", "staged_predict_proba", "staged_decision_function",
)  # fmt: skip


def learn_raw_columns(X: Any) -> Schema | None:
    """The types of a frame's columns that are not numbers, if it has any."""
    if (
        not is_frame(X)
        or not X.shape[0]
        or not X.shape[1]
        or (table := as_table(X)).matrix is not None
    ):
        return None
    raw = [at for at, column in enumerate(table.columns) if _is_raw(column)]
    return Schema().for_model(table, raw) if raw else None


def _is_raw(column: Column) -> bool:
    if column.kind is not Kind.CATEGORICAL:
        return column.kind is Kind.DATETIME
    try:
        column.levels().values.astype(float)
    except TypeError, ValueError:
        return True
    return False  # scikit-learn takes such levels by their values.


def as_numbers(X: TableLike, schema: Schema | None) -> TableLike:
    """A level becomes its place among the sorted ones, or -1 if unseen; a date counts days."""
    if schema is None or not is_frame(X):
        return X
    table = as_table(X)
    # Methods call each other, so X may have been through here.
    raw = [
        at
        for at, name in enumerate(table.all_names)
        if name in schema.types and table.kinds[at] is not Kind.NUMERIC
    ]
    if not raw:
        return X
    values = schema.read(table.by_name(raw), table.n_rows)[0]
    return table.with_columns(dict(zip(raw, map(pl.Series, np.transpose(values)), strict=True)))


def reads_raw_columns[Class: type[Any]](cls: Class) -> Class:
    """Send X through `as_numbers` in each method that the class inherits from scikit-learn."""
    for name in _TAKING_X:
        if hasattr(cls, name):
            setattr(cls, name, _converting(cls, name))
    return cls


def _converting(cls: type[Any], name: str) -> Callable[..., Any]:
    @available_if(lambda self: hasattr(super(cls, self), name))
    @wraps(getattr(cls, name))
    def method(self: Any, X: TableLike, **params: object) -> Any:
        numbers = as_numbers(X, getattr(self, "_raw_columns", None))
        return getattr(super(cls, self), name)(numbers, **params)

    return method

"""The base class of samplers."""

import warnings
from collections import OrderedDict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, OneToOneFeatureMixin
from sklearn.utils import InputTags, Tags, TargetTags
from sklearn.utils.metadata_routing import MetadataRequest

from lopsided._data import BlockedTable, Labels, Table, View, view_of
from lopsided._data.containers import is_dask
from lopsided._plan import Plan, Provenance, write_resampled
from lopsided._runtime.memory import check_room
from lopsided._runtime.parameters import (
    BOOLEAN,
    JOBS,
    SEED,
    Constraint,
    check_parameters,
    either,
    optional,
)
from lopsided._runtime.threads import using_jobs
from lopsided._runtime.typing import Label, Matrix, SamplingStrategy, TableLike, VectorLike
from lopsided._sampling import strategy
from lopsided._sampling.arrays import resample_arrays
from lopsided._sources import read_source
from lopsided.exceptions import InputError, SamplingWarning
lazy from lopsided._dask import lazy_rows

COLUMNS = either(
    Constraint(lambda value: isinstance(value, str | int), "a column"),
    Constraint(lambda value: isinstance(value, Iterable), "a list of columns"),
)
_SHARED_RULES = {
    "random_state": SEED,
    "n_jobs": JOBS,
    "scale": BOOLEAN,
    "keep_index": BOOLEAN,
    "passthrough": optional(COLUMNS),
}
_MOST_STREAMED_ROWS = 10**11
_PLAN_BYTES = 40  # For each added row.
_FOR_BLOCKS = {
    strategy.OVER: "SMOTE, BorderlineSMOTE, ADASYN or RandomOverSampler",
    strategy.UNDER: "RandomUnderSampler or NearMiss",
    strategy.CLEAN: "TomekLinks or EditedNearestNeighbours",
}


@dataclass
class SamplerTags:
    sample_indices: bool = False


@dataclass
class _TableTags(InputTags):
    dataframe: bool = True


@dataclass
class _TagsOfSampler(Tags):
    sampler_tags: SamplerTags = field(default_factory=SamplerTags)


class Task(NamedTuple):
    """What a sampler plans from. `targets` is `sampling_strategy` resolved, by class code."""

    view: View
    labels: Labels
    targets: dict[int, int]


def warn(message: str) -> None:
    warnings.warn(message, SamplingWarning, stacklevel=3)


class BaseSampler(OneToOneFeatureMixin, BaseEstimator):
    """Subclass this, set `_sampling_type`, and write `_fit_resample(X, y)` on arrays.

    >>> class FirstRows(BaseSampler):
    ...     _sampling_type = "under-sampling"
    ...
    ...     def _fit_resample(self, X, y):
    ...         wanted = self.sampling_strategy_
    ...         rows = [np.flatnonzero(y == label)[: wanted.get(label)] for label in np.unique(y)]
    ...         return X[np.concatenate(rows)], y[np.concatenate(rows)]
    >>> FirstRows().fit_resample([[1], [2], [3], [4]], ["no", "no", "no", "yes"])
    ([[1], [4]], ['no', 'yes'])

    `_sampling_type` is "over-sampling", "under-sampling" or "clean-sampling", which decides how
    `sampling_strategy` is read, or "bypass" to leave it unread.

    Attributes
    ----------
    sampling_strategy_ : dict
        For each class chosen, the rows to add (over-sampling) or to keep (under-sampling).
    provenance_ : Provenance
        Where each output row came from. None if the subclass wrote `_fit_resample`.
    n_features_in_, feature_names_in_
        As in scikit-learn.
    """

    sampling_strategy_: Any  # Counts by label, or the parameter itself if it is left unread.
    _estimator_type = "sampler"
    _sampling_type = "bypass"
    _rules: ClassVar[dict[str, Constraint]] = {}
    _selects_rows = False  # Whether every output row is an input row, so `sample_indices_` exists.
    _takes_blocks = False  # Whether it can plan for a table that is not held whole.

    def __init__(self, sampling_strategy: SamplingStrategy = "auto") -> None:
        self.sampling_strategy = sampling_strategy

    def fit(self, X: TableLike, y: VectorLike, **params: object) -> Self:
        """Check the input and work out `sampling_strategy_`, without resampling."""
        self._prepare(*self._read(X, y))
        return self

    def fit_resample(self, X: TableLike, y: VectorLike, **params: object) -> tuple[Any, ...]:
        """Return the resampled X and y, each in the container and dtypes that it came in."""
        table, labels = self._read(X, y)
        if self._resamples_arrays:
            self._prepare(table, labels)
            self.provenance_: Any = None
            return resample_arrays(self._fit_resample, table, y, labels, params)
        if params:
            raise TypeError(f"{type(self).__name__}.fit_resample takes no {', '.join(params)}.")
        return self._write(table, y, labels)

    def _fit_resample(self, X: Matrix, y: np.ndarray) -> tuple[Any, ...]:
        """Resample arrays. Our own samplers write `_plan`; this serves their subclasses."""
        table, labels = read_source(X, y)
        return self._write(table, y, labels)

    @property
    def _resamples_arrays(self) -> bool:
        return type(self)._fit_resample is not BaseSampler._fit_resample

    def _read(self, X: TableLike, y: VectorLike) -> tuple[Table, Labels]:
        if is_dask(X) and (self._resamples_arrays or not self._takes_blocks):
            fitting = _FOR_BLOCKS.get(self._sampling_type, _FOR_BLOCKS[strategy.OVER])
            raise InputError(
                f"{type(self).__name__} needs the whole table in memory, so it takes no Dask "
                f"collection. Use {fitting}, or pass `X.compute()` if that fits."
            )
        return read_source(X, y)

    def _plan(self, task: Task) -> Plan:
        raise NotImplementedError(f"{type(self).__name__} must define `_fit_resample(X, y)`.")

    def _write(self, table: Table, y: VectorLike, labels: Labels) -> tuple[Any, Any]:
        with using_jobs(getattr(self, "n_jobs", None)):
            plan = self._fit_plan(table, labels)
            if isinstance(table, BlockedTable):
                return lazy_rows(plan, table, labels)
            return write_resampled(
                plan, table, y, self.provenance_, keep_index=self._keeps_index(table)
            )

    def _keeps_index(self, table: Table) -> bool:
        return bool(getattr(self, "keep_index", False))

    def _fit_plan(self, table: Table, labels: Labels, like: View | None = None) -> Plan:
        """Fit and plan, but write nothing. `like` is the view of a sampler that this one serves."""
        task = self._prepare(table, labels, like)
        if self._sampling_type == strategy.OVER:
            _check_output_fits(table, sum(task.targets.values()))
        plan = self._plan(task)
        self._record(plan, table.n_rows)
        return plan

    def _record(self, plan: Plan, n_rows: int) -> None:
        self.provenance_ = Provenance(plan, n_rows)
        self.__dict__.pop("sample_indices_", None)

    @cached_property
    def sample_indices_(self) -> np.ndarray:
        """The input row behind each output row. Of a large table, they are listed only if asked."""
        if not self._selects_rows or getattr(self, "provenance_", None) is None:
            raise AttributeError(f"This {type(self).__name__} has no `sample_indices_`.")
        return self.provenance_.base

    def _prepare(self, table: Table, labels: Labels, like: View | None = None) -> Task:
        rules, kind = _SHARED_RULES | self._rules, self._sampling_type
        if kind not in strategy.UNRESOLVED:
            rules["sampling_strategy"] = strategy.RULES[kind]
        check_parameters(type(self).__name__, vars(self), rules)
        self.n_features_in_ = table.n_columns
        self.__dict__.pop("feature_names_in_", None)
        if table.names is not None and all(isinstance(name, str) for name in table.names):
            self.feature_names_in_ = np.array(table.names, object)
        chosen = getattr(self, "sampling_strategy", "auto")
        if kind in strategy.UNRESOLVED:
            targets, self.sampling_strategy_ = {}, chosen
        else:
            targets = strategy.resolve(chosen, labels, kind)
            self.sampling_strategy_ = by_label(targets, labels)
        return Task(self._view(table, like or View(table)), labels, targets)

    def _view(self, table: Table, like: View) -> View:
        return view_of(
            table,
            scale=like.scale or getattr(self, "scale", False),
            categorical=like.declared.union(self._categorical_columns(table)),
            ignored=like.ignored.union(table.positions_of(getattr(self, "passthrough", None))),
        )

    def _categorical_columns(self, table: Table) -> Iterable[int]:
        """Columns to treat as categories although their type does not say so."""
        return ()

    def set_fit_resample_request(self, **aliases: bool | str | None) -> Self:
        """Ask a pipeline to route this metadata to `fit_resample`."""
        self._resample_requests: dict[str, bool | str | None] = (
            getattr(self, "_resample_requests", {}) | aliases
        )
        return self

    def get_metadata_routing(self) -> MetadataRequest:
        # scikit-learn does not know `fit_resample`, so the pipeline reads the request for `fit`.
        request = super().get_metadata_routing()
        for name, alias in getattr(self, "_resample_requests", {}).items():
            request.fit.add_request(param=name, alias=alias)
        return request

    def __sklearn_clone__(self) -> Self:
        copy = super().__sklearn_clone__()
        if hasattr(self, "_resample_requests"):
            copy.set_fit_resample_request(**self._resample_requests)
        return copy

    def __sklearn_tags__(self) -> Tags:
        return _TagsOfSampler(
            estimator_type="sampler",
            target_tags=TargetTags(required=True),
            input_tags=_TableTags(sparse=True, string=True, allow_nan=True),
            sampler_tags=SamplerTags(sample_indices=self._selects_rows),
        )


def _check_output_fits(table: Table, added: int) -> None:
    advice = "Ask for fewer rows with `sampling_strategy`."
    if isinstance(table, BlockedTable):
        if added > _MOST_STREAMED_ROWS:
            raise InputError(f"At most {_MOST_STREAMED_ROWS:,} rows can be added. {advice}")
        return
    cells = 8.0 * table.n_columns
    if sparse.issparse(table.matrix):
        cells = 12 * table.matrix.nnz / table.n_rows
    elif table.matrix is not None:
        cells = table.matrix.itemsize * table.n_columns
    rows = table.n_rows + added
    check_room(rows * cells + added * _PLAN_BYTES, f"An output of {rows:,} rows", advice)


def by_label(by_code: dict[int, int], labels: Labels) -> OrderedDict[Label, int]:
    return OrderedDict((labels.label(code), value) for code, value in by_code.items())

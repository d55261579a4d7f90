"""The base class of samplers."""

import warnings
from collections import OrderedDict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from sklearn.base import BaseEstimator, OneToOneFeatureMixin
from sklearn.utils import InputTags, Tags, TargetTags
from sklearn.utils.metadata_routing import MetadataRequest

from lopsided._data import BlockedTable, Labels, Table, View, take_rows, view_of
from lopsided._data.containers import flattened, is_dask
from lopsided._plan import Plan, Provenance, write_resampled
from lopsided._runtime.libraries import is_sparse
from lopsided._runtime.memory import check_room
from lopsided._runtime.parameters import (
    BOOLEAN,
    JOBS,
    LIST,
    METRIC,
    SEED,
    Constraint,
    check_parameters,
    either,
    one_of,
    optional,
)
from lopsided._runtime.threads import using_jobs
from lopsided._runtime.typing import Label, Matrix, SamplingStrategy, TableLike, VectorLike
from lopsided._sampling import strategy
from lopsided._sampling.arrays import resample_arrays
from lopsided._sampling.groups import read_groups
from lopsided._sampling.one_hot import with_valid_indicators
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
_RULES_OF_PLANS = {"metric": METRIC, "one_hot": optional(either(one_of("auto"), LIST))}
_UNCALLED_HOOKS = ("_generate_samples", "_make_samples", "_in_danger_noise", "_validate_estimator")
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
    """What a sampler plans from. `targets` is `sampling_strategy` resolved, by class code.

    `groups` numbers each row's subject, if the caller named any.
    """

    view: View
    labels: Labels
    targets: dict[int, int]
    groups: np.ndarray | None = None


def warn(message: str) -> None:
    warnings.warn(message, SamplingWarning, stacklevel=3)


class SamplerMixin:
    """What `BaseSampler` adds to scikit-learn's `BaseEstimator`: `fit` and `fit_resample`.

    Attributes
    ----------
    sampling_strategy_, provenance_, n_features_in_, feature_names_in_
        As in `BaseSampler`.

    Examples
    --------
    >>> class Unchanged(BaseEstimator, SamplerMixin):
    ...     def _fit_resample(self, X, y):
    ...         return X, y
    >>> Unchanged().fit_resample([[1], [2]], [0, 1])
    ([[1], [2]], [0, 1])
    """

    sampling_strategy_: Any  # Counts by label, or the parameter itself if it is left unread.
    _estimator_type = "sampler"
    _sampling_type = "bypass"
    _rules: ClassVar[dict[str, Constraint]] = {}
    _selects_rows = False  # Whether every output row is an input row, so `sample_indices_` exists.
    _takes_blocks = False  # Whether it can plan for a table that is not held whole.
    _takes_groups = False

    def fit(self, X: TableLike, y: VectorLike, **params: object) -> Self:
        """Check the input and work out `sampling_strategy_`, without resampling.

        Parameters
        ----------
        X, y, **params
            As in `fit_resample`.

        Returns
        -------
        self
            The fitted sampler.
        """
        self._prepare(*self._read(X, y))
        return self

    def fit_resample(self, X: TableLike, y: VectorLike, **params: object) -> tuple[Any, ...]:
        """Resample a table.

        Parameters
        ----------
        X : array-like, sparse matrix or table of shape (n_samples, ...)
            The rows. Items of several dimensions, such as images, are flattened for distances.
        y : array-like of shape (n_samples,)
            Their labels.
        **params : dict
            `groups`, for the samplers that take it: each row's subject, or a column's name.

        Returns
        -------
        X_resampled, y_resampled
            Each in the container and dtypes that it came in.
        """
        table, labels = self._read(X, y)
        if self._resamples_arrays:
            self._prepare(table, labels)
            self.provenance_: Any = None
            return resample_arrays(self._fit_resample, table, y, labels, params)
        groups = params.pop("groups", None) if self._takes_groups else None
        if params:
            raise TypeError(f"{type(self).__name__}.fit_resample takes no {', '.join(params)}.")
        return self._write(table, y, self._prepare_by_groups(table, labels, groups))

    def _fit_resample(self, X: Matrix, y: np.ndarray) -> tuple[Any, ...]:
        """Resample arrays. Our own samplers write `_plan`; this serves subclasses and wrappers.

        As in imbalanced-learn, counts that are already in `sampling_strategy_` hold.
        """
        (table, labels), preset = read_source(X, y), getattr(self, "sampling_strategy_", None)
        task = self._prepare(table, labels)
        if isinstance(preset, Mapping) and self._sampling_type not in strategy.UNRESOLVED:
            known = enumerate(labels.classes.tolist())
            targets = {code: int(preset[label]) for code, label in known if label in preset}
            task, self.sampling_strategy_ = task._replace(targets=targets), preset
        return self._write(table, y, task)

    @property
    def _resamples_arrays(self) -> bool:
        return type(self)._fit_resample is not SamplerMixin._fit_resample

    def _read(self, X: TableLike, y: VectorLike) -> tuple[Table, Labels]:
        if is_dask(X) and (self._resamples_arrays or not self._takes_blocks):
            fitting = _FOR_BLOCKS.get(self._sampling_type, _FOR_BLOCKS[strategy.OVER])
            raise InputError(
                f"{type(self).__name__} needs the whole table in memory, so it takes no Dask "
                f"collection. Use {fitting}, or pass `X.compute()` if that fits."
            )
        return read_source(flattened(X), y)

    def _plan(self, task: Task) -> Plan:
        raise NotImplementedError(f"{type(self).__name__} must define `_fit_resample(X, y)`.")

    def _write(self, table: Table, y: VectorLike, task: Task) -> tuple[Any, Any]:
        with using_jobs(getattr(self, "n_jobs", None)):
            plan = self._plan_for(task)
            if isinstance(table, BlockedTable):
                return lazy_rows(plan, table, task.labels)
            y_out, keep_index = take_rows(y, plan.sources), self._keeps_index(table)
            return write_resampled(self.provenance_, table, y, y_out, keep_index=keep_index)

    def _keeps_index(self, table: Table) -> bool:
        return bool(getattr(self, "keep_index", False))

    def _fit_plan(self, table: Table, labels: Labels, like: View | None = None) -> Plan:
        """Fit and plan, but write nothing. `like` is the view of a sampler that this one serves."""
        return self._plan_for(self._prepare(table, labels, like))

    def _plan_for(self, task: Task) -> Plan:
        for hook in _UNCALLED_HOOKS:
            if hasattr(self, hook):
                raise TypeError(
                    f"{type(self).__name__} defines `{hook}`, a private step of imbalanced-learn "
                    "that is never called here. Write `_fit_resample(X, y)` without calling the "
                    "parent's, or subclass `lopsided.base.PlanningSampler` and write `plan(X, y)`."
                )
        table = task.view.table
        if self._sampling_type == strategy.OVER:
            check_output_fits(table, sum(task.targets.values()))
        plan = with_valid_indicators(self._plan(task), task.view, getattr(self, "one_hot", None))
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

    def _prepare_by_groups(self, table: Table, labels: Labels, groups: object) -> Task:
        if groups is None:
            return self._prepare(table, labels)
        codes, column = read_groups(groups, table)
        return self._prepare(table, labels, View(table, ignored=column))._replace(groups=codes)

    def _prepare(self, table: Table, labels: Labels, like: View | None = None) -> Task:
        kind, chosen = self._sampling_type, getattr(self, "sampling_strategy", "auto")
        if kind in strategy.UNRESOLVED:
            self._begin(table, self._rules)
            targets, self.sampling_strategy_ = {}, chosen
        else:
            self._begin(table, self._rules | {"sampling_strategy": strategy.RULES[kind]})
            targets = strategy.resolve(chosen, labels, kind)
            self.sampling_strategy_ = by_label(targets, labels)
        return Task(self._view(table, like or View(table)), labels, targets)

    def _begin(self, table: Table, rules: dict[str, Constraint]) -> None:
        """Check the parameters, and record the columns."""
        shared = _SHARED_RULES if self._resamples_arrays else _SHARED_RULES | _RULES_OF_PLANS
        check_parameters(type(self).__name__, vars(self), shared | rules)
        self.n_features_in_ = table.n_columns
        self.__dict__.pop("feature_names_in_", None)
        if table.names is not None and all(isinstance(name, str) for name in table.names):
            self.feature_names_in_ = np.array(table.names, object)

    def _view(self, table: Table, like: View) -> View:
        return view_of(
            table,
            scale=like.scale or getattr(self, "scale", False),
            cosine=like.cosine or getattr(self, "metric", None) == "cosine",
            categorical=like.declared.union(self._categorical_columns(table)),
            ignored=like.ignored.union(table.positions_of(getattr(self, "passthrough", None))),
        )

    def _categorical_columns(self, table: Table) -> Iterable[int]:
        """Columns to treat as categories although their type does not say so."""
        return ()


class BaseSampler(SamplerMixin, OneToOneFeatureMixin, BaseEstimator):
    """Subclass this, set `_sampling_type`, and write `_fit_resample(X, y)` on arrays.

    `_sampling_type` is "over-sampling", "under-sampling" or "clean-sampling", which decides how
    `sampling_strategy` is read, or "bypass" to leave it unread.

    Parameters
    ----------
    sampling_strategy : str, float, dict, list or callable, default="auto"
        Which classes change, and to what size.

    Attributes
    ----------
    sampling_strategy_ : dict
        For each class chosen, the rows to add (over-sampling) or to keep (under-sampling).
    provenance_ : Provenance
        Where each output row came from. None if the subclass wrote `_fit_resample`.
    n_features_in_ : int
        The number of columns.
    feature_names_in_ : ndarray of str
        Their names, if they have any.

    Examples
    --------
    >>> class FirstRows(BaseSampler):
    ...     _sampling_type = "under-sampling"
    ...
    ...     def _fit_resample(self, X, y):
    ...         wanted = self.sampling_strategy_
    ...         rows = [np.flatnonzero(y == label)[: wanted.get(label)] for label in np.unique(y)]
    ...         return X[np.concatenate(rows)], y[np.concatenate(rows)]
    >>> FirstRows().fit_resample([[1], [2], [3], [4]], ["no", "no", "no", "yes"])
    ([[1], [4]], ['no', 'yes'])
    """

    def __init__(self, sampling_strategy: SamplingStrategy = "auto") -> None:
        self.sampling_strategy = sampling_strategy

    def set_fit_resample_request(self, **aliases: bool | str | None) -> Self:
        """Ask a pipeline to route this metadata to `fit_resample`.

        Parameters
        ----------
        **aliases : bool, str or None
            For each name, whether to pass it, or the name that the pipeline gets it under.

        Returns
        -------
        self
            The sampler.
        """
        self._resample_requests: dict[str, bool | str | None] = (
            getattr(self, "_resample_requests", {}) | aliases
        )
        return self

    def get_metadata_routing(self) -> MetadataRequest:
        """Say which metadata the sampler asks a pipeline for.

        Returns
        -------
        MetadataRequest
            With the requests for `fit_resample` under `fit`.
        """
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


def check_output_fits(table: Table, added: int) -> None:
    advice = "Ask for fewer rows with `sampling_strategy`."
    if isinstance(table, BlockedTable):
        if added > _MOST_STREAMED_ROWS:
            raise InputError(f"At most {_MOST_STREAMED_ROWS:,} rows can be added. {advice}")
        return
    cells = 8.0 * table.n_columns
    if is_sparse(table.matrix):
        cells = 12 * table.matrix.nnz / table.n_rows
    elif table.matrix is not None:
        cells = table.matrix.itemsize * table.n_columns
    rows = table.n_rows + added
    check_room(rows * cells + added * _PLAN_BYTES, f"An output of {rows:,} rows", advice)


def by_label(by_code: dict[int, int], labels: Labels) -> OrderedDict[Label, int]:
    return OrderedDict((labels.label(code), value) for code, value in by_code.items())

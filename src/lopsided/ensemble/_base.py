"""What the ensembles share: reading their input, growing members, and under-sampling."""

import inspect
import warnings
from collections.abc import Callable
from copy import deepcopy
from functools import cached_property
from typing import ClassVar

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils import check_array, column_or_1d
from sklearn.utils.parallel import Parallel, delayed
from sklearn.utils.validation import validate_data

from lopsided._data import Labels, Table, read_labels
from lopsided._data.containers import refuse_dask
from lopsided._runtime.parameters import (
    BOOLEAN,
    JOBS,
    SEED,
    Constraint,
    check_parameters,
    has_methods,
    optional,
    whole,
)
from lopsided._runtime.threads import in_threads, using_jobs
from lopsided._runtime.typing import ClassCounts, Matrix, TableLike, VectorLike
from lopsided._sampling import strategy
from lopsided._sampling.seeds import SEED_LIMIT, generator
from lopsided.ensemble._raw_columns import as_numbers, learn_raw_columns
from lopsided.exceptions import InputError, ParameterError
from lopsided.pipeline import Pipeline, make_pipeline
from lopsided.under_sampling import RandomUnderSampler

_SHARED_RULES = {
    "estimator": optional(has_methods("fit", "predict")),
    "n_estimators": whole(1),
    "sampling_strategy": strategy.RULES[strategy.UNDER],
    "replacement": BOOLEAN,
    "bootstrap": BOOLEAN,
    "warm_start": BOOLEAN,
    "n_jobs": JOBS,
    "random_state": SEED,
    "verbose": whole(0),
}

# Drawn rows times the root of the columns. Smaller trees spend their time holding the GIL.
_WORTH_THREADS = 1_500


class BalancedEnsemble(BaseEstimator):
    """The steps of `fit` that do not depend on how members are combined."""

    _rules: ClassVar[dict[str, Constraint]] = {}
    estimators_: list[BaseEstimator]
    classes_: np.ndarray

    @property
    def _continues(self) -> bool:
        return getattr(self, "warm_start", False) and hasattr(self, "estimators_")

    def _read_matrix(self, X: TableLike, *, reset: bool) -> Matrix:
        """X as an array or CSR matrix. Which values are allowed is the learner's affair."""
        refuse_dask(X)
        if reset:
            # A pipeline may encode the columns itself.
            encodes = hasattr(getattr(self, "estimator", None), "steps")
            self._raw_columns = None if encodes else learn_raw_columns(X)
        X = as_numbers(X, self._raw_columns)
        return validate_data(
            self, X, accept_sparse="csr", dtype=None, ensure_all_finite=False, reset=reset
        )

    def _begin_fit(self, X: TableLike, y: VectorLike) -> tuple[Matrix, Labels]:
        """Check parameters and input, and record the columns and classes."""
        check_parameters(type(self).__name__, vars(self), _SHARED_RULES | self._rules)
        if getattr(self, "oob_score", False) and not self.bootstrap:
            raise ParameterError("Out of bag estimation needs `bootstrap=True`.")
        X = self._read_matrix(X, reset=not self._continues)
        labels = read_labels(y if y is None else column_or_1d(y, warn=True), X.shape[0])
        if self._continues and not np.array_equal(self.classes_, labels.classes):
            raise InputError(
                f"With `warm_start`, y must hold the classes of the first fit, "
                f"{self.classes_.tolist()}, but it holds {labels.classes.tolist()}."
            )
        self.classes_, self.n_classes_ = labels.classes, len(labels.classes)
        for stale in ("oob_score_", "oob_decision_function_", "pipelines_"):
            self.__dict__.pop(stale, None)
        return X, labels

    def _seeds_of_new_members(self, each: int) -> list[list[int]]:
        """Seeds for the members not yet fitted: the same whether or not the start is warm."""
        have = len(self.estimators_) if self._continues else 0
        if self.n_estimators < have:
            raise ParameterError(
                f"With `warm_start`, n_estimators={self.n_estimators} must be larger or equal to "
                f"the {have} members already fitted."
            )
        if self.n_estimators == have:
            warnings.warn(
                "Warm-start fitting without increasing n_estimators does not add a member.",
                UserWarning,
                stacklevel=3,
            )
        seeds = generator(self.random_state).randint(SEED_LIMIT, size=(self.n_estimators, each))
        return seeds[have:].tolist()

    def _grow_members[Grown](
        self, grow: Callable[..., Grown], seeds: list[list[int]], labels: Labels, *, threads: bool
    ) -> list[Grown]:
        """`grow(*seeds)` for each member. Without `threads`, joblib follows `n_jobs`."""
        size = labels.counts.min() * self.n_classes_ * self.n_features_in_**0.5
        worthwhile = self.n_jobs is not None or size >= _WORTH_THREADS
        if threads:
            grown = in_threads(lambda each: grow(*each), seeds, worthwhile=worthwhile)
        else:
            parallel = Parallel(self.n_jobs, return_as="generator")
            grown = parallel(delayed(grow)(*each) for each in seeds)
        members = []
        with using_jobs(self.n_jobs if threads else None):
            for member in grown:
                members.append(member)
                if self.verbose:
                    print(f"[{type(self).__name__}] Fitted member {len(members)} of {len(seeds)}")
        return members


class DerivedEnsemble(BalancedEnsemble):
    """Comes before one of scikit-learn's ensembles among a class's bases, and adds samplers."""

    def __post_init__(self) -> None:
        """Run the constructor of scikit-learn's ensemble, which sets more than its parameters."""
        inherited = super().__init__
        taken = inspect.signature(inherited).parameters
        inherited(**{name: value for name, value in vars(self).items() if name in taken})

    def _new_sampler(self, seed: int | None = None) -> RandomUnderSampler:
        wanted, replace = self.sampling_strategy, self.replacement
        return RandomUnderSampler(sampling_strategy=wanted, replacement=replace, random_state=seed)


class EnsembleWithSamplers(DerivedEnsemble):
    """An ensemble that lists its members' under-samplers apart from its members."""

    samplers_: list[RandomUnderSampler]

    @cached_property
    def pipelines_(self) -> list[Pipeline]:
        """A copy of each sampler followed by a copy of its member, made on first use."""
        pairs = zip(self.samplers_, self.estimators_, strict=True)
        return [make_pipeline(*deepcopy(pair)) for pair in pairs]


def draw_rows(sampler: RandomUnderSampler, table: Table, labels: Labels) -> np.ndarray:
    """Fit the sampler and return the row numbers that it keeps. No cell of the table is read."""
    rows = sampler._fit_plan(table, labels).sources
    refuse_empty_classes(sampler.sampling_strategy_)
    return rows


def refuse_empty_classes(counts: ClassCounts) -> None:
    if 0 in counts.values():
        raise InputError(
            "`sampling_strategy` keeps no row of a class, so no member could learn it. "
            "Ask for at least one, or drop the class from the table."
        )


def read_sample_weight(sample_weight: VectorLike | float | None, n_rows: int) -> np.ndarray | None:
    """One float for each row, in an array of our own."""
    if sample_weight is None:
        return None
    if np.isscalar(sample_weight):
        sample_weight = np.full(n_rows, sample_weight)
    weights = check_array(
        sample_weight, ensure_2d=False, dtype=np.float64, copy=True, input_name="sample_weight"
    )
    if weights.shape != (n_rows,):
        raise InputError(f"`sample_weight` has shape {weights.shape}, but X has {n_rows:,} rows.")
    if weights.min() < 0:
        raise InputError("Negative values are not allowed in `sample_weight`.")
    if not weights.any():
        raise InputError("Every sample weight is zero; at least one must be above zero.")
    return weights

"""`compare`: from a table to a verdict and a model."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from math import inf, sqrt
from time import time as clock
from typing import Any, Literal

import numpy as np

from lopsided._data import BlockedTable
from lopsided._data.dataset import Dataset
from lopsided._data.roles import ROLES
from lopsided._folds.real_rows import real_rows
from lopsided._folds.recency import effective_rows, recency_weights
from lopsided._folds.splits import Split, make_split
from lopsided._runtime import parameters as rules
from lopsided._runtime.progress import step
from lopsided._runtime.threads import using_jobs
from lopsided._runtime.typing import Columns, Label, Seed, TableLike, VectorLike
from lopsided._runtime.workers import current_cluster, using_cluster
from lopsided._scoring.groups import named_groups
from lopsided._sources import as_dataset
from lopsided.comparison._candidates import make_grid
from lopsided.comparison._conclusion import Experiment, conclude
from lopsided.comparison._final_rule import mixed_rows
from lopsided.comparison._goal import Cost, Goal, read_goal
from lopsided.comparison._held_back import HeldBack
from lopsided.comparison._screening import run_screening
from lopsided.comparison._trials import Trials
from lopsided.comparison.result import Comparison
from lopsided.diagnosis import Diagnosis
from lopsided.diagnosis._guards.checks import Checked, run_checks
from lopsided.diagnosis._run import diagnose, diagnose_checked, has_only_embeddings
from lopsided.model._members import steady_fitting
from lopsided.model._rows import Rows, Task

_MOST_CLASSES = 200
_JUDGED_HALF_LIFE = 0.2  # As a share of the rows.

# How a time limit is shared out. The rest of it is for judging and the last fit.
_SCREENING_SHARE = 0.65
_CELLS_A_SECOND, _LEAST_ROWS = 100_000, 5_000
_PAIRS_A_SECOND, _DIAGNOSED_CELLS_A_SECOND = 4e8, 400_000  # Pairs of cells, in the search.

_SHARE = rules.optional(rules.real(0, 1, above=True))
_RULES = {
    **dict.fromkeys(("capacity", "min_recall", "min_precision"), _SHARE),
    "prevalence": rules.PREVALENCE,
    "class_costs": rules.optional(rules.instance_of(Mapping)),
    "cv": rules.Constraint(lambda cv: not isinstance(cv, int) or cv >= 2, "2 folds or more"),
    "test": rules.optional(
        rules.Constraint(
            lambda test: isinstance(test, tuple | list) and len(test) == 2, "a pair (X, y)"
        )
    ),
    "time_limit": rules.optional(rules.real(0, above=True)),
    "random_state": rules.SEED,
    "n_jobs": rules.JOBS,
}


def compare(
    X: TableLike | Dataset,
    y: VectorLike | None,
    *,
    positive: Label | Sequence[Label] | None = None,
    miss_cost: Cost | None = None,
    false_alarm_cost: Cost | None = None,
    capacity: float | None = None,
    min_recall: float | None = None,
    min_precision: float | None = None,
    class_costs: Mapping[Any, Cost] | None = None,
    groups: str | VectorLike | Literal[False] | None = None,
    time: str | VectorLike | Literal[False] | None = None,
    sample_weight: str | VectorLike | Literal[False] | None = None,
    prevalence: float | None = None,
    drop: Columns | None = None,
    keep: Columns | None = None,
    increasing: Columns | None = None,
    decreasing: Columns | None = None,
    by: str | Sequence[str] | VectorLike | None = None,
    cv: object = None,
    test: tuple[TableLike, VectorLike] | None = None,
    learners: object = None,
    samplers: object = None,
    diagnosis: Diagnosis | bool | None = None,
    time_limit: float | None = None,
    random_state: Seed = 0,
    n_jobs: int | None = None,
) -> Comparison:
    """Find which treatment and learner suit a table, where to cut, and what to expect.

    Repeated subjects, drift in time, leaks and rows that a sampler added are looked for first, so
    that the figures hold for rows that the model has yet to meet.

    Parameters
    ----------
    X : array-like, sparse matrix, table or Dask collection of shape (n_samples, n_features)
        Raw columns. Of a large Dask collection, a weighted sample is used.
    y : array-like of shape (n_samples,)
        The labels. Rows with a blank one are left out.
    positive : label or list of labels, optional
        The class to flag; the rarest by default. Several become one class, against all the rest.
    miss_cost, false_alarm_cost : float, str or array-like, optional
        The price of each error: a number, a column's name, or a value for each row. If one differs
        by row, give the other too. A cost column stays a feature, as it is known when deciding.
    capacity, min_recall, min_precision : float, optional
        At most one: the largest share of rows to flag, or the least recall or precision.
    class_costs : dict, optional
        For each label, the price of getting one of its rows wrong.
    groups : str, array-like or "none", optional
        Keep each group in one fold. By default, repeated subjects are found; "none" does not look.
    time : str, array-like or "none", optional
        Test on later rows only. By default that is done where later rows score clearly worse.
    sample_weight : str, array-like or "none", optional
        How many real cases each row stands for. By default, a column named as a survey weight.
    prevalence : float, optional
        The real share of the positive class, if the table was sampled by class.
    drop : list of columns, optional
        Not to be features.
    keep : list of columns, optional
        To be features although they look like leaks, ids, free text or constants.
    increasing, decreasing : list of columns, optional
        The positive class's probability never falls as the first rise, or rises as the second do.
    by : str, list of str or array-like, optional
        Give the scores for each group of these columns too. Name one in `drop` as well to keep it
        out of the model.
    cv : int, splitter or iterable of (train, test) rows, optional
        The count of folds, 5 by default, or your own folds in place of the built-in ones.
    test : tuple of (X, y), optional
        Rows that were held back. The final model's scores on them stand beside the promise.
    learners, samplers : list, or dict by name, optional
        Built-in names or your own objects, in place of the usual ones. Untreated is always tried.
        One learner gives a model of that alone, and several a blend. A learner of your own gets the
        encoded matrix, or the raw columns if it needs them or is a `RawColumns`.
    diagnosis : Diagnosis or False, optional
        The source of further treatments and of doubts. It is made here unless given or False.
    time_limit : float, optional
        Seconds for the whole run. A large table is sampled to fit. One learner always finishes.
    random_state : int, RandomState or None, default=0
        Without a time limit, a seed gives the same result on any number of cores.
    n_jobs : int, optional
        Limits the threads.

    Returns
    -------
    Comparison
        The verdict, what to expect, and the fitted model.

    Examples
    --------
    >>> from lopsided.datasets import make_example
    >>> X, y = make_example("overlap")
    >>> found = compare(X, y, miss_cost=9, learners=["logistic"], samplers=["smote"])
    >>> found.verdict, found.decision.threshold
    ('untreated', 0.1)
    """
    rules.check_parameters("compare", given := locals(), _RULES)
    deadline = inf if time_limit is None else clock() + _SCREENING_SHARE * time_limit
    limits = {"capacity": capacity, "min_recall": min_recall, "min_precision": min_precision}
    costs = miss_cost, false_alarm_cost, class_costs
    with using_jobs(n_jobs), steady_fitting():
        dataset = as_dataset(X, y, **{name: given[name] for name in ROLES})
        # Every fold should be able to hold a row of the usual class.
        most = min(_MOST_CLASSES, max(20, int(dataset.source_labels.counts.sum()) // 5))
        dataset.source_labels.check_classes(most, "a comparison of these rows")
        if time_limit is not None:
            cells = max(len(dataset.features), 10) * sqrt(len(dataset.source_labels.classes) - 1)
            dataset = replace(
                dataset, most_rows=max(_LEAST_ROWS, int(_CELLS_A_SECOND * time_limit / cells))
            )
        with step("Looking for subjects, drift and leaks"):
            dataset = real_rows(dataset)
            goal = read_goal(dataset, *costs, limits)
            checked = run_checks(
                dataset, goal.leaking, finds_time=cv is None or isinstance(cv, int)
            )
            if checked.dataset.tilt is not None:
                goal = read_goal(checked.dataset, *costs, limits)
        dataset, subjects = checked.dataset, checked.subjects
        codes = None if subjects is None else subjects.codes
        split = make_split(dataset, codes, checked.times, cv)
        if checked.times is not None and checked.half_life is not None:
            goal, split = _judging_late_rows_most(goal, split, checked.times, checked.half_life)
        task = Task.of(dataset, increasing, decreasing, checked.half_life)
        by_columns = {
            name: dataset.column(each, "by")
            for name, each in named_groups(by, dataset.source).items()
        }
        held_back = None if test is None else HeldBack(*test, dataset, goal)
        if diagnosis is None or diagnosis is True:
            diagnosis = _diagnosed(checked, time_limit)
        diagnosis = diagnosis if isinstance(diagnosis, Diagnosis) else None
        grid = make_grid(learners, samplers, diagnosis.findings if diagnosis else (), task)
        rows = Rows.of(dataset, split.groups, checked.times, raw=grid.has_own_learner)
        mixed = mixed_rows(rows, goal, dataset.seed)
        # The candidates go where a Dask collection's partitions do, if that is to other processes.
        remote = dataset.source.remote_cluster if isinstance(dataset.source, BlockedTable) else None
        with using_cluster(remote or current_cluster()):
            trials = Trials(rows, task, split, grid, mixed.rows)
            screening = run_screening(trials, split, rows.codes, goal, grid, deadline)
            del trials  # With the folds' matrices, which the final fit needs room for.
        experiment = Experiment(checked, goal, split, task, grid, rows, mixed, by_columns)
        found = conclude(experiment, screening, diagnosis)
        return (
            found if held_back is None else replace(found, held_back=held_back.promise(found.model))
        )


def _judging_late_rows_most(
    goal: Goal, split: Split, times: np.ndarray, half_life: int
) -> tuple[Goal, Split]:
    """Under drift, old periods say little of the next one."""
    weights = recency_weights(times, _JUDGED_HALF_LIFE * len(times))
    weights *= effective_rows(weights) / len(weights)
    learned = effective_rows(recency_weights(times, half_life))
    return replace(goal, weights=goal.weights * weights), replace(split, effective_rows=learned)


def _diagnosed(checked: Checked, time_limit: float | None) -> Diagnosis | None:
    """Under a time limit, a large table's is of a random part, with the same shares of classes."""
    dataset = checked.dataset
    if not dataset.features:
        return diagnose(dataset, None) if has_only_embeddings(dataset) else None
    whole, width, share = dataset.labelled.labels, max(len(dataset.features), 10), 1.0
    if time_limit is not None and len(whole) > _LEAST_ROWS:
        pairs = (len(whole) - whole.counts.max()) * float(len(whole)) * width
        by_search = sqrt(_PAIRS_A_SECOND * time_limit / pairs)
        by_size = _DIAGNOSED_CELLS_A_SECOND * time_limit / len(whole) / width
        share = max(min(by_search, by_size), _LEAST_ROWS / len(whole))
    if share >= 1:
        is_cut = dataset.most_rows and not dataset.sample.is_whole
        return diagnose_checked(
            checked.carried_to(replace(dataset, most_rows=None, tilt=None)) if is_cut else checked
        )
    random = np.random.default_rng(dataset.seed)
    each = (
        random.permutation(whole.rows(c))[: max(2, round(share * n))]
        for c, n in enumerate(whole.counts)
    )
    rows = np.sort(np.concatenate(list(each)))
    found = diagnose_checked(checked.carried_to(dataset.subset(rows)))
    note = f"To keep the time limit, this diagnoses a random {len(rows):,} of {len(whole):,} rows."
    details = replace(found.details, rows=dataset.labelled.in_source(rows), index=None)
    details = replace(details, nearest_other=details.rows[details.nearest_other])
    return replace(found, details=details, notes=(*found.notes, note))

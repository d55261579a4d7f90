"""`compare`: from a table to a verdict and a model."""

from collections.abc import Mapping, Sequence
from math import inf
from time import time as clock
from typing import Any

import numpy as np

from lopsided._data import BlockedTable
from lopsided._data.dataset import Dataset
from lopsided._folds.splits import Split, make_split
from lopsided._runtime.parameters import (
    JOBS,
    SEED,
    check_parameters,
    instance_of,
    optional,
    real,
)
from lopsided._runtime.progress import step
from lopsided._runtime.threads import using_jobs
from lopsided._runtime.workers import Cluster, current_cluster, using_cluster
from lopsided._sources import as_dataset
from lopsided.comparison import _wording as wording
from lopsided.comparison._candidates import CandidateGrid, Entry, make_grid
from lopsided.comparison._curves import make_curves
from lopsided.comparison._goal import Goal, read_goal
from lopsided.comparison._leaderboard import Leaderboard
from lopsided.comparison._out_of_fold import OutOfFold
from lopsided.comparison._screening import Screening, run_screening
from lopsided.comparison._selection import Choice, choose_on_all, replay
from lopsided.comparison.result import ClassCount, Comparison, Leak, LeftOut, Verdict
from lopsided.diagnosis import Diagnosis, Finding, diagnose
from lopsided.model import TableClassifier
from lopsided.model._members import steady_fitting
from lopsided.model._rule import Rule

_SCREENING_SHARE = 0.75  # Of a time limit; the rest is for judging and the last fit.
ROLES = ("positive", "drop", "keep", "groups", "time", "random_state")  # For the dataset.
_MOST_CLASSES = 200
_SHARE = optional(real(0, 1, above=True))
_RULES = {
    "capacity": _SHARE,
    "min_recall": _SHARE,
    "min_precision": _SHARE,
    "class_costs": optional(instance_of(Mapping)),
    "time_limit": optional(real(0, above=True)),
    "random_state": SEED,
    "n_jobs": JOBS,
}


def compare(
    X: Any,
    y: Any,
    *,
    positive: Any = None,
    miss_cost: Any = None,
    false_alarm_cost: Any = None,
    capacity: float | None = None,
    min_recall: float | None = None,
    min_precision: float | None = None,
    class_costs: Mapping[Any, Any] | None = None,
    groups: Any = None,
    time: Any = None,
    drop: Any = None,
    keep: Any = None,
    learners: Any = None,
    samplers: Any = None,
    diagnosis: Diagnosis | bool | None = None,
    time_limit: float | None = None,
    random_state: int | np.random.RandomState | None = 0,
    n_jobs: int | None = None,
) -> Comparison:
    """Find which treatment and learner suit a table, where to cut, and what to expect.

    >>> from lopsided.datasets import make_example
    >>> X, y = make_example("overlap")
    >>> found = compare(X, y, miss_cost=9, learners=["logistic"], samplers=["smote"])
    >>> found.verdict, found.decision.threshold
    ('untreated', 0.1)

    Parameters
    ----------
    X, y
        Raw columns in any container, and their labels. Rows with a blank label are left out. Of a
        large Dask collection, every rare row and a weighted sample of the rest are used.
    positive : label
        The class to flag; the rarest by default.
    miss_cost, false_alarm_cost : number, column name, or one value for each row
        The price of each error. A cost column stays a feature, as it is known when deciding.
    capacity, min_recall, min_precision : float
        At most one: the largest share of rows to flag, or the least recall or precision.
    class_costs : dict
        For each label, the price of getting one of its rows wrong.
    groups, time : column name, or one value for each row
        Keep each group in one fold; test on later rows only. Neither column is a feature.
    drop : list of columns
        Not to be features, such as a cost column that would give the label away.
    keep : list of columns
        To be features although they look like ids, free text or constants.
    learners, samplers : list, or dict by name
        Built-in names or your own objects, in place of the usual ones. Untreated is always tried.
    diagnosis : Diagnosis or False
        The source of suspected leaks and further treatments. It is made here unless given or False.
    time_limit : float
        Seconds after which the best so far is returned. The first learner always finishes.
    random_state, n_jobs : int
        Without a time limit, a seed gives the same result on any number of cores.
    """
    check_parameters("compare", given := locals(), _RULES)
    deadline = inf if time_limit is None else clock() + _SCREENING_SHARE * time_limit
    limits = {"capacity": capacity, "min_recall": min_recall, "min_precision": min_precision}
    with using_jobs(n_jobs):
        dataset = as_dataset(X, y, **{name: given[name] for name in ROLES})
    with using_jobs(n_jobs), using_cluster(_cluster_for(dataset)):
        # Every fold should be able to hold a row of the usual class.
        most = min(_MOST_CLASSES, max(20, len(dataset.labelled.labels) // 5))
        dataset.source_labels.check_classes(most, "a comparison of these rows")
        goal = read_goal(dataset, miss_cost, false_alarm_cost, class_costs, limits)
        split = make_split(dataset)
        if diagnosis is None or diagnosis is True:
            diagnosis = diagnose(dataset, None)
        grid = make_grid(learners, samplers, diagnosis.findings if diagnosis else ())
        with steady_fitting():
            screening = run_screening(dataset, split, grid, deadline)
            return _conclude(dataset, goal, split, grid, screening, diagnosis or None)


def _cluster_for(dataset: Dataset) -> Cluster | None:
    """The candidates go where a Dask collection's partitions do, if that is to other processes."""
    source = dataset.source
    return (
        source.remote_cluster if isinstance(source, BlockedTable) else None
    ) or current_cluster()


def _leaks(dataset: Dataset, findings: Sequence[Finding]) -> tuple[Leak, ...]:
    unused = set(dataset.left_out)
    return tuple(
        Leak(tuple(each.columns), each.severity, each.message, each.advice)
        for each in findings
        if each.code == "leakage" and not (each.columns and unused.issuperset(each.columns))
    )


def _conclude(
    dataset: Dataset,
    goal: Goal,
    split: Split,
    grid: CandidateGrid,
    screening: Screening,
    diagnosis: Diagnosis | None,
) -> Comparison:
    labels, positive = dataset.labels, dataset.positive_label
    comparisons = len(grid.pairs) - 1
    with step("Judging the candidates"):
        full = OutOfFold(screening.full, split, labels.codes, goal)
        quick = OutOfFold(screening.quick, split, labels.codes, goal) if screening.quick else None
        choice, honest = (
            choose_on_all(full, screening, comparisons),
            replay(full, screening, comparisons),
        )
        verdict: Verdict = "treat" if choice.winner.treated else "untreated"
        if not full.scorer.finds_signal(honest.probabilities):
            verdict, choice = "no_signal", Choice(choice.untreated, choice.untreated)
        candidates = Leaderboard(grid, screening, full, quick, choice, comparisons).candidates()
        promise, rule = full.scorer.promise(honest), full.rule(choice.winner, full.folds)
    recipe = _recipe(dataset, goal, grid, full, choice.winner, rule)
    recipe["random_state"] = dataset.seed
    with step("Fitting the recommended model"):
        model = TableClassifier(**recipe)._fit_dataset(dataset, dataset.class_weight)

    counts = dict(
        zip(labels.classes.tolist(), dataset.labelled.labels.counts.tolist(), strict=True)
    )
    treatments, chance = grid.describe_treatments(counts, dataset.seed), full.scorer.chance
    notes = [
        *wording.rows_left_out(dataset),
        *goal.notes,
        *wording.cautions(dataset, goal, promise),
    ]
    if screening.out_of_time:
        notes.append("The time limit ended the search early, so a better candidate may exist.")
    return Comparison(
        leaks=_leaks(dataset, diagnosis.findings if diagnosis else ()),
        verdict=verdict,
        summary=wording.summarise(verdict, candidates[0], treatments, promise, chance),
        positive=positive,
        recommended=choice.winner.name,
        best_untreated=choice.untreated.name,
        rows=int(dataset.labelled.labels.counts.sum()),
        rows_used=len(labels),
        classes=tuple(
            ClassCount(labels.label(code), int(dataset.labelled.labels.counts[code]))
            for code in labels.rarest_first
        ),
        chance=chance,
        decision=wording.describe_decision(goal, rule, positive),
        promise=promise,
        candidates=candidates,
        treatments=treatments,
        curves=tuple(
            make_curves(entry.name, full.outcome(entry).probabilities, full.scorer, goal)
            for entry in dict.fromkeys(choice)
        ),
        folds=split.summary,
        left_out=tuple(LeftOut(*each) for each in dataset.left_out.items()),
        notes=tuple(notes),
        recipe=recipe,
        model=model,
        diagnosis=diagnosis,
    )


def _recipe(
    dataset: Dataset,
    goal: Goal,
    grid: CandidateGrid,
    predictions: OutOfFold,
    winner: Entry,
    rule: Rule,
) -> dict[str, Any]:
    recipe = {
        "members": [grid.member(pair) for pair in winner.pairs],
        "calibration": predictions.calibration(winner, predictions.folds).tolist(),
        "positive": dataset.positive_label,
        "drop": list(dataset.left_out),
    }
    if goal.priced or goal.kind == "balanced":
        recipe["costs"] = goal.stated
    if rule.threshold is not None:
        recipe["threshold"] = rule.threshold
    if rule.min_saving:
        recipe["min_saving"] = rule.min_saving
    return recipe

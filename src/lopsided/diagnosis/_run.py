"""`diagnose`, from the caller's table to the result."""

from dataclasses import replace
from typing import Any, Literal

import numpy as np

from lopsided._data import BlockedTable
from lopsided._data.dataset import Dataset
from lopsided._data.profile import ColumnProfile
from lopsided._data.roles import ROLES
from lopsided._data.vectors import SpreadTable
from lopsided._runtime import parameters as rules
from lopsided._runtime.libraries import is_from
from lopsided._runtime.progress import step
from lopsided._runtime.threads import using_jobs
from lopsided._runtime.typing import Columns, Label, Seed, TableLike, VectorLike
from lopsided._sources import as_dataset
from lopsided.diagnosis._copies import count_copies
from lopsided.diagnosis._factors import judge_factors
from lopsided.diagnosis._faults import find_codes, find_duplicates, find_unused
from lopsided.diagnosis._guard_findings import find_dependence, find_resampling
from lopsided.diagnosis._guards.checks import Checked, run_checks
from lopsided.diagnosis._leakage import find_leaks, find_telling_blanks
from lopsided.diagnosis._measures import Measures
from lopsided.diagnosis._projection import project
from lopsided.diagnosis._study import Study
from lopsided.diagnosis._suspects import Suspects, find_suspects
from lopsided.diagnosis.result import SEVERITIES, CurvePoint, Diagnosis, Factor, Finding, RowDetails
from lopsided.model._members import steady_fitting

_MOST_CLASSES, _NEIGHBOURS = 1000, 5
_RULES = {
    "k": rules.whole(1),
    "scale": rules.BOOLEAN,
    "metric": rules.METRIC,
    "prevalence": rules.PREVALENCE,
    "clusterer": rules.optional(rules.has_methods("fit_predict")),
    "random_state": rules.SEED,
    "n_jobs": rules.JOBS,
}


def diagnose(
    X: TableLike | Dataset,
    y: VectorLike | None,
    *,
    k: int = _NEIGHBOURS,
    scale: bool = True,
    metric: str = "euclidean",
    positive: Label | None = None,
    drop: Columns | None = None,
    keep: Columns | None = None,
    groups: str | VectorLike | Literal[False] | None = None,
    time: str | VectorLike | Literal[False] | None = None,
    sample_weight: str | VectorLike | Literal[False] | None = None,
    prevalence: float | None = None,
    clusterer: Any = None,
    random_state: Seed = 0,
    n_jobs: int | None = None,
) -> Diagnosis:
    """Say what makes the rare class of a table hard to learn.

    Parameters
    ----------
    X : array-like, sparse matrix, table or Dask collection of shape (n_samples, n_features)
        Raw columns. Ids, free text and constants are left out, and an infinity is a blank.
    y : array-like of shape (n_samples,)
        The labels. Rows with a blank one are left out.
    k : int, default=5
        The neighbours that decide a row's type and the plain counts of overlap and noise.
    scale : bool, default=True
        If False, neighbours are found in the columns' own units.
    metric : {"euclidean", "cosine"}, default="euclidean"
        How neighbours are found. With "cosine", a column of vectors counts too. For an embedding
        that is spread over many columns, also set `scale=False`.
    positive : label, optional
        The class that matters; the rarest by default.
    drop, keep : list of columns, optional
        Columns to leave out, and columns to use although they would be left out.
    groups, time, sample_weight : str, array-like or "none", optional
        As in `compare`, and found by default. The quick model respects them; the plain neighbour
        counts are of the rows as they are.
    prevalence : float, optional
        The real share of the positive class, if the table was sampled by class.
    clusterer : estimator, optional
        Any scikit-learn clusterer, in place of the built-in one, which needs no settings.
    random_state : int, RandomState or None, default=0
        Seeds the folds, and the samples taken of large classes.
    n_jobs : int, optional
        Limits the threads of the search.

    Returns
    -------
    Diagnosis
        The findings, and the measures behind them.

    Examples
    --------
    >>> from lopsided.datasets import make_example
    >>> found = diagnose(*make_example("subclusters"))
    >>> rare = found.classes[0]
    >>> rare.count, rare.clusters
    (27, 2)
    """
    rules.check_parameters("diagnose", given := locals(), _RULES)
    with using_jobs(n_jobs), steady_fitting():
        dataset = as_dataset(X, y, **{name: given[name] for name in ROLES})
        if has_only_embeddings(dataset):
            dataset, scale = _with_coordinates(dataset), False
        dataset.source_labels.check_classes(_MOST_CLASSES, "a diagnosis")
        study = Study(dataset, scale, cosine=metric == "cosine")
        if k >= study.size:
            k = study.size - 1
            study.note(f"There are so few rows that k was lowered to {k}.")
        copies = count_copies(study)  # First, as it holds a hash of every row for a while.
        with step("Looking for subjects, drift and leaks"):
            checked, faults = run_checks(dataset, study=study), list(find_resampling(dataset))
        return _conclude(Measures(study, checked, copies, int(k), clusterer), faults, y)


def has_only_embeddings(dataset: Dataset) -> bool:
    is_held = not isinstance(dataset.source, BlockedTable)
    return is_held and all(each.left_out for each in dataset.columns) and bool(dataset.embeddings)


def _with_coordinates(dataset: Dataset) -> Dataset:
    """The same dataset, in which each coordinate of its embeddings is a feature."""
    table, known = SpreadTable(dataset.source, dataset.embeddings), list(dataset.columns)
    for at in dataset.embeddings:
        known[at] = replace(known[at], kind="numeric", role="dropped")
    added = (
        ColumnProfile(name, "numeric", known[dataset.embeddings[0]].missing)
        for name in table.all_names[len(known) :]
    )
    return replace(dataset, source=table, columns=(*known, *added))


def diagnose_checked(checked: Checked) -> Diagnosis:
    """With the default options, of a dataset that has been through the guards."""
    study = Study(checked.dataset, scale=True)
    k = min(_NEIGHBOURS, study.size - 1)
    return _conclude(Measures(study, checked, count_copies(study), k, None), [], None)


def _conclude(measures: Measures, faults: list[Finding], y: object) -> Diagnosis:
    study, suspects = measures.study, find_suspects(measures)
    verdicts, blanks = judge_factors(measures, suspects), list(find_telling_blanks(measures))
    named = {each.columns[0] for each in blanks if each.code == "leakage"}
    on_grid = measures.measures["intrinsic_dimension"] is None and study.size > 200
    factors = (each for each in [*verdicts[1:], verdicts[0]] if each.severity != "none")
    # Among equals, what voids the rest comes first, and the ratio last as it is no news.
    findings = [
        *faults,
        *blanks,
        *(each for each in find_leaks(measures) if not named.issuperset(each.columns)),
        *find_dependence(measures.checked),
        *sorted([*find_codes(study), *factors], key=lambda each: -(each.gain or 0)),
        *find_duplicates(study, measures.copies, on_grid=on_grid),
        *find_unused(study),
    ]
    given: tuple[Any, ...] = (study.dataset.source.data, y)
    indexed = [each for each in given if is_from(each, "pandas", "DataFrame", "Series")]
    if study.size > 1000 and not study.is_sample:
        study.note(
            "Row types, the plain overlap and noise counts and duplicates are exact; "
            "the other measures use seeded samples of large classes."
        )
    return Diagnosis(
        rows=study.input_size,
        imbalance_ratio=study.whole.counts[-1] / study.whole.counts[0],
        positive=study.labels[study.positive],
        columns=tuple(each for each in measures.checked.dataset.columns if each.role != "dropped"),
        classes=tuple(measures.classes),
        findings=tuple(sorted(findings, key=lambda each: -SEVERITIES.index(each.severity))),
        factors=tuple(Factor(each.code, each.severity, each.message) for each in verdicts),
        notes=tuple(study.notes),
        measures=measures.measures,
        segments=measures.segments.found,
        learning_curve=tuple(CurvePoint(*each) for each in measures.curve),
        idle_columns=measures.idle,
        details=_row_details(measures, suspects, indexed[0].index if indexed else None),
    )


def _row_details(measures: Measures, suspects: Suspects, index: Any) -> RowDetails:
    study, around, outliers = measures.study, measures.around, measures.outliers
    learnt = measures.learnt.get(study.positive)
    is_lost = (measures.doubted_by >= 0) & (measures.doubted_by != study.classes)
    # A sample lists its own rows only. Otherwise the unlabelled rows get entries too.
    held = study.in_input(study.whole.rows)
    rows = held if study.is_sample else np.arange(study.input_size)
    places = np.arange(study.size) if study.is_sample else held

    def spread(values: np.ndarray, blank: Any) -> np.ndarray:
        if len(rows) == study.size:
            return values
        entries = np.full((len(rows), *values.shape[1:]), blank, values.dtype)
        entries[places] = values
        return entries

    return RowDetails(
        rows=rows,
        class_codes=spread(study.classes, -1),
        types=spread(around.types, -1),
        overlap=spread(around.overlap, False),
        noise=spread(around.noise, False),
        misplaced=spread(measures.misplaced, False),
        chances=spread(measures.chances, np.nan),
        segments=spread(measures.segments.numbers, -1),
        outlier=spread(outliers.flagged, False),
        outlier_score=spread(outliers.scores, np.nan),
        clusters=spread(measures.clusters, -1),
        nearest_other=spread(study.in_input(around.nearest_other), -1),
        other_class=spread(np.where(is_lost, measures.doubted_by, around.other_class), -1),
        coordinates=spread(project(study, learnt.blend.of_all_rows if learnt else None), np.nan),
        suspects=suspects._replace(entries=places[suspects.entries]),
        index=None if index is None else index[rows] if study.is_sample else index,
    )

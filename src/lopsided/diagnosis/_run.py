"""`diagnose`, from the caller's table to the result."""

from typing import Any

import numpy as np

from lopsided._data.containers import is_from
from lopsided._data.dataset import Dataset
from lopsided._runtime import parameters as rules
from lopsided._runtime.threads import using_jobs
from lopsided._runtime.typing import Columns, Label, Seed, TableLike, VectorLike
from lopsided._sources import as_dataset
from lopsided.diagnosis._factors import judge_factors
from lopsided.diagnosis._faults import find_duplicates, find_unused
from lopsided.diagnosis._leakage import find_leaks, find_telling_blanks
from lopsided.diagnosis._measures import Measures
from lopsided.diagnosis._projection import project
from lopsided.diagnosis._study import Study
from lopsided.diagnosis.result import SEVERITIES, Diagnosis, Factor, RowDetails

_MOST_CLASSES = 1000
_RULES = {
    "k": rules.whole(1),
    "scale": rules.BOOLEAN,
    "clusterer": rules.optional(rules.has_methods("fit_predict")),
    "random_state": rules.SEED,
    "n_jobs": rules.JOBS,
}


def diagnose(
    X: TableLike | Dataset,
    y: VectorLike | None,
    *,
    k: int = 5,
    scale: bool = True,
    positive: Label | None = None,
    drop: Columns | None = None,
    keep: Columns | None = None,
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
    positive : label, optional
        The class that matters; the rarest by default.
    drop, keep : list of columns, optional
        Columns to leave out, and columns to use although they would be left out.
    clusterer : estimator, optional
        Any scikit-learn clusterer, in place of the built-in one, which needs no settings.
    random_state : int, RandomState or None, default=0
        Seeds the samples taken of large classes.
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
    rules.check_parameters("diagnose", locals(), _RULES)
    with using_jobs(n_jobs):
        dataset = as_dataset(
            X, y, positive=positive, drop=drop, keep=keep, random_state=random_state
        )
        dataset.source_labels.check_classes(_MOST_CLASSES, "a diagnosis")
        study = Study(dataset, scale)
        code = dataset.source_labels.rarest_first.tolist().index(dataset.positive)
        if k >= study.size:
            k = study.size - 1
            study.note(f"There are so few rows that k was lowered to {k}.")
        measures = Measures(study, code, int(k), clusterer)
    given: tuple[Any, ...] = (dataset.source.data, y)
    indexed = [each for each in given if is_from(each, "pandas", "DataFrame", "Series")]
    return _conclude(measures, indexed[0].index if indexed else None)


def _conclude(measures: Measures, index: Any) -> Diagnosis:
    study, verdicts = measures.study, judge_factors(measures)
    blanks = list(find_telling_blanks(measures))
    named = {each.columns[0] for each in blanks if each.code == "leakage"}
    # Among equals, a leak comes first as it voids the rest, and the ratio last as it is no news.
    findings = [
        *blanks,
        *(each for each in find_leaks(measures) if not named.issuperset(each.columns)),
        *(each for each in [*verdicts[1:], verdicts[0]] if each.severity != "none"),
        *find_duplicates(study, measures.copies, measures.positive),
        *find_unused(study),
    ]
    if study.size > 1000 and not study.is_sample:
        study.note(
            "Row types, the plain overlap and noise counts and duplicates are exact; "
            "the other measures use seeded samples of large classes."
        )
    return Diagnosis(
        rows=study.input_size,
        imbalance_ratio=study.whole.counts[-1] / study.whole.counts[0],
        positive=study.labels[measures.positive],
        columns=tuple(each for each in study.profiles if each.role != "dropped"),
        classes=tuple(measures.classes),
        findings=tuple(sorted(findings, key=lambda each: -SEVERITIES.index(each.severity))),
        factors=tuple(Factor(each.code, each.severity, each.message) for each in verdicts),
        notes=tuple(study.notes),
        measures=measures.measures,
        details=_row_details(measures, index),
    )


def _row_details(measures: Measures, index: Any) -> RowDetails:
    study, around, outliers = measures.study, measures.around, measures.outliers
    far = np.flatnonzero(outliers.flagged)
    far = far[np.lexsort((-outliers.scores[far], study.classes[far] != measures.positive))]
    suspects = np.concatenate([measures.deep_rows, far])
    suspects = suspects[np.sort(np.unique(suspects, return_index=True)[1])]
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
        outlier=spread(outliers.flagged, False),
        outlier_score=spread(outliers.scores, np.nan),
        clusters=spread(measures.clusters, -1),
        nearest_other=spread(study.in_input(around.nearest_other), -1),
        other_class=spread(around.other_class, -1),
        coordinates=spread(project(study, measures.positive), np.nan),
        suspects=places[suspects],
        index=None if index is None else index[rows] if study.is_sample else index,
    )

"""`diagnose`, from the caller's table to the result."""

from typing import Any

import numpy as np

from lopsided._data.containers import is_from
from lopsided._data.profile import profile_columns
from lopsided._runtime import parameters as rules
from lopsided._runtime.threads import using_jobs
from lopsided._sources import read_source
from lopsided.diagnosis._factors import judge_factors
from lopsided.diagnosis._faults import find_duplicates, find_unused
from lopsided.diagnosis._leakage import find_leaks, find_telling_blanks
from lopsided.diagnosis._measures import Measures
from lopsided.diagnosis._projection import project
from lopsided.diagnosis._study import Study
from lopsided.diagnosis.result import SEVERITIES, Diagnosis, Factor, RowDetails
from lopsided.exceptions import InputError

_MOST_CLASSES = 1000
_RULES = {
    "k": rules.whole(1),
    "scale": rules.BOOLEAN,
    "clusterer": rules.optional(rules.has_methods("fit_predict")),
    "random_state": rules.SEED,
    "n_jobs": rules.JOBS,
}


def diagnose(
    X: Any,
    y: Any,
    *,
    k: int = 5,
    scale: bool = True,
    positive: Any = None,
    clusterer: Any = None,
    random_state: Any = 0,
    n_jobs: int | None = None,
) -> Diagnosis:
    """Say what makes the rare class of a table hard to learn.

    >>> from lopsided.datasets import make_example
    >>> found = diagnose(*make_example("subclusters"))
    >>> rare = found.classes[0]
    >>> rare.count, rare.clusters
    (27, 2)

    `X` is a NumPy array, a SciPy sparse matrix, a pandas, polars or Arrow table, or a Dask frame
    or array. Rows with a blank label in `y` are left out, as are ids, free text and constants.

    `k` neighbours decide a row's type and the plain counts of overlap and noise. With
    `scale=False`, neighbours are found in the columns' own units. `positive` names the class that
    matters, by default the rarest. `clusterer` takes any scikit-learn clusterer in place of the
    built-in one, which needs no settings. `random_state` seeds the samples taken of large classes,
    and `n_jobs` limits the threads of the search.
    """
    rules.check_parameters("diagnose", locals(), _RULES)
    if isinstance(random_state, np.random.RandomState):
        random_state = random_state.randint(2**31)
    table, labels = read_source(X, y, allow_blank=True)
    labels.check_classes(_MOST_CLASSES, "a diagnosis")
    code = 0 if positive is None else labels.rarest_first.tolist().index(labels.code_of(positive))
    profiles = profile_columns(table)
    if all(profile.left_out for profile in profiles):
        raise InputError("No column is left to diagnose: each is an id, free text or constant.")
    with using_jobs(n_jobs):
        study = Study(table, labels, profiles, scale, random_state)
        if k >= study.size:
            k = study.size - 1
            study.note(f"There are so few rows that k was lowered to {k}.")
        evidence = Measures(study, code, int(k), clusterer)
    indexed = [each for each in (X, y) if is_from(each, "pandas", "DataFrame", "Series")]
    return _conclude(evidence, indexed[0].index if indexed else None)


def _conclude(evidence: Measures, index: Any) -> Diagnosis:
    study, verdicts = evidence.study, judge_factors(evidence)
    # Among equals, a leak comes first as it voids the rest, and the ratio last as it is no news.
    findings = [
        *find_leaks(evidence),
        *find_telling_blanks(evidence),
        *(each for each in [*verdicts[1:], verdicts[0]] if each.severity != "none"),
        *find_duplicates(study, evidence.copies, evidence.positive),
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
        positive=study.labels[evidence.positive],
        columns=tuple(study.profiles),
        classes=tuple(evidence.classes),
        findings=tuple(sorted(findings, key=lambda each: -SEVERITIES.index(each.severity))),
        factors=tuple(Factor(each.code, each.severity, each.message) for each in verdicts),
        notes=tuple(study.notes),
        measures=evidence.measures,
        details=_row_details(evidence, index),
    )


def _row_details(evidence: Measures, index: Any) -> RowDetails:
    study, around, outliers = evidence.study, evidence.around, evidence.outliers
    far = np.flatnonzero(outliers.flagged)
    far = far[np.lexsort((-outliers.scores[far], study.classes[far] != evidence.positive))]
    suspects = np.concatenate([evidence.deep_rows, far])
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
        misplaced=spread(evidence.misplaced, False),
        outlier=spread(outliers.flagged, False),
        outlier_score=spread(outliers.scores, np.nan),
        clusters=spread(evidence.clusters, -1),
        nearest_other=spread(study.in_input(around.nearest_other), -1),
        other_class=spread(around.other_class, -1),
        coordinates=spread(project(study, evidence.positive), np.nan),
        suspects=places[suspects],
        index=None if index is None else index[rows] if study.is_sample else index,
    )

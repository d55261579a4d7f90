"""`evaluate`, from a model and new rows to the result."""

import os
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
lazy from sklearn.utils.validation import check_is_fitted

from lopsided._data import Column, Kind, Table, as_column, as_table
from lopsided._data.dataset import read_weights, restored
from lopsided._data.groups import group_codes
from lopsided._data.hashes import row_hashes
from lopsided._data.labels import known_codes
from lopsided._data.matching import has_column
from lopsided._data.schema import Schema
from lopsided._data.text_columns import with_figures_read
from lopsided._folds.dating import may_date_rows
from lopsided._folds.splits import jackknife_blocks
from lopsided._runtime import parameters as rules
from lopsided._runtime.messages import counted
from lopsided._runtime.threads import using_jobs
from lopsided._runtime.typing import TableLike, VectorLike
from lopsided._scoring.curves import calibration_bins
from lopsided._scoring.groups import GroupScore, named_groups, score_groups
from lopsided._scoring.intervals import Interval
from lopsided._scoring.results import Scores, figures_of
from lopsided._scoring.scorer import Judged, Outcome, Scorer
from lopsided.evaluation._drift import column_drift, score_drift
from lopsided.evaluation._observed import Observed
from lopsided.evaluation._verdict import conclude, make_checks
from lopsided.evaluation.result import CalibrationBin, Evaluation
from lopsided.exceptions import InputError
from lopsided.model import TableClassifier, load_model

_RULES = {"prevalence": rules.PREVALENCE, "n_jobs": rules.JOBS}


def evaluate(
    model: Any,
    X: TableLike,
    y: VectorLike | None = None,
    *,
    by: str | Sequence[str] | VectorLike | None = None,
    time: str | None = None,
    prevalence: float | None = None,
    n_jobs: int | None = None,
) -> Evaluation:
    """Check whether new rows have drifted and, given labels, whether a model keeps its promise.

    Parameters
    ----------
    model : TableClassifier, AutoClassifier, Comparison or path
        The model, or its file.
    X : table of shape (n_samples, n_features)
        New rows, as for `predict`. Columns of subjects and weights count as they did in training.
    y : array-like of shape (n_samples,), optional
        Their labels. Rows with a blank one count for drift alone.
    by : str, list of str or array-like, optional
        Give the figures for each group of these columns too, whether or not the model uses them.
    time : str, optional
        The column that gives the periods: by default that of training, or else the first date.
    prevalence : float, optional
        The real share of the positive class, if these rows were sampled by class.
    n_jobs : int, optional
        Limits the threads.

    Returns
    -------
    Evaluation
        With a `status` of "ok", "drifted" or "degraded".

    Examples
    --------
    >>> from lopsided import compare
    >>> from lopsided.datasets import make_example
    >>> X, y = make_example("overlap")
    >>> model = compare(X, y, learners="logistic", samplers=[]).model
    >>> evaluate(model, X, y).status, evaluate(model, 100 * X).status
    ('ok', 'drifted')
    """
    rules.check_parameters("evaluate", locals(), _RULES)
    if isinstance(model, str | os.PathLike):
        model = load_model(model)
    model = getattr(model, "model_", None) or getattr(model, "model", model)
    if not isinstance(model, TableClassifier):
        raise InputError(f"`model` must be a fitted Lopsided model, not a {type(model).__name__}.")
    check_is_fitted(model)
    with using_jobs(n_jobs):
        table = as_table(X)
        observed = Observed.of(model._ruled, table)
        return judge(
            model, observed, with_figures_read(table, Schema())[0], y, by, time, prevalence
        )


class _Labelled(NamedTuple):
    scores: Scores | None
    real: dict[str, Interval]
    promised: dict[str, Interval]
    calibration: tuple[CalibrationBin, ...]
    cases: float


def judge(
    model: TableClassifier,
    observed: Observed,
    table: Table,
    y: VectorLike | None,
    by: Any,
    time: str | None,
    prevalence: float | None,
) -> Evaluation:
    """`table` needs only the columns that tell subjects, weights, periods and groups."""
    fitted, outcome = model._ruled, Outcome(observed.probabilities, observed.decisions)
    judged = _judged(model, observed, table, y, prevalence)
    labelled, cases = np.flatnonzero(judged.codes >= 0), float(judged.groups.max() + 1)
    found = _score(judged, outcome, labelled, model.promise_)
    checks = tuple(make_checks(model.promise_ | found.promised, found.real, found.cases))
    drift = sorted(column_drift(fitted, observed.counts, cases), key=lambda each: -each.psi)
    moved = score_drift(fitted, outcome.probabilities[:, fitted.positive], cases)
    warned = fitted.drift_messages(observed.drift)
    status, headline, reasons = conclude(
        checks,
        [*drift, *filter(None, [moved])],
        warned * (not fitted.record),
        has_labels=bool(len(labelled)),
    )

    def groups_of(given: Mapping[str, Any]) -> tuple[GroupScore, ...]:
        each = ((name, _column(table, column)) for name, column in given.items())
        return tuple(
            x for name, column in each for x in score_groups(name, column, judged, outcome)
        )

    return Evaluation(
        status=status,
        headline=headline,
        reasons=reasons,
        positive=model.positive_,
        rows=table.n_rows,
        labelled_rows=len(labelled),
        drift=tuple(drift),
        score_drift=moved,
        scores=found.scores,
        checks=checks,
        calibration=found.calibration,
        by_period=groups_of(named_groups(time or _dating(model, table), table)),
        by_group=groups_of(named_groups(by, table)),
        made=model.made_,
        data_hash=model.data_hash_,
        notes=(
            *_notes(model, table.n_rows, len(labelled), found.cases),
            *warned * bool(fitted.record),
        ),
    )


def _column(table: Table, given: Any) -> Column:
    if isinstance(given, str):
        return table.columns[table.positions_of(given)[0]]
    if len(given) != table.n_rows:
        raise InputError(f"`by` has {len(given):,} values for {table.n_rows:,} rows.")
    return as_column(given)


def _dating(model: TableClassifier, table: Table) -> str | None:
    if has_column(table, model.time):
        return model.time
    each = zip(table.all_names, table.kinds, strict=True)
    return next(
        (name for name, kind in each if kind is Kind.DATETIME and may_date_rows(name)), None
    )


def _judged(
    model: TableClassifier,
    observed: Observed,
    table: Table,
    y: VectorLike | None,
    prevalence: float | None,
) -> Judged:
    size, positive, classes = table.n_rows, model._fitted.positive, model.classes_.tolist()
    merged = model.positive if isinstance(model.positive, list | tuple) else ()
    codes = (
        np.full(size, -1) if y is None else known_codes(y, classes, positive, merged, "The target")
    )
    if len(codes) != size:
        raise InputError(f"There are {size:,} rows but {len(codes):,} labels.")
    weights, groups, known = np.ones(size), np.arange(size), codes >= 0
    if has_column(table, model.weight):
        weights = read_weights(_column(table, model.weight))
    if known.any():
        even = restored(weights[known], codes[known] == positive, prevalence)
        weights[known] = 1 if even is None else even
    if model.groups and not model.near_copies and all(has_column(table, x) for x in model.groups):
        each = np.column_stack([group_codes(_column(table, name)) for name in model.groups])
        groups = np.unique(row_hashes(each.astype(float)), return_inverse=True)[1]
    prices = observed.costs[np.arange(size), codes] if model._is_priced else None
    blocks = jackknife_blocks(groups, np.random.default_rng(0))
    return Judged(codes, weights, prices, groups, blocks, positive, len(classes))


def _score(
    judged: Judged, outcome: Outcome, labelled: np.ndarray, promised: dict[str, Interval]
) -> _Labelled:
    flagged = Scorer(judged._replace(codes=judged.codes.clip(0))).rate(
        outcome.decisions == judged.positive
    )
    real = {"flagged_per_1000": flagged.times(1000)}
    if not len(labelled):
        return _Labelled(None, real, {}, (), 0)
    own, outcome = judged.take(labelled), Outcome(*(each[labelled] for each in outcome))
    scorer = Scorer(own)
    truth = own.codes == own.positive
    given = outcome.probabilities[:, own.positive]
    mean = float(np.average(given, weights=own.weights))
    foretold = {"rare_share": Interval(mean, mean, mean)}
    if truth.all() or not truth.any():
        return _Labelled(None, real | {"rare_share": scorer.rate(truth)}, foretold, (), 0)
    promise = scorer.promise(outcome)
    savings = filter(None, (promise.saving_against_nobody, promise.saving_against_everybody))
    real = figures_of(promise, min(savings, key=lambda each: each.value, default=None))
    bins = tuple(CalibrationBin(*each) for each in calibration_bins(given, truth, own.weights))
    real |= {"rare_share": scorer.rate(truth)}
    return _Labelled(promise.scores, real, foretold, bins, scorer.positive_cases)


def _notes(model: TableClassifier, rows: int, labelled: int, cases: float) -> list[str]:
    notes = []
    if not labelled:
        notes.append(
            "Without labels, a broken link between the columns and the outcome cannot be seen."
        )
    elif cases < 30:
        notes.append(f"With {counted(round(cases), 'rare case')}, only a large fall can be seen.")
    if 0 < labelled < rows:
        notes.append(
            f"The scores leave out {counted(rows - labelled)} without a label. If only flagged "
            "rows were checked, they do not stand for the rest."
        )
    if model._fitted.record is None:
        notes.append(
            "This model is of an older format, which records no promise and no distributions. Only "
            "ranges and levels were checked; train it again for the rest."
        )
    elif not model.promise_:
        notes.append("This model was fitted without a comparison, so it has no promise to check.")
    return notes

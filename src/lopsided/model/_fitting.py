"""Fit a model from a recipe, which holds the parameters of `TableClassifier`."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
lazy from sklearn.utils.validation import column_or_1d

from lopsided._data import Labels, as_table, read_labels
from lopsided._data.dataset import Dataset, build_dataset
from lopsided._data.schema import NumberType, Schema, TextType
from lopsided._data.wide import SPARSE, TEXT
from lopsided._folds.dating import times_of
from lopsided._folds.groups import find_groups
from lopsided._folds.real_rows import real_rows
from lopsided._folds.recency import at_latest_share
from lopsided._folds.subjects import subjects_by
from lopsided._runtime.threads import in_threads
from lopsided.exceptions import InputError
from lopsided.model._calibration import unchanged
from lopsided.model._drift import commonest_shares, usual_ranges
from lopsided.model._encoding import encode
from lopsided.model._explaining import why_not
from lopsided.model._explanation import find_drivers
from lopsided.model._fitted import Fitted
from lopsided.model._learners.own import RawColumns
from lopsided.model._members import Member, Training, check_member, steady_fitting
from lopsided.model._predictors import count_outputs
from lopsided.model._record import arrival_weights, make_record, score_histogram
from lopsided.model._rows import Rows, Task, raw_positions
from lopsided.model._rule import Rule, read_cost, usual_cost
from lopsided.model._treatments import treat

Recipe = Mapping[str, Any]
_USUAL_ROWS, _SCORED_ROWS = 8_000, 4_001


def checked_labels(X: Any, y: Any) -> Labels:
    if isinstance(y, np.ndarray) and y.shape[1:] == (1,):
        y = column_or_1d(y, warn=True)
    return read_labels(y, as_table(X).n_rows, allow_blank=True)


def positive_among(labels: Labels, positive: Any, classes: Sequence[Any] | None) -> Any:
    """The label meant, also where a meta-estimator has put 0, 1, ... in place of the `classes`."""
    found = labels.classes.tolist()
    if labels.classes.dtype.kind not in "iu" or found != list(range(len(found))):
        return positive
    if classes is not None and len(classes) == len(found) and positive in classes:
        return list(classes).index(positive)
    is_word = isinstance(positive, str) and positive.strip("'\" ")[:1].isalpha()
    return None if is_word and positive.lower() not in ("true", "false") else positive


def read_rows(
    recipe: Recipe, X: Any, y: Any, sample_weight: Any
) -> tuple[Dataset, np.ndarray, np.ndarray | None]:
    """The dataset, and its rows' groups and times."""
    table, drop, keep, text = as_table(X), None, None, set(recipe["text"] or ())
    if recipe["drop"] is not None:
        names, dropped = table.all_names, set(recipe["drop"])
        drop = [at for at, name in enumerate(names) if name in dropped]
        keep = [at for at, name in enumerate(names) if name not in dropped and name not in text]
    labels = checked_labels(table, y)
    dataset = build_dataset(
        table,
        labels,
        drop=drop,
        keep=keep,
        positive=positive_among(labels, recipe["positive"], recipe["classes"]),
        sample_weight=recipe["weight"] or False if sample_weight is None else sample_weight,
        prevalence=recipe["prevalence"],
        random_state=recipe["random_state"],
    )
    dataset = real_rows(dataset) if recipe["real_rows_only"] else dataset
    roles = dict.fromkeys(dataset.with_role(TEXT), ("dropped", "it is free text"))
    dataset = dataset.without_columns(roles | dict.fromkeys(table.positions_of(text), (TEXT, "")))
    names, are_near = recipe["groups"], recipe["near_copies"]
    subjects = subjects_by(dataset, names, are_near=are_near) if names else None
    times = None if recipe["time"] is None else times_of(dataset, recipe["time"])
    if recipe["latest_share"] and times is not None:
        dataset = at_latest_share(dataset, times)
    return dataset, find_groups(dataset.identities, dataset.labels.codes, subjects), times


def fit_recipe(
    recipe: Recipe, dataset: Dataset, groups: np.ndarray, times: np.ndarray | None
) -> Fitted:
    members, table, labels = recipe["members"], dataset.sample.table, dataset.labels
    task = Task.of(dataset, recipe["increasing"], recipe["decreasing"], recipe["half_life"])
    for learner, treatment in members:
        check_member(learner, treatment, task)
    calibration, costs = _calibration(recipe, labels), _costs(recipe, labels)
    rounds = recipe["rounds"] or [None] * len(members)
    if len(rounds) != len(members):
        raise InputError(f"There are {len(rounds)} `rounds` for {len(members)} members.")
    usual = [usual_cost(read_cost(cost, table, "costs"), str(cost)) for cost in costs]
    places = [table.positions_of(cost)[0] if isinstance(cost, str) else None for cost in costs]
    needs_raw = any(isinstance(learner, RawColumns) for learner, _ in members)
    rows = Rows.of(dataset, groups, times, raw=needs_raw)

    def fit(at: int) -> Member:
        learner, treatment = members[at]
        given = (
            rows.aged(task.half_life).as_they_came() if isinstance(learner, RawColumns) else sample
        )
        training = Training(
            learner, treat(treatment, given, task.seed), task.seed, rounds=rounds[at]
        )
        return training.member(task.n_classes).among(usual_rows)

    with steady_fitting():
        encoder, sample = encode(replace(rows, raw=None), task)
        chosen = _usual_rows(arrival_weights(dataset))
        usual_rows = sample.matrix[chosen]
        fitted = list(in_threads(fit, range(len(members))))
    record = make_record(dataset, groups)
    model = Fitted(
        names=table.all_names,
        named=table.names is not None,
        schema=_schema(dataset, [at for at in places if at is not None]),
        features=list(dataset.schema.types),
        ranges=usual_ranges(dataset.values),
        commonest=commonest_shares(dataset.values),
        encoder=encoder,
        members=fitted,
        calibration=calibration,
        classes=labels.classes,
        positive=dataset.positive,
        usual_costs=np.array(usual),
        cost_columns=[None if at is None else table.name_of(at) for at in places],
        rule=Rule(recipe["threshold"], recipe["min_saving"]),
        raw=list(map(table.name_of, raw_positions(dataset))) * needs_raw,
        record=record,
    )
    with steady_fitting():
        drivers = () if why_not(model) else find_drivers(model, rows, record.histograms)
        some = rows.take(chosen[:: len(chosen) // _SCORED_ROWS + 1])
        scores = score_histogram(model.score(some.values, some.wide, some.raw)[:, model.positive])
    return replace(model, record=replace(record, scores=scores, drivers=drivers))


def _usual_rows(weights: np.ndarray) -> np.ndarray:
    """An even draw by weight."""
    count, below = min(len(weights), _USUAL_ROWS), weights.cumsum()
    return below.searchsorted((np.arange(count) + 0.5) / count * below[-1])


def _schema(dataset: Dataset, costs: list[int]) -> Schema:
    priced = dataset.known.for_model(dataset.sample.table, costs).types.items()
    numbers = {
        name: each if isinstance(each, NumberType) else NumberType() for name, each in priced
    }
    wide = {each.name: TextType() for each in dataset.wide if each.kind != SPARSE}
    return replace(dataset.schema, types={**numbers, **dataset.schema.types, **wide})


def _calibration(recipe: Recipe, labels: Labels) -> np.ndarray:
    if not recipe["members"]:
        raise InputError("A model needs at least one member.")
    plain = unchanged(count_outputs(len(labels.classes)), len(recipe["members"]))
    given = plain if recipe["calibration"] is None else np.array(recipe["calibration"], float)
    if given.shape != plain.shape:
        raise InputError(
            f"These classes and members need a calibration of {plain.shape[0]} list(s) of "
            f"{plain.shape[1]} numbers."
        )
    return given


def _costs(recipe: Recipe, labels: Labels) -> Sequence[float | str]:
    costs = [1.0] * len(labels.classes) if recipe["costs"] is None else recipe["costs"]
    if len(costs) != len(labels.classes):
        raise InputError(f"There are {len(costs)} costs for {len(labels.classes)} classes.")
    return costs

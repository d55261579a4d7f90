"""Rebuild a model's record from the data in its file, trusting none of it."""

from collections.abc import Sequence
from dataclasses import fields
from datetime import date
from typing import Any

import numpy as np

from lopsided._data.histogram import Histogram
from lopsided._data.schema import ColumnType, TextType
from lopsided._scoring.intervals import Interval
from lopsided.model._file_values import floats, places, require, rule_from
from lopsided.model._record import Costs, Driver, Effect, Record, Tested, Tradeoff


def record_from(data: dict[str, Any], features: Sequence[ColumnType], n_classes: int) -> Record:
    histograms = list(map(_histogram, data["histograms"]))
    for each, kind in zip(histograms, features, strict=True):
        if isinstance(kind, TextType):
            places(each.marks, len(kind.levels))
    require(int(data["cases"]) > 0)
    return Record(
        made=date.fromisoformat(data["made"]).isoformat(),
        data_hash=str(data["data_hash"]),
        rows=int(data["rows"]),
        cases=int(data["cases"]),
        histograms=histograms,
        scores=_histogram(data["scores"]),
        drivers=tuple(map(_driver, data["drivers"])),
        tested=None if data["tested"] is None else _tested(data["tested"], n_classes),
    )


def _number(data: Any) -> float:
    return float(floats(data))


def _histogram(data: dict[str, Any]) -> Histogram:
    marks = floats(data["marks"], len(data["marks"]))
    shares = floats(data["shares"], len(marks) + 2)
    require((np.diff(marks) > 0).all() and (shares >= 0).all() and (len(marks) or data["by_value"]))
    return Histogram(marks, bool(data["by_value"]), shares)


def _driver(data: dict[str, Any]) -> Driver:
    effects = (Effect(str(each["value"]), _number(each["log_odds"])) for each in data["effects"])
    return Driver(str(data["column"]), abs(_number(data["importance"])), tuple(effects))


def _tested(data: dict[str, Any], n_classes: int) -> Tested:
    def costs(given: Any) -> Costs | None:
        require(given is None or len(given) == n_classes)
        return given and [each if isinstance(each, str) else _number(each) for each in given]

    promise = {
        name: Interval(*(_number(each[key]) for key in ("value", "low", "high")))
        for name, each in data["promise"].items()
    }
    require({"average_precision", "roc_auc"} <= set(promise) and _number(data["cases"]) >= 1)
    return Tested(
        promise=promise,
        rule=rule_from(data["rule"]),
        costs=costs(data["costs"]),
        first_costs=costs(data["first_costs"]),
        cases=_number(data["cases"]),
        by_probability=_tradeoff(data["by_probability"]),
        by_saving=None if data["by_saving"] is None else _tradeoff(data["by_saving"]),
        scores=_histogram(data["scores"]),
    )


def _tradeoff(data: dict[str, Any]) -> Tradeoff:
    found = Tradeoff(*(floats(data[each.name], len(data["levels"])) for each in fields(Tradeoff)))
    require(len(found.levels) > 1 and found.caught[-1] > 0)
    return found

"""The arguments of `compare`, from options as people type them."""

import math
from collections.abc import Hashable
from typing import Any

from lopsided._jobs.labelled import LabelledFile
from lopsided.exceptions import InputError

_SHARES = ("capacity", "min_recall", "min_precision")


def decision_arguments(source: LabelledFile, options: dict[str, Any], seed: int) -> dict[str, Any]:
    """`X` is the dataset. `options` are those that were given."""
    columns = {name: source.column(options.pop(name, None)) for name in ("group", "time")}
    costs = {
        n: _cost(source, options[n]) for n in ("miss_cost", "false_alarm_cost") if n in options
    }
    shares = {name: _share(name, options[name]) for name in _SHARES if name in options}
    if by_class := options.pop("class_cost", None):
        options["class_costs"] = dict(_class_cost(source, each) for each in by_class)
    named = [each for each in (*columns.values(), *costs.values()) if isinstance(each, str)]
    dataset = source.dataset(seed, named, groups=columns["group"], time=columns["time"])
    return options | costs | shares | {"X": dataset, "y": None}


def _number(text: str) -> float | None:
    try:
        number = float(text)
    except ValueError:
        return None
    return number if math.isfinite(number) else None


def _share(name: str, text: str) -> float:
    digits = text.strip().removesuffix("%")
    number = _number(digits)
    share = None if number is None else number / (1 if digits == text.strip() else 100)
    if share is None or not 0 < share <= 1:
        raise InputError(f"`{name}` takes a share such as 0.02 or 2%, not {text!r}.")
    return share


def _cost(source: LabelledFile, text: str) -> float | str | None:
    """A number is a cost, even where columns go by number: write `column_3` for those."""
    number = _number(text)
    return source.column(text) if number is None else number


def _class_cost(source: LabelledFile, text: str) -> tuple[Hashable, float]:
    label, _, cost = text.rpartition("=")
    number = _number(cost)
    if not label or number is None:
        raise InputError(f"`class_costs` takes CLASS=NUMBER, not {text!r}.")
    return source.labels.label(source.labels.find(label)), number

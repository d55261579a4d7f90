"""Compare treatments on a file, with options as people type them."""

import math
from typing import Any

from lopsided._jobs.labelled import LabelledFile
from lopsided.comparison import Comparison, compare
from lopsided.diagnosis import Diagnosis
from lopsided.exceptions import InputError
from lopsided.files import table_of

_SHARES = ("capacity", "min_recall", "min_precision")


def compare_file(
    source: LabelledFile, typed: dict[str, Any], seed: int, diagnosis: Diagnosis | None = None
) -> Comparison:
    """`typed` is the result of `decision_arguments`."""
    # A dropped column may still give the costs, the groups or the time.
    named = {value for value in typed.values() if isinstance(value, str)}
    drop = sorted(named - set(source.features))
    X = table_of(source.file, source.features + drop) if drop else source.X
    given = {"positive": source.positive, "drop": drop, "diagnosis": diagnosis}
    return compare(X, source.labels, random_state=seed, **given, **typed)


def decision_arguments(source: LabelledFile, options: dict[str, Any]) -> dict[str, Any]:
    """The arguments of `compare`, from the texts of the options that were given."""
    arguments = {name: _share(name, options[name]) for name in _SHARES if name in options}
    typed: dict[str, Any] = arguments | {
        "miss_cost": _cost(source, options.get("miss_cost")),
        "false_alarm_cost": _cost(source, options.get("false_alarm_cost")),
        "class_costs": dict(_class_cost(source, each) for each in options.get("class_cost", []))
        or None,
        "time": source.column(options.get("time")),
        "groups": source.column(options.get("group")),
        "time_limit": options.get("time_limit"),
    }
    return {name: value for name, value in typed.items() if value is not None}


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
        raise InputError(
            f"--{name.replace('_', '-')} takes a share such as 0.02 or 2%, not {text!r}."
        )
    return share


def _cost(source: LabelledFile, text: str | None) -> Any:
    """A number is a cost, even where columns go by number: write `column_3` for those."""
    if text is None or (number := _number(text)) is None:
        return source.column(text)
    return number


def _class_cost(source: LabelledFile, text: str) -> tuple[Any, float]:
    label, _, cost = text.rpartition("=")
    number = _number(cost)
    if not label or number is None:
        raise InputError(f"--class-cost takes CLASS=NUMBER, not {text!r}.")
    return source.label(label), number

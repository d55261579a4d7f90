"""Set the real figures against the promised ones, and say what follows."""

from collections.abc import Iterator, Sequence

from lopsided._runtime.messages import figure, quoted
from lopsided._scoring.intervals import Interval
from lopsided.evaluation.result import Check, ColumnDrift, Status

_FEWEST_RARE = 5
_WIDENING = 1.35  # From 95% to 99%, as several figures are tested.
_MISCALIBRATED = 1.4  # Times as many rare rows as the probabilities promise, or as few.
# The figures that count towards the status, and by how much they must fall at least.
_LEAST_FALLS = {"roc_auc": 0.02, "average_precision": 0.03, "recall": 0.08}
_NAMES = {"roc_auc": "ROC AUC", "average_precision": "Average precision", "recall": "Recall"}


def make_checks(
    promised: dict[str, Interval], real: dict[str, Interval], cases: float
) -> Iterator[Check]:
    """A figure is worse only if it falls well short of the promise's interval."""
    for name, found in real.items():
        known, is_worse = promised.get(name), False
        if known and name in _LEAST_FALLS and cases >= _FEWEST_RARE:
            at_best = found.value + _WIDENING * (found.high - found.value)
            is_worse = at_best < known.low and found.value < known.value - _LEAST_FALLS[name]
        elif known and name == "rare_share":
            is_worse = (
                found.low > _MISCALIBRATED * known.high or _MISCALIBRATED * found.high < known.low
            )
        yield Check(name, known, found, is_worse)


def conclude(
    checks: Sequence[Check],
    drifts: Sequence[ColumnDrift],
    warned: Sequence[str],
    *,
    has_labels: bool,
) -> tuple[Status, str, tuple[str, ...]]:
    """The status, its headline and the reasons. `warned` are signs of drift in words."""
    worse = [_fault(each) for each in checks if each.is_worse]
    moved = [
        f"{quoted(each.column)} has moved (PSI {figure(each.psi, 2)}), most at {each.change}."
        for each in sorted(drifts, key=lambda each: -each.weighted_psi)
        if each.is_drifted
    ]
    reasons = (*worse, *moved, *warned)
    if worse:
        return "degraded", "Degraded: the model falls short of its promise. Train it again", reasons
    if reasons:
        rest = ", but the model has not clearly suffered" if has_labels else ". Check the input"
        return "drifted", f"Drifted: the rows differ from those of training{rest}", reasons
    rest = ", and the model has not clearly suffered" if has_labels else ""
    return "ok", f"OK: the rows are like those of training{rest}", ()


def _fault(check: Check) -> str:
    assert check.promised is not None
    real, promised = check.real.value, check.promised.value
    if check.name == "rare_share":
        return (
            f"Of the rows, {100 * real:.2g}% are rare, where the probabilities promise "
            f"{100 * promised:.2g}%."
        )
    return f"{_NAMES[check.name]} is {real:.2f}, where {promised:.2f} was promised."

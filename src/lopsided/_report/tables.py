"""The tables that the text and the pages share. Each is a line of titles, then lines of text."""

from collections.abc import Callable, Sequence

import numpy as np

from lopsided._report.wording import estimate, figure, one_line, percent, score, short
from lopsided._scoring.groups import GroupScore
from lopsided._scoring.intervals import Interval
from lopsided.comparison import Comparison
from lopsided.evaluation import Evaluation
from lopsided.model._record import Tested, Tradeoff
from lopsided.model._retuning import place_of, priced_at

Lines = list[tuple[str, ...]]

_FIGURES: dict[str, tuple[str, Callable[[float], str]]] = {
    "average_precision": ("Average precision", score),
    "roc_auc": ("ROC AUC", score),
    "recall": ("Rare rows caught", percent),
    "precision": ("Flags that are right", percent),
    "flagged_per_1000": ("Flagged in 1,000 rows", short),
    "caught_per_1000": ("Caught in 1,000 rows", short),
    "missed_per_1000": ("Missed in 1,000 rows", short),
    "cost": ("Cost per row", figure),
    "saving": ("Saved per row", figure),
    "rare_share": ("Share of rare rows", percent),
}
_ROUND_LEVELS = (0.9, 0.7, 0.5, 0.3, 0.2, 0.1, 0.05, 0.02, 0.01, 0.005, 0.002)
_MOST_DRIFTS = 12


def _with_range(interval: Interval | None, form: Callable[[float], str] = percent) -> str:
    is_point = interval is not None and interval.low == interval.high
    return form(interval.value) if interval and is_point else estimate(interval, form)


def side_by_side(titles: Sequence[str], *promises: dict[str, Interval | None]) -> Lines:
    lines = [
        (title, *(_with_range(each.get(name), form) for each in promises))
        for name, (title, form) in _FIGURES.items()
        if promises[-1].get(name)
    ]
    return [("", *titles), *lines] if lines else []


def checks(evaluation: Evaluation) -> Lines:
    promised, real = (
        {x.name: getattr(x, side) for x in evaluation.checks} for side in ("promised", "real")
    )
    worse = {_FIGURES[each.name][0] for each in evaluation.checks if each.is_worse}
    lines = side_by_side(("Promised", "Real"), promised, real)
    return [(*line, "worse" * (line[0] in worse)) for line in lines] if worse else lines


def drifts(evaluation: Evaluation) -> Lines:
    """The score, then the columns that matter most."""
    ranked = sorted(evaluation.drift, key=lambda each: (not each.is_drifted, -each.weighted_psi))
    lines = [
        (
            "(the score)" if each is evaluation.score_drift else one_line(each.column),
            f"{each.psi:.2f}",
            f"{each.by_chance:.2f}",
            "" if each is evaluation.score_drift else percent(each.use),
            "drifted" * each.is_drifted,
        )
        for each in [*filter(None, [evaluation.score_drift]), *ranked[:_MOST_DRIFTS]]
    ]
    return [("Column", "PSI", "By chance, up to", "Use by the model", ""), *lines] if lines else []


def groups(
    scores: Sequence[GroupScore], *, ranges: bool = True, with_cost: bool = False
) -> dict[str, Lines]:
    """A table for each column."""
    found: dict[str, Lines] = {}

    def shown(interval: Interval | None, form: Callable[[float], str] = percent) -> str:
        return _with_range(interval, form) if ranges or interval is None else form(interval.value)

    is_labelled = any(each.actual_rate for each in scores)
    with_cost &= any(each.cost for each in scores)
    for each in scores:
        cells = {"Rows": f"{each.rows:,}", "Flagged": shown(each.flag_rate)}
        if is_labelled:
            cells |= {"Rare rows caught": shown(each.recall), "Flags right": shown(each.precision)}
        cells["Expected rare"] = percent(each.predicted_rate)
        cells |= {"Really rare": shown(each.actual_rate)} if is_labelled else {}
        cells |= {"Cost per row": shown(each.cost, figure)} if with_cost else {}
        lines = found.setdefault(each.column, [(one_line(each.column), *cells)])
        lines.append((one_line(each.group, 160), *cells.values()))
    return found


def missed_segments(comparison: Comparison) -> Lines:
    """Those in which most rare rows are missed come first."""
    each = [
        (x.rare_rows * (1 - x.recall.value), x)
        for x in comparison.by_segment
        if x.rare_rows and x.recall
    ]
    lines = [
        (x.group, f"{x.rows:,}", f"{x.rare_rows:,}", estimate(x.recall, percent), f"{missed:,.0f}")
        for missed, x in sorted(each, key=lambda pair: -pair[0])
    ]
    return [("Segment", "Rows", "Rare", "Caught", "Missed"), *lines] if lines else []


def tested_of(comparison: Comparison) -> Tested:
    record = comparison.model._fitted.record
    assert record is not None and record.tested is not None
    return record.tested


def _prices(comparison: Comparison) -> tuple[np.ndarray, np.ndarray] | None:
    tested, positive = tested_of(comparison), comparison.model._fitted.positive
    costs = tested.first_costs
    return None if costs is None else priced_at(tested.by_probability, costs, costs, positive)


def thresholds(comparison: Comparison) -> tuple[Lines, int | None]:
    """For as many rows as the table has; and the line of the rule's own threshold, if any."""
    curve, size, prices = tested_of(comparison).by_probability, comparison.rows, _prices(comparison)
    own = comparison.decision.threshold
    own = None if own is None or own > 1 else place_of(curve, own)
    usual = {place_of(curve, level) for level in _ROUND_LEVELS if level > curve.caught[-1] / 8}
    places = sorted({at for at in usual if 0 < curve.flagged[at] < 0.9}.union([own] if own else []))
    lines = []
    for at in places:
        flagged, caught, rare = curve.flagged[at], curve.caught[at], curve.caught[-1]
        counts = (f"{size * x:,.0f}" for x in (flagged, caught, flagged - caught, rare - caught))
        line = (percent(curve.levels[at]), *counts, percent(caught / flagged) if flagged else "–")
        if prices is not None:
            line += (figure(size * (prices[0][-1] - prices[0][at] + prices[1][at])),)
        lines.append(line)
    titles: tuple[str, ...] = (
        "Threshold",
        "Flagged",
        "Caught",
        "False alarms",
        "Missed",
        "Flags right",
    )
    titles += ("Total cost",) * (prices is not None)
    return [titles, *lines], places.index(own) if own else None


def tenths(curve: Tradeoff) -> list[tuple[float, float]]:
    """From the riskiest tenth of the rows: its rare share, and the share of all rare so far."""
    caught = np.interp(np.arange(11) / 10, curve.flagged, curve.caught)
    return list(
        zip((10 * np.diff(caught)).tolist(), (caught[1:] / caught[-1]).tolist(), strict=True)
    )


def for_the_controls(comparison: Comparison) -> dict[str, object]:
    """What the page's script needs: only numbers."""
    curve, prices = tested_of(comparison).by_probability, _prices(comparison)
    rare = curve.caught[-1]
    # Without costs, a start at which flagging all and none are about as dear.
    costs = (
        (max(1, round((1 - rare) / rare)), 1)
        if prices is None
        else (prices[0][-1] / rare, prices[1][-1] / (1 - rare))
    )
    miss, alarm = (float(f"{each:.3g}") for each in costs)
    own = comparison.decision.threshold
    start = place_of(curve, alarm / (miss + alarm) if own is None else own)
    return {
        "rows": comparison.rows,
        "levels": curve.levels.clip(0, 1)[::-1].round(6).tolist(),
        "flagged": curve.flagged[::-1].round(9).tolist(),
        "caught": curve.caught[::-1].round(9).tolist(),
        "missCost": miss,
        "alarmCost": alarm,
        "start": len(curve.levels) - 1 - start,
    }

"""Pictures of a comparison."""

from typing import Any

import numpy as np
from matplotlib.ticker import FuncFormatter

from lopsided._report.canvas import BLUE, GREY, INK, VERMILION, drawing, legend
from lopsided._report.tables import tested_of
from lopsided._report.wording import (
    leading_drivers,
    method_title,
    one_line,
    percent,
    resampled,
    short,
)
from lopsided._runtime.parameters import check_parameters, one_of
from lopsided.comparison.result import Candidate, Comparison, Interval
from lopsided.evaluation import Evaluation
from lopsided.exceptions import InputError

_STATUS_MARKS = {
    "recommended": ("recommended", VERMILION, "D"),
    "tied": ("tied", BLUE, "o"),
    "worse": ("worse", INK, "v"),
}
_EFFECT_MARKS = {
    1: ("helps", VERMILION, "D"),
    0: ("no clear change", BLUE, "o"),
    -1: ("harms", INK, "v"),
}
_MOST_BARS = 15
_LINES = (VERMILION, "o"), (BLUE, "s")
_PERCENT = FuncFormatter(lambda share, _: percent(share))


def plot(comparison: Comparison, kind: str) -> Any:
    check_parameters("plot", {"kind": kind}, {"kind": one_of(*_PICTURES, *_CURVES)})
    if kind in _PICTURES:
        return _PICTURES[kind](comparison)
    if kind == "cost" and not comparison.curves[0].cost:
        raise InputError("There is no cost curve: give `miss_cost` and `false_alarm_cost`.")
    with drawing(3.3 + 0.2 * len(comparison.curves)) as axes:
        axes.grid()
        _CURVES[kind](axes, comparison)
        named = zip(comparison.curves, _LINES, strict=False)
        legend(axes, [(one_line(each.name, 50), *line) for each, line in named], columns=1)
    return axes.figure


def _leading(comparison: Comparison) -> list[tuple[Candidate, Interval]]:
    """The winner, the best untreated, and the best of each treatment and of each learner."""
    leading, seen = [], set[str]()
    for each in comparison.candidates:
        kinds = {each.treatment, each.learner.partition("-")[0]}
        if each.difference and (kinds - seen or each.name == comparison.best_untreated):
            leading.append((each, each.difference))
            seen |= kinds
    return leading


def _candidates(comparison: Comparison) -> Any:
    shown = [
        (x.name, difference, _STATUS_MARKS[x.status]) for x, difference in _leading(comparison)
    ]
    return _intervals(shown, "Difference in average precision")


def _resampling(comparison: Comparison) -> Any:
    shown = [
        (
            method_title(comparison, each),
            effect,
            _EFFECT_MARKS[(effect.low > 0) - (effect.high < 0)],
        )
        for each in resampled(comparison)
        if (effect := each.treatment_effect)
    ]
    if not shown:
        raise InputError("No resampling was tried.")
    return _intervals(
        sorted(shown, key=lambda each: -each[1].value)[:_MOST_BARS], "Change in average precision"
    )


def _intervals(shown: list[tuple[str, Interval, tuple[str, str, str]]], meaning: str) -> Any:
    """Names stand above their intervals, so that the picture stays narrow."""
    with drawing(1.2 + 0.36 * len(shown)) as axes:
        axes.axvline(0, color=GREY, linewidth=1)
        for place, (name, difference, (status, colour, marker)) in enumerate(shown):
            axes.plot([difference.low, difference.high], [place] * 2, color=colour, linewidth=1.6)
            axes.plot(difference.value, place, marker, color=colour, markersize=5)
            axes.axhline(place + 0.3, color="#e6e9ec", linewidth=0.8, zorder=0)
            weight = "bold" if status == "recommended" else "normal"
            where = {"transform": axes.get_yaxis_transform(), "va": "bottom", "in_layout": False}
            axes.text(0, place - 0.12, one_line(name, 55), size=9, weight=weight, **where)
        axes.set(yticks=[], ylim=(len(shown) - 0.5, -0.8))
        axes.set_xlabel(meaning)
        axes.spines["left"].set_visible(False)
        axes.locator_params(axis="x", nbins=6)
        legend(axes, list(dict.fromkeys(marks for _, _, marks in shown)))
    return axes.figure


def _lines(axes: Any, comparison: Comparison, field: str, *, dots: bool = False) -> np.ndarray:
    """Draw each candidate's points, the winner's on top, and return them all."""
    curves = [np.array(getattr(each, field), float)[:, :2] for each in comparison.curves]
    for points, (colour, marker) in reversed(list(zip(curves, _LINES, strict=False))):
        axes.plot(
            *points.T, color=colour, marker=marker if dots else "", markersize=4, linewidth=1.6
        )
    return np.vstack(curves)


def _precision_recall(axes: Any, comparison: Comparison) -> None:
    _lines(axes, comparison, "precision_recall")
    if len(comparison.classes) == 2:
        scores = comparison.promise.scores
        axes.axhline(comparison.chance, color=INK, linestyle=":", linewidth=1)
        axes.plot(
            scores.recall.value, scores.precision.value, "o", color="black", markerfacecolor="white"
        )
    axes.set(xlim=(0, 1.02), ylim=(0, 1.02))
    axes.set(xlabel="Recall: rare rows caught", ylabel="Precision: flags that are right")
    axes.xaxis.set_major_formatter(_PERCENT)
    axes.yaxis.set_major_formatter(_PERCENT)


def _calibration(axes: Any, comparison: Comparison) -> None:
    _against_the_diagonal(axes, _lines(axes, comparison, "calibration", dots=True))


def calibration_picture(evaluation: Evaluation) -> Any:
    points = np.array([(each.predicted, each.actual) for each in evaluation.calibration])
    with drawing(3.3) as axes:
        axes.grid()
        axes.plot(*points.T, "o-", color=VERMILION, markersize=4, linewidth=1.6)
        _against_the_diagonal(axes, points)
    return axes.figure


def _against_the_diagonal(axes: Any, points: np.ndarray) -> None:
    top = 1.08 * max(points.max(), 1e-3)
    axes.plot([0, top], [0, top], color=INK, linestyle=":", linewidth=1, zorder=1)
    axes.set(
        xlim=(0, top), ylim=(0, top), xlabel="Probability given", ylabel="Share that were rare"
    )
    axes.locator_params(nbins=5)
    axes.xaxis.set_major_formatter(_PERCENT)
    axes.yaxis.set_major_formatter(_PERCENT)


def _cost(axes: Any, comparison: Comparison) -> None:
    points = _lines(axes, comparison, "cost")
    if comparison.decision.threshold is not None:
        axes.axvline(comparison.decision.threshold, color=INK, linestyle=":", linewidth=1)
    elif comparison.promise.scores.cost is not None:
        axes.axhline(comparison.promise.scores.cost.value, color=INK, linestyle=":", linewidth=1)
    # Flagging everybody can cost hundreds of times the least, which would flatten the rest.
    top = 1.1 * min(
        points[:, 1].max(), 2 * max(points[points[:, 0].argmax(), 1], points[:, 1].min())
    )
    axes.set(xlim=(0, None), ylim=(0, top or 1), xlabel="Threshold", ylabel="Cost per row")
    axes.xaxis.set_major_formatter(_PERCENT)
    axes.yaxis.set_major_formatter(FuncFormatter(lambda cost, _: short(cost)))


def _net_benefit(comparison: Comparison) -> Any:
    """Vickers and Elkin's decision curve, for 1,000 rows."""
    curve = tested_of(comparison).by_probability
    rare = curve.caught[-1]
    is_shown = (curve.levels < 0.95) & (curve.caught > 0.03 * curve.caught[-1])
    levels = curve.levels[is_shown]
    caught = curve.caught[is_shown]
    flagged = curve.flagged[is_shown]
    price = levels / (1 - levels)
    lines = {
        ("the model", VERMILION, "_"): caught - (flagged - caught) * price,
        ("flag all", BLUE, "_"): rare - (1 - rare) * price,
        ("flag none", INK, "_"): 0 * price,
    }
    with drawing(3.5) as axes:
        for (_, colour, _), benefit in lines.items():
            axes.plot(levels, 1000 * benefit, color=colour, linewidth=1.6)
        axes.set(
            xlim=(0, None),
            ylim=(-150 * rare, 1050 * rare),
            xlabel="Threshold",
            ylabel="In 1,000 rows",
        )
        axes.xaxis.set_major_formatter(_PERCENT)
        axes.grid()
        legend(axes, list(lines), columns=3)
    return axes.figure


def _drivers(comparison: Comparison) -> Any:
    if not (shown := leading_drivers(comparison, _MOST_BARS)):
        raise InputError("This model has no drivers to show, as it cannot be explained.")
    with drawing(0.8 + 0.28 * len(shown)) as axes:
        axes.barh(range(len(shown)), [each.importance for each, _ in shown], 0.65, color=BLUE)
        axes.set_yticks(range(len(shown)), [one_line(each.column, 20) for each, _ in shown])
        axes.set_xlabel("Mean change of the log-odds")
        axes.invert_yaxis()
    return axes.figure


_PICTURES = {
    "candidates": _candidates,
    "resampling": _resampling,
    "net_benefit": _net_benefit,
    "drivers": _drivers,
}
_CURVES = {"precision_recall": _precision_recall, "calibration": _calibration, "cost": _cost}

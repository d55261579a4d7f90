"""Pictures of a comparison."""

from typing import Any

import numpy as np
from matplotlib.ticker import FuncFormatter

from lopsided._report.canvas import BLUE, GREY, INK, VERMILION, drawing, legend
from lopsided._report.wording import clipped, percent, short
from lopsided._runtime.parameters import check_parameters, one_of
from lopsided.comparison.result import Candidate, Comparison, Interval
from lopsided.exceptions import InputError

_STATUS_MARKS = {
    "recommended": ("recommended", VERMILION, "D"),
    "tied": ("tied", BLUE, "o"),
    "worse": ("worse", INK, "v"),
}
_LINES = (VERMILION, "o"), (BLUE, "s")
_PERCENT = FuncFormatter(lambda share, _: percent(share))


def plot(comparison: Comparison, kind: str) -> Any:
    check_parameters("plot", {"kind": kind}, {"kind": one_of("candidates", *_CURVES)})
    if kind == "candidates":
        return _candidates(comparison)
    if kind == "cost" and not comparison.curves[0].cost:
        raise InputError("There is no cost curve: give `miss_cost` and `false_alarm_cost`.")
    with drawing(3.3 + 0.2 * len(comparison.curves)) as axes:
        axes.grid()
        _CURVES[kind](axes, comparison)
        named = zip(comparison.curves, _LINES, strict=False)
        legend(axes, [(clipped(each.name, 50), *line) for each, line in named], columns=1)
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
    """Names stand above their intervals, so that the picture stays narrow."""
    shown = _leading(comparison)
    with drawing(1.2 + 0.36 * len(shown)) as axes:
        axes.axvline(0, color=GREY, linewidth=1)
        for place, (candidate, difference) in enumerate(shown):
            _, colour, marker = _STATUS_MARKS[candidate.status]
            axes.plot([difference.low, difference.high], [place] * 2, color=colour, linewidth=1.6)
            axes.plot(difference.value, place, marker, color=colour, markersize=5)
            axes.axhline(place + 0.3, color="#e6e9ec", linewidth=0.8, zorder=0)
            weight = "bold" if candidate.status == "recommended" else "normal"
            where = {"transform": axes.get_yaxis_transform(), "va": "bottom", "in_layout": False}
            axes.text(0, place - 0.12, clipped(candidate.name, 55), size=9, weight=weight, **where)
        axes.set(yticks=[], ylim=(len(shown) - 0.5, -0.8))
        axes.set_xlabel("Difference in average precision")
        axes.spines["left"].set_visible(False)
        axes.locator_params(axis="x", nbins=6)
        used = {candidate.status for candidate, _ in shown}
        legend(
            axes, [marks for status, marks in _STATUS_MARKS.items() if status in used], columns=2
        )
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
    top = 1.08 * max(_lines(axes, comparison, "calibration", dots=True).max(), 1e-3)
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


_CURVES = {"precision_recall": _precision_recall, "calibration": _calibration, "cost": _cost}

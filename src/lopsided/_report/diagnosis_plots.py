"""Pictures of a diagnosis."""

from typing import Any

import numpy as np

from lopsided._report.canvas import BLUE, GREY, ORANGE, SERIES, SKY, VERMILION, drawing, legend
from lopsided._report.maps import Layer, draw_map
from lopsided._report.wording import TYPE_TITLES, class_name, percent
from lopsided._runtime.parameters import check_parameters, one_of
from lopsided.diagnosis.result import ROW_TYPES, Diagnosis
from lopsided.exceptions import InputError

_MOST_BARS = 12
_TYPE_COLOURS = dict(zip(ROW_TYPES, (BLUE, SKY, ORANGE, VERMILION), strict=True))
_OTHERS = ("counts", "types", "learning_curve")
_RULES = {"kind": one_of("map", *_OTHERS), "color": one_of("class", "type", "cluster")}


def plot(diagnosis: Diagnosis, kind: str, color: str) -> Any:
    check_parameters("plot", {"kind": kind, "color": color}, _RULES)
    if kind != "map":
        return dict(zip(_OTHERS, (_counts, _types, _learning_curve), strict=True))[kind](diagnosis)
    if color == "class":
        return draw_map(class_layers(diagnosis, diagnosis.coordinates, diagnosis.class_codes))
    return draw_map(_layers_within_positive(diagnosis, color))


def positive_code(diagnosis: Diagnosis) -> int:
    return [each.label for each in diagnosis.classes].index(diagnosis.positive)


def _by_importance(diagnosis: Diagnosis) -> list[int]:
    """The positive class, then the others from the rarest."""
    positive = positive_code(diagnosis)
    return sorted(range(len(diagnosis.classes)), key=lambda code: code != positive)


def class_layers(diagnosis: Diagnosis, points: np.ndarray, codes: np.ndarray) -> list[Layer]:
    """A layer for each of the rarer classes, over one for the rest. One colour stays free."""
    order = _by_importance(diagnosis)
    front = order[: min(len(order) - 1, len(SERIES) - 2)]
    rest = order[len(front) :]
    names = [class_name(each.label, 16) for each in diagnosis.classes]
    behind = names[rest[0]] if len(rest) == 1 else f"{len(rest)} other classes"
    layers = [Layer(names[code], points[codes == code]) for code in front]
    return [*layers, Layer(behind, points[np.isin(codes, rest)], GREY)]


def _layers_within_positive(diagnosis: Diagnosis, color: str) -> list[Layer]:
    points, codes, details = diagnosis.coordinates, diagnosis.class_codes, diagnosis.details
    own = codes == positive_code(diagnosis)
    if color == "type":
        masks = {name: details.types == code for code, name in enumerate(ROW_TYPES)}
    else:
        most = len(SERIES) - 2
        masks = {f"cluster {at + 1}": details.clusters == at for at in range(most)}
        masks |= {"smaller clusters": details.clusters >= most, "in none": details.clusters < 0}
    layers = [
        Layer(TYPE_TITLES.get(name, name), points[own & mask], _TYPE_COLOURS.get(name))
        for name, mask in masks.items()
    ]
    return [*layers, Layer("other classes", points[~own & (codes >= 0)], GREY)]


def _bars(diagnosis: Diagnosis) -> list[Any]:
    """The classes to draw: the positive and the rarest, and always the largest."""
    order = _by_importance(diagnosis)
    shown = order if len(order) <= _MOST_BARS else order[: _MOST_BARS - 1] + order[-1:]
    return [diagnosis.classes[code] for code in shown]


def _name_bars(axes: Any, classes: list[Any]) -> None:
    axes.set_yticks(range(len(classes)), [class_name(each.label, 18) for each in classes])
    axes.invert_yaxis()
    axes.tick_params(axis="y", length=0)


def _counts(diagnosis: Diagnosis) -> Any:
    classes, total = _bars(diagnosis), sum(each.count for each in diagnosis.classes)
    counts = [each.count for each in classes]
    with drawing(0.5 + 0.36 * len(classes)) as axes:
        colours = [VERMILION] + [GREY] * (len(classes) - 1)
        bars = axes.barh(range(len(classes)), counts, 0.65, color=colours, edgecolor=colours)
        axes.bar_label(bars, [f"{n:,} ({percent(n / total)})" for n in counts], padding=5)
        axes.set(xticks=[], xlim=(0, 1.65 * max(counts)))
        axes.spines[:].set_visible(False)
        _name_bars(axes, classes)
    return axes.figure


def _types(diagnosis: Diagnosis) -> Any:
    classes = _bars(diagnosis)
    with drawing(1.0 + 0.36 * len(classes)) as axes:
        left = np.zeros(len(classes))
        for name, colour in _TYPE_COLOURS.items():
            shares = np.array([each.types[name] / each.count for each in classes])
            bars = axes.barh(
                range(len(classes)), shares, 0.65, left, color=colour, edgecolor="white"
            )
            labels = [f"{share:.0%}" if share >= 0.12 else "" for share in shares]
            ink = "white" if colour in (BLUE, VERMILION) else "black"
            axes.bar_label(bars, labels, label_type="center", color=ink)
            left += shares
        axes.set(xticks=[], xlim=(0, 1))
        axes.spines[:].set_visible(False)
        _name_bars(axes, classes)
        legend(axes, [(TYPE_TITLES[name], colour, "s") for name, colour in _TYPE_COLOURS.items()])
    return axes.figure


def _learning_curve(diagnosis: Diagnosis) -> Any:
    if not diagnosis.learning_curve:
        raise InputError("There are too few rare rows for a learning curve.")
    rows, scores = zip(
        *((x.rare_rows, x.average_precision) for x in diagnosis.learning_curve), strict=True
    )
    ahead = scores[-1] + (diagnosis.measures["gain_from_twice_the_rare_rows"] or 0)
    with drawing(2.6) as axes:
        axes.plot(range(3), scores, "o-", color=BLUE)
        axes.plot(
            [2, 3], [scores[-1], ahead], "o:", color=BLUE, markevery=[1], markerfacecolor="white"
        )
        axes.set_xticks(range(4), [f"{each:,}" for each in (*rows, 2 * rows[-1])])
        axes.set(xlabel="Rare rows to learn from", ylabel="Average precision")
        axes.set_ylim(max(min(scores) - 0.1, 0), min(max(*scores, ahead) + 0.1, 1.02))
        axes.grid(axis="y")
    return axes.figure

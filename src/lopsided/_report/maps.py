"""Rows as dots on a plane, with the few drawn over the many."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from lopsided._report.canvas import GREY, MARKERS, SERIES, drawing, legend

_CELLS = 220  # Along each side; about the size of a small dot.


class Layer(NamedTuple):
    """Some rows' coordinates. Without a colour they take the next; grey ones lie below."""

    name: str
    points: np.ndarray
    colour: str | None = None


def _frame_around(layers: Sequence[Layer]) -> np.ndarray:
    """Limits, as [[left, bottom], [right, top]], that a few far rows cannot stretch."""
    ends = np.array(
        [np.quantile(each.points, [0.005, 0.995], axis=0) for each in layers if len(each.points)]
    )
    low, high = ends[:, 0].min(axis=0), ends[:, 1].max(axis=0)
    margin = np.where(high > low, 0.08 * (high - low), 1)
    return np.array([low - margin, high + margin])


def _thinned(points: np.ndarray, limits: np.ndarray) -> np.ndarray:
    """One point for each occupied cell of a fine grid. Unlike a sample, this keeps lone rows."""
    if len(points) <= 2000:
        return points
    cells = ((points - limits[0]) / (limits[1] - limits[0]) * _CELLS).astype(np.int64)
    chosen = np.full((_CELLS + 1) ** 2, -1)
    chosen[cells @ [_CELLS + 1, 1]] = np.arange(len(points))
    return points[chosen[chosen >= 0]]


def draw_map(layers: Sequence[Layer]) -> Any:
    """The furthest rows are drawn at the edge."""
    limits = _frame_around(layers)
    inset = 0.015 * (limits[1] - limits[0])
    entries, front = [], 0
    key_lines = (sum(len(layer.points) > 0 for layer in layers) + 1) // 2
    with drawing(3.5 + 0.22 * key_lines) as axes:
        for layer in layers:
            behind = layer.colour == GREY
            colour, marker = layer.colour or SERIES[front], "o" if behind else MARKERS[front]
            front += not behind
            count = len(layer.points)
            if not count:
                continue
            shown = _thinned(layer.points.clip(limits[0] + inset, limits[1] - inset), limits)
            axes.scatter(
                *shown.T,
                s=np.clip(300 / count**0.5, 5, 24),
                c=colour,
                marker=marker,
                alpha=np.clip(25 / count**0.5, 0.55, 0.85),
                linewidths=0,
                zorder=1 if behind else 2 + 1 / count,
                rasterized=True,
            )
            entries.append((f"{layer.name} ({count:,})", colour, marker))
        axes.set(xlim=limits[:, 0], ylim=limits[:, 1], xticks=[], yticks=[])
        axes.spines[:].set_visible(True)
        legend(axes, entries)
    return axes.figure

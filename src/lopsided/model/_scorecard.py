"""An additive model as a table of points."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from lopsided._data import Kind
from lopsided._data.schema import DateType, TextType
from lopsided._data.schema.words import UNSEEN
from lopsided.model._fitted import Fitted
from lopsided.model._predictors import Trees
from lopsided.model._rows import Units

_POINTS_TO_DOUBLE = 20
_MOST_NAMED = 8


class Line(NamedTuple):
    column: str
    value: str
    points: float
    log_odds: float


def scorecard_lines(fitted: Fitted) -> list[Line]:
    """Each column's cases are scored on one row that is otherwise the same, which is exact."""
    start, lines = np.zeros(len(fitted.features)), []
    base = own = _log_odds(fitted, start[None])[0]
    for at, name in enumerate(fitted.features):
        words, cells = zip(*_cases(fitted, at), strict=True)
        rows = np.tile(start, (len(cells), 1))
        rows[:, at] = cells
        effects = _log_odds(fitted, rows)
        base, effects = base + effects.min() - own, (effects - effects.min()).round(9)
        if effects.any():
            is_level = isinstance(fitted.schema.types[name], TextType)
            cases = _joined(words, effects) if is_level else zip(words, effects, strict=True)
            lines += [_line(name, *each) for each in cases]
    return [_line("(base)", "every row", base), *lines]


def _line(column: str, value: str, log_odds: float) -> Line:
    return Line(
        column, value, round(float(log_odds * _POINTS_TO_DOUBLE / np.log(2)), 1), float(log_odds)
    )


def _log_odds(fitted: Fitted, values: np.ndarray) -> np.ndarray:
    # A scorecard uses no score of a wide input, so zeros can stand for those.
    encoder, (intercept, *weights) = fitted.encoder, fitted.calibration[0]
    matrix = encoder.transform(
        values, {x.source: np.zeros((len(values), 0)) for x in encoder.scores}
    )
    each = [member.log_odds(matrix, 2)[:, 0] for member in fitted.members]
    return (intercept + np.array(weights) @ each) * (1 if fitted.positive else -1)


def _joined(words: tuple[str, ...], effects: np.ndarray) -> Iterator[tuple[str, float]]:
    """The last case is an unseen level. Where many score as it does, they are not named."""
    for effect in np.unique(effects[effects != effects[-1]]):
        yield ", ".join(np.array(words, object)[effects == effect]), effect
    alike = np.array(words, object)[effects == effects[-1]][:-1].tolist()
    yield ", ".join([*alike * (len(alike) <= _MOST_NAMED), "any other"]), effects[-1]


def _cases(fitted: Fitted, at: int) -> Iterator[tuple[str, float]]:
    """Words for each level or range of a feature, and a value within it."""
    kind, columns = fitted.schema.types[fitted.features[at]], fitted.encoder.columns
    if isinstance(kind, TextType):
        yield from ((level or "blank", code) for code, level in enumerate(kind.levels))
        yield "", UNSEEN
        return
    place = columns.numbers.index(at)
    centre, scale, spread = (
        each[place] for each in (columns.centre, columns.scale, columns.spread)
    )

    def spelled(value: float) -> str:
        if kind.kind is Kind.BOOLEAN:
            return str(bool(value)).lower()
        return str(np.datetime64(int(value), "D")) if isinstance(kind, DateType) else f"{value:.6g}"

    trees = (part.predictor for member in fitted.members for part in member.parts)
    limits = np.unique(
        np.concatenate([x.threshold[x.feature == place] for x in trees if isinstance(x, Trees)])
    )
    cuts = Units(np.array(place), centre, scale, spread).restored(limits).tolist()
    if columns.two_valued[place]:
        yield from ((spelled(value), value) for value in (centre, centre + scale))
    elif cuts:
        yield f"up to {spelled(cuts[0])}", cuts[0] - scale
        for low, high in pairwise(cuts):
            yield f"over {spelled(low)}, up to {spelled(high)}", (low + high) / 2
        yield f"over {spelled(cuts[-1])}", cuts[-1] + scale
    else:
        yield "any value", centre
    yield "blank", np.nan

"""Rules that score how much a row resembles a class, by the shapes of the classes.

They draw the slanted and round borders that trees need many rows for. No rule suits every shape,
so the one that best ranks the class's rows, each left out in turn, is taken.
"""

from collections.abc import Callable, Sequence

import numpy as np

from lopsided.diagnosis._geometry import Whitener, squared_distances
from lopsided.diagnosis._mixture import deviates
from lopsided.diagnosis._study import Study
from lopsided.model._rows import draw_in

Transform = Callable[[np.ndarray], np.ndarray]
# The scores of the class, each left out in turn, and how to score any other row.
Discriminant = tuple[np.ndarray, Transform]

_OWN_ROWS, _FITTED_ROWS, _RANKED_ROWS = 300, 1500, 400
_CLEARANCE = 1.4  # In half-widths of the other rows. Gaussians three deviations apart have 1.3.


def fit_shape(
    study: Study, own: np.ndarray, others: np.ndarray, unused: Sequence[int]
) -> Transform:
    """From rows of the study, a function that scores its rows: the others at 0, give or take 1."""
    columns = np.flatnonzero(~np.isin(study.sources, unused))
    count = min(_RANKED_ROWS, len(others) // 2)
    inside, outside, ranked = (
        study.features(rows, columns)
        for rows in (own[:_OWN_ROWS], others[count:][:_FITTED_ROWS], others[:count])
    )
    whitener = Whitener.of(outside)
    straight, nearby = _straight_views(inside, outside, whitener), outside[: max(len(inside), 150)]
    rules = [_linear(inside, view) for view in straight]
    rules += [_by_neighbours(inside, nearby, view) for view in [lambda rows: rows, *straight]]
    rules.append(_remoteness(inside, whitener))
    usual = [np.sort(score(ranked)) for _, score in rules]
    merits = [deviates(rule[0], each).mean() for rule, each in zip(rules, usual, strict=True)]
    best = int(np.argmax(np.round(merits, 2)))
    low, middle, high = np.quantile(usual[best], [0.1, 0.5, 0.9])
    spread = (high - low) / 2.56 + 0.01 * usual[best].std() + 1e-6

    def score(rows: np.ndarray) -> np.ndarray:
        found = np.concatenate([*map(rules[best][1], study.blocks(rows, columns))])
        return draw_in((found - middle) / spread)

    return score


def lies_clear(study: Study, is_core: np.ndarray, is_other: np.ndarray) -> bool:
    """Whether there is empty space between some rows and the others, along a straight line."""
    order = study.shuffle.order
    inside = study.features(order[is_core[order]][:_OWN_ROWS])
    others = study.features(order[is_other[order]][: 2 * _FITTED_ROWS])
    if len(inside) < 2 or len(others) < 4:
        return False
    for view in _straight_views(inside, others[::2], Whitener.of(others[::2])):
        own, score = _linear(inside, view)
        low, edge = np.quantile(score(others[1::2]), [0.1, 0.9])
        if np.median(own) - edge > _CLEARANCE * (edge - low) / 2:
            return True
    return False


def _straight_views(own: np.ndarray, others: np.ndarray, whitener: Whitener) -> list[Transform]:
    telling = _differing_columns(own, others)
    if not 0 < len(telling) <= own.shape[1] / 2:
        return [whitener.apply]
    narrow = Whitener.of(others[:, telling])
    return [whitener.apply, lambda rows: narrow.apply(rows[:, telling])]


def _linear(own: np.ndarray, whiten: Transform) -> Discriminant:
    """Fisher's discriminant, with the spread of the other rows."""
    seen = whiten(own)
    total = seen.sum(axis=0)
    left_out = np.einsum("ij,ij->i", seen, total - seen) / (len(own) - 1)
    return left_out, lambda rows: whiten(rows) @ total / len(own)


def _remoteness(own: np.ndarray, whitener: Whitener) -> Discriminant:
    """For a class that surrounds the others."""

    def score(rows: np.ndarray) -> np.ndarray:
        return np.linalg.norm(whitener.apply(rows), axis=1)

    return score(own), score


def _by_neighbours(own: np.ndarray, others: np.ndarray, view: Transform) -> Discriminant:
    """How much further the nearest other rows are than the nearest of the class."""
    k = min(int(np.clip(len(own) ** 0.5 / 2.5, 1, 8)), len(others))
    inside, outside = view(own), view(others)

    def reach(rows: np.ndarray, reference: np.ndarray, skip: int = 0) -> np.ndarray:
        squared = squared_distances(rows, reference)
        squared.sort(axis=1)
        return np.log(squared[:, skip : skip + k].mean(axis=1) + 1e-4)

    def score(rows: np.ndarray) -> np.ndarray:
        seen = view(rows)
        return reach(seen, outside) - reach(seen, inside)

    return reach(inside, outside) - reach(inside, inside, skip=1), score


def _differing_columns(own: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Columns whose centre or spread differs by more than chance allows among so many."""
    centre, evidence = others.mean(axis=0), np.zeros(own.shape[1])
    for first, second in ((own, others), (np.abs(own - centre), np.abs(others - centre))):
        variances = first.var(axis=0), second.var(axis=0)
        error = np.maximum(*variances) / len(first) + variances[1] / len(second) + 1e-9
        evidence = np.maximum(evidence, np.abs(first.mean(0) - second.mean(0)) / np.sqrt(error))
    return np.flatnonzero(evidence > np.sqrt(2 * np.log(2 * own.shape[1])) + 1)

"""Where to cut: from the priorities of held-out rows to the level that meets the goal."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

_NEGLIGIBLE_F1 = 0.02


class Ranked(NamedTuple):
    """One fold's rows: the priority of each, whether it is positive, and its weight."""

    priority: np.ndarray
    truth: np.ndarray
    weights: np.ndarray


class Cuts(NamedTuple):
    """Levels between rows, falling, so that equal rows are treated alike; and what each flags."""

    levels: np.ndarray
    lowest: np.ndarray
    flagged: np.ndarray
    caught: np.ndarray

    @classmethod
    def of(cls, folds: Sequence[Ranked]) -> Cuts:
        priority, truth, weights = map(np.concatenate, zip(*folds, strict=True))
        order = np.argsort(-priority)
        falling, weights = priority[order], weights[order] / weights.sum()
        ends = np.append(np.flatnonzero(falling[1:] < falling[:-1]), len(order) - 1)
        own = falling[ends]
        levels = np.append((own[:-1] + own[1:]) / 2, np.nextafter(own[-1], -np.inf))
        return cls(levels, own, weights.cumsum()[ends], (weights * truth[order]).cumsum()[ends])

    @property
    def f1(self) -> np.ndarray:
        return 2 * self.caught / (self.flagged + self.caught[-1])

    def is_half_enough(self) -> bool:
        """Whether no cut has a much better F1 than the likeliest class, which is simpler."""
        above = np.count_nonzero(self.lowest >= 0.5)
        return bool(above and self.f1[above - 1] >= self.f1.max() - _NEGLIGIBLE_F1)

    def meeting(self, kind: str, level: float) -> int | None:
        """The place of the cut that just meets the goal, or None if even the first does not."""
        if kind == "f1":
            return int(self.f1.argmax())
        if kind == "min_recall":
            return int(np.argmax(self.caught >= level * self.caught[-1] * (1 - 1e-12)))
        allowed = self.flagged <= level * (1 + 1e-12)
        if kind == "min_precision":
            # Rows past the last one caught would only use up the allowance.
            is_right = self.caught >= level * self.flagged * (1 - 1e-12)
            allowed = is_right & (np.diff(self.caught, prepend=0) > 0)
        return int(np.flatnonzero(allowed)[-1]) if allowed.any() else None

    def cut(self, kind: str, level: float) -> float:
        place = self.meeting(kind, level)
        return np.inf if place is None else float(self.levels[place])


def has_large_ties(fold: Ranked, capacity: float) -> bool:
    """Whether rows of one score, near the top, would fill much of the capacity."""
    flagged = Cuts.of([fold]).flagged
    sizes = np.diff(flagged, prepend=0)[: flagged.searchsorted(capacity) + 1]
    return bool(sizes.max() > max(capacity / 5, 5 * fold.weights.max() / fold.weights.sum()))


def find_cut(kind: str, level: float, folds: Sequence[Ranked], *, in_time: bool) -> float:
    """The priority above which to flag; infinite if nothing can be.

    Folds `in_time` come from models of very different sizes, whose scores are on different scales.
    So the share to flag is learned from them all, and turned into a level by the last alone.
    """
    if kind == "capacity":
        folds = folds[-1:] if in_time else folds
        if has_large_ties(folds[-1], level):  # Pooled, each fold's copy of a tie would count apart.
            return float(
                np.quantile([exact_cut(each, level) for each in folds], 0.5, method="higher")
            )
        # A standard error to spare, as the level is itself an estimate.
        spare = np.sqrt(level * (1 - level) / sum(len(each.priority) for each in folds))
        return Cuts.of(folds).cut(kind, max(level - spare, 0.8 * level))
    if not in_time:
        cuts = Cuts.of(folds)
        return 0.5 if kind == "f1" and cuts.is_half_enough() else cuts.cut(kind, level)
    by_rank = Cuts.of([each._replace(priority=-_top_shares(each)) for each in folds])
    if (place := by_rank.meeting(kind, level)) is None:
        return np.inf
    last = Cuts.of(folds[-1:])
    return float(
        last.levels[min(last.flagged.searchsorted(by_rank.flagged[place]), len(last.levels) - 1)]
    )


def exact_cut(fold: Ranked, capacity: float) -> float:
    return Cuts.of([fold]).cut("capacity", capacity)


def _top_shares(fold: Ranked) -> np.ndarray:
    """For each row, the share of rows whose priority is at least its own."""
    _, places = np.unique(-fold.priority, return_inverse=True)
    return (np.bincount(places, fold.weights).cumsum() / fold.weights.sum())[places]

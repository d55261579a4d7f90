"""Turn `sampling_strategy` into a count for each class."""

import math
import warnings
from collections.abc import Callable, Iterable, Mapping

import numpy as np

from lopsided._data import Labels
from lopsided._runtime.parameters import CALLABLE, Constraint, either, instance_of, one_of, real
from lopsided._runtime.typing import ClassCounts, SamplingStrategy
from lopsided.exceptions import InputError, SamplingWarning

OVER, UNDER, CLEAN = "over-sampling", "under-sampling", "clean-sampling"
UNRESOLVED = ("ensemble", "bypass")

_GROUPS = ("auto", "all", "not minority", "not majority")
_RATIO = real(0, 1, above=True)
RULES: dict[str, Constraint] = {
    OVER: either(_RATIO, one_of(*_GROUPS, "minority"), instance_of(Mapping), CALLABLE),
    UNDER: either(_RATIO, one_of(*_GROUPS, "majority"), instance_of(Mapping), CALLABLE),
    CLEAN: either(one_of(*_GROUPS, "majority"), instance_of(list), CALLABLE),
}


def resolve(
    strategy: SamplingStrategy, labels: Labels, kind: str, **arguments: object
) -> dict[int, int]:
    """By rising class code: rows to add (over-sampling) or to keep. Cleaning reads only the keys.

    `strategy` has passed `RULES[kind]`; `arguments` go to it if it is a function.
    """
    counts: list[int] = labels.counts.tolist()
    if callable(strategy):
        strategy = counts_from(strategy, labels.as_array(), **arguments)
    if not isinstance(strategy, Iterable):
        return _from_ratio(float(strategy), labels, kind)
    if isinstance(strategy, Mapping) and kind != CLEAN:
        return _from_counts(strategy, labels, kind)
    if isinstance(strategy, str):
        codes = _named_group(strategy, counts, kind)
    else:
        codes = sorted(map(labels.code_of, strategy))
    most, least = max(counts), min(counts)
    return {code: most - counts[code] if kind == OVER else least for code in codes}


def counts_from(
    function: Callable[..., object], y: np.ndarray, /, **arguments: object
) -> ClassCounts:
    if not isinstance(counts := function(y, **arguments), Mapping):
        raise InputError("A function given as `sampling_strategy` must return a dict.")
    return counts


def _named_group(name: str, counts: list[int], kind: str) -> list[int]:
    if name == "auto":
        name = "not majority" if kind == OVER else "not minority"
    extreme = counts.index(min(counts) if name.endswith("minority") else max(counts))
    if name in ("minority", "majority"):
        return [extreme]
    return [code for code in range(len(counts)) if name == "all" or code != extreme]


def _from_counts(wanted: ClassCounts, labels: Labels, kind: str) -> dict[int, int]:
    targets = {}
    for label, count in wanted.items():
        code = labels.code_of(label)
        has = int(labels.counts[code])
        if not (real(0).accepts(count) and count % 1 == 0):
            raise InputError(f"Class {label!r} needs a whole number of rows, not {count!r}.")
        if count < has if kind == OVER else count > has:
            raise InputError(
                f"Class {label!r} has {has:,} rows, and {kind} cannot bring it to {count:,}."
            )
        targets[code] = int(count) - has if kind == OVER else int(count)
    return dict(sorted(targets.items()))


def round_down(value: float) -> int:
    """Round down, but not for a rounding error: 200 * 0.57 is 113.99999999999999."""
    return math.floor(value * (1 + 4 * np.finfo(float).eps))


def _from_ratio(ratio: float, labels: Labels, kind: str) -> dict[int, int]:
    """With several classes, each is held against the largest, or if it shrinks, the smallest."""
    counts: list[int] = labels.counts.tolist()
    few, many = min(counts), max(counts)
    size = round_down(many * ratio if kind == OVER else few / ratio)
    if size < few if kind == OVER else size > many:
        warnings.warn(
            f"The ratio is already {few / many:.3g}, above the {ratio:g} asked for, so no row is "
            "added or removed.",
            SamplingWarning,
            stacklevel=2,
        )
    return {
        code: max(size - counts[code], 0) if kind == OVER else min(size, counts[code])
        for code in _named_group("auto", counts, kind)
    }


def apportion(total: int, weights: np.ndarray) -> np.ndarray:
    """Whole numbers in proportion to the weights that add up to `total`, by largest remainder."""
    exact = weights / weights.sum() * total
    counts = exact.astype(np.int64)
    counts[np.argsort(counts - exact, kind="stable")[: total - counts.sum()]] += 1
    return counts

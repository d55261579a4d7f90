"""Columns that give a class away: by their values or blanks, as flags or counters, or in pairs."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from lopsided._data import Kind
from lopsided.diagnosis._single_columns import ColumnPower
from lopsided.diagnosis._study import Study

_GIVEAWAY, _NEAR, _PERFECT = 0.97, 0.93, 0.995
_LEAST_ROWS = 10
_PURE, _ALL_BUT_PURE = 0.95, 0.985
_FEW_LEVELS = 30
_MOST_RESTARTS = 20
_PAIRED_COLUMNS, _MOST_PAIRS = 400, 50


class Giveaway(NamedTuple):
    """`what` the columns do, in words. Unless it `is_leak`, they may be honest measurements."""

    positions: list[int]
    code: int
    what: str
    reason: str  # For leaving one of them out.
    is_leak: bool = True


def find_giveaways(study: Study, power: ColumnPower, positive: int) -> Iterator[Giveaway]:
    """No column is named twice."""
    named = set[int]()
    codes = dict.fromkeys([positive, *range(len(study.counts))])
    large = [c for c in codes if min(study.counts[c], study.size - study.counts[c]) >= _LEAST_ROWS]
    by_values = [
        each for code in large for each in _by_values(study, power, code, code == positive)
    ]
    rare = [code for code in large if code == positive or len(large) > 2][:3]
    others = (find(study, power, code) for code in rare for find in (_flags, _counters, _pairs))
    found = [*by_values, *(each for each in others if each.positions)]
    for each in sorted(found, key=lambda each: not each.is_leak):
        if positions := [at for at in each.positions if at not in named]:
            named.update(positions)
            yield each._replace(positions=positions)


def _by_values(
    study: Study, power: ColumnPower, code: int, is_positive: bool
) -> Iterator[Giveaway]:
    auc, label = power.auc[:, code], study.labels[code]
    strong = [at for at in np.argsort(-auc, kind="stable").tolist() if auc[at] >= _GIVEAWAY]
    derived = [at for at in strong if _looks_derived(study, power, at, code)]
    # A class that honest measurements set apart is good news, so that is only worth a look.
    shown = derived or (strong if is_positive else [])
    if derived:  # Columns that come close are probably computed from the same leak.
        shown = derived + [at for at in np.flatnonzero(auc >= _NEAR).tolist() if at not in derived]
    if shown:
        what = f"all but gives away class {label!r} (AUC {auc[shown[0]]:.3f}, where 1 is perfect)"
        reason = f"it all but gives away class {label!r}, as a leak does"
        yield Giveaway([power.positions[at] for at in shown], code, what, reason, bool(derived))


def _cells(study: Study, power: ColumnPower, at: int) -> np.ndarray:
    """One of the measured columns, in every row."""
    if at >= len(study.numeric):
        return study.scaled.codes[:, at - len(study.numeric)]
    values = study.scaled.numbers[:, study.view.numeric.index(power.positions[at])]
    return values.toarray().ravel() if study.scaled.is_sparse else values


def _looks_derived(study: Study, power: ColumnPower, at: int, code: int) -> bool:
    """Whether a column that separates a class looks made from the label rather than measured."""
    cells, is_own = _cells(study, power, at), study.classes == code
    weights = study.weights[study.classes]
    if at >= len(study.numeric):  # A level of all the rare rows is no leak if it has many more.
        return bool(
            np.average(is_own, weights=weights * np.isin(cells, _usual(cells[is_own]))) > 0.5
        )
    values, inside = cells[power.sample], is_own[power.sample]
    own, others = (np.quantile(values[side], [0.1, 0.5, 0.9]) for side in (inside, ~inside))
    spreads = (own[2] - own[0]) / 2.56, (others[2] - others[0]) / 2.56  # As deviations.
    if min(spreads) == 0:  # One value stands for a whole side.
        return bool(spreads[0] or np.average(is_own, weights=weights * (cells == own[1])) > 0.5)
    deviations = abs(own[1] - others[1]) / np.mean(spreads)
    runner_up = np.delete(power.auc[:, code], at).max(initial=0.5)
    if len(power.auc) < 4 or runner_up > 0.9:
        return bool(deviations > 40)
    # Among columns that each tell a little, one that tells everything is out of character.
    rows = min(inside.sum(), (~inside).sum())
    chance = (np.sqrt(2 * np.log(2 * len(power.auc))) + 1.5) / np.sqrt(12 * rows)
    if runner_up <= 0.5 + chance:
        return bool(deviations > 16)
    return bool(deviations > 9 or (power.auc[at, code] > _PERFECT and runner_up < 0.8))


def _usual(codes: np.ndarray) -> np.ndarray:
    """The commonest levels, which hold nine in ten of these cells."""
    counts = np.bincount(codes)
    order = np.argsort(-counts, kind="stable")
    return order[: counts[order].cumsum().searchsorted(0.9 * len(codes)) + 1]


def _flags(study: Study, power: ColumnPower, code: int) -> Giveaway:
    """Columns that leave their usual value, or take some levels, only in rows of one class."""
    is_own, weights = study.classes == code, study.weights[study.classes]
    others, marked = power.sample[~is_own[power.sample]], {}
    numbers = study.numbers(others)[:, : len(study.numeric)]
    usual = np.median(numbers[:201], axis=0)
    for at in np.flatnonzero((numbers != usual).mean(axis=0) < 0.02).tolist():
        marked[power.positions[at]] = _cells(study, power, at) != usual[at]
    for position, cells in zip(study.view.categorical, study.scaled.codes.T, strict=True):
        if cells.max() < _FEW_LEVELS:
            own = np.bincount(cells, is_own * weights)
            marked[position] = ((own >= _PURE * np.bincount(cells, weights)) & (own >= 5))[cells]
    for position, profile in enumerate(study.profiles):
        if profile.missing and not profile.left_out:
            blank = study.table.columns[position].blank()
            side = blank if blank[~is_own].mean() < 0.5 else ~blank
            marked[position] = (
                side if _is_pure(side, is_own, weights) else marked.get(position, side)
            )
    pure = {at: rows for at, rows in marked.items() if _is_pure(rows, is_own, weights)}
    covered = np.any([np.zeros(study.size, bool), *pure.values()], axis=0)[is_own].mean()
    # A few rows may be pure by luck, the more so among many columns.
    is_sure = covered >= (
        0.1 if any(rows.sum() >= 2 * _LEAST_ROWS for rows in pure.values()) else 0.4
    )
    label = study.labels[code]
    what = f"marks only rows of class {label!r} ({covered:.0%} of them)"
    return Giveaway(
        list(pure) * bool(is_sure),
        code,
        what,
        f"it marks only rows of class {label!r}, as a leak does",
    )


def _is_pure(rows: np.ndarray, is_own: np.ndarray, weights: np.ndarray) -> bool:
    is_unlikely = (count := int(rows.sum())) >= 5 and is_own.mean() ** count < 1e-6
    # A mark with exceptions, on a small part of the class, is a strong sign rather than a record.
    least = _PURE if 2 * count >= is_own.sum() else _ALL_BUT_PURE
    return is_unlikely and np.average(is_own[rows], weights=weights[rows]) >= least


def _counters(study: Study, power: ColumnPower, code: int) -> Giveaway:
    """Numbering that starts again for each class or batch, so that a small class has low numbers.

    It counts up down the table, or each number occurs at least as often as the next.
    """
    found, is_own = [], study.classes == code
    for at in np.flatnonzero(power.auc[: len(study.numeric), code] >= 0.7).tolist():
        cells = _cells(study, power, at)
        steps = np.diff(np.unique(cells[power.sample]))
        if study.table.kinds[power.positions[at]] is not Kind.NUMERIC or len(steps) < 20:
            continue
        if (
            np.median(steps) > 1e-6 + steps.min() * 20
            or cells[is_own].mean() > cells[~is_own].mean()
        ):
            continue
        values, counts = np.unique(cells, return_counts=True)
        gaps, moves = np.diff(values), np.diff(cells)
        is_complete = np.mean((np.diff(counts) > 0) | (gaps > 1.5 * gaps.min())) < 0.03
        counts_up = np.mean((moves > 0) & (moves < 3.5 * gaps.min())) > 0.85
        # One that starts again for each of many subjects is their age, and is known in time.
        if 1 < counts[0] < _MOST_RESTARTS and (is_complete or counts_up):
            found.append(power.positions[at])
    what = f"is a counter that starts again, and so is low in class {study.labels[code]!r}"
    return Giveaway(
        found, code, what, "it is a counter that starts again, and tells the class by that"
    )


def _pairs(study: Study, power: ColumnPower, code: int) -> Giveaway:
    """Two columns that are in step but for one class, as what was billed and what was paid."""
    numbers = study.numbers(power.sample)[:, : min(len(study.numeric), _PAIRED_COLUMNS)]
    is_own, found = study.classes[power.sample] == code, list[int]()
    others = numbers[~is_own] - numbers[~is_own].mean(axis=0)
    sizes = np.linalg.norm(others, axis=0) + 1e-300
    likeness = np.triu(np.abs((others / sizes).T @ (others / sizes)), 1)
    for place in np.argsort(-likeness, axis=None)[: min(_MOST_PAIRS, np.sum(likeness > 0.9))]:
        one, other = divmod(int(place), len(sizes))
        a, b = numbers[:, one], numbers[:, other]
        if len(np.unique(a[~is_own])) < _FEW_LEVELS:
            continue
        # Medians, so that a few exceptions do not tilt the line.
        rises, runs = np.diff(b[~is_own]), np.diff(a[~is_own])
        gaps = b - a * np.median(rises[runs != 0] / runs[runs != 0])
        is_off = np.abs(gaps - np.median(gaps[~is_own])) > 1e-3 * b.std()
        if is_off[is_own].mean() > 0.8 and is_off[~is_own].mean() < 0.02:
            found += [power.positions[one], power.positions[other]]
    what = f"keeps in step with another column, except in class {study.labels[code]!r}"
    return Giveaway(list(dict.fromkeys(found)), code, what, f"it {what}, as a leak does")

"""Tell the rows that a sampler added from the real ones."""

from typing import NamedTuple

import numpy as np

from lopsided._data import Kind
from lopsided._data.dataset import Dataset
from lopsided._data.hashes import row_hashes
from lopsided._folds.lines import Lines
from lopsided._runtime.messages import quoted
from lopsided.exceptions import InputError

PROVENANCE = ("synthetic", "source_row", "neighbor_row")

_BETWEEN = "made between other rows, as by SMOTE"
_LEAST_ROWS = 30
_LEAST_COPIES, _LEAST_BETWEEN = 0.3, 0.15  # Of a class. Fewer such rows are no sampler's work.
_MISTAKEN = 0.01  # Of real rows, that may pass for synthetic ones in a round.
_BEYOND_LUCK = 9.0  # The log of the odds against a row's lying on a line by chance.
_PROBE, _LEAST_REFERENCE, _PART = 400, 3000, 10_000


class Added(NamedTuple):
    """`rows` of the sample, and what they are."""

    rows: np.ndarray
    what: str


def provenance_columns(dataset: Dataset) -> list[int]:
    """The positions of the columns that `resample --provenance` adds, if all are there."""
    names = dataset.source.all_names
    found = [at for at, name in enumerate(names) if name.removesuffix("_2") in PROVENANCE][-3:]
    return found if len(found) == 3 and dataset.source.kinds[found[0]] is Kind.BOOLEAN else []


def find_added(dataset: Dataset) -> Added | None:
    if marks := provenance_columns(dataset):
        synthetic, source = (
            dataset.sample.table.columns[at].values().as_floats() for at in marks[:2]
        )
        real = np.flatnonzero(synthetic == 0)
        firsts = real[np.unique(source[real], return_index=True)[1]]
        rows = np.setdiff1d(np.arange(len(source)), firsts)
        return (
            Added(rows, "synthetic or repeated, by the table's own record") if len(rows) else None
        )
    labels, found = dataset.labels, []
    # Among several classes, one that is still tiny was not levelled up.
    least = max(_LEAST_ROWS, labels.counts.max() / 10 * (len(labels.classes) > 2))
    codes = [code for code in labels.rarest_first[::-1][:12] if labels.counts[code] >= least]
    classes = [labels.rows(code) for code in codes]
    for what, find in ((_BETWEEN, _unrounded), (_BETWEEN, _interpolated), ("copies", _copies)):
        if classes[1:] and len(rows := find(dataset, classes)):
            found.append(Added(rows, what))
            classes = [np.setdiff1d(each, rows) for each in classes]
    if not found:
        return None
    rows = np.unique(np.concatenate([each.rows for each in found]))
    return Added(rows, " or ".join(dict.fromkeys(each.what for each in found)))


def _untold(dataset: Dataset, rows: np.ndarray, sign: str) -> InputError:
    label = dataset.labels.label(dataset.labels.codes[rows[0]])
    return InputError(
        f"Class {quoted(label)} looks over-sampled: {sign}. The real rows cannot all be told, and "
        "scores on such a table are far too good. Give the table as it was before resampling."
    )


def _untouched(classes: list[np.ndarray], shares: np.ndarray) -> int:
    """Sampling leaves the largest class as it was, which shows what real rows look like."""
    is_largest = np.array([len(rows) >= 0.4 * max(map(len, classes)) for rows in classes])
    return int(np.where(is_largest, shares, np.inf).argmin())


def _unrounded(dataset: Dataset, classes: list[np.ndarray]) -> np.ndarray:
    """Rows with endless decimals in several columns that real rows have rounded."""

    def is_off(cells: np.ndarray, decimals: int) -> np.ndarray:
        slack = np.where(cells == cells.astype(np.float32), 1e-7, 1e-13)
        return np.abs(cells - cells.round(decimals)) > slack * np.abs(cells)

    values, found = dataset.values, [np.empty(0, np.intp)]
    probes = [
        values[rows[:: len(rows) // _LEAST_REFERENCE + 1]].clip(-1e9, 1e9) for rows in classes
    ]
    shares = np.array([is_off(each, 5).mean(axis=0) for each in probes])
    real = probes[_untouched(classes, shares.sum(axis=1))]
    is_rounded = ~is_off(real, 4).any(axis=0) & (real != real[0]).any(axis=0)
    for rows, own in zip(classes, shares, strict=True):
        if np.count_nonzero(own[is_rounded] > 0.03) >= 2:
            cells = values[np.ix_(rows, np.flatnonzero(is_rounded))].clip(-1e9, 1e9)
            is_made = is_off(cells, 4).any(axis=1)
            # A filled-in mean is one value many times, and another source leaves no row rounded.
            is_varied = len(np.unique(cells[is_off(cells, 4)])) > 0.8 * is_made.sum()
            if is_varied and _LEAST_BETWEEN * len(rows) < is_made.sum() < len(rows) - 5:
                found.append(rows[is_made])
    return np.concatenate(found)


def _copies(dataset: Dataset, classes: list[np.ndarray]) -> np.ndarray:
    """The repeats in each class whose rows repeat far more than their columns would by chance."""
    hashes, shares, repeats = row_hashes(dataset.values), [], []
    for rows in classes:
        repeats.append(np.delete(rows, np.unique(hashes[rows], return_index=True)[1]))
        shares.append(len(repeats[-1]) / len(rows))
    found, usual = [np.empty(0, np.intp)], shares[_untouched(classes, np.array(shares))]
    for rows, extra, share in zip(classes, repeats, shares, strict=True):
        if share <= max(_LEAST_COPIES, 3 * usual) or _distinct_by_chance(dataset, rows) <= 0.9:
            continue
        # A sampler draws every row as often, so the chance that it missed one is known.
        counts = np.unique(hashes[rows], return_counts=True)[1]
        if np.mean(counts == 1) < np.exp(1 - counts.mean()) + 0.2:
            found.append(extra)
        elif any(
            abs(len(each) - len(rows)) < len(rows) / 50 for each in classes if each is not rows
        ):
            raise _untold(
                dataset, rows, f"{share:.0%} of its rows are copies, and others may be made up"
            )
    return np.concatenate(found)


def _distinct_by_chance(dataset: Dataset, rows: np.ndarray) -> float:
    """The share of distinct rows if each column's cells were shuffled."""
    shuffled = np.random.default_rng(0).permuted(dataset.values[rows[:20_000]], axis=0)
    return len(np.unique(row_hashes(shuffled))) / len(shuffled)


def _interpolated(dataset: Dataset, classes: list[np.ndarray]) -> np.ndarray:
    lines, found, random = Lines(dataset), [np.empty(0, np.intp)], np.random.default_rng(0)
    if not lines.can_show:
        return found[0]
    hashes = row_hashes(dataset.values)
    distinct = [rows[np.unique(hashes[rows], return_index=True)[1]] for rows in classes]
    distinct = [random.permutation(rows) for rows in distinct]
    most = max(_LEAST_REFERENCE, sorted(map(len, distinct))[-2])
    shares = np.array(
        [np.mean(lines.odds(rows[:most], _PROBE) > _BEYOND_LUCK) for rows in distinct]
    )
    real = _untouched(classes, shares)
    for rows, own, share in zip(classes, distinct, shares, strict=True):
        if share < _LEAST_BETWEEN + 3 * shares[real]:
            continue
        if (parents := _parents(lines, own, distinct[real])) is None:
            raise _untold(dataset, rows, f"{share:.0%} of its rows lie on lines between others")
        found.append(np.setdiff1d(rows, parents))
    return np.concatenate(found)


def _parents(lines: Lines, rows: np.ndarray, real: np.ndarray) -> np.ndarray | None:
    """Peel off the rows between others. None if more than luck would leave are still on a line.

    As many `real` rows, of another class, show what luck does.
    """
    while len(rows) > 2 * _PART:  # Most go by the lines within a part, at far less cost.
        parts = np.array_split(rows, len(rows) // _PART)
        kept = np.concatenate([each[lines.odds(each, len(each)) <= _BEYOND_LUCK] for each in parts])
        rows, before = kept, len(rows)
        if len(rows) > 0.8 * before:
            break
    # The surest go first: a real row that went too soon would leave its lines without an end.
    for is_wide, least in ((False, _BEYOND_LUCK), (True, _BEYOND_LUCK), (True, -1)):
        luck = lines.odds(real[: len(rows)], _PROBE, is_wide)
        while True:
            odds = lines.odds(rows, len(rows), is_wide)
            is_between = odds > max(least, min(np.quantile(luck, 1 - _MISTAKEN), _BEYOND_LUCK))
            rows = rows[~is_between]
            if is_between.mean() <= 3 * _MISTAKEN:
                break
    excess = np.mean(odds >= 0) - np.mean(luck >= 0)
    return rows if excess < _LEAST_BETWEEN and np.mean(luck >= 0) < 0.5 else None

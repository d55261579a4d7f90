"""Tell the rows that a sampler added from the real ones."""

from typing import NamedTuple

import numpy as np

from lopsided._data import Kind, Points
from lopsided._data.dataset import Dataset
from lopsided._data.hashes import row_hashes
from lopsided._neighbors import nearest_among
from lopsided._runtime.messages import quoted
from lopsided._runtime.threads import in_threads, spans
from lopsided.exceptions import InputError

PROVENANCE = ("synthetic", "source_row", "neighbor_row")

_LEAST_ROWS = 30
_LEAST_COPIES, _LEAST_BETWEEN = 0.3, 0.15  # Of a class. Fewer such rows are no sampler's work.
_MOST_MISTAKEN = 0.08  # Of real rows, that may pass for synthetic ones.
_BEYOND_LUCK = 9.0  # The log of the odds against a row's lying on a line by chance.
_NEIGHBORS, _ENDS, _PROBE = 24, 3, 400
_MOST_COLUMNS = 12
_FINE_STEPS = 20  # A column's deviation must span so many of its steps to show a line.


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
    for what, find in (
        ("copies", _copies),
        ("made between other rows, as by SMOTE", _interpolated),
    ):
        if classes[1:] and len(rows := find(dataset, classes)):
            found.append(Added(rows, what))
    if not found:
        return None
    rows = np.unique(np.concatenate([each.rows for each in found]))
    return Added(rows, " or ".join(each.what for each in found))


def _untouched(classes: list[np.ndarray], shares: np.ndarray) -> int:
    """Sampling leaves the largest class as it was, which shows what real rows look like."""
    is_largest = np.array([len(rows) >= 0.8 * len(classes[0]) for rows in classes])
    return int(np.where(is_largest, shares, np.inf).argmin())


def _copies(dataset: Dataset, classes: list[np.ndarray]) -> np.ndarray:
    """The repeats in each class whose rows repeat far more than their columns would by chance."""
    hashes, shares, repeats = row_hashes(dataset.values), [], []
    for rows in classes:
        repeats.append(np.delete(rows, np.unique(hashes[rows], return_index=True)[1]))
        shares.append(len(repeats[-1]) / len(rows))
    found, usual = [np.empty(0, np.intp)], shares[_untouched(classes, np.array(shares))]
    for rows, extra, share in zip(classes, repeats, shares, strict=True):
        if share > max(_LEAST_COPIES, 3 * usual) and _distinct_by_chance(dataset, rows) > 0.9:
            found.append(extra)
    return np.concatenate(found)


def _distinct_by_chance(dataset: Dataset, rows: np.ndarray) -> float:
    """The share of distinct rows if each column's cells were shuffled."""
    shuffled = np.random.default_rng(0).permuted(dataset.values[rows[:20_000]], axis=0)
    return len(np.unique(row_hashes(shuffled))) / len(shuffled)


def _interpolated(dataset: Dataset, classes: list[np.ndarray]) -> np.ndarray:
    scaled, steps = _fine_columns(dataset)
    found, random = [np.empty(0, np.intp)], np.random.default_rng(0)
    if len(steps) < 2:
        return found[0]
    distinct = [rows[np.unique(row_hashes(scaled[rows]), return_index=True)[1]] for rows in classes]
    shares, sure = np.zeros((2, len(classes)))
    for at, rows in enumerate(distinct):
        queries = np.sort(random.permutation(len(rows))[:_PROBE])
        odds = _between(scaled[rows], steps, queries)
        shares[at], sure[at] = np.mean(odds >= 0), np.mean(odds > _BEYOND_LUCK)
    real = _untouched(classes, sure)
    for rows, own, share in zip(classes, distinct, sure, strict=True):
        if share < _LEAST_BETWEEN + 3 * sure[real]:
            continue
        if shares[real] > _MOST_MISTAKEN:
            label = dataset.labels.label(dataset.labels.codes[rows[0]])
            raise InputError(
                f"Class {quoted(label)} looks over-sampled: {share:.0%} of its rows lie on lines "
                "between others, and they cannot be told from the real ones. Scores on such a "
                "table are far too good. Give the table as it was before resampling."
            )
        # With the rows near it gone, a synthetic row's parents are among its neighbours.
        while (between := _between(scaled[own], steps, np.arange(len(own))) >= 0).any():
            own = own[~between]
        found.append(rows[~np.isin(row_hashes(scaled[rows]), row_hashes(scaled[own]))])
    return np.concatenate(found)


def _fine_columns(dataset: Dataset) -> tuple[np.ndarray, np.ndarray]:
    """The scaled numbers that are rounded least, and the step that each is rounded to."""
    is_usable = np.fmax.reduce(np.abs(dataset.values), axis=0) < 1e100  # Squares must not overflow.
    places = np.flatnonzero(is_usable & (np.array(dataset.kinds) != Kind.CATEGORICAL))[:500]
    probe = np.sort(dataset.values[:: len(dataset.values) // 3000 + 1, places], axis=0)
    gaps, filled = np.diff(probe, axis=0), ~np.isnan(probe).any(axis=0)
    spread = np.where(filled, np.nan_to_num(probe).std(axis=0), 0)
    steps = np.where(gaps > 0, gaps, np.inf).min(axis=0) / np.where(spread > 0, spread, 1e-300)
    steps[(gaps > 0).sum(axis=0) < _FINE_STEPS] = np.inf
    chosen = [at for at in np.argsort(steps)[:_MOST_COLUMNS] if steps[at] < 1 / _FINE_STEPS]
    scaled = (dataset.values[:, places[chosen]] - probe[len(probe) // 2, chosen]) / spread[chosen]
    # A float32 copy of a table is rounded too.
    return np.ascontiguousarray(np.nan_to_num(scaled)), np.maximum(steps[chosen], 1e-5)


def _between(points: np.ndarray, steps: np.ndarray, queries: np.ndarray) -> np.ndarray:
    """-1 unless a row is on the line between two neighbours, give or take the rounding.

    If it is, the log of the odds against that: one column sets its place, and the others agree.
    """
    if len(points) < 4:
        return np.full(len(queries), -1.0)
    found = nearest_among(Points.of_numbers(points), min(_NEIGHBORS, len(points) - 1), queries).rows

    def on_a_line(span: slice) -> np.ndarray:
        # In steps, from the row: one end is among the nearest few, and the other may be any.
        offsets = (points[found[span]] - points[queries[span], None]) / steps
        near, lengths = offsets[:, :_ENDS], np.einsum("rkc,rkc->rk", offsets, offsets)
        dots = near @ offsets.transpose(0, 2, 1)
        one, other = lengths[:, :_ENDS, None], lengths[:, None, :]
        line = one + other - 2 * dots
        off_line = (one * other - dots**2) / np.maximum(line, 1)
        # On a short line, rounding alone would put a row.
        is_on = (dots < 0) & (off_line < len(steps) / 3 + 1e-12 * line) & (line > 9 * len(steps))
        rows, ends, others = np.nonzero(is_on)
        widths = np.log(np.maximum(np.abs(offsets[rows, ends] - offsets[rows, others]) / 2, 1))
        odds = np.full(len(offsets), -1.0)
        np.maximum.at(odds, rows, np.maximum(widths.sum(axis=1) - widths.max(axis=1), 0))
        return odds

    return np.concatenate(list(in_threads(on_a_line, spans(len(queries), 2048))))

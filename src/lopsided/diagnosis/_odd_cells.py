"""Cells that are no measurements: codes for "no value", and values far beyond all others."""

import re
from typing import NamedTuple

import numpy as np

_FEW_VALUES = 10
_CODE = re.compile(r"-9|-?(9{2,}[6-9]?|8{3,}|7{3,})(\.9+|0*)|-32768|32767|65535|-?214748364[78]")
_FAR = 12  # Deviations.
_GAP = 2.5  # Times as far out as the next value.
_LEAST_FAR, _MOST_FAR = 3, 0.15  # Rows, and their share. Fewer can be the end of any long tail.


class OddCells(NamedTuple):
    """One column's `codes`, the rows that hold them, and those that are far out.

    `distances` are from the middle, in robust deviations.
    """

    codes: list[float]
    is_coded: np.ndarray
    is_far: np.ndarray
    distances: np.ndarray


def may_have_odd_cells(numbers: np.ndarray, survey: np.ndarray) -> np.ndarray:
    """For each column, from its ends and a `survey` of some rows. This spares most a sort."""
    rising, ends = np.sort(survey, axis=0), np.array([numbers.min(axis=0), numbers.max(axis=0)])
    low, middle, high = rising[[len(rising) // 5, len(rising) // 2, -len(rising) // 5]]
    is_varied = np.count_nonzero(np.diff(rising, axis=0), axis=0) >= _FEW_VALUES
    is_heaped = ((survey == ends[:, None]).sum(axis=1) >= 2).any(axis=0)
    is_far = np.abs(ends - middle).max(axis=0) > _FAR / 2 * (high - low) / 1.68
    return is_far | (is_varied & is_heaped)


def find_odd_cells(cells: np.ndarray, is_common: np.ndarray) -> OddCells | None:
    """`cells` are in their own units. `is_common` marks the largest class."""
    values, counts = np.unique(cells[np.isfinite(cells)], return_counts=True)
    codes = []
    for end in (0, -1, 0, -1, -1):
        if len(values) > 3 and _is_code(values, counts, end):
            codes.append(float(values[end]))
            values, counts = np.delete(values, end), np.delete(counts, end)
    is_coded, is_far = np.isin(cells, codes), np.zeros(len(cells), bool)
    distances = np.zeros(len(cells))
    if len(values) >= _FEW_VALUES:
        middle, deviation = _middle_and_deviation(values, counts)
        distances = np.where(is_coded | ~np.isfinite(cells), 0, np.abs(cells - middle)) / deviation
        falling = np.sort(distances)[::-1][: int(_MOST_FAR * len(cells)) + 2]
        gaps = np.flatnonzero((falling[:-1] > _FAR) & (falling[:-1] > _GAP * falling[1:]))
        for last in gaps[gaps >= _LEAST_FAR - 1][::-1]:
            beyond = distances >= falling[last]
            # A rare class may really lie far out.
            if is_common[beyond].mean() > 0.5:
                is_far = beyond
                break
    return (
        OddCells(codes, is_coded, is_far, distances.astype(np.float32))
        if codes or is_far.any()
        else None
    )


def _middle_and_deviation(values: np.ndarray, counts: np.ndarray) -> tuple[float, float]:
    """A heap on one value, such as 0, counts no more than a tenth of the rest."""
    counts = np.minimum(counts, max((counts.sum() - counts.max()) / 10, 1))
    places = counts.cumsum().searchsorted(np.array([0.16, 0.5, 0.84]) * counts.sum())
    low, middle, high = values[places]
    return float(middle), float((high - low) / 2) or float(np.ptp(values))


def _is_code(values: np.ndarray, counts: np.ndarray, end: int) -> bool:
    """Whether the least or greatest value is spelled like a code, and stands apart or is heaped."""
    value, count, rest = values[end], counts[end], slice(1, None) if end == 0 else slice(-1)
    others, theirs = values[rest], counts[rest]
    gap, deviation = abs(others[end] - value), _middle_and_deviation(others, theirs)[1]
    is_heaped = count >= max(5, 3 * (theirs[:3] if end == 0 else theirs[-3:]).max())
    is_varied = len(others) >= _FEW_VALUES
    if _CODE.fullmatch(f"{value:.15g}"):
        return bool(gap > 6 * deviation or (is_heaped and is_varied and gap > deviation / 2))
    if value in (0, -1) and end == 0 and is_heaped and is_varied and others[0] >= 0:
        return bool(value == -1 or (gap > 1.4 * deviation and count < theirs.sum()))
    return bool(is_heaped and value % 1 == 0 and gap > 10 * np.ptp(others))

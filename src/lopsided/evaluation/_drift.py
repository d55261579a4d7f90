"""The population stability index of each column and of the score, beyond what chance gives."""

from collections.abc import Iterator, Sequence

import numpy as np
lazy from scipy.special import chdtri

from lopsided._data import Kind
from lopsided._data.histogram import Histogram
from lopsided._runtime.messages import rough_percent
from lopsided.evaluation.result import ColumnDrift
from lopsided.model._fitted import Fitted

_FALSE_ALARMS = 0.002
_SHIFTED, _BROKEN = 0.1, 0.25  # By custom, a moderate and a large PSI.
_WEIGHTY = 0.015  # PSI times use.
_SOME_USE = 0.002


def stability(
    known: Histogram, counts: np.ndarray, cases: tuple[float, float], tests: int
) -> tuple[float, float, int]:
    """PSI, the most that chance gives, and the bin that adds most.

    `cases` count the independent rows of training and of the new table. Without drift, PSI is
    chi-square over their harmonic sum.
    """
    is_used, spare = (known.shares > 0) | (counts > 0), 0.5 / min(cases)
    before, now = (x * is_used + spare for x in (known.shares, counts / counts.sum()))
    terms = (now - before) * np.log(now / before)
    limit = chdtri(max(int(is_used.sum()) - 1, 1), _FALSE_ALARMS / tests) * sum(
        1 / x for x in cases
    )
    return float(terms.sum()), float(limit), int(terms.argmax())


def _change(name: str, known: Histogram, counts: np.ndarray, at: int) -> str:
    now, before = (rough_percent(x) for x in (counts[at] / counts.sum(), known.shares[at]))
    return f"{name}: {now} of the rows, from {before}"


def column_drift(
    fitted: Fitted, counts: Sequence[np.ndarray], cases: float
) -> Iterator[ColumnDrift]:
    if (record := fitted.record) is None:
        return
    importances = {each.column: each.importance for each in record.drivers}
    total = sum(importances.values())
    for name, known, own in zip(fitted.features, record.histograms, counts, strict=True):
        psi, limit, at = stability(known, own, (record.cases, cases), len(counts))
        use = importances.get(name, 0) / total if total else 1 / len(counts)
        is_large = psi >= _BROKEN if psi * use < _WEIGHTY else psi >= _SHIFTED
        # New rows are expected to have later dates.
        counts_for_status = use >= _SOME_USE and fitted.schema.types[name].kind is not Kind.DATETIME
        change = _change(known.names(fitted.schema, name)[at], known, own, at)
        is_drifted = is_large and psi > limit + _SHIFTED / 2 and counts_for_status
        yield ColumnDrift(name, psi, limit, use, psi * use, is_drifted, change)


def score_drift(fitted: Fitted, probabilities: np.ndarray, cases: float) -> ColumnDrift | None:
    """The folds' scores are not quite the final model's, and its own on training rows are too sure.

    So the nearer of the two is taken, and only a large move counts.
    """
    if (record := fitted.record) is None or record.scores is None:
        return None

    def against(known: Histogram) -> ColumnDrift:
        counts, marks = known.counts(probabilities), [0, *known.marks, 1, 1]
        psi, limit, at = stability(known, counts, (record.cases, cases), 1)
        change = _change(f"{marks[at]:.2g} to {marks[at + 1]:.2g}", known, counts, at)
        return ColumnDrift("probability", psi, limit, 1.0, psi, psi > _BROKEN + limit / 2, change)

    references = [record.scores, *([record.tested.scores] if record.tested else [])]
    return min(map(against, references), key=lambda each: each.psi)

"""How well a class can be told from the others, and which rows sit on the wrong side."""

from typing import NamedTuple

import numpy as np

from lopsided._neighbors import nearest_between
from lopsided.diagnosis._mixture import deviates, fit_mixture
from lopsided.diagnosis._neighbourhoods import Neighbourhoods
from lopsided.diagnosis._scores import ClassScorer, make_scorers
from lopsided.diagnosis._study import Study

OVERLAP_ERROR = 0.06  # That of two Gaussians whose centres are about three deviations apart.

_LEAST_ROWS = 5
_OWN_ROWS, _OTHER_ROWS, _MOST_NEAREST = 600, 3000, 3000
_EVIDENCE, _FIRM_EVIDENCE = 6, 20
_CLEARANCE = 1.4  # In half-widths of the other rows. Gaussians three deviations apart have 1.3.
_LARGE_SHARE = 0.3  # Calling more of a class mislabelled takes firm evidence and a clean rest.
_NO_ROWS = np.empty(0, np.int64)


class Separation(NamedTuple):
    error: float  # The mean of the miss and false-alarm rates, with wrong labels set aside.
    strays: np.ndarray  # Rows of the class deep among the others, deepest first.
    intruders: np.ndarray  # Other rows deep in the class, deepest first.


def measure_separation(
    study: Study, around: Neighbourhoods, outlying: np.ndarray, code: int
) -> Separation | None:
    """None if either side has too few rows. Outliers are on no side, and take no part."""
    members, others = study.members[code], study.others(code, _OTHER_ROWS)
    members, others = members[~outlying[members]], others[~outlying[others]]
    if len(members) < _LEAST_ROWS or len(others) < 2 * _LEAST_ROWS:
        return None
    own = members[:_OWN_ROWS]
    scorers = make_scorers(*map(study.features, (own, others[::2], others[1::2])))
    best = max(scorers, key=_strength)
    linear = max((each for each in scorers if each.linear), key=_strength)
    ruler = linear if _strength(linear) >= 0.75 * _strength(best) else best
    error, strays, core = min(map(_least_error, scorers)), _NO_ROWS, np.ones(len(own), bool)
    if (found := _wrong_labels(best, ruler)) is not None:
        limit, cleaned = found
        scores, spaced = (_all_scores(study, each, members) for each in (best, ruler))
        deep = deviates(scores, best.others) <= limit
        # With much clear space, a row on the edge of the others is one of them too.
        start, edge = np.quantile(ruler.others, [0.5, 0.9])
        reach = min(2 * (edge - start), (np.quantile(spaced[~deep], 0.2) - start) / 3)
        deep |= ruler.linear & (spaced < start + reach)
        strays, error = members[deep][spaced[deep].argsort(kind="stable")], min(error, cleaned)
        core = ~deep[: len(own)]

    n_others = study.size - study.counts[code]
    other_rows = _nearest_other_rows(study, around, code)
    found_by = [
        _intruders(study, each._replace(own=each.own[core]), own[core], other_rows, n_others)
        for each in ([best] if ruler is best else [best, ruler])
    ]
    intruders = max(found_by, key=len)
    return Separation(max(0.0, error - len(intruders) / n_others / 2), strays, intruders)


def _all_scores(study: Study, scorer: ClassScorer, members: np.ndarray) -> np.ndarray:
    unseen = study.blocks(members[len(scorer.own) :])
    return np.concatenate([scorer.own, *map(scorer.score, unseen)])


def _least_error(scorer: ClassScorer, mislabelled: float = 0) -> float:
    """The balanced error at the best threshold, if this share of the class are really others."""
    thresholds = np.sort(scorer.own)
    misses = thresholds.searchsorted(thresholds) / len(thresholds)
    passed = scorer.others.searchsorted(thresholds) / len(scorer.others)
    true_misses = np.maximum(misses - mislabelled * passed, 0) / (1 - mislabelled)
    return float(min((true_misses + 1 - passed).min() / 2, 0.5))


def _strength(scorer: ClassScorer) -> float:
    return float(deviates(scorer.own, scorer.others).mean())


def _wrong_labels(best: ClassScorer, ruler: ClassScorer) -> tuple[float, float] | None:
    """If some labels are wrong, the deviate below which they lie and the error without them."""
    places = deviates(best.own, best.others)
    mixture = fit_mixture(places, len(best.others))
    core = places > mixture.limit
    if mixture.evidence < _EVIDENCE or not core.any():
        return None
    # A class that merely sticks out of the others splits the same way, but leaves no clear space.
    low, edge = np.quantile(ruler.others, [0.1, 0.9])
    clearance, reach = np.median(ruler.own[core]) - edge, _CLEARANCE * (edge - low) / 2
    cleaned, firm = _least_error(best, mixture.share), mixture.firm_evidence > _FIRM_EVIDENCE
    wide_open = clearance > 1.5 * reach
    evident = firm or (wide_open and ruler.linear and cleaned < OVERLAP_ERROR / 3)
    if mixture.share > _LARGE_SHARE and not evident:
        return None
    if mixture.share > 2 * _LARGE_SHARE and wide_open:
        # Subtracting so large a share leaves mostly sampling error, so judge the core itself.
        cleaned = _least_error(best._replace(own=best.own[core]))
    tolerated = OVERLAP_ERROR * (2 if firm and mixture.share <= _LARGE_SHARE else 1)
    return (mixture.limit, cleaned) if clearance > reach and cleaned < tolerated else None


def _nearest_other_rows(study: Study, around: Neighbourhoods, code: int) -> np.ndarray:
    """The other rows that are nearest to the class."""
    rows = np.flatnonzero(around.other_class == code)
    distances = around.other_distance[rows]
    if len(rows) > _MOST_NEAREST:
        rows = rows[distances < np.partition(distances, _MOST_NEAREST)[_MOST_NEAREST]]
    return rows


def _intruders(
    study: Study, scorer: ClassScorer, core: np.ndarray, other_rows: np.ndarray, n_others: int
) -> np.ndarray:
    """The other-class rows in the class's core, if its boundary has too few for mere overlap.

    Rows that overlap from outside are densest at the boundary, however many they are. Rows that
    have lost the class's label are spread as the class is: mostly in its core.
    """
    if len(core) < 2 * _LEAST_ROWS or not len(other_rows):
        return _NO_ROWS
    core_score, middle = np.quantile(scorer.own, [0.12, 0.5])
    boundary = middle - max(2 * (middle - core_score), 0.4 * (middle - np.median(scorer.others)))
    if np.mean(scorer.others > boundary) > 0.25:
        return _NO_ROWS
    scores = np.concatenate([scorer.score(block) for block in study.blocks(other_rows)])
    other_rows, scores = other_rows[scores > boundary], scores[scores > boundary]
    if not len(other_rows):
        return _NO_ROWS
    # A high score alone may come from lying far beyond the class.
    asked = np.concatenate([core, other_rows])
    squared = nearest_between(study.scaled, np.sort(core), asked, 4).squared
    usual = np.quantile(squared[: len(core), 3], 0.95)
    deep = (scores >= core_score) & (squared[len(core) :, 2] <= usual)
    on_boundary = float(np.count_nonzero(~deep))
    # Where the others are very many, the boundary holds more than were looked at.
    sampled = np.count_nonzero((scorer.others > boundary) & (scorer.others < core_score))
    if sampled >= 4 + deep.sum() * len(scorer.others) / n_others:
        on_boundary = max(on_boundary, sampled / len(scorer.others) * n_others / 2)
    if deep.sum() < 1.3 * on_boundary + 1:
        return _NO_ROWS
    if on_boundary <= 0.6 * deep.sum():
        # So few rows on the boundary are just the edge of the same wrong labels.
        deep = (scores >= 2 * core_score - middle) & (squared[len(core) :, 2] <= 3 * usual)
    return other_rows[deep][np.argsort(-scores[deep], kind="stable")]

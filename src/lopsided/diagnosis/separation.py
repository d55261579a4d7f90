"""How well a class can be told from the others, and which rows sit on the wrong side."""

from typing import NamedTuple

import numpy as np

from lopsided._neighbors import nearest_between
from lopsided.diagnosis.mixture import deviates, fit_mixture
from lopsided.diagnosis.neighbourhoods import Neighbourhoods
from lopsided.diagnosis.scores import Scorer, make_scorers
from lopsided.diagnosis.study import Study

OVERLAP_ERROR = 0.06  # That of two Gaussians whose centres are about three deviations apart.
LEAST_ROWS = 5

_OWN_ROWS, _FITTED_ROWS, _RANKED_ROWS, _MOST_VISITORS = 600, 1500, 1500, 3000
_EVIDENCE, _FIRM_EVIDENCE = 6, 20
_NO_ROWS = np.empty(0, np.int64)


class Separation(NamedTuple):
    error: float  # The mean of the miss and false-alarm rates, with wrong labels set aside.
    strays: np.ndarray  # Rows of the class deep among the others, deepest first.
    intruders: np.ndarray  # Other rows deep in the class, deepest first.


def measure_separation(
    study: Study, around: Neighbourhoods, outlying: np.ndarray, code: int
) -> Separation | None:
    """None if either side has too few rows. Outliers are on no side, and take no part."""
    members, others = study.members[code], study.others(code, _FITTED_ROWS + _RANKED_ROWS)
    members, others = members[~outlying[members]], others[~outlying[others]]
    if len(members) < LEAST_ROWS or len(others) < 2 * LEAST_ROWS:
        return None
    own, fitted, ranked = members[:_OWN_ROWS], others[::2], others[1::2]
    scorers, held_out = (
        make_scorers(study.features(own), study.features(fitted)),
        study.features(ranked),
    )
    theirs = [np.sort(scorer.score(held_out)) for scorer in scorers]
    places = [deviates(scorer.own, each) for scorer, each in zip(scorers, theirs, strict=True)]
    best = int(np.argmax([each.mean() for each in places]))
    scorer, reference = scorers[best], theirs[best]

    error = min(_least_error(each.own, other) for each, other in zip(scorers, theirs, strict=True))
    mixture, strays, core = (
        fit_mixture(places[best], len(ranked)),
        _NO_ROWS,
        np.ones(len(own), bool),
    )
    cleaned = _least_error(scorer.own, reference, mixture.share)
    apart = mixture.evidence > _EVIDENCE and cleaned < OVERLAP_ERROR
    if apart or mixture.firm_evidence > _FIRM_EVIDENCE:
        scores = np.concatenate([scorer.own, *map(scorer.score, study.blocks(members[len(own) :]))])
        deep = deviates(scores, reference) <= mixture.limit
        strays = members[deep][scores[deep].argsort(kind="stable")]
        error, core = min(error, cleaned), ~deep[: len(own)]

    visits = (around.classes == code).any(axis=1) & (study.classes != code) & ~outlying
    visitors = study.shuffle.order[visits[study.shuffle.order]][:_MOST_VISITORS]
    intruders = _intruders(
        study, scorer._replace(own=scorer.own[core]), own[core], visitors, reference, code
    )
    false_alarms = len(intruders) / (study.size - study.counts[code])
    return Separation(max(0.0, error - false_alarms / 2), strays, intruders)


def _least_error(own: np.ndarray, others: np.ndarray, mislabelled: float = 0) -> float:
    """The balanced error at the best threshold, if this share of `own` are really others."""
    thresholds = np.sort(own)
    misses = thresholds.searchsorted(thresholds) / len(own)
    passed = others.searchsorted(thresholds) / len(others)
    true_misses = np.maximum(misses - mislabelled * passed, 0) / (1 - mislabelled)
    return float(min((true_misses + 1 - passed).min() / 2, 0.5))


def _intruders(
    study: Study,
    scorer: Scorer,
    core: np.ndarray,
    visitors: np.ndarray,
    theirs: np.ndarray,
    code: int,
) -> np.ndarray:
    """The visitors in the heart of the class, if too few are on its rim to have spilt in.

    Rows that spill over from outside are densest at the rim, however many they are. Rows that have
    lost the class's label are spread as the class is: mostly in its heart.
    """
    if len(core) < 2 * LEAST_ROWS or not len(visitors):
        return _NO_ROWS
    heart, middle = np.quantile(scorer.own, [0.12, 0.5])
    rim = heart - (middle - heart)
    if np.mean(theirs > rim) > 0.25:
        return _NO_ROWS
    scores = np.concatenate([scorer.score(block) for block in study.blocks(visitors)])
    visitors, scores = visitors[scores > rim], scores[scores > rim]
    if not len(visitors):
        return _NO_ROWS
    # A high score alone may come from lying far beyond the class.
    asked = np.concatenate([core, visitors])
    squared = nearest_between(study.scaled, np.sort(core), asked, 4).squared
    usual = np.quantile(squared[: len(core), 3], 0.95)
    deep = (scores >= heart) & (squared[len(core) :, 2] <= usual)
    on_rim = float(np.count_nonzero(~deep))
    # Where the others are very many, those on the rim have only each other as neighbours.
    if (sampled := np.count_nonzero((theirs > rim) & (theirs < heart))) >= 4:
        on_rim = max(on_rim, sampled / len(theirs) * (study.size - study.counts[code]) / 2)
    if deep.sum() < 1.3 * on_rim + 1:
        return _NO_ROWS
    return visitors[deep][np.argsort(-scores[deep], kind="stable")]

"""How many labels are wrong in each direction, and each row's chance of being one of them."""

from typing import NamedTuple

import numpy as np
lazy from scipy.optimize import minimize
lazy from scipy.special import ndtr

from lopsided._folds.recency import effective_rows
from lopsided._runtime.odds import expit
from lopsided.diagnosis._mixture import deviates, fit_mixture
from lopsided.diagnosis._quick.blend import QuickBlend
from lopsided.diagnosis._quick.shapes import lies_clear

_EVIDENCE, _FIRM_EVIDENCE = 8.0, 34.0
_LEAST_ROWS, LEAST_SHARE = 2.5, 0.035
_LARGE_SHARE = 0.35  # A class that merely sticks out of the rest can leave so many rows inside it.
_TELLING_SHARE = 0.1  # Where more than this could hide in the overlap, noise cannot be told.
_ALWAYS_SOME = 0.005  # No table is taken to be free of wrong labels.
_SEPARATE = 0.94  # ROC AUC. Few other rows then reach the class's core by overlap.
_LOW, _WIDE_APART = 0.5, 1.8  # Deviates: of a row, and of the true rows' lower quartile.
_BANDS = (0.3, 0.6, 0.85)


class Noise(NamedTuple):
    """`wrongly_in` is the share of the rows with the class's label that belong to the rest, and
    `wrongly_out` the share of those that belong to it but have another label.

    Each is None where it cannot be told from overlap. `most_in` is an upper bound on the first.
    `clean_area` bounds the ROC AUC with right labels.
    `chances` has each row's chance of a wrong label.
    """

    wrongly_in: float | None
    wrongly_out: float | None
    most_in: float
    clean_area: float
    is_found: bool
    chances: np.ndarray


def estimate_noise(blend: QuickBlend, is_far: np.ndarray) -> Noise:
    """Rows that are far from every class take no part, as no model can place them."""
    scores, truth, given = blend.of_all_rows, blend.marked, blend.dataset.weights
    weights = (np.ones(len(truth)) if given is None else given) * np.where(is_far, 1e-9, 1)
    own, others = (np.flatnonzero(side) for side in (truth, ~truth))
    others = others[scores[others].argsort()]
    groups = blend.groups[blend.quick.truth]
    size = effective_rows(weights[own]) * len(np.unique(groups)) / len(groups)
    cases = weights * size / weights[own].sum()

    places = deviates(scores[own], scores[others], weights[others])
    bump = fit_mixture(places, cases[own], len(others))
    # Few of the class's true rows rank this low, so the count of those that do bounds the bump.
    bound = np.average(places < _LOW, weights=cases[own]) / ndtr(_LOW)
    bump = bump._replace(share=float(min(bump.share, bound + 0.5 / size)))
    is_wide_apart = np.quantile(places, bump.share + (1 - bump.share) / 4) > _WIDE_APART
    lost, is_level = _lost_rows(scores, own, others, cases, bump.share)
    has_lost = is_level and max(_LEAST_ROWS / size, LEAST_SHARE) <= lost < 1 and bump.share < 0.6
    area = (np.average(ndtr(places), weights=cases[own]) - bump.share / 2) / (1 - bump.share)
    # The more the classes overlap, the more the test rests on the bell's shape.
    needed = _EVIDENCE if is_wide_apart else _FIRM_EVIDENCE
    has_strays = bump.evidence > needed and bump.share >= max(_LEAST_ROWS / size, LEAST_SHARE)
    is_two_way = has_lost or (lost > bump.share / 2 and area > _SEPARATE)
    if has_strays and bump.share > _LARGE_SHARE and not is_two_way:
        core = truth & (scores > np.quantile(scores[own], bump.share))
        has_strays = lies_clear(blend.study, core & ~is_far, ~truth & ~is_far)
    has_lost &= has_strays or bump.most <= _TELLING_SHARE
    is_known = has_lost or lost < LEAST_SHARE or (has_strays and area > _SEPARATE)

    # Where lost rows cannot be counted, the best guess is that labels go wrong both ways alike.
    least = max(0.5 / size, _ALWAYS_SOME)
    guessed = max(lost if is_known else min(lost, bump.share / (1 - bump.share)), least)
    true_size = (1 - bump.share) * size
    shares = max(bump.share, least), min(guessed * true_size / cases[others].sum(), 0.45)
    return Noise(
        wrongly_in=bump.share if has_strays or bump.most <= _TELLING_SHARE else None,
        wrongly_out=lost / (1 + lost) if is_known else None,
        most_in=bump.most,
        clean_area=1.0 if is_wide_apart else float(area),
        is_found=bool(has_strays or has_lost),
        chances=np.where(is_far, 0, _chances(blend, *shares)),
    )


def _lost_rows(
    scores: np.ndarray, own: np.ndarray, others: np.ndarray, cases: np.ndarray, strays: float
) -> tuple[float, bool]:
    """Other rows for each of the class's own in its core, and whether that rate is level.

    Rows that overlap from outside thin out towards the core. Rows that have lost the class's label
    are spread as the class is.
    """
    limits = np.quantile(scores[own], 1 - (1 - strays) * np.array(_BANDS), method="lower")
    mine, theirs = (
        np.array([cases[x] @ (scores[x] >= at) for at in limits]) for x in (own, others)
    )
    mine += 1e-9
    expected = (theirs[:-1] + 0.5) / mine[:-1] * np.diff(mine)
    is_level = np.diff(theirs) <= 1.15 * expected + 2.2 * np.sqrt(expected)
    level = int(np.flatnonzero([True, *is_level])[-1])
    rate = theirs[level] / mine[level]
    return float(rate), level == len(_BANDS) - 1 or (
        level > 0 and rate < 0.2 and theirs[level] >= 8
    )


def _chances(blend: QuickBlend, in_class: float, in_rest: float) -> np.ndarray:
    """By Bayes's rule, given the share of wrong labels on each side.

    The true classes' log likelihood ratio is taken to be linear in the score, and fitted so that
    their mixtures explain the labels.
    """
    truth, scores = blend.quick.truth, blend.log_odds
    offset, signs = np.log(truth.sum() / (~truth).sum()), np.where(truth, -1, 1)
    odds_in, odds_out = np.log(in_class / (1 - in_class)), np.log(in_rest / (1 - in_rest))

    def loss(line: np.ndarray) -> tuple[float, np.ndarray]:
        ratio = line[0] + line[1] * (scores - offset)
        seen = np.logaddexp(ratio, odds_in) - np.logaddexp(0, ratio + odds_out)
        seen = signs * (seen + offset + np.log((1 - in_class) / (1 - in_rest)))
        slopes = signs * expit(seen) * (expit(ratio - odds_in) - expit(ratio + odds_out))
        pull = line - [0, 1]
        gradient = np.array([slopes.sum(), slopes @ (scores - offset)]) + pull / 10
        return float(np.logaddexp(0, seen).sum() + pull @ pull / 20), gradient

    line = minimize(loss, [0, 1], jac=True, bounds=[(-20, 20), (0.5, 6)], tol=1e-10).x.round(3)
    ratio = line[0] + line[1] * (blend.of_all_rows - offset)
    return expit(np.where(blend.marked, odds_in - ratio, odds_out + ratio))

"""Judge the seven difficulties. Each judge also says in a sentence when all is well."""

from dataclasses import replace
from math import ceil, sqrt

import numpy as np

from lopsided._runtime.messages import counted, joined, listed, rough_percent
from lopsided.diagnosis._measures import RARE_RATIO, Measures
from lopsided.diagnosis._separation import OVERLAP_ERROR
from lopsided.diagnosis.result import SEVERITIES, Finding

_FEW_ROWS = 40  # With fewer, an interval on recall is over 24 points wide.
_MANY_COLUMNS = 50
_Z, _RECALL, _WANTED_MARGIN = 1.96, 0.8, 0.08


def judge_factors(measures: Measures) -> list[Finding]:
    """One verdict for each factor: the positive class's, or else that of the worst rare class."""
    verdicts = [_imbalance(measures)]
    for judge in (_overlap, _small_sample, _subclusters, _noise):
        verdicts.append(_worst([judge(measures, code) for code in measures.examined]))
    every = dict.fromkeys([*measures.examined, *range(len(measures.classes))])
    outliers = _worst([_outliers(measures, code) for code in every])
    return [*verdicts, _dimensionality(measures), outliers]


def _worst(verdicts: list[Finding]) -> Finding:
    serious = [each for each in verdicts if each.severity in ("medium", "high")]
    if not serious:
        return verdicts[0]
    worst = max(serious, key=lambda each: (each is verdicts[0], SEVERITIES.index(each.severity)))
    if others := [each.label for each in serious if each is not worst]:
        also = f"The same holds for class{'es' * (len(others) > 1)} {listed(others)}."
        return replace(worst, advice=f"{worst.advice} {also}")
    return worst


def _grade(info: bool, medium: bool, high: bool) -> str:
    return "high" if medium and high else "medium" if medium else "info" if info else "none"


def _imbalance(measures: Measures) -> Finding:
    own, largest = measures.classes[measures.positive], measures.classes[-1]
    if (own.count * RARE_RATIO > largest.count and len(measures.examined) > 1) or own is largest:
        own = measures.classes[0]
    ratio, impact = largest.count / own.count, own.imbalance_impact
    message = (
        f"Class {own.label!r} has {counted(own.count)}, one for every "
        f"{ratio:,.{int(ratio < 100)}f} of class {largest.label!r}"
    )
    if impact is not None and ratio >= 1.5:
        cost = f"{impact:.2f} on average" if impact >= 0.005 else "next to nothing"
        message += f"; the ratio alone lowers the probability given to its rows by {cost}"
    advice = (
        "Judge models by average precision, not accuracy, and choose the threshold from your "
        "costs. The comparison shows whether resampling adds anything to that."
    )
    severity = _grade(ratio >= 1.5, ratio >= RARE_RATIO, ratio >= 10 and (impact or 0) >= 0.2)
    return Finding("imbalance", severity, message + ".", advice, own.label)


def _overlap(measures: Measures, code: int) -> Finding:
    own = measures.classes[code]
    if (error := own.balanced_error) is None:
        message = f"There are too few rows to judge whether class {own.label!r} overlaps the rest."
        return Finding("overlap", "none", message, "", own.label)
    severity = _grade(error >= OVERLAP_ERROR / 2, error >= OVERLAP_ERROR, error >= 0.2)
    how = {
        "none": "stands apart from",
        "info": "touches",
        "medium": "overlaps",
        "high": "can hardly be told from" if error > 0.4 else "heavily overlaps",
    }[severity]
    aside = " and misplaced rows set aside" if own.misplaced else ""
    message = (
        f"Class {own.label!r} {how} the rest: with equal class sizes{aside}, the best of several "
        f"simple rules gets {rough_percent(error)} of rows wrong (guessing gets 50%)."
    )
    advice = (
        "Resampling cannot separate rows that look alike; it only trades misses for false alarms. "
        "Look for columns that tell them apart, and set the threshold from your costs."
    )
    if (own.best_column_auc or 0) >= 0.75:
        advice += (
            f" The best column so far is {own.best_column!r} (AUC {own.best_column_auc:.2f}); "
            "make sure that it is known before the outcome."
        )
    return Finding("overlap", severity, message, advice, own.label)


def recall_interval(rows: int) -> tuple[float, float]:
    """Wilson's 95% interval around a recall of 80% measured on this many rows."""
    middle = _RECALL * rows + _Z**2 / 2
    margin = _Z * sqrt(_RECALL * (1 - _RECALL) * rows + _Z**2 / 4)
    return (middle - margin) / (rows + _Z**2), (middle + margin) / (rows + _Z**2)


def _small_sample(measures: Measures, code: int) -> Finding:
    own = measures.classes[code]
    low, high = recall_interval(own.count)
    needed = ceil(_RECALL * (1 - _RECALL) * (_Z / _WANTED_MARGIN) ** 2) - own.count
    severity = _grade(needed > 0, own.count < _FEW_ROWS, own.count < _FEW_ROWS / 2)
    message = (
        f"Class {own.label!r} has {'only ' * (own.count < _FEW_ROWS)}{counted(own.count)} "
        f"({own.count / measures.width:,.1f} for each column), so a measured recall of "
        f"{_RECALL:.0%} could truly be {low:.0%} to {high:.0%}."
    )
    advice = (
        f"About {counted(needed, 'more row')} would pin recall to within "
        f"{_WANTED_MARGIN * 100:.0f} points; synthetic rows add no measures. Until then, prefer "
        "simple models and repeated cross-validation."
    )
    return Finding("small_sample", severity, message, advice, own.label)


def _subclusters(measures: Measures, code: int) -> Finding:
    own = measures.classes[code]
    if own.clusters < 2:
        message = f"Class {own.label!r} shows no separate clusters."
        return Finding("subclusters", "none", message, "", own.label)
    sizes = joined([f"{size:,}" for size in own.cluster_sizes], 8)
    message = f"Class {own.label!r} falls into {own.clusters} separate clusters of {sizes} rows"
    if own.cluster_columns:
        message += f", which differ most in {listed(own.cluster_columns)}"
    advice = (
        "Check recall in each cluster, as a model may learn only the largest. KMeansSMOTE makes "
        "rows inside clusters, where plain SMOTE can bridge the gaps between them."
    )
    # Where the class is mixed with the rest, its lumps are mostly those of the whole table.
    distinct = (own.balanced_error or 0) < 2 * OVERLAP_ERROR
    in_small = sum(size for size in own.cluster_sizes if size < _FEW_ROWS / 2)
    severity = _grade(True, distinct, in_small >= own.count / 4)
    return Finding("subclusters", severity, message + ".", advice, own.label, own.cluster_columns)


def _noise(measures: Measures, code: int) -> Finding:
    own, found = measures.classes[code], measures.separations.get(code)
    strays, intruders = map(measures.study.stand_for, found[1:]) if found else (0, 0)
    parts = []
    if strays:
        share = rough_percent(strays / own.count)
        parts.append(f"{counted(strays)} of class {own.label!r} ({share}) deep among the rest")
    if intruders:
        parts.append(f"{counted(intruders, 'other row')} deep inside class {own.label!r}")
    if parts:
        message = f"The table has {joined(parts)}, beyond what overlap and the ratio explain."
    elif found:
        message = (
            f"Class {own.label!r} has no misplaced rows that overlap and the ratio do not explain."
        )
    else:
        message = f"There are too few rows to look for wrong labels in class {own.label!r}."
    advice = (
        "Check the labels of the suspicious rows: they are wrong, or what sets them apart is not "
        "in the table. SMOTE would spread this noise; SMOTEENN and SMOTEIPF clean up after it."
    )
    count = strays + intruders
    severity = _grade(count > 0, count >= max(3, 0.025 * own.count), count >= 0.2 * own.count)
    return Finding("noise", severity, message, advice, own.label)


def _dimensionality(measures: Measures) -> Finding:
    own, width = measures.classes[measures.positive], measures.width
    each = own.count / width
    # With a handful of rows any table is too wide, and the shortage of rows is the finding.
    crowded = each < 5 if width > _MANY_COLUMNS else each <= 1 and own.count >= 30
    crowded = crowded and measures.components > 10
    error, blurred = own.balanced_error, own.corrected_overlap or 0
    if measures.study.points is not measures.study.scaled:
        blurred = 0  # In the columns' own units, it may be the units that blur.
    diluted = width >= 20 and error is not None and error < OVERLAP_ERROR / 2 and not own.misplaced
    diluted = diluted and blurred >= 0.3 and own.count >= _FEW_ROWS
    message = (
        f"There {'is' if width == 1 else 'are'} {counted(width, 'column')} for "
        f"{counted(own.count)} of class {own.label!r}, and 95% of the variance takes "
        f"{counted(measures.components, 'component')}"
    )
    if measures.study.view.categorical:
        message += ", counting each level of a category"
    if diluted:
        message += (
            f"; the class is separable, yet useless columns put another class nearest to "
            f"{rough_percent(blurred)} of its rows even at equal sizes"
        )
    advice = (
        "Select columns or regularise strongly, inside each training fold. Among so many columns "
        "nearest neighbours mean little, so prefer class weights to SMOTE."
    )
    severity = _grade(each < 10 and width > 10, crowded or diluted, each < 0.5)
    return Finding("dimensionality", severity, message + ".", advice, own.label)


def _outliers(measures: Measures, code: int) -> Finding:
    own, detached = measures.classes[code], measures.outliers.detached[code]
    if not own.outliers:
        message = f"No row of class {own.label!r} lies far from every class."
        return Finding("outliers", "none", message, "", own.label)
    study = measures.study
    members = study.members[code]
    held = detached or np.count_nonzero(measures.outliers.flagged[members])
    least = np.sort(measures.outliers.scores[members])[-held]
    detached = round(detached * study.weights[code])
    count = detached or own.outliers
    where = "cut off from every class" if detached else "in a long tail"
    message = (
        f"Class {own.label!r} has {counted(count)} {where}, at least {least:.1f} times as far out "
        "as is usual."
    )
    advice = (
        "Check the suspicious rows for errors of entry or unit, and take logarithms of skewed "
        "columns. SMOTE would draw new rows across the empty space towards them."
    )
    # In a large class, a few far rows matter only if they are many beside the positive class.
    weight = min(own.count, measures.classes[measures.positive].count)
    enough = detached >= max(2 if code in measures.examined else 3, 0.01 * weight)
    severity = _grade(True, enough, detached >= 0.1 * own.count)
    return Finding("outliers", severity, message, advice, own.label)

"""Judge the seven difficulties. Each judge also says in a sentence when all is well."""

from dataclasses import replace
from math import sqrt

import numpy as np

from lopsided._runtime.messages import counted, joined, listed, quoted, rough_percent
from lopsided.diagnosis._measures import Measures
from lopsided.diagnosis._noise import LEAST_SHARE
from lopsided.diagnosis._study import RARE_RATIO
from lopsided.diagnosis._suspects import Suspects
from lopsided.diagnosis.result import SEVERITIES, Finding

_FEW_ROWS, _SOME_ROWS = 40, 60  # With fewer, an interval on recall is over 24 or 20 points wide.
_MANY_COLUMNS = 50
_Z, _RECALL = 1.96, 0.8
_OVERLAPS, _TOUCHES = 0.95, 0.99  # ROC AUC.
_SOME_GAIN, _WORTH_COLLECTING, _LARGE_GAIN = 0.01, 0.04, 0.2  # Of average precision.


def judge_factors(measures: Measures, suspects: Suspects) -> list[Finding]:
    """One verdict for each factor: the positive class's, or else that of the worst rare class."""
    verdicts, examined = [_imbalance(measures)], measures.study.examined
    for judge in (_overlap, _small_sample, _subclusters, _noise):
        verdicts.append(_worst([judge(measures, code) for code in examined]))
    every = dict.fromkeys([*examined, *range(len(measures.classes))])
    outliers = _worst([_outliers(measures, suspects, code) for code in every])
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


def _grade(info: bool, medium: bool, gain: float | None = None) -> str:
    if medium:
        return "high" if (gain or 0) >= _LARGE_GAIN else "medium"
    return "info" if info else "none"


def _imbalance(measures: Measures) -> Finding:
    study, code, largest = measures.study, measures.study.positive, measures.classes[-1]
    is_common = measures.classes[code].count * RARE_RATIO > largest.count
    if (is_common and study.examined[1:]) or measures.classes[code] is largest:
        code = 0
    own = measures.classes[code]
    ratio = largest.count / own.count
    message = (
        f"Class {own.label!r} has {counted(own.count)}, one for every "
        f"{ratio:,.{int(ratio < 100)}f} of class {largest.label!r}."
    )
    if (learnt := measures.learnt.get(code)) and ratio >= 1.5:
        recall, alarms = learnt.skill.recall, learnt.skill.alarms
        caught, flagged = recall * own.count, alarms * (sum(study.whole.counts) - own.count)
        right, evenly = caught / (caught + flagged), recall / (recall + alarms)
        message += (
            f" To catch {caught:,.0f} of them, a quick model also flags "
            f"{counted(round(flagged), 'other row')}, so {rough_percent(right)} of its flags are "
            f"right. With classes of equal size, {rough_percent(evenly)} would be."
        )
    advice = (
        "Judge models by average precision, not accuracy, and choose the threshold from your "
        "costs. The comparison shows whether resampling adds anything to that."
    )
    severity = _grade(ratio >= 1.5, ratio >= RARE_RATIO)
    return Finding("imbalance", severity, message, advice, own.label, gain=0.0)


def _overlap(measures: Measures, code: int) -> Finding:
    own = measures.classes[code]
    if (learnt := measures.learnt.get(code)) is None:
        message = f"There are too few rows to judge whether class {own.label!r} overlaps the rest."
        return Finding("overlap", "none", message, "", own.label)
    clean, gain = learnt.clean, 1 - learnt.clean.average_precision
    if code == measures.study.positive:
        gain -= measures.more_rows.value + max(measures.fewer_columns.value, 0)
    severity = _grade(clean.roc_auc < _TOUCHES, clean.roc_auc < _OVERLAPS, gain)
    how = {"none": "stands apart from", "info": "touches"}.get(severity, "overlaps")
    how = "can hardly be told from" if clean.error > 0.4 else how
    aside = " and wrong labels put right" * learnt.noise.is_found
    message = (
        f"Class {own.label!r} {how} the rest: with equal class sizes{aside}, a quick model gets "
        f"{rough_percent(clean.error)} of unseen rows wrong, where guessing gets 50% "
        f"(ROC AUC {clean.roc_auc:.2f})."
    )
    meeting = measures.segments.meeting
    if meeting and code == measures.study.positive and severity != "none":
        message += (
            f" The classes meet at {meeting.rule}: {rough_percent(meeting.share_of_errors)} of the "
            f"errors, in {rough_percent(meeting.share_of_rows)} of the rows."
        )
    advice = (
        "Resampling cannot separate rows that look alike; it only trades misses for false alarms. "
        "Look for columns that tell them apart, and set the threshold from your costs."
    )
    return Finding("overlap", severity, message, advice, own.label, gain=max(gain, 0.0))


def recall_interval(rows: int) -> tuple[float, float]:
    """Wilson's 95% interval around a recall of 80% measured on this many rows."""
    middle = _RECALL * rows + _Z**2 / 2
    margin = _Z * sqrt(_RECALL * (1 - _RECALL) * rows + _Z**2 / 4)
    return (middle - margin) / (rows + _Z**2), (middle + margin) / (rows + _Z**2)


def _small_sample(measures: Measures, code: int) -> Finding:
    own, cases = measures.classes[code], measures.cases(code)
    low, high = recall_interval(cases)
    message = (
        f"Class {own.label!r} has {'only ' * (cases < _FEW_ROWS)}{counted(own.count)}"
        + f", of {counted(cases, 'subject')}" * (cases < own.count)
        + f", so a measured recall of {_RECALL:.0%} could truly be {low:.0%} to {high:.0%}."
    )
    gain, is_short = None, cases < _FEW_ROWS
    if code == measures.study.positive and measures.curve:
        gain, (_, half), (_, now) = measures.more_rows.value, *measures.curve[-2:]
        added = f"probably add {gain:.2f}" if gain >= 0.005 else "add little"
        message += (
            f" A quick model's average precision is {now:.2f}, and {half:.2f} from half of them; "
            f"twice as many would {added}."
        )
        is_short |= gain >= max(_WORTH_COLLECTING, 1.5 * measures.more_rows.error)
        is_short |= cases < _SOME_ROWS and now < 0.9 and not measures.learnt[code].noise.is_found
    advice = "Collect more rows of this class; synthetic ones add no new evidence."
    severity = _grade(cases < 100 or (gain or 0) >= _SOME_GAIN, is_short, gain)
    severity = "high" if cases < _FEW_ROWS / 2 else severity
    return Finding("small_sample", severity, message, advice, own.label, gain=gain)


def _subclusters(measures: Measures, code: int) -> Finding:
    own, learnt, sentences = measures.classes[code], measures.learnt.get(code), []
    segments = measures.segments if code == measures.study.positive else None
    columns, kinds = own.cluster_columns, segments.kinds if segments else ()
    if own.clusters > 1:
        sizes = joined([f"{size:,}" for size in own.cluster_sizes], 8)
        differ = f", which differ most in {listed(columns)}" * bool(columns)
        parts = f"{own.clusters} separate clusters of {sizes} rows"
        sentences.append(f"Class {own.label!r} falls into {parts}{differ}.")
    elif kinds:
        columns = tuple(dict.fromkeys(name for each in kinds for name in each.columns))
        each = [f"{x.rule} ({rough_percent(x.share_of_rare)} of it)" for x in kinds]
        sentences.append(f"Class {own.label!r} is of different kinds: {'; '.join(each)}.")
    else:
        sentences.append(f"Class {own.label!r} shows no separate clusters.")
    if segments and segments.found:
        sentences.append(
            f"{counted(len(segments.found), 'segment')} hold{'s' * (not segments.found[1:])} "
            f"{rough_percent(1 - segments.unexplained)} of its rows."
        )
    advice = (
        "Check recall in each cluster or segment, as a model may learn only the largest, and "
        "collect rows of the one that it misses."
    )
    # Where the class is mixed with the rest, its lumps are mostly those of the whole table.
    is_distinct = own.clusters > 1 and (learnt is None or learnt.clean.roc_auc >= _OVERLAPS)
    severity = _grade(own.clusters > 1, is_distinct or bool(kinds))
    return Finding("subclusters", severity, " ".join(sentences), advice, own.label, columns)


def _noise(measures: Measures, code: int) -> Finding:
    label = measures.classes[code].label
    if (learnt := measures.learnt.get(code)) is None:
        message = f"There are too few rows to look for wrong labels in class {label!r}."
        return Finding("noise", "info", message, "Check its rows one by one.", label)
    noise, gain = learnt.noise, learnt.clean.average_precision - learnt.skill.average_precision
    if noise.wrongly_in is None:
        message = (
            f"Wrong labels cannot be told from overlap here: up to {rough_percent(noise.most_in)} "
            f"of the rows labelled {label!r} may belong to the rest."
        )
    elif noise.is_found:
        message = (
            f"About {rough_percent(noise.wrongly_in)} of the rows labelled {label!r} look just "
            "like the rest, beyond what overlap explains."
        )
    else:
        message = (
            f"There is no clear sign of wrong labels: at most {max(noise.most_in, 0.01):.0%} of "
            f"the rows labelled {label!r} belong to the rest."
        )
    if noise.wrongly_out is None:
        message += " How many of the class have another label cannot be told from overlap."
    elif noise.is_found:
        share = rough_percent(noise.wrongly_out)
        message += f" About {share} of the rows that look just like the class have another label."
    advice = (
        "Check the labels of the suspicious rows: they are wrong, or what sets them apart is not "
        "in the table. Put them right. Merely dropping them, as the method drop-suspects does, "
        "helps a linear model a little, and trees not at all."
    )
    advice = (
        advice if noise.is_found else "If you doubt the labels, start with the suspicious rows."
    )
    is_unsure = None in noise[:2] or (noise.wrongly_in or 0) >= LEAST_SHARE
    gain = max(gain, 0.0) if noise.is_found else 0.0
    severity = _grade(is_unsure, noise.is_found, gain)
    return Finding("noise", severity, message, advice, label, gain=gain)


def _dimensionality(measures: Measures) -> Finding:
    own, width, idle = measures.classes[measures.study.positive], measures.width, measures.idle
    each, (gain, error) = own.count / width, measures.fewer_columns
    # With a handful of rows any table is too wide, and the shortage of rows is the finding.
    crowded = each < 5 if width > _MANY_COLUMNS else each <= 1 and own.count >= 30
    crowded = crowded and measures.components > 10
    message = (
        f"There {'is' if width == 1 else 'are'} {counted(width, 'column')} for "
        f"{counted(own.count)} of class {own.label!r}."
    )
    advice = "Regularise strongly. Any choice of columns must be made inside each training fold."
    if idle:
        effect = "leaves a quick model about as it is"
        if abs(gain) >= max(0.005, error):
            change = f"adds {gain:.2f} to" if gain > 0 else f"takes {-gain:.2f} from"
            effect = f"{change} a quick model's average precision"
        message += (
            f" No sign of the class shows in {len(idle):,}: {listed(idle)}. Dropping such columns "
            f"{effect}."
        )
        advice = (
            "Name them in `drop`, and judge the result on rows that played no part here."
            if gain > 0
            else "Keep them, unless they are dear to collect."
        )
    is_diluted = len(idle) >= max(10, width / 2) and own.count >= _FEW_ROWS
    is_diluted &= gain >= max(_SOME_GAIN, error) or (len(idle) >= _MANY_COLUMNS and gain > -error)
    severity = _grade(gain >= max(0.005, error) or (each < 10 < width), crowded or is_diluted, gain)
    return Finding("dimensionality", severity, message, advice, own.label, idle, max(gain, 0.0))


def _outliers(measures: Measures, suspects: Suspects, code: int) -> Finding:
    own, study, outliers = measures.classes[code], measures.study, measures.outliers
    if not own.outliers:
        message = f"No row of class {own.label!r} lies far from every class."
        return Finding("outliers", "none", message, "", own.label)
    is_own = study.classes == code
    detached = study.stand_for(np.flatnonzero(outliers.detached & is_own))
    shown = is_own & (outliers.detached if detached else outliers.flagged)
    positions, counts = np.unique(outliers.columns[shown], return_counts=True)
    ranked = sorted(zip(-counts, map(study.table.name_of, positions), positions, strict=True))
    columns = tuple(name for _, name, at in ranked if at >= 0)
    where = "cut off from every class" if detached else "in a long tail"
    message = f"Class {own.label!r} has {counted(detached or own.outliers)} {where}"
    message += f", mostly by {quoted(columns[0])}" if columns[1:] else ""
    ranks = np.flatnonzero(shown[suspects.entries[suspects.doubted :]]) + suspects.doubted
    if len(ranks) and (example := suspects.evidence(int(ranks[0]))[1]):
        message += f". The furthest has {example}"
    advice = "Check them for errors of entry or unit. Trees hardly mind them, but distances do."
    # In a large class, a few far rows matter only if they are many beside the positive class.
    weight = min(own.count, measures.classes[study.positive].count)
    enough = detached >= max(2 if code in study.examined else 3, 0.01 * weight)
    return Finding("outliers", _grade(True, enough), message + ".", advice, own.label, columns)

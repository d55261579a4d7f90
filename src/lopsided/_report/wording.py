"""Numbers and names as the text and the page both say them."""

import math
from collections.abc import Callable

from lopsided._runtime import messages
from lopsided._runtime.messages import figure
from lopsided.comparison import Candidate, Comparison, Counts, Driver, Effect, Interval, Promise
from lopsided.comparison._candidates import BLEND, PROBE
from lopsided.diagnosis import Diagnosis, Factor, Finding
from lopsided.evaluation import Evaluation
from lopsided.model._treatments import UNTREATED

FACTOR_TITLES = {
    "imbalance": "Imbalance",
    "overlap": "Overlap",
    "small_sample": "Sample size",
    "subclusters": "Clusters",
    "noise": "Label noise",
    "dimensionality": "Dimensions",
    "outliers": "Outliers",
}
# The types' own names are the literature's, and "rare" and "outlier" mean other things here.
TYPE_TITLES = {
    "safe": "safe",
    "borderline": "borderline",
    "rare": "nearly surrounded",
    "outlier": "surrounded",
}
COUNT_TITLES = ("Rows", "Mixed", "Surrounded", "Outliers", "Clusters")
COUNTS_NOTE = (
    "A mixed row has its own class and another among its nearest rows, and a surrounded one only "
    "others. Both grow with the ratio alone, so no finding rests on them."
)
SCORECARD_NOTE = (
    "Add the base and one line of each column. 0 is even odds, and 20 more double them."
)
GROUPS_NOTE = (
    "The ranges are 95% intervals. Where the probabilities are fair to a group, the expected share "
    "of rare rows lies within the range of the real one."
)
PSI_NOTE = (
    "PSI measures how far a column's values have moved since training: 0.1 is a moderate move, and "
    "0.25 a large one. A moderate one counts only where the model leans on the column. "
    "New rows have later dates, so a date never counts."
)
STATUS_TITLES = {
    "recommended": "recommended", "tied": "not clearly worse", "worse": "worse",
    "dropped": "out of time", "failed": "failed",
}  # fmt: skip
SCORE_TITLES = {
    "average_precision": "Average precision",
    "roc_auc": "ROC AUC",
    "precision": "Precision",
    "recall": "Recall",
    "f1": "F1",
    "g_mean": "G-mean",
    "mcc": "MCC",
    "brier": "Brier score",
    "calibration_error": "Calibration error",
    "cost": "Cost per row",
}


def title_of(code: str) -> str:
    return FACTOR_TITLES.get(code, code.replace("_", " ").capitalize())


def short(value: float) -> str:
    """A figure without zeros at its end, for counts and ratios."""
    text = figure(value, 3 if abs(value) >= 100 else 2)
    return text.rstrip("0").rstrip(".") if "." in text else text


def score(value: float) -> str:
    return f"{value:.3f}" if abs(value) >= 0.01 or not value else figure(value, 2)


def signed(value: float) -> str:
    return f"{value:+.3f}"


def percent(share: float) -> str:
    if 0.99 < share < 1:  # Nearly all must not read as all.
        return f"{100 - float(figure(100 * (1 - share), 2)):g}%"
    return short(100 * share) + "%"


def span(interval: Interval, form: Callable[[float], str] = score) -> str:
    return f"{form(interval.low)} to {form(interval.high)}"


def estimate(interval: Interval | None, form: Callable[[float], str] = score) -> str:
    """A value with its interval."""
    return "–" if interval is None else f"{form(interval.value)} ({span(interval, form)})"


def one_line(value: object, width: int = 40) -> str:
    """A name or label on one short line."""
    return messages.clipped(" ".join(str(value).split()), width)


def class_name(label: object, width: int = 40) -> str:
    """A bare number beside a count would be hard to read."""
    return one_line(
        label if isinstance(label, str) and label[:1].isalpha() else f"class {label}", width
    )


def hard_because(diagnosis: Diagnosis) -> list[Finding]:
    """The most serious finding of each kind that matters."""
    firsts: dict[str, Finding] = {}
    for finding in diagnosis.findings:
        if finding.severity != "info":
            firsts.setdefault(finding.code, finding)
    return list(firsts.values())


def factors_in_order(diagnosis: Diagnosis) -> list[Factor]:
    """As the findings are, and then those that are fine."""
    messages = [x.message for x in diagnosis.findings] + [x.message for x in diagnosis.factors]
    return sorted(diagnosis.factors, key=lambda each: messages.index(each.message))


def segment_rows(diagnosis: Diagnosis) -> list[tuple[str, ...]]:
    """Titles, then a line for each segment and one for the rest. Empty if there is none."""
    lines = [
        (each.rule, f"{each.rows:,}", *map(percent, (each.rate, each.share_of_rare, each.recall)))
        for each in diagnosis.segments
    ]
    rest = ("In none of these", "", "", percent(diagnosis.measures["rare_in_no_segment"] or 0), "")
    return [("Rule", "Rows", "Rare", "Of all rare", "Caught"), *lines, rest] if lines else []


def leak_heading(comparison: Comparison) -> str:
    if all(leak.severity == "info" for leak in comparison.leaks):
        return "Check first: a column is good enough to be a leak"
    return "Suspected leak: trust none of these figures until it is settled"


def left_out(comparison: Comparison) -> list[str]:
    """Every column that the models did not use, with a line for each reason."""
    by_reason: dict[str, list[str]] = {}
    for column in comparison.left_out:
        by_reason.setdefault(column.reason, []).append(column.name)
    return [f"{messages.listed(names, len(names))}: {why}." for why, names in by_reason.items()]


def other_notes(diagnosis: Diagnosis) -> list[str]:
    """The notes that no finding repeats."""
    said = {finding.message for finding in diagnosis.findings}
    return [note for note in diagnosis.notes if note not in said]


def promised_scores(comparison: Comparison) -> list[tuple[str, str]]:
    found = ((name, getattr(comparison.promise.scores, name)) for name in SCORE_TITLES)
    return [
        (SCORE_TITLES[name], estimate(value, figure if name == "cost" else score))
        for name, value in found
        if value is not None
    ]


def savings(comparison: Comparison, promise: Promise | None = None) -> list[tuple[str, Interval]]:
    """What the model saves on each row, against the cheaper way of doing without one."""
    whom = comparison.baseline
    return (
        [(whom, getattr(promise or comparison.promise, f"saving_against_{whom}"))] if whom else []
    )


RESAMPLING_NOTE = (
    "Resampling raises every probability, so at 0.5 it flags more, as a lower threshold would. "
    "It helps only if it also ranks the rows better, which average precision measures."
)


def resampled(comparison: Comparison) -> list[Candidate]:
    """The treated candidates that have scores, each after its own learner untreated."""
    order = [each.name for each in comparison.treatments]
    scored = [each for each in comparison.candidates if each.at_half and each.learner != BLEND]
    learners = sorted({each.learner for each in scored if each.treatment != UNTREATED})
    chosen = [each for each in scored if each.learner in learners]
    return sorted(chosen, key=lambda each: (each.learner, order.index(each.treatment)))


def method_title(comparison: Comparison, candidate: Candidate) -> str:
    words = next(x.description for x in comparison.treatments if x.name == candidate.treatment)
    words = "the rows as they are" if candidate.treatment == UNTREATED else words
    has_several = len({each.learner for each in resampled(comparison)}) > 1
    return words[0].upper() + words[1:] + f" ({candidate.learner})" * has_several


def leading_drivers(comparison: Comparison, most: int) -> list[tuple[Driver, float]]:
    """With their shares of all importance."""
    total = sum(each.importance for each in comparison.drivers)
    return [
        (x, x.importance / total) for x in comparison.drivers[:most] if x.importance > 0.005 * total
    ]


def effects(comparison: Comparison, driver: Driver) -> list[Effect]:
    """Ranges in their order; levels from the riskiest, and of many only both ends."""
    if driver.column not in comparison.model.categories_:
        return list(driver.effects)
    ranked = sorted(driver.effects, key=lambda each: -each.log_odds)
    return ranked[:6] + ranked[6:][-6:]


def largest_effect(drivers: list[Driver]) -> float:
    return max([1e-9, *(abs(each.log_odds) for driver in drivers for each in driver.effects)])


def odds_factor(log_odds: float) -> str:
    return f"×{figure(math.exp(min(log_odds, 30)), 2)}"


def evaluated(evaluation: Evaluation) -> str:
    count = evaluation.labelled_rows
    labelled = {0: "none", evaluation.rows: "all"}.get(count, f"{count:,}")
    made = f" The model was trained on {evaluation.made}." if evaluation.made else ""
    return f"{messages.counted(evaluation.rows)}, {labelled} with a label.{made}"


def models(comparison: Comparison) -> list[Candidate]:
    """The candidates that might have been recommended."""
    return [
        each
        for each in comparison.candidates
        if each.status == "recommended"
        or (each.treatment == UNTREATED and each.learner != PROBE)
        or (each.scores and each.learner == BLEND)
    ]


def failures(comparison: Comparison) -> list[str]:
    return [f"{x.name} failed: {x.reason}" for x in comparison.candidates if x.status == "failed"]


def outcome_title(comparison: Comparison) -> str:
    return "recall, cost" if comparison.baseline else "recall, F1"


def outcome(counts: Counts | None) -> str:
    if counts is None:
        return "–"
    return (
        f"{counts.recall:.0%}, {score(counts.f1) if counts.cost is None else figure(counts.cost)}"
    )


def scorecard(comparison: Comparison) -> list[tuple[str, str, str]]:
    """Empty unless the model is additive."""
    lines = comparison.model.scorecard().rows() if comparison.model._is_scorecard else []
    return [(column, value, f"{points:+.1f}") for column, value, points, _ in lines]


def sample_used(comparison: Comparison) -> str:
    """Empty unless the comparison ran on a sample."""
    if comparison.rows_used == comparison.rows:
        return ""
    return (
        f"Measured on a weighted sample ({comparison.rows_used:,} "
        "rows). The figures stand for the whole table."
    )

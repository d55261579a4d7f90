"""The verdict, the rule and the cautions, in words."""

from collections.abc import Iterator

from lopsided._data.dataset import Dataset
from lopsided.comparison._goal import Goal
from lopsided.comparison.result import Candidate, Decision, Interval, Promise, Treatment, Verdict
from lopsided.model._rule import Rule

_FEW_ROWS = 30
_LEARNERS = {
    "logistic": "logistic regression",
    "boosting": "gradient boosting",
    "forest": "a randomised forest",
    "kernel": "kernel logistic regression",
    "blend": "a blend of the best learners",
}


def summarise(
    verdict: Verdict,
    winner: Candidate,
    treatments: tuple[Treatment, ...],
    promise: Promise,
    chance: float,
) -> str:
    expected = (
        f"average precision of {_span(promise.scores.average_precision)}, "
        f"where guessing gets {chance:.3g}"
    )
    if verdict == "no_signal":
        return (
            f"No model clearly beat guessing: expect an {expected}. Resampling cannot help with "
            "that; more rare rows or more telling columns can."
        )
    learner = _LEARNERS.get(winner.learner.partition("-")[0], winner.learner)
    if verdict == "untreated" or winner.difference is None:
        opening = "No treatment clearly helped. " if treatments[1:] else ""
        return f"{opening}Use {learner} on the rows as they are, and expect an {expected}."
    treatment = next(each.description for each in treatments if each.name == winner.treatment)
    return (
        f"Use {learner} with {treatment}: it beat the best untreated model by "
        f"{_span(winner.difference)}. Expect an {expected}."
    )


def describe_decision(goal: Goal, rule: Rule, label: object) -> Decision:
    threshold = goal.break_even if rule.threshold is None else rule.threshold
    if threshold is not None:
        action = f"Flag a row when its probability of {label!r} is above {threshold:.3g}"
    elif goal.kind == "balanced":
        action = "Choose the class whose probability is highest relative to how common it is"
    elif goal.kind != "cost":
        action = f"Flag a row when that is expected to save more than {rule.min_saving:.3g}"
    elif len(goal.stated) == 2:
        action = (
            f"Flag a row when its probability of {label!r} is above its own break-even point, "
            "false alarm cost / (false alarm cost + miss cost)"
        )
    else:
        action = "Choose the class whose probability times its cost is highest"
    level = f"{100 * goal.level:.4g}%"
    aim = {
        "cost": "That has the lowest expected cost.",
        "capacity": f"That flags at most {level} of rows like these.",
        "min_recall": f"That catches at least {level} of the {label!r} rows in this table.",
        "min_precision": f"That keeps at least {level} of the flags right in this table.",
        "f1": "No costs were given, so this best balances precision and recall (F1).",
        "balanced": "No costs were given, so every class counts equally.",
    }[goal.kind]
    return Decision(goal.kind, f"{action}. {aim}", threshold, goal.per_row)


def rows_left_out(dataset: Dataset) -> Iterator[str]:
    whole, sample = dataset.labelled.labels, dataset.sample
    if blanks := dataset.source.n_rows - len(whole):
        yield f"{blanks:,} row(s) with a blank label are left out."
    if not sample.is_whole:
        code = int(sample.weights.argmax())
        yield (
            f"The table is too large to hold, so this used every rare row and a random sample of "
            f"{sample.labels.counts[code]:,} of the {whole.counts[code]:,} in class "
            f"{whole.label(code)!r}, each weighted {sample.weights[code]:,.1f} times. Scores, "
            "probabilities and costs stand for the whole table."
        )


def cautions(dataset: Dataset, goal: Goal, promise: Promise) -> Iterator[str]:
    labels, scores = dataset.labels, promise.scores
    if (fewest := labels.counts.min()) < _FEW_ROWS:
        yield (
            f"Class {labels.label(labels.rarest)!r} has only {fewest} row(s), so the intervals are "
            "wide and small differences between candidates cannot be seen."
        )
    for saving, whom in (
        (promise.saving_against_nobody, "nobody"),
        (promise.saving_against_everybody, "everybody"),
    ):
        if saving and saving.low <= 0:
            yield f"At these costs the model is not clearly cheaper than flagging {whom}."
    reached = {"min_recall": scores.recall, "min_precision": scores.precision}.get(goal.kind)
    if reached and len(labels.classes) == 2 and reached.value < goal.level:
        yield (
            f"On unseen rows the {goal.kind.removeprefix('min_')} was {_span(reached)}, short of "
            f"the {goal.level:g} asked for."
        )


def _span(interval: Interval) -> str:
    return f"{interval.value:.3f} ({interval.low:.3f} to {interval.high:.3f})"

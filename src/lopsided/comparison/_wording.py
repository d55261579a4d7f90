"""The headline, the verdict, the rule and the cautions, in words."""

from collections.abc import Iterator

import numpy as np

from lopsided._data.dataset import Dataset
from lopsided._runtime.messages import counted, figure, quoted, rough_percent
from lopsided.comparison._candidates import BLEND
from lopsided.comparison._goal import Goal
from lopsided.comparison.result import Candidate, Decision, Interval, Promise, Treatment, Verdict
from lopsided.diagnosis._guards.checks import Checked
from lopsided.model._learners.registry import LEARNERS
from lopsided.model._rule import Rule

_FEW_CASES = 30


def baseline(goal: Goal, promise: Promise) -> tuple[str, Interval] | None:
    """Whom to flag without a model, as that is cheaper, and what the model saves against it."""
    nobody, everybody = promise.saving_against_nobody, promise.saving_against_everybody
    if nobody is None or everybody is None:
        return None
    is_allowed = goal.kind not in ("capacity", "min_precision")
    return (
        ("everybody", everybody)
        if is_allowed and everybody.value < nobody.value
        else ("nobody", nobody)
    )


def headline(
    verdict: Verdict, goal: Goal, promise: Promise, out_of_time: bool, dataset: Dataset
) -> str:
    if verdict == "no_signal":
        return (
            "The time ran out before any model beat guessing"
            if out_of_time
            else "Do not rely on a model of this table"
        )
    if cheaper := baseline(goal, promise):
        whom, saving = cheaper
        if saving.value <= 0:
            return f"Do not use a model: flagging {whom} is cheaper"
        if saving.low <= 0:
            return f"The model is not clearly cheaper than flagging {whom}"
        rows = len(dataset.labelled.labels)
        total = figure(float(f"{saving.value * rows:.2g}"), 2)
        return f"Use the model: it saves about {total} in {counted(rows)}, against flagging {whom}"
    caught, flagged = promise.caught_per_1000.value, promise.flagged_per_1000.value
    if not flagged:
        return "The model ranks the rows, but its rule flags none"
    recall = caught / max(caught + promise.missed_per_1000.value, 1e-12)
    return (
        f"Use the model: it catches {rough_percent(recall)} of class "
        f"{quoted(dataset.positive_label)} by flagging {rough_percent(flagged / 1000)} of the rows"
    )


def summarise(
    verdict: Verdict,
    winner: Candidate,
    treatments: tuple[Treatment, ...],
    promise: Promise,
    chance: float,
    pays: bool,
    out_of_time: bool,
) -> str:
    expected = (
        f"average precision of {_span(promise.scores.average_precision)}, "
        f"where guessing gets {chance:.3g}"
    )
    if verdict == "no_signal" and out_of_time:
        return (
            f"The models that ran within the time limit have an {expected}. That says nothing "
            "of the table: allow more time."
        )
    if verdict == "no_signal":
        return (
            f"No model clearly beat guessing: expect an {expected}. Resampling cannot help with "
            "that; more rare rows or more telling columns can."
        )
    learner = "a blend of several models" if winner.learner == BLEND else winner.learner
    learner = LEARNERS[learner].description if learner in LEARNERS else learner
    advice = f"Use {learner}" if pays else f"The best model is {learner}"
    if verdict == "untreated" or winner.difference is None:
        opening = "Resampling and class weights did not clearly help. " if treatments[1:] else ""
        return f"{opening}{advice} on the rows as they are. Expect an {expected}."
    treatment = next(each.description for each in treatments if each.name == winner.treatment)
    return (
        f"{advice} with {treatment}: it beat the best untreated model by "
        f"{_span(winner.difference)}. Expect an {expected}."
    )


def holds_for(checked: Checked) -> str:
    """The rows that the promise is about."""
    dataset, subjects, whom = checked.dataset, checked.subjects, "new rows like this table's"
    roles, sentences = dataset.roles, []
    if subjects is not None:
        rare = len(np.unique(subjects.codes[dataset.labels.rows(dataset.positive)]))
        whom = "new subjects"
        sentences.append(
            f"The rows come from {counted(int(subjects.codes.max()) + 1, 'subject')}, told by "
            f"{subjects.how}; {rare:,} of them have class {quoted(dataset.positive_label)}."
        )
    if checked.times is not None:
        whom = "later rows" if subjects is None else "later rows of new subjects"
        sentences += [f"They are tested forward: {checked.why_forward}."] * bool(
            checked.why_forward
        )
    if dataset.tilt is not None and roles.prevalence is None:
        share = np.average(dataset.labels.codes == dataset.positive, weights=dataset.weights)
        whom += f", of which {100 * share:.2g}% are {quoted(dataset.positive_label)} as of late"
    if checked.half_life is not None:
        sentences.append(f"A row counts half as much for every {checked.half_life:,} later ones.")
    if roles.sample_weight is not None and roles.sample_weight is not False:
        by = f" by {quoted(roles.sample_weight)}" * isinstance(roles.sample_weight, str)
        whom += f", weighted{by}"
    if roles.prevalence is not None:
        whom += f", of which {100 * roles.prevalence:.4g}% are {quoted(dataset.positive_label)}"
    return " ".join(
        [f"The figures hold for {whom}.", *sentences, *(each.reason for each in dataset.set_aside)]
    )


def describe_decision(
    goal: Goal, rule: Rule, label: object, promise: Promise, is_tied: bool
) -> Decision:
    threshold = goal.break_even if rule.threshold is None else rule.threshold
    if goal.flags_nothing(rule):
        action = "Flag no row"
    elif threshold is not None:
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
    aim = _aim(goal, label, promise, is_tied)
    return Decision(goal.kind, f"{action}. {aim}", threshold, goal.per_row)


def _aim(goal: Goal, label: object, promise: Promise, is_tied: bool) -> str:
    """What the rule is set for, and from the promise's own figures what it achieves."""
    level = f"{100 * goal.level:.4g}%"
    flagged = promise.flagged_per_1000.value
    caught = promise.caught_per_1000.value
    if goal.kind == "capacity":
        why = ""
        if flagged < 850 * goal.level and (is_tied or goal.priced):
            why = " The rest is unfilled, as " + (
                "the next rows all have one score, and are too many."
                if is_tied
                else "more flags would not pay."
            )
        return f"Of a capacity of {level}, that flagged {flagged / 10:.3g}% of unseen rows.{why}"
    if goal.kind == "min_recall":
        recall = caught / max(caught + promise.missed_per_1000.value, 1e-12)
        return (
            f"That is set to catch {level} of the {label!r} rows, and caught {recall:.0%} of "
            "unseen ones."
        )
    if goal.kind == "min_precision":
        reached = (
            f"{caught / flagged:.0%} were right" if flagged else "none could be flagged so surely"
        )
        return f"That is set for {level} of the flags to be right; of unseen rows, {reached}."
    return {
        "cost": "That has the lowest expected cost.",
        "f1": "No costs were given, so this best balances precision and recall (F1).",
        "balanced": "No costs were given, so every class counts equally.",
    }[goal.kind]


def cautions(checked: Checked) -> Iterator[str]:
    dataset = checked.dataset
    whole, labels = dataset.labelled.labels, dataset.labels
    if blanks := dataset.n_unlabelled:
        yield f"{blanks:,} row(s) with a blank label are left out."
    if not dataset.sample.is_whole:
        cause = "The time limit is short" if dataset.most_rows else "The table is too large to hold"
        yield (
            f"{cause}, so this used a random sample of {len(labels):,} of the {len(whole):,} rows, "
            "drawn from the large classes and weighted. Scores, probabilities and costs stand for "
            "the whole table."
        )
    rows = labels.rows(labels.rarest)
    fewest = len(rows if checked.subjects is None else np.unique(checked.subjects.codes[rows]))
    if fewest < _FEW_CASES:
        yield (
            f"Class {labels.label(labels.rarest)!r} has only "
            f"{counted(fewest, 'row' if checked.subjects is None else 'subject')}, so the "
            "intervals are wide and small differences between candidates cannot be seen."
        )


def _span(interval: Interval) -> str:
    return f"{interval.value:.3f} ({interval.low:.3f} to {interval.high:.3f})"

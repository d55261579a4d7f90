"""From the candidates' out-of-fold predictions to the verdict, the model and the result."""

from dataclasses import replace
from typing import Any

import numpy as np

from lopsided._data.dataset import Dataset
from lopsided._folds.splits import Split
from lopsided._runtime.progress import step
from lopsided.comparison import _wording as wording
from lopsided.comparison._candidates import CandidateGrid, Entry
from lopsided.comparison._curves import make_curves
from lopsided.comparison._goal import Goal
from lopsided.comparison._guards.checks import Checked
from lopsided.comparison._leaderboard import Leaderboard
from lopsided.comparison._out_of_fold import OutOfFold
from lopsided.comparison._screening import Screening
from lopsided.comparison._selection import Choice, choose_on_all, replay
from lopsided.comparison._thresholds import exact_cut, has_large_ties
from lopsided.comparison.result import ClassCount, Comparison, Leak, LeftOut, Verdict
from lopsided.diagnosis import Diagnosis
from lopsided.model import TableClassifier
from lopsided.model._rule import Rule


def conclude(
    checked: Checked,
    goal: Goal,
    split: Split,
    grid: CandidateGrid,
    screening: Screening,
    diagnosis: Diagnosis | None,
) -> Comparison:
    dataset, comparisons, late = checked.dataset, len(grid.pairs) - 1, screening.out_of_time
    labels, whole = dataset.labels, dataset.labelled.labels
    with step("Judging the candidates"):
        full = OutOfFold(screening.full, split, labels.codes, goal)
        quick = OutOfFold(screening.quick, split, labels.codes, goal) if screening.quick else None
        choice = choose_on_all(full, screening, comparisons)
        honest = replay(full, screening, comparisons)
        verdict: Verdict = "treat" if choice.winner.treated else "untreated"
        if not full.scorer.finds_signal(honest.probabilities):
            verdict, choice = "no_signal", Choice(choice.untreated, choice.untreated)
        candidates = Leaderboard(grid, screening, full, quick, choice, comparisons).candidates()
        promise = full.scorer.promise(honest)
    recipe = _recipe(dataset, goal, grid, full, choice.winner)
    with step("Fitting the recommended model"):
        model = TableClassifier(**recipe)._fit_dataset(dataset)
        rule, is_tied = _final_rule(model, dataset, goal, full.rule(choice.winner, full.folds))
    limits = {
        name: value for name, value in rule._asdict().items() if value != Rule._field_defaults[name]
    }
    model.set_params(**limits)._adopt(replace(model._fitted, rule=rule))

    counts = dict(zip(labels.classes.tolist(), whole.counts.tolist(), strict=True))
    treatments, chance = grid.describe_treatments(counts, dataset.seed), full.scorer.chance
    notes = [*wording.cautions(checked), *goal.notes]
    notes += ["The time limit ended the search early, so a better candidate may exist."] * late
    cheaper = wording.baseline(goal, promise)
    pays = cheaper is None or cheaper[1].low > 0
    return Comparison(
        headline=wording.headline(verdict, goal, promise, late),
        holds_for=wording.holds_for(checked),
        questions=tuple(checked.questions),
        leaks=_leaks(dataset, diagnosis),
        verdict=verdict,
        summary=wording.summarise(verdict, candidates[0], treatments, promise, chance, pays, late),
        positive=dataset.positive_label,
        recommended=choice.winner.name,
        best_untreated=choice.untreated.name,
        rows=len(whole),
        rows_used=len(labels),
        subjects=None if checked.subjects is None else int(checked.subjects.codes.max()) + 1,
        classes=tuple(ClassCount(whole.label(c), int(whole.counts[c])) for c in whole.rarest_first),
        chance=chance,
        decision=wording.describe_decision(goal, rule, dataset.positive_label, promise, is_tied),
        promise=promise,
        baseline=cheaper[0] if cheaper else None,
        side_scores=tuple(checked.side_scores),
        candidates=candidates,
        treatments=treatments,
        curves=tuple(
            make_curves(entry.name, full.outcome(entry).probabilities, full.scorer, goal)
            for entry in dict.fromkeys(choice)
        ),
        folds=split.summary,
        left_out=tuple(LeftOut(*each) for each in dataset.left_out.items()),
        notes=tuple(notes),
        recipe=recipe | limits,
        model=model,
        diagnosis=diagnosis,
    )


def _final_rule(
    model: TableClassifier, dataset: Dataset, goal: Goal, rule: Rule
) -> tuple[Rule, bool]:
    """Where many rows share a score, the final model's own scores say on which side they fall.

    No model has memorised such rows, so its training rows serve as well as new ones.
    """
    if goal.kind != "capacity":
        return rule, False
    probabilities, rows = (
        model._fitted.probabilities(dataset.sample.table)[0],
        np.arange(len(dataset.labels)),
    )
    ranked = goal.ranked(probabilities, dataset.labels.codes, rows)
    is_tied = has_large_ties(ranked, goal.level)
    return goal.rule_at(exact_cut(ranked, goal.level)) if is_tied else rule, is_tied


def _leaks(dataset: Dataset, diagnosis: Diagnosis | None) -> tuple[Leak, ...]:
    """A diagnosis that was given may speak of columns that are no longer in use."""
    return tuple(
        Leak(each.columns, each.severity, each.message, each.advice)
        for each in (diagnosis.findings if diagnosis else ())
        if each.code == "leakage" and not set(dataset.left_out).intersection(each.columns)
    )


def _recipe(
    dataset: Dataset, goal: Goal, grid: CandidateGrid, predictions: OutOfFold, winner: Entry
) -> dict[str, Any]:
    roles = dataset.roles
    recipe = {
        "members": [grid.member(pair) for pair in winner.pairs],
        "calibration": predictions.calibration(winner, predictions.folds).tolist(),
        "positive": list(roles.merged) or dataset.positive_label,
        "drop": list(dataset.left_out),
        "random_state": dataset.seed,
    }
    optional = {
        "costs": goal.stated if goal.priced or goal.kind == "balanced" else None,
        "weight": roles.sample_weight if isinstance(roles.sample_weight, str) else None,
        "prevalence": roles.prevalence,
    }
    return recipe | {name: value for name, value in optional.items() if value is not None}

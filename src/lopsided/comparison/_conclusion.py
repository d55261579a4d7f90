"""From the candidates' out-of-fold predictions to the verdict, the model and the result."""

from typing import Any, NamedTuple

import numpy as np

from lopsided._data import Column
from lopsided._data.dataset import Dataset
from lopsided._data.wide import TEXT
from lopsided._folds.splits import Split
from lopsided._runtime.libraries import is_from
from lopsided._runtime.progress import step
from lopsided._scoring.groups import GroupScore, score_group, score_groups
from lopsided._scoring.results import figures_of
from lopsided._scoring.scorer import Outcome
from lopsided.comparison import _wording as wording
from lopsided.comparison._candidates import CandidateGrid, Entry, Pair
from lopsided.comparison._curves import make_curves
from lopsided.comparison._final_rule import FinalScale, Mixed, final_rule
from lopsided.comparison._fold_scorer import FoldScorer
from lopsided.comparison._frames import TestedRows
from lopsided.comparison._goal import Goal
from lopsided.comparison._leaderboard import Leaderboard
from lopsided.comparison._out_of_fold import OutOfFold
from lopsided.comparison._screening import Screening
from lopsided.comparison._selection import Choice, choose_on_all, replay
from lopsided.comparison._tradeoffs import summarise_folds
from lopsided.comparison.result import ClassCount, Comparison, Leak, LeftOut, Verdict
from lopsided.diagnosis import Diagnosis
from lopsided.diagnosis._guards.checks import Checked
from lopsided.exceptions import InputError
from lopsided.model import TableClassifier
from lopsided.model._learners.own import RawColumns, unwrapped
from lopsided.model._record import arrival_weights
from lopsided.model._rows import Rows, Task
from lopsided.model._rule import Rule

_IDLE = 0.03  # A member's share of a blend's weight.


class Experiment(NamedTuple):
    """All that is settled before any candidate runs."""

    checked: Checked
    goal: Goal
    split: Split
    task: Task
    grid: CandidateGrid
    rows: Rows
    mixed: Mixed
    by: dict[str, Column]


def conclude(
    experiment: Experiment, screening: Screening, diagnosis: Diagnosis | None
) -> Comparison:
    checked, goal, split, task, grid, rows, mixed, by = experiment
    dataset, comparisons, late = checked.dataset, len(grid.pairs) - 1, screening.out_of_time
    labels, whole = dataset.labels, dataset.labelled.labels
    with step("Judging the candidates"):
        full = OutOfFold(screening.tried, split, labels.codes, goal)
        choice = choose_on_all(full, screening, comparisons)
        honest = replay(full, screening, comparisons)
        verdict: Verdict = "treat" if choice.winner.treated else "untreated"
        if not full.scorer.finds_signal(honest.probabilities):
            verdict, choice = "no_signal", Choice(choice.untreated, choice.untreated)
        candidates = Leaderboard(grid, screening, full, choice, comparisons).candidates()
        promise = full.scorer.promise(honest)
    final = _without_idle_members(choice.winner, full)
    recipe = _members(grid, screening, full, final) | _roles(checked, goal, task)
    with step("Fitting the recommended model"):
        model = TableClassifier(**recipe)._fit_dataset(dataset, split.groups, checked.times)
        scale = FinalScale(model._fitted, rows, mixed, goal, full, final)
        rule, is_tied = final_rule(scale, goal, full, final)
    limits = {
        name: value for name, value in rule._asdict().items() if value != Rule._field_defaults[name]
    }
    cheaper = wording.baseline(goal, promise)
    figures = figures_of(promise, cheaper[1] if cheaper else None)
    summary = summarise_folds(
        full.scorer, honest, goal, scale, figures, rule, arrival_weights(dataset)
    )
    model.set_params(**limits)._remember(summary)

    counts = dict(zip(labels.classes.tolist(), whole.counts.tolist(), strict=True))
    treatments, chance = grid.describe_treatments(counts, dataset.seed), full.scorer.chance
    notes = [*wording.cautions(checked), *goal.notes]
    notes += ["The time limit ended the search early, so a better candidate may exist."] * late
    pays = cheaper is None or cheaper[1].low > 0
    return Comparison(
        headline=wording.headline(verdict, goal, promise, late, dataset),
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
        drivers=model.drivers_,
        by_group=tuple(
            each
            for name, column in by.items()
            for each in score_groups(name, column, full.scorer.judged, honest, full.scorer.rows)
        ),
        by_segment=_by_segment(dataset, diagnosis, full.scorer, honest),
        _tested=_tested(dataset, split, full, honest),
    )


def _leaks(dataset: Dataset, diagnosis: Diagnosis | None) -> tuple[Leak, ...]:
    """A diagnosis that was given may speak of columns that are no longer in use."""
    return tuple(
        Leak(each.columns, each.severity, each.message, each.advice)
        for each in (diagnosis.findings if diagnosis else ())
        if each.code == "leakage" and not set(dataset.left_out).intersection(each.columns)
    )


def _by_segment(
    dataset: Dataset, diagnosis: Diagnosis | None, scorer: FoldScorer, outcome: Outcome
) -> tuple[GroupScore, ...]:
    if diagnosis is None or diagnosis.positive != dataset.positive_label:
        return ()
    try:
        masks = {x.rule: x.mask(dataset.sample.table)[scorer.rows] for x in diagnosis.segments}
    except InputError:  # A diagnosis that was given may be of other columns.
        return ()
    masks |= {"in none of these": ~np.any(list(masks.values()), axis=0)} if masks else {}
    return tuple(
        score_group("segment", rule, np.flatnonzero(mask), scorer.judged, outcome)
        for rule, mask in masks.items()
        if mask.any()
    )


def _tested(dataset: Dataset, split: Split, predictions: OutOfFold, outcome: Outcome) -> TestedRows:
    scorer, numbers = predictions.scorer, list(predictions.calibration_folds)
    rows, data = dataset.rows[scorer.rows], dataset.source.data
    return TestedRows(
        rows,
        np.repeat(numbers, [len(split.folds[number].test) for number in numbers]),
        scorer.codes,
        *outcome,
        classes=dataset.labels.classes,
        positive=dataset.positive,
        index=data.index[rows] if is_from(data, "pandas", "DataFrame") else None,
    )


def _without_idle_members(entry: Entry, predictions: OutOfFold) -> Entry:
    """They would cost time in every fit and every score, and change next to nothing."""
    weights = predictions.calibration(entry, predictions.folds)[:, 1:]
    shares = (weights / weights.sum(axis=1, keepdims=True)).max(axis=0)
    least = min(_IDLE, shares.max())
    return Entry.of(
        *(pair for pair, share in zip(entry.pairs, shares, strict=True) if share >= least)
    )


def _members(
    grid: CandidateGrid, screening: Screening, predictions: OutOfFold, entry: Entry
) -> dict[str, Any]:
    def member(pair: Pair) -> tuple[Any, Any]:
        learner, treatment = grid.member(pair)
        return RawColumns(unwrapped(learner)) if screening.tried[
            pair
        ].is_raw else learner, treatment

    rounds = [screening.tried[pair].rounds for pair in entry.pairs]
    return {
        "members": list(map(member, entry.pairs)),
        "calibration": predictions.calibration(entry, predictions.folds).tolist(),
    } | ({"rounds": rounds} if any(rounds) else {})


def _roles(checked: Checked, goal: Goal, task: Task) -> dict[str, Any]:
    dataset, roles = checked.dataset, checked.dataset.roles
    recipe = {
        "positive": list(roles.merged) or dataset.positive_label,
        "drop": list(dataset.left_out),
        "random_state": dataset.seed,
    }
    signs = dict(zip(dataset.schema.types, task.signs * (1 if task.positive else -1), strict=True))
    optional = {
        "increasing": [name for name in signs if signs[name] > 0],
        "decreasing": [name for name in signs if signs[name] < 0],
        "classes": None if roles.merged else dataset.labels.classes.tolist(),
        "costs": goal.stated if goal.priced or goal.kind == "balanced" else None,
        "text": [each.name for each in dataset.wide if each.kind == TEXT],
        "weight": roles.sample_weight if isinstance(roles.sample_weight, str) else None,
        "prevalence": roles.prevalence,
        "groups": checked.subjects and list(checked.subjects.columns),
        "near_copies": checked.subjects and checked.subjects.are_near,
        "time": checked.time_column,
        "half_life": checked.half_life,
        "latest_share": dataset.tilt is not None,
        "real_rows_only": bool(dataset.set_aside),
    }
    return recipe | {name: value for name, value in optional.items() if value}

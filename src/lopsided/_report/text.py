"""Results as plain text, for terminals and `print`."""

import shutil
import textwrap
from collections.abc import Sequence

from rich.cells import cell_len

from lopsided._report import tables, wording
from lopsided._report.wording import estimate, figure, one_line, short, signed
from lopsided._runtime.messages import quoted
from lopsided.comparison import Comparison, GroupScore, Promise
from lopsided.diagnosis import Diagnosis, Finding
from lopsided.evaluation import Evaluation
from lopsided.model import TableClassifier
from lopsided.model._rule import break_even

_MOST_CLASSES = 30


def describe(result: Diagnosis | Comparison | Evaluation) -> str:
    """A result in full."""
    if isinstance(result, Evaluation):
        return _joined(_evaluation(result))
    return _joined(_diagnosis(result) if isinstance(result, Diagnosis) else _comparison(result))


def summary(comparison: Comparison) -> str:
    """A comparison and its diagnosis in a few lines."""
    diagnosis = comparison.diagnosis
    assert diagnosis is not None
    hard = [_finding(each) for each in wording.hard_because(diagnosis) if each.code != "leakage"]
    causes = ["What makes it hard", *hard[:4]] if hard else ["Nothing serious makes it hard."]
    opening = [[_heading(comparison)], _leaks(comparison)]
    return _joined([*opening, *_decision(comparison), causes, _notes(comparison)])


def retuning(before: TableClassifier, after: TableClassifier) -> str:
    """The new rule, and its figures beside the old one's."""
    fitted, rule, label = after._fitted, after._rule, quoted(after.positive_)
    threshold = rule.threshold
    if threshold is None and len(after.classes_) == 2 and not any(fitted.cost_columns):
        threshold = break_even(fitted.usual_costs, fitted.positive)
    if threshold is not None:
        action = f"its probability of {label} is above {threshold:.3g}"
    elif rule.min_saving < 0:
        action = f"that is expected to save, or to lose less than {figure(-rule.min_saving)}"
    else:
        action = f"that is expected to save more than {short(rule.min_saving)}"
    lines = tables.side_by_side(("Before", "Now"), dict(before.promise_), dict(after.promise_))
    unknown = (
        "What this rule will catch cannot be told from the model's file. `lopsided evaluate` on "
        "labelled rows will show it."
    )
    figures = _titled("Expect on new rows (95% intervals)", lines, left=3)
    return _joined(
        [
            [f"Flag a row when {action}."],
            figures if "recall" in after.promise_ else [_wrapped(unknown)],
        ]
    )


def table(rows: Sequence[Sequence[object]], left: int = 1) -> list[str]:
    """Aligned lines; the first `left` columns are text and the others figures."""
    cells = [[f"{cell:,}" if type(cell) is int else str(cell) for cell in row] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]

    def padded(at: int, cell: str) -> str:
        room = " " * (widths[at] - cell_len(cell))
        return cell + room if at < left else room + cell

    return ["  " + "  ".join(padded(*each) for each in enumerate(row)).rstrip() for row in cells]


def _titled(title: str, lines: tables.Lines, left: int = 1) -> list[str]:
    return [title, *table(lines, left)] if lines else []


def _groups(scores: Sequence[GroupScore]) -> list[list[str]]:
    """With their intervals, the figures need two tables to fit a terminal."""
    paragraphs = []
    for column, lines in tables.groups(scores).items():
        names = [(one_line(line[0], 24),) for line in lines]
        halves = [slice(1, 4), slice(4, None)] if len(lines[0]) > 4 else [slice(1, None)]
        for half in halves:
            title = f"By {one_line(column)}" + (
                " (95% intervals)" if half is halves[0] else ", continued"
            )
            paragraphs.append(
                _titled(title, [x + line[half] for x, line in zip(names, lines, strict=True)])
            )
    return paragraphs


def _evaluation(evaluation: Evaluation) -> list[list[str]]:
    return [
        [wording.evaluated(evaluation)],
        [_wrapped(evaluation.headline), *(_wrapped(each, "  - ") for each in evaluation.reasons)],
        _titled("Promised and real (95% intervals)", tables.checks(evaluation), left=4),
        _titled("Drift", tables.drifts(evaluation)),
        *(
            _titled("By period", lines)
            for lines in tables.groups(evaluation.by_period, ranges=False, with_cost=True).values()
        ),
        *_groups(evaluation.by_group),
        _bullets("Notes", evaluation.notes),
    ]


def _joined(paragraphs: list[list[str]]) -> str:
    return "\n\n".join("\n".join(lines) for lines in paragraphs if lines)


def _wrapped(text: str, first: str = "", rest: int = 0) -> str:
    width = max(60, min(shutil.get_terminal_size().columns, 100))
    indent = " " * (rest or len(first))
    return textwrap.fill(
        text, width, initial_indent=first, subsequent_indent=indent, break_on_hyphens=False
    )


def _heading(result: Diagnosis | Comparison) -> str:
    counts = {each.label: each.count for each in result.classes}
    return (
        f"{result.rows:,} rows, {counts[result.positive]:,} of them in class "
        f"{one_line(result.positive)!r}. Imbalance ratio "
        f"{short(max(counts.values()) / min(counts.values()))} to 1."
    )


def _finding(finding: Finding) -> str:
    return _wrapped(f"{finding.code}: {finding.message}", f"  {finding.severity:<8}")


def _bullets(title: str, lines: Sequence[str]) -> list[str]:
    return [title, *(_wrapped(line, "  - ") for line in lines)] if lines else []


def _diagnosis(diagnosis: Diagnosis) -> list[list[str]]:
    counts = table(
        [("Class", *wording.COUNT_TITLES)]
        + [
            (
                one_line(each.label),
                each.count,
                each.overlap,
                each.noise,
                each.outliers,
                each.clusters,
            )
            for each in diagnosis.classes[:_MOST_CLASSES]
        ]
    )
    if len(diagnosis.classes) > _MOST_CLASSES:
        counts.append(f"  and {len(diagnosis.classes) - _MOST_CLASSES:,} larger classes")
    findings = ["Findings"]
    for finding in diagnosis.findings:
        findings += [_finding(finding), _wrapped(finding.advice, " " * 10 + "-> ")]
    rules = wording.segment_rows(diagnosis)
    figures = table([line[1:] for line in rules], left=0)
    width = max(map(len, figures), default=0)
    segments = [
        _wrapped(x[0], f"{each:<{width}}  ") for x, each in zip(rules, figures, strict=True)
    ]
    suspects = [f"Row {x.row + 1:,} {x.reason}." for x in diagnosis.suspicious_rows(3)]
    return [
        [_heading(diagnosis)],
        [*counts, _wrapped(wording.COUNTS_NOTE, "  ")],
        findings,
        ["Where the rare rows are", *segments] if segments else [],
        _bullets("The most suspicious rows, counted from 1", suspects),
        _bullets("Notes", wording.other_notes(diagnosis)),
    ]


def _leaks(comparison: Comparison) -> list[str]:
    leaks = [f"{leak.message} {leak.advice}" for leak in comparison.leaks]
    return _bullets(wording.leak_heading(comparison), leaks)


def _figures(comparison: Comparison, promise: Promise) -> dict[str, str]:
    savings = wording.savings(comparison, promise)
    return {
        "Average precision": estimate(promise.scores.average_precision),
        "Flagged in 1,000 rows": estimate(promise.flagged_per_1000, short),
        "Caught": estimate(promise.caught_per_1000, short),
        "Missed": estimate(promise.missed_per_1000, short),
    } | {f"Saved per row, against flagging {whom}": estimate(x, figure) for whom, x in savings}


def _decision(comparison: Comparison) -> list[list[str]]:
    sentences = comparison.summary, comparison.decision.description, comparison.holds_for
    advice = [
        _wrapped(each, "  ") for each in (*sentences, wording.sample_used(comparison)) if each
    ]
    promised = _figures(comparison, comparison.promise)
    rows: list[tuple[str, ...]] = list(promised.items())
    if comparison.held_back is not None:
        found = _figures(comparison, comparison.held_back).values()
        rows = [
            ("", "Promised", "Held-back rows"),
            *zip(promised, promised.values(), found, strict=True),
        ]
    drivers = [
        f"{quoted(x.column)} ({share:.0%})" for x, share in wording.leading_drivers(comparison, 5)
    ]
    sides = [
        f"{each.description}: {estimate(each.average_precision)}" for each in comparison.side_scores
    ]
    return [
        [comparison.headline, *advice],
        ["Expect on new rows (95% intervals)", *table(rows, left=3)],
        [_wrapped(f"The model leans most on {', '.join(drivers)}.")] if drivers else [],
        *_groups(comparison.by_group),
        _bullets("For comparison, a quick model's average precision", sides),
        _bullets("Only you can tell", comparison.questions),
        _bullets("Columns left out (`keep` forces one in)", wording.left_out(comparison)),
    ]


def _comparison(comparison: Comparison) -> list[list[str]]:
    candidates = table(
        [("Candidate", "Status", "Average precision", "Against best untreated")]
        + [
            (
                each.name,
                each.status,
                estimate(each.average_precision),
                estimate(each.difference, signed),
            )
            for each in wording.models(comparison)
        ],
        left=4,
    )
    details = candidates, _resampling(comparison), _scorecard(comparison), _notes(comparison)
    return [_leaks(comparison), *_decision(comparison), *details]


def _resampling(comparison: Comparison) -> list[str]:
    shown = wording.resampled(comparison)
    learners = {each.learner for each in shown}
    lines = [
        (
            each.name if len(learners) > 1 else each.treatment,
            wording.score(each.average_precision.value),
            estimate(each.treatment_effect, signed),
            wording.outcome(each.at_half),
            wording.outcome(each.at_own_threshold),
        )
        for each in shown
        if each.average_precision
    ]
    titles = [
        ("", "Average", "", "At 0.5:", "Own threshold:"),
        ("Treatment", "precision", "Effect", *[wording.outcome_title(comparison)] * 2),
    ]
    heading = "Does resampling help?" + (
        f" With the learner {min(learners)}" if len(learners) == 1 else ""
    )
    return (
        [heading, *table(titles + lines, left=5), _wrapped(wording.RESAMPLING_NOTE, "  ")]
        if lines
        else []
    )


def _scorecard(comparison: Comparison) -> list[str]:
    lines = [
        (one_line(column), " ".join(value.split()), points)
        for column, value, points in wording.scorecard(comparison)
    ]
    titles = ("Column", "Value", "Points")
    return (
        ["Scorecard", *table([titles, *lines], left=2), _wrapped(wording.SCORECARD_NOTE, "  ")]
        if lines
        else []
    )


def _notes(comparison: Comparison) -> list[str]:
    failures = wording.failures(comparison)
    return _bullets("Notes", [comparison.folds.description, *failures, *comparison.notes])

"""What spoils real tables: copied rows, useless columns and blank labels."""

from collections.abc import Iterator

import numpy as np

from lopsided.diagnosis.result import Finding
from lopsided.diagnosis.study import Study
from lopsided.diagnosis.wording import counted, percent, quoted

_LEFT_OUT = {
    "id": (
        "identifiers",
        "Keep them away from models, which would learn the order of the file from them.",
    ),
    "text": ("free text", "To use such text, turn it into a few categories or numbers first."),
    "constant": ("constant", "They can be dropped; if they should vary, check the export."),
}


def find_duplicates(study: Study, positive: int) -> Iterator[Finding]:
    groups, repeated = study.shuffle.groups, study.shuffle.repeated
    conflicting = np.bincount(groups[~repeated])[groups] > 1
    members, label = study.members[positive], study.labels[positive]
    parts = []
    for marked, what in (
        (repeated, "repeating another row of the same class"),
        (conflicting, "equal to a row with a conflicting label"),
    ):
        if count := int(marked.sum()):
            parts.append(f"{counted(count)} {what} ({marked[members].sum():,} in class {label!r})")
    if not parts:
        return
    advice = (
        "If they are the same case entered twice, keep one: copies on both sides of a split "
        "flatter a model."
    )
    if conflicting.any():
        advice += " No model can tell equal rows apart, so check the conflicting labels."
    share = max((repeated | conflicting)[members].mean(), repeated.mean())
    message = f"In the columns used, the table has {' and '.join(parts)}."
    serious, sizes = share >= 0.05, np.bincount(groups)
    # Related columns make rows coincide several times as often as independent ones would.
    if serious and 5 * _chance_pairs(study) >= sizes @ (sizes - 1) / 2:
        serious, advice = False, f"With so few possible rows, many coincide by chance. {advice}"
    yield Finding("duplicates", "medium" if serious else "info", message, advice, label)


def _chance_pairs(study: Study) -> float:
    """How many pairs of rows would be equal if the columns were independent."""
    rows = study.shuffle.order[:2000]
    pairs = study.size * (study.size - 1) / 2
    for column in (*study.numbers(rows).T[: len(study.numeric)], *study.scaled.codes[rows].T):
        counts = np.unique(column, return_counts=True)[1]
        pairs *= int(counts @ (counts - 1)) / (len(rows) * (len(rows) - 1))
        if pairs < 0.1:
            break
    return pairs


def find_unused(study: Study) -> Iterator[Finding]:
    for kind, (description, advice) in _LEFT_OUT.items():
        if names := tuple(each.name for each in study.profiles if each.kind == kind):
            message = f"Left out of all distances as {description}: {quoted(names)}."
            study.note(message)
            yield Finding(f"{kind}_columns", "info", message, advice, columns=names)
    if blank := study.table.n_rows - study.size:
        share = blank / study.table.n_rows
        message = f"Left out for having no label: {counted(blank)} ({percent(share)})."
        advice = "Find out why: if cases of one class go unlabelled more often, the ratio is wrong."
        study.note(message)
        yield Finding("blank_labels", "medium" if share >= 0.05 else "info", message, advice)

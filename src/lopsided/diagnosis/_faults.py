"""What spoils real tables: copied rows, useless columns and blank labels."""

from collections.abc import Iterator

import numpy as np

from lopsided._runtime.messages import counted, joined, listed, quoted, rough_percent
from lopsided.diagnosis._copies import Copies
from lopsided.diagnosis._study import Study
from lopsided.diagnosis.result import Finding

_LEFT_OUT = {
    "id": (
        "identifiers",
        "Keep them away from models, which would learn the order of the file from them. "
        "If one is a measurement, name it in `keep`.",
    ),
    "text": ("free text", "`compare` learns from its words, if they tell of the label."),
    "embedding": ("vectors", "`compare` learns from them."),
    "constant": ("constant", "They can be dropped; if they should vary, check the export."),
}


def find_duplicates(study: Study, copies: Copies, *, on_grid: bool) -> Iterator[Finding]:
    positive = study.positive
    label, parts = study.labels[positive], []
    for counts, what in (
        (copies.repeated, "repeating another row of the same class"),
        (copies.conflicting, "equal to a row with a conflicting label"),
    ):
        if count := int(counts.sum()):
            parts.append(f"{counted(count)} {what} ({counts[positive]:,} in class {label!r})")
    if not parts:
        return
    advice = (
        "If they are the same case entered twice, keep one: copies on both sides of a split "
        "flatter a model."
    )
    if copies.conflicting.any():
        advice += " No model can tell equal rows apart, so check the conflicting labels."
    totals = study.whole.counts
    share = max(copies.either[positive] / totals[positive], copies.repeated.sum() / sum(totals))
    message = f"In the columns used, the table has {' and '.join(parts)}."
    serious = share >= 0.05
    # Related columns make rows coincide several times as often as independent ones would.
    if serious and (on_grid or 5 * _chance_pairs(study) >= copies.pairs):
        serious, advice = False, f"With so few possible rows, many coincide by chance. {advice}"
    yield Finding("duplicates", "medium" if serious else "info", message, advice, label)


def _chance_pairs(study: Study) -> float:
    """How many pairs of rows would be equal if the columns were independent."""
    rows, size = study.shuffle.order[:2000], len(study.whole.classes)
    pairs = size * (size - 1) / 2
    for column in (*study.numbers(rows).T[: len(study.numeric)], *study.scaled.codes[rows].T):
        counts = np.unique(column, return_counts=True)[1]
        pairs *= int(counts @ (counts - 1)) / (len(rows) * (len(rows) - 1))
        if pairs < 0.1:
            break
    return pairs


def find_codes(study: Study) -> Iterator[Finding]:
    found = sorted(
        (-study.stand_for(np.flatnonzero(odd.is_coded)), study.table.name_of(at), odd.codes)
        for at, odd in study.odd_cells.items()
        if odd.codes
    )
    if not found:
        return
    parts = [
        f"{' or '.join(f'{code:.15g}' for code in codes)} in {quoted(name)} ({counted(-count)})"
        for count, name, codes in found
    ]
    message = f'Some numbers look like codes for "no value": {joined(parts)}.'
    advice = (
        "If they are, make them blank; a file's reader does so with `missing`. Trees cope with "
        "them, but linear models, distances and samplers take them for measurements."
    )
    severity, names = "medium" if -found[0][0] >= 3 else "info", tuple(each[1] for each in found)
    yield Finding("missing_codes", severity, message, advice, columns=names)


def find_unused(study: Study) -> Iterator[Finding]:
    for kind, (description, advice) in _LEFT_OUT.items():
        if names := tuple(
            each.name for each in study.profiles if each.kind == kind and each.left_out
        ):
            message = f"Left out of all distances as {description}: {listed(names)}."
            study.note(message)
            yield Finding(f"{kind}_columns", "info", message, advice, columns=names)
    if blank := study.n_unlabelled:
        share = blank / study.input_size
        message = f"Left out for having no label: {counted(blank)} ({rough_percent(share)})."
        advice = "Find out why: if cases of one class go unlabelled more often, the ratio is wrong."
        study.note(message)
        yield Finding("blank_labels", "medium" if share >= 0.05 else "info", message, advice)

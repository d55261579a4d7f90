"""Columns that give the label away, by their values or by being blank."""

from collections.abc import Iterator

import numpy as np

from lopsided._runtime.messages import listed, rough_percent
from lopsided.diagnosis._giveaways import find_giveaways
from lopsided.diagnosis._measures import Measures
from lopsided.diagnosis._single_columns import blank_counts
from lopsided.diagnosis.result import Finding

_LEAST_ROWS = 10
_ADVICE = (
    "Check that it is known before the outcome is. If not, drop it: a model that uses it will "
    "test well and fail in use."
)


def find_leaks(measures: Measures) -> Iterator[Finding]:
    study = measures.study
    for found in find_giveaways(study, measures.columns, study.positive):
        names = tuple(map(study.table.name_of, found.positions))
        subject = (
            f"Each of the columns {listed(names)}" if names[1:] else f"Column {names[0]!r} alone"
        )
        severity, label = "high" if found.is_leak else "info", study.labels[found.code]
        yield Finding("leakage", severity, f"{subject} {found.what}.", _ADVICE, label, names)


def find_telling_blanks(measures: Measures) -> Iterator[Finding]:
    """The columns whose share of blanks differs clearly between a class and the rest."""
    study, found = measures.study, []
    sizes = np.array(study.counts)
    for position, profile in enumerate(study.profiles):
        if not profile.missing or profile.left_out:
            continue
        blanks = blank_counts(study, position)
        own, others = blanks / sizes, (blanks.sum() - blanks) / (study.size - sizes)
        share = blanks.sum() / study.size
        error = np.sqrt(share * (1 - share) * (1 / sizes + 1 / (study.size - sizes)))
        clear = (np.abs(own - others) > 4 * error) & (sizes >= _LEAST_ROWS)
        gaps = (np.abs(own - others) * clear).round(9)
        code = study.positive if gaps[study.positive] == gaps.max() else int(gaps.argmax())
        if gaps[code] >= 0.1:
            found.append((gaps[code], profile.name, code, own[code], others[code]))
    if not found:
        return
    found.sort(key=lambda each: -each[0])
    gap, name, code, own_share, other_share = found[0]
    names = tuple(each[1] for each in found)
    message = (
        f"Blanks predict the label: column {name!r} is blank in {rough_percent(own_share)} of "
        f"class {study.labels[code]!r} and {rough_percent(other_share)} of the rest"
    )
    message += f", and blanks differ too in {listed(names[1:])}." if names[1:] else "."
    if gap >= 0.9:
        yield Finding("leakage", "high", message, _ADVICE, study.labels[code], names)
        return
    advice = (
        "If the blanks arise after the outcome, drop the column. Otherwise keep them as a signal "
        "and do not fill them in."
    )
    severity = "medium" if gap >= 0.25 else "info"
    yield Finding("informative_blanks", severity, message, advice, study.labels[code], names)

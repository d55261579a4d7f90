"""Columns that give the label away, by their values or by being blank."""

from collections.abc import Iterator

import numpy as np

from lopsided._runtime.messages import listed, rough_percent
from lopsided.diagnosis._measures import Measures
from lopsided.diagnosis._single_columns import blank_counts
from lopsided.diagnosis.result import Finding

_GIVEAWAY = 0.97
_LEAST_ROWS = 10
_ADVICE = (
    "Check that it is known before the outcome is. If not, drop it: a model that uses it will "
    "test well and fail in use."
)


def find_leaks(measures: Measures) -> Iterator[Finding]:
    """One finding for each class that columns give away, without naming a column twice."""
    power, study, named = measures.columns, measures.study, set[int]()
    for code in dict.fromkeys([measures.positive, *range(len(study.counts))]):
        if min(study.counts[code], study.size - study.counts[code]) < _LEAST_ROWS:
            continue
        auc = power.auc[:, code]
        strong = [at for at in np.argsort(-auc, kind="stable").tolist() if auc[at] >= _GIVEAWAY]
        unnatural = [at for at in strong if _looks_derived(measures, at, code)]
        # A class that honest measurements set apart is good news, so that is only worth a look.
        shown = unnatural or (strong if code == measures.positive else [])
        if unnatural:  # Columns that come close are probably computed from the same leak.
            shown += [at for at in np.flatnonzero(auc >= 0.93).tolist() if at not in unnatural]
        if not (shown := [at for at in shown if at not in named]):
            continue
        named.update(shown)
        names = tuple(study.table.name_of(power.positions[at]) for at in shown)
        subject = "Columns {} each" if len(names) > 1 else "Column {} alone"
        message = (
            f"{subject.format(listed(names))} all but give{'s' * (len(names) == 1)} away class "
            f"{study.labels[code]!r} (AUC {auc[shown[0]]:.3f}, where 1 is perfect)."
        )
        severity = "high" if unnatural else "info"
        yield Finding("leakage", severity, message, _ADVICE, study.labels[code], names)


def _looks_derived(measures: Measures, at: int, code: int) -> bool:
    """Whether a column that separates a class looks made from the label rather than measured."""
    study, power = measures.study, measures.columns
    if at >= len(study.numeric):
        return True
    values = study.scaled.numbers[power.sample, study.view.numeric.index(power.positions[at])]
    values = values.toarray().ravel() if study.scaled.is_sparse else values
    inside = study.classes[power.sample] == code
    own, others = (np.quantile(values[side], [0.1, 0.5, 0.9]) for side in (inside, ~inside))
    spreads = (own[2] - own[0]) / 2.56, (others[2] - others[0]) / 2.56  # As deviations.
    if min(spreads) == 0:  # One value stands for a whole side.
        return True
    deviations = abs(own[1] - others[1]) / np.mean(spreads)
    runner_up = np.delete(power.auc[:, code], at).max(initial=0.5)
    if measures.width < 4 or runner_up > 0.9:
        return bool(deviations > 40)
    # Among columns that each tell a little, one that tells everything is out of character.
    rows = min(inside.sum(), (~inside).sum())
    chance = (np.sqrt(2 * np.log(2 * len(power.auc))) + 1.5) / np.sqrt(12 * rows)
    return bool(deviations > (9 if runner_up > 0.5 + chance else 16))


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
        code = measures.positive if gaps[measures.positive] == gaps.max() else int(gaps.argmax())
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

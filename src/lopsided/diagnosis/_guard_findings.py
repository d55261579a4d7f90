"""What the guards of a comparison would act on, as findings."""

from collections.abc import Iterator

from lopsided._data.dataset import Dataset
from lopsided._folds.resampled import find_added
from lopsided._runtime.messages import counted, listed
from lopsided.diagnosis._guards.checks import Checked
from lopsided.diagnosis.result import Finding
from lopsided.exceptions import InputError


def find_resampling(dataset: Dataset) -> Iterator[Finding]:
    try:
        added = None if dataset.set_aside else find_added(dataset)
        message = added and f"The table was resampled: {counted(len(added.rows))} are {added.what}."
    except InputError as refusal:
        message = str(refusal)
    if message:
        advice = "They flatter every figure here. Diagnose the table as it was before."
        yield Finding("resampled", "high", message, advice)


def find_dependence(checked: Checked) -> Iterator[Finding]:
    scores = {each.kind: each for each in checked.side_scores}
    honest = scores.get("as_promised") or scores.get("shuffled")
    if subjects := checked.subjects:
        count = counted(int(subjects.codes.max()) + 1, "subject")
        message = f"The rows come from {count}, told by {subjects.how}."
        if honest and (known := scores.get("known_subjects")):
            seen, new = known.average_precision.value, honest.average_precision.value
            message += (
                f" A quick model has an average precision of {seen:.2f} on subjects that it has "
                f"seen, and {new:.2f} on new ones."
            )
        advice = "Keep each subject on one side of any split, as is done here and in `compare`."
        yield Finding("repeated_subjects", "medium", message, advice, columns=subjects.columns)
    if checked.why_forward:
        message = f"The table changes with time: {checked.why_forward}."
        advice = "Test on later rows only, as is done here and in `compare`, and refit regularly."
        yield Finding("drift", "medium", message, advice, columns=(str(checked.time_column),))
    if honest and (without := scores.get("without")):
        message = (
            f"Much of a quick model's average precision rests on {listed(without.columns)}: it "
            f"falls from {honest.average_precision.value:.2f} to "
            f"{without.average_precision.value:.2f} without."
        )
        advice = "If that is known only after the decision is made, name it in `drop`."
        yield Finding("reliance", "info", message, advice, columns=without.columns)

"""Resample a file."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from lopsided._data import Labels
from lopsided._data.profile import ids_and_text
from lopsided._data.sources import labelled_part
from lopsided._jobs.labelled import LabelledFile
from lopsided._jobs.planned_rows import PlannedRows
from lopsided._methods import make_sampler
from lopsided._runtime.progress import step
from lopsided._runtime.threads import using_jobs
from lopsided._runtime.typing import Label
from lopsided._sampling import strategy
from lopsided.exceptions import InputError
from lopsided.files._writing import write_pieces


class Resampled(NamedTuple):
    counts: list[tuple[Any, int, int]]  # Each class, rarest first, with its rows before and after.
    notes: list[str]


def resample_file(
    source: LabelledFile,
    output: Path,
    method: str,
    *,
    ratio: float | None,
    group: str | None,
    parameters: dict[str, Any],
    provenance: bool,
    seed: int,
    folder: bool,
) -> Resampled:
    """Write the kept rows in the file's order, then the added ones."""
    (table, labels, labelled), notes = labelled_part(source.X, source.labels), []
    if blanks := len(source.labels) - len(labels):
        notes.append(f"Left out the rows with a blank label ({blanks:,}).")
    measures = hasattr(make_sampler(method, parameters), "passthrough")
    named = ids_and_text(table) if measures else []
    measured = {*source.keep, *map(table.name_of, table.vector_columns)}
    aside = [each for each in named if each.name not in measured]
    notes += [f"Column {each.name!r} is left out of distances: {each.reason}" for each in aside]
    passthrough = [each.name for each in aside]
    defaults = {"random_state": seed, "scale": True, "one_hot": "auto", "passthrough": passthrough}
    sampler = make_sampler(method, parameters, defaults)
    if group is not None and not sampler._takes_groups:
        raise InputError(f"{method} takes no `group`. Use random-under, smote or smotenc.")
    if ratio is not None or source.positive:
        sampler.sampling_strategy = _strategy(
            sampler._sampling_type, labels, ratio, source.positive
        )
    with step("Resampling"), using_jobs(getattr(sampler, "n_jobs", None)):
        subject = None if group is None else source.column(group)
        plan = sampler._plan_for(sampler._prepare_by_groups(table, labels, subject))
    ids = [each.name for each in aside if each.kind == "id" and each.name != subject]
    rows = PlannedRows(source, ids, provenance)
    items = rows.lay_out(plan, table, labels, labelled)
    written, renamed = zip(
        *write_pieces(source.file, output, rows.piece, items, folder=folder), strict=True
    )
    after = np.sum(written, axis=0)
    counts = [(labels.label(c), int(labels.counts[c]), int(after[c])) for c in labels.rarest_first]
    return Resampled(counts, notes + renamed[0])


def _strategy(kind: str, labels: Labels, ratio: float | None, positive: list[Label]) -> Any:
    """`sampling_strategy`, where the `positive` classes need not be the rarest."""
    chosen = [labels.code_of(each) for each in positive] or [labels.rarest]
    rare = min(chosen, key=labels.counts.__getitem__)
    others = [code for code in range(len(labels.classes)) if code not in chosen]
    if kind == strategy.CLEAN:
        if ratio is not None:
            raise InputError("`ratio` does not apply: this method removes rows by a rule.")
        return [labels.label(code) for code in others]
    ratio = 1.0 if ratio is None else ratio
    if not 0 < ratio <= 1:
        raise InputError(
            f"`ratio` is rare rows per common row, above 0 and at most 1, not {ratio}."
        )
    if not positive or (len(labels.classes) == 2 and rare == labels.rarest):
        return ratio
    counts = labels.counts.tolist()
    if kind == strategy.UNDER:
        most = strategy.round_down(counts[rare] / ratio)
        return {labels.label(code): min(counts[code], most) for code in others}
    least = strategy.round_down(max(counts) * ratio)
    return {labels.label(code): max(counts[code], least) for code in chosen}

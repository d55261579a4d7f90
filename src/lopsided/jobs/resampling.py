"""Resample a file."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from lopsided._data import Labels, as_table
from lopsided._data.profile import profile_columns
from lopsided._plan import Provenance
from lopsided._progress import step
from lopsided._sampling import strategy
from lopsided.exceptions import InputError
from lopsided.files import write_rows
from lopsided.jobs.labelled import LabelledFile, with_new_columns
from lopsided.jobs.methods import sampler_for


class Resampled(NamedTuple):
    counts: list[tuple[Any, int, int]]  # Each class, rarest first, with its rows before and after.
    notes: list[str]


def resample_file(
    source: LabelledFile,
    output: Path,
    method: str,
    *,
    ratio: float | None,
    parameters: dict[str, Any],
    provenance: bool,
    seed: int,
) -> Resampled:
    """Write the kept rows in the file's order, then the added ones."""
    rows = np.flatnonzero(source.labels.codes >= 0)
    labels, notes = source.labels.take(rows), []
    X, y = source.X, source.y
    if len(rows) < len(y):
        notes.append(f"Left out the rows with a blank label ({len(y) - len(rows):,}).")
        X, y = X[rows], y.gather(rows)
    aside = [each for each in profile_columns(as_table(X)) if each.kind in ("id", "text")]
    defaults = {"random_state": seed, "scale": True, "passthrough": [each.name for each in aside]}
    sampler = sampler_for(method, defaults, parameters)
    if ratio is not None or source.positive is not None:
        sampler.sampling_strategy = _strategy(
            sampler._sampling_type, labels, ratio, source.positive
        )
    with step("Resampling"):
        X_out, y_out = sampler.fit_resample(X, y)
    origin: Provenance = sampler.provenance_
    if hasattr(sampler, "passthrough"):
        notes += [f"Column {each.name!r} is left out of distances: {each.reason}" for each in aside]

    ids = {each.name for each in aside if each.kind == "id"}
    X_out.insert_column(source.frame.get_column_index(y.name), y_out)
    synthetic = pl.Series(origin.synthetic)
    frame = pl.DataFrame(
        [_emptied(each, synthetic) if each.name in ids else each for each in X_out]
    )
    if provenance:
        frame, renamed = with_new_columns(frame, _provenance_columns(origin, rows))
        notes += renamed
    copied = np.where(origin.synthetic, -1, rows[origin.base])
    place = np.where(origin.synthetic | origin.repeated, len(source.y), copied)
    if (np.diff(place) < 0).any():
        order = np.argsort(place, kind="stable")
        frame, copied = frame[order], copied[order]
    with step("Writing the file"):
        write_rows(source.file, output, frame, copied)
    after = labels.take(origin.base).counts
    counts = [(labels.label(c), int(labels.counts[c]), int(after[c])) for c in labels.rarest_first]
    return Resampled(counts, notes)


def _emptied(column: pl.Series, where: pl.Series) -> pl.Series:
    return pl.select(pl.when(~where).then(column).alias(column.name)).to_series()


def _provenance_columns(origin: Provenance, rows: np.ndarray) -> pl.DataFrame:
    """Rows count from 1 here, as people count a file's rows."""
    neighbors = pl.Series("neighbor_row", rows[origin.neighbor] + 1)
    return pl.DataFrame(
        [
            pl.Series("synthetic", origin.synthetic),
            pl.Series("source_row", rows[origin.base] + 1),
            _emptied(neighbors, pl.Series(origin.neighbor < 0)),
        ]
    )


def _strategy(kind: str, labels: Labels, ratio: float | None, positive: Any) -> Any:
    """`sampling_strategy` for any number of classes: each is taken as one of a pair."""
    rare = labels.rarest if positive is None else labels.code_of(positive)
    others = [code for code in range(len(labels.classes)) if code != rare]
    if kind == strategy.CLEAN:
        if ratio is not None:
            raise InputError("--ratio does not apply: this method removes rows by a rule.")
        return [labels.label(code) for code in others]
    ratio = 1.0 if ratio is None else ratio
    if not 0 < ratio <= 1:
        raise InputError(
            f"--ratio is rare rows per common row, above 0 and at most 1, not {ratio}."
        )
    if not others[1:] and rare == labels.rarest:
        return ratio
    counts = labels.counts.tolist()
    if kind == strategy.UNDER:
        most = strategy.round_down(counts[rare] / ratio)
        return {labels.label(code): min(counts[code], most) for code in others}
    least = strategy.round_down(max(counts) * ratio)
    grown = [rare, *others] if positive is None else [rare]
    return {labels.label(code): max(counts[code], least) for code in grown}

"""Diagnose a file."""

from pathlib import Path

import numpy as np
import polars as pl

from lopsided._jobs.labelled import LabelledFile, with_new_columns
from lopsided.diagnosis import Diagnosis, diagnose
from lopsided.files import write_rows


def diagnose_file(source: LabelledFile, seed: int, k: int = 5, scale: bool = True) -> Diagnosis:
    return diagnose(
        source.X, source.labels, k=k, scale=scale, positive=source.positive, random_state=seed
    )


def id_columns(diagnosis: Diagnosis) -> list[str]:
    return [column.name for column in diagnosis.columns if column.kind == "id"]


def write_row_table(source: LabelledFile, diagnosis: Diagnosis, path: Path) -> list[str]:
    """One line for each row that the diagnosis lists, with its ids. Rows count from 1."""
    rows = diagnosis.row_table().with_columns(pl.col("row", "nearest_other") + 1)
    listed, notes = source.file.take(diagnosis.details.rows), list[str]()
    if ids := id_columns(diagnosis):
        rows, notes = with_new_columns(pl.DataFrame([listed.frame[name] for name in ids]), rows)
    if rows.height < diagnosis.rows:
        notes.append(f"Only the {rows.height:,} rows that were examined are listed.")
    write_rows(listed, path, rows, np.arange(rows.height))
    return notes

"""Diagnose a file."""

from pathlib import Path

import numpy as np
import polars as pl

from lopsided.diagnosis import Diagnosis, diagnose
from lopsided.files import write_rows
from lopsided.jobs.labelled import LabelledFile, with_new_columns


def diagnose_file(source: LabelledFile, seed: int, k: int = 5, scale: bool = True) -> Diagnosis:
    return diagnose(
        source.X, source.y, k=k, scale=scale, positive=source.positive, random_state=seed
    )


def id_columns(diagnosis: Diagnosis) -> list[str]:
    return [column.name for column in diagnosis.columns if column.kind == "id"]


def write_row_table(source: LabelledFile, diagnosis: Diagnosis, path: Path) -> list[str]:
    """One line for each row of the file, in its order, with its ids. Rows count from 1."""
    rows = diagnosis.row_table().with_columns(pl.col("row", "nearest_other") + 1)
    ids = pl.DataFrame([source.X[name] for name in id_columns(diagnosis)])
    frame, notes = with_new_columns(ids, rows) if ids.width else (rows, [])
    write_rows(source.file, path, frame, np.arange(frame.height))
    return notes

"""Write what a diagnosis found of each row of a file."""

from pathlib import Path

import numpy as np
import polars as pl

from lopsided._jobs.labelled import with_new_columns
from lopsided.diagnosis import Diagnosis
from lopsided.files import TableFile
from lopsided.files._writing import write_rows


def write_row_table(file: TableFile, diagnosis: Diagnosis, path: Path) -> list[str]:
    """One line for each row that the diagnosis lists, with its ids. Rows count from 1."""
    rows = diagnosis.row_table().with_columns(pl.col("row", "nearest_other") + 1)
    listed, notes = file.take(diagnosis.details.rows), list[str]()
    if ids := [listed.frame[each.name] for each in diagnosis.columns if each.kind == "id"]:
        rows, notes = with_new_columns(pl.DataFrame(ids), rows)
    if rows.height < diagnosis.rows:
        notes.append(f"Only the {rows.height:,} rows that were examined are listed.")
    write_rows(listed, path, rows, np.arange(rows.height))
    return notes

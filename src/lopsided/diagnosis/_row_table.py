"""The diagnosis of single rows, as a frame that joins the caller's own."""

from typing import Any

import numpy as np
lazy import pandas as pd
lazy import polars as pl

from lopsided.diagnosis.result import ROW_TYPES, RowDetails


def row_table(details: RowDetails, labels: list[Any]) -> Any:
    """`row` and `nearest_other` are positions from 0, whatever the frame's index."""
    blank = details.class_codes < 0
    # Each column as its cells and the rows where it is empty.
    columns = {
        "overlap": (details.overlap, blank),
        "noise": (details.noise, blank),
        "misplaced": (details.misplaced, blank),
        "outlier": (details.outlier, blank),
        "outlier_score": (details.outlier_score, np.isnan(details.outlier_score)),
        "cluster": (details.clusters, details.clusters < 0),
        "nearest_other": (details.nearest_other, blank),
        "wrong_label_chance": (details.chances, blank),
        "segment": (details.segments, details.segments < 0),
    }
    coded = {"label": (details.class_codes, labels), "type": (details.types, list(ROW_TYPES))}
    if details.index is not None:
        return _in_pandas(coded, columns, details.rows, details.index)
    return _in_polars(coded, columns, details.rows)


def _in_pandas(coded: dict[str, Any], columns: dict[str, Any], rows: np.ndarray, index: Any) -> Any:
    cells: dict[str, Any] = {"row": rows}
    for name, (codes, values) in coded.items():
        cells[name] = pd.Series(values).convert_dtypes().array.take(codes, allow_fill=True)
    for name, (values, empty) in columns.items():
        cells[name] = pd.array(values)
        cells[name][empty] = pd.NA
    return pd.DataFrame(cells, index=index)


def _in_polars(coded: dict[str, Any], columns: dict[str, Any], rows: np.ndarray) -> Any:
    cells = {"row": pl.Series(rows)}
    for name, (codes, values) in coded.items():
        cells[name] = pl.Series([*values, None]).gather(np.where(codes < 0, len(values), codes))
    for name, (values, empty) in columns.items():
        cells[name] = pl.Series(values).clone().scatter(np.flatnonzero(empty), None)
    return pl.DataFrame(cells)

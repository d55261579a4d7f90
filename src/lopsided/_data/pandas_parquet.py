"""What pandas keeps in a Parquet file and polars passes over: its index and ordered categories."""

import json
from base64 import b64encode
from pathlib import Path

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq


def ordered_categories(path: Path) -> dict[str, pl.Enum]:
    with pq.ParquetFile(path) as file:
        types = {each.name: each.type for each in file.schema_arrow}
        names = [n for n, each in types.items() if pa.types.is_dictionary(each) and each.ordered]
        first = next(file.iter_batches(1, columns=names)) if names else {}
    return {name: pl.Enum(first[name].dictionary.to_pylist()) for name in names}


def with_index(frame: pl.DataFrame, metadata: str) -> dict[str, str]:
    """The metadata of a file of such frames, from which pandas restores its index and dtypes."""
    stated = json.loads(metadata)
    # A range is no column, and would not fit other rows.
    stated["index_columns"] = [name for name in stated["index_columns"] if name in frame.columns]
    stated["columns"] = [each for each in stated["columns"] if each["field_name"] in frame.columns]
    schema = frame.clear().to_arrow(compat_level=pl.CompatLevel.newest()).schema
    marks = {"pandas": json.dumps(stated)}
    return marks | {"ARROW:schema": b64encode(schema.with_metadata(marks).serialize()).decode()}

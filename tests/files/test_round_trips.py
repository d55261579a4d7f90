"""Any table, saved in any dialect, reads as its values and is written back byte for byte."""

import csv
import io
import tempfile
from datetime import date, datetime
from pathlib import Path

import numpy as np
import polars as pl
from hypothesis import given, settings
from hypothesis import strategies as st

from lopsided.files import open_table
from lopsided.files._writing import write_rows

KINDS = [
    st.integers(-(2**63), 2**63 - 1),
    st.floats(-1e9, 1e9).filter(lambda number: not number.is_integer()),
    st.booleans(),
    st.dates(date(1900, 1, 1), date(2100, 1, 1)),
    st.datetimes(datetime(1900, 1, 1), datetime(2100, 1, 1)).map(lambda t: t.replace(fold=0)),
    st.from_regex(r"0[0-9]{1,22}", fullmatch=True),
    st.text('xyé违,;"\n', max_size=6).map("w{}w".format),
]


@st.composite
def tables(draw):
    height = draw(st.integers(2, 8))
    columns = {"share": [row + 0.5 for row in range(height)]}
    for number, kind in enumerate(draw(st.lists(st.sampled_from(KINDS), min_size=1, max_size=4))):
        others = st.lists(st.none() | kind, min_size=height - 1, max_size=height - 1)
        columns[f"c{number}"] = [draw(kind), *draw(others)]
    return columns


@settings(max_examples=50, derandomize=True, deadline=None, database=None)
@given(
    tables(),
    st.sampled_from([",.", ";.", ";,", "\t.", "\t,", "|."]),
    st.sampled_from(["\n", "\r\n"]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_values_and_text_survive(columns, marks, line_end, encoding):
    separator, decimal = marks
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, lineterminator=line_end)
    writer.writerow(columns)
    for row in zip(*columns.values(), strict=True):
        writer.writerow(str(v).replace(".", decimal) if isinstance(v, float) else v for v in row)

    with tempfile.TemporaryDirectory() as folder:
        source, output = Path(folder, "in.csv"), Path(folder, "out.csv")
        source.write_bytes(text.getvalue().encode(encoding))
        table = open_table(source)
        assert repr(table.frame.to_dict(as_series=False)) == repr(columns)
        for name, kind in table.schema.types.items():  # a type applies to any block of cells
            assert kind.parse(table.cells.text[name][1:]).equals(table.frame[name][1:])

        rows = np.arange(table.frame.height)
        write_rows(table, output, table.frame, rows)
        assert output.read_bytes() == source.read_bytes()

        doubled = pl.concat([table.frame, table.frame])
        write_rows(table, output, doubled, np.r_[rows, np.full_like(rows, -1)])
        assert open_table(output).frame.equals(doubled)

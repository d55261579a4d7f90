"""A row's probability depends on that row alone: not on its batch, its format or its container."""

import datetime as dt
import tempfile
import warnings
from contextlib import chdir

import numpy as np
import pandas as pd
import polars as pl
import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st

import lopsided
from lopsided.files import write_table
from tests.cli.running import run
from tests.scoring.small_models import LABELS, RISK, european, fit_file, save_csv


def day(risk):
    return dt.date(1950, 1, 1) + dt.timedelta(int(15_000 * risk))


def level(*names):
    return lambda risk: names[int(risk * len(names))]


# For a risk from 0 to 1: the cell's value, and how the file spells that.
STYLES = {
    "plain": (lambda r: round(9 * r, 3), "{:.3f}".format),
    "thousands": (lambda r: int(2e6 * r), "{:,}".format),
    "decimal comma": (lambda r: round(9 * r, 3), lambda v: european(v, 3)),
    "thousands point": (lambda r: int(9000 * r) / 2, lambda v: european(v, 1).removesuffix(",0")),
    "dollars": (lambda r: round(3000 * r - 500, 2), "${:,.2f}".format),
    "percent": (lambda r: int(100 * r), "{}%".format),
    "unit": (lambda r: int(60 * r), "{} months".format),
    "marker": (
        lambda r: None if r < 0.2 else int(50 * r),
        lambda v: "-999" if v is None else str(v),
    ),
    "day first": (day, "{:%d/%m/%Y}".format),
    "month first": (day, "{:%m/%d/%Y}".format),
    "short year": (day, "{:%d-%b-%y}".format),
    "clock": (lambda r: dt.time(int(24 * r), 30), "{:%H:%M}".format),
    "truth": (lambda r: bool(r > 0.6), lambda v: str(v).upper()),
    "codes": (level("073", "0073", "73", "7.30"), str),
    "regions": (level("EU", "NA", "US", None), lambda v: v or ""),
    "alleles": (level("AA", "Aa", "aa"), str),
}


def scored(path):
    done = run("predict", "m", path, "--output", "out.parquet")
    assert done.status == 0, done.errors
    return pl.read_parquet("out.parquet")["probability"].to_numpy()


@settings(max_examples=25)
@given(
    st.lists(st.sampled_from(sorted(STYLES)), min_size=2, max_size=4, unique=True),
    st.sampled_from(",;\t"),
    st.lists(st.integers(0, len(RISK) - 1), min_size=1, max_size=5),
)
def test_a_row_scores_alike_alone_in_any_batch_and_from_any_source(styles, separator, chosen):
    values = {name: [STYLES[name][0](float(risk)) for risk in RISK] for name in styles}
    text = pl.DataFrame({name: list(map(STYLES[name][1], values[name])) for name in styles})
    typed = pl.DataFrame(values)[chosen]
    with tempfile.TemporaryDirectory() as folder, chdir(folder), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        save_csv("t.csv", [[*styles, "y"], *text.with_columns(y=LABELS).rows()], separator)
        fit_file("t.csv", missing=["-999"] if "marker" in styles else None)
        expected = scored("t.csv")[chosen]
        save_csv("batch.csv", [styles, *text[chosen].rows()], separator)
        save_csv("alone.csv", [styles, text.row(chosen[0])], separator)
        np.testing.assert_allclose(scored("batch.csv"), expected, rtol=1e-6)
        np.testing.assert_allclose(scored("alone.csv"), expected[:1], rtol=1e-6)
        model = lopsided.load_model("m")
        for frame in typed, text[chosen]:
            frame = frame.with_row_index()  # So that no row is empty, which a sheet cannot end in.
            for name in "new.parquet", "new.xlsx":
                write_table(name, frame)
                np.testing.assert_allclose(scored(name), expected, rtol=1e-6)
            for container in frame, frame.to_pandas(), pd.DataFrame(frame.to_dicts()):
                np.testing.assert_allclose(
                    model.predict_proba(container)[:, 0], expected, rtol=1e-6
                )


def save_percent_sheet(path, rows):
    with xlsxwriter.Workbook(path) as book:
        sheet, percent = book.add_worksheet(), book.add_format({"num_format": "0.0%"})
        sheet.write_row(0, 0, ["v", "y"])
        for line, (share, label) in enumerate(rows, 1):
            sheet.write(line, 0, share, percent)
            sheet.write(line, 1, label)


@pytest.mark.parametrize("trained", ["t.csv", "t.xlsx"])
def test_a_percentage_is_the_same_in_a_sheet_and_in_text(trained):
    rows = list(zip(RISK.round(2), LABELS, strict=True))
    save_percent_sheet("t.xlsx", rows)
    save_csv("t.csv", [("v", "y"), *((f"{share:.0%}", label) for share, label in rows)])
    fit_file(trained)
    np.testing.assert_allclose(scored("t.xlsx"), scored("t.csv"), rtol=1e-6)
    assert np.ptp(scored("t.csv")) > 0.2

"""`diagnose`, `compare`, `report` and `predict` share one view of the columns and labels."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import lopsided
from lopsided.exceptions import InputError
from tests.cli.running import run

QUICK = {"learners": ["logistic"], "samplers": []}
ROWS = 120
random = np.random.default_rng(0)
SIGNAL = random.normal(size=ROWS)
COLUMNS = {
    "row": np.arange(ROWS),
    "token": [f"K{number:x}" for number in random.choice(10**9, ROWS, replace=False)],
    "remark": [f"called {number} times about it" for number in range(ROWS)],
    "same": np.ones(ROWS),
    "ratio": np.where(random.random(ROWS) < 0.05, np.inf, random.random(ROWS)),
    "gene": random.choice(["AA", "Aa", "aa"], ROWS),
    "paid": random.random(ROWS) < 0.5,
    "opened": [f"2024-0{month}-1{day}" for month, day in random.integers(1, 10, (ROWS, 2))],
    "price": [f"${value:,.2f}" for value in random.lognormal(7, 1, ROWS)],
}


@settings(max_examples=15)
@given(
    st.lists(st.sampled_from(sorted(COLUMNS)), min_size=2, unique=True),
    st.sampled_from([("yes", "no"), ("no", "yes"), (1, 0), (False, True)]),
    st.sampled_from([0.2, 0.5]),
    st.sampled_from([pd.DataFrame, pl.DataFrame]),
    st.data(),
)
def test_all_parts_agree(names, classes, share, container, data):
    X = container({"signal": SIGNAL} | {name: COLUMNS[name] for name in names})
    y = [classes[int(rank >= share * ROWS)] for rank in SIGNAL.argsort().argsort()]
    roles = {
        "drop": data.draw(st.sampled_from([[], [names[0].upper()]])),
        "keep": data.draw(st.sampled_from([[], names[1:2]])),
        "positive": data.draw(st.sampled_from([None, str(classes[1]).upper()])),
    }
    diagnosis, found = lopsided.diagnose(X, y, **roles), lopsided.compare(X, y, **roles, **QUICK)
    used = {each.name: each.kind for each in diagnosis.columns if not each.left_out}
    assert used == dict(found.model.columns_)
    assert {each.name for each in found.left_out} == set(X.columns) - set(used)
    assert set(roles["keep"]) <= set(used) and not (roles["drop"] and names[0] in used)
    assert diagnosis.positive == found.positive == found.model.positive_
    assert diagnosis.to_dict() == found.diagnosis.to_dict()
    assert all(repr(each.name) in str(found) for each in found.left_out)
    assert set(found.model.predict(X[list(used)]).tolist()) <= set(classes)


def table():
    X = pl.DataFrame({"signal": SIGNAL} | COLUMNS)
    return X, np.where(SIGNAL > 0.9, "yes", "no")


def test_a_file_and_its_frames_get_one_view():
    X, y = table()
    X.with_columns(y=y).write_csv("t.csv")
    X.with_columns(y=y).write_parquet("t.parquet")
    expected = [(each.name, each.kind) for each in lopsided.diagnose(X, y).columns]
    assert dict(expected).items() >= {"opened": "datetime", "price": "numeric"}.items()
    for name in "t.csv", "t.parquet":
        found = json.loads(run("diagnose", name, "--target", "y", "--json").output)
        assert [(each["name"], each["kind"]) for each in found["columns"]] == expected


def test_a_streamed_frames_text_is_typed_as_a_held_ones(monkeypatch):
    X, y = table()
    X.with_columns(y=y).write_parquet("t.parquet")
    held = run("diagnose", "t.parquet", "--target", "y", "--json")
    monkeypatch.setenv("LOPSIDED_HOLD_MB", "0.008")
    streamed = run("diagnose", "t.parquet", "--target", "y", "--json")
    assert "block(s)" in streamed.errors
    assert json.loads(streamed.output)["columns"] == json.loads(held.output)["columns"]


def test_a_dropped_column_is_not_diagnosed():
    X, y = table()
    X = X.with_columns(refund=y == "yes", gap=pl.when(pl.Series(y) == "yes").then("signal"))
    found = lopsided.compare(X, y, drop=["refund", "gap"], **QUICK)
    assert not {"refund", "gap"} & {n for each in found.diagnosis.findings for n in each.columns}


def test_empty_text_is_no_label_and_instants_of_two_zones_are_dates():
    moments = pd.Timestamp("2023-01-01", tz="UTC") + pd.to_timedelta(np.arange(ROWS) * 7, "h")
    zones = ["Asia/Tokyo", "Europe/Paris"] * (ROWS // 2)
    when = pd.Series(list(map(pd.Timestamp.tz_convert, moments, zones, strict=False)), dtype=object)
    y = np.where(np.arange(ROWS) % 10, table()[1], " ")
    found = lopsided.compare(pd.DataFrame({"x": SIGNAL, "when": when}), y, **QUICK)
    assert [each.label for each in found.classes] == ["yes", "no"]
    assert dict(found.model.columns_)["when"] == "datetime"


@pytest.mark.parametrize("method", ["adasyn", "Smote_Tomek", "tomek", "NearMiss"])
def test_compare_takes_the_commands_methods_and_any_seed(method):
    X, y = table()
    found = lopsided.compare(X, y, learners="logistic", samplers=[method], random_state=None)
    assert [each.status for each in found.candidates if each.treatment == method] != ["failed"]
    assert found.treatments[1].sampler is not None


def test_report_writes_the_page_from_python():
    X, y = table()
    found = lopsided.report(X.to_pandas(), pd.Series(y, name="late"), "a.html", keep="row", **QUICK)
    first_screen = Path("a.html").read_text("utf-8").partition("</header>")[0]
    assert all(name in first_screen for name in ("late", "token", "remark", "same"))
    assert "row" in dict(found.model.columns_)
    with pytest.raises(InputError, match="does not exist"):
        lopsided.report(X, y, "no/a.html")


def test_the_command_keeps_a_column_and_names_those_left_out_with_the_notes():
    X, y = table()
    X.rename({"same": "*"}).with_columns(y=y).write_csv("t.csv")
    options = "--keep", "ROW", "--drop", "*", "--time-limit", 0.01, "--model", "m"
    done = run("report", "t.csv", "--target", "y", *options)
    said = " ".join(done.output.split())
    assert all(each in said for each in ("--keep", "'token'", "'*': it was dropped", "time limit"))
    assert "row" in dict(lopsided.load_model("m").columns_)


def test_the_files_module_is_reached_from_the_package():
    assert {"files", "report"} <= set(dir(lopsided))

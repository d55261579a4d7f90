"""`predict` applies the model's schema, and gives back every row and cell."""

import datetime as dt
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
import xlsxwriter
from python_calamine import CalamineWorkbook

import lopsided
from lopsided.model import DriftWarning, TableClassifier
from tests.cli.running import run
from tests.scoring.small_models import (
    AGES,
    LABELS,
    RISK,
    european,
    fit,
    fit_file,
    predict,
    save_csv,
    scores,
)

LOGISTIC = [("logistic", "none")]


def day_first(risk):
    return f"{dt.date(2020, 1, 1) + dt.timedelta(int(1500 * risk)):%d/%m/%Y}"


def test_the_decimal_mark_is_that_of_training_whatever_other_columns_show():
    fit(lambda risk: european(5000 * risk), ";")
    assert scores("age;v;app\n30;4.900;2.1\n") == scores("age;v\n30;4900\n")


def test_cells_settle_another_decimal_mark():
    fit(lambda risk: european(9 * risk), ";")
    done = predict("age,v\n30,4.900\n30,7.5\n")
    assert "read by '.'" in done.errors
    assert scores("age,v\n30,4.900\n30,7.5\n") == scores("age;v\n30;4,9\n30;7,5\n")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("age,v\n30,4.900\n", "separator"),
        ("age;v\n30;4.900\n30;7.5\n30;7,5\n", "both ways"),
        ("age;v\n" + "30;4.900\n" * 50 + "30;7.5\n", "both ways"),
    ],
)
def test_a_mark_that_nothing_settles_is_refused(text, cause):
    fit(lambda risk: european(5000 * risk), ";")
    done = predict(text)
    assert done.status == 1 and cause in done.errors and "--decimal" in done.errors
    assert predict(text, "--decimal", ",").status == 0


def test_the_order_of_dates_is_that_of_training_unless_cells_rule_it_out():
    fit(day_first)
    assert scores("age,v\n30,08/02/2021\n") == scores("age,v\n30,2021-02-08\n")
    assert scores("age,v\n30,44235\n") == scores("age,v\n30,2021-02-08\n")
    assert scores("age,v\n30,08/02/2021\n30,01/31/2021\n")[0] == scores("age,v\n30,2021-08-02\n")[0]


def test_a_model_from_a_frame_asks_about_a_doubtful_date():
    X = pl.DataFrame({"v": list(map(day_first, RISK))}).select(pl.col("v").str.to_date("%d/%m/%Y"))
    TableClassifier(LOGISTIC).fit(X, LABELS).save("m")
    assert "--date-order" in predict("v\n08/02/2021\n").errors


@pytest.mark.parametrize("cell", ["99", "99.0", "-", "None", ".", "missing", "#DIV/0!"])
def test_markers_are_blank_in_one_row(cell):
    fit(lambda risk: "99" if risk < 0.2 else int(50 * risk), missing=["99"])
    assert scores(f"age,v\n30,{cell}\n") == scores("age,v\n30,\n")


def test_a_marker_is_blank_in_a_typed_frame_too():
    fit(lambda risk: "99" if risk < 0.2 else int(50 * risk), missing=["99"])
    found = lopsided.load_model("m").predict_proba(pd.DataFrame({"age": 30, "v": [99, None]}))
    assert found[0, 0] == found[1, 0]


def test_a_few_cells_in_another_unit_are_blank_and_a_column_of_them_is_refused():
    fit(lambda risk: f"{int(60 * risk)} mo")
    assert "unreadable cells in 1 row, such as '5 yr'" in predict("age,v\n30,5 yr\n").errors
    assert scores("age,v\n30,5 yr\n") == scores("age,v\n30,\n")
    done = predict("age,v\n30,5 yr\n30,4 yr\n30,1 yr\n")
    assert done.status == 1 and "numbers in 'mo'" in done.errors


def test_levels_stay_distinct_and_only_an_unseen_spelling_is_matched_loosely():
    levels = np.array(["073", "0073", "North", "AA", "aa"])[(5 * RISK).astype(int)]
    model = TableClassifier(LOGISTIC).fit(pl.DataFrame({"v": levels}), RISK > 0.8)
    cells = ["073", "0073", "AA", "aa", "North", " NORTH", "Aa", "unheard of"]
    with pytest.warns(DriftWarning, match="2 rows, such as 'Aa'"):
        found = model.predict_proba(pl.DataFrame({"v": cells}))[:, 1]
    assert len(set(found[:5])) == 5
    assert (found[4], found[6]) == (found[5], found[7])


def test_a_marker_that_matches_nothing_is_named():
    fit(lambda risk: int(50 * risk))
    assert "--missing matched nothing" in predict("age,v\n30,5\n", "--missing", "-1").errors
    assert "nothing" not in predict("age,v\n30,-1.0\n", "--missing", "-1").errors


def test_names_match_whatever_their_spacing():
    save_csv(
        "t.csv", [["Annual\nincome", "Loan  term", "y"], *zip(RISK, AGES, LABELS, strict=True)]
    )
    fit_file("t.csv")
    assert len(lopsided.load_model("m").predict(pd.read_csv("t.csv"))) == len(RISK)


def test_the_header_is_found_by_the_models_names():
    X = pl.DataFrame({"region": np.where(AGES > 40, "a", "b"), "2019": AGES, "2021": RISK})
    model = TableClassifier(LOGISTIC).fit(X, LABELS)
    model.save("m")
    assert scores(X.head(9).write_csv()) == pytest.approx(model.predict_proba(X.head(9))[:, 0])


@pytest.mark.parametrize("label", [0, 2])
def test_a_file_without_a_header_may_lack_the_label(label):
    rows = [[age, round(risk, 2)] for age, risk in zip(AGES, RISK, strict=True)]
    save_csv(
        "t.csv", [[*row[:label], y, *row[label:]] for row, y in zip(rows, LABELS, strict=True)]
    )
    fit_file("t.csv", label + 1)
    assert scores("{},{}\n".format(*rows[0])) == scores(Path("t.csv").read_text())[:1]
    assert "cannot be matched" in predict("good,30\n" if label == 0 else "30\n").errors


@pytest.mark.parametrize("block", [None, "0.001"])
def test_every_row_comes_back(block, monkeypatch):
    fit(lambda risk: f"{100 * risk:.1f}")
    if block:
        monkeypatch.setenv("LOPSIDED_HOLD_MB", block)
    rows = ["C0,-,-,01/02/2024", ",,,", *(f"C{n},30,{n}.50,01/02/2024" for n in range(200))]
    rows.append("Total,,7,")
    text = "\n".join(["id,age,v,received", *rows[:100], "", *rows[100:], ""])
    assert predict(text, output="out.csv").status == 0
    assert [line.rsplit(",", 2)[0] for line in Path("out.csv").read_text().splitlines()[1:]] == rows


def test_an_empty_line_is_a_row_of_a_single_column():
    TableClassifier(LOGISTIC).fit(pl.DataFrame({"v": RISK}), LABELS).save("m")
    assert len(scores("v\n0.5\n\n0.25\n")) == 3


def test_parquet_output_types_only_the_columns_that_lose_nothing():
    fit(lambda risk: int(50 * risk), missing=["-999"])
    rows = [(30, -999, "aB3", 250, "$5", "NA", "007", "2024-01-31")] * 19
    rows.append((31, 5, " Ab3", "V51", "$6", 2, "8", "2024-02-01"))
    save_csv("new.csv", [("age", "v", *"abcdef"), *rows])
    run("predict", "m", "new.csv", "--output", "out.parquet")
    out = pl.read_parquet("out.parquet")
    assert out.row(0)[:8] == (30, -999, "aB3", "250", "$5", "NA", "007", dt.date(2024, 1, 31))
    assert out.row(-1)[:8] == (31, 5, " Ab3", "V51", "$6", "2", "8", dt.date(2024, 2, 1))


def test_a_sheets_cells_come_back_as_they_came():
    fit(lambda risk: int(50 * risk))
    rows = [["age", "v", "code"], [30, "N/A", 250], ["", "", ""], [31, 5, "V51"], [32, 6, "250"]]
    with xlsxwriter.Workbook("new.xlsx") as book:
        sheet = book.add_worksheet()
        for line, row in enumerate(rows):
            sheet.write_row(line, 0, row)
    run("predict", "m", "new.xlsx", "--output", "out.xlsx")
    out = CalamineWorkbook.from_path("out.xlsx").get_sheet_by_index(0, load_merged_cells=False)
    assert [row[:3] for row in out.to_python()] == rows


def test_several_classes_each_get_a_probability():
    X, y = pl.DataFrame({"v": RISK}), np.array(["low", "mid", "top"])[np.digitize(RISK, [0.6, 0.9])]
    model = TableClassifier(LOGISTIC).fit(X, y)
    model.save("m")
    predict(X.write_csv())
    out = pl.read_parquet("out.parquet")
    assert out.columns[3:] == ["probability_low", "probability_mid", "probability_top"]
    np.testing.assert_allclose(out[:, 3:], model.predict_proba(X))
    assert out["probability"].equals(out["probability_top"])

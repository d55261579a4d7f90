"""`diagnose`, `compare` and `predict`."""

import json
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import lopsided
from lopsided.model import TableClassifier
from tests.cli.running import run


def test_diagnose_prints_the_librarys_result_as_json_alone(loans):
    done = run("diagnose", "loans.csv", "--target", "STATUS ", "--json")
    assert (
        json.loads(done.output)
        == lopsided.diagnose(loans.drop("status"), loans["status"]).to_dict()
    )
    assert done.errors.startswith("Read 600 rows and 16 columns")


def test_the_row_table_joins_the_file(loans):
    assert (
        "Findings"
        in run("diagnose", "loans.csv", "--target", "status", "--rows", "rows.csv").output
    )
    rows = pl.read_csv("rows.csv")
    assert rows["loan_id"].equals(loans["loan_id"])
    assert rows["row"].to_list() == list(range(1, 601))
    assert (rows["label"].gather(rows["nearest_other"] - 1) != loans["status"]).all()


def test_compare_takes_shares_and_columns_as_people_type_them(loans):
    options = "--capacity", "10%", "--time", "Application_Date", "--json", "--model", "m"
    result = json.loads(run("compare", "loans.csv", "--target", "status", *options).output)
    assert (result["decision"]["kind"], result["folds"]["kind"]) == ("capacity", "time")
    assert result["recommended"] in [each["name"] for each in result["candidates"]]
    assert lopsided.load_model("m").positive_ == result["positive"] == "default"


@pytest.fixture
def model(loans):
    """A model in which the text "NA" and the text "1" are categories."""
    rng = np.random.default_rng(0)
    zone = rng.choice(["EU", "NA", "US"], 600)
    X = pl.DataFrame(
        {
            "zone": zone,
            "kids": rng.choice(["1", "2", "3+", None], 600).tolist(),
            "x": rng.random(600),
        }
    )
    fitted = TableClassifier([("logistic", "none")]).fit(X, np.where(zone == "NA", "yes", "no"))
    fitted.save("zones.model")
    return fitted


def predict(text):
    Path("new.csv").write_text(text)
    return run("predict", "zones.model", "new.csv", "--output", "out.csv")


def test_predict_reads_columns_as_they_were_in_training(model):
    done = predict("ref;X;Kids;zone\n007;0,50;1;NA\n008;0,25;?;na\n")
    lines = Path("out.csv").read_text().splitlines()
    assert lines[0] == "ref;X;Kids;zone;probability;prediction"
    assert lines[1].startswith("007;0,50;1;NA;0,")
    typed = pl.DataFrame({"zone": ["NA", "NA"], "kids": ["1", None], "x": [0.5, 0.25]})
    out = lopsided.read_table("out.csv")
    np.testing.assert_allclose(out["probability"], model.predict_proba(typed)[:, 1])
    assert out["prediction"].to_list() == ["yes", "yes"]
    assert "Warning" not in done.errors


def test_predict_warns_and_spares_a_column_of_the_same_name(model):
    done = predict("x,kids,zone,prediction\n0.5,1,Asia,mine\n")
    assert "asia" in done.errors.lower()
    assert pl.read_csv("out.csv").columns[3:] == ["prediction", "probability", "prediction_2"]


@pytest.mark.parametrize(("header", "missing"), [("x,kids,area", "zone"), ("z,kids,zone", "x")])
def test_predict_names_a_missing_column(model, header, missing):
    done = predict(f"{header}\n0.5,1,EU\n")
    assert done.status == 1
    assert f"no column '{missing}'" in done.errors
    assert not Path("out.csv").exists()


def test_predict_refuses_what_is_not_a_model(loans):
    done = run("predict", "loans.csv", "loans.csv", "--output", "out.csv")
    assert (done.status, len(done.errors.splitlines())) == (1, 1)


def test_a_scorecard_keeps_the_directions_that_were_typed(loans):
    options = "--learners", "Additive", "--decreasing", "Credit Score,income", "--model", "m"
    output = run("compare", "loans.csv", "--target", "status", *options).output
    points = [float(line.split()[-1]) for line in output.splitlines() if "credit_score  " in line]
    assert len(points) > 2 and points[:-1] == sorted(points[:-1], reverse=True)

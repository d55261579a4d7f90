"""A model on later rows: quiet on the same source, and loud on each kind of change."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import average_precision_score, precision_score, recall_score

import lopsided
from lopsided import evaluate
from lopsided.exceptions import InputError
from tests.cli.running import run
from tests.model.test_explaining import applications
from tests.report.browser import evaluate as in_browser

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


@pytest.fixture(scope="module")
def found():
    X, y = applications(4000)
    X["sex"] = np.random.default_rng(5).choice(["f", "m"], len(y))
    costs = {"miss_cost": 8, "false_alarm_cost": 1}
    return lopsided.compare(X, y, **costs, samplers=[], drop="sex", by=["sex", "debt_ratio"])


def later(rows=3000, seed=1):
    X, y = applications(rows, seed)
    days = np.datetime64("2025-01-01") + np.arange(rows) * 90 // rows
    return X.assign(day=days, sex=np.random.default_rng(seed).choice(["f", "m"], rows)), y


def test_fresh_samples_of_the_same_source_are_ok(found):
    sizes = [200] * 25 + [2000] * 12 + [60_000] * 2
    statuses = [evaluate(found, *later(size, seed + 1)).status for seed, size in enumerate(sizes)]
    assert statuses.count("ok") >= len(sizes) - 1


@pytest.mark.parametrize("rows", [200, 5000])
@pytest.mark.parametrize(
    ("column", "change"),
    [
        ("debt_ratio", lambda X: X.assign(debt_ratio=100 * X.debt_ratio)),
        ("debt_ratio", lambda X: X.assign(debt_ratio=0)),
        ("debt_ratio", lambda X: X.assign(debt_ratio=np.sqrt(X.debt_ratio) / 2 + 0.5)),
        ("income", lambda X: X.assign(income=X.income / 1000)),
        ("income", lambda X: X.assign(income=np.nan)),
        ("home", lambda X: X.assign(home=X.home.replace("rent", "tenant"))),
    ],
)
def test_a_changed_column_is_named_without_labels(found, rows, column, change):
    checked = evaluate(found.model, change(later(rows)[0]))
    assert checked.status == "drifted" and checked.drift[0].column == column
    assert checked.scores is None and any(repr(column) in each for each in checked.reasons)


@pytest.mark.parametrize("rows", [300, 20_000])
def test_a_broken_link_to_the_label_is_degraded(found, rows):
    X, y = later(rows)
    checked = evaluate(found, X, np.random.default_rng(0).permutation(y))
    assert checked.status == "degraded" and not any(each.is_drifted for each in checked.drift)


def test_twice_the_risk_is_degraded_though_the_ranking_holds(found):
    X, y = later(8000)
    kept = (y == "bad") | (np.arange(len(y)) % 3 == 0)
    assert "are rare" in evaluate(found, X[kept], y[kept]).reasons[0]
    assert evaluate(found, X[kept], y[kept], prevalence=np.mean(y == "bad")).status != "degraded"


def test_the_figures_agree_with_scikit_learn_overall_by_group_and_by_period(found):
    X, y = later()
    checked, truth = evaluate(found, X, y, by="sex"), y == "bad"
    risk, flagged = found.model.predict_proba(X)[:, 0], found.model.predict(X) == "bad"
    scores = checked.scores
    assert scores.average_precision.value == pytest.approx(average_precision_score(truth, risk))
    assert scores.cost.value == pytest.approx(np.where(truth, 8 * ~flagged, flagged).mean())
    assert [each.group for each in checked.by_period] == ["2025-01", "2025-02", "2025-03"]
    masks = [X.sex == "f", X.sex == "m", *(X.day.dt.month == month for month in (1, 2, 3))]
    for each, mask in zip((*checked.by_group, *checked.by_period), masks, strict=True):
        assert each.recall.value == pytest.approx(recall_score(truth[mask], flagged[mask]))
        assert each.precision.value == pytest.approx(precision_score(truth[mask], flagged[mask]))
        assert each.flag_rate.low < flagged[mask].mean() < each.flag_rate.high
        assert (each.rows, each.predicted_rate) == (mask.sum(), pytest.approx(risk[mask].mean()))


def test_psi_is_the_textbooks(found):
    X = later(20_000)[0]
    X["home"] = np.where(np.arange(len(X)) % 4, X.home, "own")
    before, now = (each.home.value_counts(normalize=True) for each in (applications(4000)[0], X))
    psi = next(each.psi for each in evaluate(found, X).drift if each.column == "home")
    assert psi == pytest.approx(((now - before) * np.log(now / before)).sum(), rel=0.01)


def test_compare_scores_groups_of_a_column_kept_out_of_the_model(found):
    assert "sex" not in dict(found.model.columns_)
    sexes, bands = (
        [x for x in found.by_group if x.column == name] for name in ("sex", "debt_ratio")
    )
    assert [each.group for each in sexes] == ["f", "m"] and sum(x.rows for x in bands) == 4000
    assert [x.flag_rate.value for x in bands] == sorted(x.flag_rate.value for x in bands)
    caught = sum(each.recall.value * each.rare_rows for each in sexes)
    assert caught == pytest.approx(4 * found.promise.caught_per_1000.value)


def test_labels_may_be_partly_blank_or_of_one_class_but_not_unknown(found):
    X, y = later(300)
    assert (
        evaluate(found, X, np.where(np.arange(300) < 100, "NA", np.char.upper(y))).labelled_rows
        == 200
    )
    assert evaluate(found, X[:20], ["good"] * 20).scores is None
    assert evaluate(found, X[:1], y[:1]).status == "ok"
    with pytest.raises(InputError, match="'maybe', which is no class"):
        evaluate(found, X, np.where(y == "bad", "maybe", y))


def test_a_label_with_a_full_stop_is_its_class(found):
    X, y = later(300)
    typed = np.where(np.arange(300) % 2, np.char.add(y, "."), y)
    assert evaluate(found, X, typed).scores == evaluate(found, X, y).scores


@pytest.mark.parametrize("held_mb", ["256", "0.02"])
def test_the_command_agrees_with_python_and_can_fail_a_job(found, monkeypatch, held_mb):
    monkeypatch.setenv("LOPSIDED_HOLD_MB", held_mb)
    X, y = later()
    X["income"] *= 12
    found.model.save("m")
    X.assign(outcome=y).to_csv("later.csv", index=False)
    given = "evaluate", "m", "later.csv", "--target", "outcome", "--by", "sex"
    done, expected = run(*given, "--json"), evaluate("m", X, y, by="sex").to_dict()
    assert done.status == 0 and expected["status"] == "drifted"
    for key in ("status", "reasons", "rows"):
        assert json.loads(done.output)[key] == expected[key]
    for key in ("drift", "by_period", "by_group", "checks"):
        pd.testing.assert_frame_equal(
            *(pd.json_normalize(x[key]) for x in (json.loads(done.output), expected))
        )
    assert [run(*given, "--fail-on", level).status for level in ("drifted", "degraded")] == [3, 0]


def test_its_page_keeps_text_as_text_and_fits_a_phone(found, tmp_path):
    X, y = later()
    X["sex"] = X.sex.replace("f", "<img src=x>")
    found.model.save("m")
    X.assign(outcome=y, home="</td><script>alert(1)</script>").to_csv("later.csv", index=False)
    run("evaluate", "m", "later.csv", "--target", "outcome", "--by", "sex", "--output", "e.html")
    seen = in_browser(
        Path("e.html").read_text("utf-8"),
        """{
            elements: document.querySelectorAll("script, img").length,
            text: document.body.innerText,
            overflow: document.documentElement.scrollWidth - document.documentElement.clientWidth,
        }""",
        tmp_path,
        width=360,
    )
    assert not seen["elements"] and seen["overflow"] <= 0
    assert "<img src=x>" in seen["text"] and "'home' has moved" in seen["text"]


def test_an_older_model_is_checked_by_its_ranges_and_says_so():
    path, loans = (
        Path(__file__).parents[1] / "model/version_2.lopsided",
        lopsided.datasets.make_loans(400),
    )
    checked = evaluate(path, loans.with_columns(income=loans["income"] * 1000), loans["status"])
    assert checked.status != "ok" and "'income'" in " ".join(checked.reasons)
    assert "older format" in " ".join(checked.notes) and checked.scores is not None
    assert "Average precision" in str(checked)

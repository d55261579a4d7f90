"""Another rule without training, and queues of a fixed length."""

import json

import numpy as np
import polars as pl
import pytest

import lopsided
from lopsided.exceptions import InputError, ParameterError
from lopsided.model import TableClassifier
from tests.cli.running import run
from tests.model.test_explaining import applications

NEW, TRUTH = applications(40_000, seed=1)
IS_BAD = TRUTH == "bad"


@pytest.fixture(scope="module")
def found():
    return lopsided.compare(*applications(6000), samplers=[], diagnosis=False)


@pytest.fixture(scope="module")
def priced():
    costs = {"miss_cost": "income", "false_alarm_cost": 4000}
    return lopsided.compare(*applications(6000), **costs, learners="logistic", samplers=[])


def real(model, miss=None, alarm=None):
    flagged = model.predict(NEW) == "bad"
    figures = {
        "flagged_per_1000": 1000 * flagged.mean(),
        "recall": flagged[IS_BAD].mean(),
        "precision": IS_BAD[flagged].mean(),
    }
    if miss is not None:
        figures["cost"] = np.where(IS_BAD, miss * ~flagged, alarm * flagged).mean()
    return figures


@pytest.mark.parametrize(
    "rule",
    [{"threshold": 0.3}, {"capacity": 0.05}, {"min_recall": 0.8}, {"min_precision": 0.35}],
    ids=str,
)
def test_a_new_rule_does_what_it_promises(found, rule):
    model = found.model.with_rule(**rule)
    for name, value in real(model).items():
        assert model.promise_[name].value == pytest.approx(value, rel=0.15)
    ((kind, level),) = rule.items()
    if kind == "capacity":
        assert 0.95 * level < model.promise_["flagged_per_1000"].value / 1000 <= level + 1e-9
    elif kind != "threshold":
        assert level - 1e-9 <= model.promise_[kind[4:]].value < level + 0.03
    assert np.array_equal(model.predict_proba(NEW[:99]), found.model.predict_proba(NEW[:99]))
    assert found.model.promise_["recall"] == found.promise.scores.recall


def test_a_thresholds_figures_are_those_of_the_folds(found):
    tested, promise = found.out_of_fold(), found.model.with_rule(threshold=0.25).promise_
    flagged, is_bad = tested.probability >= 0.25, tested.label == "bad"
    assert promise["recall"].value == pytest.approx(flagged[is_bad].mean())
    assert promise["precision"].value == pytest.approx(is_bad[flagged].mean())


def test_costs_can_be_given_later_and_changed_one_at_a_time(found):
    model = found.model.with_rule(miss_cost=9, false_alarm_cost=3).with_rule(false_alarm_cost=1)
    assert np.array_equal(model.predict(NEW) == "bad", model.predict_proba(NEW)[:, 0] > 0.1)
    assert model.promise_["cost"].value == pytest.approx(real(model, 9, 1)["cost"], rel=0.1)


def test_costs_by_row_rank_a_capacity_by_what_it_saves(priced):
    model = priced.model.with_rule(capacity=0.03)
    figures = real(model, NEW.income, 4000)
    assert model.threshold is None and figures["flagged_per_1000"] == pytest.approx(30, rel=0.2)
    assert model.promise_["cost"].low < figures["cost"] < model.promise_["cost"].high


def test_a_cost_column_that_training_did_not_price_decides_but_promises_no_counts(found):
    model = found.model.with_rule(miss_cost="Income", false_alarm_cost=4000)
    risk = model.predict_proba(NEW)[:, 0]
    assert np.array_equal(model.predict(NEW) == "bad", risk * NEW.income > (1 - risk) * 4000)
    assert set(model.promise_) == {"average_precision", "roc_auc"}


@pytest.mark.parametrize(
    ("rule", "words"),
    [
        ({}, "Give a `threshold`"),
        ({"threshold": 0.2, "capacity": 0.1}, "only one"),
        ({"miss_cost": "income"}, "needs both"),
        ({"miss_cost": "salary", "false_alarm_cost": 1}, "no column 'salary'"),
        ({"miss_cost": "home", "false_alarm_cost": 1}, "holds no numbers"),
        ({"threshold": 7}, "at most 1"),
    ],
)
def test_a_rule_that_cannot_be_is_refused(found, rule, words):
    with pytest.raises((InputError, ParameterError), match=words):
        found.model.with_rule(**rule)


def test_a_model_without_a_comparison_takes_a_threshold_but_no_limit():
    model = TableClassifier().fit(*applications(500))
    assert model.with_rule(threshold=0.2).threshold == 0.2 and model.promise_ == {}
    with pytest.raises(InputError, match="needs the scores of a comparison"):
        model.with_rule(capacity=0.1)


def test_the_command_retunes_and_a_file_never_contradicts_itself(found):
    found.model.save("a")
    done = run("retune", "a", "--output", "b", "--min-recall", "80%", "--json")
    saved = lopsided.load_model("b")
    assert json.loads(done.output)["promise"]["recall"]["value"] == saved.promise_["recall"].value
    assert saved.promise_ == found.model.with_rule(min_recall=0.8).promise_
    assert (saved.made_, saved.data_hash_) == (found.model.made_, found.model.data_hash_)
    saved.set_params(threshold=0.6).save("c")
    assert lopsided.load_model("c").promise_ == found.model.with_rule(threshold=0.6).promise_
    assert "above 0.1" in run("retune", "a", "--output", "d", "--miss-cost", 9).output
    assert run("retune", "a", "--output", "a", "--threshold", 0.5).status == 1


@pytest.mark.parametrize("held_mb", ["256", "0.01"])
@pytest.mark.parametrize(("top", "count"), [("50", 50), ("2.5%", 75), ("9999", 3000)])
def test_a_queue_is_filled_and_capped_among_ties_and_blocks(
    priced, monkeypatch, held_mb, top, count
):
    monkeypatch.setenv("LOPSIDED_HOLD_MB", held_mb)
    new = NEW.iloc[np.arange(3000) % 430]
    new.to_csv("new.csv", index=False)
    priced.model.save("m")
    done = run("predict", "m", "new.csv", "--output", "out.parquet", "--top", top)
    assert done.status == 0 and ("block(s)" in done.errors) == (held_mb != "256")
    out = pl.read_parquet("out.parquet")
    risk, flagged = out["probability"].to_numpy(), (out["prediction"] == "bad").to_numpy()
    saved = (risk * new.income - (1 - risk) * 4000).to_numpy()
    assert (
        flagged.sum() == count and saved[flagged].min() >= saved[~flagged].max(initial=-1e9) - 1e-6
    )
    assert sorted(out["queue"].drop_nulls()) == list(range(1, count + 1))
    assert (priced.model.predict(new, top=count) == "bad").sum() == count

"""Contributions against brute-force Shapley values, and what is made of them."""

import sys
from dataclasses import replace
from itertools import combinations
from math import comb
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy.special import logit
from sklearn.naive_bayes import GaussianNB

import lopsided
from lopsided.exceptions import InputError
from lopsided.model import TableClassifier
from lopsided.model._learners.boosting import Boosting
from lopsided.model._learners.forest import fit_forest
from lopsided.model._predictors import LEAF
from lopsided.model._rows import Sample
from lopsided.model._shapley import TreeShapley
from tests.cli.running import run


def applications(rows=2500, seed=0):
    random = np.random.default_rng(seed)
    X = pd.DataFrame(
        {
            "debt_ratio": random.random(rows).round(2),
            "income": random.lognormal(10, 0.5, rows).round(),
            "home": random.choice(["own", "rent", "family"], rows),
            "branch": random.choice([f"b{at}" for at in range(80)], rows),
            "noise": np.where(random.random(rows) < 0.1, np.nan, random.normal(size=rows)),
        }
    )
    odds = np.exp(6 * X.debt_ratio + 1.2 * (X.home == "rent") - 6.5)
    return X, np.where(random.random(rows) < odds / (1 + odds), "bad", "good")


def worth(trees, usual, row, is_known):
    """The mean score where only some columns are known, by walking both ways at the others."""

    def below(node, rows):
        if (column := trees.feature[node]) == LEAF:
            return trees.values[trees.left[node]].sum()
        left = usual[rows, column] <= trees.threshold[node]
        share = left.mean() if len(rows) else 0.5
        share = float(row[column] <= trees.threshold[node]) if is_known[column] else share
        sides = (share, trees.left[node], rows[left]), (1 - share, trees.right[node], rows[~left])
        return sum(weight * below(child, own) for weight, child, own in sides if weight)

    return sum(below(root, np.arange(len(usual))) for root in trees.roots)


def shapley_values(game, count):
    def gain(player, others):
        return game((*others, player)) - game(others)

    return [
        sum(
            gain(player, others) / count / comb(count - 1, size)
            for size in range(count)
            for others in combinations(set(range(count)) - {player}, size)
        )
        for player in range(count)
    ]


@pytest.mark.parametrize("seed", range(6))
def test_trees_get_their_brute_force_shapley_values(seed):
    random = np.random.default_rng(seed)
    X = random.normal(size=(300, 5)).astype(np.float32)
    sample = Sample(X, (X[:, 0] * X[:, 1] + X[:, 2] + random.normal(size=300) > 1).astype(int))
    if seed % 2:
        trees = fit_forest(sample, seed, trees=1, leaf=3)
    else:
        trees = Boosting(sample, seed, rounds=3, rate=0.5, leaves=12, least_rows=2).predictor()
    # Few usual rows leave some leaves empty, and one player has two columns.
    usual, players, found = X[:60], np.array([0, 1, 2, 3, 1]), np.zeros((70, 4))
    shapley = TreeShapley(trees.among(usual), players)
    shapley.add(X[-70:], np.ones((70, 1)), found)
    assert shapley.expected == pytest.approx(trees.scores(usual).mean())
    for row, values in zip(X[[-70, -1]], found[[0, -1]], strict=True):
        expected = shapley_values(
            lambda known, row=row: worth(trees, usual, row, np.isin(players, known)), 4
        )
        assert values == pytest.approx(expected, abs=1e-10)


@pytest.mark.parametrize("learner", ["logistic", "additive"])
def test_an_additive_model_gets_the_shapley_values_of_its_own_predictions(learner):
    X, y = applications(400)
    X = X.drop(columns="branch")
    model = TableClassifier([(learner, "none")]).fit(X, y)

    def game(known):
        mixed = X.assign(**{X.columns[at]: X.iloc[7, at] for at in known})
        return logit(model.predict_proba(mixed)[:, 0]).mean()

    with pytest.warns(lopsided.model.DriftWarning):
        expected = shapley_values(game, 4)
    assert model.explain(X)[7].values == pytest.approx(expected, abs=1e-6)


@pytest.fixture(scope="module")
def found():
    return lopsided.compare(*applications(), miss_cost=8, false_alarm_cost=1)


def adds_up(model, X):
    explained, code = model.explain(X), list(model.classes_).index(model.positive_)
    total = explained.base_values + explained.values.sum(axis=1)
    return total == pytest.approx(logit(model.predict_proba(X)[:, code]), abs=1e-6)


def test_the_recommended_models_contributions_add_up_after_saving_too(found, tmp_path):
    new = applications(150, seed=1)[0]
    found.model.save(tmp_path / "m")
    saved = lopsided.load_model(tmp_path / "m")
    assert adds_up(found.model, new) and saved.explain(new).feature_names == list(new)
    assert saved.explain(new).values == pytest.approx(found.model.explain(new).values)
    assert saved.explain(new[:1]).values == pytest.approx(saved.explain(new).values[:1], abs=1e-6)
    assert saved.drivers_ == found.drivers


@pytest.mark.parametrize(
    "member", [("forest", "none"), ("boosting", "under-ensemble"), ("logistic", "pca")]
)
@pytest.mark.parametrize("classes", [2, 3])
def test_other_members_and_more_classes_add_up(member, classes):
    X, y = applications(600)
    y = np.where((classes > 2) & (X.income > 30_000), "rich", y)
    X["note"] = [
        f"{'late again' if each == 'bad' else 'fine'} call {at}" for at, each in enumerate(y)
    ]
    model = TableClassifier([member, ("logistic", "none")], text=["note"]).fit(X, y)
    assert adds_up(model, X[:70]) and model.explain(X[:1]).feature_names[-1] == "note"


def test_planted_drivers_come_first_with_their_effects(found):
    assert [each.column for each in found.drivers[:2]] == ["debt_ratio", "home"]
    effects = [each.log_odds for each in found.drivers[0].effects]
    assert np.corrcoef(effects, np.arange(len(effects)))[0, 1] > 0.95
    assert max(found.drivers[1].effects, key=lambda each: each.log_odds).value == "rent"
    assert found.to_dict()["drivers"][0]["column"] == "debt_ratio"


def test_reasons_are_the_cells_that_raise_the_score_most(found):
    new = applications(200, seed=1)[0]
    reasons, values = found.model.reasons(new, 6), found.model.explain(new).values
    for row in range(len(new)):
        named = [each.partition(" = ")[0] for each in reasons[row] if each]
        assert named == [
            new.columns[at] for at in np.argsort(-values[row]) if values[row, at] > 1e-6
        ]
    worst = int(new.debt_ratio.argmax())
    assert reasons[worst, 0] == f"debt_ratio = {new.debt_ratio[worst]:g}"
    assert "home = rent" in reasons


def test_a_reason_is_never_a_formula():
    X, y = applications(600)
    X = X.rename(columns={"debt_ratio": "=cmd|x", "home": "@home"})
    TableClassifier().fit(X, y).save("m")
    X.to_csv("new.csv", index=False)
    assert run("predict", "m", "new.csv", "--output", "out.csv", "--reasons", 2).status == 0
    cells = pl.read_csv("out.csv").select("reason_1", "reason_2").unpivot()["value"].drop_nulls()
    assert cells.str.contains("=cmd", literal=True).any()
    assert not cells.str.contains("^[=@+-]").any()


def test_a_caller_who_has_shap_gets_its_class(found, monkeypatch):
    def record(*parts, **named):
        return SimpleNamespace(parts=parts, **named)

    monkeypatch.setitem(sys.modules, "shap", SimpleNamespace(Explanation=record))
    new = applications(5, seed=1)[0]
    explained = found.model.explain(new)
    assert explained.parts[0].shape == (5, 5) and explained.display_data[0, 2] == new.home[0]


@pytest.mark.parametrize("learner", ["kernel", GaussianNB()])
def test_a_model_that_cannot_explain_says_why(learner):
    X, y = applications(400)
    model = TableClassifier([(learner, "none")]).fit(X, y)
    assert model.drivers_ == ()
    with pytest.raises(InputError, match="kernel model or a learner of your own"):
        model.explain(X)


def test_an_older_model_explains_if_its_members_allow_it():
    folder = Path(__file__).parent
    first, second = (lopsided.load_model(folder / f"version_{n}.lopsided") for n in (1, 2))
    loans = lopsided.datasets.make_loans(50, random_state=3)
    with pytest.raises(InputError, match="cannot be explained exactly"):
        second.explain(loans)
    plain = [each for each in first._fitted.members if each.projection is None]
    fitted = replace(first._fitted, members=plain, calibration=np.full((1, len(plain) + 1), 0.2))
    assert adds_up(first._adopt(fitted), loans)

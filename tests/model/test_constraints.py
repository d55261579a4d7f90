"""Directions and scorecards."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy.special import logit
from sklearn.naive_bayes import GaussianNB

from lopsided import compare, load_model
from lopsided.exceptions import InputError

pytestmark = pytest.mark.filterwarnings("ignore::lopsided.model.DriftWarning")


def table(rows=2500):
    """Every effect has a bump that goes against the direction to be set."""
    rng = np.random.default_rng(0)
    X = pd.DataFrame(
        {
            "debt": rng.integers(0, 40, rows).astype(float),
            "income": rng.uniform(1, 9, rows),
            "age": rng.uniform(20, 70, rows),
            "opened": np.datetime64("2020-01-01") + rng.integers(0, 900, rows).astype("m8[D]"),
            "owns": rng.random(rows) < 0.4,
            "region": rng.choice(list("abcdefghij"), rows),
        }
    )
    odds = X["debt"] / 15 + 1.5 * (X["debt"] % 3 == 0) + np.sin(2 * X["income"]) - X["income"] / 4
    odds += (
        X["debt"] / X["age"]
        + X["owns"]
        + (X["region"] < "d")
        + np.sin(X["opened"].dt.day_of_year / 58)
    )
    X.loc[rng.random(rows) < 0.1, "age"] = np.nan
    return X, (odds + rng.logistic(size=rows) > 4.5).to_numpy()


@pytest.mark.parametrize("labels", [("no", "yes"), ("paid", "default")])
def test_directions_hold_for_the_whole_model(labels):
    X, y = table()
    options = {"increasing": ["debt", "opened"], "decreasing": "income", "time": "none"}
    found = compare(X, np.array(labels)[y.astype(int)], **options, diagnosis=False)
    assert not [each for each in found.candidates if each.status == "failed"]
    column = found.model.classes_.tolist().index(labels[1])
    days = np.datetime64("2019-06-01") + np.arange(0, 1500, 30).astype("m8[D]")
    for name, rising in (
        ("debt", np.arange(-5, 45)),
        ("income", np.linspace(12, 0, 50)),
        ("opened", days),
    ):
        grid = X[:60].loc[np.arange(60).repeat(50)].assign(**{name: np.tile(rising, 60)})
        steps = np.diff(found.model.predict_proba(grid)[:, column].reshape(60, 50))
        assert steps.min() >= -1e-12 and (name == "opened" or steps.max() > 0.01)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"increasing": "region"}, "no order"),
        ({"increasing": "debt", "decreasing": "debt"}, "in both"),
        ({"increasing": "debt", "drop": "debt"}, "no feature"),
        ({"increasing": "debt", "learners": "forest"}, "cannot keep a direction"),
        ({"increasing": "debt", "learners": [GaussianNB()]}, "cannot keep a direction"),
    ],
)
def test_a_direction_that_cannot_hold_is_refused(options, message):
    X, y = table(400)
    with pytest.raises(InputError, match=message):
        compare(X, y, **{"diagnosis": False, "samplers": []} | options)


def applies(value, cell):
    if pd.isna(cell) or value == "blank":
        return pd.isna(cell) and value == "blank"
    if isinstance(cell, str | bool):
        return str(cell).lower() in value.split(", ")
    low, high = (re.search(f"{word} ([^,]+)", value) for word in ("over", "up to"))
    return (not low or cell > float(low[1])) and (not high or cell <= float(high[1]))


@pytest.mark.parametrize("positive", [True, False])
def test_a_scorecard_adds_up_to_the_models_log_odds(positive, tmp_path):
    X, y = table()
    X = X.drop(columns="opened")
    found = compare(X, y, positive=positive, learners="additive", samplers=[], diagnosis=False)
    found.model.save(tmp_path / "m")
    card = load_model(tmp_path / "m").scorecard().rows()
    expected = logit(found.model.predict_proba(X[:200])[:, int(positive)])
    for row, log_odds in zip(X[:200].to_dict("records"), expected, strict=True):
        total = card[0][3]
        for name in {line[0] for line in card[1:]}:
            lines = [line for line in card if line[0] == name]
            total += next((x for x in lines if applies(x[1], row[name])), lines[-1])[3]
        assert total == pytest.approx(log_odds, abs=1e-5)
    assert "Scorecard" in str(found) and "The scorecard" in found._repr_html_()

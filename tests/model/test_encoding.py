"""What real tables hold: many levels, codes, pairs, ratios, text, vectors and sparse columns."""

import gzip

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.special import expit
from sklearn.metrics import average_precision_score

from lopsided import compare, load_model
from lopsided.exceptions import InputError
from lopsided.model import TableClassifier
from lopsided.model._encoding.crossfit import CrossFit

pytestmark = pytest.mark.filterwarnings("ignore::lopsided.model.DriftWarning")
QUICK = {"learners": "boosting", "samplers": [], "diagnosis": False}
ROWS = 12_000


@given(st.integers(0, 10**6), st.booleans())
def test_a_row_is_encoded_from_other_groups_and_earlier_rows_only(seed, in_time):
    rng = np.random.default_rng(seed)
    groups, levels, times = rng.integers(0, [[40], [3], [50]], (3, 80))
    cross = CrossFit.of(groups, times if in_time else None, seed)
    seen = np.column_stack(list(cross.sums(levels, *np.eye(80)))) > 0
    starts = np.array([times[groups == group].min() for group in groups])
    assert not (seen & (groups[:, None] == groups)).any()
    assert not (seen & (levels[:, None] != levels)).any()
    assert not in_time or not (seen & (starts[:, None] <= starts)).any()
    assert seen.sum() > (levels[:, None] == levels).sum() / 4


def merchants(rng):
    shop = rng.integers(0, 600, ROWS)
    return {"merchant": [f"m{at}" for at in shop]}, 3.5 * (rng.random(600) < 0.06)[shop]


def codes(rng):
    code = rng.integers(0, 300, ROWS)
    return {"mcc": 1000 + 7 * code}, 1.5 * rng.normal(size=300)[code]


def pairs(rng):
    one, other = rng.integers(0, 18, (2, ROWS))
    cells = {"shop": [f"s{at}" for at in one], "item": [f"i{at}" for at in other]}
    return cells, 1.5 * rng.normal(size=(18, 18))[one, other]


def ratio(rng):
    income = rng.lognormal(10, 1.5, ROWS)
    burden = rng.uniform(0.4, 0.6, ROWS)
    return {"income": income, "debt": income * burden}, 3.5 * (burden > 0.58) + np.log(
        income / 22e3
    ) / 4


def text(rng):
    words = rng.integers(0, 400, (ROWS, 7))
    notes = [
        " ".join(f"word{chr(97 + at % 20)}{chr(97 + at // 20)}" for at in row) for row in words
    ]
    return {"notes": notes}, 3.0 * (words < 5).any(axis=1)


def vectors(rng):
    cells = rng.normal(size=(ROWS, 24))
    return {"embedding": list(cells)}, cells.sum(axis=1) / 3


def made(kind):
    rng = np.random.default_rng(0)
    cells, odds = kind(rng)
    X = pd.DataFrame(cells).assign(size=rng.normal(size=ROWS))
    return X, (rng.random(ROWS) < expit(odds - 3.5)).astype(int), odds


@pytest.mark.parametrize("kind", [merchants, codes, pairs, ratio, text, vectors])
def test_the_signal_is_learned_promised_saved_and_made_again(kind, tmp_path):
    X, y, odds = made(kind)
    found, new = compare(X[:8000], y[:8000], **QUICK), X[8000:]
    given = found.model.predict_proba(new)
    reached, best = (average_precision_score(y[8000:], x) for x in (given[:, 1], odds[8000:]))
    assert reached > 0.72 * best
    assert found.promise.scores.average_precision.value == pytest.approx(reached, rel=0.3)
    found.model.save(tmp_path / "m")
    for other in (
        load_model(tmp_path / "m"),
        TableClassifier(**found.recipe).fit(X[:8000], y[:8000]),
    ):
        np.testing.assert_array_equal(other.predict_proba(new), given)
    np.testing.assert_allclose(found.model.predict_proba(pl.from_pandas(new[:1])), given[:1], 1e-6)
    assert b"worda" not in gzip.decompress((tmp_path / "m").read_bytes().partition(b"\n")[2])


@pytest.mark.parametrize("kind", [text, vectors])
def test_such_a_column_is_enough_by_itself(kind):
    X, y, _ = made(kind)
    found = compare(X.drop(columns="size")[:3000], y[:3000], learners="logistic", samplers="smote")
    assert found.promise.scores.roc_auc.value > 0.7


def test_vectors_of_another_length_are_refused():
    X, y, _ = made(vectors)
    model = TableClassifier([("logistic", "none")]).fit(X[:500], y[:500])
    assert model.predict_proba({"embedding": None, "size": 0}).shape == (1, 2)
    with pytest.raises(InputError, match="vectors of 2 numbers, but in training they had 24"):
        model.predict({"embedding": [1.0, 2.0], "size": 0})


def test_text_that_tells_nothing_or_everything_is_left_out():
    X, y, _ = made(text)
    closing = np.where(y == 1, "closed as fraud ", "paid in full ") + X["notes"].to_numpy()[::-1]
    X = X.assign(remarks=X["notes"].to_numpy()[::-1], closing=closing)[:3000]
    found = compare(X, y[:3000], **QUICK)
    reasons = {each.name: each.reason for each in found.left_out}
    assert "tell nothing" in reasons.pop("remarks") and "give the label away" in reasons.pop(
        "closing"
    )
    assert not reasons and dict(found.model.columns_) == {"size": "numeric", "notes": "text"}


def test_a_useless_category_of_many_levels_is_no_signal():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"shop": rng.integers(0, 2500, 8000).astype(str), "x": rng.normal(size=8000)})
    assert compare(X, rng.random(8000) < 0.05, samplers=[], diagnosis=False).verdict == "no_signal"


def test_a_wide_sparse_table_stays_sparse(tmp_path):
    rng = np.random.default_rng(0)
    X = sparse.random(5000, 2000, density=0.01, format="csr", random_state=rng)
    y = (X @ rng.normal(size=2000) + 0.3 * rng.logistic(size=5000) > 2.5).astype(int)
    found = compare(X[:4000], y[:4000], **QUICK)
    assert len(found.model._fitted.features) == 100
    found.model.save(tmp_path / "m")
    given = load_model(tmp_path / "m").predict_proba(X[4000:])
    assert average_precision_score(y[4000:], given[:, 1]) > 2.5 * y.mean()
    np.testing.assert_allclose(found.model.predict_proba(X[4000:4005].toarray()), given[:5], 1e-5)

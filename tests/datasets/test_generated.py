import numpy as np
import polars as pl
import pytest
from sklearn.datasets import load_iris
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.metrics import roc_auc_score

from lopsided.datasets import make_example, make_imbalance, make_loans
from lopsided.exceptions import ParameterError


@pytest.mark.parametrize(
    ("kind", "rare", "common"),
    [
        ("separate", (26, 2, 1), (474, 4, 0)),
        ("overlap", (26, 15, 7), (474, 41, 2)),
        ("noise", (40, 9, 15), (460, 38, 2)),
        ("subclusters", (27, 1, 2), (473, 10, 0)),
    ],
)
def test_examples_have_their_known_count_overlap_and_noise(kind, rare, common):
    X, y = make_example(kind)
    neighbors = np.linalg.norm(X[:, None] - X, axis=2).argsort(axis=1)[:, 1:4]
    alike = (y[neighbors] == y[:, None]).sum(axis=1)
    for own, expected in [(alike[y == 0], rare), (alike[y == 1], common)]:
        assert (len(own), np.isin(own, [1, 2]).sum(), (own == 0).sum()) == expected


def test_an_unknown_example_lists_the_known_ones():
    with pytest.raises(ParameterError, match="subclusters"):
        make_example("other")


def test_loans_are_repeatable_and_untidy_in_the_stated_ways():
    loans = make_loans(2000)
    assert loans.equals(make_loans(2000))
    assert not loans.equals(make_loans(2000, random_state=1))
    assert [column.name for column in loans if column.has_nulls()] == ["income", "years_employed"]
    assert loans["loan_id"].is_unique().all()
    assert loans.schema["application_date"] == pl.Date
    assert (loans["status"] == "default").mean() == 0.04
    assert (loans["interest"] / loans["amount"]).is_between(0.03, 1).all()


def test_loans_have_a_real_but_imperfect_signal_and_no_leak():
    loans = make_loans()
    y = (loans["status"] == "default").to_numpy()
    ranks = loans.drop("status").select(pl.all().rank("dense").fill_null(0)).to_numpy()
    assert all(0.2 < roc_auc_score(y, column) < 0.8 for column in ranks.T)
    model = HistGradientBoostingClassifier(max_iter=40, max_depth=3, random_state=0)
    model.fit(ranks[:14_000], y[:14_000])
    assert 0.75 < roc_auc_score(y[14_000:], model.decision_function(ranks[14_000:])) < 0.92


def test_make_imbalance_keeps_whole_rows_in_the_numbers_asked(capsys):
    X, y = load_iris(return_X_y=True, as_frame=True)
    X_kept, y_kept = make_imbalance(
        X, y, sampling_strategy=lambda y, rows: {0: rows}, rows=7, random_state=0, verbose=True
    )
    assert np.bincount(y_kept).tolist() == [7, 50, 50]
    assert X_kept.equals(X.loc[y_kept.index])
    assert "{0: 7, 1: 50, 2: 50}" in capsys.readouterr().out


@pytest.mark.parametrize("strategy", [None, "auto", {0: 51}, {0: -1}, lambda y: 3])
def test_make_imbalance_refuses_impossible_counts(strategy):
    with pytest.raises(ValueError, match=r"sampling_strategy|Class 0"):
        make_imbalance(*load_iris(return_X_y=True), sampling_strategy=strategy)

import numpy as np
import polars as pl
import pytest

from benchmarks import planted
from lopsided.datasets import make_loans
from lopsided.diagnosis import diagnose
from tests.diagnosis.tables import blobs, finding, serious
from tests.support import shared_file


@pytest.mark.parametrize("cause", planted.CAUSES)
def test_the_planted_cause_is_named(cause):
    results = list(planted.trials(planted.SHAPES["held-out"], 14, 77, [cause]))
    missed = [(named, table) for _, named, table in results if named != {cause} - {"none"}]
    assert len(missed) <= (3 if cause == "overlap" else 2), missed


def test_flipped_labels_are_the_suspicious_rows():
    X, y = blobs()
    y[:8], y[-8:] = 0, 1
    found = diagnose(X, y)
    assert serious(found) == {"noise"}
    suspects = found.suspicious_rows(30)
    flipped = {*range(8), *range(1092, 1100)}
    assert len({each.row for each in suspects} ^ flipped) <= 2
    assert all(each.label == y[each.row] for each in suspects)
    assert "a wrong label" in suspects[0].reason


def test_far_rows_are_outliers_and_not_noise():
    X, y = blobs()
    X[:4] = np.eye(4) * [-30, 40, -50, 60]
    found = diagnose(X, y)
    assert serious(found) == {"outliers"}
    assert (found.classes[0].outliers, found.classes[0].misplaced) == (4, 0)
    assert [each.row for each in found.suspicious_rows()] == [3, 2, 1, 0]


def test_clusters_come_with_sizes_and_columns():
    X, y = blobs()
    X[:30, 2] += 12
    found = diagnose(X, y)
    assert found.classes[0].cluster_sizes == (70, 30)
    assert finding(found, "subclusters").columns == ("x2",)
    assert found.row_table()["cluster"][:100].to_list() == [1] * 30 + [0] * 70


def test_whole_numbers_make_no_clusters():
    X, y = blobs(rare=400, width=2)
    assert diagnose((X * 1.5).round(), y).classes[0].clusters == 1


@pytest.mark.parametrize("shift", [-1, 1])
def test_a_class_that_sticks_out_of_another_overlaps_it(shift):
    y = (np.arange(3000) < 150).astype(int)
    X = np.random.default_rng(0).exponential(size=(3000, 3))
    X[:, 0] += shift * y
    assert serious(diagnose(X, y)) == {"overlap"}


def test_another_rare_class_is_examined_and_can_be_the_positive():
    X, y = blobs(common=2000)
    y[-200:] = 2
    found = diagnose(X, y)
    assert (found.positive, finding(found, "overlap").label) == (1, 2)
    assert diagnose(X, y, positive=2).positive == 2


@pytest.mark.parametrize("kind", ["number", "flag", "category", "blank"])
def test_leaks(kind):
    X, y = blobs(gap=1.5)
    rng = np.random.default_rng(1)
    leak = {
        "number": y + rng.normal(0, 0.05, len(y)),
        "flag": y == 1,
        "category": np.char.add(np.where(y, "lost", "kept"), rng.choice(list("abc"), len(y))),
        "blank": np.where(y, np.nan, rng.normal(size=len(y))),
    }[kind]
    first = diagnose(pl.DataFrame(X).with_columns(after=leak), y).findings[0]
    assert (first.code, first.severity, first.columns) == ("leakage", "high", ("after",))


def test_one_good_measurement_is_no_alarm():
    X, y = blobs(gap=0)
    X[:, 0] += 7 * y
    found = diagnose(X, y)
    assert not serious(found)
    assert finding(found, "leakage").severity == "info"


def test_blanks_that_predict_the_label():
    X, y = blobs(gap=1)
    X[:45, 1] = X[::20, 2] = np.nan
    assert finding(diagnose(X, y), "informative_blanks").columns == ("x1",)


def test_duplicates_are_counted_without_ids():
    X, y = blobs()
    X[10:20], X[-3:] = X[:10], X[50:53]
    found = diagnose(np.column_stack([np.arange(len(y)), X]), y)
    assert found.measures["duplicate_rows"] == 10
    assert "6 rows equal to a row with a conflicting label" in finding(found, "duplicates").message
    assert finding(found, "id_columns").columns == ("x0",)


def _outline(found):
    measures = [(each.cluster_sizes, each.misplaced, each.outliers) for each in found.classes]
    return [(each.code, each.severity, each.columns) for each in found.findings], measures


@pytest.mark.parametrize("cause", [*planted.CAUSES, "loans"])
def test_units_order_and_spelling_change_nothing(cause):
    rng = np.random.default_rng(5)
    if cause == "loans":
        loans = make_loans(6000)
        X, y = loans.drop("status"), (loans["status"] == "default").to_numpy()
        changed = X.with_columns(pl.col("income") / 1000, pl.col("rate") * 1.8 + 32)
    else:
        table = planted.plant(cause, planted.SHAPES["tuning"]["lognormal"], rng)
        X, y = table.X, table.y
        changed = X * 10 ** rng.uniform(-4, 4, X.shape[1])
    order = rng.permutation(len(y))
    first, second = diagnose(X, y), diagnose(changed[order], np.where(y, "a", "b")[order])
    assert _outline(first) == _outline(second)
    assert first.classes[0].corrected_overlap == pytest.approx(second.classes[0].corrected_overlap)


@pytest.mark.parametrize(
    ("name", "target", "code", "columns"),
    [
        ("lending_club_status", "loan_status", "leakage", {"balance", "paid_principal"}),
        ("stroke", "stroke", "id_columns", {"id"}),
        ("stroke", "stroke", "informative_blanks", {"bmi"}),
        ("telco_churn", "Churn", "id_columns", {"customerID"}),
    ],
)
def test_known_faults_of_public_tables(name, target, code, columns):
    table = pl.read_parquet(shared_file(f"tables/{name}.parquet"))
    assert columns <= set(finding(diagnose(table.drop(target), table[target]), code).columns)


def test_copies_are_serious_unless_chance_explains_them():
    X, y = blobs(width=2)
    assert finding(diagnose(X.round(), y), "duplicates").severity == "info"
    X[20:40] = X[:20]
    assert finding(diagnose(X, y), "duplicates").severity == "medium"

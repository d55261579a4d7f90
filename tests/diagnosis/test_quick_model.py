"""What the diagnosis learns from its out-of-fold model."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import average_precision_score, roc_auc_score, roc_curve

from lopsided import diagnose
from lopsided.diagnosis import SuspectRemover
from lopsided.diagnosis._skill import measure_skill
from lopsided.over_sampling import SMOTE
from tests.cli.running import run
from tests.diagnosis.tables import blobs, finding, serious


def customers(rows=5000, seed=0, leak=0.003):
    """Two kinds leave: new monthly customers, and those who call often."""
    random = np.random.default_rng(seed)
    X = pd.DataFrame(
        {
            "contract": random.choice(["monthly", "yearly", "two years"], rows),
            "tenure": random.integers(0, 60, rows),
            "calls": random.poisson(2, rows),
            "spend": random.lognormal(3, 1, rows).round(2),
            "age": random.normal(45, 12, rows).round(1),
        }
    )
    leaves = ((X.contract == "monthly") & (X.tenure < 8)) | (X.calls > 4)
    return X, (random.random(rows) < np.where(leaves, 0.98, leak)).astype(int)


def flipped(y, share, seed=1):
    random, noisy = np.random.default_rng(seed), y.copy()
    for side in (0, 1):
        noisy[random.choice(np.flatnonzero(y == side), round(share * y.sum()), False)] = 1 - side
    return noisy


def factor(found, code):
    return next(each for each in found.factors if each.code == code)


@pytest.mark.parametrize("seed", range(5))
def test_skill_agrees_with_scikit_learn(seed):
    random = np.random.default_rng(seed)
    y, weights = random.random(300) < 0.2, random.uniform(0.5, 2, 300)
    scores = (y + random.normal(size=300)).round(1)
    found = measure_skill(scores, y.astype(float), weights)
    alarms, recall, _ = roc_curve(y, scores, sample_weight=weights)
    assert found[:3] == pytest.approx(
        (
            average_precision_score(y, scores, sample_weight=weights),
            roc_auc_score(y, scores, sample_weight=weights),
            (1 - recall + alarms).min() / 2,
        )
    )


def test_a_table_that_a_model_separates_has_neither_noise_nor_overlap():
    assert not {"noise", "overlap"} & serious(diagnose(*customers(leak=0.001)))


def test_flipped_labels_are_counted_listed_and_explained():
    X, y = customers(leak=0)
    noisy = flipped(y, 0.15)
    found, wrong = diagnose(X, noisy), np.flatnonzero(noisy != y)
    assert "noise" in serious(found) and "overlap" not in serious(found)
    assert found.classes[0].wrongly_in == pytest.approx(0.15, abs=0.04)
    assert found.classes[0].wrongly_out == pytest.approx(0.16, abs=0.05)
    suspects = found.suspicious_rows(len(wrong))
    assert np.isin([each.row for each in suspects], wrong).mean() > 0.85
    assert [each.chance for each in suspects] == sorted((x.chance for x in suspects), reverse=True)
    callers = [each for each in suspects if X.calls[each.row] > 4 and not each.label]
    assert np.mean([each.columns[0] == "calls" for each in callers]) > 0.9
    assert f"'calls' = {X.calls[callers[0].row]}" in callers[0].reason
    assert found.row_table()["wrong_label_chance"].iloc[suspects[0].row] == suspects[0].chance


def test_noise_within_heavy_overlap_is_not_called_fine():
    found = factor(diagnose(*blobs(gap=0.8)), "noise")
    assert found.severity == "info" and "cannot be told from overlap" in found.message


def test_the_suspected_rows_can_be_dropped_in_python_and_by_command():
    X, y = customers(leak=0)
    noisy, sampler = flipped(y, 0.15), SuspectRemover(random_state=0)
    sampler.fit_resample(X, noisy)
    dropped = np.setdiff1d(np.arange(len(y)), sampler.sample_indices_)
    assert (noisy != y)[dropped].mean() > 0.85 and len(dropped) > 0.8 * (noisy != y).sum()
    X.assign(y=noisy).to_csv("t.csv", index=False)
    done = run(
        "resample", "t.csv", "--target", "y", "--method", "drop-suspects", "--output", "o.csv"
    )
    assert done.status == 0 and len(pd.read_csv("o.csv")) == len(sampler.sample_indices_)


def test_segments_are_the_planted_rules_and_hold_on_fresh_rows():
    (X, y), (new, truth) = customers(), customers(seed=1)
    found = diagnose(X, y)
    assert {frozenset(x.columns) for x in found.segments} == {
        frozenset(["calls"]),
        frozenset(["contract", "tenure"]),
    }
    assert "calls over 4" in [each.rule for each in found.segments]
    for each in found.segments:
        inside = each.mask(X)
        assert (each.rate, each.rows) == (pytest.approx(y[inside].mean()), inside.sum())
        assert each.share_of_rare == pytest.approx(y[inside].sum() / y.sum())
        assert truth[each.mask(new[new.columns[::-1]])].mean() == pytest.approx(each.rate, rel=0.1)
    in_none = ~np.any([each.mask(X) for each in found.segments], axis=0)
    assert found.measures["rare_in_no_segment"] == pytest.approx(y[in_none].sum() / y.sum())
    assert "different kinds" in finding(found, "subclusters").message


def test_noise_has_no_segments():
    assert not diagnose(*blobs(rare=200, width=10, gap=0)).segments


def test_the_learning_curve_rises_where_rows_are_short():
    random = np.random.default_rng(0)
    X = random.uniform(size=(3000, 4))
    y = np.sin(14 * X[:, 0]) * np.sin(14 * X[:, 1]) > 0.85
    found = diagnose(X, y)
    scores = [each.average_precision for each in found.learning_curve]
    assert scores == sorted(scores) and found.learning_curve[-1].rare_rows == y.sum()
    assert finding(found, "small_sample").gain > 0.03 and "small_sample" in serious(found)


def test_useless_columns_are_named_but_not_those_that_act_together():
    random = np.random.default_rng(0)
    X = pd.DataFrame(random.normal(size=(3000, 70))).add_prefix("c")
    y = X.c0 * X.c1 + X.c2 + 0.5 * random.normal(size=3000) > 2
    found = diagnose(X, y)
    assert len(found.idle_columns) > 55 and not {"c0", "c1", "c2"} & set(found.idle_columns)
    assert "dimensionality" in serious(found)


@pytest.mark.parametrize("code", [-999, 9999999, -1])
def test_codes_are_a_finding_and_no_cluster(code):
    X, y = blobs(rare=200, gap=8)
    X[:, 1] += 20
    X[::7, 1] = code
    found = diagnose(X, y)
    assert serious(found) == {"missing_codes"} and found.classes[0].clusters == 1
    assert f"{code} in 'x1'" in finding(found, "missing_codes").message


def test_a_wrong_unit_is_named_with_its_column_and_value():
    X, y = customers()
    X.loc[::100, "age"] *= 365
    found = diagnose(X, y)
    assert finding(found, "outliers").columns[0] == "age" and "outliers" in serious(found)
    assert "'age' = " in finding(found, "outliers").message
    assert found.row_table()["outlier"][::100].all()


def test_subjects_are_found_and_do_not_flatter_the_model():
    random = np.random.default_rng(0)
    traits, sick = random.normal(size=(400, 3)).round(2), random.random(400) < 0.15
    X = (
        pd.DataFrame(traits.repeat(6, axis=0))
        .add_prefix("t")
        .assign(pulse=random.normal(size=2400))
    )
    X, y = X.assign(patient_id=np.arange(400).repeat(6)), sick.repeat(6)
    found = diagnose(X, y)
    assert "repeated_subjects" in serious(found) and found.classes[0].roc_auc < 0.65
    assert diagnose(X, y, groups="none").classes[0].roc_auc > 0.85


def test_drift_and_resampling_are_reported():
    random = np.random.default_rng(0)
    X = pd.DataFrame(random.normal(size=(4000, 3)), columns=list("xzw"))
    y = X.x * np.linspace(2, -2, 4000) + random.normal(size=4000) > 2
    assert "drift" in serious(diagnose(X.assign(date=pd.date_range("2015", periods=4000)), y))
    assert diagnose(*SMOTE(random_state=0).fit_resample(X, y)).findings[0].code == "resampled"


def test_weights_reach_the_segments_and_the_scores():
    X, y = blobs(rare=300, gap=2)
    plain, rarer = diagnose(X, y), diagnose(X, y, prevalence=0.02)
    assert rarer.classes[0].average_precision < plain.classes[0].average_precision - 0.2
    weights, first = np.where(y, 0.02 / 300, 0.98 / 1000), rarer.segments[0]
    assert first.rate == pytest.approx(np.average(y, weights=weights * first.mask(X)))


def test_findings_of_one_severity_come_by_gain():
    X, y = customers(1500)
    found = diagnose(X.assign(age=X.age.mask(X.index % 9 == 0, -999)), flipped(y, 0.1))
    for severity in ("high", "medium", "info"):
        gains = [x.gain for x in found.findings if x.severity == severity and x.gain is not None]
        assert gains == sorted(gains, reverse=True)
    assert finding(found, "noise").gain > 0.05


def test_no_order_unit_or_spelling_changes_the_models_findings():
    X, y = customers(3000, leak=0.03)
    X.loc[::11, "spend"] = np.nan
    order = np.random.default_rng(1).permutation(len(y))
    other = X.assign(spend=X.spend * 100, age=X.age * 12).iloc[order, ::-1]
    first, second = diagnose(X, y), diagnose(other, np.where(y, "left", "stayed")[order])
    assert [(x.code, x.severity, x.gain) for x in first.findings] == [
        (x.code, x.severity, pytest.approx(x.gain, abs=1e-4)) for x in second.findings
    ]
    assert [x.rows for x in first.segments] == [x.rows for x in second.segments]
    assert [x.row for x in first.suspicious_rows()] == [
        order[x.row] for x in second.suspicious_rows()
    ]
    assert first.idle_columns == second.idle_columns

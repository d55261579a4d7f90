"""With no options, the promise is for rows that the model has yet to meet."""

import numpy as np
import pandas as pd
import pytest

from benchmarks.promises import acted
from benchmarks.traps import make_trap
from lopsided import compare, diagnose
from lopsided._folds.dating import dating_columns
from lopsided._sources import as_dataset
from lopsided.exceptions import InputError
from lopsided.model import TableClassifier
from lopsided.over_sampling import SMOTE, RandomOverSampler

QUICK = {"learners": "logistic", "samplers": [], "diagnosis": False}


def trap(kind, seed=0):
    return make_trap(kind, seed, rows=3000, fresh_rows=100)[:2]


def left_out(found):
    return [each.name for each in found.left_out]


def beside(found):
    return {each.kind: each for each in found.side_scores}


@pytest.mark.parametrize("kind", ["independent", "recurring levels"])
def test_a_guard_acts_on_one_table_of_independent_rows_in_twenty_at_most(kind):
    assert sum(acted(compare(*trap(kind, seed), **QUICK), 3000) for seed in range(20)) <= 1


@pytest.mark.parametrize("spell", [lambda ids: ids, lambda ids: ids.map("P-{}".format)])
@pytest.mark.parametrize("drop", [[], ["patient_id"]])
def test_an_id_of_any_type_groups_the_rows_even_if_dropped(spell, drop):
    X, y = trap("subjects by id")
    found = compare(X.assign(patient_id=spell(X.patient_id)), y, drop=drop, **QUICK)
    assert found.subjects == X.patient_id.nunique() and left_out(found) == ["patient_id"]
    assert "new subjects" in found.holds_for and "known_subjects" in beside(found)


def test_subjects_are_found_without_their_id():
    X, y = trap("subjects by id")
    found = compare(X.drop(columns="patient_id"), y, **QUICK)
    assert found.subjects == pytest.approx(X.patient_id.nunique(), abs=2)
    assert compare(X, y, groups="none", **QUICK).subjects is None


def test_an_id_is_found_under_any_name():
    rng = np.random.default_rng(0)
    who = np.arange(4000) // 10
    X = pd.DataFrame({"x": rng.normal(size=4000), "Kunde": rng.permutation(9000)[who]})
    y = X.x + 3 * rng.normal(size=400)[who] + rng.logistic(size=4000) > 5
    assert compare(X, y, **QUICK).subjects == 400


def test_near_copies_are_one_subject():
    assert compare(*trap("near-copies"), **QUICK).subjects < 800


def test_a_recurring_category_stays_and_its_unseen_levels_are_scored():
    rng = np.random.default_rng(0)
    shop = rng.integers(0, 100, 5000)
    X = pd.DataFrame({"merchant": [f"m{at}" for at in shop], "amount": rng.normal(size=5000)})
    found = compare(X, rng.random(5000) < np.where(shop < 8, 0.6, 0.02), **QUICK)
    assert found.folds.kind == "stratified" and not found.left_out
    assert beside(found)["unseen_levels"].average_precision.value < 0.15


def test_drift_is_tested_forward_unless_the_date_is_of_birth():
    X, y = trap("drift")
    found = compare(X, y, **QUICK)
    assert found.folds.kind == "time" and left_out(found) == ["opened"]
    assert "later rows" in found.holds_for and "shuffled" in beside(found)
    assert compare(X, y, time="none", **QUICK).folds.kind == "stratified"
    born = X.rename(columns={"opened": "date_of_birth"})
    assert compare(born, y, **QUICK).folds.kind == "stratified"


@pytest.mark.parametrize("spelling", ["%b", "%m"])
def test_a_year_and_a_month_date_the_rows_together(spelling):
    X, y = trap("drift")
    X, y = X[X.opened.dt.year > 2021], y[X.opened.dt.year > 2021]
    X = X.assign(year=X.opened.dt.year, month=X.opened.dt.strftime(spelling)).drop(columns="opened")
    ((_, times),) = dating_columns(as_dataset(X, y))
    assert len(np.unique(times)) == len(X[["year", "month"]].drop_duplicates())


def test_classes_that_never_overlap_show_no_drift():
    def drifts(rng):
        X = pd.DataFrame({"x": rng.normal(size=1000), "day": rng.integers(0, 300, 1000)})
        return compare(X, X.x > 0.85, **QUICK).folds.kind == "time"

    assert sum(drifts(np.random.default_rng(seed)) for seed in range(20)) <= 1


def test_bursts_are_tested_forward():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"x": rng.normal(size=5000), "day": rng.integers(0, 900, 5000)})
    y = X.x + 3 * (X.day // 30 % 5 == 2) + rng.logistic(size=5000) > 4
    found = compare(X, y, **QUICK)
    assert found.folds.kind == "time" and "'day'" not in "".join(found.questions)


def test_old_rows_that_mislead_count_for_little():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"x": rng.normal(size=4000), "week": np.arange(4000) // 40})
    y = np.where(X.week < 50, -X.x, X.x) + rng.logistic(size=4000) / 3 > 1.5
    found = compare(X, y, **QUICK)
    assert found.recipe["half_life"] < 700 and "half as much" in found.holds_for
    assert found.verdict == "untreated"
    assert found.model.predict(pd.DataFrame({"x": [-3.0, 3.0]})).tolist() == [False, True]


@pytest.mark.parametrize(
    ("kind", "names"), [("leak", ["recovered"]), ("flags", ["code_0", "code_1", "code_2"])]
)
def test_leaks_are_left_out_with_their_score_beside(kind, names):
    X, y = trap(kind)
    found = compare(X, y, **QUICK)
    assert left_out(found) == names and not found.leaks
    leaky = beside(found)["with_leak"].average_precision
    assert leaky.low > found.promise.scores.average_precision.high
    assert not compare(X, y, keep=names, **QUICK).left_out


def test_two_columns_that_part_only_in_rare_rows_are_a_leak():
    X, y = trap("independent")
    billed = np.random.default_rng(0).lognormal(6, 1, len(y)).round(2)
    found = compare(X.assign(billed=billed, paid=billed * (1 - y / 5)), y, **QUICK)
    assert left_out(found) == ["billed", "paid"]


def test_a_counter_that_restarts_in_each_class_is_a_leak():
    X, y = trap("independent")
    X["patch"] = X.groupby(y).cumcount()
    assert left_out(compare(X, y, **QUICK)) == ["patch"]
    assert ("patch",) in [each.columns for each in diagnose(X, y).findings]


def test_columns_that_stand_in_for_each_other_are_asked_about_together():
    X, y = trap("independent")
    noise = np.random.default_rng(0).normal(size=(3, len(y)))
    paid = noise[0] - 2 * y
    found = compare(X.assign(paid=paid + noise[1] / 9, paid_total=paid + noise[2] / 2), y, **QUICK)
    assert set(beside(found)["without"].columns) == {"paid", "paid_total"}
    assert "known when" in found.questions[0] and not found.left_out


@pytest.mark.parametrize("decimals", [3, None])
@pytest.mark.parametrize("sampler", [SMOTE, RandomOverSampler])
def test_a_samplers_rows_are_set_aside(sampler, decimals):
    X, y = trap("independent")
    more, labels = sampler(random_state=0).fit_resample(X.drop(columns="opened"), y)
    found = compare(more.round(decimals) if decimals else more, labels, positive=1, **QUICK)
    assert found.classes[0].count == pytest.approx(y.sum(), rel=0.05)
    assert found.classes[1].count == len(y) - y.sum() and "resampled" in found.holds_for


def test_a_resampled_table_whose_real_rows_cannot_be_told_is_refused():
    rng = np.random.default_rng(0)
    X, y = rng.integers(0, 6, (3000, 10)), np.arange(3000) < 60
    X = np.vstack([X, X[rng.integers(0, 60, 1880)], rng.integers(0, 6, (1000, 10))])
    with pytest.raises(InputError, match="over-sampled"):
        compare(X, np.append(y, [True] * 2880), **QUICK)


def test_equal_classes_prompt_for_the_real_share():
    X = np.random.default_rng(0).normal(size=(200, 3))
    y = X[:, 0].argsort().argsort() % 2
    assert "prevalence" in compare(X, y, **QUICK).questions[0]
    assert not compare(X, y, prevalence=0.1, **QUICK).questions


def test_a_mistyped_label_is_set_aside_by_name():
    X, y = trap("independent")
    found = compare(X, ["okk", *np.where(y, "fraud", "ok")[1:]], **QUICK)
    assert (found.positive, len(found.classes)) == ("fraud", 2) and "'okk'" in found.holds_for


def test_a_cost_that_carries_the_label_does_not_reach_the_rule():
    rng = np.random.default_rng(0)
    y = np.arange(1000) < 80
    X = pd.DataFrame({"noise": rng.normal(size=1000), "loss": y * rng.lognormal(7, 1, 1000)})
    found = compare(X, y, miss_cost="loss", false_alarm_cost=10, drop=["loss"], **QUICK)
    assert found.promise.scores.precision.value < 0.2


@pytest.mark.parametrize(
    ("name", "layout", "is_subject"),
    [
        ("entity_id", "random", True),
        ("zq", "even", True),
        ("zq", "sorted", True),
        ("zq", "random", False),
    ],
)
def test_a_code_without_traits_names_subjects_by_its_name_or_layout(name, layout, is_subject):
    rng = np.random.default_rng(0)
    who = rng.permutation(3000) % 400 if layout == "even" else rng.integers(0, 400, 3000)
    who = np.sort(who) if layout == "sorted" else who
    X = pd.DataFrame({name: [f"k{at}" for at in who], "x": rng.normal(size=3000)})
    found = compare(X, X.x + 3 * rng.normal(size=400)[who] + rng.logistic(size=3000) > 5, **QUICK)
    assert (found.folds.kind == "grouped") == is_subject
    assert ("same levels of" in "".join(found.questions)) != is_subject


def test_a_falling_share_is_promised_as_it_is_of_late():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"x": rng.normal(size=9000), "day": np.arange(9000) // 10})
    y = X.x + np.where(X.day < 450, 1.2, 0) + rng.logistic(size=9000) > 3.3
    found = compare(X, y, **QUICK)
    assert (
        found.chance == pytest.approx(y[4500:].mean(), rel=0.2) and "as of late" in found.holds_for
    )
    assert found.model.predict_proba(X)[:, 1].mean() == pytest.approx(y[4500:].mean(), rel=0.2)


@pytest.mark.parametrize(
    "kind", ["near-copies", "subjects by traits", "subjects by id + drift", "smote"]
)
def test_the_recipe_makes_the_model_again(kind):
    X, y = trap(kind)
    X["shop"] = [f"s{at % 40}" for at in (X["age"] * 7).astype(int)]
    found = compare(X, y, **QUICK)
    again = TableClassifier(**found.recipe).fit(X, y)
    np.testing.assert_array_equal(again.predict_proba(X), found.model.predict_proba(X))


def test_no_id_of_a_subject_or_of_its_accounts_reaches_the_model():
    X, y = trap("subjects by id")
    X["contract"] = [f"c{who}-{row % 2}" for row, who in enumerate(X["patient_id"])]
    found = compare(X, y, **QUICK)
    assert left_out(found) == ["patient_id", "contract"] and not found.model.categories_

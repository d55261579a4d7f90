"""Faults that users meet elsewhere, each on the small input that shows it."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score

from lopsided._runtime.threads import thread_count
from lopsided.combine import SMOTEENN
from lopsided.exceptions import InputError, SamplingWarning
from lopsided.over_sampling import (
    ADASYN,
    SMOTE,
    SMOTEN,
    SMOTENC,
    SVMSMOTE,
    BorderlineSMOTE,
    KMeansSMOTE,
)
from lopsided.pipeline import make_pipeline
from lopsided.under_sampling import (
    EditedNearestNeighbours,
    NearMiss,
    NeighbourhoodCleaningRule,
    RandomUnderSampler,
    TomekLinks,
)
from tests.samplers.catalogue import overlapping


def test_whole_numbers_are_rounded_not_cut():
    X, y = overlapping((200, 4000))
    X = np.column_stack([X * 100, np.arange(len(y)) % 2]).astype(int)
    made = SMOTE(random_state=0).fit_resample(X, y)[0][len(y) :]
    assert made[:, -1].mean() == pytest.approx(X[y == 0, -1].mean(), abs=0.04)


@pytest.mark.parametrize("dtype", [np.int8, np.uint8, np.int64, np.uint64])
def test_steps_stay_within_the_type(dtype):
    low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
    X, y = np.array([[low], [high]] + [[0]] * 500, dtype), np.arange(502) >= 2
    smote = SMOTE(k_neighbors=1, random_state=0)
    made = smote.fit_resample(X, y)[0][502:, 0].astype(float)
    origin = smote.provenance_
    way = np.where(origin.base == 0, origin.gap, 1 - origin.gap)[502:]
    np.testing.assert_allclose(made, low + way * (high - low), atol=0.5 + high * 1e-12)


def test_steps_outwards_stop_at_the_end_of_the_type():
    rng = np.random.default_rng(0)
    X = np.append(rng.choice([0, 0, 40], 30), rng.integers(200, 256, 300)).astype(np.uint8)[:, None]
    made = SVMSMOTE(k_neighbors=29, out_step=1, random_state=0).fit_resample(
        X, np.arange(330) >= 30
    )[0]
    assert made[330:].max() <= 80


def test_an_integer_coded_category_gets_only_the_levels_of_its_class():
    X, y = overlapping((30, 200))
    levels = pd.Categorical(np.where(y == 0, np.arange(230) % 2 * 10, 5))
    made = SMOTE(random_state=0).fit_resample(pd.DataFrame(X).assign(level=levels), y)[0][230:]
    assert set(made["level"]) == {0, 10}


@pytest.mark.parametrize("numbers", ["whole", "mostly constant"])
def test_categories_count_in_the_distance(numbers):
    rng, y = np.random.default_rng(0), np.arange(400) >= 30
    values = rng.integers(0, 2, (400, 3)) * ([1, 0, 0] if numbers == "mostly constant" else 1)
    level = np.where(y, 0, 1 + np.arange(400) % 2)
    X = np.column_stack([values, level, level * 3, level * 5, level * 7])
    smote = SMOTENC([3, 4, 5, 6], random_state=0)
    made = smote.fit_resample(X, y)[0][400:]
    assert set(made[:, 3]) == {1, 2}
    assert (made[:, 3] == level[smote.provenance_.base[400:]]).mean() > 0.6
    np.testing.assert_array_equal(made[:, 3:], smote.fit_resample(X * 1.0, y)[0][400:, 3:])


@pytest.mark.parametrize("twins", [[0, 1], [1, 0]])
def test_a_row_is_never_its_own_neighbour(twins):
    X, y = [[0], [0], [5], [6], [7], [20], [21]], [*twins, 0, 0, 0, 1, 1]
    for sampler in TomekLinks(), EditedNearestNeighbours(n_neighbors=1):
        sampler.fit_resample(X, y)
        assert set(range(7)) - set(sampler.sample_indices_) == {twins.index(0)}


@pytest.mark.parametrize("wanted", [110, 125, 200])
def test_adasyn_makes_the_count_asked_for(wanted):
    _, y = ADASYN(sampling_strategy={0: wanted}, random_state=0).fit_resample(
        *overlapping((100, 300))
    )
    assert (y == 0).sum() == wanted


@pytest.mark.parametrize("rare", [20, 114])
@pytest.mark.filterwarnings("error")
def test_a_ratio_is_not_cut_short(rare):
    _, y = SMOTE(sampling_strategy=0.57).fit_resample(*overlapping((rare, 200)))
    assert np.bincount(y).tolist() == [114, 200]


@pytest.mark.parametrize("kind", [SMOTE, RandomUnderSampler])
def test_a_ratio_already_passed_changes_nothing(kind):
    with pytest.warns(SamplingWarning, match="already 0.75"):
        _, y = kind(sampling_strategy=0.57).fit_resample(*overlapping((150, 200)))
    assert np.bincount(y).tolist() == [150, 200]


def test_borderline_without_a_border_is_plain_smote():
    X, y = overlapping()
    X += 100 * y[:, None]
    with pytest.warns(SamplingWarning, match="plain SMOTE"):
        X_out, _ = BorderlineSMOTE(random_state=0).fit_resample(X, y)
    np.testing.assert_array_equal(X_out, SMOTE(random_state=0).fit_resample(X, y)[0])


@pytest.mark.parametrize(("kind", "apart"), [(ADASYN, 100), (KMeansSMOTE, 0)])
def test_easy_data_is_not_refused(kind, apart):
    X, y = overlapping((20, 400))
    with pytest.warns(SamplingWarning, match="Class 0"):
        _, y_out = kind(random_state=0).fit_resample(X + apart * y[:, None], y)
    assert np.bincount(y_out).tolist() == [400, 400]


def test_few_rare_rows_lower_k():
    model = make_pipeline(SMOTE(random_state=0), LogisticRegression())
    with pytest.warns(SamplingWarning, match="4 neighbours serve, not 5"):
        scores = cross_val_score(model, *overlapping((7, 100)), cv=5, error_score="raise")
    assert np.isfinite(scores).all()


def test_one_rare_row_gets_an_error_with_a_remedy():
    with pytest.raises(InputError, match=r"Class 'rare' has 1 row.*RandomOverSampler"):
        SMOTE().fit_resample([[0], [1], [2]], ["common", "rare", "common"])


def test_a_class_that_cleaning_would_erase_stays_with_a_warning():
    X, y = np.random.default_rng(0).normal(size=(220, 200)), np.arange(220) < 20
    with pytest.warns(SamplingWarning, match="class False"):
        _, y_out = SMOTEENN(random_state=0).fit_resample(X, y)
    assert (~y_out).sum() == 200


def test_a_tied_vote_does_not_depend_on_spelling():
    X, y = overlapping((40, 60, 90))
    kept = []
    for labels in y, 2 - y:
        sampler = EditedNearestNeighbours(kind_sel="mode")
        sampler.fit_resample(X, labels)
        kept.append(set(sampler.sample_indices_))
    assert kept[0] == kept[1]


def test_a_rare_row_does_not_vote_for_itself():
    # The rare row at 0 sees rare, common, common; with its own vote it would pass.
    X = [[0], [-1], [2], [2.1], [2.2], [2.3], [-1.1], [-1.2], [2.4]]
    rule = NeighbourhoodCleaningRule()
    rule.fit_resample(
        np.array(X) - np.array([[0]] * 6 + [[1.5]] * 2 + [[0]]), [1, 1, 0, 0, 0, 0, 1, 1, 0]
    )
    assert set(range(9)) - set(rule.sample_indices_) == {2, 3}


def test_borderline_2_steps_up_to_half_way_towards_other_classes():
    X, y = overlapping((100, 5000))
    sampler = BorderlineSMOTE(kind="borderline-2", random_state=0)
    sampler.fit_resample(X, y)
    origin = sampler.provenance_
    gaps = origin.gap[origin.synthetic & (y[origin.neighbor] == 1)]
    assert gaps.max() < 0.5
    assert gaps.mean() == pytest.approx(0.25, abs=0.01)


@pytest.mark.parametrize(
    ("sampler", "counts"),
    [
        (SMOTENC([1, 2], random_state=0), (1_000, 3_000)),
        (SMOTEN(random_state=0), (3_000, 3_100, 3_200)),
        (NearMiss(version=2), (3_000, 4_000)),
    ],
)
def test_memory_stays_near_the_size_of_the_table(sampler, counts):
    y = np.arange(len(counts)).repeat(counts)
    X = np.random.default_rng(0).integers(0, 1000, (len(y), 3))
    sampler.fit_resample(X[::50], y[::50])
    tracemalloc.start()
    sampler.fit_resample(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2e6 + 3e6 * thread_count()

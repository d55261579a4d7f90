import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression, RidgeClassifier

from lopsided.ensemble import SelfPacedEnsembleClassifier as SelfPaced
from lopsided.ensemble._self_paced import draw_by_hardness
from tests.samplers.catalogue import overlapping


def test_bins_supply_rows_as_in_the_paper():
    X, y = overlapping((60, 6000), width=2)
    model = SelfPaced(LogisticRegression(), n_estimators=5, k_bins=3, random_state=0).fit(X, y)
    common = np.flatnonzero(y)
    for number in range(1, 5):
        hardness = np.mean(
            [m.predict_proba(X[common])[:, 0] for m in model.estimators_[:number]], 0
        )
        bins = np.digitize(hardness, np.linspace(hardness.min(), hardness.max(), 4)[1:-1])
        pace = np.tan(np.pi / 2 * number / 4)
        weights = np.array([1 / (hardness[bins == at].mean() + pace) for at in range(3)])
        drawn = np.bincount(bins[np.isin(common, model.estimators_samples_[number])])
        assert np.abs(drawn - 60 * weights / weights.sum()).max() < 1


@pytest.mark.parametrize("seed", range(20))
def test_the_count_is_exact_however_small_the_bins(seed):
    rng = np.random.RandomState(seed)
    hardness, count = rng.random_sample(50) ** rng.randint(0, 30), rng.randint(1, 51)
    drawn = draw_by_hardness(hardness, count, rng.randint(1, 20), rng.uniform(0.01, 9), rng)
    assert len(drawn) == len(set(drawn)) == count


@pytest.mark.parametrize("estimator", [None, RidgeClassifier()])
def test_every_member_sees_a_balanced_sample_of_several_classes(estimator):
    X, y = overlapping((20, 90, 200))
    model = SelfPaced(estimator, n_estimators=6, random_state=0).fit(X, y)
    assert all(np.bincount(y[rows]).tolist() == [20] * 3 for rows in model.estimators_samples_)
    votes = np.mean([np.eye(3)[member.predict(X)] for member in model.estimators_], axis=0)
    np.testing.assert_allclose(model.predict_proba(X), votes)


def test_the_informative_column_is_the_most_important():
    X, y = overlapping((40, 400))
    X[:, 2] += 4 * y
    model = SelfPaced(n_estimators=5, random_state=0).fit(X, y)
    assert model.feature_importances_.argmax() == 2

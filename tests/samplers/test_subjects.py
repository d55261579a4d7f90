"""Samplers that respect subjects."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import LogisticRegression

from lopsided.exceptions import InputError, SamplingWarning
from lopsided.over_sampling import ADASYN, SMOTE
from lopsided.pipeline import make_pipeline
from lopsided.under_sampling import RandomUnderSampler
from tests import naive
from tests.samplers.catalogue import overlapping


@pytest.mark.filterwarnings("ignore::lopsided.exceptions.SamplingWarning")
@given(st.integers(0, 1000), st.integers(2, 30), st.booleans())
def test_smote_steps_to_the_nearest_rows_of_other_subjects(seed, subjects, with_ties):
    rng = np.random.default_rng(seed)
    groups = np.append(np.arange(subjects), rng.zipf(1.5, 60 - subjects) % subjects)
    X = rng.normal(size=(subjects, 2))[groups] + rng.normal(0, 0.2, (60, 2))
    X = X.round() if with_ties else X
    distances = naive.squared_distances(X)
    distances[groups[:, None] == groups] = np.inf
    k = min(3, 60 - np.bincount(groups).max())
    expected = {
        (row, end) for row in range(60) for end in distances[row].argsort(kind="stable")[:k]
    }
    smote = SMOTE(k_neighbors=3, sampling_strategy={1: 5000}, random_state=0)
    smote.fit_resample(np.vstack([X, X]), [1] * 60 + [0] * 60, groups=np.tile(groups, 2))
    origin = smote.provenance_
    assert set(zip(origin.base[120:], origin.neighbor[120:], strict=True)) == expected


@given(st.integers(0, 1000))
def test_under_sampling_keeps_or_drops_a_subject_whole(seed):
    rng = np.random.default_rng(seed)
    groups = rng.integers(0, 200, 1000)
    y = (groups < 25) & (rng.random(1000) < 0.8)
    sampler = RandomUnderSampler(random_state=seed)
    labels = sampler.fit_resample(np.zeros((1000, 1)), y, groups=groups)[1]
    kept = np.isin(np.arange(1000), sampler.sample_indices_)
    assert not set(groups[kept]) & set(groups[~kept])
    assert kept[y].all()
    assert abs((~labels).sum() - y.sum()) <= np.bincount(groups).max() / 2


def test_a_column_can_name_the_subjects_and_a_pipeline_passes_them():
    X, y = overlapping()
    groups, smote = np.arange(120) % 7 * 1000, SMOTE(random_state=0)
    made = smote.fit_resample(pd.DataFrame(X).assign(who=groups), y, groups="who")[0]
    np.testing.assert_array_equal(made["who"], smote.provenance_.carry(groups))
    pipeline = make_pipeline(SMOTE(random_state=0), LogisticRegression())
    pipeline.fit(X, y, smote__groups=groups)
    np.testing.assert_array_equal(pipeline[0].provenance_.neighbor, smote.provenance_.neighbor)


def test_what_cannot_be_done_by_subject_is_said():
    X, y = overlapping()
    with pytest.raises(InputError, match="all one subject"):
        SMOTE().fit_resample(X, y, groups=y)
    with pytest.raises(InputError, match="119 values"):
        SMOTE().fit_resample(X, y, groups=y[1:])
    with pytest.raises(TypeError, match="takes no groups"):
        ADASYN().fit_resample(X, y, groups=y)
    with pytest.warns(SamplingWarning, match="must stay hold 100 rows"):
        RandomUnderSampler().fit_resample(X, y, groups=np.zeros(120))

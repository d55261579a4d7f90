import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import config_context
from sklearn.exceptions import UnsetMetadataPassedError
from sklearn.metrics import accuracy_score, make_scorer
from sklearn.model_selection import GridSearchCV, GroupKFold
from sklearn.preprocessing import FunctionTransformer, StandardScaler

from lopsided.exceptions import InputError
from lopsided.over_sampling import SMOTE, RandomOverSampler
from lopsided.pipeline import Pipeline, make_pipeline
from lopsided.under_sampling import RandomUnderSampler
from tests.pipeline.steps import EveryOther, Recorder, Reverse, ReverseWithWeights, numbered_table

X, y, weights = numbered_table()


@pytest.fixture
def routing():
    with config_context(enable_metadata_routing=True):
        yield


@pytest.fixture(params=["prefixed", "routed"])
def fit_recorder(request):
    """Fit some steps and then a Recorder that is given `metadata`, and return the Recorder."""

    def fit(steps, memory=None, **metadata):
        recorder = Recorder()
        with config_context(enable_metadata_routing=request.param == "routed"):
            if request.param == "routed":
                recorder.set_fit_request(**dict.fromkeys(metadata, True))
            else:
                metadata = {f"recorder__{name}": value for name, value in metadata.items()}
            make_pipeline(*steps, recorder, memory=memory).fit(X, y, **metadata)
        return recorder

    return fit


@pytest.mark.parametrize(
    "steps",
    [
        [RandomUnderSampler(random_state=0)],
        [RandomOverSampler(random_state=0)],
        [SMOTE(random_state=0)],
        [EveryOther()],
        [SMOTE(sampling_strategy=0.5, random_state=0), None, RandomUnderSampler(random_state=0)],
        [make_pipeline(SMOTE(random_state=0), FunctionTransformer()), EveryOther()],
    ],
)
@pytest.mark.parametrize("container", [np.array, list, pd.Series, pl.Series])
def test_weights_follow_their_rows(fit_recorder, steps, container):
    recorder = fit_recorder(steps, sample_weight=container(weights))
    assert len(recorder.X_) != len(X)
    assert_allclose(recorder.weights_, recorder.X_[:, 0])


def test_weights_follow_their_rows_out_of_the_cache(fit_recorder, tmp_path):
    for _ in range(2):
        recorder = fit_recorder([SMOTE(random_state=0)], str(tmp_path), sample_weight=weights)
        assert_allclose(recorder.weights_, recorder.X_[:, 0])


def test_a_synthetic_row_joins_the_group_of_its_base_row(fit_recorder):
    groups, smote = np.array([f"g{row}" for row in range(len(y))]), SMOTE(random_state=0)
    recorder = fit_recorder([smote], groups=groups)
    assert_array_equal(recorder.groups_, groups[smote.provenance_.base])


def test_a_validation_set_as_long_as_the_table_is_left_alone(fit_recorder):
    assert_array_equal(fit_recorder([EveryOther()], X_val=X).X_val_, X)


def test_weights_made_for_the_resampled_rows_are_left_alone(fit_recorder):
    assert_array_equal(
        fit_recorder([EveryOther()], sample_weight=weights[:30]).weights_, weights[:30]
    )


def test_weights_cannot_cross_a_sampler_that_hides_its_rows(fit_recorder):
    assert_array_equal(fit_recorder([Reverse()]).X_, X[::-1])
    with pytest.raises(InputError, match=r"sample_weight.*'reverse'"):
        fit_recorder([Reverse()], sample_weight=weights)


@pytest.mark.parametrize("as_dict", [False, True])
def test_a_sampler_may_return_the_weights_itself(as_dict):
    model = Pipeline([("a", ReverseWithWeights(as_dict)), ("b", Recorder())])
    model.fit(X, y, a__sample_weight=weights, b__sample_weight=weights.copy())
    assert_array_equal(model["b"].weights_, weights[::-1])


def test_routing_reaches_a_sampler_and_honours_aliases(routing):
    model = make_pipeline(
        ReverseWithWeights().set_fit_request(sample_weight="cost"),
        Recorder().set_fit_request(sample_weight="cost"),
    )
    assert_array_equal(model.fit(X, y, cost=weights)[-1].weights_, weights[::-1])


def test_transformers_on_each_side_of_a_sampler_get_their_own_rows_weights():
    model = Pipeline([("a", StandardScaler()), ("b", EveryOther()), ("c", StandardScaler())])
    model.fit_transform(X, y, a__sample_weight=weights, c__sample_weight=weights)
    assert_allclose(model["a"].mean_, np.average(X, axis=0, weights=weights))
    kept = model["a"].transform(X)[::-2]
    assert_allclose(model["c"].mean_, np.average(kept, axis=0, weights=weights[::-2]))


def test_weights_reach_a_step_of_a_nested_last_pipeline():
    model = make_pipeline(EveryOther(), make_pipeline(EveryOther(), Recorder()))
    model.fit(X, y, pipeline__recorder__sample_weight=weights)
    assert_array_equal(model[-1][-1].weights_, weights[::-2][::-2])


def test_a_search_routes_groups_to_the_folds_and_weights_through_the_sampler(routing):
    recorder = Recorder().set_fit_request(sample_weight=True, groups=False)
    scorer = make_scorer(accuracy_score).set_score_request(sample_weight=True)
    model = make_pipeline(SMOTE(random_state=0), recorder)
    search = GridSearchCV(
        model, {"smote__k_neighbors": [1, 2]}, cv=GroupKFold(2), scoring=scorer, error_score="raise"
    )
    best = search.fit(X, y, sample_weight=weights, groups=np.arange(60) % 4).best_estimator_[-1]
    assert_allclose(best.weights_, best.X_[:, 0])


def test_unrequested_metadata_is_refused(routing):
    with pytest.raises(UnsetMetadataPassedError):
        make_pipeline(EveryOther(), Recorder()).fit(X, y, sample_weight=weights)


def test_a_parameter_without_its_step_is_refused():
    with pytest.raises(InputError, match="recorder__sample_weight"):
        make_pipeline(EveryOther(), Recorder()).fit(X, y, sample_weight=weights)


@pytest.mark.parametrize("held_out", [X, (X, X)])
def test_transform_input_is_transformed_but_not_resampled(routing, held_out):
    recorder = Recorder().set_fit_request(X_val=True)
    steps = FunctionTransformer(np.negative), EveryOther(), recorder
    make_pipeline(*steps, transform_input=["X_val"]).fit(X, y, X_val=held_out)
    assert_array_equal(recorder.X_val_, np.negative(held_out))


def test_transform_input_needs_routing():
    with pytest.raises(ValueError, match="metadata routing"):
        make_pipeline(Recorder(), transform_input=["X_val"]).fit(X, y)

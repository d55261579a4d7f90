"""Generated constructors, of the ensembles too, behave as written ones."""

import dataclasses
import inspect
import pickle
import pydoc
import re

import numpy as np
import pytest
from sklearn.base import BaseEstimator, clone
from sklearn.ensemble import RandomForestClassifier

from lopsided import base, combine, ensemble, model_selection, over_sampling, under_sampling
from lopsided.metrics import pairwise
from lopsided.over_sampling.base import BaseOverSampler
from lopsided.under_sampling.base import BaseCleaningSampler, BaseUnderSampler
from tests.samplers.catalogue import overlapping

SHARED = {
    "sampling_strategy": "auto",
    "random_state": None,
    "n_jobs": None,
    "scale": False,
    "passthrough": None,
}
# Positional parameters in order, then the others sorted. A default of SHARED is left out.
SIGNATURES = """\
ADASYN: * n_neighbors=5 passthrough random_state sampling_strategy scale
SMOTE: * evenly=False k_neighbors=5 passthrough random_state sampling_strategy scale
SMOTEIPF: * estimator=None n_jobs n_partitions=9 passthrough patience=3 random_state
    sampling_strategy scale smote=None tolerance=0.01 voting='majority'
SMOTEN: categorical_encoder=None * evenly=False k_neighbors=5 passthrough random_state
    sampling_strategy scale
SMOTENC: categorical_features * categorical_encoder=None evenly=False k_neighbors=5 passthrough
    random_state sampling_strategy scale
SVMSMOTE: * k_neighbors=5 m_neighbors=10 out_step=0.5 passthrough random_state sampling_strategy
    scale svm_estimator=None
BorderlineSMOTE: * k_neighbors=5 kind='borderline-1' m_neighbors=10 passthrough random_state
    sampling_strategy scale
KMeansSMOTE: * cluster_balance_threshold='auto' density_exponent='auto' k_neighbors=2
    kmeans_estimator=None n_jobs passthrough random_state sampling_strategy scale
PolynomFitSMOTE: * degree=3 passthrough random_state sampling_strategy topology='star'
ProWSyn: * n_levels=5 n_neighbors=5 passthrough random_state sampling_strategy scale theta=1.0
RandomOverSampler: * passthrough random_state sampling_strategy shrinkage=None
AllKNN: * allow_minority=False kind_sel='all' n_jobs n_neighbors=3 passthrough sampling_strategy
    scale
ClusterCentroids: * estimator=None passthrough random_state sampling_strategy scale voting='auto'
CondensedNearestNeighbour: * n_jobs n_neighbors=None n_seeds_S=1 passthrough random_state
    sampling_strategy scale
EditedNearestNeighbours: * kind_sel='all' n_jobs n_neighbors=3 passthrough sampling_strategy scale
InstanceHardnessThreshold: * cv=5 estimator=None n_jobs passthrough random_state sampling_strategy
    scale
NearMiss: * n_jobs n_neighbors=3 n_neighbors_ver3=3 passthrough sampling_strategy scale version=1
NeighbourhoodCleaningRule: * edited_nearest_neighbours=None n_jobs n_neighbors=3 passthrough
    sampling_strategy scale threshold_cleaning=0.5
OneSidedSelection: * n_jobs n_neighbors=None n_seeds_S=1 passthrough random_state sampling_strategy
    scale
RandomUnderSampler: * random_state replacement=False sampling_strategy
RepeatedEditedNearestNeighbours: * kind_sel='all' max_iter=100 n_jobs n_neighbors=3 passthrough
    sampling_strategy scale
TomekLinks: * n_jobs passthrough sampling_strategy scale
SMOTEENN: * enn=None n_jobs passthrough random_state sampling_strategy scale smote=None
SMOTETomek: * n_jobs passthrough random_state sampling_strategy scale smote=None tomek=None
BalancedBaggingClassifier: estimator=None n_estimators=10 * bootstrap=True bootstrap_features=False
    max_features=1.0 max_samples=1.0 n_jobs oob_score=False random_state replacement=False
    sampler=None sampling_strategy verbose=0 warm_start=False
BalancedRandomForestClassifier: n_estimators=100 * bootstrap=False ccp_alpha=0.0 class_weight=None
    criterion='gini' max_depth=None max_features='sqrt' max_leaf_nodes=None max_samples=None
    min_impurity_decrease=0.0 min_samples_leaf=1 min_samples_split=2 min_weight_fraction_leaf=0.0
    monotonic_cst=None n_jobs oob_score=False random_state replacement=True sampling_strategy='all'
    verbose=0 warm_start=False
EasyEnsembleClassifier: n_estimators=10 estimator=None * n_jobs random_state replacement=False
    sampling_strategy verbose=0 warm_start=False
RUSBoostClassifier: estimator=None * algorithm='deprecated' learning_rate=1.0 n_estimators=50
    random_state replacement=False sampling_strategy
SelfPacedEnsembleClassifier: estimator=None * k_bins=10 n_estimators=50 n_jobs random_state
    sampling_strategy
FunctionSampler: * accept_sparse=True func=None kw_args=None validate=True
ValueDifferenceMetric: * k=1 n_categories='auto' r=2
InstanceHardnessCV: estimator * n_splits=5 pos_label=None
"""
WITHOUT_NEIGHBORS = (
    "PolynomFitSMOTE",
    "RandomOverSampler",
    "ClusterCentroids",
    "InstanceHardnessThreshold",
    "RandomUnderSampler",
)
EXPECTED = dict(entry.split(":") for entry in re.split(r"\n(?=\w)", SIGNATURES))
CLASSES = [
    getattr(module, name)
    for module in (over_sampling, under_sampling, combine, ensemble, pairwise, model_selection)
    for name in module.__all__
] + [base.FunctionSampler]
every_class = pytest.mark.parametrize("cls", CLASSES)


def written(parameter):
    name, default = parameter.name, parameter.default
    return name if default == SHARED.get(name, parameter.empty) else f"{name}={default!r}"


@every_class
def test_names_defaults_and_kinds(cls):
    parameters = inspect.signature(cls).parameters.values()
    positional = [written(each) for each in parameters if each.kind is each.POSITIONAL_OR_KEYWORD]
    by_keyword = [written(each) for each in parameters if each.kind is each.KEYWORD_ONLY]
    if isinstance(getattr(cls, "_sampling_type", None), str) and cls is not base.FunctionSampler:
        by_keyword.remove("keep_index=False")
        if cls.__name__ not in WITHOUT_NEIGHBORS:
            by_keyword.remove("metric='euclidean'")
        if cls._sampling_type == "over-sampling" or cls is under_sampling.ClusterCentroids:
            by_keyword.remove("one_hot=None")
    assert [*positional, "*", *sorted(by_keyword)] == EXPECTED[cls.__name__].split()
    shown = pydoc.plaintext.docclass(cls)
    assert all(each.name in shown for each in parameters)


@every_class
def test_arguments_are_kept_as_given_and_copies_are_distinct(cls):
    given = {name: name for name in inspect.signature(cls).parameters}
    made = cls(**given)
    copy = pickle.loads(pickle.dumps(made))
    assert given.items() <= vars(copy).items()
    assert repr(copy) == repr(made)
    assert len({made, copy}) == 2
    if isinstance(made, BaseEstimator):
        assert clone(made).get_params() == given


@every_class
def test_a_class_holds_no_defaults_and_is_no_dataclass(cls):
    assert not any(hasattr(cls, name) for name in inspect.signature(cls).parameters)
    assert not dataclasses.is_dataclass(cls)


@pytest.mark.parametrize(
    "cls", [base.BaseSampler, BaseOverSampler, BaseUnderSampler, BaseCleaningSampler]
)
def test_the_public_bases_take_only_a_strategy(cls):
    assert vars(cls("all")) == cls("all").get_params() == {"sampling_strategy": "all"}


def test_a_subclass_may_set_only_the_parameters_that_it_needs():
    class Links(under_sampling.TomekLinks):
        def __init__(self, note=""):
            self.note = note

    X, y = overlapping()
    assert not hasattr(Links(), "scale")
    assert repr(clone(Links("a"))) == "Links(note='a')"
    expected = under_sampling.TomekLinks().fit_resample(X, y)[0]
    np.testing.assert_array_equal(Links().fit_resample(X, y)[0], expected)


def test_a_subclass_of_an_ensemble_gets_what_scikit_learn_sets():
    class Shallow(ensemble.BalancedRandomForestClassifier):
        def __init__(self, depth=2):
            super().__init__(3, max_depth=depth)
            self.depth = depth

    forest = clone(Shallow(1)).fit(*overlapping())
    assert [tree.get_depth() for tree in forest] == [1, 1, 1]
    assert forest.estimator_params == RandomForestClassifier().estimator_params

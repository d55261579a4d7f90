"""The scikit-learn classifier that `compare` recommends and `load_model` opens."""

import os
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from lopsided._data import Labels, as_table, read_labels
from lopsided._data.dataset import Dataset, build_dataset
from lopsided._data.schema import NumberType, TextType
from lopsided._runtime.parameters import JOBS, check_parameters, instance_of, optional, real, whole
from lopsided._runtime.threads import in_threads, using_jobs
from lopsided.exceptions import InputError
from lopsided.model._calibration import unchanged
from lopsided.model._drift import usual_ranges
from lopsided.model._encoding import Encoder
from lopsided.model._file import read_model, write_model
from lopsided.model._fitted import Fitted
from lopsided.model._members import Budget, Member, Trainer, check_member, steady_fitting
from lopsided.model._predictors import count_outputs
from lopsided.model._rule import Rule, decide, read_cost, usual_cost
from lopsided.model._treatments import treat

_LIST = instance_of(list, tuple)
_RULES = {
    "members": _LIST,
    "costs": optional(_LIST),
    "drop": optional(_LIST),
    "threshold": optional(real(-np.inf)),
    "prevalence": optional(real(0, 0.999999, above=True)),
    "min_saving": real(-np.inf),
    "random_state": whole(0),
    "n_jobs": JOBS,
}


class InputColumn(NamedTuple):
    """A column that a model needs. `kind` is numeric, boolean, datetime or categorical."""

    name: str
    kind: str


class TableClassifier(ClassifierMixin, BaseEstimator):
    """A classifier on raw columns, with its preprocessing, calibration and decision rule.

    >>> from lopsided.datasets import make_loans
    >>> loans = make_loans(1000)
    >>> model = TableClassifier([("logistic", "none")], costs=["amount", "interest"])
    >>> model.fit(loans.drop("status"), loans["status"]).positive_
    'default'
    >>> model.predict_proba(loans).shape
    (1000, 2)

    `compare` finds these parameters and gives them as its `recipe`. `fit` learns the preprocessing
    and the members, and takes the calibration and the rule as they are given.

    Parameters
    ----------
    members : list of (learner, treatment)
        Each is a built-in name, or else a classifier and a sampler.
    calibration : list of lists
        An intercept and a weight for each member's log-odds: one list for two classes, else one for
        each class. None takes their mean.
    positive : label or list of labels
        The class to flag; the rarest by default. Several become one, against all the rest.
    costs : list
        For each class in sorted order, the price of getting its row wrong: a number or a column.
    threshold, min_saving : float
        Flag from this probability, or if it is None, where flagging saves more than `min_saving`.
    drop : list of names
        Columns to ignore. By default these are ids, free text and constants.
    weight : str
        The column that says how many cases each training row stands for.
    prevalence : float
        The real share of the positive class, if the training rows were sampled by class.

    Attributes
    ----------
    classes_, positive_
    columns_ : list of (name, kind)
        The columns that `predict` needs.
    categories_ : dict
        The levels seen in each categorical column; a blank is "".
    """

    def __init__(
        self,
        members: Sequence[Sequence[Any]] = (("boosting", "none"),),
        *,
        calibration: Sequence[Sequence[float]] | None = None,
        positive: Any = None,
        costs: Sequence[float | str] | None = None,
        threshold: float | None = None,
        min_saving: float = 0.0,
        drop: Sequence[str] | None = None,
        weight: str | None = None,
        prevalence: float | None = None,
        random_state: int = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.members = members
        self.calibration = calibration
        self.positive = positive
        self.costs = costs
        self.threshold = threshold
        self.min_saving = min_saving
        self.drop = drop
        self.weight = weight
        self.prevalence = prevalence
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Learn from the rows whose label is not blank, each standing for `sample_weight` cases."""
        check_parameters(type(self).__name__, vars(self), _RULES)
        table, drop, keep = as_table(X), None, None
        if self.drop is not None:
            dropped = set(self.drop)
            drop = [at for at, name in enumerate(table.all_names) if name in dropped]
            keep = [at for at, name in enumerate(table.all_names) if name not in dropped]
        labels = read_labels(y, table.n_rows, allow_blank=True)
        weights = self.weight or False if sample_weight is None else sample_weight
        roles = {"positive": self.positive, "sample_weight": weights, "prevalence": self.prevalence}
        return self._fit_dataset(build_dataset(table, labels, drop=drop, keep=keep, **roles))

    def _fit_dataset(self, dataset: Dataset) -> Self:
        for learner, treatment in self.members:
            check_member(learner, treatment)
        table, labels, values, schema = (
            dataset.sample.table,
            dataset.labels,
            dataset.values,
            dataset.schema,
        )
        calibration, costs = self._calibration(labels), self._costs(labels)
        usual = [usual_cost(read_cost(cost, table, "costs"), str(cost)) for cost in costs]
        places = [table.positions_of(cost)[0] if isinstance(cost, str) else None for cost in costs]
        priced = dataset.known.for_model(table, [at for at in places if at is not None])
        numbers = {
            n: each if isinstance(each, NumberType) else NumberType()
            for n, each in priced.types.items()
        }
        encoder = Encoder.fit(values, dataset.kinds, np.arange(table.n_rows))
        fitted = Fitted(
            names=table.all_names,
            named=table.names is not None,
            schema=replace(schema, types=numbers | schema.types),
            features=list(schema.types),
            ranges=usual_ranges(values),
            encoder=encoder,
            calibration=calibration,
            classes=labels.classes,
            positive=dataset.positive,
            usual_costs=np.array(usual),
            cost_columns=[None if at is None else table.name_of(at) for at in places],
            rule=Rule(self.threshold, self.min_saving),
            members=self._fit_members(
                encoder.transform(values), labels.codes, encoder, dataset.weights
            ),
        )
        return self._adopt(fitted)

    def predict_proba(self, X: Any) -> np.ndarray:
        """Calibrated probabilities, in the order of `classes_`. Columns are matched by name."""
        check_is_fitted(self)
        with using_jobs(self.n_jobs):
            probabilities, drift = self._fitted.probabilities(as_table(X))
        self._fitted.warn_of(drift)
        return probabilities

    def predict(self, X: Any, *, miss_cost: Any = None, false_alarm_cost: Any = None) -> np.ndarray:
        """The class that the rule chooses, which is seldom the likeliest one.

        A model that decides by costs takes others here: a number, a column, or one for each row.
        """
        return self.decide(
            X, self.predict_proba(X), miss_cost=miss_cost, false_alarm_cost=false_alarm_cost
        )

    def decide(
        self, X: Any, probabilities: Any, *, miss_cost: Any = None, false_alarm_cost: Any = None
    ) -> np.ndarray:
        """Like `predict`, where `predict_proba(X)` is at hand already."""
        check_is_fitted(self)
        fitted, table, given = self._fitted, as_table(X), {}
        if false_alarm_cost is not None:
            others = [code for code in range(len(fitted.classes)) if code != fitted.positive]
            given = dict.fromkeys(others, read_cost(false_alarm_cost, table, "false_alarm_cost"))
        if miss_cost is not None:
            given[fitted.positive] = read_cost(miss_cost, table, "miss_cost")
        if given and fitted.rule.threshold is not None:
            raise InputError("This model decides by a fixed threshold, so it takes no costs.")
        costs = fitted.costs(table, given)
        return fitted.classes[decide(probabilities, costs, fitted.positive, fitted.rule)]

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write one file that `load_model` opens, in this release or any later one."""
        check_is_fitted(self)
        if not all(isinstance(learner, str) for learner, _ in self.members):
            raise InputError(
                "A model with a learner of your own cannot be saved as a model file. Use pickle."
            )
        write_model(path, self._fitted, self.get_params(deep=False))

    def _calibration(self, labels: Labels) -> np.ndarray:
        if not self.members:
            raise InputError("A model needs at least one member.")
        plain = unchanged(count_outputs(len(labels.classes)), len(self.members))
        given = plain if self.calibration is None else np.array(self.calibration, float)
        if given.shape != plain.shape:
            raise InputError(
                f"These classes and members need a calibration of {plain.shape[0]} list(s) of "
                f"{plain.shape[1]} numbers."
            )
        return given

    def _costs(self, labels: Labels) -> Sequence[float | str]:
        costs = [1.0] * len(labels.classes) if self.costs is None else self.costs
        if len(costs) != len(labels.classes):
            raise InputError(f"There are {len(costs)} costs for {len(labels.classes)} classes.")
        return costs

    def _fit_members(
        self, matrix: np.ndarray, codes: np.ndarray, encoder: Encoder, weights: np.ndarray | None
    ) -> list[Member]:
        def fit(member: Sequence[Any]) -> Member:
            learner, treatment = member
            treated = treat(
                treatment, matrix, codes, encoder.is_one_hot, self.random_state, weights
            )
            return Trainer(treated, self.random_state, Budget()).fit(learner)

        with using_jobs(self.n_jobs), steady_fitting():
            return list(in_threads(fit, self.members))

    def _adopt(self, fitted: Fitted) -> Self:
        self._fitted, self.classes_ = fitted, fitted.classes
        self.positive_ = fitted.classes.tolist()[fitted.positive]
        types = fitted.schema.types.items()
        self.columns_ = [InputColumn(name, each.kind.value) for name, each in types]
        self.categories_ = {n: list(each.levels) for n, each in types if isinstance(each, TextType)}
        self.n_features_in_ = len(fitted.names)
        self.__dict__.pop("feature_names_in_", None)
        if fitted.named:
            self.feature_names_in_ = np.array(fitted.names, object)
        return self

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = tags.input_tags.string = True
        return tags


def load_model(path: str | os.PathLike[str]) -> TableClassifier:
    """Open a file written by `model.save`. It holds only data, so opening it runs no code."""
    fitted, recipe = read_model(path)
    return TableClassifier(**recipe)._adopt(fitted)

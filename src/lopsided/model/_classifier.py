"""The scikit-learn classifier that `compare` recommends and `load_model` opens."""

import os
from collections.abc import Sequence
from dataclasses import field, replace
from functools import cached_property
from numbers import Integral
from typing import Any, NamedTuple, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
lazy import polars as pl
lazy from sklearn.utils.validation import check_is_fitted

from lopsided._data import as_table
from lopsided._data.dataset import Dataset
from lopsided._data.schema import TextType
from lopsided._runtime import parameters as rules
from lopsided._runtime.threads import using_jobs
from lopsided._sampling.fields import constructor
from lopsided._scoring.intervals import Interval
from lopsided.exceptions import InputError
from lopsided.model._explaining import Explainer
from lopsided.model._explanation import Explanation, explain, reasons
from lopsided.model._file import read_model, write_model
from lopsided.model._fitted import Fitted
from lopsided.model._fitting import fit_recipe, read_rows
from lopsided.model._record import Tested
from lopsided.model._retuning import expected, retuned, stated_costs, with_costs
from lopsided.model._rule import Rule, by_queue, decide, queue_places, read_cost
from lopsided.model._scorecard import scorecard_lines

_LIST = rules.instance_of(list, tuple)
_RULE_RULES = {"threshold": rules.optional(rules.real(-np.inf)), "min_saving": rules.real(-np.inf)}
_RULES = _RULE_RULES | {
    "members": _LIST,
    **dict.fromkeys(
        ("rounds", "classes", "costs", "drop", "text", "groups"), rules.optional(_LIST)
    ),
    "prevalence": rules.PREVALENCE,
    "half_life": rules.optional(rules.real(0, above=True)),
    "random_state": rules.whole(0),
    "n_jobs": rules.JOBS,
}
_LIMITS = ("capacity", "min_recall", "min_precision")
_SHARE = rules.real(0, 1, above=True)
_COST = rules.optional(rules.either(rules.real(0), rules.instance_of(str)))
_NEW_RULE = dict.fromkeys(_LIMITS, rules.optional(_SHARE)) | {
    "threshold": rules.optional(rules.real(0, 1)),
    "miss_cost": _COST,
    "false_alarm_cost": _COST,
}
_TOP = rules.either(rules.whole(1), _SHARE)
_REASONS = rules.Constraint(lambda n: isinstance(n, Integral) and 1 <= int(n) <= 100, "1 to 100")


class InputColumn(NamedTuple):
    """A column that a model needs.

    Attributes
    ----------
    name : str
        As it was in training.
    kind : str
        "numeric", "boolean", "datetime", "categorical", "text" or "embedding".

    Examples
    --------
    >>> from lopsided.datasets import make_example
    >>> X, y = make_example()
    >>> TableClassifier().fit(X, y).columns_[0]
    InputColumn(name='x0', kind='numeric')
    """

    name: str
    kind: str


@constructor
class TableClassifier(ClassifierMixin, BaseEstimator):
    """A classifier on raw columns, with its preprocessing, calibration and decision rule.

    `compare` finds these parameters and gives them as its `recipe`. `fit` learns the preprocessing
    and the members, and takes the calibration and the rule as they are given.

    Parameters
    ----------
    members : list of (learner, treatment), default=[("boosting", "none")]
        Each is a built-in name, or else a classifier and a sampler.
    calibration : list of lists, optional
        An intercept and a weight for each member's log-odds: one list for two classes, else one for
        each class. By default their mean is taken.
    rounds : list of int or None, optional
        For each member that is a booster, its count of trees; 160 by default. Past 300, fewer
        trees go as far in longer steps.
    positive : label or list of labels, optional
        The class to flag; the rarest by default. Several become one, against all the rest.
    classes : list of labels, optional
        All labels, sorted. They let `positive` be found where a meta-estimator has numbered them.
    costs : list, optional
        For each class in sorted order, the price of getting its row wrong: a number or a column.
    threshold : float, optional
        Flag from this probability. Setting it changes a fitted model at once.
    min_saving : float, default=0.0
        Without a threshold, flag where that saves more than this. It too holds at once.
    drop : list of str, optional
        Columns to ignore. By default these are ids, free text and constants.
    text : list of str, optional
        Columns of free text whose words are learned from.
    increasing, decreasing : list of str, optional
        The positive class's probability never falls as the first rise, or rises as the second do.
    weight : str, optional
        The column that says how many cases each training row stands for.
    prevalence : float, optional
        The real share of the positive class, if the training rows were sampled by class.
    groups : list of str, optional
        Rows that are equal in these columns are one subject, and do not encode each other.
    near_copies : bool, default=False
        Whether it is enough that rows are nearly equal in `groups`.
    time : str, optional
        The column that dates the rows. A row is then encoded from earlier ones.
    half_life : int, optional
        With `time`, a row weighs half as much for every so many later rows.
    latest_share : bool, default=False
        With `time`, weigh each period so that it has the rare share of the last one.
    real_rows_only : bool, default=False
        Set aside rows that a sampler added, and classes of one or two rows.
    random_state : int, default=0
        Seeds the learners and the treatments.
    n_jobs : int, optional
        Limits the threads.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The labels, sorted.
    positive_ : label
        The class that is flagged.
    columns_ : list of (name, kind)
        The columns that `predict` needs.
    categories_ : dict
        The levels seen in each categorical column; a blank is "".
    drivers_ : tuple of Driver
        The columns by importance, with their effects. Empty if the model cannot be explained.
    promise_ : dict of Interval
        The expected `average_precision`, `roc_auc`, `precision`, `recall`, `flagged_per_1000`,
        `caught_per_1000` and `missed_per_1000`, and with costs a row's `cost` and `saving`.
    made_, data_hash_ : str
        The day of training, and the SHA-256 of its rows. None for a file of format 1 or 2.

    Examples
    --------
    >>> from lopsided.datasets import make_loans
    >>> loans = make_loans(1000)
    >>> model = TableClassifier([("logistic", "none")], costs=["amount", "interest"])
    >>> model.fit(loans.drop("status"), loans["status"]).positive_
    'default'
    >>> model.predict_proba(loans).shape
    (1000, 2)
    """

    members: Sequence[Sequence[Any]] = field(default=(("boosting", "none"),), kw_only=False)
    calibration: Sequence[Sequence[float]] | None = None
    rounds: Sequence[int | None] | None = None
    positive: Any = None
    classes: Sequence[Any] | None = None
    costs: Sequence[float | str] | None = None
    threshold: float | None = None
    min_saving: float = 0.0
    drop: Sequence[str] | None = None
    text: Sequence[str] | None = None
    increasing: Sequence[str] | None = None
    decreasing: Sequence[str] | None = None
    weight: str | None = None
    prevalence: float | None = None
    groups: Sequence[str] | None = None
    near_copies: bool = False
    time: str | None = None
    half_life: int | None = None
    latest_share: bool = False
    real_rows_only: bool = False
    random_state: int = 0
    n_jobs: int | None = None

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Learn the preprocessing and the members.

        Parameters
        ----------
        X : array-like, sparse matrix or table of shape (n_samples, n_features)
            Raw columns.
        y : array-like of shape (n_samples,)
            Their labels. Rows with a blank one are left out.
        sample_weight : array-like of shape (n_samples,), optional
            How many cases each row stands for.

        Returns
        -------
        self
            The fitted estimator.
        """
        rules.check_parameters(type(self).__name__, vars(self), _RULES)
        with using_jobs(self.n_jobs):
            return self._fit_dataset(*read_rows(self.get_params(deep=False), X, y, sample_weight))

    def _fit_dataset(self, dataset: Dataset, groups: np.ndarray, times: np.ndarray | None) -> Self:
        return self._adopt(fit_recipe(self.get_params(deep=False), dataset, groups, times))

    @property
    def _rule(self) -> Rule:
        rules.check_parameters(type(self).__name__, vars(self), _RULE_RULES)
        return Rule(self.threshold, self.min_saving)

    def predict_proba(self, X: Any) -> np.ndarray:
        """Give calibrated probabilities.

        Parameters
        ----------
        X : array-like, sparse matrix, table, dict or list of dicts
            New rows. Columns are matched by name.

        Returns
        -------
        ndarray of shape (n_samples, n_classes)
            In the order of `classes_`.
        """
        check_is_fitted(self)
        with using_jobs(self.n_jobs):
            probabilities, _, drift = self._fitted.scored(as_table(X))
        self._fitted.warn_of(drift)
        return probabilities

    def predict(
        self,
        X: Any,
        *,
        miss_cost: Any = None,
        false_alarm_cost: Any = None,
        top: float | None = None,
    ) -> np.ndarray:
        """Give the class that the rule chooses, which is seldom the likeliest one.

        Parameters
        ----------
        X : array-like, sparse matrix, table, dict or list of dicts
            New rows. Columns are matched by name.
        miss_cost, false_alarm_cost : float, str or array-like, optional
            For a model that decides by costs, other ones: a number, a column, or one for each row.
        top : int or float, optional
            In place of the rule, flag exactly this count, or share, of the most urgent rows.

        Returns
        -------
        ndarray of shape (n_samples,)
            A label for each row.
        """
        return self.decide(
            X,
            self.predict_proba(X),
            miss_cost=miss_cost,
            false_alarm_cost=false_alarm_cost,
            top=top,
        )

    def decide(
        self,
        X: Any,
        probabilities: Any,
        *,
        miss_cost: Any = None,
        false_alarm_cost: Any = None,
        top: float | None = None,
    ) -> np.ndarray:
        """Decide as `predict` does, where the probabilities are at hand already.

        Parameters
        ----------
        X, miss_cost, false_alarm_cost, top
            As in `predict`.
        probabilities : ndarray of shape (n_samples, n_classes)
            What `predict_proba(X)` gave.

        Returns
        -------
        ndarray of shape (n_samples,)
            A label for each row.
        """
        check_is_fitted(self)
        fitted, table, given = self._fitted, as_table(X), {}
        if false_alarm_cost is not None:
            others = [code for code in range(len(fitted.classes)) if code != fitted.positive]
            given = dict.fromkeys(others, read_cost(false_alarm_cost, table, "false_alarm_cost"))
        if miss_cost is not None:
            given[fitted.positive] = read_cost(miss_cost, table, "miss_cost")
        if given and self.threshold is not None:
            raise InputError("This model decides by a fixed threshold, so it takes no costs.")
        costs = fitted.costs(table, given)
        if top is None:
            return fitted.classes[decide(probabilities, costs, fitted.positive, self._rule)]
        rules.check_parameters("predict", {"top": top}, {"top": _TOP})
        places = queue_places(self._ruled.priorities(probabilities, costs), top)
        return fitted.classes[by_queue(probabilities, costs, fitted.positive, places)]

    def explain(self, X: Any) -> Explanation:
        """Say what each column adds to each row's log-odds of the positive class.

        Parameters
        ----------
        X : table
            As for `predict`.

        Returns
        -------
        Explanation
            With `values`, `base_values`, `data` and `feature_names`. If the program has imported
            `shap`, it is a `shap.Explanation`, which that package's plots take.

        Raises
        ------
        InputError
            If the model holds a kernel model or a learner of your own.

        Examples
        --------
        >>> from lopsided.datasets import make_example
        >>> X, y = make_example("overlap")
        >>> model = TableClassifier().fit(X, y)
        >>> found = model.explain(X)
        >>> odds = np.exp(found.base_values + found.values.sum(axis=1))
        >>> np.allclose(odds / (1 + odds), model.predict_proba(X)[:, model.positive_])
        True
        """
        check_is_fitted(self)
        with using_jobs(self.n_jobs):
            return explain(self._fitted, self._explainer, as_table(X))

    def reasons(self, X: Any, n: int = 3) -> np.ndarray:
        """Name the cells that raise each row's score most, such as "debt_ratio = 0.62".

        Parameters
        ----------
        X : table
            As for `predict`.
        n : int, default=3
            The count of reasons for each row.

        Returns
        -------
        ndarray of shape (n_samples, n)
            Text, the strongest first; None where no further column raises the score.
        """
        check_is_fitted(self)
        rules.check_parameters("reasons", {"n": n}, {"n": _REASONS})
        with using_jobs(self.n_jobs):
            return reasons(self._fitted, self._explainer, as_table(X), n)

    @cached_property
    def _explainer(self) -> Explainer:
        return Explainer(self._fitted)

    def with_rule(
        self,
        *,
        threshold: float | None = None,
        miss_cost: float | str | None = None,
        false_alarm_cost: float | str | None = None,
        capacity: float | None = None,
        min_recall: float | None = None,
        min_precision: float | None = None,
    ) -> Self:
        """Give a copy that decides by another rule, without training.

        Parameters
        ----------
        threshold : float, optional
            Flag from this probability.
        miss_cost, false_alarm_cost : float or str, optional
            A number, or a column of the training table. One that is not given stays as it is.
            Alone, they give the cheapest rule; with a limit, the cheapest that meets it.
        capacity, min_recall, min_precision : float, optional
            The share of rows to flag, or the least recall or precision.

        Returns
        -------
        TableClassifier
            With the same probabilities. Its `promise_` has the new rule's expected figures.

        Examples
        --------
        >>> from lopsided import compare
        >>> from lopsided.datasets import make_example
        >>> model = compare(*make_example("overlap"), learners="logistic", samplers=[]).model
        >>> model.with_rule(min_recall=0.9).promise_["recall"].value >= 0.9
        True
        """
        check_is_fitted(self)
        rules.check_parameters("with_rule", given := locals(), _NEW_RULE)
        limits = {name: given[name] for name in _LIMITS if given[name] is not None}
        asked = [*limits, *["threshold"] * (threshold is not None)]
        has_costs = miss_cost is not None or false_alarm_cost is not None
        if len(asked) > 1:
            raise InputError(f"Give only one of `{'` and `'.join(asked)}`.")
        if not asked and not has_costs:
            raise InputError(
                "Give a `threshold`, a `capacity`, a `min_recall`, a `min_precision`, or a "
                "`miss_cost` and a `false_alarm_cost`."
            )
        fitted, is_priced, recipe = self._fitted, self._is_priced, dict(self._recipe)
        if has_costs:
            fitted = with_costs(fitted, miss_cost, false_alarm_cost, is_priced=is_priced)
            recipe["costs"] = stated_costs(fitted)
        fitted = retuned(
            fitted, threshold, limits, is_priced=is_priced or has_costs, must_pay=has_costs
        )
        return self._of(fitted, recipe)

    @classmethod
    def _of(cls, fitted: Fitted, recipe: dict[str, Any]) -> Self:
        return cls(**recipe | fitted.rule._asdict())._adopt(fitted)

    @property
    def _is_priced(self) -> bool:
        record = self._fitted.record
        return (
            record.tested.costs if record and record.tested else self._recipe["costs"]
        ) is not None

    @property
    def _ruled(self) -> Fitted:
        """With the rule as the parameters have it now, and the promise that goes with that."""
        fitted, rule, record = self._fitted, self._rule, self._fitted.record
        if record and (tested := record.tested) and tested.rule != rule:
            promise = expected(tested, rule, tested.costs, fitted.positive)
            record = replace(record, tested=replace(tested, promise=promise, rule=rule))
        return replace(fitted, rule=rule, record=record)

    @property
    def promise_(self) -> dict[str, Interval]:
        """What to expect on new rows under the present rule. Empty unless `compare` made it."""
        record = self._ruled.record
        return dict(record.tested.promise) if record and record.tested else {}

    def _remember(self, tested: Tested) -> None:
        assert self._fitted.record is not None
        self._adopt(replace(self._fitted, record=replace(self._fitted.record, tested=tested)))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write one file that `load_model` opens, in this release or any later one.

        Parameters
        ----------
        path : str or path-like
            It is written whole or not at all.
        """
        check_is_fitted(self)
        if not all(isinstance(learner, str) for learner, _ in self._recipe["members"]):
            raise InputError(
                "A model with a learner of your own cannot be saved as a model file. Use pickle."
            )
        write_model(path, self._ruled, self._recipe | self._rule._asdict())

    def scorecard(self) -> Any:
        """Give a model of the learner "additive" as a table of points.

        Returns
        -------
        polars.DataFrame
            With `column`, `value`, `points` and `log_odds`. The base and one line of each column
            add up to a row's log-odds of the positive class. 20 points double the odds.
        """

        check_is_fitted(self)
        if not self._is_scorecard:
            raise InputError("A scorecard needs two classes, and `learners='additive'`.")
        return pl.DataFrame(scorecard_lines(self._fitted))

    @property
    def _is_scorecard(self) -> bool:
        is_plain = all(each.adds_up and each.projection is None for each in self._fitted.members)
        return is_plain and all(learner == "additive" for learner, _ in self._recipe["members"])

    def _adopt(self, fitted: Fitted) -> Self:
        self._fitted, self._recipe = fitted, self.get_params(deep=False)
        self.classes_, self.positive_ = fitted.classes, fitted.classes.tolist()[fitted.positive]
        types, wide = fitted.schema.types.items(), dict(x.source for x in fitted.encoder.scores)
        self.columns_ = [InputColumn(name, wide.get(name, each.kind.value)) for name, each in types]
        self.categories_ = {
            n: list(each.levels)
            for n, each in types
            if isinstance(each, TextType) and n not in wide
        }
        record = fitted.record
        self.drivers_ = record.drivers if record else ()
        self.made_ = record.made if record else None
        self.data_hash_ = record.data_hash if record else None
        self.__dict__.pop("_explainer", None)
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
    """Open a file written by `model.save`. It holds only data, so opening it runs no code.

    Parameters
    ----------
    path : str or path-like
        A model file of this release or any earlier one.

    Returns
    -------
    TableClassifier
        Fitted.

    Examples
    --------
    >>> import tempfile
    >>> from lopsided.datasets import make_example
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     TableClassifier().fit(*make_example()).save(f"{folder}/a.model")
    ...     load_model(f"{folder}/a.model").positive_
    0
    """
    return TableClassifier._of(*read_model(path))

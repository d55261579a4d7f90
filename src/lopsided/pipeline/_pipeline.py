"""The pipeline: its own loop for fitting, and scikit-learn's pipeline for everything after."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple, Self

import numpy as np
import sklearn.pipeline
from joblib import Memory
from sklearn import get_config
from sklearn.base import BaseEstimator, clone
from sklearn.utils.metadata_routing import MetadataRouter, MethodMapping, process_routing
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_memory

from lopsided._runtime.parameters import (
    BOOLEAN,
    check_parameters,
    either,
    has_methods,
    instance_of,
    optional,
)
from lopsided._runtime.typing import TableLike, VectorLike
from lopsided.exceptions import ParameterError
from lopsided.pipeline._metadata import Crossing, per_row_names, sampler_request, split_by_prefix
from lopsided.pipeline._steps import (
    Arguments,
    announce,
    call_fitting,
    check_names,
    check_step,
    fit_and_apply,
    is_skipped,
    resamples,
)

type Step = BaseEstimator | str | None  # The text is "passthrough".

_RULES = {
    "steps": instance_of(list, tuple),
    "transform_input": optional(instance_of(list)),
    "memory": optional(either(instance_of(str), has_methods("cache"))),
    "verbose": BOOLEAN,
}


class _Slot(NamedTuple):
    """A step's place, once nested pipelines are laid end to end."""

    name: str
    owner: Pipeline
    position: int

    @property
    def step(self) -> BaseEstimator:
        return self.owner.steps[self.position][1]

    def replace(self, step: BaseEstimator) -> None:
        self.owner.steps[self.position] = (self.owner.steps[self.position][0], step)


class PipelineWithoutSamplers(sklearn.pipeline.Pipeline):
    """The steps that new rows pass through. Each step reports for itself if it is not fitted."""

    @classmethod
    def of(cls, slots: list[_Slot]) -> Self:
        return cls([(s.name, "passthrough" if resamples(s.step) else s.step) for s in slots])

    def __sklearn_is_fitted__(self) -> bool:
        return True


def _last_step_has(*methods: str, or_skipped: bool = False) -> Callable[[Pipeline], bool]:
    def check(pipeline: Pipeline) -> bool:
        slots = pipeline._slots()
        return bool(slots) and (
            (or_skipped and is_skipped(slots[-1].step))
            or any(hasattr(slots[-1].step, method) for method in methods)
        )

    return check


class Pipeline(sklearn.pipeline.Pipeline):
    """Transformers and samplers, then an estimator. Samplers act only while fitting.

    A fit parameter with one value for each row, such as weights or groups, follows its rows
    through the samplers.

    Parameters
    ----------
    steps : list of (name, step)
        A step is a transformer, a sampler, another pipeline or "passthrough". The last may be
        any estimator.
    transform_input : list of str, optional
        Fit parameters, such as a validation set, to pass through the earlier transformers. They
        are never resampled. Needs metadata routing.
    memory : str or joblib.Memory, optional
        Where to cache all fitted steps but the last. Cached steps are cloned before fitting.
    verbose : bool, default=False
        Print the time that each step takes to fit.

    Attributes
    ----------
    named_steps : Bunch
        The steps by name.
    classes_ : ndarray
        Those of the last step.
    n_features_in_, feature_names_in_ : int, ndarray of str
        Those of the first.

    Examples
    --------
    >>> from sklearn.linear_model import LogisticRegression
    >>> from lopsided.datasets import make_example
    >>> from lopsided.over_sampling import SMOTE
    >>> X, y = make_example("overlap")
    >>> model = Pipeline([("smote", SMOTE(random_state=0)), ("fit", LogisticRegression())])
    >>> model.fit(X, y, fit__sample_weight=1 + y).predict(X).shape
    (500,)
    """

    def __init__(
        self,
        steps: Sequence[tuple[str, Step]],
        *,
        transform_input: list[str] | None = None,
        memory: str | Memory | None = None,
        verbose: bool = False,
    ) -> None:
        super().__init__(steps, transform_input=transform_input, memory=memory, verbose=verbose)

    def fit(self, X: TableLike, y: VectorLike | None = None, **params: object) -> Self:
        """Fit each step on the output of the one before.

        Parameters
        ----------
        X : array-like, sparse matrix or table of shape (n_samples, n_features)
            The training rows.
        y : array-like, optional
            Their targets, which a sampler needs.
        **params : dict
            For the steps, named as `step__parameter`; or as they ask, under metadata routing.

        Returns
        -------
        self
            The fitted estimator.
        """
        self._fit_steps("fit", X, y, params, partial(call_fitting, "fit"))
        return self

    @available_if(_last_step_has("transform", "fit_transform", or_skipped=True))
    def fit_transform(self, X: TableLike, y: VectorLike | None = None, **params: object) -> Any:
        """Fit, and return the training rows as the last step leaves them: resampled too.

        Parameters
        ----------
        X, y, **params
            As in `fit`.

        Returns
        -------
        array-like
            A row for each resampled one.
        """
        # scikit-learn routes to a last step's separate `fit` and `transform` only from `fit`.
        caller = "fit_transform" if _last_step_has("fit_transform")(self) else "fit"
        return self._fit_steps(caller, X, y, params, _output)[0]

    @available_if(_last_step_has("fit_resample", or_skipped=True))
    def fit_resample(
        self, X: TableLike, y: VectorLike | None = None, **params: object
    ) -> tuple[Any, ...]:
        """Fit, and return the transformed and resampled X and y.

        Parameters
        ----------
        X, y, **params
            As in `fit`.

        Returns
        -------
        X_resampled, y_resampled
            What the last step gives.
        """
        return self._fit_steps("fit", X, y, params, partial(call_fitting, "fit_resample"))

    @available_if(_last_step_has("fit_predict"))
    def fit_predict(self, X: TableLike, y: VectorLike | None = None, **params: object) -> Any:
        """Fit, and return the last step's predictions for the resampled rows.

        Parameters
        ----------
        X, y, **params
            As in `fit`.

        Returns
        -------
        ndarray
            A prediction for each resampled row.
        """
        return self._fit_steps("fit_predict", X, y, params, partial(call_fitting, "fit_predict"))

    @available_if(_last_step_has("predict"))
    def predict(self, X: TableLike, **params: object) -> Any:
        """Transform X and predict a label for each of its rows.

        Parameters
        ----------
        X : array-like, sparse matrix or table
            New rows, which skip the samplers.
        **params : dict
            For the last step; or for those that ask, under metadata routing.

        Returns
        -------
        ndarray of shape (n_samples,)
            A label for each row.
        """
        return self._on_new_rows("predict", X, **params)

    @available_if(_last_step_has("predict_proba"))
    def predict_proba(self, X: TableLike, **params: object) -> Any:
        """Transform X and give the probability of each class.

        Parameters
        ----------
        X : array-like, sparse matrix or table
            New rows, which skip the samplers.
        **params : dict
            For the last step; or for those that ask, under metadata routing.

        Returns
        -------
        ndarray of shape (n_samples, n_classes)
            In the order of `classes_`.
        """
        return self._on_new_rows("predict_proba", X, **params)

    @available_if(_last_step_has("predict_log_proba"))
    def predict_log_proba(self, X: TableLike, **params: object) -> Any:
        """Transform X and give the log-probability of each class.

        Parameters
        ----------
        X : array-like, sparse matrix or table
            New rows, which skip the samplers.
        **params : dict
            For the last step; or for those that ask, under metadata routing.

        Returns
        -------
        ndarray of shape (n_samples, n_classes)
            In the order of `classes_`.
        """
        return self._on_new_rows("predict_log_proba", X, **params)

    @available_if(_last_step_has("decision_function"))
    def decision_function(self, X: TableLike, **params: object) -> Any:
        """Transform X and give the last step's decision values.

        Parameters
        ----------
        X : array-like, sparse matrix or table
            New rows, which skip the samplers.
        **params : dict
            For the last step; or for those that ask, under metadata routing.

        Returns
        -------
        ndarray
            What the last step gives.
        """
        return self._on_new_rows("decision_function", X, **params)

    @available_if(_last_step_has("score_samples"))
    def score_samples(self, X: TableLike) -> Any:
        """Transform X and give the last step's score for each row.

        Parameters
        ----------
        X : array-like, sparse matrix or table
            New rows, which skip the samplers.

        Returns
        -------
        ndarray of shape (n_samples,)
            What the last step gives.
        """
        return self._on_new_rows("score_samples", X)

    @available_if(_last_step_has("score"))
    def score(
        self,
        X: TableLike,
        y: VectorLike | None = None,
        sample_weight: VectorLike | None = None,
        **params: object,
    ) -> float:
        """Transform X and score the last step on all of its rows.

        Parameters
        ----------
        X : array-like, sparse matrix or table
            New rows, which skip the samplers.
        y : array-like, optional
            Their targets.
        sample_weight : array-like of shape (n_samples,), optional
            A weight for each row.
        **params : dict
            For the last step; or for those that ask, under metadata routing.

        Returns
        -------
        float
            What the last step gives.
        """
        return self._on_new_rows("score", X, y, sample_weight, **params)

    @available_if(_last_step_has("transform", or_skipped=True))
    def transform(self, X: TableLike, **params: object) -> Any:
        """Pass X through every transformer.

        Parameters
        ----------
        X : array-like, sparse matrix or table
            New rows, which skip the samplers.
        **params : dict
            For the last step; or for those that ask, under metadata routing.

        Returns
        -------
        array-like
            What the last step gives.
        """
        return self._on_new_rows("transform", X, **params)

    @available_if(lambda self: hasattr(self._without_samplers(), "inverse_transform"))
    def inverse_transform(self, Xt: TableLike, **params: object) -> Any:
        """Undo every transformer, last first.

        Parameters
        ----------
        Xt : array-like
            Transformed rows.
        **params : dict
            For the steps that ask, under metadata routing.

        Returns
        -------
        array-like
            The rows in their first form.
        """
        return self._on_new_rows("inverse_transform", Xt, **params)

    def get_feature_names_out(
        self, input_features: Sequence[str] | np.ndarray | None = None
    ) -> np.ndarray:
        """The names of the columns that the transformers produce.

        Parameters
        ----------
        input_features : list of str, optional
            The names of the input's columns.

        Returns
        -------
        ndarray of str
            One for each column.
        """
        return self._without_samplers().get_feature_names_out(input_features)

    def set_output(self, *, transform: str | None = None) -> Self:
        """Choose the transformers' container. A sampler returns the container that it is given.

        Parameters
        ----------
        transform : {"default", "pandas", "polars"}, optional
            None changes nothing.

        Returns
        -------
        self
            The pipeline.
        """
        self._without_samplers().set_output(transform=transform)
        return self

    def get_metadata_routing(self) -> MetadataRouter:
        """Which metadata goes to which step.

        Returns
        -------
        MetadataRouter
            The requests of the steps.
        """
        router = self._without_samplers().get_metadata_routing()
        while_fitting = MethodMapping()
        for caller in ("fit", "fit_transform", "fit_predict"):
            while_fitting.add(caller=caller, callee="fit")
        samplers = {s.name: sampler_request(s.step) for s in self._slots() if resamples(s.step)}
        return router.add(method_mapping=while_fitting, **samplers)

    def _slots(self) -> list[_Slot]:
        return list(_flatten(self, ""))

    def _without_samplers(self) -> PipelineWithoutSamplers:
        return PipelineWithoutSamplers.of(self._slots())

    def _on_new_rows(self, method: str, /, *args: object, **params: object) -> Any:
        result = getattr(self._without_samplers(), method)(*args, **params)
        if not self.__sklearn_is_fitted__():
            warnings.warn(
                "This Pipeline instance is not fitted yet. Call `fit` first, or give its last "
                "step a fitted attribute: scikit-learn's own pipeline refuses this call.",
                FutureWarning,
                stacklevel=3,
            )
        return result

    def _check_own_parameters(self) -> None:
        check_parameters(type(self).__name__, vars(self), _RULES)
        check_names(self.steps, reserved=list(_RULES))
        if self.transform_input is not None and not get_config()["enable_metadata_routing"]:
            raise ParameterError(
                "`transform_input` needs metadata routing. Turn it on with "
                "sklearn.set_config(enable_metadata_routing=True)."
            )
        self.steps: list[tuple[str, Step]] = list(self.steps)
        for _, step in self.steps:
            if isinstance(step, Pipeline):
                step._check_own_parameters()

    def _route(self, caller: str, params: dict[str, object]) -> dict[str, Arguments]:
        if not params:
            return {}
        if not get_config()["enable_metadata_routing"]:
            return split_by_prefix([(s.name, s.step) for s in self._slots()], params)
        return {
            name: {method: dict(given) for method, given in arguments.items()}
            for name, arguments in process_routing(self, caller, **params).items()
        }

    def _fit_steps(
        self,
        caller: str,
        X: TableLike,
        y: VectorLike | None,
        params: dict[str, object],
        finish: Callable[..., Any],
    ) -> Any:
        """Fit all steps but the last, then return `finish(last step, X, y, its arguments)`."""
        self._check_own_parameters()
        slots = self._slots()
        for slot in slots:
            check_step(slot.name, slot.step, last=slot is slots[-1])
        waiting = self._route(caller, params)
        held_out = {name for s in slots for name in s.owner.transform_input or ()}
        held_out.update(self.transform_input or ())
        per_row = {name: per_row_names(given, X, held_out) for name, given in waiting.items()}

        for position, slot in enumerate(slots):
            verbose = self.verbose or slot.owner.verbose
            with announce(slot.name, position + 1, len(slots), verbose=verbose):
                if is_skipped(slot.step):
                    continue
                arguments = waiting.pop(slot.name, {})
                _transform_held_out(arguments, held_out, slots[:position], params)
                if slot is slots[-1]:
                    return finish(slot.step, X, y, arguments)
                output = self._fit_slot(slot, X, y, arguments)
                X, y = output[:2]
                if waiting and resamples(slot.step):
                    own = arguments.get("fit", {})
                    taken = {name: own[name] for name in own if name in per_row[slot.name]}
                    Crossing(slot.name, slot.step, taken, output).carry_all(waiting, per_row)
        return X, y

    def _fit_slot(
        self, slot: _Slot, X: TableLike, y: VectorLike | None, arguments: Arguments
    ) -> tuple[Any, ...]:
        memory = check_memory(self.memory if slot.owner.memory is None else slot.owner.memory)
        if getattr(memory, "location", True) is None:
            return _output(slot.step, X, y, arguments)
        fitted, output = memory.cache(fit_and_apply)(clone(slot.step), X, y, arguments)
        slot.replace(fitted)
        return output


def _flatten(pipeline: Pipeline, prefix: str) -> Iterator[_Slot]:
    for position, (name, step) in enumerate(pipeline.steps):
        if isinstance(step, Pipeline):
            yield from _flatten(step, f"{prefix}{name}__")
        else:
            yield _Slot(f"{prefix}{name}", pipeline, position)


def _output(
    step: BaseEstimator, X: TableLike, y: VectorLike | None, arguments: Arguments
) -> tuple[Any, ...]:
    return fit_and_apply(step, X, y, arguments)[1]


def _transform_held_out(
    arguments: Arguments, names: set[str], earlier: list[_Slot], params: dict[str, object]
) -> None:
    """Replace the arguments in `names` by what the earlier transformers make of them."""
    values = {name: given[name] for given in arguments.values() for name in names & given.keys()}
    if not values or not earlier:
        return
    fitted = PipelineWithoutSamplers.of(earlier)
    wanted = {
        key: params[key] for key in fitted.get_metadata_routing().consumes("transform", params)
    }
    for name, value in values.items():
        if isinstance(value, tuple):
            values[name] = tuple(fitted.transform(table, **wanted) for table in value)
        else:
            values[name] = fitted.transform(value, **wanted)
    for given in arguments.values():
        given.update({name: values[name] for name in names & given.keys()})


def make_pipeline(
    *steps: Step,
    memory: str | Memory | None = None,
    transform_input: list[str] | None = None,
    verbose: bool = False,
) -> Pipeline:
    """A `Pipeline` whose steps are named after their classes.

    Parameters
    ----------
    *steps : estimators
        Transformers and samplers, then any estimator.
    memory, transform_input, verbose
        As in `Pipeline`.

    Returns
    -------
    Pipeline
        Not yet fitted.

    Examples
    --------
    >>> from sklearn.linear_model import LogisticRegression
    >>> from lopsided.over_sampling import SMOTE
    >>> list(make_pipeline(SMOTE(), LogisticRegression()).named_steps)
    ['smote', 'logisticregression']
    """
    check_parameters("make_pipeline", locals(), _RULES)
    named = sklearn.pipeline.make_pipeline(*steps).steps
    return Pipeline(named, memory=memory, transform_input=transform_input, verbose=verbose)

"""The base class of samplers, and a sampler made from a function."""

from collections.abc import Callable
from typing import Any, Self

from sklearn.utils import Tags

from lopsided._data import Labels, Table, View
from lopsided._plan import Provenance
from lopsided._runtime.libraries import is_sparse
from lopsided._runtime.parameters import BOOLEAN, CALLABLE, check_parameters, instance_of, optional
from lopsided._runtime.typing import TableLike, VectorLike
from lopsided._sampling.fields import constructor
from lopsided._sampling.planning import Between, Keep, PlanningSampler, Repeat
from lopsided._sampling.sampler import BaseSampler, SamplerMixin, Task

__all__ = [
    "BaseSampler",
    "Between",
    "FunctionSampler",
    "Keep",
    "PlanningSampler",
    "Provenance",
    "Repeat",
    "SamplerMixin",
    "is_sampler",
]


def is_sampler(estimator: object) -> bool:
    """Tell whether an estimator resamples, as ours and other libraries' samplers do.

    Parameters
    ----------
    estimator : object
        An estimator, or its class.

    Returns
    -------
    bool
        True for a sampler.

    Examples
    --------
    >>> is_sampler(FunctionSampler())
    True
    """
    return getattr(estimator, "_estimator_type", None) == "sampler"


@constructor
class FunctionSampler(BaseSampler):
    """Resample with a function of your own.

    Parameters
    ----------
    func : callable, optional
        Called as `func(X, y, **kw_args)`; returns X and y. By default nothing changes.
    accept_sparse : bool, default=True
        Whether a sparse X is allowed.
    kw_args : dict, optional
        Further arguments for `func`.
    validate : bool, default=True
        If True, `func` gets arrays and its result returns to the caller's containers. If False, X
        and y pass untouched both ways, and y need not hold classes.

    Attributes
    ----------
    n_features_in_ : int
        The number of columns, with `validate`.

    Examples
    --------
    >>> def first_two(X, y):
    ...     return X[:2], y[:2]
    >>> FunctionSampler(func=first_two).fit_resample([[1], [2], [3]], [0, 1, 0])
    ([[1], [2]], [0, 1])
    """

    _rules = {
        "func": optional(CALLABLE),
        "accept_sparse": BOOLEAN,
        "kw_args": optional(instance_of(dict)),
        "validate": BOOLEAN,
    }

    func: Callable[..., tuple[Any, ...]] | None = None
    accept_sparse: bool = True
    kw_args: dict[str, Any] | None = None
    validate: bool = True

    def fit(self, X: TableLike, y: VectorLike) -> Self:  # type: ignore[override]
        """Check the input, without resampling.

        Parameters
        ----------
        X, y
            As in `fit_resample`.

        Returns
        -------
        self
            The fitted sampler.
        """
        check_parameters(type(self).__name__, vars(self), self._rules)
        self.sampling_strategy_, self.provenance_ = "auto", None
        return super().fit(X, y) if self.validate else self

    def fit_resample(self, X: TableLike, y: VectorLike) -> tuple[Any, ...]:  # type: ignore[override]
        """Resample by the function.

        Parameters
        ----------
        X : array-like, sparse matrix or table of shape (n_samples, n_features)
            The rows.
        y : array-like of shape (n_samples,)
            Their labels.

        Returns
        -------
        tuple
            What `func` returns.
        """
        if self.validate and self.func is not None:
            return super().fit_resample(X, y)
        return self.fit(X, y)._fit_resample(X, y)

    def _prepare(self, table: Table, labels: Labels, like: View | None = None) -> Task:
        if is_sparse(table.data) and not self.accept_sparse:
            raise TypeError("X is sparse, but dense data is required: `accept_sparse` is False.")
        return super()._prepare(table, labels, like)

    def _fit_resample(self, X: TableLike, y: VectorLike) -> tuple[Any, ...]:
        return (X, y) if self.func is None else self.func(X, y, **(self.kw_args or {}))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = self.accept_sparse
        return tags

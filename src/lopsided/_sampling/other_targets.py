"""The base class of samplers whose target is not a class: sets of labels, or a number."""

from typing import Any, Self

from lopsided._data import View, as_table
from lopsided._data.containers import flattened
from lopsided._data.labels import check_length
from lopsided._plan import Plan, write_resampled
from lopsided._runtime.typing import TableLike
from lopsided._sampling.one_hot import with_valid_indicators
from lopsided._sampling.sampler import BaseSampler
from lopsided.exceptions import InputError


class TargetSampler[Target](BaseSampler):
    """A subclass reads y as a `Target`, and gives a plan with the output's y."""

    def fit(self, X: TableLike, y: Any) -> Self:  # type: ignore[override]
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
        self._open(X, y)
        return self

    def fit_resample(self, X: TableLike, y: Any) -> tuple[Any, ...]:  # type: ignore[override]
        """Resample a table.

        Parameters
        ----------
        X : array-like, sparse matrix or table of shape (n_samples, ...)
            The rows.
        y : array-like of shape (n_samples,) or (n_samples, n_labels)
            Their numbers, or their labels as columns of 0 and 1.

        Returns
        -------
        X_resampled, y_resampled
            Each in the container and dtypes that it came in.
        """
        view, target = self._open(X, y)
        plan, y_out = self._resample(view, target)
        table = view.table
        self._record(
            with_valid_indicators(plan, view, getattr(self, "one_hot", None)), table.n_rows
        )
        keep_index = self._keeps_index(table)
        return write_resampled(self.provenance_, table, y, y_out, keep_index=keep_index)

    def _open(self, X: TableLike, y: Any) -> tuple[View, Target]:
        table = as_table(flattened(X))
        self._begin(table, self._rules)
        if y is None:
            raise InputError("This requires y to be passed, but the target y is None.")
        check_length(y.shape[0] if hasattr(y, "shape") else len(y), table.n_rows)
        return self._view(table, View(table)), self._read_target(y)

    def _read_target(self, y: Any) -> Target:
        raise NotImplementedError

    def _resample(self, view: View, target: Target) -> tuple[Plan, Any]:
        raise NotImplementedError

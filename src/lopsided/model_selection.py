"""Ways to split a table for cross-validation."""

import warnings
from collections.abc import Iterator
from dataclasses import field

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.model_selection import BaseCrossValidator, cross_val_predict
from sklearn.utils.multiclass import type_of_target

from lopsided._runtime.parameters import check_parameters, has_methods, whole
from lopsided._runtime.typing import Label, TableLike, VectorLike
from lopsided._sampling.fields import constructor
from lopsided.exceptions import InputError

__all__ = ["InstanceHardnessCV"]

_RULES = {"estimator": has_methods("fit", "predict_proba"), "n_splits": whole(2)}


@constructor
class InstanceHardnessCV(BaseCrossValidator):
    """Folds that share the hard rows evenly, so that their scores vary less.

    Each class's rows are ranked by their out-of-fold probability and go to the folds in turn.
    That suits choosing between models; the folds' spread understates a score's uncertainty.

    Parameters
    ----------
    estimator : classifier with `predict_proba`
        Judges how hard each row is.
    n_splits : int, default=5
        The number of folds.
    pos_label : label, optional
        The class whose probability ranks the rows. By default the second in sorted order.

    Examples
    --------
    >>> from sklearn.linear_model import LogisticRegression
    >>> from lopsided.datasets import make_example
    >>> X, y = make_example("overlap")
    >>> folds = InstanceHardnessCV(LogisticRegression()).split(X, y)
    >>> [int((y[test] == 0).sum()) for train, test in folds]
    [6, 5, 5, 5, 5]
    """

    estimator: BaseEstimator = field(kw_only=False)
    n_splits: int = 5
    pos_label: Label = None

    def split(
        self, X: TableLike, y: VectorLike, groups: VectorLike | None = None
    ) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Deal the rows to the folds.

        Parameters
        ----------
        X : array-like, sparse matrix or table of shape (n_samples, n_features)
            The rows.
        y : array-like of shape (n_samples,)
            Their labels.
        groups : object, optional
            Not used.

        Yields
        ------
        train, test : ndarray of int
            The row numbers of each fold.
        """
        check_parameters(type(self).__name__, vars(self), _RULES)
        if groups is not None:
            warnings.warn(
                f"The groups parameter is ignored by {type(self).__name__}.",
                UserWarning,
                stacklevel=2,
            )
        classes, codes = np.unique(np.asarray(y).ravel(), return_inverse=True)
        if type_of_target(y) != "binary" or len(classes) != 2:
            raise InputError(f"{type(self).__name__} needs one column of labels with two classes.")
        labels = classes.tolist()
        if self.pos_label is not None and self.pos_label not in labels:
            raise InputError(f"pos_label={self.pos_label!r} is not one of the labels, {labels}.")
        positive = 1 if self.pos_label is None else labels.index(self.pos_label)

        probability = cross_val_predict(
            self.estimator, X, y, cv=self.n_splits, method="predict_proba"
        )[:, positive]
        rank = np.lexsort((probability, codes)).argsort()
        for fold in range(self.n_splits):
            held_out = rank % self.n_splits == fold
            yield np.flatnonzero(~held_out), np.flatnonzero(held_out)

    def get_n_splits(self, X: object = None, y: object = None, groups: object = None) -> int:
        """The number of folds.

        Parameters
        ----------
        X, y, groups : object, optional
            Not used.

        Returns
        -------
        int
            `n_splits`.
        """
        return self.n_splits

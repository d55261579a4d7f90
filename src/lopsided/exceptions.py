"""The errors and warnings that Lopsided raises itself."""

__all__ = ["InputError", "ParameterError", "SamplingWarning"]


class InputError(ValueError):
    """The table, file or option cannot be used. The message names the cause, in one line.

    Examples
    --------
    >>> from lopsided.over_sampling import SMOTE
    >>> SMOTE().fit_resample([[1], [2]], [0, 0])
    Traceback (most recent call last):
    lopsided.exceptions.InputError: The target has only 1 class, 0; at least two classes are needed.
    """


class ParameterError(ValueError, TypeError):
    """An estimator's parameter has the wrong type or value.

    Examples
    --------
    >>> from lopsided.over_sampling import SMOTE
    >>> SMOTE(k_neighbors=0).fit_resample([[1], [2]], [0, 1])  # doctest: +IGNORE_EXCEPTION_DETAIL
    Traceback (most recent call last):
    lopsided.exceptions.ParameterError: The 'k_neighbors' parameter of SMOTE must be ...
    """


class SamplingWarning(UserWarning):
    """A sampler departed from its usual method to give a usable result.

    Examples
    --------
    >>> import warnings
    >>> with warnings.catch_warnings(action="error", category=SamplingWarning):
    ...     pass  # Work in here raises where it would have warned.
    """

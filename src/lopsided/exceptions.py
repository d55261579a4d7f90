"""The errors and warnings that Lopsided raises itself."""

__all__ = ["InputError", "ParameterError", "SamplingWarning"]


class InputError(ValueError):
    """The table, file or option cannot be used. The message names the cause, in one line."""


class ParameterError(ValueError, TypeError):
    """An estimator's parameter has the wrong type or value."""


class SamplingWarning(UserWarning):
    """A sampler departed from its usual method to give a usable result."""

"""The base classes of samplers that remove rows."""

from lopsided._sampling.sampler import BaseSampler

__all__ = ["BaseCleaningSampler", "BaseUnderSampler"]


class BaseUnderSampler(BaseSampler):
    """Brings classes down to a count."""

    _sampling_type = "under-sampling"


class BaseCleaningSampler(BaseSampler):
    """Removes the rows that meet a rule, however many they are."""

    _sampling_type = "clean-sampling"

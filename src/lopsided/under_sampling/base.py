"""The base classes of samplers that remove rows."""

from lopsided._sampling.sampler import BaseSampler

__all__ = ["BaseCleaningSampler", "BaseUnderSampler"]


class BaseUnderSampler(BaseSampler):
    """The base class of samplers that bring classes down to a count.

    Subclass it as you would `lopsided.base.BaseSampler`.

    Parameters
    ----------
    sampling_strategy : str, float, dict, list or callable, default="auto"
        Which classes change, and to what size.

    Attributes
    ----------
    sampling_strategy_ : dict
        For each class chosen, the rows to keep.

    Examples
    --------
    >>> from lopsided.under_sampling import NearMiss
    >>> isinstance(NearMiss(), BaseUnderSampler)
    True
    """

    _sampling_type = "under-sampling"


class BaseCleaningSampler(BaseSampler):
    """The base class of samplers that remove the rows that meet a rule, however many.

    Subclass it as you would `lopsided.base.BaseSampler`.

    Parameters
    ----------
    sampling_strategy : str, float, dict, list or callable, default="auto"
        Which classes change, and to what size.

    Attributes
    ----------
    sampling_strategy_ : dict
        Its keys are the classes that may lose rows.

    Examples
    --------
    >>> from lopsided.under_sampling import TomekLinks
    >>> isinstance(TomekLinks(), BaseCleaningSampler)
    True
    """

    _sampling_type = "clean-sampling"

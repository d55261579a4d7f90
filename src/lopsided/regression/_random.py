"""Random resampling for a rare range of a number."""

from lopsided._sampling.fields import Indexed, constructor
from lopsided.regression._ranges import RangeSampler


@constructor
class RandomUnderSampler(Indexed, RangeSampler):
    """Keep all rows of the rare ranges of y, and rows of the common ranges at random.

    From Torgo, Ribeiro, Pfahringer and Branco, "SMOTE for regression", 2013.

    Parameters
    ----------
    {ranges}
    {random_state}
    {keep_index}

    Attributes
    ----------
    {ranges_}
    {sample_indices_}
    {provenance_}

    Examples
    --------
    >>> sampler = RandomUnderSampler(relevance={3: 0, 9: 1}, random_state=0)
    >>> sampler.fit_resample([[1], [2], [3], [9]], [1.0, 2.0, 3.0, 9.0])
    ([[3], [9]], [3.0, 9.0])
    """

    _selects_rows, _grows = True, False


@constructor
class RandomOverSampler(Indexed, RangeSampler):
    """Repeat rows of the rare ranges of y, chosen at random.

    From Branco, Torgo and Ribeiro, "Pre-processing approaches for imbalanced distributions in
    regression", 2019.

    Parameters
    ----------
    {ranges}
    {random_state}
    {keep_index}

    Attributes
    ----------
    {ranges_}
    {sample_indices_}
    {provenance_}

    Examples
    --------
    >>> sampler = RandomOverSampler(relevance={3: 0, 9: 1})
    >>> sampler.fit_resample([[1], [2], [3], [9]], [1.0, 2.0, 3.0, 9.0])[1]
    [1.0, 2.0, 3.0, 9.0, 9.0, 9.0]
    """

    _selects_rows, _shrinks = True, False

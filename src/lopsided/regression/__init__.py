"""Resampling where the target is a number, and a rare range of it matters most."""

from lopsided.regression._random import RandomOverSampler, RandomUnderSampler
from lopsided.regression._relevance import relevance_of
from lopsided.regression._smoter import SMOGN, SMOTER

__all__ = ["SMOGN", "SMOTER", "RandomOverSampler", "RandomUnderSampler", "relevance_of"]

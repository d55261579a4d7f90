"""Samplers that remove rows."""

from lopsided.under_sampling._centroids import ClusterCentroids
from lopsided.under_sampling._condensed import CondensedNearestNeighbour, OneSidedSelection
from lopsided.under_sampling._edited import (
    AllKNN,
    EditedNearestNeighbours,
    RepeatedEditedNearestNeighbours,
)
from lopsided.under_sampling._hardness import InstanceHardnessThreshold
from lopsided.under_sampling._near_miss import NearMiss
from lopsided.under_sampling._neighbourhood_cleaning import NeighbourhoodCleaningRule
from lopsided.under_sampling._random import RandomUnderSampler
from lopsided.under_sampling._tomek import TomekLinks

__all__ = [
    "AllKNN",
    "ClusterCentroids",
    "CondensedNearestNeighbour",
    "EditedNearestNeighbours",
    "InstanceHardnessThreshold",
    "NearMiss",
    "NeighbourhoodCleaningRule",
    "OneSidedSelection",
    "RandomUnderSampler",
    "RepeatedEditedNearestNeighbours",
    "TomekLinks",
]

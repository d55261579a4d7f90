"""Samplers that add rows to the rare classes."""

from lopsided.over_sampling._adasyn import ADASYN
from lopsided.over_sampling._borderline import SVMSMOTE, BorderlineSMOTE
from lopsided.over_sampling._categorical import SMOTEN, SMOTENC
from lopsided.over_sampling._ipf import SMOTEIPF
from lopsided.over_sampling._kmeans import KMeansSMOTE
from lopsided.over_sampling._polynom_fit import PolynomFitSMOTE
from lopsided.over_sampling._prowsyn import ProWSyn
from lopsided.over_sampling._random import RandomOverSampler
from lopsided.over_sampling._smote import SMOTE

__all__ = [
    "ADASYN",
    "SMOTE",
    "SMOTEIPF",
    "SMOTEN",
    "SMOTENC",
    "SVMSMOTE",
    "BorderlineSMOTE",
    "KMeansSMOTE",
    "PolynomFitSMOTE",
    "ProWSyn",
    "RandomOverSampler",
]

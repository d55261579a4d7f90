"""Classifiers whose members each learn from a balanced sample.

Four of them subclass the scikit-learn ensemble that they balance, and inherit its methods for new
rows. Fitting is our own: the table is checked and encoded once, each member's rows are drawn as row
numbers, and only those rows are gathered.
"""

from lopsided.ensemble._bagging import BalancedBaggingClassifier
from lopsided.ensemble._easy import EasyEnsembleClassifier
from lopsided.ensemble._forest import BalancedRandomForestClassifier
from lopsided.ensemble._rusboost import RUSBoostClassifier
from lopsided.ensemble._self_paced import SelfPacedEnsembleClassifier

__all__ = [
    "BalancedBaggingClassifier",
    "BalancedRandomForestClassifier",
    "EasyEnsembleClassifier",
    "RUSBoostClassifier",
    "SelfPacedEnsembleClassifier",
]

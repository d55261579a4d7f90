"""Say why a table's rare class is hard to learn.

There are two instruments. Distances give the plain counts, clusters and outliers (`_study`). A
quick model's out-of-fold scores (`_quick`) give overlap, wrong labels, segments and what would
help. `_guards` first finds what would flatter any model, for the comparison too.
"""

from lopsided.diagnosis._cleaning import SuspectRemover
from lopsided.diagnosis._run import diagnose
from lopsided.diagnosis._segments import Segment
from lopsided.diagnosis.result import ClassSummary, CurvePoint, Diagnosis, Factor, Finding, Suspect

__all__ = [
    "ClassSummary", "CurvePoint", "Diagnosis", "Factor", "Finding", "Segment", "Suspect",
    "SuspectRemover", "diagnose",
]  # fmt: skip

"""Say why a table's rare class is hard to learn."""

from lopsided.diagnosis._run import diagnose
from lopsided.diagnosis.result import ClassSummary, Diagnosis, Factor, Finding, Suspect

__all__ = ["ClassSummary", "Diagnosis", "Factor", "Finding", "Suspect", "diagnose"]

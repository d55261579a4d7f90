"""Say why a table's rare class is hard to learn."""

from lopsided.diagnosis.result import ClassSummary, Diagnosis, Factor, Finding, Suspect
from lopsided.diagnosis.run import diagnose

__all__ = ["ClassSummary", "Diagnosis", "Factor", "Finding", "Suspect", "diagnose"]

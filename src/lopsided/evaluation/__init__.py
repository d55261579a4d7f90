"""Check a model on later rows: whether they have drifted, and whether it keeps its promise."""

from lopsided.evaluation._run import evaluate
from lopsided.evaluation.result import CalibrationBin, Check, ColumnDrift, Evaluation

__all__ = ["CalibrationBin", "Check", "ColumnDrift", "Evaluation", "evaluate"]

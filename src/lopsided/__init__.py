"""Diagnose, resample and compare on tables whose important class is rare."""

from lopsided._version import __version__ as __version__

# All else loads on first use, so that `--help` waits for no heavy library.
lazy import lopsided.base as base
lazy import lopsided.batches as batches
lazy import lopsided.combine as combine
lazy import lopsided.comparison as comparison
lazy import lopsided.datasets as datasets
lazy import lopsided.diagnosis as diagnosis
lazy import lopsided.ensemble as ensemble
lazy import lopsided.evaluation as evaluation
lazy import lopsided.exceptions as exceptions
lazy import lopsided.files as files
lazy import lopsided.keras as keras
lazy import lopsided.metrics as metrics
lazy import lopsided.model as model
lazy import lopsided.model_selection as model_selection
lazy import lopsided.multilabel as multilabel
lazy import lopsided.neighbors as neighbors
lazy import lopsided.over_sampling as over_sampling
lazy import lopsided.pipeline as pipeline
lazy import lopsided.regression as regression
lazy import lopsided.tensorflow as tensorflow
lazy import lopsided.under_sampling as under_sampling
lazy import lopsided.utils as utils
lazy from lopsided._report.reporting import report
lazy from lopsided._runtime.environment import show_versions
lazy from lopsided.base import FunctionSampler
lazy from lopsided.comparison import AutoClassifier, compare
lazy from lopsided.diagnosis import diagnose
lazy from lopsided.evaluation import evaluate
lazy from lopsided.files import read_table
lazy from lopsided.model import load_model

# A star import must not load the modules, as `keras` brings in its backend.
__all__ = [
    "AutoClassifier",
    "FunctionSampler",
    "compare",
    "diagnose",
    "evaluate",
    "load_model",
    "read_table",
    "report",
    "show_versions",
]

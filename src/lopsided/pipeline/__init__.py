"""A scikit-learn pipeline whose steps may be samplers."""

from lopsided.pipeline._pipeline import Pipeline, make_pipeline

__all__ = ["Pipeline", "make_pipeline"]

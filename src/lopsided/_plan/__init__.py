"""Samplers choose rows and return a plan. Only this package writes data."""

from lopsided._plan.blocks import Blend, Block, Later, Literal, Made, Plan, Take
from lopsided._plan.provenance import Provenance
from lopsided._plan.write import write_resampled, write_table

__all__ = [
    "Blend",
    "Block",
    "Later",
    "Literal",
    "Made",
    "Plan",
    "Provenance",
    "Take",
    "write_resampled",
    "write_table",
]

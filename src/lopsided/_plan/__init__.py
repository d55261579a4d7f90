"""Samplers choose rows and return a plan. Only this package writes data."""

from lopsided._plan.blocks import Blend, Block, LazyBlock, Literal, Plan, Synthetic, Take
from lopsided._plan.provenance import Provenance
from lopsided._plan.write import write_resampled, write_table, write_vector

__all__ = [
    "Blend",
    "Block",
    "LazyBlock",
    "Literal",
    "Plan",
    "Provenance",
    "Synthetic",
    "Take",
    "write_resampled",
    "write_table",
    "write_vector",
]

"""Helpers for people who write samplers of their own."""

from lopsided.utils._checks import (
    check_neighbors_object,
    check_sampling_strategy,
    check_target_type,
)

__all__ = ["check_neighbors_object", "check_sampling_strategy", "check_target_type"]

"""The data boundary: any container in, labels as codes, and a numeric view for distances."""

from lopsided._data.base import Column, Kind, Table
from lopsided._data.blocked import BlockedTable
from lopsided._data.blocked_view import view_of
from lopsided._data.containers import as_column, as_table, take_rows
from lopsided._data.labels import Labels, read_labels
from lopsided._data.points import AnyPoints, BlockedPoints, Points
from lopsided._data.view import View

__all__ = [
    "AnyPoints", "BlockedPoints", "BlockedTable", "Column", "Kind", "Labels", "Points", "Table",
    "View", "as_column", "as_table", "read_labels", "take_rows", "view_of",
]  # fmt: skip

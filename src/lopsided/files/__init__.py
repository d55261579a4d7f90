"""Read tables as people save them, and write rows back in the same dress.

Reading has three steps. A format's reader finds the layout and gives every cell as text
(`_cells.Cells`). Each column's type is then worked out from all of its cells (`_columns`). A type
is a small frozen value whose `parse` applies to any block of cells. The text is kept beside the
typed frame, so that a row which is written again is written as it came.
"""

from lopsided.files._atomic import atomic_write
from lopsided.files._blocked import labels_of, table_of
from lopsided.files._options import ReadOptions
from lopsided.files._reading import open_table, read_table, streamed_size
from lopsided.files._table import TableFile
from lopsided.files._writing import Piece, check_output, write_pieces, write_rows, write_table

__all__ = [
    "Piece", "ReadOptions", "TableFile", "atomic_write", "check_output", "labels_of", "open_table",
    "read_table", "streamed_size", "table_of", "write_pieces", "write_rows", "write_table",
]  # fmt: skip

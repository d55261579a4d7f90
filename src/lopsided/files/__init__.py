"""Read tables as people save them, and write rows back in the same style.

Each format is one record in `_formats`. Its reader finds the layout, and gives blocks of cells as
text (`_cells`); a file that is held is one block. `_typed` tallies the blocks, infers the schema
from that, and applies it. The text is kept beside the typed frame, so that a row which is written
again is written as it came. Parquet has types of its own, and so no text.
"""

from lopsided.files._options import ReadOptions
from lopsided.files._reading import open_table, read_table
from lopsided.files._table import TableFile
from lopsided.files._writing import write_table

__all__ = ["ReadOptions", "TableFile", "open_table", "read_table", "write_table"]

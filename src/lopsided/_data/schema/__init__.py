"""How a cell becomes a value. It is inferred once, and from then on only applied.

`tally` counts a block's cells by their form, and those counts add up over blocks. `inference` gives
each column a type from them. A type (`numbers`, `dates`, `words`) is a small frozen value whose
`parse` looks at one cell at a time. A `Schema` holds the types of a file's or a model's columns.
"""

from lopsided._data.schema.dates import DateType, TimeType
from lopsided._data.schema.inference import ColumnType, Inference, Inferred
from lopsided._data.schema.numbers import NumberType
from lopsided._data.schema.schema import Misfits, Schema
from lopsided._data.schema.tally import Tally, tally_columns
from lopsided._data.schema.words import BooleanType, TextType

__all__ = [
    "BooleanType", "ColumnType", "DateType", "Inference", "Inferred", "Misfits", "NumberType",
    "Schema", "Tally", "TextType", "TimeType", "tally_columns",
]  # fmt: skip

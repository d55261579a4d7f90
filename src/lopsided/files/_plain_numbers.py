"""Read many columns of plain numbers at once, as a call for each would outweigh the work."""

import numpy as np
import polars as pl

from lopsided._runtime.threads import in_threads, spans, thread_count
from lopsided.files._numbers import EXACT_WHOLE

_BATCH_CELLS = 2**19


def plain_numbers(columns: list[pl.Series]) -> dict[str, pl.Series]:
    """The values of those columns that hold nothing but numbers as programs write them.

    Anything else is left to the typing of single columns, which reads these in the same way.
    """
    likely = [column for column in columns if _is_number(column[0]) and _is_number(column[-1])]
    if not likely:
        return {}
    cells = len(likely) * len(likely[0])
    size = min(_BATCH_CELLS // len(likely[0]), -(-len(likely) // thread_count()))
    batches = [likely[span] for span in spans(len(likely), size if cells > 2**16 else len(likely))]
    return {each.name: each for found in in_threads(_read, batches) for each in found}


def _is_number(cell: str | None) -> bool:
    return cell is None or cell[-1:].isdecimal()


def _read(columns: list[pl.Series]) -> list[pl.Series]:
    text, shape = pl.concat(columns, rechunk=False), (len(columns), len(columns[0]))
    numbers = text.cast(pl.Float64, strict=False).to_numpy().reshape(shape)
    filled = np.count_nonzero(np.abs(numbers) < EXACT_WHOLE, axis=1)
    is_whole = ~(np.floor(numbers) < numbers).any(axis=1)
    # 007 is a code. Cheap tests leave few cells for the pattern that tells it from 0 and 0.0.
    is_code = text.str.starts_with("0").fill_null(False).to_numpy().reshape(shape)
    is_code = is_code & ((numbers >= 1) | is_whole[:, None])
    if is_code.any():
        is_code &= (text.str.len_bytes().fill_null(0).to_numpy() > 1).reshape(shape)
        doubted = np.flatnonzero(is_code)
        is_code.ravel()[doubted] = text.gather(doubted).str.contains("^0[0-9]").to_numpy()
    has_codes, found = is_code.any(axis=1), []
    for at, column in enumerate(columns):
        if 0 < filled[at] == column.count() and not has_codes[at]:
            blanks = filled[at] < len(column)
            cells = numbers[at].astype(np.int64) if is_whole[at] and not blanks else numbers[at]
            values = pl.Series(column.name, cells, nan_to_null=bool(blanks))
            found.append(values.cast(pl.Int64) if is_whole[at] and blanks else values)
    return found

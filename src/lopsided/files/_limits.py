"""Sizes past which a file is refused, rather than left to exhaust the machine."""

from lopsided._runtime.memory import check_room
from lopsided.exceptions import InputError

MAX_COLUMNS = 50_000
MAX_CELL_CHARACTERS = 131_072  # the csv module's own limit; Excel's is a quarter of it
MAX_UNPACKED_BYTES = 4 * 2**30
MAX_PACKING = 100  # A gzip file that is streamed may also unpack to this many times its size.
MAX_SHEET_CELLS = 200_000_000


def check_columns(count: int) -> None:
    if count > MAX_COLUMNS:
        raise InputError(f"the table has {count:,} columns; the limit is {MAX_COLUMNS:,}.")


def check_unpacked(size: int, most: int | None = None) -> None:
    limit = max(most or 0, MAX_UNPACKED_BYTES)
    if size > limit:
        raise InputError(
            f"the file unpacks to more than the limit of {limit / 2**30:.3g} GB. "
            "Save it as plain CSV or Parquet."
        )


def cell_too_long(line: int) -> InputError:
    return InputError(
        f"line {line} has a cell of more than {MAX_CELL_CHARACTERS:,} characters, which is the "
        "limit. Is a closing quote missing?"
    )


def changed_meanwhile() -> InputError:
    return InputError("The file changed while it was being read. Run the command again.")


def check_held(size: float) -> None:
    check_room(size, "reading it whole", "The commands and Dask take such a table in blocks.")

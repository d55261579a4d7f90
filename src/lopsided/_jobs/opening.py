"""Decide whether a file is held or streamed, and open it."""

from pathlib import Path

from lopsided._runtime.memory import block_bytes, fits, held_bytes
from lopsided._runtime.progress import step
from lopsided._runtime.workers import current_cluster
from lopsided.exceptions import InputError
from lopsided.files import ReadOptions, TableFile, open_table, streamed_size

_WORKING_COPIES = 6  # Of a table that is held: its text, its values, its points and the output.
_LEAST_BLOCKS, _LEAST_BYTES = 8, 2**16  # On a cluster, so that a small file is shared out too.


def is_large(path: Path) -> bool:
    """Whether the file would be streamed. Its output may then be a folder."""
    size = streamed_size(path)
    return size is not None and (size > held_bytes() or current_cluster() is not None)


def open_file(
    path: Path, target: str | None, options: ReadOptions, *, whole: bool = False, refusal: str = ""
) -> TableFile:
    """With `whole`, a large file is held if it fits, and else refused if there is a `refusal`."""
    size, block = streamed_size(path), None
    if size is not None and current_cluster() is not None:
        block = min(block_bytes(), max(size // _LEAST_BLOCKS, _LEAST_BYTES))
    elif size is not None and size > held_bytes():
        block = None if whole and fits(_WORKING_COPIES * size) else block_bytes()
    if block is not None and refusal:
        raise InputError(refusal)
    with step("Reading the file"):
        return open_table(path, target=target, options=options, block_bytes=block)

"""Cut a large text file into blocks of whole rows, which any process can read by itself."""

import codecs
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from lopsided._runtime.progress import step
from lopsided._runtime.threads import spans
from lopsided.exceptions import InputError
from lopsided.files._atomic import scratch_folder
from lopsided.files._dialect import Dialect, Shape, find_shape, has_bare_returns
from lopsided.files._limits import MAX_PACKING, cell_too_long
from lopsided.files._options import Request
from lopsided.files._text import as_utf8, layout_of, read_utf8, unpacked_blocks

_LONGEST_ROW = 2**26
_HEAD_BYTES = 2**22
_TRIED_ENDS = 100


class TextBlock(NamedTuple):
    """Whole rows of a file, or of bytes that are held."""

    source: Path | bytes
    start: int
    stop: int
    line: int
    is_end: bool

    def read(self) -> bytes:
        if isinstance(self.source, bytes):
            return self.source[self.start : self.stop]
        with self.source.open("rb") as file:
            file.seek(self.start)
            data = file.read(self.stop - self.start)
        return data if data.isascii() else b"".join(as_utf8([data], "utf-8", self.line))


def count_byte(data: bytes, byte: bytes) -> int:
    """Several times as fast as `bytes.count`."""
    codes = np.frombuffer(data, np.uint8)
    return sum(int(np.count_nonzero(codes[each] == ord(byte))) for each in spans(len(codes), 2**18))


def seekable_text(path: Path, request: Request) -> tuple[Path | bytes, Shape]:
    """The file if it is plain UTF-8, or else such a copy, held or on disk; and its shape."""
    start = next(unpacked_blocks(path, block_bytes=_HEAD_BYTES), b"")
    layout = layout_of(path, "text", start, request.options.encoding)
    in_place = not layout.gzipped and layout.encoding in ("utf-8", "utf-8-sig")
    reading = "utf-8" if in_place else layout.encoding
    head = start if in_place and start.isascii() else next(as_utf8([start], reading))
    mark = len(codecs.BOM_UTF8) * head.startswith(codecs.BOM_UTF8)
    line_end = b"\r" if has_bare_returns(head) else b"\n"
    shape = find_shape(head[mark:].replace(line_end, b"\n"), layout, request)
    shape = replace(shape, offset=shape.offset + mark)
    if in_place and line_end == b"\n":
        return path.absolute(), shape
    if request.block_bytes is None:
        return read_utf8(path, reading).replace(line_end, b"\n"), shape
    copy = scratch_folder() / "table.csv"
    try:
        with step("Unpacking the file"), copy.open("wb") as file:
            for block in as_utf8(unpacked_blocks(path, MAX_PACKING * path.stat().st_size), reading):
                file.write(block.replace(line_end, b"\n"))
    except OSError as error:
        raise InputError(
            f"a plain copy could not be made in {copy.parent} ({error.strerror}). Set TMPDIR to a "
            "folder with room."
        ) from None
    return copy, shape


def cut_into_blocks(path: Path, shape: Shape, size: int) -> Iterator[TextBlock]:
    """Blocks of about `size` bytes."""
    start, line, total = shape.offset, shape.header.data_line, path.stat().st_size
    with path.open("rb") as file:
        while start < total:
            file.seek(start)
            data, wanted = file.read(size), size
            while not (end := _row_end(data, shape.dialect)) and start + len(data) < total:
                if len(data) > _LONGEST_ROW:
                    raise cell_too_long(line)
                data += file.read(wanted := 2 * wanted)
            # The last block is never short, so that it holds all of any footer.
            if total - start - end < max(size // 2, 2**10):
                data, end = data + file.read(), total - start
            yield (block := TextBlock(path, start, start + end, line, start + end == total))
            start, line = block.stop, line + data.count(b"\n", 0, end)


def _row_end(data: bytes, dialect: Dialect) -> int:
    """Where the last whole row ends, or 0. A line end between quotes ends no row."""
    quote, end = dialect.quote.encode(), data.rfind(b"\n") + 1
    quotes = data.count(quote, 0, end) if quote in data else 0
    for _ in range(_TRIED_ENDS):
        if quotes % 2 == 0:
            return end
        earlier = data.rfind(b"\n", 0, end - 1) + 1
        quotes, end = quotes - data.count(quote, earlier, end), earlier
        if not end:
            break
    # A quote that opens nothing, as in 5" nail, upsets the count. Only a parser can tell.
    last = max((row.line for row in dialect.suited_to(data).rows(data)), default=1)
    return sum(map(len, data.splitlines(keepends=True)[: last - 1]))

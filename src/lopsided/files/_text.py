"""Turn a text file's bytes into UTF-8, which is what polars reads."""

import codecs
import gzip
import re
import zlib
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain
from pathlib import Path

lazy import chardet

from lopsided.exceptions import InputError
from lopsided.files._cells import Layout
from lopsided.files._limits import check_held, check_unpacked

GZIP_MAGIC = b"\x1f\x8b"
_BLOCK_BYTES = 2**23
_SNIFFED_BYTES = 200_000
_FOREIGN_WORD = rb"(?<![A-Za-z])[A-Za-z]*+[\x80-\xff][@-\xff]*"
_TELLING_BYTES = 2**27
# On a small table, chardet is more often right when it has few encodings to choose from.
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"),
    *("gb18030", "big5hkscs", "cp932", "cp949", "cp1250", "cp1251", "cp1252"),
)


def unpacked_blocks(
    path: Path, most: int | None = None, block_bytes: int = _BLOCK_BYTES
) -> Iterator[bytes]:
    """The bytes of a file, unpacked if it is gzipped. `most` raises the limit on that."""
    with path.open("rb") as file:
        if not file.peek(2).startswith(GZIP_MAGIC):
            yield from iter(partial(file.read, block_bytes), b"")
            return
        size, packed = 0, path.stat().st_size
        try:
            with gzip.open(file) as stream:
                while block := stream.read(block_bytes):
                    size += len(block)
                    # A long start that points far past the limit spares unpacking up to it.
                    likely = size * packed // file.tell() if size > _TELLING_BYTES else 0
                    check_unpacked(max(size, likely * 2 // 3), most)
                    yield block
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise InputError(f"the gzip file is damaged or cut short ({error}).") from None


def unpacked_size(path: Path) -> int:
    """The size of a file; for a gzipped one, an estimate from its start."""
    with path.open("rb") as file:
        if file.peek(2).startswith(GZIP_MAGIC):
            with gzip.open(file) as stream:
                return len(stream.read(_BLOCK_BYTES)) * path.stat().st_size // file.tell()
    return path.stat().st_size


def _encoding_of(data: bytes) -> str:
    # Figures and repeats would drown the few words that tell encodings apart.
    start = data[:_SNIFFED_BYTES]
    words = b" ".join(dict.fromkeys(re.findall(_FOREIGN_WORD, b"" if start.isascii() else start)))
    sample = start if b"\0" in start or not words else words
    found = chardet.detect(sample, include_encodings=_ENCODINGS, compat_names=False)["encoding"]
    if found is None:
        raise InputError("the file holds binary data, not a table in a format that Lopsided reads.")
    # chardet sees only the start of a large file, and UTF-8 reads all that ASCII does.
    return "utf-8" if found == "ascii" else found


def as_utf8(blocks: Iterable[bytes], encoding: str, first_line: int = 1) -> Iterator[bytes]:
    decoder = codecs.getincrementaldecoder(encoding)()
    for block in chain(blocks, [b""]):
        try:
            text = decoder.decode(block, final=not block)
        except UnicodeError as error:
            line = first_line + block.count(b"\n", 0, getattr(error, "start", 0))
            raise InputError(
                f"line {line} is not {encoding} text. Give the file's encoding with `encoding`."
            ) from None
        yield block if encoding == "utf-8" else text.encode()
        first_line += text.count("\n")


def layout_of(path: Path, form: str, start: bytes, encoding: str | None) -> Layout:
    with path.open("rb") as file:
        return Layout(
            form, encoding=encoding or _encoding_of(start), gzipped=file.read(2) == GZIP_MAGIC
        )


def read_utf8(path: Path, encoding: str) -> bytes:
    """The whole text, as UTF-8."""
    blocks = []
    for block in as_utf8(unpacked_blocks(path), encoding):
        blocks.append(block)
        check_held(3 * sum(map(len, blocks)))  # Its bytes, its cells and their values.
    return b"".join(blocks)

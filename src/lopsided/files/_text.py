"""Turn a text file's bytes into UTF-8, which is what polars reads."""

import codecs
import gzip
import zlib
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain
from pathlib import Path

from lopsided.exceptions import InputError
from lopsided.files._limits import check_held, check_unpacked

GZIP_MAGIC = b"\x1f\x8b"
_BLOCK_BYTES = 2**23
_TELLING_BYTES = 2**27
# On a small table, chardet is more often right when it has few encodings to choose from.
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"),
    *("gb18030", "big5hkscs", "cp1252"),
)


def unpacked_blocks(path: Path, most: int | None = None) -> Iterator[bytes]:
    """The bytes of a file, unpacked if it is gzipped. `most` raises the limit on that."""
    with path.open("rb") as file:
        if not file.peek(2).startswith(GZIP_MAGIC):
            yield from iter(partial(file.read, _BLOCK_BYTES), b"")
            return
        size, packed = 0, path.stat().st_size
        try:
            with gzip.open(file) as stream:
                while block := stream.read(_BLOCK_BYTES):
                    size += len(block)
                    # A long start that points far past the limit spares unpacking up to it.
                    likely = size * packed // file.tell() if size > _TELLING_BYTES else 0
                    check_unpacked(max(size, likely * 2 // 3), most)
                    yield block
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise InputError(f"the gzip file is damaged or cut short ({error}).") from None


def unpacked_whole(path: Path) -> bytes:
    blocks = []
    for block in unpacked_blocks(path):
        blocks.append(block)
        check_held(3 * _BLOCK_BYTES * len(blocks))
    return b"".join(blocks)


def unpacked_size(path: Path) -> int:
    """The size of a file; for a gzipped one, an estimate from its start."""
    with path.open("rb") as file:
        if file.peek(2).startswith(GZIP_MAGIC):
            with gzip.open(file) as stream:
                return len(stream.read(_BLOCK_BYTES)) * path.stat().st_size // file.tell()
    return path.stat().st_size


def find_encoding(data: bytes, given: str | None) -> str:
    import chardet

    found = (
        given or chardet.detect(data, include_encodings=_ENCODINGS, compat_names=False)["encoding"]
    )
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
                f"line {line} is not {encoding} text. Give the file's encoding with --encoding."
            ) from None
        yield block if encoding == "utf-8" else text.encode()
        first_line += text.count("\n")


def to_utf8(data: bytes, encoding: str | None) -> tuple[bytes, str]:
    """The text as UTF-8 without a byte-order mark, and the encoding that it came in."""
    encoding = find_encoding(data, encoding)
    if encoding != "utf-8" or not data.isascii():
        data = b"".join(as_utf8([data], encoding))
    return data.removeprefix(codecs.BOM_UTF8), encoding

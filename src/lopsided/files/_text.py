"""Turn a text file's bytes into UTF-8, which is what polars reads."""

import gzip
import zlib
from codecs import BOM_UTF8
from pathlib import Path

from lopsided.exceptions import InputError
from lopsided.files._limits import check_unpacked

GZIP_MAGIC = b"\x1f\x8b"
# On a small table, chardet is more often right when it has few encodings to choose from.
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"),
    *("gb18030", "big5hkscs", "cp1252"),
)


def unpack(path: Path) -> bytes:
    blocks, size = [], 0
    try:
        with gzip.open(path) as stream:
            while block := stream.read(2**24):
                size += len(block)
                check_unpacked(size)
                blocks.append(block)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"the gzip file is damaged or cut short ({error}).") from None
    return b"".join(blocks)


def to_utf8(data: bytes, encoding: str | None) -> tuple[bytes, str]:
    """The text as UTF-8 without a byte-order mark, and the encoding that it came in."""
    import chardet

    encoding = (
        encoding
        or chardet.detect(data, include_encodings=_ENCODINGS, compat_names=False)["encoding"]
    )
    if encoding is None:
        raise InputError("the file holds binary data, not a table in a format that Lopsided reads.")
    # chardet sees only the start of a large file, and UTF-8 reads all that ASCII does.
    encoding = "utf-8" if encoding == "ascii" else encoding
    try:
        text = data.decode(encoding)
    except UnicodeError as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise InputError(
            f"line {line} is not {encoding} text. Give the file's encoding with --encoding."
        ) from None
    return (data if encoding == "utf-8" else text.encode()).removeprefix(BOM_UTF8), encoding

"""The model file: a line with a version and a checksum, then gzipped JSON.

docs/model-file.md describes the versions. Every later release must read them all, and score rows as
this one does. A new kind of member, or a change to what a field means or to how cells are read or
encoded, needs a new version beside these.
"""

import gzip
import hashlib
import json
import os
import re
import zlib
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any

import numpy as np

from lopsided._version import __version__
from lopsided.exceptions import InputError
from lopsided.model._file_checks import TYPES, fitted_from, recipe_from
from lopsided.model._fitted import Fitted
from lopsided.model._migrations import to_format_3
lazy from lopsided.files._atomic import atomic_write

VERSION = 3
_MAGIC = b"lopsided-model "
_LONGEST_HEADER = 200
_MOST_PACKING = 100


def write_model(path: str | os.PathLike[str], fitted: Fitted, recipe: dict[str, Any]) -> None:
    if not all(isinstance(label, str | int | float) for label in fitted.classes.tolist()):
        raise InputError("Only a model whose classes are text, numbers or booleans can be saved.")
    # A sampler plays no part in scoring, so of the user's own only the name is kept.
    members = [
        (learner, sampler if isinstance(sampler, str) else type(sampler).__name__)
        for learner, sampler in recipe["members"]
    ]
    recipe = recipe | {"members": members, "n_jobs": None}
    content = _plain({"written_by": __version__, "recipe": recipe, "model": fitted})
    text = json.dumps(content, separators=(",", ":"), allow_nan=False)
    with atomic_write(path) as temporary:
        temporary.write_bytes(sealed(text))


def sealed(text: str) -> bytes:
    body = gzip.compress(text.encode(), compresslevel=3, mtime=0)
    return b"%s%d %s\n%s" % (_MAGIC, VERSION, _checksum(body), body)


def read_model(path: str | os.PathLike[str]) -> tuple[Fitted, dict[str, Any]]:
    version, body = _checked_body(path)
    try:
        content = json.loads(_unpacked(body))
        if version < 3:
            to_format_3(content["model"])
        return fitted_from(content["model"]), recipe_from(content["recipe"])
    except (
        ArithmeticError, AttributeError, EOFError, LookupError, OSError, RecursionError, TypeError,
        ValueError, zlib.error,
    ):  # fmt: skip
        raise _damaged(path) from None


def _unpacked(body: bytes) -> bytes:
    """Real models pack to about a third. What is cut off here fails as JSON."""
    return zlib.decompressobj(wbits=31).decompress(body, _MOST_PACKING * len(body) + 2**24)


def _checked_body(path: str | os.PathLike[str]) -> tuple[int, bytes]:
    try:
        with Path(path).expanduser().open("rb") as file:
            header = file.readline(_LONGEST_HEADER)
            if not header.startswith(_MAGIC):
                raise InputError(f"{path} is not a Lopsided model file, or its start is damaged.")
            body = file.read()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    stated = re.match(rb"\d+", header[len(_MAGIC) :])
    if stated and int(stated[0]) > VERSION:
        raise InputError(
            f"{path} comes from a newer Lopsided (model format {int(stated[0])}; this release "
            f"reads up to {VERSION}). Upgrade Lopsided to open it."
        )
    checksum = _checksum(body)
    versions = {b"%s%d %s\n" % (_MAGIC, n, checksum): n for n in range(1, VERSION + 1)}
    if header not in versions:
        raise _damaged(path)
    return versions[header], body


def _checksum(body: bytes) -> bytes:
    return hashlib.sha256(body).hexdigest().encode()


def _damaged(path: str | os.PathLike[str]) -> InputError:
    return InputError(f"The model file {path} is damaged. Copy it again, or save the model anew.")


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if is_dataclass(value):
        tag = next(({"type": name} for name in TYPES if type(value) is TYPES[name]), {})
        value = tag | {field.name: getattr(value, field.name) for field in fields(value)}
    elif hasattr(value, "_asdict"):
        value = value._asdict()
    if isinstance(value, dict):
        return {key: _plain(each) for key, each in value.items()}
    return [_plain(each) for each in value] if isinstance(value, list | tuple) else value

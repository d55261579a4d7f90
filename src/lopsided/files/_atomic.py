"""Write a file whole or not at all, and never over an input."""

import atexit
import os
import secrets
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from lopsided.exceptions import InputError

AnyPath = str | os.PathLike[str]


def check_destination(path: AnyPath, inputs: Iterable[AnyPath]) -> Path:
    """The file that writing to `path` would replace, with links followed."""
    real = Path(os.path.realpath(os.path.expanduser(path)))
    try:
        if real.is_dir() or os.fspath(path).endswith(("/", os.sep)):
            raise InputError(f"Cannot write {path}: it is a folder. Give a file name.")
        if not real.parent.is_dir():
            raise InputError(f"Cannot write {path}: the folder {real.parent} does not exist.")
        if real.exists():
            sources = map(os.path.expanduser, inputs)
            if any(os.path.exists(source) and real.samefile(source) for source in sources):
                raise InputError(f"Cannot write {path}: it is the input. Choose another name.")
            if not real.is_file():
                raise InputError(f"Cannot write {path}: it is not an ordinary file.")
            if not os.access(real, os.W_OK):
                raise InputError(f"Cannot write {path}: the file is read-only.")
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None
    if not os.access(real.parent, os.W_OK):
        raise InputError(f"Cannot write {path}: the folder is read-only.")
    return real


@contextmanager
def atomic_write(path: AnyPath, *, inputs: Iterable[AnyPath] = ()) -> Iterator[Path]:
    """Yield a temporary path, which takes the place of `path` if the block ends well.

    An error, an interrupt or a full disk leaves any earlier file as it was.
    """
    real = check_destination(path, inputs)
    temporary = _beside(real)
    try:
        temporary.touch(exist_ok=False)
        if real.exists():
            shutil.copymode(real, temporary)
        yield temporary
        with temporary.open("rb+") as written:
            os.fsync(written.fileno())
        temporary.replace(real)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror or error}.") from error
    finally:
        temporary.unlink(missing_ok=True)


def scratch_folder() -> Path:
    """A temporary folder that lasts as long as the process."""
    folder = tempfile.mkdtemp(prefix="lopsided-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return Path(folder)


def _beside(real: Path) -> Path:
    """A hidden name in the same folder, because a rename is atomic only within one file system."""
    return real.with_name(f".lopsided-{secrets.token_hex(6)}.partial")


def check_new_folder(path: AnyPath) -> Path:
    real = Path(os.path.realpath(os.path.expanduser(path)))
    if real.is_dir() and not any(real.iterdir()):
        return real
    if real.exists():
        raise InputError(f"Cannot write the folder {path}: the name is taken. Choose another.")
    return check_destination(real, ())


@contextmanager
def work_folder(path: AnyPath, *, keep: bool) -> Iterator[Path]:
    """Yield a temporary folder beside `path`. With `keep`, it becomes `path` if all ends well."""
    real = check_new_folder(path) if keep else Path(os.path.realpath(os.path.expanduser(path)))
    temporary = _beside(real)
    try:
        temporary.mkdir()
        yield temporary
        if keep:
            with suppress(FileNotFoundError):
                real.rmdir()  # Windows replaces no folder, not even an empty one.
            temporary.replace(real)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror or error}.") from error
    finally:
        shutil.rmtree(temporary, ignore_errors=True)

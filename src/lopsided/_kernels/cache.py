"""Compiled kernels on disk. An entry that is stale, damaged or unreadable is compiled again.

numba chooses the folder and serialises the code, but its files are replaced by ours. Its index
notices edits only to the kernel's own file, and is written before the data, so a failed write can
leave it pointing at old code. Here each signature has one file, which is named after all that the
code was compiled from, and starts with a checksum of that and of the rest.
"""

import logging
import pickle
from collections.abc import Callable
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

import numba
from numba.core import event
from numba.core.caching import FunctionCache
from numba.core.serialize import dumps

_SOURCES = [
    sha256(path.read_bytes()).digest() for path in sorted(Path(__file__).parent.glob("[!.]*.py"))
]
_CHECKSUM_BYTES = sha256().digest_size


def _digest(value: object) -> str:
    return sha256(repr(value).encode()).hexdigest()[:12]


class _CompileNotice(event.Listener):
    """Explains the pause of a first run to whoever listens to our log."""

    def on_start(self, started: event.Event) -> None:
        if started.data["dispatcher"].py_func.__module__.startswith(__package__):
            logging.getLogger("lopsided").info("Compiling for this machine; later runs skip this.")

    def on_end(self, ended: event.Event) -> None:
        pass


event.register("numba:compile", _CompileNotice())


class _CheckedFiles:
    """Stands in for numba's `IndexDataCacheFile`. A key holds the signature and the processor."""

    def __init__(self, stem: Path, source_stamp: object) -> None:
        self._stem, self._origin = stem, (numba.__version__, source_stamp, _SOURCES)

    def _path(self, key: object) -> Path:
        return Path(f"{self._stem}.{_digest(self._origin)}.{_digest(key)}.nbc")

    def entries(self, *, current: bool) -> set[Path]:
        """Those that were compiled from the present sources, or from any."""
        origin = f"{_digest(self._origin)}." if current else ""
        return set(self._stem.parent.glob(f"{self._stem.name}.{origin}*.nbc"))

    def _checksum(self, key: object, payload: bytes) -> bytes:
        return sha256(repr((self._origin, key)).encode() + payload).digest()

    def load(self, key: object) -> object:
        with suppress(OSError):
            stored = self._path(key).read_bytes()
            checksum, payload = stored[:_CHECKSUM_BYTES], stored[_CHECKSUM_BYTES:]
            if checksum == self._checksum(key, payload):
                return pickle.loads(payload)
        return None

    def save(self, key: object, data: object) -> None:
        # The write need not be atomic: whoever reads half of it finds a wrong checksum.
        path, payload = self._path(key), dumps(data)
        for stale in self.entries(current=False) - self.entries(current=True):
            stale.unlink(missing_ok=True)
        try:
            path.write_bytes(self._checksum(key, payload) + payload)
        except OSError:
            path.unlink()  # On a full disk, the caller's output needs the room.


class KernelCache(FunctionCache):
    """Raises RuntimeError if no folder is writable."""

    def __init__(self, function: Callable[..., object]) -> None:
        super().__init__(function)
        stem = Path(self.cache_path, self._impl.filename_base)
        self._cache_file = _CheckedFiles(stem, self._impl.locator.get_source_stamp())

    def has_entries(self) -> bool:
        return bool(self._cache_file.entries(current=True))

    def save_overload(self, sig: object, data: object) -> None:
        with suppress(OSError):
            super().save_overload(sig, data)

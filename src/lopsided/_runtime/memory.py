"""How much is held in memory, and how much could be."""

import os
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

lazy import psutil

from lopsided.exceptions import InputError

_SURELY_FITS = 2**27
# By controller, which is also its folder: cgroup v2 has none, and v1 has one for memory.
_LIMIT_FILES = {"": "memory.max", "memory": "memory.limit_in_bytes"}


def held_bytes() -> int:
    """The size of the largest table that is read whole. It is fixed, so results repeat anywhere."""
    given = os.environ.get("LOPSIDED_HOLD_MB", "256")
    try:
        return max(1, int(float(given) * 2**20))
    except ValueError, OverflowError:
        raise InputError(f"LOPSIDED_HOLD_MB must be a number, not {given!r}.") from None


def block_bytes() -> int:
    return max(1, min(held_bytes() // 8, 2**25))


def cgroup_limits(root: Path = Path("/")) -> Iterator[int]:
    """The memory limits on this process's control group and those above it, in v1 and v2."""
    groups = {}
    with suppress(OSError, ValueError):
        for line in (root / "proc/self/cgroup").read_text().splitlines():
            _, controller, path = line.split(":", 2)
            groups[controller] = path.lstrip("/")
    for controller, name in _LIMIT_FILES.items():
        # A container sees its own group at the top, whatever path the host gives it.
        own = Path(groups.get(controller, ""))
        for group in (own, *own.parents):
            with suppress(OSError, ValueError):  # No such group, or v2's "max".
                yield int((root / "sys/fs/cgroup" / controller / group / name).read_text())


@cache
def machine_bytes() -> int:
    """The machine's memory, or the limit on this container or process if that is less."""

    limits = [psutil.virtual_memory().total, *cgroup_limits()]
    if hasattr(psutil, "RLIMIT_AS"):
        limits.append(psutil.Process().rlimit(psutil.RLIMIT_AS)[0])
    return int(min(limit for limit in limits if limit > 0))


def fits(size: float) -> bool:
    return size <= _SURELY_FITS or size <= machine_bytes()


def check_room(size: float, what: str, advice: str) -> None:
    """Refuse work that would need `size` bytes, before the system ends the process for it."""
    if not fits(size):
        raise InputError(
            f"{what} would take about {size / 2**30:,.1f} GB of memory, and there are "
            f"{machine_bytes() / 2**30:,.1f}. {advice}".strip()
        )

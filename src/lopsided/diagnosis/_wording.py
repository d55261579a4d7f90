"""Numbers and names as they read in a sentence."""

from collections.abc import Sequence


def counted(count: int, noun: str = "row") -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def percent(share: float) -> str:
    return "under 1%" if 0 < share < 0.005 else f"{share:.0%}"


def listed(items: Sequence[str], most: int = 5) -> str:
    shown = [*items[:most], f"{len(items) - most:,} more"] if len(items) > most else list(items)
    return " and ".join([", ".join(shown[:-1]), shown[-1]]) if len(shown) > 1 else shown[0]


def quoted(names: Sequence[object]) -> str:
    return listed([repr(name) for name in names])

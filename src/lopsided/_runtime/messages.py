"""Users' names and values, as they read in a one-line message."""

import math
import re
from collections.abc import Sequence

_PARAMETER = re.compile(r"""(?<!\w)(['"]).*?\1(?!\w)|`([a-z_]+)(?:='?([^`']*)'?)?`""")
_SAME_NAME = """separator decimal encoding header sheet date_order missing text uneven_rows target
drop keep positive miss_cost false_alarm_cost capacity min_recall min_precision time ratio
prevalence test increasing decreasing learners by threshold top reasons"""
_OPTIONS = {name: name.replace("_", "-") for name in _SAME_NAME.split()} | {
    "groups": "group",
    "class_costs": "class-cost",
    "random_state": "seed",
    "n_jobs": "jobs",
    "sampling_strategy": "ratio",
    "sample_weight": "weight",
}


def as_options(message: str) -> str:
    """Messages name Python's parameters in backticks. This words them as the command's options.

    >>> as_options("Column '`keep`' needs `date_order='dmy'` or `groups`.")
    "Column '`keep`' needs --date-order dmy or --group."
    """

    def option(found: re.Match[str]) -> str:
        name, value = found[2], found[3] or ""
        return f"--{_OPTIONS[name]} {value}".strip() if name in _OPTIONS else found[0]

    return _PARAMETER.sub(option, message)


def clipped(text: str, width: int = 40) -> str:
    """The middle goes, as long names that look alike tend to differ at one end."""
    head = (width - 1) * 3 // 5
    return text if len(text) <= width else f"{text[:head]}…{text[head + 1 - width :]}"


def quoted(value: object) -> str:
    """Short, with control characters spelled out."""
    return repr(clipped(value, 60) if isinstance(value, str) else value)


def joined(items: Sequence[str], most: int = 5) -> str:
    shown = [*items[:most], f"{len(items) - most:,} more"] if len(items) > most else list(items)
    return " and ".join([", ".join(shown[:-1]), shown[-1]]) if shown[1:] else "".join(shown)


def listed(values: Sequence[object], most: int = 5) -> str:
    return joined([quoted(value) for value in values], most)


def counted(count: int, noun: str = "row") -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def rough_percent(share: float) -> str:
    if 0.995 <= share < 1:
        return "over 99%"
    return "under 1%" if 0 < share < 0.005 else f"{share:.0%}"


def figure(value: float | None, digits: int = 3) -> str:
    """About `digits` significant digits, never in exponent form."""
    if value is None or not math.isfinite(value):
        return "–"
    places = digits - 1 - math.floor(math.log10(abs(value))) if value else 0
    return f"{value:,.{min(max(places, 0), 6)}f}"

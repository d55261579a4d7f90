"""Run each side of a case in a process of its own, one after the other, and compare them."""

import ctypes
import gc
import multiprocessing
import statistics
import time
import warnings
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks import tables


class Side(NamedTuple):
    """`run(X, y)` is timed. `summary` cuts its result down to what `Case.agree` compares."""

    run: Callable[..., Any]
    summary: Callable[[Any], Any]
    always_warm_up: bool = False


@dataclass(frozen=True)
class Case:
    work: str
    table: str
    ours: Side
    peer_name: str
    peer: Side
    agree: Callable[[Any, Any], str]
    peer_table: str | None = None  # Where the peer cannot take our container.


class Measure(NamedTuple):
    seconds: float
    peak_megabytes: float
    summary: Any


def _megabytes(field):
    lines = Path("/proc/self/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(field)) / 1024


def measure(side, table):
    """The median time of up to 15 runs within 0.7 s, and the memory a run adds at its peak.

    A first run of under 3 s is a warm-up, and is not counted.
    """
    warnings.simplefilter("ignore")
    X, y = tables.load(table)
    if side.always_warm_up:
        side.run(X, y)
    gc.collect()
    on_linux = Path("/proc/self/clear_refs").exists()
    times, result, peak = [], None, float("nan")
    while not times or (
        times[0] < 3 and (len(times) < 2 or sum(times[1:]) < 0.7) and len(times) < 16
    ):
        del result
        if on_linux and len(times) < 2:
            getattr(ctypes.CDLL(None), "malloc_trim", int)(0)  # Or freed pages would hide the peak.
            Path("/proc/self/clear_refs").write_text("5")
            before = _megabytes("VmRSS")
        start = time.perf_counter()
        result = side.run(X, y)
        times.append(time.perf_counter() - start)
        if on_linux and len(times) <= 2:
            peak = _megabytes("VmHWM") - before
    return Measure(statistics.median(times[1:] or times), peak, side.summary(result))


def _duration(seconds):
    return f"{seconds * 1000:.3g} ms" if seconds < 0.9995 else f"{seconds:.3g} s"


def _dismiss_joblib():
    """Its idle workers would keep their parent waiting for five minutes."""
    from joblib.externals.loky import get_reusable_executor

    get_reusable_executor(reuse=True).shutdown()


def run(cases):
    """Print a Markdown table, a line at a time. Return whether all results agreed."""
    print("| Work | Table | Ours | Peer | Its time | Ratio | Peak MB, ours / its | Results |")
    print("|---" * 8 + "|")
    spawn, agreed = multiprocessing.get_context("spawn"), True
    with ProcessPoolExecutor(1, spawn) as ours, ProcessPoolExecutor(1, spawn) as peers:
        for case in cases:
            try:
                mine = ours.submit(measure, case.ours, case.table).result()
            except tables.MissingData:
                print(f"| {case.work} | {case.table} | no data | | | | | |")
                continue
            try:
                theirs = peers.submit(measure, case.peer, case.peer_table or case.table).result()
            except (ValueError, RuntimeError) as error:
                print(f"| {case.work} | {case.table} | | | | | | peer refuses: {error!s:.40} |")
                continue
            time.sleep(0.15)  # Its idle threads spin for a moment.
            ratio, verdict = theirs.seconds / mine.seconds, case.agree(mine.summary, theirs.summary)
            cells = [
                *(case.work, case.table, _duration(mine.seconds)),
                *(case.peer_name, _duration(theirs.seconds), f"{ratio:.{int(ratio < 30)}f}x"),
                *(f"{mine.peak_megabytes:.0f} / {theirs.peak_megabytes:.0f}", verdict),
            ]
            print("| " + " | ".join(cells) + " |", flush=True)
            agreed &= not verdict.startswith("DIFFER")
        peers.submit(_dismiss_joblib).result()
    return agreed

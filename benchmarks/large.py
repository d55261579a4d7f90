"""Tables that are not held, as whole processes, from file to file.

`python -m benchmarks.large files|diagnose|workers [--rows N] [--format csv] [--methods ...]`
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl

COLUMNS, RARE_SHARE = 30, 0.001

MAKE = "from benchmarks.large import make; import sys; make(sys.argv[1], int(sys.argv[2]))"
COPY = """
import sys, polars as pl
source, output, times, kind = sys.argv[1:]
getattr(pl.concat([getattr(pl, "scan_" + kind)(source)] * int(times)), "sink_" + kind)(output)
"""


def make(path, rows):
    """Overlapping Gaussians, which prune worst. The rare class is shifted in five columns."""
    from polars.io.plugins import register_io_source

    def block(start):
        rng = np.random.default_rng(start)
        y = rng.random(min(100_000, rows - start)) < RARE_SHARE
        X = rng.normal(size=(len(y), COLUMNS)) + np.outer(y, np.arange(COLUMNS) < 5)
        return pl.DataFrame(X).with_columns(y=y.astype(np.int8))

    table = register_io_source(
        lambda *_: map(block, range(0, rows, 100_000)), schema=block(0).schema
    )
    getattr(table, f"sink_{Path(path).suffix[1:]}")(path)


def timed(*words):
    """Seconds and peak megabytes of a Python process."""
    os.sync()  # Or it would wait for the last one's writes.
    start = time.perf_counter()
    process = subprocess.Popen([sys.executable, *map(str, words)], stdout=subprocess.DEVNULL)
    _, process.returncode, usage = os.wait4(process.pid, 0)
    if process.returncode:
        sys.exit(f"Failed: {words}")
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def show(work, seconds, megabytes):
    print(f"| {work} | {seconds:.1f} s | {megabytes:,.0f} MB |", flush=True)


def resample(source, method, output, *more):
    words = ["resample", source, "--target", "y", "--method", method, "--output", output, *more]
    return timed("-m", "lopsided", *words)


def files(source, methods):
    output, kind = source.with_stem("output"), source.suffix[1:]
    for times in 1, 2:
        show(f"polars, the rows {times} time(s)", *timed("-c", COPY, source, output, times, kind))
        output.unlink()
    for method in methods:
        show(method, *resample(source, method, output))
        output.unlink()


def workers(source):
    """Each worker has one thread, in polars too. A first run of each cluster is not counted."""
    from dask.distributed import LocalCluster

    small, seconds = source.with_stem("small"), {}
    make(small, 20_000)
    for count in 1, 2:
        settings = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": 40}
        alone = {"threads_per_worker": 1, "env": {"POLARS_MAX_THREADS": "1"}}
        with LocalCluster(n_workers=count, **alone, **settings) as cluster:
            where = "--scheduler", cluster.scheduler_address
            resample(small, "enn", source.with_name(f"warm-{count}"), *where)
            seconds[count], _ = resample(source, "enn", source.with_name(f"enn-{count}"), *where)
        print(f"| enn, {count} worker(s) | {seconds[count]:.1f} s |", flush=True)
    one, two = (pl.read_parquet(source.with_name(f"enn-{count}")) for count in seconds)
    print(f"{seconds[1] / seconds[2]:.2f}x, {'the same' if one.equals(two) else 'DIFFERENT'} rows")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("experiment", choices=["files", "diagnose", "workers"])
    parser.add_argument("--rows", type=int, default=2_000_000)
    parser.add_argument("--format", choices=["parquet", "csv"], default="parquet")
    parser.add_argument("--methods", nargs="+", default=["smote", "random-under"])
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, f"table.{options.format}")
        timed("-c", MAKE, source, options.rows)
        if options.experiment == "files":
            files(source, options.methods)
        elif options.experiment == "diagnose":
            show("diagnose", *timed("-m", "lopsided", "diagnose", source, "--target", "y"))
        else:
            workers(source)


if __name__ == "__main__":
    main()

"""Whole commands, each in a new process, beside those of another checkout such as the release.

`python -m benchmarks.processes [--against FOLDER] [--only PATTERN]`
"""

import argparse
import compileall
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import polars as pl
import psutil

from benchmarks.command import START
from benchmarks.tables import path_of


class Job(NamedTuple):
    """`before` runs once, untimed. A job that `is_first` finds no compiled kernels."""

    name: str
    command: str
    before: str = ""
    is_first: bool = False
    runs: int = 3


def _report(table, target):
    return f"report ../{table}.csv --target {target} --output out.html --model {table}.model"


def _predict(table):
    return f"predict {table}.model ../{table}.csv --output out.csv"


LOANS, FRAUD = _report("loans", "status"), _report("fraud", "Class")
JOBS = [
    Job("`report`, 1,500 rows", LOANS, LOANS),
    Job("`report`, 1,500 rows, the first time", LOANS, is_first=True, runs=1),
    Job("`predict`, 1,500 rows", _predict("loans"), LOANS),
    Job("`report`, adult", _report("adult", "income"), LOANS, runs=1),
    Job("`report`, fars", _report("fars", "INJURY_SEVERITY"), LOANS, runs=1),
    Job("`report`, fraud", FRAUD, LOANS, runs=1),
    Job("`predict`, fraud", _predict("fraud"), FRAUD, runs=2),
    Job("A script that resamples 500 rows", "script", "script"),
    Job("That script, the first time", "script", is_first=True, runs=1),
]


def _write_tables(folder):
    from lopsided.datasets import make_loans

    make_loans(1500).write_csv(folder / "loans.csv")
    for name in "adult", "fars", "fraud":
        pl.read_parquet(path_of(name)).write_csv(folder / f"{name}.csv")


class Checkout:
    def __init__(self, root, folder):
        self.source, self.folder, self.done = Path(root, "src").resolve(), folder, set()
        folder.mkdir()
        compileall.compile_dir(self.source, quiet=1)  # As installing a package does.

    def seconds(self, job):
        if job.before and job.before not in self.done:
            self._run(job.before, "kernels")
        kernels = tempfile.mkdtemp(dir=self.folder) if job.is_first else "kernels"
        return min(self._run(job.command, kernels) for _ in range(job.runs))

    def _run(self, command, kernels):
        script = ["-c", START.format("lopsided")]
        words = script if command == "script" else ["-m", "lopsided", *command.split()]
        settings = {"PYTHONPATH": str(self.source), "NUMBA_CACHE_DIR": str(self.folder / kernels)}
        start = time.perf_counter()
        subprocess.run(
            [sys.executable, *words],
            cwd=self.folder,
            env=os.environ | settings,
            check=True,
            capture_output=True,
        )
        seconds = time.perf_counter() - start
        self.done.add(command)
        # A first run's helper may still be compiling, and would slow whatever is timed next.
        left = [x for x in psutil.process_iter(["cwd"]) if x.info["cwd"] == str(self.folder)]
        psutil.wait_procs(left, timeout=60)
        return seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--against", help="a checkout whose dependencies are installed here")
    parser.add_argument("--only", default="", help="a pattern to find in the job's name")
    options = parser.parse_args()
    roots = [Path(__file__).parents[1], *filter(None, [options.against])]
    with tempfile.TemporaryDirectory() as folder:
        _write_tables(Path(folder))
        checkouts = [Checkout(root, Path(folder, str(at))) for at, root in enumerate(roots)]
        for job in (each for each in JOBS if re.search(options.only, each.name)):
            times = " | ".join(f"{each.seconds(job):.3g} s" for each in checkouts)
            print(f"| {job.name} | {times} |", flush=True)


if __name__ == "__main__":
    main()

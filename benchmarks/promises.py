"""Does the promise hold under default options, on tables that set traps for it?

`python -m benchmarks.promises made|real|public|quiet|time [--runs N] [--first SEED] [--only KIND]`
"""

import argparse
import time
from unittest import mock

import numpy as np
import polars as pl
from sklearn.metrics import average_precision_score

from benchmarks import public, tables
from benchmarks.traps import KINDS, make_trap
from lopsided import compare, read_table
from lopsided.comparison import _experiment

_LEAST = {"learners": "logistic", "samplers": [], "diagnosis": False}


def true_score(found, X, y):
    column = list(found.model.classes_).index(found.positive)
    scores = found.model.predict_proba(X)[:, column]
    return average_precision_score(np.asarray(y) == found.positive, scores)


def acted(found, rows):
    return found.folds.kind != "stratified" or bool(found.left_out) or found.rows != rows


def _report(name, runs):
    """`runs` holds each run's promised interval and true score."""
    value, low, high, truth = np.array([(p.value, p.low, p.high, t) for p, t in runs]).T
    print(
        f"{name:28} promised {value.mean():.3f}, got {truth.mean():.3f} "
        f"({np.mean(value / truth) - 1:+.0%}); covered {np.sum((low <= truth) & (truth <= high))}"
        f" of {len(runs)}, too high in {np.sum(truth < low)}",
        flush=True,
    )


def made(seeds, only):
    for kind in only or KINDS:
        runs = []
        for seed in seeds:
            X, y, *fresh = make_trap(kind, seed)
            found = compare(X, y, positive=1)
            runs.append((found.promise.scores.average_precision, true_score(found, *fresh)))
        _report(kind, runs)


def quiet(seeds, only):
    """The guards act before any learner runs, so the cheapest one serves."""
    for kind in only or KINDS:
        traps = (make_trap(kind, seed, fresh_rows=100) for seed in seeds)
        count = sum(acted(compare(X, y, positive=1, **_LEAST), len(y)) for X, y, *_ in traps)
        print(f"{kind:28} a guard acted in {count} of {len(seeds)}", flush=True)


def _real_splits(seed):
    """Each table's label, the rows to hold back, and the columns that are empty in new rows."""

    def part(column):
        codes = column.rank("dense").to_numpy()
        return np.random.default_rng(seed).random(codes.max() + 1)[codes] < 0.4

    flags = ["TWF", "HDF", "PWF", "OSF"]
    return {
        "hard/nass_crashes.parquet": ("dead", lambda X: part(X["caseid"]), ["injSeverity"]),
        "tables/vehicle_claims_fraud.parquet": ("FraudFound", lambda X: X["Year"] == 1996, []),
        "hard/vub_credit_costs.parquet": ("Default_45", lambda X: part(X["ID"]), ["Days_late"]),
        "hard/ai4i2020.csv": ("Machine_failure", lambda X: part(X["UDI"]), flags),
    }


def real(seeds, only):
    for name in only or _real_splits(0):
        table, runs = read_table(tables.DATA / name), []
        for seed in seeds:
            label, hold_back, late = _real_splits(seed)[name]
            is_new = pl.Series(hold_back(table))
            old, new = table.filter(~is_new), table.filter(is_new)
            new = new.with_columns(pl.lit(None, table[each].dtype).alias(each) for each in late)
            found = compare(old.drop(label), old[label], random_state=seed)
            score = true_score(found, new.drop(label), new[label])
            runs.append((found.promise.scores.average_precision, score))
        _report(name.partition("/")[2], runs)


def on_public(seeds, only):
    """What the guards do on each public table."""
    for name in only or public.manifests():
        table, label = public.read(name)
        found = compare(table.drop(label), table[label], **_LEAST)
        print(f"{name}: {found.folds.kind}, {found.rows:,} of {len(table):,} rows")
        left_out = (f"{each.name}: {each.reason}" for each in found.left_out)
        for line in (found.holds_for, *left_out, *found.questions):
            print("   ", line, flush=True)


def timing(seeds, only):
    spent = []

    def timed(name):
        work = getattr(_experiment, name)

        def run(*args, **options):
            start, result = time.perf_counter(), work(*args, **options)
            spent.append(time.perf_counter() - start)
            return result

        return mock.patch.object(_experiment, name, run)

    def seconds(X, y, **options):
        spent.clear()
        start = time.perf_counter()
        with timed("real_rows"), timed("run_checks"):
            found = compare(X, y, **options)
        return time.perf_counter() - start, found

    seconds(*make_trap("subjects by traits", 0)[:2])  # Loads the kernels.
    cases = {kind: make_trap(kind, seeds[0])[:2] for kind in only or KINDS[:6]}
    for name, (label, *_) in _real_splits(0).items():
        table = read_table(tables.DATA / name)
        cases[name] = table.drop(label), table[label]
    for name, (X, y) in cases.items():
        total = seconds(X, y)[0]
        print(f"{name:36} {total:5.1f} s; guards add {sum(spent) / (total - sum(spent)):.0%}")
    for rows, limit in ((400_000, 10), (400_000, 30), (40_000, 10)):
        total, found = seconds(*tables.gaussians(rows, 30, 30), time_limit=limit)
        print(f"{rows:,} x 30 with a limit of {limit} s: {total:.1f} s, {found.verdict}")


def main():
    parts = {"made": made, "real": real, "quiet": quiet, "public": on_public, "time": timing}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("part", choices=parts)
    parser.add_argument("--runs", type=int, default=20)
    parser.add_argument("--first", type=int, default=2000, help="lower seeds shaped the guards")
    parser.add_argument("--only", nargs="*")
    options = parser.parse_args()
    parts[options.part](range(options.first, options.first + options.runs), options.only)


if __name__ == "__main__":
    main()

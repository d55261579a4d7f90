"""Does `compare` see no signal in noise, and do its intervals cover the truth?

`python -m benchmarks.decisions noise|coverage [--levels N]`
"""

import argparse
import warnings
from collections import Counter

import numpy as np
import pandas as pd
from sklearn.metrics import average_precision_score, roc_auc_score

from benchmarks.models import MISS, cost
from lopsided import compare

_LARGER = 10  # In a smaller table, so many levels would pass for an id.


def _framed(X, rng, levels):
    """With a category of so many levels that has nothing to do with the label."""
    if not levels:
        return X
    shops = [f"s{at}" for at in rng.integers(0, levels, len(X))]
    return pd.DataFrame(X).rename(columns=str).assign(shop=shops)


def noise(runs, levels):
    for copies in (1,) if levels else (1, 3):
        verdicts = Counter()
        for seed in range(runs):
            rng = np.random.default_rng([seed, copies])
            rows, share = int(rng.choice([300, 600, 1200])), rng.choice([0.04, 0.1, 0.25])
            rows *= _LARGER if levels else 1
            X = rng.normal(size=(rows, rng.choice([3, 10, 25])))
            y = rng.permutation(rows) < share * rows
            order = rng.permutation(np.tile(np.arange(rows), copies))
            verdicts[
                compare(_framed(X[order], rng, levels), y[order], random_state=seed).verdict
            ] += 1
        print(
            f"Each row {copies} time(s): no_signal in {verdicts['no_signal']} of {runs}", flush=True
        )


def _population(rng, rows):
    """Rare rows that depend on a line, a bend and an interaction, each to a random degree."""
    X = rng.normal(size=(rows, rng.choice([4, 8, 16])))
    line, bend, joint = rng.uniform(0.2, 2, 3) * [1, 0.5, 1]
    risk = (
        line * X[:, 0] + bend * X[:, 1] ** 2 + joint * X[:, 2] * X[:, 3] + rng.logistic(size=rows)
    )
    return X, (risk > np.quantile(risk, 1 - rng.choice([0.03, 0.06, 0.15]))).astype(int)


def coverage(runs, levels):
    """The truth is the returned model's score on 100,000 new rows."""
    covered = Counter()
    for seed in range(runs):
        rng = np.random.default_rng(seed)
        (X, y), rows = _population(rng, 120_000), int(rng.choice([500, 1000, 2000]))
        X, rows = _framed(X, rng, levels), rows * (_LARGER if levels else 1)
        found = compare(X[:rows], y[:rows], miss_cost=MISS, false_alarm_cost=1, random_state=seed)
        new, truth, promise = X[20_000:], y[20_000:], found.promise
        given = found.model.predict_proba(new)
        flags = found.model.decide(new, given)
        for name, interval, value in [
            (
                "average precision",
                promise.scores.average_precision,
                average_precision_score(truth, given[:, 1]),
            ),
            ("ROC AUC", promise.scores.roc_auc, roc_auc_score(truth, given[:, 1])),
            ("Brier score", promise.scores.brier, np.mean((given[:, 1] - truth) ** 2)),
            ("recall", promise.scores.recall, flags[truth == 1].mean()),
            ("precision", promise.scores.precision, truth @ flags / max(flags.sum(), 1)),
            ("cost", promise.scores.cost, cost(truth, flags)),
            ("saving", promise.saving_against_nobody, cost(truth, 0) - cost(truth, flags)),
        ]:
            covered[name] += bool(interval.low <= value <= interval.high)
    print(f"Covered, of {runs}: " + ", ".join(f"{name} {count}" for name, count in covered.items()))


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("experiment", choices=["noise", "coverage"])
    parser.add_argument("--runs", type=int, default=40)
    parser.add_argument("--levels", type=int, default=0, help="of a useless category")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    (noise if options.experiment == "noise" else coverage)(options.runs, options.levels)


if __name__ == "__main__":
    main()

"""Are `compare`'s decisions good, and its promises honest?

`python -m benchmarks.decisions quality|fraud|noise|coverage`
"""

import argparse
import csv
import time
import warnings
from collections import Counter, defaultdict

import numpy as np
import pandas as pd
from sklearn.metrics import average_precision_score, roc_auc_score
from sklearn.model_selection import StratifiedKFold, cross_val_predict

from benchmarks import habits, tables
from lopsided import compare
from lopsided.over_sampling import SMOTE
from lopsided.pipeline import make_pipeline

MISS = 10

# Every public table of up to 16,000 rows and 100 columns with a rare class under 30%, but for the
# fraud sample and the lending table, which leaks. Several classes become the one given, or the
# rarest, against the rest.
TABLES = {
    "abalone19": None, "haberman": None, "cmc": None, "car": "good", "new_thyroid": None,
    "transfusion": None, "mammography": None, "page_blocks": "5", "wine_quality_white": "4",
    "sick": None, "oil_spill": None, "ozone_8hr": None, "phoneme": None, "stroke": None,
    "bank_marketing_small": None, "telco_churn": None, "vehicle_claims_fraud": None,
    "online_shoppers": None,
}  # fmt: skip


def load(name):
    with (tables.DATA / "MANIFEST.csv").open(encoding="utf-8") as manifest:
        facts = next(
            row for row in csv.DictReader(manifest) if row["file"] == f"tables/{name}.parquet"
        )
    X = pd.read_parquet(tables.DATA / facts["file"]).drop(columns=facts["id_columns"].split())
    labels = X.pop(facts["label"]).astype(str)
    return X, (labels == (TABLES.get(name) or labels.value_counts().idxmin())).to_numpy(int)


def cost(y, flagged):
    return np.where(y == 1, MISS * (1 - flagged), flagged).mean()


def _cheapest_threshold(y, probabilities):
    thresholds = np.quantile(probabilities, np.linspace(0, 1, 401))
    return min(thresholds, key=lambda each: cost(y, probabilities > each))


def contenders(X, y, new, with_flaml):
    """Each method's probabilities and flags for the new rows."""
    start = time.monotonic()
    shuffled = {"groups": "none", "time": "none"}  # As the outer folds are.
    model = compare(X, y, positive=1, miss_cost=MISS, false_alarm_cost=1, **shuffled).model
    seconds = time.monotonic() - start
    yield "Lopsided", model.predict_proba(new)[:, 1], model.predict(new)

    habit = make_pipeline(habits.preprocessing(), SMOTE(random_state=0), habits.lightgbm())
    given = habit.fit(X, y).predict_proba(new)[:, 1]
    yield "The habit", given, given > 0.5
    folds = StratifiedKFold(3, shuffle=True, random_state=0)
    inner = cross_val_predict(habit, X, y, cv=folds, method="predict_proba")[:, 1]
    yield "The habit, tuned threshold", given, given > _cheapest_threshold(y, inner)

    careful = habits.lightgbm(n_estimators=200, num_leaves=12, learning_rate=0.04, reg_lambda=5)
    given = make_pipeline(habits.preprocessing(), careful).fit(X, y).predict_proba(new)[:, 1]
    yield "Regularised LightGBM", given, given > 1 / (MISS + 1)
    if with_flaml:
        from flaml import AutoML

        search, encoder = AutoML(), habits.preprocessing().fit(X)
        search.fit(
            encoder.transform(X),
            y,
            task="classification",
            metric="ap",
            time_budget=seconds,
            seed=0,
            verbose=0,
        )
        given = search.predict_proba(encoder.transform(new))[:, 1]
        yield "FLAML", given, given > 1 / (MISS + 1)


def quality(names, folds, with_flaml):
    """Average precision, and cost relative to the better of flagging all or none."""
    means = defaultdict(list)
    for name in names:
        (X, y), scores = load(name), defaultdict(list)
        for train, test in StratifiedKFold(folds, shuffle=True, random_state=0).split(X, y):
            truth = y[test]
            trivial = min(cost(truth, 0), cost(truth, 1))
            for method, given, flags in contenders(
                X.iloc[train], y[train], X.iloc[test], with_flaml
            ):
                scores[method].append(
                    (average_precision_score(truth, given), cost(truth, flags) / trivial)
                )
        if not means:
            print(f"| Table | {' | '.join(scores)} |\n" + "|---" * (len(scores) + 1) + "|")
        for method, each in scores.items():
            means[method].append(np.mean(each, axis=0))
        _print_line(name, [each[-1] for each in means.values()])
    _print_line("Mean", [np.mean(each, axis=0) for each in means.values()])


def _print_line(name, pairs):
    print(f"| {name} | " + " | ".join(f"{a:.3f} / {b:.2f}" for a, b in pairs) + " |", flush=True)


def noise(runs):
    for copies in 1, 3:
        verdicts = Counter()
        for seed in range(runs):
            rng = np.random.default_rng([seed, copies])
            rows, share = int(rng.choice([300, 600, 1200])), rng.choice([0.04, 0.1, 0.25])
            X, y = (
                rng.normal(size=(rows, rng.choice([3, 10, 25]))),
                rng.permutation(rows) < share * rows,
            )
            order = rng.permutation(np.tile(np.arange(rows), copies))
            verdicts[compare(X[order], y[order], random_state=seed).verdict] += 1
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


def coverage(runs):
    """The truth is the returned model's score on 100,000 new rows."""
    covered = Counter()
    for seed in range(runs):
        rng = np.random.default_rng(seed)
        (X, y), rows = _population(rng, 102_000), int(rng.choice([500, 1000, 2000]))
        found = compare(X[:rows], y[:rows], miss_cost=MISS, false_alarm_cost=1, random_state=seed)
        new, truth, promise = X[2000:], y[2000:], found.promise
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
    parser.add_argument("experiment", choices=["quality", "fraud", "noise", "coverage"])
    parser.add_argument("--runs", type=int, default=60, help="for noise and coverage")
    parser.add_argument("--folds", type=int, default=3, help="outer folds")
    parser.add_argument("--flaml", action="store_true", help="give FLAML the time that we took")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    if options.experiment in ("noise", "coverage"):
        (noise if options.experiment == "noise" else coverage)(options.runs)
    else:
        names = TABLES if options.experiment == "quality" else ["creditcard_fraud"]
        quality(names, options.folds, options.flaml)


if __name__ == "__main__":
    main()

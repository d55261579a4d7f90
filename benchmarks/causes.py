"""Causes planted in real tables, and what `diagnose` makes of them.

`python -m benchmarks.causes named|untouched|merged|flips|segments|curve|advice [--set tuning]`

The tuning set shaped the rules. A cause hurts if it takes 0.02 of average precision, on rows kept
back, from LightGBM or from logistic regression.
"""

import argparse
import warnings
from collections import defaultdict
from functools import cache

import numpy as np
import pandas as pd
from lightgbm import LGBMClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score, roc_auc_score
from sklearn.model_selection import StratifiedKFold, cross_val_predict, train_test_split
from sklearn.pipeline import make_pipeline

from benchmarks import habits
from benchmarks.public import load
from lopsided import diagnose
from lopsided.diagnosis import SuspectRemover

SETS = {
    "tuning": """sick stroke phoneme telco_churn mammography online_shoppers adult hmeq ai4i2020
    polish_bankruptcy page_blocks:2 Bank_Personal_Loan_Modelling""",
    "all": """sick stroke phoneme telco_churn mammography online_shoppers adult hmeq ai4i2020
    polish_bankruptcy page_blocks:2 Bank_Personal_Loan_Modelling ozone_8hr bank_marketing mlc_churn
    nass_crashes creditcard_fraud_sample letter:A letter:H car:acc page_blocks:5 bank-additional
    vehicle_claims_fraud pima""",
}
MERGED = """letter:A,X letter:I,W letter:L,M,S letter:C,T,V page_blocks:3,4,5 page_blocks:2,5
wine_quality_white:4,8 car:good,vgood new_thyroid:2,3 letter:J,O"""
_MOST_ROWS, _HURTS = 10_000, 0.02


@cache
def table(name):
    name, _, classes = name.partition(":")
    parts = [load(name, each or None) for each in classes.split(",")]
    X, y = parts[0][0], sum(y for _, y in parts)
    rows = np.random.default_rng(0).permutation(len(y))[:_MOST_ROWS]
    return X.iloc[rows].select_dtypes(exclude="datetime").reset_index(drop=True), y[rows]


def halves(name, seed, share=0.3):
    X, y = table(name)
    return train_test_split(X, y, test_size=share, stratify=y, random_state=seed)


def booster():
    model = LGBMClassifier(
        n_estimators=120, learning_rate=0.06, num_leaves=12, reg_lambda=5, min_child_samples=20,
        colsample_bytree=0.7, max_bin=63, verbose=-1,
    )  # fmt: skip
    return make_pipeline(habits.preprocessing(), model)


def precisions(X, y, new, truth):
    models = booster(), make_pipeline(habits.preprocessing(), LogisticRegression(max_iter=60))
    return np.array(
        [average_precision_score(truth, each.fit(X, y).predict_proba(new)[:, 1]) for each in models]
    )


def flipped(y, share, random):
    """That share of the rare rows, and as many common ones."""
    count, noisy = round(share * y.sum()), y.copy()
    for side in (0, 1):
        noisy[random.choice(np.flatnonzero(y == side), count, replace=False)] = 1 - side
    return noisy


def _telling(X, y):
    """The two measurements that tell most, if there are any."""
    names = [name for name in X.select_dtypes("number") if X[name].nunique() > 12]
    return sorted(names, key=lambda name: -abs(roc_auc_score(y, X[name].fillna(0)) - 0.5))[:2]


def plant(cause, X, y, new, random):
    if cause.startswith("flips"):
        return X, flipped(y, int(cause.split()[1][:-1]) / 100, random), new
    if cause == "fewer rows":
        kept = (y == 0) | (random.random(len(y)) < max(min(0.2, 100 / y.sum()), 25 / y.sum()))
        return X[kept], y[kept], new
    if cause == "useless columns":
        noise = (pd.DataFrame(random.normal(size=(len(x), 80)), x.index) for x in (X, new))
        X, new = (
            x.join(more.add_prefix("noise ")) for x, more in zip((X, new), noise, strict=True)
        )
        return X, y, new
    for name in _telling(X, y):
        chances, cells = random.random(len(X)), X[name].astype(float)
        odd = (
            cells.mask(chances < 0.08, -999)
            if cause == "codes"
            else cells.mask(chances < 0.015, 1000 * cells)
        )
        X = X.assign(**{name: odd})
    return X, y, new


CODES = {
    **dict.fromkeys(["flips 5%", "flips 15%", "flips 25%"], "noise"),
    "fewer rows": "small_sample",
    "useless columns": "dimensionality",
    "unit errors": "outliers",
    "codes": "missing_codes",
}
PAIRS = [("flips 15%", "useless columns"), ("fewer rows", "codes"), ("flips 15%", "unit errors")]


def serious(X, y):
    return {each.code for each in diagnose(X, y, positive=1).findings if each.severity != "info"}


def named(names, seed):
    tally = defaultdict(list)
    for name in names:
        X, new, y, truth = halves(name, seed)
        before, hurts = precisions(X, y, new, truth), {}
        for causes in [*((each,) for each in CODES), *PAIRS]:
            given, random = (X, y, new), np.random.default_rng(seed)
            for cause in causes:
                given = plant(cause, *given, random)
            if not causes[1:]:
                hurts[causes[0]] = (before - precisions(*given, truth)).max() >= _HURTS
            found = serious(*given[:2])
            for cause in causes:
                tally[cause + ", in a pair" * bool(causes[1:])].append(
                    (hurts[cause], CODES[cause] in found, name)
                )
    print("| Planted | Named where it hurts | Named in all | Missed |\n|---|---|---|---|")
    for cause, cases in [*tally.items(), ("All", [x for each in tally.values() for x in each])]:
        hurt = [is_named for hurts, is_named, _ in cases if hurts]
        missed = [
            name for hurts, is_named, name in cases if hurts and not is_named and cause != "All"
        ]
        every = f"{sum(each[1] for each in cases)} of {len(cases)}"
        print(f"| {cause} | {sum(hurt)} of {len(hurt)} | {every} | {', '.join(missed)} |")


def _out_of_fold(X, y):
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    return cross_val_predict(booster(), X, y, cv=folds, method="predict_proba")


@cache
def _clean_auc(name):
    return roc_auc_score(table(name)[1], _out_of_fold(*table(name))[:, 1])


def untouched(names, seed):
    for name in names:
        print(f"| {name} | {_clean_auc(name):.3f} | {', '.join(sorted(serious(*table(name))))} |")


def merged(_, seed):
    for name in MERGED.split():
        print(f"| {name} | {', '.join(sorted(serious(*table(name))))} |")


def flips(names, seed):
    from cleanlab.rank import get_label_quality_scores

    shares, errors = [], []
    for name in names:
        for share in (0.05, 0.15, 0.25):
            X, y = table(name)
            noisy = flipped(y, share, np.random.default_rng(seed))
            is_wrong = noisy != y
            found = diagnose(X, noisy, positive=1)
            given = _out_of_fold(X, noisy)
            count = int(is_wrong.sum())
            lists = [[each.row for each in found.suspicious_rows(count)]] + [
                get_label_quality_scores(noisy, given, adjust_pred_probs=adjusted).argsort()[:count]
                for adjusted in (False, True)
            ]
            shares.append([is_wrong[rows].sum() / count for rows in lists])
            own = next(each for each in found.classes if each.label == 1)
            estimates = np.array([own.wrongly_in, own.wrongly_out], float)
            errors += [np.abs(estimates - share)] * bool(_clean_auc(name) > 0.95)
            print(
                name, share, np.round(shares[-1], 2), estimates.round(2), f"{_clean_auc(name):.3f}"
            )
    print("Found by us, cleanlab and cleanlab adjusted:", np.mean(shares, axis=0).round(3))
    print(
        "At its better setting for each:", np.max(np.array(shares)[:, 1:], axis=1).mean().round(3)
    )
    print(f"Of {len(errors)}, within 5 points, in and out:", (np.array(errors) <= 0.05).sum(axis=0))


def segments(names, seed):
    gaps = []
    for name in names:
        X, new, y, truth = halves(name, seed, 0.5)
        gaps += [
            truth[x.mask(new)].mean() / x.rate - 1 for x in diagnose(X, y, positive=1).segments
        ]
    within = np.count_nonzero(np.abs(gaps) <= 0.25)
    print(f"Within a quarter: {within} of {len(gaps)}. Mean gap: {np.mean(gaps):+.1%}")


def curve(names, seed):
    """Half the rare rows are diagnosed, with as few of the others, so that the ratio stays."""
    gains = []
    for name in names:
        both = []
        for run in range(seed, seed + 3):
            X, new, y, truth = halves(name, run, 0.4)
            half = np.random.default_rng(run).random(len(y)) < 0.5
            kept = half | (y == 0)
            real = (precisions(X, y, new, truth) - precisions(X[kept], y[kept], new, truth))[0]
            told = diagnose(X[half], y[half], positive=1).measures["gain_from_twice_the_rare_rows"]
            both.append((told or 0, real))
        gains.append(np.mean(both, axis=0))
        print(name, gains[-1].round(3))
    told, real = np.transpose(gains)
    print(f"Predicted {told.mean():.3f}, real {real.mean():.3f}")
    print(f"Gap {np.abs(told - real).mean():.3f}, correlation {np.corrcoef(told, real)[0, 1]:.2f}")


def advice(names, seed):
    """What following it adds, for LightGBM and for logistic regression."""
    gains = defaultdict(list)
    for name in names:
        X, new, y, truth = halves(name, seed)
        for cause in ("flips 15%", "useless columns", "codes", "unit errors"):
            rows, labels, fresh = plant(cause, X, y, new, np.random.default_rng(seed))
            found, better = diagnose(rows, labels, positive=1), (rows, labels, fresh)
            if CODES[cause] not in {x.code for x in found.findings if x.severity != "info"}:
                continue
            if cause == "useless columns":
                idle = list(found.idle_columns)
                better = rows.drop(columns=idle), labels, fresh.drop(columns=idle)
            elif cause == "codes":
                better = rows.replace(-999, np.nan), labels, fresh
            elif cause == "unit errors":
                kept = ~found.row_table()["outlier"].to_numpy(bool)
                better = rows[kept], labels[kept], fresh
            else:
                better = *SuspectRemover(random_state=0).fit_resample(rows, labels), fresh
            gains[cause].append(precisions(*better, truth) - precisions(rows, labels, fresh, truth))
    for cause, each in gains.items():
        print(
            f"| {cause} | {len(each)} | {' | '.join(f'{x:+.3f}' for x in np.mean(each, axis=0))} |"
        )


def main():
    parts = {
        each.__name__: each for each in (named, untouched, merged, flips, segments, curve, advice)
    }
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="+", choices=parts)
    parser.add_argument("--set", choices=SETS, default="all")
    parser.add_argument("--seed", type=int, default=200, help="lower seeds shaped the rules")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    for part in options.parts:
        parts[part](SETS[options.set].split(), options.seed)


if __name__ == "__main__":
    main()

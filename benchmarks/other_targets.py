"""Multilabel and regression samplers, and cosine distance: their speed, and whether they help.

`python -m benchmarks targets` times them. `python -m benchmarks.other_targets` scores models.
"""

import os
import subprocess
import warnings
from functools import partial

import numpy as np
import pandas as pd

from benchmarks import samplers
from benchmarks.harness import Case, Side
from benchmarks.tables import DATA

# Each table's file, its labels or target, and what else is no feature.
LABEL_SETS = {
    "ai4i2020, 5 failure modes": (
        "hard/ai4i2020.csv",
        ["TWF", "HDF", "PWF", "OSF", "RNF"],
        ["UDI", "Product ID", "Machine_failure"],
    ),
    "stroke, 3 conditions": (
        "tables/stroke.parquet",
        ["hypertension", "heart_disease", "stroke"],
        ["id"],
    ),
    "sick, 6 flags": (
        "tables/sick.parquet",
        ["on thyroxine", "query hypothyroid", "query hyperthyroid", "pregnant", "tumor", "psych"],
        [],
    ),
}
NUMBERS = {
    "german_credit, amount": ("tables/german_credit.parquet", "credit_amount", []),
    "stroke, glucose": ("tables/stroke.parquet", "avg_glucose_level", ["id"]),
    "online_shoppers, page values": ("tables/online_shoppers.parquet", "PageValues", []),
    "bank_marketing_small, duration": ("tables/bank_marketing_small.parquet", "duration", []),
}

_SMOGN = "import sys, pandas, smogn; print(len(smogn.smoter(pandas.read_csv(sys.stdin), 'y')))"


def _label_sets(X, seed=1):
    """Twenty labels that depend on the columns, in 30% down to 0.5% of the rows."""
    rng = np.random.default_rng(seed)
    scores = X @ rng.normal(size=(X.shape[1], 20)) + rng.normal(0, 3, (len(X), 20))
    cuts = [
        np.quantile(*each) for each in zip(scores.T, 1 - np.geomspace(0.3, 0.005, 20), strict=True)
    ]
    return (scores > cuts).astype(np.int64)


def _mlsmote(X, y):
    from lopsided.multilabel import MLSMOTE

    return MLSMOTE(random_state=0).fit_resample(X, y)


def _mlsmote_by_scikit_learn(X, y):
    from sklearn.neighbors import NearestNeighbors

    rng, counts, rows, labels = np.random.default_rng(0), y.sum(axis=0), [X], [y]
    ratios = counts.max() / counts
    for label in np.flatnonzero(ratios > ratios.mean()):
        own, marks = X[y[:, label] == 1], y[y[:, label] == 1]
        near = NearestNeighbors(n_neighbors=5, n_jobs=-1).fit(own).kneighbors(return_distance=False)
        ends = own[near[np.arange(len(own)), rng.integers(5, size=len(own))]]
        rows.append(own + rng.random((len(own), 1)) * (ends - own))
        labels.append((marks + marks[near].sum(axis=1) > 3).astype(y.dtype))
    return np.vstack(rows), np.vstack(labels)


_made = {}


def _with_label_sets(resample, X, y):
    if X.shape not in _made:
        _made[X.shape] = _label_sets(X)
    return resample(X, _made[X.shape])[1]


def _skewed(X):
    return pd.DataFrame(X).add_prefix("x").assign(y=np.exp(X[:, :3].sum(axis=1) / 2))


def _smogn(X, y):
    from lopsided.regression import SMOGN

    frame = _skewed(X)
    return SMOGN(random_state=0).fit_resample(frame.drop(columns="y"), frame["y"])[1]


def _smogn_package(X, y):
    """It does not run on NumPy 2, so `SMOGN_PYTHON` names another environment's interpreter."""
    if not (python := os.environ.get("SMOGN_PYTHON")):
        raise ValueError("SMOGN_PYTHON is not set")
    done = subprocess.run(
        [python, "-c", _SMOGN],
        input=_skewed(X).to_csv(index=False),
        capture_output=True,
        text=True,
        check=True,
    )
    return range(int(done.stdout))


def _by_metric(name, metric, X, y):
    module, sampler, parameters = samplers.SAMPLERS[name]
    cls = getattr(__import__(f"lopsided.{module}", fromlist=[sampler]), sampler)
    return cls(metric=metric, **parameters).fit_resample(X, y)[1]


def _rows(mine, theirs):
    return f"{mine:,} / {theirs:,} rows"


def _same_labels(mine, theirs):
    return "same labels" if np.array_equal(mine, theirs) else "DIFFER"


def cases():
    for table in "50,000 x 30", "50,000 x 100":
        ours, peer = (
            Side(partial(_with_label_sets, each), np.asarray, True)
            for each in (_mlsmote, _mlsmote_by_scikit_learn)
        )
        yield Case("MLSMOTE", table, ours, "scikit-learn, vectorised", peer, _same_labels)
    yield Case("SMOGN", "5,000 rows", Side(_smogn, len), "smogn", Side(_smogn_package, len), _rows)
    for name in "SMOTE", "ENN":
        for table in "50,000 x 30", "embeddings":
            ours, peer = (Side(partial(_by_metric, name, m), len) for m in ("cosine", "euclidean"))
            yield Case(f"{name}, cosine", table, ours, "ours, Euclidean", peer, _rows)


def _out_of_fold(X, y, sampler, fit_predict, seed):
    from sklearn.model_selection import KFold

    found = np.empty(y.shape)
    for train, test in KFold(5, shuffle=True, random_state=seed).split(X):
        rows = X.iloc[train], y[train]
        if sampler is not None:
            rows = sampler.set_params(random_state=seed).fit_resample(*rows)
        found[test] = fit_predict(*rows, X.iloc[test])
    return found


def _load(file, target, others):
    from lopsided import read_table

    X = read_table(DATA / file).to_pandas().drop(columns=others)
    y, X = X[target], X.drop(columns=target).dropna(axis=1, how="all")
    X = X.astype(dict.fromkeys(X.select_dtypes(exclude=["number", "bool"]), "category"))
    return X.set_axis(range(X.shape[1]), axis=1), y


def _by_label(X, y, new):
    from lightgbm import LGBMClassifier

    model = LGBMClassifier(learning_rate=0.05, num_leaves=15, reg_lambda=5, verbose=-1)
    return np.column_stack([model.fit(X, each).predict_proba(new)[:, 1] for each in y.T])


def _by_regression(X, y, new):
    from lightgbm import LGBMRegressor

    return LGBMRegressor(learning_rate=0.05, num_leaves=15, verbose=-1).fit(X, y).predict(new)


def _report(tables, methods, fit_predict, read_target, score):
    print("| Table | " + " | ".join(methods) + " |\n" + "|---" * (len(methods) + 1) + "|")
    for name, source in tables.items():
        X, y = _load(*source)
        y, cells = read_target(y), [name]
        for sampler in methods.values():
            runs = [score(y, _out_of_fold(X, y, sampler, fit_predict, seed)) for seed in range(3)]
            cells.append(" / ".join(f"{each:.3f}" for each in np.mean(runs, axis=0)))
        print("| " + " | ".join(cells) + " |", flush=True)


def main():
    from sklearn.metrics import average_precision_score, f1_score

    from lopsided import multilabel, regression

    def of_labels(y, found):
        return average_precision_score(y, found), f1_score(y, found > 0.5, average="macro")

    def of_numbers(y, found):
        is_rare, errors = regression.relevance_of(y) >= 0.5, ((found - y) / y.std()) ** 2
        return errors.mean() ** 0.5, errors[is_rare].mean() ** 0.5

    warnings.simplefilter("ignore")
    methods = {
        "None": None,
        "ML-ROS": multilabel.MLRandomOverSampler(),
        "ML-RUS": multilabel.MLRandomUnderSampler(),
        "MLSMOTE": multilabel.MLSMOTE(scale=True),
    }
    _report(
        LABEL_SETS,
        methods,
        _by_label,
        lambda y: y.isin([1, "1", "t", True]).to_numpy(int),
        of_labels,
    )
    names = "RandomUnderSampler", "RandomOverSampler", "SMOTER", "SMOGN"
    methods = {"None": None} | {name: getattr(regression, name)() for name in names}
    _report(NUMBERS, methods, _by_regression, lambda y: y.to_numpy(float), of_numbers)


if __name__ == "__main__":
    main()
